"""What a table holds that a model was not trained on."""

import numpy as np

from nngui.data import dates
from nngui.data.column import Array, Column
from nngui.data.encoding.encoding import Encoding, Field
from nngui.data.table import Table
from nngui.data.units import without_unit
from nngui.errors import counted, listed


def surprises(table: Table, encoding: Encoding) -> list[str]:
    """What a matched table holds that the model was not trained on, and what became of it."""
    notes = []
    for field in encoding.inputs:
        column = table[field.column]
        if field.kind == "number":
            notes += stray_note(table, without_unit(column, field.unit))
            notes += [] if encoding.picture else _out_of_range(table, field)
        elif field.kind == "category":
            labels = column.labels
            rows = np.flatnonzero((field.read(column) < 0) & (labels.index >= 0))
            if len(rows):
                unseen = [f"“{labels.names[i]}”" for i in np.unique(labels.index[rows])]
                notes.append(
                    f"“{column.name}” has a category that training never saw, in "
                    f"{counted(len(rows), 'row')}: {listed(unseen)}. It counts as missing."
                )
        elif field.kind == "weekday":
            unread = np.isnat(dates.read_dates(column, field.date_order)) & ~column.blank
            notes += stray_note(table, column, np.flatnonzero(unread), "date")
    if len(empty := _rows_without_inputs(table, encoding)):
        lines = listed([table.line(row) for row in empty], 3)
        notes.append(f"Row {lines} has no inputs at all, and gets the answer for a usual row.")
    return notes


def _rows_without_inputs(table: Table, encoding: Encoding) -> Array:
    empty = np.ones(len(table), bool)
    for name in encoding.input_columns:
        if empty.any():
            empty &= table[name].blank
    return np.flatnonzero(empty)


def _out_of_range(table: Table, field: Field) -> list[str]:
    """A note on numbers that lie outside the training range by more than twice its width."""
    if not field.span or (low := field.span[0]) == (high := field.span[1]):
        return []
    column, margin = table[field.column], 2 * (high - low)
    numbers, trained = field.read(column), f"training had {low:.6g} to {high:.6g}"
    bare = numbers[~column.percentages & ~np.isnan(numbers)] if field.percent else numbers[:0]
    if high > 2 and 0 < np.abs(bare).max(initial=0) <= 1:
        return [
            f"“{column.name}” has numbers up to 1, but {trained} percent. They are read as "
            "percentages too: if 0.5 means 50%, write it as 50."
        ]
    far = np.flatnonzero((numbers < low - margin) | (numbers > high + margin))
    if not len(far):
        return []
    cases = listed([f"{numbers[row]:.6g} in row {table.line(row)}" for row in far[:3]])
    more = f" and {len(far) - 3:,} more" if len(far) > 3 else ""
    return [f"“{column.name}” has {cases}{more}, but {trained}. Do not trust the answer there."]


def stray_note(
    table: Table, column: Column, rows: Array | None = None, kind: str = "number"
) -> list[str]:
    """A note on the cells that should hold a number, or a date, and hold something else."""
    rows = column.strays if rows is None else rows
    if not len(rows):
        return []
    cases = [f"“{column.text(row)[:30]}” in row {table.line(row)}" for row in rows[:5]]
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return [f"Not a {kind} in “{column.name}”, so counted as missing: {', '.join(cases)}{more}."]
