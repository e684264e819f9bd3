"""Stopping by itself: the best weights so far, and how long ago they were found."""

from dataclasses import dataclass

import numpy as np

from nngui.core.arrays import Array

# An epoch counts as progress only if it lowers the cost by both of these together.
_RELATIVE_GAIN = 0.003
_ABSOLUTE_GAIN = 2e-4
_CONFIDENTLY_WRONG = 4.0
"""The cost of giving the right class 2%."""

FEWEST_JUDGES = 5
"""Fewer held-out rows than this cannot say when to stop."""


@dataclass
class Best:
    """The weights with the lowest cost so far, kept by a `State` for an automatic stop."""

    weights: Array
    cost: float = np.inf
    epoch: int = 0
    averaged: bool = False
    """Whether these are a running average, which smooths away the noise of small batches."""
    bar: float = np.inf
    """The cost to beat for an epoch to count as progress."""
    progress_epoch: int = 0
    """The last epoch that counted as progress. Patience runs from there."""

    def offer(self, weights: Array, cost: float, epoch: int, averaged: bool = False) -> None:
        """Keep a copy of these weights if they are the best yet."""
        if cost < self.cost:
            self.weights, self.cost = weights.copy(), cost
            self.epoch, self.averaged = epoch, averaged
        if cost < self.bar:
            self.bar, self.progress_epoch = (1 - _RELATIVE_GAIN) * cost - _ABSOLUTE_GAIN, epoch

    def stale(self, epoch: int, patience: int) -> bool:
        """Whether `patience` epochs have passed without progress."""
        return epoch - self.progress_epoch >= patience


def steady_cost(costs: Array, classes: bool) -> float:
    """The mean of the rows' costs, with the very worst capped so that no row decides the stop."""
    rank = min(4, 2 + len(costs) // 100)
    cap = 3 * np.partition(costs, -rank)[-rank]
    # Being confidently wrong is the first sign of overfitting, so it must count for something.
    cap = max(cap, _CONFIDENTLY_WRONG) if classes else cap
    return float(np.add.reduce(np.fmin(costs, cap), dtype=np.float64)) / len(costs)
