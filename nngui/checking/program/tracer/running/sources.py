"""A script or a notebook, as pieces of code to run in turn."""

from __future__ import annotations

import ast
import json
import re
import tokenize
from dataclasses import dataclass
from pathlib import Path

_TIMED_CELL = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^([ \t]*)%time +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*)(?:[%!]|pip install ).*|^[\w.]+\?\??[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """A whole file, or one code cell."""

    file: str
    cell: int | None
    text: str

    @property
    def name(self) -> str:
        """What tracebacks call it."""
        return f"{self.file}, cell {self.cell}" if self.cell else self.file

    def parsed(self) -> ast.Module:
        """A notebook's magics and shell commands are left out, and its lines keep their numbers."""
        try:
            return ast.parse(self.text, self.name)
        except SyntaxError:
            if not self.cell:
                raise
        text = _TIMED_LINE.sub(
            r"\1", _TIMED_CELL.sub(lambda found: "\n" * found[0].count("\n"), self.text)
        )
        if text.lstrip().startswith("%%"):  # The cell is in another language.
            return ast.parse("")
        return ast.parse(_MAGIC.sub(lambda found: f"{found[1] or ''}pass", text), self.name)


def read_pieces(path: Path) -> list[Piece]:
    if path.suffix.lower() != ".ipynb":
        with tokenize.open(path) as stream:
            return [Piece(str(path), None, stream.read())]
    cells = json.loads(path.read_bytes())["cells"]
    texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return [Piece(str(path), number, text) for number, text in enumerate(texts, start=1)]
