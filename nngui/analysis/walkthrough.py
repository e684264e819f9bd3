"""One pass of backprop, laid out step by step. Every number comes from the real core."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from nngui.core.arrays import Array
from nngui.core.costs import Penalty
from nngui.core.network import forward
from nngui.core.optimisers import OPTIMISERS
from nngui.core.parameters import Parameters
from nngui.training.records.snapshot import Snapshot

_MOST_ROWS = 512
_MOST_TERMS = 10


@dataclass(frozen=True, eq=False)
class Operand:
    symbol: str
    """One of the names in `SYMBOLS` of the window's notation."""
    layer: int
    values: Array
    joint: str = ""
    """The sign that stands before it."""
    feeds: str = "same"
    """Which of its entries make the result's (i, j): same, row (i), column (j), or all."""


@dataclass(frozen=True, eq=False)
class Step:
    """Matrices that belong to the parameters have the bias as their last column."""

    kind: str
    layer: int
    result: Operand
    operands: tuple[Operand, ...] = ()
    working: Callable[[int, int], tuple[str, float]] | None = None
    """The arithmetic behind the result's entry (i, j), and what that comes to."""

    def explain(self, i: int, j: int) -> str:
        value = float(self.result.values[i, j])
        if self.working is None:
            return number(value)
        text, total = self.working(i, j)
        if np.isclose(total, value, rtol=1e-3, atol=1e-6):
            return f"{text} = {number(value)}"
        return f"{text} = {number(total)}, but the backward pass gave {number(value)}"


def number(value: float) -> str:
    return f"{value + 0.0:.4g}".replace("-", "−")


def _term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _sum(terms: list[str]) -> str:
    return " + ".join(
        terms if len(terms) <= _MOST_TERMS else [*terms[:8], f"… ({len(terms) - 8:,} more)"]
    )


def _products(left: Array, right: Array) -> str:
    """Where there are too many to write out, the largest come first."""
    pairs = list(zip(left.tolist(), right.tolist(), strict=True))
    if len(pairs) > _MOST_TERMS:
        pairs.sort(key=lambda pair: -abs(pair[0] * pair[1]))
    return _sum([f"{_term(a)}×{_term(b)}" for a, b in pairs])


def _joined(parameters: Parameters, l: int) -> Array:
    return np.hstack([parameters.W[l], parameters.b[l]])


class Walkthrough:
    """For one training row, in a batch that starts with it. Dropout is left out."""

    def __init__(self, snapshot: Snapshot, example: int) -> None:
        self.snapshot, self.network, plan = snapshot, snapshot.network, snapshot.plan
        part, size = snapshot.dataset.training, min(plan.batch_size, _MOST_ROWS)
        self.rows = (example + np.arange(size) * (len(part) // size)) % len(part)
        x, self._y = (each[self.rows].T.astype(plan.dtype) for each in (part.x, part.y))
        self._own, self._mean = (Parameters.zeros(plan.sizes, plan.dtype) for _ in range(2))
        with np.errstate(all="ignore"):
            self._seen, self._batch = forward(self.network, x[:, :1]), forward(self.network, x)
            alone = plan.rules(plan.cost, Penalty())
            self._delta = alone.backward(self.network, self._seen, self._y[:, :1], self._own)
            together = plan.rules(plan.cost, plan.penalty)
            self._shares = together.backward(self.network, self._batch, self._y, self._mean)

            # L-BFGS and CG have no rule for one step, so they are shown a plain one.
            name = snapshot.experiment.training.optimizer
            self.optimiser = name if name in OPTIMISERS else "sgd"
            self.rate = (
                plan.rate_at(snapshot.epoch) if name in OPTIMISERS else OPTIMISERS["sgd"].rate
            )
            self.weights = self.network.parameters.flat.copy()
            self.memory = [each.copy() for each in snapshot.memory]
            update = OPTIMISERS[self.optimiser].update
            update(
                self.weights, self._mean.flat.copy(), self.memory, self.rate, snapshot.updates + 1
            )
            self.steps = list(self._steps())

    def _steps(self) -> Iterator[Step]:
        layers = list(self.network.W)
        yield Step("input", 0, Operand("a", 0, self._seen.a[0]))
        for l in layers:
            yield from self._forward(l)
        yield self._cost()
        for l in reversed(layers):
            yield self._output_delta() if l == self.network.L else self._hidden_delta(l)
            yield self._gradient(l)
        yield from map(self._average, reversed(layers))
        yield from map(self._update, reversed(layers))

    def _forward(self, l: int) -> Iterator[Step]:
        W, b, g = self.network.W[l], self.network.b[l], self.network.g[l]
        before, z, a = self._seen.a[l - 1], self._seen.z[l], self._seen.a[l]
        yield Step(
            "z",
            l,
            Operand("z", l, z),
            (
                Operand("W", l, W, feeds="row"),
                Operand("a", l - 1, before, "·", "all"),
                Operand("b", l, b, "+"),
            ),
            lambda i, j: (
                f"{_products(W[i], before[:, 0])} + {_term(b[i, 0])}",
                W[i] @ before[:, 0] + b[i, 0],
            ),
        )

        def working(i: int, j: int) -> tuple[str, float]:
            if g.name == "softmax":
                return (
                    f"exp({number(z[i, 0])}) / ({_sum([f'exp({number(v)})' for v in z[:, 0]])})",
                    a[i, 0],
                )
            return f"{g.name}({number(z[i, 0])})", a[i, 0]

        yield Step(
            "a",
            l,
            Operand("a", l, a),
            (Operand("z", l, z, g.name, "all" if g.name == "softmax" else "same"),),
            working,
        )

    def _cost(self) -> Step:
        L, cost = self.network.L, self.snapshot.plan.cost
        a, y = self._seen.a[L], self._y[:, :1]
        value = cost.each(self._seen.z[L], y, self.network.g[L])[None]
        term = {
            "quadratic": lambda a, y: f"½({number(y)} − {_term(a)})²",
            "logistic": lambda a, y: f"−ln {number(a)}" if y else f"−ln(1 − {number(a)})",
            "softmax": lambda a, y: f"−ln {number(a)}" if y else "",
        }[cost.name]
        text = _sum(list(filter(None, map(term, a[:, 0], y[:, 0])))).replace("+ −", "− ")
        operands = (Operand("a", L, a, "cost of", "all"), Operand("y", L, y, "against", "all"))
        return Step(
            cost.name, L, Operand("C", L, value), operands, lambda i, j: (text, value[0, 0])
        )

    def _slope(self, l: int) -> Operand:
        slope = self.network.g[l].slope(self._seen.z[l], self._seen.a[l])
        return Operand("slope", l, slope.astype(float), "⊙")

    def _output_delta(self) -> Step:
        L = self.network.L
        a, y, result = self._seen.a[L], self._y[:, :1], Operand("delta", L, self._delta[L])
        if self.snapshot.plan.cost.cancels_slope:
            operands = (Operand("a", L, a), Operand("y", L, y, "−"))
            return Step(
                "plain delta",
                L,
                result,
                operands,
                lambda i, j: (f"{number(a[i, 0])} − {_term(y[i, 0])}", a[i, 0] - y[i, 0]),
            )
        slope = self._slope(L)

        def working(i: int, j: int) -> tuple[str, float]:
            text = f"({number(a[i, 0])} − {_term(y[i, 0])}) × {_term(slope.values[i, 0])}"
            return text, (a[i, 0] - y[i, 0]) * slope.values[i, 0]

        return Step(
            "output delta",
            L,
            result,
            (Operand("a", L, a, "("), Operand("y", L, y, "−"), replace(slope, joint=") ⊙")),
            working,
        )

    def _hidden_delta(self, l: int) -> Step:
        back, above, slope = self.network.W[l + 1].T, self._delta[l + 1], self._slope(l)

        def working(i: int, j: int) -> tuple[str, float]:
            text = f"({_products(back[i], above[:, 0])}) × {_term(slope.values[i, 0])}"
            return text, back[i] @ above[:, 0] * slope.values[i, 0]

        operands = (
            Operand("W back", l + 1, back, feeds="row"),
            Operand("delta", l + 1, above, "·", "all"),
            slope,
        )
        return Step("delta", l, Operand("delta", l, self._delta[l]), operands, working)

    def _gradient(self, l: int) -> Step:
        delta, inputs = self._delta[l], np.c_[self._seen.a[l - 1].T, np.ones(1)]
        return Step(
            "gradient",
            l,
            Operand("gradient", l, _joined(self._own, l)),
            (
                Operand("delta", l, delta, feeds="row"),
                Operand("a row", l - 1, inputs, "·", "column"),
            ),
            lambda i, j: (_products(delta[i], inputs[:, j]), delta[i, 0] * inputs[0, j]),
        )

    def _average(self, l: int) -> Step:
        m, penalty = len(self.rows), Parameters.zeros(self.network.sizes)
        self.snapshot.plan.penalty.add_gradient(self.network.W[l], penalty.W[l])
        deltas, inputs = m * self._shares[l], np.c_[self._batch.a[l - 1].T, np.ones(m)]
        extra = _joined(penalty, l)

        def working(i: int, j: int) -> tuple[str, float]:
            text = f"({_products(deltas[i], inputs[:, j])}) / {m}"
            total = deltas[i] @ inputs[:, j] / m + extra[i, j]
            return text + (f" + {_term(extra[i, j])}" if extra.any() else ""), total

        operands = [
            Operand("deltas", l, deltas, f"1/{m}", "row"),
            Operand("a rows", l - 1, inputs, "·", "column"),
        ]
        operands += [Operand("penalty", l, extra, "+")] if extra.any() else []
        return Step("mean", l, Operand("mean", l, _joined(self._mean, l)), tuple(operands), working)

    def _update(self, l: int) -> Step:
        old, new = (
            _joined(self.network.parameters, l),
            _joined(Parameters(self.network.sizes, self.weights), l),
        )
        direction = (
            _joined(self._mean, l) if self.optimiser == "sgd" else (old - new) / (self.rate or 1)
        )
        symbol = "mean" if self.optimiser == "sgd" else "direction"
        return Step(
            "update",
            l,
            Operand("new", l, new),
            (Operand("both", l, old), Operand(symbol, l, direction, f"− {self.rate:.3g}")),
            lambda i, j: (
                f"{number(old[i, j])} − {self.rate:.3g} × {_term(direction[i, j])}",
                new[i, j],
            ),
        )
