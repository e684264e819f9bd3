"""What kind of thing each column holds: numbers, categories, dates or free text."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from nngui.data import cells, dates
from nngui.data.column import Array, Column
from nngui.data.table import Table
from nngui.data.units import units_among, without_unit

KINDS = ("number", "category", "text", "date")
SAMPLE = 2000
_PADDED = re.compile(r"0[0-9]{3,4}")
_POSTCODE = re.compile(r"(.* )?(zip|zip ?code|post(al)? ?code|plz)")


@lru_cache(maxsize=32)
def spread_rows(count: int, most: int = SAMPLE) -> Array:
    """Up to `most` rows from all over a table, in order, and the same ones every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def _some_texts(column: Column) -> list[str]:
    written = (column.text(row).strip() for row in spread_rows(len(column)))
    return [text for text in written if not cells.is_missing(text)]


def units_of(column: Column) -> list[str]:
    return units_among(_some_texts(column)) if column.texts else []


def _holds_codes(column: Column) -> bool:
    """Numbers such as the postcode 02139 name things, and measure nothing."""
    padded = any(_PADDED.fullmatch(text) for text in column.texts[:100])
    if not padded and not _POSTCODE.fullmatch(cells.words(column.name)):
        return False
    known = _some_texts(column)
    few = len(set(known)) <= min(100, len(known) / 2)
    return few and bool(known) and all(map(str.isdecimal, known))


def guess_kind(column: Column) -> str:
    if column.declared:
        return column.declared
    if _holds_codes(column):
        return "category"
    if column.codes is None:
        return "date" if dates.are_numbered_dates(column) else "number"
    known = _some_texts(column)
    distinct = set(known)
    numbers = {text for text in distinct if cells.is_number(text)}
    if sum(map(dates.looks_like_date, known[:200])) > 0.8 * len(known[:200]):
        return "date"
    words = sum(text not in numbers for text in known)
    # A few words among numbers are slips. Among a handful of codes (0, 1, 2, 3+) they are codes.
    allowed = (
        0.2 * len(known) if len(numbers) > 12 else max(0.02 * len(known), min(2, len(known) / 4))
    )
    # So is one word again and again among measurements, such as <0.5 or pending.
    refrain = len(numbers) > 12 and len(distinct - numbers) <= 3
    if words <= allowed or refrain:
        return "number"
    unique = len(distinct) / len(known)
    if (len(distinct) > 12 or unique > 0.9) and len(units_among(known)) == 1:
        return "number"
    if (unique > 0.9 and len(known) >= 8) or (unique > 0.5 and len(distinct) > 30):
        return "text"
    return "category"


@dataclass(frozen=True, eq=False)
class Profile:
    """A column read as one kind, with what the guesses and the Data tab need to know of it."""

    column: Column
    kind: str
    missing_code: float | None = None
    """A number that stands for "not measured", such as -999."""
    unit: str = ""
    """What follows each number, such as kg."""

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def bare(self) -> Column:
        return without_unit(self.column, self.unit)

    @property
    def numbers(self) -> Array:
        return without_code(self.bare.numbers, self.missing_code)

    @cached_property
    def absent(self) -> Array:
        """The rows that have no value."""
        if self.kind == "number":
            return np.flatnonzero(np.isnan(self.numbers))
        if self.kind == "category":
            return np.flatnonzero(self.column.labels.index < 0)
        column = self.column
        return np.flatnonzero(
            column.where(map(cells.is_missing, column.texts), np.isnan(column.values))
        )

    @property
    def values(self) -> Array:
        """Each row's number, or the position of its label."""
        return self.numbers if self.kind == "number" else self.column.labels.index

    @property
    def known(self) -> Array:
        """The values that are there."""
        return np.delete(self.values, self.absent) if len(self.absent) else self.values

    @cached_property
    def sample(self) -> Array:
        known = self.known
        return known[spread_rows(len(known))].astype(np.float64)

    @cached_property
    def distinct(self) -> int:
        """How many different values there are; for numbers, in the sample."""
        return len(np.unique(self.sample) if self.kind == "number" else self.column.labels.names)

    @cached_property
    def constant(self) -> bool:
        if len(self.sample) and np.ptp(self.sample):  # That settles it without a look at every row.
            return False
        return len(known := self.known) == 0 or bool(known.min() == known.max())

    @cached_property
    def histogram(self) -> Array:
        """Counts for a small picture of the column. Text and dates have none."""
        if self.kind not in ("number", "category") or not len(self.sample):
            return np.zeros(0)
        if self.kind == "category" or self.distinct <= 20:
            return np.unique(self.sample, return_counts=True)[1][:20]
        return np.bincount(
            (19.99 * (self.sample - self.sample.min()) / np.ptp(self.sample)).astype(int)
        )

    @property
    def whole(self) -> bool:
        return self.kind == "number" and bool((self.sample == np.round(self.sample)).all())

    @property
    def like_classes(self) -> bool:
        """Whether its values look like labels rather than measurements."""
        if self.kind != "number":
            return self.kind == "category"
        rows = len(self.sample)
        if self.distinct <= 2:
            return self.whole or rows > 4
        if not self.whole or self.distinct > rows / 2:
            return False
        counts = np.unique(self.sample, return_counts=True)[1]
        consecutive = np.ptp(self.sample) < self.distinct and self.sample.min() in (0, 1)
        balanced = counts.min() >= max(5, 0.6 * counts.max())
        return bool(
            (self.distinct <= 10 and np.ptp(self.sample) <= 20) or (consecutive and balanced)
        )


def without_code(numbers: Array, code: float | None) -> Array:
    return numbers if code is None else np.where(numbers == code, np.nan, numbers)


_guessed: WeakKeyDictionary[Column, str] = WeakKeyDictionary()


def profile_columns(table: Table, kinds: dict[str, str], find_codes: bool) -> list[Profile]:
    """Profile every column. `kinds` overrules the guess for the columns that it names."""
    for column in table.columns:
        if column not in _guessed:
            _guessed[column] = guess_kind(column)
    profiles = [_profile(each, kinds.get(each.name, _guessed[each])) for each in table.columns]
    suspects = [
        _suspect_code(each.bare) if find_codes and each.kind == "number" else None
        for each in profiles
    ]
    # A row of nines is a code by itself. Another round number must turn up in several columns.
    return [
        replace(each, missing_code=code)
        if code and (re.fullmatch(r"-9+\.0", str(code)) or suspects.count(code) > 2)
        else each
        for each, code in zip(profiles, suspects, strict=True)
    ]


def _profile(column: Column, kind: str) -> Profile:
    units = units_of(column) if kind == "number" else []
    return Profile(column, kind, unit=units[0] if len(units) == 1 else "")


def _suspect_code(column: Column) -> float | None:
    """The lowest value, if it is round, repeated, and far below all the others."""
    numbers = column.numbers
    lowest = float(np.fmin.reduce(numbers))
    if not re.fullmatch(r"-(99+|\d00+)\.0", str(lowest)):
        return None
    others = numbers[numbers > lowest]
    repeated = np.count_nonzero(numbers == lowest) > 1
    return lowest if repeated and len(others) and others.min() > lowest / 2 else None
