"""Numbers that lie far from all the others: codes for "missing", and slips of the keyboard.

One of them can squash a column to nothing when it is scaled, or outweigh every other row's cost.
A heavy tail is different: there the values thin out by degrees, and each of them is real.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.schema.kinds import Profile

FAR = 2.5
"""How many times as far from the middle as the rest a value must be, in a light-tailed column."""
MOST_WILD = 0.02
"""A larger share of the rows is a population of its own."""
_TAIL = 30
_NINES = re.compile(r"-?99+\.(0|9+)")
_ROUND_AND_NEGATIVE = re.compile(r"-(99+|\d00+)\.0")


def with_missing_codes(profiles: Sequence[Profile], real: Collection[str]) -> list[Profile]:
    """Give each column of numbers its missing code, unless it is among the `real` ones."""
    doubted = [each for each in profiles if each.kind == "number" and each.name not in real]
    lows = {each: _suspicious_low(each) for each in doubted}
    codes: dict[Profile, float | None] = {}
    for each, low in lows.items():
        # A row of nines is a code by itself. Another round number must turn up in several columns.
        sure = low and (_NINES.fullmatch(str(low)) or list(lows.values()).count(low) > 2)
        codes[each] = low if sure else _far_and_repeated(each)
    return [replace(p, missing_code=codes[p]) if codes.get(p) else p for p in profiles]


def _suspicious_low(profile: Profile) -> float | None:
    """The lowest value, if it is round, repeated, and well below all the others."""
    numbers, (lowest, _) = profile.numbers, profile.extremes
    if not _ROUND_AND_NEGATIVE.fullmatch(str(lowest)):
        return None
    others = numbers[numbers > lowest]
    repeated = np.count_nonzero(numbers == lowest) > 1
    return lowest if repeated and len(others) and others.min() > lowest / 2 else None


def _far_and_repeated(profile: Profile) -> float | None:
    """A value such as 9999 or 65535. Zero is never one: it is too often meant."""
    for code in filter(None, profile.extremes):
        others = profile.sample[profile.sample != code]
        if len(others) < 8 or abs(code - others.mean()) < FAR * np.ptp(others) / 2:
            continue
        nines = _NINES.fullmatch(str(code))
        if np.count_nonzero(coded := profile.numbers == code) > 1 and (
            nines or profile.distinct > 12
        ):
            once = np.append(profile.numbers[~coded & ~np.isnan(profile.numbers)], code)
            if far_off(once, FAR if nines else 10)[-1]:
                return code
    return None


def far_off(numbers: Array, least: float = FAR) -> Array:
    """Whether each number is one of a few beyond a gap that the column's tail cannot explain."""
    sample = numbers[spread_rows(len(numbers))].astype(np.float64)
    sample = sample[~np.isnan(sample)]
    if not len(sample):
        return np.zeros(len(numbers), bool)
    distances = np.abs(numbers - np.median(sample))
    off_centre = distances[distances > 0]
    most = 2 + int(MOST_WILD * len(numbers))
    looked_at = min(len(off_centre), most + _TAIL + 1)
    if looked_at < 9:
        return np.zeros(len(numbers), bool)
    top = -np.sort(np.partition(-off_centre, looked_at - 1)[:looked_at])
    step = float((sample == sample.round()).all())  # Among counts of 0 and 1, a 3 is no leap.
    leaps = top[:-1] / (top[1:] + step)
    for count in np.flatnonzero(leaps[: min(most, len(off_centre) - 8)] > least)[::-1] + 1:
        heaviness = _heaviness(top[count:], len(off_centre) - count)
        by_luck = 12 / (len(off_centre) - count)  # A few values may not show their tail at all.
        if np.log(leaps[count - 1] / least) > 3.5 * heaviness + by_luck:
            return distances >= top[count - 1]
    return np.zeros(len(numbers), bool)


def _heaviness(top: Array, count: int) -> float:
    """By how much the largest of `count` distances spread out more than a bell curve's would.

    This is Hill's estimate: the usual logarithm of the leap from a tail's last value but one to
    its last.
    """
    tail = top[: min(_TAIL, count // 2) + 1]
    bell = np.array([NormalDist().inv_cdf(1 - (i + 0.5) / (2 * count)) for i in range(len(tail))])
    return max(0.0, float(np.log(tail / tail[-1]).mean() - np.log(bell / bell[-1]).mean()))
