"""Weka's ARFF: declarations, and then comma-separated or sparse rows."""

import io
import re
from dataclasses import replace

import numpy as np

from nngui.data.formats.bulk import BulkReader
from nngui.data.formats.source import Request
from nngui.data.formats.text import choose_encoding, open_text
from nngui.data.limits import check_shape
from nngui.data.settings import ENCODINGS
from nngui.data.table import Table, unique_names
from nngui.errors import InputError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_START = re.compile(rb"(?:[\s\xef\xbb\xbf\xff\xfe]++|%[^\r\n]*+)*+@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|\w*)(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*")
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)\s*")
_SPACED_CELL = re.compile(rf"{_QUOTED}|\S+")
_SPARSE_CELL = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r"}
_KINDS = {"{": "category", "string": "text", "date": "date"}
_KINDS |= dict.fromkeys(("numeric", "real", "integer"), "number")


def recognises(head: bytes) -> bool:
    head = head.replace(b"\0", b"")
    return bool(_START.match(head) or re.search(rb"(?im)^\s*@relation\b", head[:65536]))


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if cell[:1] not in ("'", '"') or cell[1:-1] == "?":  # Only a bare ? is missing.
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _as_csv(cell: str) -> str:
    return '"' + _unquoted(cell).replace('"', '""') + '"'


def _without_comment(line: str) -> str:
    before = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (before[0] if before else line).strip()


def _cells(line: str, unsaid: list[str]) -> list[str]:
    """A row's cells, ready for a CSV. `unsaid` is what each is if a sparse row leaves it out."""
    if line.startswith("{"):
        given = {int(index): _as_csv(cell) for index, cell in _SPARSE_CELL.findall(line)}
        return [given.get(i, usual) for i, usual in enumerate(unsaid)]
    if "," not in line:  # Weka takes tabs and spaces for commas.
        return list(map(_as_csv, _SPACED_CELL.findall(line)))
    line = line.removesuffix(",")
    return list(map(_as_csv, _CELL.findall(line))) if re.search("['\"]", line) else line.split(",")


def read(request: Request) -> Table:
    """Rewrite the rows as plain CSV for the bulk reader, and add what the declarations say."""
    name, (encoding, _) = request.source.name, choose_encoding(request)
    with open_text(request.source, encoding) as stream:
        stripped = enumerate(map(_without_comment, stream), start=1)
        lines = {number: line for number, line in stripped if line}
    start = next((n for n, line in lines.items() if line.lower().startswith("@data")), None)
    declared = [
        found for n, line in lines.items() if n < (start or 0) and (found := _ATTRIBUTE.match(line))
    ]
    if start is None or not declared:
        raise InputError(f"{name} starts like an ARFF file, but has no @attribute and @data lines.")
    numbers = [number for number in lines if number > start]
    if not numbers:
        raise InputError(f"{name} has no rows of data.")
    check_shape(name, len(numbers), len(declared))
    kinds = [_KINDS.get(each[2].lower()) for each in declared]
    # What a sparse row leaves out is zero or, for a category, the first one.
    unsaid = [
        _as_csv(_CELL.findall(each[3].rstrip("}"))[0]) if kind == "category" else "0"
        for each, kind in zip(declared, kinds, strict=True)
    ]

    rows = io.StringIO()
    for number in numbers:
        if len(cells := _cells(lines[number], unsaid)) != len(declared):
            raise InputError(
                f"Row {number} of {name} has {len(cells)} values for {len(declared)} attributes."
            )
        rows.write(",".join(cells) + "\n")
    length = rows.tell()
    rows.seek(0)
    as_text = {j: "category" for j, kind in enumerate(kinds) if kind != "number"}
    reader = BulkReader(name, "comma", '"', "point", len(declared), as_text)
    columns = reader.read(rows, length, 0, lambda count: request.progress(count / len(numbers)))
    names = unique_names([_unquoted(each[1]) for each in declared])
    return Table(
        name,
        tuple(
            replace(column, name=names[j], decimal="point", declared=kinds[j])
            for j, column in enumerate(columns)
        ),
        lines=np.array(numbers),
        read_as={"encoding": encoding},
        options={"encoding": ENCODINGS},
        usual_target=names[-1],
    )
