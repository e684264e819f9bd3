"""Guessing the target, and whether it holds classes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nngui.data.cells import name_words, truth
from nngui.data.column import Array, spread_rows
from nngui.data.schema.far_values import far_off
from nngui.data.schema.kinds import Profile
from nngui.data.table import Table

# Names that mark a target, from the surest down.
_TARGET_NAMES = [
    re.compile(pattern)
    for pattern in (
        r"(target|label|class|classes|outcome|y|output)( ?\d+)?|(target|class) \w+|\w+ label",
        r"survived|species|diagnosis|churn(ed)?|exited|attrition|response|result|variety|quality"
        r"|(is )?(fraud|spam)|(sale |selling )?price|mpg|medv|median house value|satisfaction"
        r"|default|yield",
    )
]
_TIME_NAME = re.compile(r"(.* )?(year|quarter|month|week|day|period)")
_CLASS_NAME = re.compile(r"(.* )?(label|class|digit|category|species)( .*)?")


def holds_classes(profile: Profile, images: bool) -> bool:
    """A name such as `label` makes classes of many whole numbers, if few of them are rare."""
    if profile.kind != "number":
        return True
    if profile.column.declared == "number":
        return False
    if (
        not profile.like_classes
        and profile.distinct <= 30
        and 0 < (far := far_off(profile.numbers)).sum() <= 2
    ):
        profile = replace(profile, column=profile.column.take(~far))  # A slip is no measurement.
    if profile.like_classes or not profile.whole:
        return profile.like_classes
    counts = np.unique(profile.known[spread_rows(len(profile.known), 20_000)], return_counts=True)[
        1
    ]
    recurring = len(counts) <= 10 or np.mean(counts <= 2) < 0.1
    named_so = _CLASS_NAME.fullmatch(name_words(profile.name)) is not None
    return bool((images and len(counts) <= 100) or (named_so and recurring))


def one_hot_set(member: Profile, columns: Sequence[Profile]) -> list[Profile]:
    """The columns side by side, `member` among them, of which exactly one is set in each row."""
    place = first = last = columns.index(member)
    if _flags(member) is None:
        return []
    while first > max(0, place - 100) and _flags(columns[first - 1]) is not None:
        first -= 1
    while last < min(len(columns) - 1, place + 100) and _flags(columns[last + 1]) is not None:
        last += 1
    flags = np.array([_flags(each) for each in columns[first : last + 1]])
    for start in range(place - first, -1, -1):
        right = (flags[start:].cumsum(axis=0) == 1).mean(axis=1)
        length = 1 + int(right.argmax())
        rarest = flags[start : start + length].mean(axis=1).min()
        slips = 1 - right.max()
        if slips <= min(0.02, rarest / 5) and rarest and length > max(1, place - first - start):
            return list(columns[first + start : first + start + length])
    return []


def names_one_target(one_hot: Sequence[Profile]) -> bool:
    """In `healthy, label`, the label is the target and the other is only its opposite."""
    named = [
        any(name.fullmatch(name_words(each.name)) for name in _TARGET_NAMES) for each in one_hot
    ]
    return len(one_hot) == 2 and sum(named) == 1


def _flags(profile: Profile) -> Array | None:
    """Some rows of a column of 0 and 1, or of False and True. Other columns have none."""
    if profile.kind not in ("number", "category") or profile.distinct > 2:
        return None
    labels = profile.column.labels
    truths = [truth(name) for name in labels.names]
    if None in truths:
        return None
    return np.array([*truths, False])[labels.index[spread_rows(len(labels.index))]]


def numbered_targets(columns: Sequence[Profile]) -> list[Profile]:
    """Several targets named as a set, such as Y1 and Y2."""
    named = [each for each in columns if _TARGET_NAMES[0].fullmatch(name_words(each.name))]
    alike = all(each.name[-1].isdigit() and each.kind == "number" for each in named)
    return named if alike and 1 < len(named) < len(columns) else []


def guess_targets(table: Table, usable: Sequence[Profile]) -> list[Profile]:
    """The likeliest target among the `usable` columns: by name, else the last or the first."""
    plausible = [each for each in usable if not _has_another_meaning(each, usable)]
    customary = [each for each in usable if each.name == table.usual_target]
    for pattern in _TARGET_NAMES[: 1 if customary else None]:
        named = [each for each in plausible if pattern.fullmatch(name_words(each.name))]
        if named and named == numbered_targets(usable):
            return named
        if named:
            return named[-1:]
    if customary:
        return customary
    first, last = usable[0], usable[-1]
    ends_with_name = table.columns[-1].texts and last.column is not table.columns[-1]
    starts_with_number = first.column is table.columns[0] and first.kind == "number"
    if ends_with_name and starts_with_number and not table.named:
        return [first]  # The row is written back to front.
    # A last column that is mostly empty holds remarks.
    last = next((each for each in usable[::-1] if len(each.absent) < 0.8 * len(table)), last)
    if first.like_classes and len(usable) > 3 and not (table.named and last.distinct == 2):
        # If the last is the target, the first may well show in it. So the others have to tell.
        ease = _predictability(first, [each for each in usable if each is not last])
        if last.like_classes:
            rival = _predictability(last, usable) + 0.2
        else:
            rival = 1.0 if table.named and _share_explained(last, usable) > 0.8 else 0
        if ease > max(0.5, rival) and not _TIME_NAME.fullmatch(name_words(first.name)):
            return [first]
    return [last]


def _has_another_meaning(profile: Profile, usable: Sequence[Profile]) -> bool:
    """In `x, y, colour`, y is a position. Amid other columns, class may be that of a ticket."""
    name = name_words(profile.name)
    if name not in ("y", "class"):
        return False
    names = {name_words(each.name) for each in usable}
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


def _share_explained(target: Profile, usable: Sequence[Profile]) -> float:
    """The adjusted R² of a straight-line fit to a column of numbers, from the other columns."""
    rows = spread_rows(len(target.column), 600)
    rows = rows[~np.isnan(target.numbers[rows])]
    inputs = [np.ones(len(rows))]
    for each in [each for each in usable if each is not target][:60]:
        values = each.values[rows]
        labelled = each.kind != "number" or each.like_classes
        inputs += [values == level for level in np.unique(values)[:12]] if labelled else [values]
    x, y = np.nan_to_num(np.array(inputs, np.float64).T), target.numbers[rows].astype(np.float64)
    weights, _, rank, _ = np.linalg.lstsq(x, y)
    if len(rows) < 2 * rank or not y.var():
        return 0.0
    return float(1 - np.square(y - x @ weights).sum() / (len(rows) - rank) / y.var())
