"""Working a tape out again for other weights, and finding the true slope of every number on it.

The slopes come from the record of the forward pass alone, by the chain rule. The program's own
backward pass has no part in them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from ..recording.operations import COMPARISONS
from ..recording.tape import Array, Node, Ref, Slopes, Values

Function = Callable[..., Any]

_ARITHMETIC = ("add", "sub", "mul", "truediv", "neg", "pos", "pow")
_ALSO_ELEMENTWISE = frozenset(
    (*_ARITHMETIC, "abs", "clip", "where", "nan_to_num", "convert", "round")
)
_MOST_NUDGES = 5000
# The slope of each operand, from the operands a and b and the result.
_RULES: dict[str, tuple[Function, ...]] = {
    "add": (lambda a, b, out: 1.0, lambda a, b, out: 1.0),
    "sub": (lambda a, b, out: 1.0, lambda a, b, out: -1.0),
    "mul": (lambda a, b, out: b, lambda a, b, out: a),
    "truediv": (lambda a, b, out: 1 / b, lambda a, b, out: -out / b),
    "neg": (lambda a, b, out: -1.0,),
    "exp": (lambda a, b, out: out,),
    "tanh": (lambda a, b, out: 1 - out * out,),
    "square": (lambda a, b, out: 2 * a,),
}
_KINKS: dict[str, tuple[Function, ...]] = {
    "maximum": (lambda a, b, out: a > b, lambda a, b, out: b > a),
    "minimum": (lambda a, b, out: a < b, lambda a, b, out: b < a),
}


class UnknownSlope(Exception):
    """An operation whose slope cannot be found. Its argument is the node."""


def is_elementwise(node: Node) -> bool:
    if node.name == "dot":
        return not all(
            each.shape if isinstance(each, Ref) else np.ndim(each) for each in node.arguments[:2]
        )
    function = node.function
    from_math = getattr(function, "__module__", "") == "math" and node.name != "prod"
    return node.name in _ALSO_ELEMENTWISE or isinstance(function, np.ufunc) or from_math


def _given(value: Any, values: Values) -> Any:
    if isinstance(value, Ref):
        found = value.read(values)
        single = getattr(found, "dtype", None) in (np.float32, np.float16)
        return found.astype(float) if single else found
    if isinstance(value, (list, tuple)):
        return type(value)(_given(each, values) for each in value)
    return value


class Calculator:
    """Repeats operations in float64. Some may be `frozen`: held to the side that they once took."""

    def __init__(self) -> None:
        self.frozen: dict[int, Function] = {}

    def value_of(self, node: Node, values: Values) -> Array:
        return self._call(node, [_given(each, values) for each in node.arguments], values)

    def _call(self, node: Node, given: list[Any], values: Values) -> Array:
        function = self.frozen.get(node.index) or node.function
        assert function is not None
        options = {name: _given(each, values) for name, each in node.options.items()}
        try:
            result = function(*given, **options)
        except (OverflowError, ZeroDivisionError, ValueError):
            result = np.full(node.shape, np.nan)
        if node.shape:
            return np.asarray(result).reshape(node.shape)
        return result if isinstance(result, float) else np.asarray(result).real.item()

    def replay(self, nodes: Iterable[Node], values: Values) -> Values:
        for node in nodes:
            if node.function:
                values[node.index] = self.value_of(node, values)
        return values

    def freeze(self, nodes: Iterable[Node], values: Values) -> None:
        """The program's `if` cannot be repeated, so what it goes with has to stay put as well."""
        for node in nodes:
            given, was = [_given(each, values) for each in node.arguments], values[node.index]
            if node.name in COMPARISONS or node.name in ("sign", "heaviside"):
                self.frozen[node.index] = lambda *_, was=was: was
            elif node.name in _KINKS:
                first, second = (rule(*given, was) for rule in _KINKS[node.name])
                self.frozen[node.index] = lambda a, b, first=first, second=second, was=was: (
                    np.where(first, a, np.where(second, b, was))
                )
            elif node.name == "clip":
                inside = given[0] == was
                self.frozen[node.index] = lambda a, *_, inside=inside, was=was, **limits: np.where(
                    inside, a, was
                )

    def send_back(
        self, node: Node, values: Values, slopes: Slopes, wanted: Collection[int]
    ) -> None:
        """The chain rule: pass a node's slope on to those of its operands that are `wanted`."""
        slope, given = slopes[node.index], [_given(each, values) for each in node.arguments]
        direct = [(i, each) for i, each in enumerate(node.arguments) if isinstance(each, Ref)]
        if node.function is None or len(direct) < len(node.refs):
            raise UnknownSlope(node)
        for i, ref in direct:
            if any(each.index in wanted for each in ref.nodes):
                ref.spread(slopes, self._operand_slope(node, i, given, values, slope))

    def _operand_slope(
        self, node: Node, i: int, given: list[Any], values: Values, slope: Array
    ) -> Array:
        x, name = given[i], node.name
        if is_elementwise(node):
            local = self._local_slope(node, i, given, values)
            if not node.shape and not getattr(x, "shape", ()):
                return slope * local if slope else 0.0
            return _summed_to(np.shape(x), slope * local, node)
        if name in ("dot", "outer", "multiply.outer") and max(map(np.ndim, given[:2])) <= 2:
            a, b = map(np.asarray, given[:2])
            if name == "dot":
                a, b = a.reshape(-1, a.shape[-1]), b.reshape(len(b), -1)
            else:
                a, b = a.reshape(-1, 1), b.reshape(1, -1)
            slope = np.reshape(slope, (len(a), -1))
            return (a.T @ slope if i else slope @ b.T).reshape(np.shape(x))
        plain = "ord" not in node.options and len(given) <= 2 - (name == "norm")
        if name in ("sum", "mean", "max", "min", "norm") and plain:
            axis = given[1] if len(given) > 1 else node.options.get("axis")
            return _reduction_slope(name, np.asarray(x), axis, values[node.index], slope)
        return self._nudged(node, i, given, values, slope)

    def _local_slope(self, node: Node, i: int, given: list[Any], values: Values) -> Array:
        name = "mul" if node.name == "dot" else node.name
        rules = _RULES.get(name) or (node.index not in self.frozen and _KINKS.get(name))
        if rules:
            return rules[i](given[0], given[-1], values[node.index])
        x = given[i]
        step = 1e-6 * (abs(x) + (1e-300 if name.startswith(("log", "sqrt")) else 1e-3))
        above, below = (
            self._call(node, [*given[:i], x + each, *given[i + 1 :]], values)
            for each in (step, -step)
        )
        return (above - below) / np.reshape(
            2 * step, node.shape if np.size(x) == node.size else np.shape(x)
        )

    def _nudged(self, node: Node, i: int, given: list[Any], values: Values, slope: Array) -> Array:
        """For any other function: one entry at a time, as a plain gradient check would."""
        x = np.array(given[i], float)
        if x.size > _MOST_NUDGES:
            raise UnknownSlope(node)
        found, others = np.empty(x.size), [*given[:i], x, *given[i + 1 :]]
        for k, entry in enumerate(x.flatten()):
            step, sides = 1e-6 * (abs(entry) + 1e-3), []
            for moved in (entry + step, entry - step):
                x.flat[k] = moved
                sides.append(np.array(self._call(node, others, values)))
            x.flat[k] = entry
            found[k] = np.sum(slope * (sides[0] - sides[1])) / (2 * step)
        return found.reshape(x.shape)


def _summed_to(shape: tuple[int, ...], slope: Array, node: Node) -> Array:
    """An operand that was broadcast has had its effect many times over."""
    if np.size(slope) == int(np.prod(shape)):
        return np.reshape(slope, shape)
    slope = np.broadcast_to(slope, node.shape)
    slope = slope.sum(axis=tuple(range(slope.ndim - len(shape))))
    return slope.sum(axis=tuple(k for k, n in enumerate(shape) if n == 1), keepdims=True)


def _reduction_slope(name: str, x: Array, axis: Any, result: Array, slope: Array) -> Array:
    axes = range(x.ndim) if axis is None else np.atleast_1d(axis) % max(1, x.ndim)
    shape = [1 if k in axes else n for k, n in enumerate(x.shape)]
    result, slope = np.reshape(result, shape), np.reshape(slope, shape)
    if name in ("max", "min"):
        chosen = x == result
        return slope * chosen / chosen.sum(axis=tuple(axes), keepdims=True)
    if name == "norm":
        return slope * x / np.where(result, result, 1)
    return np.broadcast_to(slope * (1 if name == "sum" else slope.size / x.size), x.shape)
