"""What a walkthrough is made of: steps, each an equation between matrices of real numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from nngui.core.arrays import Array

TIMES = "·"
"""The sign of a matrix product."""


class StepKind(Enum):
    """The equations of one pass, in the order in which they come."""

    INPUT = auto()
    Z = auto()
    A = auto()
    COST = auto()
    OUTPUT_DELTA = auto()
    CANCELLED_DELTA = auto()
    """The output delta of a cost that cancels g'(z)."""
    HIDDEN_DELTA = auto()
    GRADIENT = auto()
    MEAN = auto()
    UPDATE = auto()


class Symbol(Enum):
    """What a matrix in an equation stands for. The window has a way to write each."""

    A = auto()
    Z = auto()
    Y = auto()
    COST = auto()
    COST_BY_A = auto()
    """dC/da, for a cost where that is not just a - y."""
    COST_BY_Z = auto()
    W = auto()
    B = auto()
    W_TRANSPOSED = auto()
    SLOPE = auto()
    DELTA = auto()
    BATCH_DELTAS = auto()
    INPUT_ROW = auto()
    """The activations that feed a layer, as a row, with a 1 for the bias."""
    BATCH_INPUT_ROWS = auto()
    GRADIENT = auto()
    MEAN_GRADIENT = auto()
    PENALTY = auto()
    DIRECTION = auto()
    """The gradient as the optimiser reshapes it."""
    PARAMETERS = auto()
    NEW_PARAMETERS = auto()


class Feeds(Enum):
    """Which entries of an operand make the entry (i, j) of the result."""

    SAME = auto()
    ROW = auto()
    COLUMN = auto()
    ALL = auto()


@dataclass(frozen=True, eq=False)
class Operand:
    """One matrix of an equation."""

    symbol: Symbol
    layer: int
    values: Array
    joint: str = ""
    """The sign that stands before it."""
    feeds: Feeds = Feeds.SAME
    opens: bool = False
    """A bracket opens just before it."""
    closes: bool = False
    """A bracket closes just after it."""


@dataclass(frozen=True, eq=False)
class Step:
    """One equation. Matrices that belong to the parameters have the bias as their last column."""

    kind: StepKind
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
    """Four digits, with a real minus sign."""
    return f"{value + 0.0:.4g}".replace("-", "−")
