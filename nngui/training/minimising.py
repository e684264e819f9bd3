"""Full-batch training, in which SciPy chooses each step and an iteration counts as an epoch."""

from collections.abc import Callable

import numpy as np

from nngui.core.arrays import Array
from nngui.core.minimisers import minimise
from nngui.core.network import NO_DROPOUT, Network
from nngui.training.executors import Executor
from nngui.training.metrics import Score, score_of


class _Interrupted(Exception):
    """Leaves SciPy's minimiser, which has no other way to stop in mid-iteration."""


class Descent:
    """One call of the minimiser. It cannot be resumed, so a new objective takes a new descent.

    A trainer owns it, and SciPy calls it back on the trainer's thread.
    """

    def __init__(
        self,
        network: Network,
        executor: Callable[[], Executor],
        proceed: Callable[[], bool],
        accept: Callable[[Array, Score], bool],
    ) -> None:
        """`proceed` is asked before each trial of weights, and may replace the `executor`.

        `accept` takes each iteration's weights, and says whether to go on.
        """
        self._trial = network.copy()
        self._executor, self._proceed, self._accept = executor, proceed, accept
        self._y = np.ascontiguousarray(executor().y.T)
        self._z, self._value = self._y, np.nan  # The outputs and objective of the last trial.

    def converges(self, method: str) -> bool:
        """Descend until no step lowers the cost. False if it was interrupted first."""
        try:
            minimise(method, self._objective, self._trial.parameters.flat.copy(), self._iterated)
        except _Interrupted:
            return False
        return True

    def _objective(self, weights: Array) -> tuple[float, Array]:
        if not self._proceed():
            raise _Interrupted
        self._try(weights)
        return self._value, self._executor().gradient()

    def _try(self, weights: Array) -> None:
        executor, trial = self._executor(), self._trial
        trial.parameters.flat[:] = weights
        self._z = executor.backprop(trial, range(len(executor.x)), NO_DROPOUT)
        self._value = executor.rules.objective(trial, self._z, self._y)

    def _iterated(self, weights: Array) -> None:
        plan, tried = self._executor().plan, self._trial.parameters
        if not np.array_equal(weights, tried.flat):
            self._try(weights)
        cost = self._value - plan.penalty.total(tried.weights)
        if not self._accept(weights, Score(cost, score_of(self._z, self._y, plan))):
            raise _Interrupted
