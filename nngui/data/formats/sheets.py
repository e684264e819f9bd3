"""Excel and OpenDocument workbooks."""

import io
import zipfile
from datetime import timedelta
from typing import Any

from nngui.data.cells import number_text
from nngui.data.column import Column
from nngui.data.formats.extents import MAX_SHEET_CELLS, check_extents, ods_merges
from nngui.data.formats.grid import Body, Grid
from nngui.data.formats.source import Request, Source
from nngui.data.formats.variables import check_archive
from nngui.data.limits import check_shape
from nngui.errors import InputError, listed


def recognises(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read(request: Request) -> Grid:
    name, rows, others = _sheet(request)
    top = rows[: max(50, 100_000 // len(rows[0]))][:1000]

    def read_columns(body: Body) -> list[Column]:
        columns = []
        for j in range(body.width):
            request.progress(j / body.width)
            columns.append(Column.of_cells("", (_plain(row[j]) for row in rows[body.start :])))
        return columns

    note = f"Read the fullest visible sheet, “{name}”, and not {listed(others)}."
    return Grid(
        request.source.name,
        [[_text(cell) for cell in row] for row in top],
        read_columns,
        read_as={"sheet": name},
        options={"sheet": (name, *others)},
        notes=(note,) if others and not request.settings.sheet else (),
        written=[[cell if isinstance(cell, str) else "" for cell in row] for row in top],
    )


def _plain(cell: Any) -> Any:
    """A duration is a number of seconds."""
    return cell.total_seconds() if isinstance(cell, timedelta) else cell


def _text(cell: Any) -> str:
    return number_text(cell) if isinstance(cell := _plain(cell), float) else str(cell)


def _sheet(request: Request) -> tuple[str, list[list[Any]], list[str]]:
    """The chosen sheet's name and rows, and the names of the other sheets that hold something."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    source, wanted = request.source, request.settings.sheet
    content = source.read(request.progress)
    _check_archive(source, content)
    ods = _ods_content(content)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            about = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in about]
            hidden = {each.name for each in about if each.visible != SheetVisibleEnum.Visible}
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=not ods) for name in names
            }
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # It comes from Rust, and is no Exception.
            raise ValueError(error) from error
        raise
    sizes = {name: sheet.height * sheet.width for name, sheet in sheets.items()}
    if wanted is None:
        wanted = max(names, key=lambda name: (sizes[name] > 0 and name not in hidden, sizes[name]))
    elif wanted not in names:
        if not (wanted.isdecimal() and 1 <= int(wanted) <= len(names)):
            raise InputError(
                f"{source.name} has no sheet “{wanted}”.", f"It has {listed(names, 12)}."
            )
        wanted = names[int(wanted) - 1]
    end = sheets[wanted].end
    if end is None:
        raise InputError(f"The sheet “{wanted}” of {source.name} is empty.")
    check_shape(source.name, end[0] + 1, end[1] + 1, MAX_SHEET_CELLS)
    # Row by row, since one call for all would hold the interpreter until it was done.
    rows = []
    for row in sheets[wanted].iter_rows():
        rows.append([""] * (end[1] + 1 - len(row)) + row)
    merged = ods_merges(ods)[names.index(wanted)] if ods else sheets[wanted].merged_cell_ranges
    for (top, left), (bottom, _) in merged:  # A merged cell holds for every row that it covers.
        for row in rows[top + 1 : bottom + 1] if left <= end[1] else ():
            row[left] = rows[top][left]
    return wanted, rows, [name for name in names if sizes[name] and name != wanted]


def _check_archive(source: Source, content: bytes) -> None:
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
            raise InputError(
                f"{source.name} is a ZIP archive of {listed(archive.namelist(), 3)}.",
                "Unpack it, and open the table.",
            )
        check_archive(source, archive)
        check_extents(source.name, archive)


def _ods_content(content: bytes) -> bytes:
    """The XML of an OpenDocument workbook, and nothing for any other."""
    if not content.startswith(b"PK"):
        return b""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read("content.xml") if "content.xml" in archive.namelist() else b""
