"""Making a table of the columns below a header, without the clutter among and around them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nngui.data.cells import tidy
from nngui.data.column import Array, Column
from nngui.data.parsing.expected import Expected
from nngui.data.parsing.layout import Layout, is_value
from nngui.data.table import Table, unique_names
from nngui.errors import InputError, counted, listed

_TOTAL = re.compile(
    r"(grand )?(total[es]?|totaal|sum|summe|somme|gesamt(summe|ergebnis)?"
    r"|average|mean|mittelwert):?",
    re.IGNORECASE,
)


def assemble(
    name: str, layout: Layout, columns: Sequence[Column], expected: Expected | None
) -> Table:
    """Name the columns below the header, and clear away what is not data, saying so."""
    names = [*layout.names, *[""] * len(columns)][: len(columns)]
    lines = layout.start + 1 + np.arange(len(columns[0]) if columns else 0)
    filled = np.zeros(len(lines), np.int16)
    kept, empty = [], []
    for j, (written, column) in enumerate(zip(names, columns, strict=True)):
        present = np.True_ if column.extremes else ~column.blank
        filled += present
        if written or present.any():
            kept.append((written, column))
        else:
            empty.append(j)
    if not filled.any():
        raise InputError(f"{name} has no rows of data.")
    last = max(set(range(len(columns))).difference(empty))
    spacers = tuple(j for j in empty if j < last)
    if expected and not layout.header:
        known = _known_spacers(spacers, expected.spacers)
        others = [column for j, column in enumerate(columns) if j not in known]
        if _gaps_are_values(others, len(expected.names)):
            kept = [("", column) for column in others[: len(expected.names)]]

    unique = unique_names([written for written, _ in kept])
    table = Table(
        name,
        tuple(replace(column, name=new) for new, (_, column) in zip(unique, kept, strict=True)),
        named=bool(layout.header),
        lines=lines,
        notes=layout.notes,
        spacers=spacers,
    )
    for new, (written, _) in zip(unique, kept, strict=True):
        if written and new != tidy(written):
            table = table.noting(f"A second column is named “{written}”; it is called “{new}”.")
    if skipped := len(columns) - len(kept):
        table = table.noting(f"Skipped {counted(skipped, 'empty column')}.")
    return _without_clutter(table, filled, expected)


def _known_spacers(empty: tuple[int, ...], in_training: tuple[int, ...]) -> tuple[int, ...]:
    """The empty columns that the training file had too. Leaving out the target may shift them."""
    if len(empty) == len(in_training):
        return empty
    return in_training if set(in_training) <= set(empty) else ()


def _gaps_are_values(columns: Sequence[Column], wanted: int) -> bool:
    """Where a model finds its columns by position, skipping an empty one shifts the rest.

    Only a file of many rows, with a column to spare, shows that it is a spacer.
    """
    if len(columns) < wanted:
        return True
    return len(columns[0]) < 20 and all(column.blank.all() for column in columns[wanted:])


def _without_clutter(table: Table, filled: Array, expected: Expected | None) -> Table:
    clutter = {"empty": filled == 0, "footer": _footer(table, filled, expected)}
    if table.named and len(table.columns) > 1:
        repeats = [
            column.where(tidy(text) == column.name for text in column.texts)
            for column in table.columns[-2:]
        ]
        clutter["repeated header"] = repeats[0] & repeats[1]
    keep = np.ones(len(table), bool)
    for kind, rows in clutter.items():
        if found := [table.line(row) for row in np.flatnonzero(rows)]:
            table = table.noting(
                f"Skipped {counted(len(found), f'{kind} row')}: {listed(found, 3)}."
            )
            keep &= ~rows
    if not keep.any():
        raise InputError(f"{table.name} has no rows of data.")
    if keep.all():
        return table
    kept = np.flatnonzero(keep)
    return replace(table.take(kept), rows_skipped=bool(kept[-1] >= len(kept)))


def _footer(table: Table, filled: Array, expected: Expected | None) -> Array:
    """The last rows, where they are a total or a remark in the first cell."""
    footer = np.zeros(len(table), bool)
    for row in np.flatnonzero(filled)[:0:-1][:10]:
        first = table.columns[0].text(row).strip()
        remark = filled[row] == 1 < len(table.columns) and not is_value(first)
        known = expected is not None and expected.is_level(first)
        if (_TOTAL.fullmatch(first) or (remark and first)) and not known:
            codes = table.columns[0].codes
            if codes is not None and np.count_nonzero(codes == codes[row]) == 1:
                footer[row] = True
                continue
        break
    return footer
