"""One pass of backprop, laid out step by step. Every number comes from the real core."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nngui.analysis.steps import TIMES, Feeds, Operand, Step, StepKind, Symbol, number
from nngui.core.activations import SOFTMAX
from nngui.core.arrays import Array
from nngui.core.costs import Penalty
from nngui.core.network import forward
from nngui.core.optimisers import OPTIMISERS
from nngui.core.parameters import Parameters
from nngui.training.records.snapshot import Snapshot

_MOST_ROWS = 512
_MOST_TERMS = 10


def _term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _sum(terms: list[str]) -> str:
    """A term that starts with a minus sign is subtracted."""
    if len(terms) > _MOST_TERMS:
        terms = [*terms[:8], f"… ({len(terms) - 8:,} more)"]
    signed = (f"− {term[1:]}" if term[0] == "−" else f"+ {term}" for term in terms[1:])
    return " ".join([*terms[:1], *signed])


def _products(left: Array, right: Array) -> str:
    """Where there are too many to write out, the largest come first."""
    pairs = list(zip(left.tolist(), right.tolist(), strict=True))
    if len(pairs) > _MOST_TERMS:
        pairs.sort(key=lambda pair: -abs(pair[0] * pair[1]))
    return _sum([f"{_term(a)}×{_term(b)}" for a, b in pairs])


def _joined(parameters: Parameters, l: int) -> Array:
    return np.hstack([parameters.W[l], parameters.b[l]])


class Walkthrough:
    """The steps for one training row, in a batch that starts with it. Dropout is left out.

    The Backprop panel makes one from a snapshot, on the window's thread. Its update is only a
    preview: `weights` and `memory` are copies, which the trainer takes on if the user says so.
    """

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
        yield Step(StepKind.INPUT, 0, Operand(Symbol.A, 0, self._seen.a[0]))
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
            StepKind.Z,
            l,
            Operand(Symbol.Z, l, z),
            (
                Operand(Symbol.W, l, W, feeds=Feeds.ROW),
                Operand(Symbol.A, l - 1, before, TIMES, Feeds.ALL),
                Operand(Symbol.B, l, b, "+"),
            ),
            lambda i, j: (
                f"{_products(W[i], before[:, 0])} + {_term(b[i, 0])}",
                W[i] @ before[:, 0] + b[i, 0],
            ),
        )

        def working(i: int, j: int) -> tuple[str, float]:
            if g is SOFTMAX:
                return (
                    f"exp({number(z[i, 0])}) / ({_sum([f'exp({number(v)})' for v in z[:, 0]])})",
                    a[i, 0],
                )
            return f"{g.name}({number(z[i, 0])})", a[i, 0]

        yield Step(
            StepKind.A,
            l,
            Operand(Symbol.A, l, a),
            (Operand(Symbol.Z, l, z, g.name, Feeds.ALL if g is SOFTMAX else Feeds.SAME),),
            working,
        )

    def _cost(self) -> Step:
        L, cost = self.network.L, self.snapshot.plan.cost
        a, y = self._seen.a[L], self._y[:, :1]
        value = cost.each(self._seen.z[L], y, self.network.g[L])[None]
        operands = (
            Operand(Symbol.A, L, a, "cost of", Feeds.ALL),
            Operand(Symbol.Y, L, y, "against", Feeds.ALL),
        )
        step = Step(StepKind.COST, L, Operand(Symbol.COST, L, value), operands)
        if cost.term is None:
            return step
        terms = [
            cost.term(target).format(a=_term(output), y=_term(target))
            for output, target in zip(a[:, 0], y[:, 0], strict=True)
        ]
        text = _sum([term for term in terms if term])
        return replace(step, working=lambda i, j: (text, value[0, 0]))

    def _slope(self, l: int) -> Operand:
        slope = self.network.g[l].slope(self._seen.z[l], self._seen.a[l])
        return Operand(Symbol.SLOPE, l, slope.astype(float), "⊙")

    def _output_delta(self) -> Step:
        """The cost's error, times g'(z) unless the cost cancels that."""
        L, cost = self.network.L, self.snapshot.plan.cost
        a, y, result = self._seen.a[L], self._y[:, :1], Operand(Symbol.DELTA, L, self._delta[L])
        error, sloped, slope = cost.error(a, y), cost.keeps_slope, self._slope(L)
        is_difference = np.array_equal(error, a - y)

        def working(i: int, j: int) -> tuple[str, float]:
            if is_difference:
                text = f"{number(a[i, 0])} − {_term(y[i, 0])}"
                text = f"({text})" if sloped else text
            else:
                text = _term(error[i, 0])
            if not sloped:
                return text, error[i, 0]
            return f"{text} × {_term(slope.values[i, 0])}", error[i, 0] * slope.values[i, 0]

        if is_difference:
            operands = [
                Operand(Symbol.A, L, a, opens=sloped),
                Operand(Symbol.Y, L, y, "−", closes=sloped),
            ]
        else:
            operands = [Operand(Symbol.COST_BY_A if sloped else Symbol.COST_BY_Z, L, error)]
        if sloped:
            return Step(StepKind.OUTPUT_DELTA, L, result, (*operands, slope), working)
        return Step(StepKind.CANCELLED_DELTA, L, result, tuple(operands), working)

    def _hidden_delta(self, l: int) -> Step:
        back, above, slope = self.network.W[l + 1].T, self._delta[l + 1], self._slope(l)

        def working(i: int, j: int) -> tuple[str, float]:
            text = f"({_products(back[i], above[:, 0])}) × {_term(slope.values[i, 0])}"
            return text, back[i] @ above[:, 0] * slope.values[i, 0]

        operands = (
            Operand(Symbol.W_TRANSPOSED, l + 1, back, feeds=Feeds.ROW, opens=True),
            Operand(Symbol.DELTA, l + 1, above, TIMES, Feeds.ALL, closes=True),
            slope,
        )
        return Step(
            StepKind.HIDDEN_DELTA, l, Operand(Symbol.DELTA, l, self._delta[l]), operands, working
        )

    def _gradient(self, l: int) -> Step:
        delta, inputs = self._delta[l], np.c_[self._seen.a[l - 1].T, np.ones(1)]
        return Step(
            StepKind.GRADIENT,
            l,
            Operand(Symbol.GRADIENT, l, _joined(self._own, l)),
            (
                Operand(Symbol.DELTA, l, delta, feeds=Feeds.ROW),
                Operand(Symbol.INPUT_ROW, l - 1, inputs, TIMES, Feeds.COLUMN),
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
            Operand(Symbol.BATCH_DELTAS, l, deltas, f"1/{m}", Feeds.ROW),
            Operand(Symbol.BATCH_INPUT_ROWS, l - 1, inputs, TIMES, Feeds.COLUMN),
        ]
        operands += [Operand(Symbol.PENALTY, l, extra, "+")] if extra.any() else []
        return Step(
            StepKind.MEAN,
            l,
            Operand(Symbol.MEAN_GRADIENT, l, _joined(self._mean, l)),
            tuple(operands),
            working,
        )

    def _update(self, l: int) -> Step:
        old, new = (
            _joined(self.network.parameters, l),
            _joined(Parameters(self.network.sizes, self.weights), l),
        )
        direction = (
            _joined(self._mean, l) if self.optimiser == "sgd" else (old - new) / (self.rate or 1)
        )
        symbol = Symbol.MEAN_GRADIENT if self.optimiser == "sgd" else Symbol.DIRECTION
        return Step(
            StepKind.UPDATE,
            l,
            Operand(Symbol.NEW_PARAMETERS, l, new),
            (
                Operand(Symbol.PARAMETERS, l, old),
                Operand(symbol, l, direction, f"− {self.rate:.3g}"),
            ),
            lambda i, j: (
                f"{number(old[i, j])} − {self.rate:.3g} × {_term(direction[i, j])}",
                new[i, j],
            ),
        )
