"""Loading what a file defines, without running the script around it.

Coursework loads data, plots and writes files at the top level. Only imports, functions, classes
and constants are kept, in the file and in the neighbours that it imports. This spares the user
accidents; it is no sandbox.
"""

import __future__

import ast
import builtins
import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from nngui.checking.code import python_2
from nngui.checking.code.sources import Piece, read_pieces
from nngui.errors import InputError

_HARMLESS_CALL = re.compile(
    r"(np|numpy|math)\.(?!.*(load|save|file|txt|memmap))[\w.]+|float|int|len|range|dict|list|tuple"
    r"|python_2_divide|set|min|max|abs|round|(\w+\.)?(namedtuple|partial|vectorize|TypeVar|getLogger)"
)
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


class Unavailable:
    """Stands in for what could not be imported or defined, and fails only if it is used."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise self._error


class Loader:
    def __init__(self) -> None:
        self.skipped: list[str] = []
        self.faults: list[Exception] = []
        """Why something that may be needed is missing."""
        self.unset: dict[str, str] = {}
        """For each variable that a skipped line would have set, that line."""
        self.pieces: dict[str, Piece] = {}
        """By the name that a traceback gives each."""
        self.has_script = False
        """A statement of the first file was skipped that calls something or loops."""
        self.files: list[Path] = []
        self._modules: dict[Path, ModuleType] = {}
        self._folders: list[Path] = []

    @property
    def scopes(self) -> list[dict[str, Any]]:
        """The variables of each file that has been loaded."""
        return [vars(module) for module in self._modules.values()]

    def load(self, path: Path) -> ModuleType:
        """A file, or a package's folder."""
        if path in self._modules:
            return self._modules[path]
        module = self._modules[path] = ModuleType(f"user_code_{len(self._modules)}")
        sys.modules[module.__name__] = module
        self._folders = self._folders or [path.parent]
        file = path / "__init__.py" if path.is_dir() else path
        built_in = {**vars(builtins), **python_2.BUILTINS, "__import__": self._import}
        vars(module).update(__file__=str(file), __builtins__=built_in)
        if file != path and not file.exists():
            return module
        self.files.append(file)
        for piece in read_pieces(file):
            self.pieces[piece.name] = piece
            if piece.fault and file.suffix != ".ipynb":
                raise piece.fault
            if piece.fault:
                self.faults.append(piece.fault)
                self.skipped.append(str(piece.fault))
            self._define(piece, piece.statements, vars(module))
        return module

    def _define(self, piece: Piece, statements: Sequence[ast.stmt], scope: dict[str, Any]) -> None:
        for statement in statements:
            if isinstance(statement, ast.Try):
                self._try(piece, statement, scope)
            elif folder := added_to_path(statement):
                self._folders.append((self._folders[0] / folder).resolve())
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                for alias in statement.names:  # One at a time, so that one failure is only one.
                    single = type(statement)(**{**vars(statement), "names": [alias]})
                    self._run(piece, single, scope, alias.asname or alias.name.split(".")[0])
            elif isinstance(statement, _DEFINITIONS) or _is_constant(statement):
                self._run(piece, statement, scope, getattr(statement, "name", None))
            elif not isinstance(statement, ast.Pass) and not _is_docstring(statement):
                self._skip(piece, statement)

    def _try(self, piece: Piece, statement: ast.Try, scope: dict[str, Any]) -> None:
        """For `try: import cupy as np`, with a fallback in the `except`."""
        known = len(self.faults)
        self._define(piece, statement.body, scope)
        failed = len(self.faults) > known and statement.handlers
        self._define(piece, statement.handlers[0].body if failed else statement.orelse, scope)

    def _run(
        self, piece: Piece, statement: ast.stmt, scope: dict[str, Any], name: str | None
    ) -> None:
        try:
            flags = __future__.annotations.compiler_flag
            exec(compile(ast.Module([statement], []), piece.name, "exec", flags), scope)
        except Exception as error:
            self._skip(
                piece, statement, f"  ({error.what if isinstance(error, InputError) else error})"
            )
            if name:
                self.faults.append(error)
                scope[name] = Unavailable(error)

    def _skip(self, piece: Piece, statement: ast.stmt, why: str = "") -> None:
        line = piece.text.split("\n")[statement.lineno - 1].strip()[:70]
        self.skipped.append(f"{piece.name}, line {statement.lineno}: {line}{why}")
        self.has_script |= piece.path == self.files[0] and _calls_or_loops(statement)
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.unset.setdefault(node.id, self.skipped[-1])

    def _import(
        self,
        name: str,
        scope: Any = None,
        _: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """Python's import, except that the user's own modules are loaded with the same care."""
        parts = name.split(".") if name else []
        here = Path((scope or {}).get("__file__", self._folders[0] / "_")).parent
        if level:
            roots = [here.joinpath(*[".."] * (level - 1)).resolve()]
        else:  # `cs231n.layers` is found from a file anywhere inside cs231n/.
            roots = [
                here,
                *self._folders,
                *(up.parent for up in (here, *here.parents) if up.name == parts[0]),
            ]
        for root in roots:
            chain = [
                _module_at(root.joinpath(*parts[: depth + 1])) for depth in range(len(parts))
            ] or [root]
            if chain[-1] and (level or chain[-1].is_file() or not _installed(parts[0])):
                modules = [self.load(path) for path in chain if path]
                for parent, part, child in zip(modules, parts[1:], modules[1:], strict=False):
                    setattr(parent, part, child)
                for wanted in fromlist or ():
                    if not hasattr(modules[-1], wanted) and (
                        inside := _module_at(chain[-1] / wanted)
                    ):
                        setattr(modules[-1], wanted, self.load(inside))
                return modules[-1] if fromlist else modules[0]
        if level:
            raise ModuleNotFoundError(f"No module named '{'.' * level}{name}'")
        return builtins.__import__(name, scope, None, fromlist or (), 0)


def _installed(name: str) -> bool:
    return find_spec(name) is not None


def _module_at(stem: Path) -> Path | None:
    file = stem.with_name(f"{stem.name}.py")
    return file if file.is_file() else stem if stem.is_dir() else None


def _calls_or_loops(node: ast.AST) -> bool:
    """When it is run. What a function would do if it were called does not count."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda):
        return False
    return isinstance(node, ast.Call | ast.For | ast.While | ast.comprehension) or any(
        map(_calls_or_loops, ast.iter_child_nodes(node))
    )


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_constant(statement: ast.stmt) -> bool:
    """An assignment to names, of something that calls nothing that could have an effect."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    if not all(isinstance(target, ast.Name | ast.Tuple) for target in targets):
        return False

    def harmless(node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and not _HARMLESS_CALL.fullmatch(ast.unparse(node.func)):
            return False
        return isinstance(node, ast.Lambda) or all(map(harmless, ast.iter_child_nodes(node)))

    return harmless(statement.value)


def added_to_path(statement: ast.stmt) -> str | None:
    """The folder, if the statement adds one to sys.path."""
    pattern = r"sys\.path\.(?:append\(|insert\(\d+, )'(.+)'\)"
    found = isinstance(statement, ast.Expr) and re.fullmatch(pattern, ast.unparse(statement))
    return found[1] if found else None
