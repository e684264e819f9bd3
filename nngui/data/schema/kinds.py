"""What kind of thing each column holds: numbers, categories, dates or free text."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from nngui.data import cells, dates
from nngui.data.cells import Notation
from nngui.data.column import Array, Column, spread_rows
from nngui.data.table import Table

KINDS = ("number", "category", "text", "date")
_PADDED = re.compile(r"0[0-9]{3,4}")
_POSTCODE = re.compile(r"(.* )?(zip|zip ?code|post(al)? ?code|plz)")
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_DATE_NAME = re.compile(r"(.* )?(date|datum|datetime|timestamp|time|day)( .*)?|.* (on|at)")
_DURATION = re.compile(r"(\d+ days?,? )?\d+:\d\d:\d\d(\.\d+)?")


def _some_texts(column: Column) -> list[str]:
    written = (column.text(row).strip() for row in spread_rows(len(column)))
    return [text for text in written if not cells.is_missing(text)]


def units_of(column: Column) -> list[str]:
    return units_among(_some_texts(column)) if column.texts else []


def units_among(texts: list[str]) -> list[str]:
    """The units of a column of measurements or of money, less any that is a rare slip."""
    parts = {text: cells.split_unit(cells.without_limit(text)) for text in set(texts)}
    used = Counter(unit for text in texts if (unit := parts[text][1]))
    if used.total() <= len(texts) / 2 and not all(map(cells.is_currency, used)):
        return []
    numeric = {text for text, (digits, _) in parts.items() if cells.is_number(digits)}
    if sum(text in numeric for text in texts) < 0.95 * len(texts):
        return []
    slips = max(0.02 * len(texts), len(texts) >= 20)
    return sorted(unit for unit, count in used.items() if count > slips)


def _holds_codes(column: Column) -> bool:
    """Numbers such as the postcode 02139 name things, and measure nothing."""
    padded = any(_PADDED.fullmatch(text) for text in column.texts[:100])
    if not padded and not _POSTCODE.fullmatch(cells.name_words(column.name)):
        return False
    known = _some_texts(column)
    few = len(set(known)) <= min(100, len(known) / 2)
    return few and bool(known) and all(map(str.isdecimal, known))


def _holds_counted_dates(column: Column) -> bool:
    """20240131 shows itself. A spreadsheet's serial days, or Unix time, need a telling name."""
    first = [text for row in range(min(50, len(column))) if (text := column.text(row).strip())]
    if first and all(map(_COMPACT_DATE.fullmatch, first)):
        return True
    named_so = _DATE_NAME.fullmatch(cells.name_words(column.name)) is not None
    return named_so and bool(dates.epoch_of(column.numbers))


def guess_kind(column: Column) -> str:
    """What the file declares, or else what the cells show."""
    if column.declared == "text":  # A few texts, again and again, are still labels.
        return _text_or_category(_some_texts(column))
    if column.declared:
        return column.declared
    if _holds_codes(column):
        return "category"
    kind = "number" if column.codes is None else _kind_of_texts(_some_texts(column))
    return "date" if kind == "number" and _holds_counted_dates(column) else kind


def _kind_of_texts(known: list[str]) -> str:
    clocks = [text for text in known if _DURATION.fullmatch(text)]
    if len(clocks) > 0.8 * len(known) and not all(map(dates.looks_like_date, clocks)):
        return "number"  # No time of day passes 24 hours, so these are durations.
    if sum(map(dates.looks_like_date, known[:200])) > 0.8 * len(known[:200]):
        return "date"
    distinct = set(known)
    numbers = {text for text in distinct if cells.is_number(text)}
    if len(numbers) > 12:  # Among a handful of codes, <5 is one more. Here it is a measurement.
        numbers = {text for text in distinct if cells.is_number(cells.without_limit(text))}
    if len(units := units_among(known)) > 1 and len(distinct) > 12:
        return "text"
    words = sum(text not in numbers for text in known)
    # A few words among numbers are slips. Among a handful of codes (0, 1, 2, 3+) they are codes.
    allowed = (
        0.2 * len(known) if len(numbers) > 12 else max(0.02 * len(known), min(2, len(known) / 4))
    )
    # So is one word again and again among measurements, such as pending.
    refrain = len(numbers) > 12 and len(distinct - numbers) <= 3
    measured = len(units) == 1 and (len(distinct) > 12 or len(distinct) > 0.9 * len(known))
    if len(units) < 2 and (words <= allowed or refrain or measured):
        return "number"
    return _text_or_category(known)


def _text_or_category(known: list[str]) -> str:
    distinct = len(set(known))
    unique = distinct / max(1, len(known))
    free = (unique > 0.9 and len(known) >= 8) or (unique > 0.5 and distinct > 30)
    return "text" if free else "category"


@dataclass(frozen=True, eq=False)
class Profile:
    """A column read as one kind, with what the guesses and the Data tab need to know of it."""

    column: Column
    kind: str
    notation: Notation = Notation()
    missing_code: float | None = None
    """A number that stands for "not measured", such as -999."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def written(self) -> Array:
        """Each row's number, even if that is the missing code."""
        return self.column.numbers_in(self.notation)

    @cached_property
    def numbers(self) -> Array:
        written, code = self.written, self.missing_code
        return written if code is None else np.where(written == code, np.nan, written)

    @cached_property
    def absent(self) -> Array:
        """The rows that have no value."""
        if self.column.extremes and self.missing_code is None:
            return np.arange(0)
        if self.kind == "number":
            return np.flatnonzero(np.isnan(self.numbers))
        if self.kind == "category":
            return np.flatnonzero(self.column.labels.index < 0)
        return np.flatnonzero(self.column.unfilled)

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
    def extremes(self) -> tuple[float, float]:
        """Its lowest and its highest number."""
        if self.column.extremes and self.missing_code is None:
            return self.column.extremes
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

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


_guessed: WeakKeyDictionary[Column, str] = WeakKeyDictionary()


def profile_columns(table: Table, kinds: dict[str, str]) -> list[Profile]:
    """Profile every column. `kinds` overrules the guess for the columns that it names."""
    for column in table.columns:
        if column not in _guessed:
            _guessed[column] = guess_kind(column)
    return [_profile(each, kinds.get(each.name, _guessed[each]), table) for each in table.columns]


def _profile(column: Column, kind: str, table: Table) -> Profile:
    units = units_of(column) if kind == "number" else []
    decimal = column.decimal or cells.decimal_shown(column.texts[:1000]) or table.decimal_shown
    return Profile(column, kind, Notation(decimal, units[0] if len(units) == 1 else ""))
