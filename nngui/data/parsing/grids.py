"""From a grid of cells to a table, step by step."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nngui.data.cells import decimal_shown, is_missing, name_key
from nngui.data.column import Column
from nngui.data.formats.bulk import runs_over
from nngui.data.formats.grid import Body, Grid, TextRows
from nngui.data.parsing.assembling import assemble
from nngui.data.parsing.decimals import choose_decimal
from nngui.data.parsing.declarations import find_declarations, with_declarations
from nngui.data.parsing.expected import Expected
from nngui.data.parsing.layout import Layout, find_layout
from nngui.data.settings import ReadSettings
from nngui.data.table import Table
from nngui.errors import InputError, listed

_PLAIN_CELL = re.compile(r"[-+]?(?=[.,]?\d)(?!0\d)\d{0,15}([.,]\d*)?([eE][-+]?\d+)?")


def parse_grid(grid: Grid, settings: ReadSettings, expected: Expected | None) -> Table:
    declarations, taken = find_declarations(grid.top) if settings.header is None else ([], 0)
    if declarations:
        layout = Layout(tuple(each.name for each in declarations), 1, taken, ())
    else:
        layout = find_layout(grid.top, settings.header, expected)
    rows = [row for row in grid.top[layout.start :] if any(cell.strip() for cell in row)]
    if not rows:
        raise InputError(f"{grid.name} has no rows of data.")
    width = max(len(layout.names), *map(len, rows))
    if expected and len(layout.names) == 1 and any(any(row[1:]) for row in rows):
        raise InputError(
            f"{grid.name} names one column, but has rows of more cells.",
            "If its commas are decimal marks, say so (--decimal comma).",
            {"Decimal comma": {"decimal": "comma"}},
        )
    some = grid.written[layout.start :] if grid.written else rows[: max(20, 8000 // width)]
    samples = [[row[j].strip() for row in some if j < len(row)] for j in range(width)]

    separator = grid.read_as.get("separator")
    shown = decimal_shown(cell for sample in samples for cell in sample)
    as_written = {j for j, sample in enumerate(samples) if _is_wordy(sample)}
    as_written |= {j for j, each in enumerate(declarations) if each.kind not in ("number", None)}
    if expected:
        # The model's own mark holds in a file like its own. In another, it weighs each cell.
        usual = expected.decimal if expected.separator == separator else ""
        decimal = settings.decimal or usual or ("point" if separator == "comma" else shown)
        as_written |= _kept_for_model(expected, layout, width, bool(settings.decimal or usual))
    else:
        decimal = settings.decimal or choose_decimal(samples, separator)

    columns = grid.read_columns(Body(layout.start, width, decimal, as_written))
    if settings.decimal:
        columns = [replace(each, decimal=decimal) for each in columns]
    elif not expected:
        columns = [replace(c, decimal=decimal_shown(c.texts[:1000]) or decimal) for c in columns]
    layout = _check_row_lengths(grid.name, layout, grid.top, columns)
    table = assemble(grid.name, layout, columns, expected).noting(*grid.notes)
    return replace(
        with_declarations(table, declarations) if declarations else table,
        read_as={**grid.read_as, "header": layout.header, "decimal": decimal or "point"},
        options=grid.options,
        decimal_shown=shown,
    )


def _is_wordy(sample: Sequence[str]) -> bool:
    """Whether a column holds words, or codes such as 007, which must not become numbers."""
    known = [cell for cell in set(sample) if not is_missing(cell)]
    plain = sum(_PLAIN_CELL.fullmatch(cell) is not None for cell in known)
    padded = any(cell[0] == "0" and cell[1:].isdecimal() for cell in known)
    # With no number beside them, None and NA may be categories.
    return plain < 0.9 * len(known) or padded or (any(sample) and not known)


def _kept_for_model(expected: Expected, layout: Layout, width: int, mark_known: bool) -> set[int]:
    """The columns that a model has to see as written: all but the numbers that are in no doubt."""
    safe = expected.numeric - (frozenset() if mark_known else expected.doubtful)
    if not expected.names:  # Bare weights take nothing but numbers.
        return set()
    names = layout.names if layout.header and expected.named else expected.names_by_position(width)
    keys = set(map(name_key, safe))
    return set(range(width)) - {j for j, name in enumerate(names or ()) if name_key(name) in keys}


def _check_row_lengths(
    name: str, layout: Layout, grid: TextRows, columns: Sequence[Column]
) -> Layout:
    """Refuse a row that runs over, whose cells would be in the wrong columns. Note short ones."""
    lengths = {i + 1: len(row) for i, row in enumerate(grid) if i >= layout.start and len(row) > 1}
    usual = sorted(lengths.values())[(len(lengths) - 1) // 2] if lengths else 1
    for column in columns[max(usual, len(layout.names)) :]:
        if len(over := np.flatnonzero(~column.blank)):
            raise runs_over(name, layout.start + int(over[0]) + 1)
    short = [
        line
        for line, length in lengths.items()
        if length < usual and any(grid[line - 1]) and not columns[length].blank.all()
    ]
    # A download that broke off shows in the last row, which may be far beyond the grid.
    last, gaps = layout.start + len(columns[0]), columns[min(usual, len(columns)) - 1].blank
    if last > len(grid) and gaps[-1] and not gaps[:-1].any() and not columns[0].blank[-1]:
        short.append(last)
    if not short:
        return layout
    note = f"Row {listed(short)} has too few cells; the last ones count as missing."
    return replace(layout, notes=(*layout.notes, note))
