"""What a table holds that a model was not trained on."""

import numpy as np

from nngui.data.cells import MISSING_LABELS
from nngui.data.column import Array, Column
from nngui.data.dates import read_dates
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.fields import Field
from nngui.data.table import Table
from nngui.errors import counted, listed


def surprises(table: Table, encoding: Encoding) -> list[str]:
    """What a matched table holds that the model was not trained on, and what became of it."""
    notes, blank = [], []
    for field in {each.column: each for each in encoding.inputs}.values():
        column = table[field.column]
        if field.kind == "number":
            numbers = field.numbers(column)
            notes += stray_note(table, column, column.strays(numbers))
            notes += [] if encoding.picture else _out_of_range(table, field)
            has_none = np.isnan(numbers).all()
        elif field.kind == "category":
            notes += _unseen_categories(column, levels := field.read(column))
            has_none = (levels < 0).all()
        else:
            unread = np.isnat(read_dates(column, field.date_order, field.epoch))
            notes += stray_note(table, column, np.flatnonzero(unread & ~column.unfilled), "date")
            has_none = unread.all()
        if has_none and column.unfilled.all():
            blank.append(f"“{column.name}”")
    if blank and len(table) > 1:
        notes.append(
            f"No row has a value for {listed(blank)}. The model needs it, and takes a usual value "
            "instead, so every answer may be off."
        )
    if len(empty := _rows_without_inputs(table, encoding)):
        lines = listed([table.line(row) for row in empty], 3)
        notes.append(f"Row {lines} has no inputs at all, and gets the answer for a usual row.")
    return notes


def _unseen_categories(column: Column, levels: Array) -> list[str]:
    texts, codes = column.distinct
    counts = np.bincount(codes[levels < 0], minlength=len(texts))
    unseen = [i for i in np.flatnonzero(counts) if texts[i].strip().lower() not in MISSING_LABELS]
    if not unseen:
        return []
    return [
        f"“{column.name}” has a category that training never saw, in "
        f"{counted(counts[unseen].sum(), 'row')}: {listed([f'“{texts[i]}”' for i in unseen])}. "
        "It counts as missing."
    ]


def _rows_without_inputs(table: Table, encoding: Encoding) -> Array:
    empty = np.ones(len(table), bool)
    for name in encoding.input_columns:
        if empty.any():
            empty &= table[name].blank
    return np.flatnonzero(empty)


def _out_of_range(table: Table, field: Field) -> list[str]:
    """A note on numbers that lie beyond the field's reach."""
    if not field.span or (low := field.span[0]) == (high := field.span[1]):
        return []
    column = table[field.column]
    numbers, trained = field.read(column), f"training had {low:.6g} to {high:.6g}"
    bare = numbers[~column.percentages & ~np.isnan(numbers)] if field.percent else numbers[:0]
    if high > 2 and 0 < np.abs(bare).max(initial=0) <= 1:
        return [
            f"“{column.name}” has numbers up to 1, but {trained} percent. They are read as "
            "percentages too: if 0.5 means 50%, write it as 50."
        ]
    far = np.flatnonzero((numbers < field.reach[0]) | (numbers > field.reach[1]))
    if not len(far):
        return []
    cases = listed([f"{numbers[row]:.6g} in row {table.line(row)}" for row in far[:3]])
    more = f" and {len(far) - 3:,} more" if len(far) > 3 else ""
    return [f"“{column.name}” has {cases}{more}, but {trained}. Do not trust the answer there."]


def stray_note(table: Table, column: Column, rows: Array, kind: str = "number") -> list[str]:
    """A note on the cells that should hold a number, or a date, and hold something else."""
    if not len(rows):
        return []
    cases = [f"“{column.text(row)[:30]}” in row {table.line(row)}" for row in rows[:5]]
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return [f"Not a {kind} in “{column.name}”, so counted as missing: {', '.join(cases)}{more}."]
