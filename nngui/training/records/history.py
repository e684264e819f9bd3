"""The figures of each epoch, in a fixed amount of memory."""

from dataclasses import dataclass, field

import numpy as np

from nngui.core.arrays import Array

COLUMNS = ("epoch", "seconds", "train_cost", "train_score", "validation_cost", "validation_score")


@dataclass
class History:
    """A table of figures whose rows start with their epoch, kept by a `State` or a `Monitor`.

    When full, it drops every other row and records half as often. The first row and the latest are
    always there.
    """

    width: int = len(COLUMNS)
    capacity: int = 2048
    rows: Array = field(default_factory=lambda: np.empty(0))
    length: int = 0
    stride: int = 1
    seen: int = 0

    def __post_init__(self) -> None:
        if not len(self.rows):
            self.rows = np.empty((self.capacity + 1, self.width))

    def add(self, *row: float) -> None:
        if self.length == self.capacity:
            self.length //= 2
            self.rows[: self.length] = self.rows[: self.capacity : 2].copy()
            self.stride *= 2
        self.rows[self.length] = row  # Overwritten by the next, unless it falls on the stride.
        self.length += self.seen % self.stride == 0
        self.seen += 1

    def table(self) -> Array:
        """A copy of the rows so far."""
        provisional = self.seen > 0 and (self.seen - 1) % self.stride != 0
        return self.rows[: self.length + provisional].copy()
