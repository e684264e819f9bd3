"""Weka's ARFF: declarations, and then comma-separated or sparse rows."""

import io
import re
from dataclasses import replace

import numpy as np

from nngui.data.formats import text
from nngui.data.formats.bulk import BulkReader
from nngui.data.formats.source import Request
from nngui.data.limits import check_shape
from nngui.data.table import Table, unique_names
from nngui.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,%]*)\s*|%.*")
_SPACED_CELL = re.compile(rf"{_QUOTED}|%.*|[^\s%]+")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")


def recognises(head: bytes) -> bool:
    return re.search(rb"(?im)(^|\r|\xbf|\xfe)\s*@relation\b", head.replace(b"\0", b"")) is not None


def _as_csv(cell: str) -> str:
    cell = cell.strip()
    if cell[:1] in ("'", '"'):
        cell = re.sub(r"\\(.)", r"\1", cell[1:-1])
    return '"' + cell.replace('"', '""') + '"'


def _cells(line: str) -> list[str]:
    return [_as_csv(found[1]) for found in _CELL.finditer(line) if found[1] is not None]


def read(request: Request) -> Table:
    """Rewrite it as plain CSV for the text reader, and then add what the declarations say."""
    name = request.source.name
    with text.open_text(request.source, text.choose_encoding(request)[0]) as stream:
        stripped = enumerate(map(str.strip, stream), start=1)
        lines = {number: line for number, line in stripped if line and line[0] != "%"}
    start = next((n for n, line in lines.items() if line.lower().startswith("@data")), None)
    declared = [
        found for n, line in lines.items() if n < (start or 0) and (found := _ATTRIBUTE.match(line))
    ]
    if start is None or not declared:
        raise InputError(f"{name} starts like an ARFF file, but has no @attribute and @data lines.")
    numbers = [number for number in lines if number > start]
    check_shape(name, len(numbers), len(declared))
    # What a sparse row leaves out is zero or, for a category, the first one.
    unsaid = [
        _cells(each[2].strip("{} "))[0] if each[2].startswith("{") else "0" for each in declared
    ]

    rows = io.StringIO()
    for number in numbers:
        line = lines[number]
        if line.startswith("{"):
            given = {int(index): _as_csv(cell) for index, cell in _SPARSE_CELL.findall(line)}
            cells = [given.get(i, usual) for i, usual in enumerate(unsaid)]
        elif "," not in line:  # Weka takes tabs and spaces for commas.
            cells = [_as_csv(cell) for cell in _SPACED_CELL.findall(line) if cell[0] != "%"]
        else:
            cells = (
                _cells(line) if re.search("""['"%]""", line) else line.removesuffix(",").split(",")
            )
        if len(cells) != len(declared):
            raise InputError(
                f"Row {number} of {name} has {len(cells)} values for {len(declared)} attributes."
            )
        rows.write(",".join(cells) + "\n")

    rows.seek(0)
    nominal = {j: "category" for j, each in enumerate(declared) if each[2].startswith("{")}
    reader = BulkReader(name, "comma", '"', "point", len(declared), nominal)
    names = unique_names([_as_csv(each[1])[1:-1] for each in declared])
    columns = tuple(
        replace(column, name=names[j], declared=nominal.get(j))
        for j, column in enumerate(reader.read(rows, 0, lambda count: None))
    )
    return Table(name, columns, lines=np.array(numbers))
