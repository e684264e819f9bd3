"""How wrong the outputs are, and the penalty on large weights.

Each cost stands beside its derivative, delta[L] = dC/dz[L], which is where backprop starts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nngui.core.activations import Activation
from nngui.core.arrays import ONE, ZERO, Array

Slope = Callable[[], Array]
"""Gives g'(z[L]). It is a function, so that a cost which cancels it never pays for it."""


@dataclass(frozen=True)
class Cost:
    """A measure of error. Its entry in `COSTS` is all that the rest of nngui knows about it."""

    name: str
    each: Callable[[Array, Array, Activation], Array]
    """each(z, y, g): the cost of each example. It sums over the first axis, the output units."""
    delta: Callable[[Array, Array, Slope], Array]
    """delta(a, y, slope): dC/dz[L] for each example, which is dC/da * slope()."""
    formula: str
    """`each` as students read it. {k} marks where the number of the output unit goes."""
    delta_formula: str = "∂C/∂a * g′(z)"
    """`delta` as students read it."""
    term: Callable[[float], str] | None = None
    """Given a unit's target, its term of the sum, with {a} and {y} for the numbers."""
    output: Literal["sigmoid", "softmax"] = "sigmoid"
    """The output layer's activation for classes. For numbers it is linear."""
    classes_only: bool = False
    with_one_output: str | None = None
    """The cost that stands in for it where two classes share one output unit."""

    def __reduce__(self) -> tuple[Callable[[str], "Cost"], tuple[str]]:
        """Another process looks it up by name, since a lambda cannot be sent there."""
        return _named, (self.name,)

    def error(self, a: Array, y: Array) -> Array:
        """delta[L] with any factor g'(z) left out."""
        return self.delta(a, y, lambda: ONE)

    @property
    def keeps_slope(self) -> bool:
        """Whether g'(z) is a factor of delta[L], so that a saturated output stops learning."""
        return not self.delta(np.full((1, 1), 0.25), np.ones((1, 1)), lambda: ZERO).any()


def _quadratic(z: Array, y: Array, g: Activation) -> Array:
    """1/2 sum (y - a)^2"""
    return 0.5 * np.add.reduce(np.square(y - g.apply(z)))


def _quadratic_delta(a: Array, y: Array, slope: Slope) -> Array:
    """(a - y) * g'(z)"""
    return (a - y) * slope()


def _logistic(z: Array, y: Array, g: Activation) -> Array:
    """-sum [y ln a + (1 - y) ln(1 - a)], which in terms of z is sum [ln(1 + exp(z)) - y z]."""
    return np.add.reduce(np.maximum(z, ZERO) - y * z + np.log1p(np.exp(-np.abs(z))))


def _softmax(z: Array, y: Array, g: Activation) -> Array:
    """-sum y ln a, which in terms of z is ln(sum exp(z)) - sum y z."""
    z = z - np.maximum.reduce(z)
    return np.log(np.add.reduce(np.exp(z))) - np.add.reduce(y * z)


def _cross_entropy_delta(a: Array, y: Array, slope: Slope) -> Array:
    """a - y. The derivative of the logarithm divides by just what g'(z) multiplies by."""
    return a - y


COSTS = {
    cost.name: cost
    for cost in (
        Cost(
            "quadratic",
            _quadratic,
            _quadratic_delta,
            formula="½ Σ{k} (y{k} − a{k})²",
            delta_formula="(a − y) * g′(z)",
            term=lambda y: "½({y} − {a})²",
        ),
        Cost(
            "logistic",
            _logistic,
            _cross_entropy_delta,
            formula="−Σ{k} [y{k} ln a{k} + (1 − y{k}) ln(1 − a{k})]",
            delta_formula="a − y",
            term=lambda y: "−ln {a}" if y else "−ln(1 − {a})",
            classes_only=True,
        ),
        Cost(
            "softmax",
            _softmax,
            _cross_entropy_delta,
            formula="−Σ{k} y{k} ln a{k}",
            delta_formula="a − y",
            term=lambda y: "−ln {a}" if y else "",
            output="softmax",
            classes_only=True,
            with_one_output="logistic",
        ),
    )
}


def _named(name: str) -> Cost:
    return COSTS[name]


def cost_for(name: str | None, classes: bool, outputs: int) -> Cost:
    """The cost of that name, or else the usual one, for an output layer of so many units."""
    cost = COSTS[name or ("softmax" if classes else "quadratic")]
    if classes and outputs == 1 and cost.with_one_output:
        return COSTS[cost.with_one_output]
    return cost


@dataclass(frozen=True)
class Penalty:
    """l2/(2m) sum W^2 + l1/m sum |W|, where m counts the training rows, whatever the batch."""

    l2: float = 0.0
    l1: float = 0.0
    m: int = 1

    def each(self, w: Array) -> Array:
        """What each weight adds to the cost."""
        return self.l2 / (2 * self.m) * w * w + self.l1 / self.m * np.abs(w)

    def total(self, w: Array) -> float:
        """The sum of `each`, without an array in between."""
        squares = float(np.vdot(w, w)) if self.l2 else 0.0
        sizes = float(np.abs(w).sum()) if self.l1 else 0.0
        return (self.l2 / 2 * squares + self.l1 * sizes) / self.m

    def add_gradient(self, w: Array, gradient: Array) -> None:
        """Add the derivative of `each`, l2/m w + l1/m sign(w), to `gradient` in place."""
        if self.l2:
            gradient += self.l2 / self.m * w
        if self.l1:
            gradient += self.l1 / self.m * np.sign(w)
