"""Cells to a table: where the data starts, what its columns are called, and what is clutter."""

from dataclasses import replace

from nngui.data.formats import read_cells
from nngui.data.formats.source import Request, Source
from nngui.data.parsing.expected import Expected
from nngui.data.parsing.grids import parse_grid
from nngui.data.settings import ReadSettings
from nngui.data.table import Table
from nngui.errors import Progress, reading, unwatched


def read_table(
    source: Source,
    settings: ReadSettings | None = None,
    expected: Expected | None = None,
    progress: Progress = unwatched,
) -> Table:
    """The table in a file of any format. `expected` is for a file that a model is applied to."""
    settings = settings or ReadSettings()
    with reading(source.name, "a table"):
        found = read_cells(Request(source, settings, progress, expected))
        table = found if isinstance(found, Table) else parse_grid(found, settings, expected)
    return replace(table, files=source.files + table.files)
