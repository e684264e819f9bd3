"""Whether a gradient is right, wrong, or too small to tell.

No fixed threshold can say: a correct gradient near zero has a large relative error, all of it
rounding. So each numeric slope gets an uncertainty of its own, and backprop is judged by that.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from nngui.checking.nudging import Change, Nudge, slopes
from nngui.core.arrays import Array

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"
STEP = 1e-4
_ROUNDING = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Backprop's slopes beside the best numeric ones."""

    backprop: Array
    numeric: Array
    tolerance: Array
    """Infinite where every step crossed a kink."""

    @property
    def skipped(self) -> Array:
        return np.isinf(self.tolerance)

    @property
    def wrong(self) -> Array:
        return ~self.skipped & ~(np.abs(self.backprop - self.numeric) <= self.tolerance)

    @property
    def verdict(self) -> str:
        """A pass needs an entry measured so well that an error of 0.1% would have shown."""
        if self.wrong.any():
            return FAIL
        return PASS if (1e-3 * np.abs(self.numeric) > 2 * self.tolerance).any() else INCONCLUSIVE

    def loosened(self, largest: float, magnitude: float) -> "Evidence":
        """With room for code that computes in float32, in a block whose slopes reach `largest`."""
        return replace(self, tolerance=self.tolerance + 1e-4 * largest + 1e-7 * magnitude)


def gather(
    nudge: Nudge, which: Array, first: Change, backprop: Array, magnitude: float
) -> Evidence:
    """Weigh `backprop`, given the `first` two-sided slopes at `STEP`.

    A slope's uncertainty is how much it moves at a tenth of the step, plus the cost's rounding
    divided by the step. Entries that agree at once need no second look.
    """
    numeric = first.cost.copy()
    uncertainty = np.full(len(which), _ROUNDING * magnitude / STEP)
    settled = ~first.kinked & (np.abs(backprop - numeric) <= _tolerance(uncertainty, numeric))
    if len(again := np.flatnonzero(~settled)):
        coarse = Change(first.cost[again], first.kinked[again])
        uncertainty[again] = np.inf
        for step in (STEP, STEP / 10):
            fine = slopes(nudge, which[again], step / 10)
            doubt = np.abs(coarse.cost - fine.cost) + _ROUNDING * magnitude / step
            better = ~coarse.kinked & (doubt < uncertainty[again])
            numeric[again[better]], uncertainty[again[better]] = coarse.cost[better], doubt[better]
            coarse = fine
    tolerance = np.where(np.isinf(uncertainty), np.inf, _tolerance(uncertainty, numeric))
    return Evidence(backprop, numeric, tolerance)


def _tolerance(uncertainty: Array, numeric: Array) -> Array:
    return 10 * uncertainty + 1e-6 * np.abs(numeric)


def of_one_block(verdicts: Iterable[str]) -> str:
    """From several measurements of the same block, of which one that is clear will do."""
    seen = set(verdicts)
    return next((verdict for verdict in (FAIL, PASS) if verdict in seen), INCONCLUSIVE)


def overall(verdicts: Iterable[str]) -> str:
    """From the verdicts on the blocks. A mistake could hide in any that was not judged."""
    seen = set(verdicts)
    return next((verdict for verdict in (FAIL, INCONCLUSIVE) if verdict in seen), PASS)


def relative_difference(numeric: Array, backprop: Array) -> float:
    """|numeric - backprop| / (|numeric| + |backprop|), in the 2-norm."""
    size = np.linalg.norm(numeric) + np.linalg.norm(backprop)
    return float(np.linalg.norm(numeric - backprop) / size) if size else 0.0
