"""Whether a file is in one of the named forms, told by reading it and without running it."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nngui.checking.code.calling import spelled
from nngui.checking.code.definitions import added_to_path
from nngui.checking.code.forms import FORMS
from nngui.checking.code.octave.exercise import is_octave
from nngui.checking.code.sources import read_pieces
from nngui.errors import InputError

_NAMES = "|".join(form.NAME.lower().replace("_", "") for form in FORMS)


def defines_a_form(path: Path) -> bool:
    """True if `check_code` would find something to call, there or imported from a neighbour."""
    if is_octave(path):
        return True
    found = _definitions(path.resolve(), [path.resolve().parent], {})
    renamed = [form.is_renamed for form in FORMS if hasattr(form, "is_renamed")]
    return bool(spelled(_NAMES, found)) or any(
        test(name, node) for name, node in found.items() for test in renamed
    )


def _definitions(
    path: Path, folders: list[Path], known: dict[Path, dict[str, ast.AST]]
) -> dict[str, ast.AST]:
    """The functions and classes at the top level, by name. `known` holds the files read so far."""
    if path in known:
        return known[path]
    found = known[path] = {}
    try:
        pieces = read_pieces(path)
    except InputError:
        return found
    for piece in pieces:
        if piece.fault:  # The check of a form then tells the user of the syntax error.
            names = re.findall(r"^(?:def|class)\s+(\w+)", piece.text, re.MULTILINE)
            found |= dict.fromkeys(names, ast.Pass())
        for statement in _top_level(piece.statements):
            match statement:
                case ast.FunctionDef(name) | ast.ClassDef(name):
                    found[name] = statement
                case ast.Assign([ast.Name(name)], ast.Lambda() | ast.Name() as value):
                    if isinstance(value, ast.Lambda) or value.id in found:
                        found[name] = value if isinstance(value, ast.Lambda) else found[value.id]
                case ast.ImportFrom() if file := _neighbour(statement, path, folders):
                    theirs = _definitions(file, folders, known)
                    for alias in statement.names:
                        if alias.name == "*":
                            found |= theirs
                        elif alias.name in theirs:
                            found[alias.asname or alias.name] = theirs[alias.name]
                case _ if folder := added_to_path(statement):
                    folders.append(folders[0] / folder)
    return found


def _top_level(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.Try):
            fallbacks = [each for handler in statement.handlers for each in handler.body]
            yield from _top_level([*fallbacks, *statement.body, *statement.orelse])
        else:
            yield statement


def _neighbour(statement: ast.ImportFrom, importer: Path, folders: list[Path]) -> Path | None:
    """The user's own file that an import names, if it is one."""
    parts = statement.module.split(".") if statement.module else []
    if statement.level:
        roots = list(importer.parents)[statement.level - 1 : statement.level]
    else:
        packages = [up.parent for up in importer.parents if up.name == parts[0]]
        roots = [importer.parent, *folders, *packages]
    stems = [root.joinpath(*parts) for root in roots]
    files = (file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py"))
    return next((file.resolve() for file in files if file.is_file()), None)
