"""A .py file or a notebook, as pieces of parsed code."""

import ast
import json
import re
import tokenize
from dataclasses import dataclass, replace
from pathlib import Path

from nngui.checking.code import python_2
from nngui.checking.code.protocol import CodeError
from nngui.checking.program.tracer.findings import Place
from nngui.errors import InputError, reading

_PYTHON_2 = re.compile(r"^\s*(print\s+[^\s(=]|exec\s+[\"'\w]|except\s+[\w.]+\s*,\s*\w+\s*:)|<>")
_MAGIC = re.compile(r"^([ \t]*)[%!].*|^[\w.]+\?\??[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """A whole file, or one cell."""

    path: Path
    cell: int | None
    text: str
    statements: list[ast.stmt]
    fault: InputError | None = None
    is_python_2: bool = False

    @property
    def name(self) -> str:
        return f"{self.path.name}, cell {self.cell}" if self.cell else self.path.name

    def place(self, line: int) -> Place:
        return Place(str(self.path), line, self.cell)


def python_2_error(place: Place) -> InputError:
    return CodeError(
        f"{place.words()}: this is Python 2 code that nngui cannot translate.",
        "Rewrite that line for Python 3.",
        place,
    )


def read_pieces(path: Path) -> list[Piece]:
    if path.suffix.lower() != ".ipynb":
        with reading(path.name, "Python code"), tokenize.open(path) as stream:
            return [_parsed(path, None, stream.read())]
    with reading(path.name, "a Jupyter notebook"):
        cells = [
            "".join(cell["source"])
            for cell in json.loads(path.read_bytes())["cells"]
            if cell["cell_type"] == "code"
        ]
    pieces = []
    for number, text in enumerate(cells, start=1):
        piece = _parsed(path, number, text)
        without_magic = _MAGIC.sub(lambda found: f"{found[1] or ''}pass", text)
        pieces.append(_parsed(path, number, without_magic) if piece.fault else piece)
    return pieces


def _parsed(path: Path, cell: int | None, text: str) -> Piece:
    piece = Piece(path, cell, text, [])
    try:
        return replace(piece, statements=ast.parse(text, piece.name).body)
    except (SyntaxError, ValueError) as error:
        if tree := python_2.parse(text, piece.name):
            return replace(piece, statements=tree.body, is_python_2=True)
        place = piece.place(getattr(error, "lineno", None) or 1)
        line = getattr(error, "text", None) or ""
        if _PYTHON_2.search(line):
            return replace(piece, fault=python_2_error(place))
        what = f"{place.words()}: {type(error).__name__}: {error.args[0]}."
        return replace(piece, fault=CodeError(what, line.strip()[:120], place))
