"""Which rows train the network, and which are held out to judge it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nngui.data.column import Array
from nngui.data.schema.duplicates import copies, first_of_each, joined
from nngui.data.schema.groups import Groups
from nngui.data.schema.near_copies import huddles, runs
from nngui.data.schema.roles import Schema
from nngui.data.schema.timeline import Timeline, find_timeline
from nngui.data.settings import NO_GROUP, DataSettings
from nngui.data.table import TEST, TRAINING, VALIDATION, Table
from nngui.errors import InputError

_SPARE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Split:
    """Rows of the table, each part in the table's order."""

    training: Array
    validation: Array
    test: Array
    method: str
    """shuffled, latest, file or none."""
    description: str
    spare: Array = field(default_factory=lambda: np.arange(0))
    """Without validation: the training rows that a rehearsal can hold out, to see when to stop."""
    doubts: tuple[str, ...] = ()

    def without(self, rows: Array) -> "Split":
        parts = ("training", "validation", "test", "spare")
        left = {name: (part := getattr(self, name))[~np.isin(part, rows)] for name in parts}
        return replace(self, **left)


@dataclass(frozen=True, eq=False)
class Candidates:
    """The rows to divide, and what is known of each."""

    schema: Schema
    settings: DataSettings
    rows: Array
    classes: Array
    """All 0, for regression."""
    trained: Array
    """Whether it has trained the opened weights, and so cannot judge them."""

    @cached_property
    def timeline(self) -> Timeline | None:
        settings = self.settings
        return find_timeline(self.schema, self.rows, settings.dates, settings.split == "latest")


def split_rows(table: Table, candidates: Candidates) -> Split:
    settings = candidates.settings
    rng = np.random.default_rng(settings.split_seed)
    split = _hold_out(table, candidates, rng)
    wanted = settings.training_rows
    if wanted is not None and wanted < len(split.training):
        training = np.sort(rng.permutation(split.training)[:wanted])
        split = replace(split, training=training, spare=np.intersect1d(split.spare, training))
    return split


def _hold_out(table: Table, candidates: Candidates, rng: np.random.Generator) -> Split:
    rows, settings = candidates.rows, candidates.settings
    none = test = rows[:0]
    if table.parts is not None:
        parts = np.where(candidates.trained, TRAINING, table.parts[rows])
        training, given, test = (rows[parts == part] for part in (TRAINING, VALIDATION, TEST))
        if len(given) and settings.split == "auto":
            given = given if settings.validation else none
            return Split(training, given, test, "file", "the file's own split")
        rest = parts != TEST
        rows, classes, trained = rows[rest], candidates.classes[rest], candidates.trained[rest]
        candidates = replace(candidates, rows=rows, classes=classes, trained=trained)

    count = min(round((settings.validation or _SPARE_SHARE) * len(rows)), len(rows) - 1)
    if count < 2:
        return Split(rows, none, test, "none", "no rows")
    held, method, description, doubts = _choose(candidates, count, rng)
    if not settings.validation:
        return Split(rows, none, test, "none", "no rows", spare=rows[held])
    if held.sum() < 2:
        return Split(rows, none, test, "none", "no rows")
    return Split(rows[~held], rows[held], test, method, description, doubts=tuple(doubts))


def _choose(
    candidates: Candidates, count: int, rng: np.random.Generator
) -> tuple[Array, str, str, list[str]]:
    """Whether each row is held out, by which method, in words, and what casts doubt on that."""
    groups, timeline, doubts = candidates.schema.groups, candidates.timeline, []
    if groups and (not groups.binding or (timeline and _are_series(groups, timeline, candidates))):
        doubts.append(
            f"Validation has the same “{groups.profile.name}” values as training, so the score "
            "says nothing of new ones. For those, make that column the group (--group)."
        )
        groups = None
    first, together, huddled = _families(candidates, groups)
    if (
        timeline
        and not timeline.name
        and candidates.settings.split != "latest"
        and (groups or huddled)
    ):
        timeline = None  # The families explain why neighbours in the file are alike.
    if (
        timeline
        and not candidates.settings.validation
        and timeline.name in {each.name for each in candidates.schema.inputs}
    ):
        timeline = None  # It is a curve through time to be fitted, and nothing is scored.
    if timeline and candidates.settings.split == "shuffled":
        doubts.append("The rows follow time, so a shuffled split lets the network see the future.")
        timeline = None

    sizes = np.bincount(first, minlength=len(first))
    heads = np.flatnonzero(sizes)  # A family is known by its first row.
    if timeline:
        moments = np.nan_to_num(timeline.moments, nan=-np.inf)
        latest = np.bincount(first, moments)[heads] / sizes[heads]
        order = heads[np.argsort(latest, kind="stable")[::-1]]
        by = f"the latest by “{timeline.name}”" if timeline.name else "the last in the file"
    else:
        order, by = rng.permutation(heads), "drawn at random"
    barred = np.bincount(first, candidates.trained, len(first)) > 0
    classes = candidates.classes.astype(np.int16)
    drawn = _draw(order, sizes, barred, classes * (not timeline), count)
    if timeline and _starves_a_class(classes, drawn[first]):
        drawn, by = _draw(order, sizes, barred, classes, count), f"{by}, in each class"
    if groups and candidates.settings.group and len(heads) < 2:
        raise InputError(
            f"All rows are in one group of “{groups.profile.name}”.", "Choose another."
        )
    if groups and 0 < drawn.sum() < 10:
        doubts.append(
            f"Validation has only {drawn.sum()} of the groups in “{groups.profile.name}”, so "
            "another split could score quite differently."
        )
    description = f"{by}, with {together} kept together" if together else by
    return drawn[first], "latest" if timeline else "shuffled", description, doubts


def _families(candidates: Candidates, groups: Groups | None) -> tuple[Array, str, bool]:
    """For each row, the first that it belongs with; what they are; and whether near copies."""
    schema, rows = candidates.schema, candidates.rows
    alone = np.arange(len(rows))
    inputs, targets = ([each.values for each in side] for side in (schema.inputs, schema.targets))
    first = copies(inputs, targets, rows)
    if groups:
        numbers = groups.numbers[rows]
        shared = np.where(numbers < 0, alone, first_of_each(numbers))
        return joined(first, shared), f"each “{groups.profile.name}”", False
    if candidates.settings.group != NO_GROUP:
        measured = [p.numbers for p in schema.inputs if p.kind == "number" and p.distinct > 20]
        classes = int(candidates.classes.max()) + 1
        near, timeline = huddles(measured, rows), candidates.timeline
        if near is None and timeline is None:
            near = runs(measured, targets[0], rows, classes)
        # Tight classes are no families: without one of them, a class could not be learned.
        if near is not None and len(np.unique(near)) >= 3 * classes:
            return joined(first, near), "near copies", True
    return first, "copies" if (first != alone).any() else "", False


def _are_series(groups: Groups, timeline: Timeline, candidates: Candidates) -> bool:
    """Whether the groups run side by side through time, each with a target that moves."""
    if groups.of_individuals or not timeline.name:
        return False
    first = first_of_each(groups.numbers[candidates.rows])
    target = candidates.schema.targets[0].values[candidates.rows]
    moments = np.nan_to_num(timeline.moments - np.nanmean(timeline.moments))
    centres = np.bincount(first, moments)[first] / np.bincount(first)[first]
    return bool(centres.var() < 0.25 * moments.var() and np.mean(target != target[first]) > 0.02)


def _draw(order: Array, sizes: Array, barred: Array, classes: Array, count: int) -> Array:
    """Families from the front of `order`: about `count` rows, with the classes in proportion."""
    labels = classes[order]
    totals = np.bincount(labels, sizes[order]).astype(int)
    due = totals * count / totals.sum()
    quota = due.astype(int)
    quota[np.argsort(quota - due, kind="stable")[: count - quota.sum()]] += 1
    by_class = np.split(
        order[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1]
    )
    drawn = np.zeros(len(sizes), bool)
    for members, most in zip(by_class, quota, strict=True):
        free = members[~barred[members]][: len(members) - 1]  # One is always left to train on.
        drawn[free[np.cumsum(sizes[free]) - sizes[free] / 2 < most]] = True
    if not drawn.any() and len(order) > 1:  # Every family is larger than its class's share.
        drawn[order[~barred[order] & (sizes[order] > 1)][:1]] = True
    return drawn


def _starves_a_class(classes: Array, held: Array) -> bool:
    """Whether the latest rows hold most of a class, as when classes were recorded in turn."""
    totals = np.bincount(classes)
    most_of_it = np.bincount(classes[held], minlength=len(totals)) > 0.5 * totals
    only_one = len(totals) > 1 and np.count_nonzero(np.diff(classes)) < len(totals)
    return bool(only_one or most_of_it[classes[held]].sum() > 0.2 * held.sum())
