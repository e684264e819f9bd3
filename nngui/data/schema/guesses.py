"""Guesses about what columns are for: the target, identifiers, and pixels."""

import re
from collections.abc import Sequence
from math import isqrt

import numpy as np

from nngui.data.cells import words
from nngui.data.schema.kinds import Profile, spread_rows, units_of
from nngui.data.table import Picture, Table
from nngui.errors import listed

# Names that mark a target, from the surest down.
_TARGET_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"(target|label|class|classes|outcome|y|output)( ?\d+)?|(target|class) \w+|\w+ label",
        r"survived|species|diagnosis|churn(ed)?|exited|attrition|response|result|variety|quality"
        r"|(is )?(fraud|spam)|(sale |selling )?price|mpg|medv|median house value|satisfaction",
    )
]
_CLASS_NAME = re.compile(r"(.* )?(label|class|digit|category|species)( .*)?")
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|key)|id .*|index|idx|#|no|nr|row( ?(no|num|number|names?))?|unnamed:? 0"
    r"|.* (no|nr)|(serial|case|sample code|order|invoice|account|customer|phone) number"
    r"|((first|last|full) )?name|surname"
)


def named_like_identifier(name: str) -> bool:
    return _ID_NAME.fullmatch(words(name)) is not None


def identifier_reason(profile: Profile, table: Table) -> str | None:
    """Why a column only tells rows apart, if it does."""
    if profile.kind == "text":
        if 1 < len(units := units_of(profile.column)) < 5:
            return f"numbers in more than one unit: {listed(units)}"
        return "free text or identifiers: most rows differ"
    first = profile.column is table.columns[0]
    named_so = named_like_identifier(profile.name)
    if profile.kind == "date" or not (first or named_so) or len(profile.sample) < 3:
        return None
    # Long serial numbers differ as text, even where they round to the same float.
    varied = max(profile.distinct, len(profile.column.texts)) > 0.5 * len(profile.sample)
    if profile.kind == "category" or not profile.whole:
        return "an identifier" if named_so and varied and profile.kind == "category" else None
    known = profile.known.astype(np.float64)
    # In a small table, a column with a name of its own may well be hours: 1, 2, 3, ...
    least = 10 if named_so or profile.name == "column 1" else 30
    if known[0] in (0, 1) and len(known) >= least and (np.diff(known) == 1).all():
        return "a row number"
    mostly_unique = profile.distinct > 0.85 * len(profile.sample)
    if profile.name == "column 1" and table.named and mostly_unique:
        return "a row number"
    serial = not table.named and len(table.columns) > 4 and np.median(profile.sample) >= 1e5
    return "an identifier" if (named_so and varied) or (serial and mostly_unique) else None


def named_like_classes(profile: Profile) -> bool:
    return profile.whole and _CLASS_NAME.fullmatch(words(profile.name)) is not None


def numbered_targets(columns: Sequence[Profile]) -> list[Profile]:
    """Several targets named as a set, such as Y1 and Y2."""
    named = [each for each in columns if _TARGET_NAMES[0].fullmatch(words(each.name))]
    alike = all(each.name[-1].isdigit() and each.kind == "number" for each in named)
    return named if alike and 1 < len(named) < len(columns) else []


def guess_targets(table: Table, usable: Sequence[Profile]) -> list[Profile]:
    """The likeliest target among the `usable` columns: by name, else the last or the first."""
    plausible = [each for each in usable if not _has_another_meaning(each, usable)]
    for pattern in _TARGET_NAMES:
        named = [each for each in plausible if pattern.fullmatch(words(each.name))]
        if named and named == numbered_targets(usable):
            return named
        if named:
            return named[-1:]
    first, last = usable[0], usable[-1]
    ends_with_name = table.columns[-1].texts and last.column is not table.columns[-1]
    starts_with_number = first.column is table.columns[0] and first.kind == "number"
    if ends_with_name and starts_with_number and not table.named:
        return [first]  # The row is written back to front.
    # A last column that is mostly empty holds remarks.
    last = next((each for each in usable[::-1] if len(each.absent) < 0.8 * len(table)), last)
    if first.like_classes and len(usable) > 3:
        ease = _predictability(first, usable)
        rival = _predictability(last, usable) + 0.2 if last.like_classes else 0
        if ease > max(0.5, rival) and not (table.named and last.distinct == 2):
            return [first]
    return [last]


def _has_another_meaning(profile: Profile, usable: Sequence[Profile]) -> bool:
    """In `x, y, colour`, y is a position. Amid other columns, class may be that of a ticket."""
    name = words(profile.name)
    if name not in ("y", "class"):
        return False
    names = {words(each.name) for each in usable}
    amid = profile is not usable[0] and profile is not usable[-1]
    if name == "class":
        return amid and any(map(_TARGET_NAMES[1].fullmatch, names)) and profile.kind != "number"
    if len(usable) == 3 and not profile.like_classes and usable[-1].like_classes:
        return True
    return "x" in names and ("z" in names or (amid and len(usable) > 3))


def _predictability(target: Profile, usable: Sequence[Profile]) -> float:
    """How far a row's nearest neighbour gives its class away: 0 is chance, and 1 is always."""
    rows = spread_rows(len(target.column), 600)
    distance = np.diag(np.full(len(rows), np.inf, np.float32))
    for each in [each for each in usable if each is not target][:60]:
        if each.kind == "number":
            values = np.nan_to_num(
                (each.numbers[rows] - each.sample.mean()) / (each.sample.std() or 1)
            )
            distance += np.square(np.subtract.outer(values, values, dtype=np.float32))
        else:
            labels = each.column.labels.index[rows]
            distance += 2 * np.not_equal.outer(labels, labels)
    classes = target.column.labels.index[rows]
    chance = np.square(np.bincount(classes + 1) / len(rows)).sum()
    agree = np.mean(classes[distance.argmin(axis=1)] == classes)
    return float((agree - chance) / max(1 - chance, 1e-9))


def guess_picture(table: Table, pixels: Sequence[Profile]) -> Picture | None:
    """Columns are pixels if they fill a square, share a range, and go with their neighbours."""
    if table.picture and table.picture.height * table.picture.width == len(pixels):
        return table.picture
    side = isqrt(len(pixels))
    if side < 8 or side * side != len(pixels) or any(each.kind != "number" for each in pixels):
        return None
    rows = spread_rows(len(table), 300)
    values = np.nan_to_num(np.array([each.bare.numbers[rows] for each in pixels], np.float64))
    ranges = np.ptp(values, axis=1)
    if not 0 < 0.5 * ranges.max() <= np.quantile(ranges, 0.75):
        return None
    values = (values - values.mean(axis=1, keepdims=True)) / ranges.max()
    alike = min(np.vdot(values[gap:], values[:-gap]) for gap in (1, side)) / np.vdot(values, values)
    return Picture(side, side, table.by_column) if alike > 0.2 else None


def label_beside_pixels(table: Table, columns: Sequence[Profile]) -> Profile | None:
    """In a table of images, the label is whichever end column varies like one."""
    if len(columns) < 65:
        return None
    ends = [(columns[-1], columns[:-1]), (columns[0], columns[1:])]
    ends.sort(key=lambda end: -_evenness(end[0]))
    return ends[0][0] if guess_picture(table, ends[0][1]) else None


def _evenness(profile: Profile) -> float:
    """A corner pixel is nearly always blank, or else takes a great many values."""
    if profile.kind != "number":
        return 1.0
    if not profile.whole or not 0 < profile.distinct <= 100:
        return 0.0
    return float(1 - np.unique(profile.sample, return_counts=True)[1].max() / len(profile.sample))
