"""Whether the rows follow time, and which are the latest.

If they do, neighbours in time are alike. A shuffled split then lets the network copy the answer
from a row's neighbours, and score well on a target that nobody could predict.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from nngui.data import dates
from nngui.data.cells import name_words
from nngui.data.column import Array, spread_rows
from nngui.data.schema.groups import group_numbers
from nngui.data.schema.kinds import Profile
from nngui.data.schema.roles import Schema

_CALENDAR = ("year", "quarter", "month", "week", "day", "hour", "minute")
_TIME_NAME = re.compile(
    r"(.* )?(time(stamp)?|date(time)?|datum|fecha|zeit|year|yr|jahr|quarter|month|week|day|hour"
    r"|minute|second|sec|period|step|tick|frame|epoch|cycle|yyyymm|yearmonth)s?( .*)?"
    r"|ts?( \W?m?s\W?)?"
)
_STRETCH = 5000
_LATER = 8
"""Rows, over which a wandering column moves on and a noisy one does not."""


class Sign(Enum):
    """What suggests that a column tells the time. The weaker it is, the more the rows must show."""

    DATES = auto()
    NAME = auto()
    COUNTING = auto()


@dataclass(frozen=True, eq=False)
class Timeline:
    name: str
    """The column that tells the time. Without one, it is the order of the file."""
    moments: Array
    """A number for each row, that grows with time. NaN where it is unknown."""
    sign: Sign = Sign.COUNTING


def find_timeline(schema: Schema, rows: Array, order: str | None, insist: bool) -> Timeline | None:
    """The time that `rows` follow, if they follow any. To `insist` is to take the likeliest."""
    in_file = Timeline("", np.arange(len(rows), dtype=np.float64))
    dated = []
    for timeline in _candidates(schema, rows, order):
        if _is_followed(timeline, schema, rows):
            return timeline
        dated += [timeline] * (timeline.sign is Sign.DATES)
    if insist:
        return dated[0] if dated else in_file
    wander = _inputs_wander(schema, rows[:_STRETCH])  # A quick way out, for most tables.
    return in_file if wander and _is_followed(in_file, schema, rows) else None


def _candidates(schema: Schema, rows: Array, order: str | None) -> Iterator[Timeline]:
    columns = [each for each in schema.profiles if each not in schema.targets]
    if schema.picture:
        columns = [each for each in columns if each.name in schema.ignored]
    clocks = [each for each in columns if each.kind == "date" and dates.is_time_of_day(each.column)]
    calendars = [
        Timeline(each.name, dates.read_seconds(each.column, way)[rows], Sign.DATES)
        for each in columns
        if each.kind == "date" and each not in clocks
        for way in ([order] if order else dates.date_orders(each.column) or [""])
    ]
    yield from sorted(calendars, key=lambda each: -_orderliness(each.moments))
    yield from _spelled_out(columns, rows)
    for each in columns[:100]:
        words = name_words(each.name)
        if each in clocks:
            if _orderliness(moments := dates.read_seconds(each.column, "")[rows]) >= 0.9:
                yield Timeline("", np.arange(len(rows), dtype=np.float64), Sign.NAME)
            elif len(each.column.texts) > 0.9 * len(rows):  # Then they are all of one day.
                yield Timeline(each.name, moments, Sign.NAME)
        elif each.kind == "date":
            continue
        elif _TIME_NAME.fullmatch(words) and (numbers := _in_order_written(each)) is not None:
            moments = numbers[rows]
            count = len(np.unique(moments[spread_rows(len(rows))]))
            # Hours and months come round again, unless there are many or the file runs by them.
            if count >= 10 and (count > 60 or np.nanmin(moments) > 1000 or _is_sorted(moments)):
                yield Timeline(each.name, moments, Sign.NAME)
        elif _may_count(each) and (numbers := _in_order_written(each)) is not None:
            moments = numbers[rows]
            if not _is_sorted(moments) and _is_regular(np.sort(moments)):
                yield Timeline(each.name, moments)


def _spelled_out(columns: Sequence[Profile], rows: Array) -> Iterator[Timeline]:
    """A date that is kept as a column of years, with others for months, days and so on."""
    by_name = {name_words(each.name): each for each in columns if each.kind != "date"}
    parts = [by_name[name] for name in _CALENDAR if name in by_name]
    if "year" not in by_name or len(parts) < 2:
        parts = _like_a_calendar(columns)
    if parts:
        moments = np.zeros(len(rows))
        for each in parts:
            if (numbers := _in_order_written(each)) is not None:
                moments = 100 * moments + numbers[rows]
        yield Timeline("/".join(each.name for each in parts), moments, Sign.DATES)


def _like_a_calendar(columns: Sequence[Profile]) -> list[Profile]:
    """Years with months beside them, and perhaps days beyond, whatever they are called."""

    def holds(j: int, lowest: range, highest: range) -> bool:
        if not (0 <= j < len(columns) and columns[j].whole and len(columns[j].sample)):
            return False
        return int(columns[j].extremes[0]) in lowest and int(columns[j].extremes[1]) in highest

    years, first = range(1700, 2200), range(1, 2)
    for j in (j for j in range(min(len(columns), 100)) if holds(j, years, years)):
        for step in (1, -1):
            if holds(j + step, first, range(12, 13)):
                days = holds(j + 2 * step, first, range(28, 32))
                return [columns[j + i * step] for i in range(2 + days)]
    return []


def _may_count(profile: Profile) -> bool:
    """Whether its values all differ, and could be evenly spaced."""
    if profile.kind != "number":
        return profile.kind == "text"
    if profile.distinct < len(profile.sample) or profile.distinct < 30:
        return False
    low, high = profile.extremes
    return bool(np.diff(np.sort(profile.sample)).min() > 0.5 * (high - low) / len(profile.column))


def _in_order_written(profile: Profile) -> Array | None:
    """Its numbers or, for text such as `FY2019 P3` or `Mar`, numbers in the same order."""
    if profile.kind == "number":
        return profile.numbers.astype(np.float64)
    texts, codes = profile.column.distinct
    if len(texts) > 50_000 or not all(map(_stamp, filter(None, texts[:5]))):
        return None
    stamps = list(map(_stamp, texts))
    ranks = {stamp: rank for rank, stamp in enumerate(sorted(set(filter(None, stamps))))}
    return np.array([ranks.get(stamp, np.nan) for stamp in stamps])[codes] if ranks else None


def _stamp(text: str) -> tuple[int, ...]:
    """The year, the month's name and the other numbers in a text, in that order."""
    numbers = re.findall(r"\d{1,18}", text)
    months = [i for i, month in enumerate(dates.MONTHS) if re.search(rf"\b{month}", text.title())]
    years = [int(each) for each in numbers if len(each) == 4]
    return (*years, *months[:1], *(int(each) for each in numbers if len(each) != 4))


def _is_followed(timeline: Timeline, schema: Schema, rows: Array) -> bool:
    moments, sign = timeline.moments, timeline.sign
    if sign is Sign.DATES and _orderliness(moments) >= 0.9:
        return True
    known = np.flatnonzero(~np.isnan(moments))
    if len(known) < max(30, len(rows) / 2):
        return False
    if timeline.name:  # Rows of one moment must not keep the file's order, which may be by class.
        known = np.random.default_rng(0).permutation(known)
        known = known[np.argsort(moments[known], kind="stable")]
    rows, moments = rows[known], moments[known]
    if sign is Sign.COUNTING and not _inputs_wander(schema, rows[:_STRETCH]):
        return False
    target = _target_numbers(schema, rows)
    by_chance = 3 / np.sqrt(len(rows))
    if sign is Sign.COUNTING:
        sorted_by_it = schema.task == "regression" and _orderliness(target[:, 0]) > 0.85
        return not sorted_by_it and _memory(target) > max(0.25, by_chance)
    if _is_regular(moments):
        memory = max(_memory(target), _memory_within_series(schema, rows, moments, target))
        return memory > max(0.25, by_chance)
    # A price may fall smoothly with a car's age. Only time leaves ups and downs beyond that.
    left = _without_trend(target, moments)
    least = 0.25 if sign is Sign.DATES or _is_sorted(timeline.moments) else 0.5
    memory = max(_memory(left), _memory_within_series(schema, rows, moments, left))
    return bool(left.var() > 0.01 * target.var()) and memory > max(least, by_chance)


def _orderliness(moments: Array) -> float:
    """The share of the steps from one moment to another that go the same way, up or down."""
    steps = np.sign(np.diff(moments[~np.isnan(moments)]))
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return max(up, down) / (up + down) if up + down >= 3 else 0.0


def _is_sorted(numbers: Array) -> bool:
    return _orderliness(numbers) > 0.98


def _is_regular(ordered: Array) -> bool:
    """Whether sorted moments come as a calendar's do: evenly, with as many rows at each."""
    ticks, counts = np.unique(ordered, return_counts=True)
    if len(ticks) < 10:
        return False
    steps = np.diff(ticks)
    even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.12) > 0.75
    return bool(even and np.mean(counts == np.median(counts)) > 0.8)


def _target_numbers(schema: Schema, rows: Array) -> Array:
    """(rows, some) of numbers that stand for the target, without their extremes."""
    first = schema.targets[0]
    if schema.task == "regression":
        values = np.array([each.numbers[rows] for each in schema.targets], np.float64).T
        values = values.clip(*np.quantile(values[spread_rows(len(rows))], [0.01, 0.99], axis=0))
        return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    index = first.column.labels.index[rows] + 1
    commonest = np.argsort(-np.bincount(index))[:3]
    return (index[:, None] == commonest).astype(np.float64)


def _memory(values: Array) -> float:
    """How far a row's values go with the next row's, from 0 to 1, in the column where most."""
    spread = values.var(axis=0)
    steps = np.square(np.diff(values, axis=0)).mean(axis=0)
    return float((1 - steps[spread > 0] / (2 * spread[spread > 0])).max(initial=0))


def _without_trend(values: Array, moments: Array) -> Array:
    place = 2 * np.searchsorted(moments, moments) / len(moments) - 1
    since = 2 * (moments - moments[0]) / (np.ptp(moments) or 1) - 1
    trends = np.column_stack([np.vander(since, 4), place])
    some = spread_rows(len(moments), 20_000)
    return values - trends @ np.linalg.lstsq(trends[some], values[some])[0]


def _memory_within_series(schema: Schema, rows: Array, moments: Array, values: Array) -> float:
    """The same, where each moment has a row for each of several series, such as shops."""
    most = np.unique(moments, return_counts=True)[1].max()
    for each in schema.profiles[:100] if most > 1 else ():
        if each in schema.targets or not (each.kind == "category" or each.whole):
            continue
        if min(most, 1000) / 2 <= each.distinct <= 3 * most:
            series = group_numbers(each)[rows] + 1
            order = np.argsort(series, kind="stable")
            twice = (np.diff(series[order]) == 0) & (np.diff(moments[order]) == 0)
            if twice.mean() < 0.01:
                sizes = np.maximum(np.bincount(series), 1)
                means = np.array([np.bincount(series, column) / sizes for column in values.T]).T
                left = (values - means[series])[order]
                return _memory(left) if left.var() > 1e-9 else 0.0
    return 0.0


def _inputs_wander(schema: Schema, rows: Array) -> bool:
    """Whether most measurements drift from row to row, as no sorting and no grid makes them."""
    measured = [each for each in schema.inputs if each.kind == "number" and each.distinct > 20]
    rough = smooth = others = 0
    sorted_by_one = False
    for each in measured[:: 1 + len(measured) // 30]:
        values = each.numbers[rows].astype(np.float64)
        values = values[~np.isnan(values)]
        if len(values) < 30:
            continue
        values = values.clip(*np.quantile(values, [0.01, 0.99]))
        near, far = (np.square(values[lag:] - values[:-lag]).mean() for lag in (1, _LATER))
        evenly = np.median(np.abs(np.diff(values, 2))) < 1e-3 * np.median(np.abs(np.diff(values)))
        if _is_sorted(values) or evenly:
            sorted_by_one = True
        elif near < 0.5 * values.var() and far > 1.8 * near:
            rough, smooth = rough + (far < 25 * near), smooth + (far >= 25 * near)
        else:
            others += 1
    # Smooth columns may be mere functions of one that the file is sorted by.
    wandering = rough + (smooth if smooth + rough >= 3 and not sorted_by_one else 0)
    return wandering >= max(others, 1 if schema.task == "regression" else 3)
