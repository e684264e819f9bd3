"""Who does the work of a step: one thread, or several that share out a large batch.

NumPy spreads a matrix product over the cores, but nothing else. A batch's gradient is a sum over
its examples, so each thread can run both whole passes on a share of them. An optimiser treats each
weight by itself, so each thread can then update a stretch of the flat vector.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from nngui.core.arrays import Array
from nngui.core.backprop import Backprop
from nngui.core.costs import Cost, Penalty
from nngui.core.network import Masks, Network, forward, output_z
from nngui.core.optimisers import Optimiser
from nngui.core.parameters import Parameters
from nngui.training.plan import Plan

T = TypeVar("T")
Rows = Array | range


class Executor:
    """Runs the two passes and the update for a trainer, which owns it and calls it on its thread.

    It holds the gradient from `backprop` until `update`. Only NumPy's matrix products use any
    other thread.
    """

    def __init__(self, plan: Plan, x: Array, y: Array) -> None:
        """`x` and `y` have a row for each training example."""
        self.plan, self.x, self.y = plan, x, y
        self.rules = plan.rules(plan.cost, plan.penalty)
        self._gradient = Parameters.zeros(plan.sizes, plan.dtype)

    @property
    def blas_threads(self) -> int:
        """How many threads each matrix product should use."""
        return self.plan.threads

    def rest(self) -> None:
        """End any threads that the work has started. More work starts them again."""

    def backprop(self, network: Network, rows: Rows, masks: Masks) -> Array:
        """Find the gradient on these rows. Gives the output layer's z."""
        x, y = self._batch(rows)
        seen = forward(network, x, masks)
        self.rules.backward(network, seen, y, self._gradient)
        return seen.z[network.L]

    def gradient(self) -> Array:
        """A copy of what `backprop` last found, as one flat vector."""
        return self._gradient.flat.copy()

    def update(
        self, rule: Optimiser, w: Array, memory: list[Array], rate: float, step: int
    ) -> None:
        """Follow the gradient, and use it up."""
        rule.update(w, self._gradient.flat, memory, rate, step)

    def output_z(self, network: Network, x: Array) -> Array:
        return output_z(network, x)

    def _batch(self, rows: Rows) -> tuple[Array, Array]:
        """x and y with an example to a column. A range needs no copy."""
        if isinstance(rows, range):
            return self.x[rows.start : rows.stop].T, self.y[rows.start : rows.stop].T
        return self.x.take(rows, 0).T, self.y.take(rows, 0).T


class ParallelExecutor(Executor):
    """Shares out each batch among `plan.shares` threads: the trainer's, and a pool of its own."""

    def __init__(self, plan: Plan, x: Array, y: Array) -> None:
        super().__init__(plan, x, y)
        others = (Parameters.zeros(plan.sizes, plan.dtype) for _ in range(1, plan.shares))
        self._parts = [self._gradient, *others]
        self._stretches = _cut(plan.parameters, plan.shares)
        self._pool: ThreadPoolExecutor | None = None

    @property
    def blas_threads(self) -> int:
        return 1  # Every core has a share of the batch already.

    def rest(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None

    def backprop(self, network: Network, rows: Rows, masks: Masks) -> Array:
        plan, shares = self.plan, _cut(len(rows), self.plan.shares)

        def both_passes(i: int) -> Array:
            x, y = self._batch(rows[shares[i]])
            seen = forward(network, x, {l: mask[:, shares[i]] for l, mask in masks.items()})
            penalty = plan.penalty if i == 0 else Penalty()  # It counts once.
            rules = _Share(plan.cost, penalty, len(rows))
            rules.backward(network, seen, y, self._parts[i])
            return seen.z[network.L]

        return np.hstack(self._together(both_passes))

    def gradient(self) -> Array:
        return np.sum([part.flat for part in self._parts], axis=0)

    def update(
        self, rule: Optimiser, w: Array, memory: list[Array], rate: float, step: int
    ) -> None:
        def update_stretch(i: int) -> None:
            mine = self._stretches[i]
            others = [part.flat[mine] for part in self._parts]
            gradient = others.pop(i)  # This thread's own part is still in its core's cache.
            for other in others:
                gradient += other
            rule.update(w[mine], gradient, [each[mine] for each in memory], rate, step)

        self._together(update_stretch)

    def output_z(self, network: Network, x: Array) -> Array:
        shares = _cut(x.shape[1], self.plan.shares)
        return np.hstack(self._together(lambda i: output_z(network, x[:, shares[i]])))

    def _together(self, work: Callable[[int], T]) -> list[T]:
        """work(0), work(1), ... all at once. Overflow is left for the trainer to notice."""
        count = self.plan.shares
        if self._pool is None:
            quieten = partial(np.seterr, all="ignore")
            self._pool = ThreadPoolExecutor(count - 1, "nngui-share", initializer=quieten)
        others = [self._pool.submit(work, i) for i in range(1, count)]
        return [work(0), *(each.result() for each in others)]


class _Share(Backprop):
    """Backprop on some of a batch's m examples, such that the shares add up to the batch's mean."""

    def __init__(self, cost: Cost, penalty: Penalty, m: int) -> None:
        super().__init__(cost, penalty)
        self.m = m

    def average(self, delta: Array) -> Array:
        return delta * (1 / self.m)


def _cut(length: int, parts: int) -> list[slice]:
    return [slice(a, b) for a, b in pairwise(length * i // parts for i in range(parts + 1))]


def executor_for(plan: Plan, x: Array, y: Array) -> Executor:
    return (ParallelExecutor if plan.shares > 1 else Executor)(plan, x, y)
