"""A file of the user's code as numbered lines, to be shown beside a verdict."""

import json
import tokenize
from dataclasses import dataclass
from pathlib import Path

from nngui.checking.program.tracer.findings import Place


@dataclass(frozen=True)
class Listing:
    file: Path
    lines: dict[Place, str]
    """In the order of the file. Of a notebook, only the code cells."""


def read_listing(file: Path) -> Listing:
    """It has no lines if the file cannot be read. The check itself says why."""
    try:
        texts = _cells(file) if file.suffix.lower() == ".ipynb" else {None: _text(file)}
    except (OSError, ValueError, LookupError, TypeError):
        texts = {}
    lines = {
        Place(str(file), number, cell): line
        for cell, text in texts.items()
        for number, line in enumerate(_lines(text), start=1)
    }
    return Listing(file, lines)


def _cells(notebook: Path) -> dict[int | None, str]:
    cells = json.loads(notebook.read_bytes())["cells"]
    code = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return dict(enumerate(code, start=1))


def _text(file: Path) -> str:
    try:
        with tokenize.open(file) as stream:
            return stream.read()
    except (SyntaxError, UnicodeError):  # It is not in the encoding that it claims.
        return file.read_text("utf-8", errors="replace")


def _lines(text: str) -> list[str]:
    """As an interpreter counts them. `splitlines` would also break at a form feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
