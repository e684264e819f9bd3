"""How far a workbook's sheets and their merged cells reach, found before they are loaded.

One value in a far corner makes the reader allocate the whole rectangle, and abort the program.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator

from nngui.data.limits import check_shape
from nngui.errors import InputError

MAX_SHEET_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^>]*)")
_REPEATED = re.compile(rb"""-repeated=["'](\d+)""")
_SPANNED = re.compile(rb"""rows-spanned=["'](\d+)""")


def check_extents(name: str, archive: zipfile.ZipFile) -> None:
    for member in archive.namelist():
        if re.search(r"worksheets/[^/]*\.xml$", member, re.IGNORECASE):
            _check_xlsx(name, archive.read(member))
        elif member == "content.xml":
            _check_ods(name, archive.read(member))


def _check_xlsx(name: str, sheet: bytes) -> None:
    rows, letters = 0, {b""}
    for found in _FILLED_CELL.finditer(sheet):
        letters.add(found[1])
        rows = max(rows, int(found[2]))
    last = max(letters, key=lambda each: (len(each), each))
    columns = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last)))
    check_shape(name, rows, columns, MAX_SHEET_CELLS)


def _ods_cells(content: bytes) -> Iterator[tuple[int, int, int, bytes]]:
    """Each cell's sheet from 0, its last row and column from 1, and its attributes.

    A row or a cell can say that it repeats. Empty ones do so up to the sheet's edge.
    """
    sheet, row, column = -1, 0, 0
    for found in _ODS_TAG.finditer(content):
        tag, attributes = found.groups()
        repeats = int(said[1]) if (said := _REPEATED.search(attributes)) else 1
        if tag == b"-cell":
            column += repeats
            yield sheet, row, column, attributes
        elif tag == b"-row":
            row, column = row + repeats, 0
        else:
            sheet, row = sheet + 1, 0


def ods_merges(content: bytes) -> dict[int, list[tuple[tuple[int, int], tuple[int, int]]]]:
    """For each sheet, the top and the bottom of each cell that spans rows, counting from 0."""
    merges = defaultdict(list)
    for sheet, row, column, attributes in _ods_cells(content) if _SPANNED.search(content) else ():
        if spanned := _SPANNED.search(attributes):
            merges[sheet].append(((row - 1, column - 1), (row + int(spanned[1]) - 2, column - 1)))
    return merges


def _check_ods(name: str, content: bytes) -> None:
    reach: dict[int, tuple[int, int]] = {}
    written = 0
    for sheet, row, column, attributes in _ods_cells(content):
        if b"value" in attributes:
            reach[sheet] = row, max(column, reach.get(sheet, (0, 0))[1])
            written += 1
    extents = reach.values()
    for rows, columns in extents:
        check_shape(name, rows, columns, MAX_SHEET_CELLS)
    if (cells := sum(rows * columns for rows, columns in extents)) > 1_000_000 + 100 * written:
        raise InputError(
            f"{name} is too large: it spreads {written:,} values over {cells:,} cells.",
            "Copy the table into a new workbook, or save it as CSV.",
        )
