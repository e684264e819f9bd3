"""From a grid of cells to a table, step by step."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nngui.data import cells
from nngui.data.column import Column
from nngui.data.formats.bulk import runs_over
from nngui.data.formats.grid import Body, Grid, TextRows
from nngui.data.parsing.assembling import assemble
from nngui.data.parsing.decimals import choose_decimal
from nngui.data.parsing.layout import Expected, Layout, find_layout
from nngui.data.settings import ReadSettings
from nngui.data.table import Table
from nngui.errors import InputError, listed

_PLAIN = re.compile(r"[-+]?(?=[.,]?\d)(?!0\d)\d{0,15}([.,]\d*)?([eE][-+]?\d+)?")


def parse_grid(grid: Grid, settings: ReadSettings, expected: Expected | None) -> Table:
    layout = find_layout(grid.top, settings.header, expected)
    rows = [row for row in grid.top[layout.start :] if any(cell.strip() for cell in row)]
    if not rows:
        raise InputError(f"{grid.name} has no rows of data.")
    width = max(len(layout.names), *map(len, rows))
    some = grid.written[layout.start :] if grid.written else rows[: max(20, 8000 // width)]
    samples = [[row[j].strip() for row in some if j < len(row)] for j in range(width)]
    decimal = settings.decimal or choose_decimal(samples, grid.read_as.get("separator"), expected)

    as_written = _text_columns(expected, layout, samples)
    columns = grid.read_columns(Body(layout.start, width, decimal, as_written))
    layout = _check_row_lengths(grid.name, layout, grid.top, columns)
    table = assemble(grid.name, layout, columns, expected).noting(*grid.notes)
    read_as = {**grid.read_as, "header": layout.header, "decimal": decimal}
    return replace(table, read_as=read_as, options=grid.options)


def _text_columns(expected: Expected | None, layout: Layout, samples: TextRows) -> set[int]:
    """The columns that pandas must not turn into numbers: words, and codes such as 007."""
    found = set()
    for j, sample in enumerate(samples):
        known = [cell for cell in set(sample) if not cells.is_missing(cell)]
        plain = sum(_PLAIN.fullmatch(cell) is not None for cell in known)
        padded = any(cell[0] == "0" and cell[1:].isdecimal() for cell in known)
        # With no number beside them, None and NA may be categories.
        if plain < 0.9 * len(known) or padded or (any(sample) and not known):
            found.add(j)
    if expected and expected.named:
        numeric = {cells.name_key(name) for name in expected.numeric}
        found |= {j for j, name in enumerate(layout.names) if cells.name_key(name) not in numeric}
    return found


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
