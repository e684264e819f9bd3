"""Finding and calling the user's functions."""

import inspect
import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

import numpy as np

from nngui.checking.code.definitions import Loader
from nngui.checking.program.tracer.findings import Place
from nngui.errors import InputError

PENALTY = r"(?!.*(type|mode|method|kind))(.*la?mb?d.*|lamb?|l2.*|reg|regu|reg(param|rate|strength))"


class Code:
    """What the user's file defines, by name, and how to call it."""

    def __init__(self, scope: dict[str, Any], loader: Loader | None = None) -> None:
        self.scope = scope
        self._loader = loader or Loader()
        self.changed: set[str] = set()
        """The functions that changed an argument."""

    def find(self, name: str) -> Any:
        """`nnCostFunction` is also found as `nn_cost_function`."""
        found = [self.scope[key] for key in spelled(_plain(name), self.scope)]
        return next(filter(callable, reversed(found)), None)

    def need(self, name: str) -> Any:
        if (found := self.find(name)) is None:
            raise InputError(f"The file does not define {name}, which this form needs.")
        return found

    def supply(self, **values: int) -> None:
        """Functions in a notebook often read sizes from the script, which had other data."""
        for name, value in values.items():
            if name in self._loader.unset or isinstance(self.scope.get(name), int):
                self.scope[name] = value

    def parameters(self, function: Callable[..., Any]) -> list[str]:
        return parameters(function)

    def place(self, function: Callable[..., Any]) -> Place | None:
        """Where a function is, if it is the user's own."""
        compiled = getattr(function, "__code__", None)
        piece = self._loader.pieces.get(compiled.co_filename) if compiled else None
        return piece.place(compiled.co_firstlineno) if piece and compiled else None

    def substitute(self, function: Callable[..., Any], right: Callable[..., Any]) -> None:
        """From now on, whatever calls one of the user's functions calls `right` instead."""
        for scope in self._loader.scopes:
            scope.update({name: right for name, value in scope.items() if value is function})

    def call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """With copies, so that nothing the code does to its arguments can spoil the check."""
        copies = deepcopy(arguments)
        result = function(*copies, **options)
        if not _same(copies, arguments):
            self.changed.add(getattr(function, "__name__", "The code"))
        return result


def spelled(pattern: str, names: Iterable[str]) -> list[str]:
    """The names that match, whatever their capitals and underscores."""
    return [name for name in names if re.fullmatch(pattern, _plain(name))]


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def takes(function: Callable[..., Any], **options: Any) -> dict[str, Any]:
    """Those of the options that the function has a parameter for."""
    return {name: value for name, value in options.items() if name in parameters(function)}


def defaults(function: Callable[..., Any]) -> dict[str, Any]:
    """The parameters that have a default, and its value."""
    found = inspect.signature(function).parameters
    return {name: each.default for name, each in found.items() if each.default is not each.empty}


def parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(_same(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(_same, a, b))
    return not isinstance(a, np.ndarray) or np.array_equal(a, b, equal_nan=a.dtype.kind == "f")


def pair(result: Any, wanted: str) -> tuple[Any, Any]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        found = "nothing" if result is None else f"a {type(result).__name__}"
        raise InputError(f"The code returned {found}, and should return {wanted}.")
    return result[0], result[1]


def by_layer(gradients: Any, prefix: str, layers: int) -> list[Any]:
    """From a dictionary with keys such as dW1 and dW2."""
    keys = [f"{prefix}{l}" for l in range(1, layers + 1)]
    if missing := [key for key in keys if not isinstance(gradients, dict) or key not in gradients]:
        raise InputError(f"The gradients that the code returned have no entry “{missing[0]}”.")
    return [gradients[key] for key in keys]


def number(value: Any) -> float:
    if value is None:
        raise InputError("The cost is None.", "It is still to be written, or is not returned.")
    if np.size(value) != 1:
        raise InputError(f"The cost should be one number, but it has the shape {np.shape(value)}.")
    return float(np.asarray(value, float).item())
