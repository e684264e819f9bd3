"""Turning an exception from a user's Python code into a message, with their own file and line."""

import ast
import traceback
from types import TracebackType

from nngui.checking.code import shapes
from nngui.checking.code.definitions import Loader
from nngui.checking.code.protocol import CodeError
from nngui.checking.code.sources import Piece, python_2_error
from nngui.errors import InputError

_PYTHON_2_NAMES = {"raw_input", "unicode", "long", "iteritems", "itervalues", "has_key"}


def explained(error: BaseException, loader: Loader, usage: str = "") -> InputError:
    """`usage` is how the form is called, for an error that arises before the code is entered."""
    if isinstance(error, InputError):
        return error
    steps, trace = [], error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename in loader.pieces:
            steps.append(trace)
        trace = trace.tb_next
    what = f"{type(error).__name__}: {error}"[:400]
    if not steps:
        return InputError(
            f"The code cannot be called as its form asks. {what.rstrip('. ')}.",
            usage and f"nngui calls {usage}. Any other parameter needs a default.",
        )
    last = steps[0 if isinstance(error, ImportError) else -1]
    piece, number = loader.pieces[last.tb_frame.f_code.co_filename], last.tb_lineno or 1
    if getattr(error, "name", None) in _PYTHON_2_NAMES:
        return python_2_error(piece.place(number))
    hint = _hint(error, loader)
    if isinstance(error, SystemExit):
        what = "the code exits instead of returning a gradient"
    if isinstance(error, ValueError) and (misfit := _misfit(piece, last)):
        what, hint = misfit[0], " ".join([misfit[1], *getattr(error, "__notes__", []), ""])
    line = piece.text.split("\n")[number - 1].strip()[:120]
    return CodeError(
        f"{piece.name}, line {number}: {what.rstrip('. ')}.",
        f"{hint}The line is: {line}",
        piece.place(number),
    )


def _misfit(piece: Piece, trace: TracebackType) -> tuple[str, str] | None:
    """Python records where in its line the failing operation ends, and that identifies it."""
    failed = traceback.extract_tb(trace, limit=1)[0]
    for node in (each for statement in piece.statements for each in ast.walk(statement)):
        # A failure to store into a slice is recorded at the slice.
        part = node.targets[0] if isinstance(node, ast.Assign) else node
        if not isinstance(part, ast.expr | ast.AugAssign):
            continue
        ends_there = (part.end_lineno, part.end_col_offset) == (failed.end_lineno, failed.end_colno)
        if ends_there and (found := shapes.explain(node, trace.tb_frame)):
            return found
    return None


def _hint(error: BaseException, loader: Loader) -> str:
    if isinstance(error, ModuleNotFoundError):
        return "Put that module beside the file, or install it where nngui is. "
    if not isinstance(error, NameError):
        return ""
    if source := loader.unset.get(str(error.name)):
        return f"Set it in the function, since the script that sets it is skipped ({source}). "
    stars = [line for line in loader.skipped if "import *" in line]
    return f"The name may come from an import that failed ({stars[0]}). " if stars else ""
