"""Running the user's program, with its own modules rewritten as they are imported."""

from __future__ import annotations

import ast
import builtins
import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..recording.hooks import NAME, Hooks
from ..recording.rewriting import rewritten
from . import stand_ins
from .sources import Piece, read_pieces

_USES_MINIMISER = re.compile(r"(?s)\boptimize\b.*\b(minimize|fmin_cg|fmin_bfgs)\b")
_LIBRARIES = {"site-packages", "dist-packages"}


class Program:
    """One script or notebook, with the modules of the user's own that it imports."""

    def __init__(self, path: Path, hooks: Hooks) -> None:
        self.path, self._hooks = path, hooks
        self.pieces: dict[str, Piece] = {}
        """All the user's code that has been loaded, by the name that tracebacks give it."""
        self.errors: list[BaseException] = []
        """A notebook goes on after a cell that fails, as its user would."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys([str(self.path), *(each.file for each in self.pieces.values())]))

    def run(self) -> None:
        main = self._set_the_scene()
        try:
            pieces = read_pieces(self.path)
        except (OSError, ValueError, LookupError, TypeError, SyntaxError) as error:
            self.errors.append(error)
            return
        for piece in pieces:
            try:
                exec(self._compiled(piece), vars(main))
            except SystemExit as error:
                self.errors += [error] if error.code else []
                return
            except Exception as error:
                self.errors.append(error)

    def _set_the_scene(self) -> ModuleType:
        """As `python script.py` would. A file in a package can also import from that package."""
        folder = top = self.path.parent
        while (top / "__init__.py").exists() and top.parent != top:
            top = top.parent
        os.chdir(folder)
        sys.argv = [str(self.path)]
        sys.path[:0] = [str(folder)]
        sys.path += [str(top), str(folder.parent)]
        sys.modules["__main__"] = main = ModuleType("__main__")
        vars(main).update(
            __file__=str(self.path), __package__=".".join(folder.relative_to(top).parts)
        )
        vars(builtins).update({NAME: self._hooks, f"{NAME}_import": _import_or_stand_in})
        usual_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if _is_library(Path(loader.path)):
                return usual_code(loader, name)
            self._hooks.own_modules.add(name)
            return self._compiled(*read_pieces(Path(loader.path).resolve()))

        SourceFileLoader.get_code = get_code  # type: ignore[assignment]
        return main

    def _replace_minimisers(self) -> None:
        if "scipy.optimize" not in self._hooks.own_modules and find_spec("scipy"):
            self._hooks.own_modules.add("scipy.optimize")
            (piece,) = read_pieces(Path(__file__).with_name("minimisers.py"))
            tree, scope = rewritten(piece.parsed(), self._hooks, piece.file, None), dict[str, Any]()
            scope["__name__"] = "scipy.optimize"
            exec(compile(tree, piece.name, "exec"), scope)
            scope["install"](import_module("scipy.optimize"))

    def _compiled(self, piece: Piece) -> CodeType:
        self.pieces[piece.name] = piece
        if _USES_MINIMISER.search(piece.text):
            self._replace_minimisers()
        tree = rewritten(piece.parsed(), self._hooks, piece.file, piece.cell)
        tree.body = [each for statement in tree.body for each in _forgiving(statement)]
        return compile(ast.fix_missing_locations(tree), piece.name, "exec", dont_inherit=True)


def _is_library(path: Path) -> bool:
    ours, standard = Path(__file__).parents[1], Path(os.__file__).parent
    return bool(_LIBRARIES & set(path.parts)) or ours in path.parents or standard in path.parents


def _forgiving(statement: ast.stmt) -> list[ast.stmt]:
    """An import at the top level that fails only stops the program where it is needed."""
    if not isinstance(statement, (ast.Import, ast.ImportFrom)):
        return [statement]
    if getattr(statement, "module", None) == "__future__" or statement.names[0].name == "*":
        return [statement]
    calls = []
    for alias in statement.names:
        single = ast.unparse(type(statement)(**{**vars(statement), "names": [alias]}))
        name = alias.asname or alias.name.split(".")[0]
        call = ast.parse(f"{NAME}_import({single!r}, {name!r}, globals())").body[0]
        for each in ast.walk(call):
            ast.copy_location(each, statement)
        calls.append(call)
    return calls


def _import_or_stand_in(statement: str, name: str, scope: dict[str, object]) -> None:
    try:
        exec(statement, scope)
    except ImportError as error:
        scope.setdefault(name, stand_ins.Missing(error))
    with suppress(AttributeError):  # pandas may be only half imported.
        stand_ins.after_import()
