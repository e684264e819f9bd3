"""How one column becomes the network's numbers, by decisions that were made once, in training."""

from dataclasses import dataclass

import numpy as np

from nngui.data.cells import Notation, truth
from nngui.data.column import Array, Column
from nngui.data.dates import date_part, read_dates


@dataclass(frozen=True)
class Field:
    """One way of reading one column: as a number, or as one of some levels, one-hot."""

    column: str
    kind: str = "number"
    """number, category, or a part of a date: weekday, month or hour."""
    levels: tuple[str, ...] = ()
    fill: tuple[float, ...] = (0.0,)
    """What its units get where a row has no value: the median, or each level's share."""
    notation: Notation = Notation()
    missing_code: float | None = None
    date_order: str = ""
    """day-first or month-first, if training had dates such as 01/02/2024."""
    epoch: str = ""
    """What its dates were counted in, if they were numbers."""
    span: tuple[float, ...] = ()
    """The lowest and the highest number in the training rows."""
    percent: bool = False
    """Those were written as percentages."""
    knee: float = 0.0
    """If not 0, the column is on a log scale above this size. See `compress`."""

    @property
    def units(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels] or [self.column]

    @property
    def is_date(self) -> bool:
        return self.kind not in ("number", "category")

    @property
    def fractions(self) -> bool:
        return bool(self.span) and max(map(abs, self.span)) <= 1 and not self.percent

    @property
    def reach(self) -> tuple[float, float]:
        """The training range, with twice its width on either side. Beyond, answers mean little."""
        if not self.span or (low := self.span[0]) == (high := self.span[1]):
            return -np.inf, np.inf
        return low - 2 * (high - low), high + 2 * (high - low)

    def numbers(self, column: Column) -> Array:
        """Each row's number or NaN, with any missing code still in it."""
        numbers = column.numbers_in(self.notation)
        if self.fractions and column.texts:  # A spreadsheet stores 50% as 0.5, and TRUE as 1.
            numbers = np.where(column.percentages, numbers / 100, numbers)
            for meaning in (False, True) if not self.notation.plain else ():
                said = column.where(
                    t.strip().isalpha() and truth(t) is meaning for t in column.texts
                )
                numbers = np.where(said, meaning, numbers)
        return numbers

    def read(self, column: Column) -> Array:
        """Each row's number or NaN, or else the position of its level or -1."""
        if self.kind == "number":
            numbers, code = self.numbers(column), self.missing_code
            return numbers if code is None else np.where(numbers == code, np.nan, numbers)
        if self.kind == "category":
            return column.among(self.levels)
        return date_part(read_dates(column, self.date_order, self.epoch), self.kind)

    def expand(self, values: Array) -> Array:
        """What `read` gave, as (units, rows) with the gaps filled."""
        if self.kind == "number":
            gaps = np.isnan(values)
            filled = np.where(gaps, np.float64(self.fill[0]), values) if gaps.any() else values
            return filled[None]
        one_hot = np.arange(len(self.levels))[:, None] == values
        return np.where(values < 0, np.array(self.fill)[:, None], one_hot)


def compress(x: Array, knee: Array | float) -> Array:
    """A log scale that takes zero and negative numbers too: straight below the knee, log above."""
    return np.arcsinh(x / knee)


def uncompress(compressed: Array, knee: Array | float) -> Array:
    return np.sinh(compressed.clip(-300, 300)) * knee
