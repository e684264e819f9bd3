"""Saying why a program did not get as far as a training step, and what to try."""

from __future__ import annotations

import ast
import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from ..findings import ERROR, INCONCLUSIVE, Findings, Place
from ..recording.hooks import Hooks
from .program import Program
from .sources import read_pieces

_PYTHON_2 = re.compile(r"^\s*print\s+[^\s(=]|\bxrange\(|\braw_input\(|\.iteritems\(")
_BOOKKEEPING = ("shadows.py", "tape.py", "rewriting.py")
"""An error that is raised in these is the tracer's own."""
_DRIVER = """if __name__ == "__main__":
    x, y = np.random.rand(8, 3), np.random.rand(8, 2)
    network = {name}(...)
    for step in range(5):
        ...  # One forward pass, backward pass and update, on x and y."""


def explain_error(program: Program, hooks: Hooks) -> Findings:
    """The error of the cell that trains says most, and otherwise the first, which others follow."""
    error = next(
        (each for each in program.errors if hooks.shapes[:1] == (each,)), program.errors[0]
    )
    where = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    if any(Path(name).name in _BOOKKEEPING for name, _ in where[-1:]):
        what = f"nngui could not follow this program ({_said(error)})"
        return Findings(INCONCLUSIVE, what, "Write its last step with plain NumPy arrays.")
    if isinstance(error, SyntaxError):
        where.append((error.filename or "", error.lineno))
    own = [(program.pieces[name], line or 1) for name, line in where if name in program.pieces]
    if not own:
        return Findings(ERROR, f"{program.path.name} cannot be read: {_said(error)}")
    piece, number = own[-1]
    place, line = Place(piece.file, number, piece.cell), [*piece.text.split("\n"), ""][number - 1]
    what, remedy = _said(error), _remedy(error)
    if hooks.shapes[:1] == (error,):
        what, remedy = _about_shapes(*hooks.shapes[1:])
    elif isinstance(error, (SyntaxError, NameError, AttributeError)) and _PYTHON_2.search(line):
        what = "this is Python 2 code, and nngui runs Python 3."
        remedy = "Give print its brackets, and write range for xrange."
    return Findings(ERROR, f"{place.words()}: {what}", remedy, fault=place)


def _said(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "the program exits before it trains."
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text[:300].rstrip('. ')}."


def _remedy(error: BaseException) -> str:
    if isinstance(error, ImportError):
        return (
            f"It ran under {sys.executable}. Choose the Python that has your packages (--python)."
        )
    if isinstance(error, FileNotFoundError):
        return "It runs in its own folder. Put the data where it looks, or correct the path."
    if isinstance(error, MemoryError):
        return "A check may use half of the computer's memory. Let it load less data."
    if isinstance(error, (SystemExit, EOFError)):
        return "It is given no arguments, and nobody answers it. Give its settings defaults."
    return ""


def _about_shapes(
    name: str, texts: tuple[str, ...], shapes: list[tuple[int, ...]]
) -> tuple[str, str]:
    (a, b), (left, right) = shapes, ([f"`{each}`" for each in texts] + ["the other"] * 2)[:2]
    what = f"{left} has the shape {a} and {right} has {b}, which do not fit."
    if name not in ("dot", "matmul"):
        flipped = "One of them is transposed." if a == b[::-1] else ""
        return what, flipped or "Entry by entry, both need one shape. Is a matrix product meant?"
    options = [
        (a[::-1], b, f"transposing {left}"),
        (a, b[::-1], f"transposing {right}"),
        (b, a, "swapping the two"),
    ]
    cures = [cure for one, other, cure in options if one[-1:] == other[:1]]
    rule = "A matrix product needs as many columns on the left as rows on the right."
    return what, f"{rule} Try {', or '.join(cures)}." if cures else rule


def explain_no_training(program: Program) -> Findings:
    """It ran to its end. As a rule, that means that it only defines things."""
    path, names = program.path, _classes_in(program.path)
    summary = f"{path.name} ran to its end without a training step that nngui could find."
    if users := _neighbours_that_use(path):
        return Findings(INCONCLUSIVE, summary, f"Check {' or '.join(users[:3])}, which uses it.")
    if names:
        remedy = f"If it only defines the network, add a few lines that train it:\n{_DRIVER}"
        return Findings(INCONCLUSIVE, summary, remedy.format(name=names[-1]))
    remedy = "nngui looks for weights that change by a step, as in `W -= rate * dW`, with NumPy."
    return Findings(INCONCLUSIVE, summary, remedy)


def _classes_in(path: Path) -> list[str]:
    statements = (each for piece in read_pieces(path) for each in piece.parsed().body)
    return [each.name for each in statements if isinstance(each, ast.ClassDef)]


def _neighbours_that_use(path: Path) -> list[str]:
    """Scripts and notebooks nearby that import it, or its package. Those that train come first."""
    folder, found = path.parent, []
    name = "|".join(map(re.escape, {path.stem, folder.name}))
    imports = re.compile(rf"\b(from|import) +[\w., ]*\b({name})\b")
    nearby = [*folder.glob("*"), *folder.parent.glob("*")]
    if (folder / "__init__.py").exists():
        nearby += folder.parent.glob("*/*")
    for each in dict.fromkeys(nearby[:2000]):
        if each.suffix in (".py", ".ipynb") and each != path and each.name != "__init__.py":
            with suppress(OSError):
                text = each.read_text(errors="replace")
                if imports.search(text):
                    trains = len(re.findall(r"\.fit\(|train|epoch|__main__", text))
                    inside = each.relative_to(folder.parent).parts
                    found.append(
                        (-trains, each.name if each.parent == folder else "/".join(("..", *inside)))
                    )
    return [name for _, name in sorted(found)]
