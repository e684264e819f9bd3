"""Recognising and reading dates and times of day. Like a number, each is read by itself."""

import math
import re
import warnings
from contextlib import suppress
from datetime import date
from functools import lru_cache

import numpy as np

from nngui.data.column import Array, Column

DATE_ORDERS = ("day-first", "month-first")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
DATE_PARTS = {
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "month": MONTHS,
    "hour": tuple(f"{hour:02}h" for hour in range(24)),
}
# Dates kept as a count: the plausible range, the count at the start of 1970, and seconds per unit.
EPOCHS = {
    "spreadsheet": (25_000, 60_000, 25_569, 86_400),
    "unix": (6e8, 2.5e9, 0, 1),
    "unix-ms": (6e11, 2.5e12, 0, 1e-3),
}

_MONTH = rf"({'|'.join(MONTHS)})[a-z]*\.?"
_TIME = r"([01]?\d|2[0-4])(:[0-5]\d(:[0-5]\d([.,]\d+)?)?|\.[0-5]\d\.[0-5]\d)( ?[ap]m)?"
_ZONE = r" ?(z|utc|[-+]\d\d:?\d\d)"
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?([01]?\d)[-/.]?([0-3]?\d)")
_YEAR_LAST = re.compile(r"([0-3]?\d)([-/.])([0-3]?\d)[-/.](\d{4}|\d\d)(?!\d)")
_PERIOD = re.compile(r"(\d{4})[- ]?([qwm])(\d\d?)|q([1-4])[- /]?(\d{4})", re.IGNORECASE)
_DAY = "|".join(
    (
        r"\d{4}[-/.][01]?\d[-/.][0-3]?\d",
        r"(19|20)\d\d[-/](0[1-9]|1[0-2])",
        rf"([0-3]?\d[- ])?{_MONTH}[- ](\d{{4}}|\d\d)",
        rf"{_MONTH} [0-3]?\d,? \d{{4}}",
        _YEAR_LAST.pattern,
        _PERIOD.pattern,
    )
)
_DATE = re.compile(rf"({_DAY})([ t]+{_TIME}({_ZONE})?)?|{_TIME}|\d{{8}}t\d{{6}}z?", re.IGNORECASE)
_CLOCK = re.compile(r"([01]?\d|2[0-4]):[0-5]\d.*|([01]\d|2[0-4])\.[0-5]\d\.00", re.IGNORECASE)
_DAY_AND_TIME = re.compile(rf"(.*?)[ t]+(?P<time>{_TIME}|\d{{6}})({_ZONE})?", re.IGNORECASE)
_ISO_LINES = re.compile(r"(?:(?:\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)?\n)*+")
_START_OF_1970 = date(1970, 1, 1)


def looks_like_date(text: str) -> bool:
    return _DATE.fullmatch(text.strip()) is not None


def is_time_of_day(column: Column) -> bool:
    texts = [text.strip() for text in column.texts[:200] if looks_like_date(text)]
    return bool(texts) and all(_CLOCK.fullmatch(text) for text in texts)


def epoch_of(numbers: Array) -> str:
    """The count in `EPOCHS` that all these numbers could be, if there is one."""
    lowest, highest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    return next((k for k, (low, high, *_) in EPOCHS.items() if low < lowest <= highest < high), "")


def date_orders(column: Column) -> tuple[str, ...]:
    """The orders that fit its dates such as 01/02/2024: one, both, or none if it has none."""
    step = 1 + len(column.texts) // 20_000
    found = [match for text in column.texts[::step] if (match := _YEAR_LAST.match(text.strip()))]
    found = [match for match in found if not _CLOCK.fullmatch(match.string)]
    days_first, days_second = (sum(int(match[i]) > 12 for match in found) for i in (1, 3))
    if days_first != days_second:
        return ("day-first",) if days_first > days_second else ("month-first",)
    if any(match[2] == "." for match in found):
        return ("day-first",)
    return DATE_ORDERS if found else ()


def reads_two_ways(text: str) -> bool:
    return (
        _seconds(text, "day-first") < math.inf
        and len({_seconds(text, order) for order in DATE_ORDERS}) > 1
    )


def in_iso(text: str, order: str) -> str:
    """A date in a form that can be read only one way."""
    return str(np.datetime64(int(_seconds(text, order)), "s"))


def read_dates(column: Column, order: str, epoch: str = "") -> Array:
    """Each row's local date and time as a datetime64, or NaT."""
    seconds = read_seconds(column, order, epoch)
    return np.where(np.abs(seconds) < 1e12, seconds.round(), np.nan).astype("datetime64[s]")


def read_seconds(column: Column, order: str, epoch: str = "") -> Array:
    """The same as seconds since the start of 1970, or NaN."""
    if column.codes is None:
        return _counted_seconds(column.numbers.astype(np.float64), epoch)
    seconds = np.append(_all_seconds(column.texts, order), np.nan)[column.codes]
    if (unread := np.flatnonzero(np.isnan(seconds))).size:
        numbers = Column.of_cells("", map(column.text, unread)).numbers
        seconds[unread] = _counted_seconds(numbers, epoch)
    return seconds


def date_part(moments: Array, part: str) -> Array:
    """Each moment's position in `DATE_PARTS[part]`, or -1."""
    unit, shift = {"weekday": ("D", 3), "month": ("M", 0), "hour": ("h", 0)}[part]
    since_1970 = moments.astype(f"datetime64[{unit}]").astype(np.int64)  # It began on a Thursday.
    return np.where(np.isnat(moments), -1, (since_1970 + shift) % len(DATE_PARTS[part]))


def _counted_seconds(numbers: Array, epoch: str) -> Array:
    """Numbers as dates. The counts' ranges are far apart, so `epoch` is for what is in none."""
    seconds = np.full(len(numbers), np.nan)
    for name, (low, high, start, unit) in sorted(EPOCHS.items(), key=lambda each: each[0] != epoch):
        counted = (name == epoch) | ((low < numbers) & (numbers < high))
        seconds[counted] = (numbers[counted] - start) * unit
    compact = (numbers > 1900_00_00) & (numbers < 2100_00_00)
    days, positions = np.unique(numbers[compact], return_inverse=True)
    seconds[compact] = np.array([86_400 * _days(f"{day:.0f}", "") for day in days])[positions]
    return seconds


def _all_seconds(texts: tuple[str, ...], order: str) -> Array:
    if _ISO_LINES.fullmatch("\n".join([*texts, ""])):
        with suppress(ValueError):  # NumPy is twenty times as quick, but one bad day stops it.
            return (np.array(texts, "datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(
                1, "s"
            )
    return np.array([_seconds(text, order) for text in texts], np.float64)


def _seconds(text: str, order: str) -> float:
    """Since the start of 1970, or NaN. A time of day without a date falls on that first day."""
    text = text.strip()
    if _CLOCK.fullmatch(text):
        return _clock_seconds(text)
    if both := _DAY_AND_TIME.fullmatch(text):
        return 86_400 * _days(both[1].rstrip(","), order) + _clock_seconds(both["time"])
    return 86_400 * _days(text, order)


@lru_cache(maxsize=100_000)
def _clock_seconds(text: str) -> float:
    hours, minutes, seconds, *_ = (*map(int, re.findall(r"\d\d?", text)), 0)
    if half := re.search("[ap]m", text.lower()):
        hours = hours % 12 + 12 * (half[0] == "pm")
    return 3600 * hours + 60 * minutes + seconds


@lru_cache(maxsize=100_000)
def _days(text: str, order: str) -> float:
    try:
        return (_day(text, order) - _START_OF_1970).days
    except (ValueError, OverflowError):
        return math.nan


def _day(text: str, order: str) -> date:
    """A week, a month or a quarter stands for its first day."""
    if len(text) >= 8 and (found := _YEAR_FIRST.fullmatch(text)):
        return date(*map(int, found.groups()))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        year += 0 if year > 99 else 2000 if year < 69 else 1900
        day_first = first > 12 or (order == "day-first" and second <= 12)
        return date(year, second, first) if day_first else date(year, first, second)
    if found := _PERIOD.fullmatch(text):
        year, count = int(found[1] or found[5]), int(found[3] or found[4])
        if (period := (found[2] or "q").lower()) == "w":
            return date.fromisocalendar(year, count, 1)
        return date(year, count if period == "m" else 3 * count - 2, 1)
    if not re.search(rf"{_MONTH}.*\d|^\d{{4}}[-/]\d", text, re.IGNORECASE):
        raise ValueError(text)

    import pandas as pd

    month_and_year = re.sub(r"^([^\W\d]+\.?[- ]\d\d)$", r"1 \1", text)  # Jan-24 is in 2024.
    with warnings.catch_warnings(action="ignore"):
        return pd.Timestamp(month_and_year).date()
