"""Which rows train the network, and which are held out to judge it."""

from dataclasses import dataclass, replace

import numpy as np

from nngui.data import dates
from nngui.data.column import Array
from nngui.data.schema.duplicates import originals
from nngui.data.schema.kinds import Profile, spread_rows
from nngui.data.schema.roles import Schema
from nngui.data.settings import DataSettings
from nngui.data.table import TEST, TRAINING, VALIDATION, Table


@dataclass(frozen=True, eq=False)
class Split:
    training: Array
    validation: Array
    test: Array
    method: str
    """shuffled, latest, file or none."""
    description: str


def split_rows(
    table: Table, schema: Schema, rows: Array, classes: Array | None, settings: DataSettings
) -> Split:
    """Divide `rows`. For classification, `classes` has a class number per row of the table."""
    rng = np.random.default_rng(settings.split_seed)
    split = _hold_out(table, schema, rows, classes, settings, rng)
    wanted = settings.training_rows
    if wanted is not None and wanted < len(split.training):
        split = replace(split, training=np.sort(rng.permutation(split.training)[:wanted]))
    return split


def _hold_out(
    table: Table,
    schema: Schema,
    rows: Array,
    classes: Array | None,
    settings: DataSettings,
    rng: np.random.Generator,
) -> Split:
    none = test = rows[:0]
    if table.parts is not None:
        parts = table.parts[rows]
        training, given, test = (rows[parts == part] for part in (TRAINING, VALIDATION, TEST))
        if len(given) and settings.split == "auto":
            given = given if settings.validation else none
            return Split(training, given, test, "file", "the file's own split")
        rows = rows[parts != TEST]

    count = min(round(settings.validation * len(rows)), len(rows) - 1)
    timeline = _timeline(schema, settings) if settings.split != "shuffled" else None
    if timeline is not None:
        name, moments = timeline
        held = np.argsort(moments[rows].view(np.int64), kind="stable")[len(rows) - count :]
        method, description = "latest", f"the latest by “{name}”"
    elif settings.split == "latest":
        held = np.arange(len(rows) - count, len(rows))
        method, description = "latest", "the last in the file"
    else:
        original = originals([each.values for each in (*schema.inputs, *schema.targets)], rows)
        held = _shuffled(original, None if classes is None else classes[rows], count, rng)
        copied = (original != np.arange(len(rows))).any()
        method = "shuffled"
        description = "drawn at random, with copies kept together" if copied else "drawn at random"
    if len(held) < 2:
        return Split(rows, none, test, "none", "no rows")
    return Split(np.delete(rows, held), rows[np.sort(held)], test, method, description)


def _shuffled(
    original: Array, classes: Array | None, count: int, rng: np.random.Generator
) -> Array:
    """Up to `count` positions at random, each class in proportion and none without a training row.

    Only originals are drawn, and each takes its copies along.
    """
    family = np.bincount(original)
    order = rng.permutation(np.flatnonzero(family))
    labels = np.zeros(len(order), np.int16) if classes is None else classes[order].astype(np.int16)
    sizes = np.bincount(labels, family[order]).astype(int)
    due = sizes * count / len(original)
    quota = due.astype(int)
    quota[np.argsort(quota - due, kind="stable")[: count - quota.sum()]] += 1
    quota = np.clip(quota, 0, np.maximum(sizes - 1, 0))
    by_class = np.split(
        order[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1]
    )
    drawn = np.zeros(len(original), bool)
    for members, most in zip(by_class, quota, strict=True):
        drawn[members[np.cumsum(family[members]) <= most]] = True
    return np.flatnonzero(drawn[original])


def _timeline(schema: Schema, settings: DataSettings) -> tuple[str, Array] | None:
    """The date column that the rows follow, with its dates. `latest` takes any date column."""
    candidates = [
        (profile, order)
        for profile in schema.profiles
        if profile.kind == "date" and not dates.is_time_of_day(profile.column)
        for order in ([settings.dates] if settings.dates else dates.orders(profile.column))
    ]
    orderliness = [_orderliness(*candidate) for candidate in candidates]
    if not candidates or (max(orderliness) < 0.9 and settings.split == "auto"):
        return _calendar(schema)
    profile, order = candidates[int(np.argmax(orderliness))]
    return profile.name, dates.read_dates(profile.column, order)


def _calendar(schema: Schema) -> tuple[str, Array] | None:
    """Dates kept as a column of years and one of months, if the rows never go back in them."""
    numeric = {each.name.lower(): each for each in schema.profiles if each.kind == "number"}
    if not {"year", "month"} <= numeric.keys():
        return None
    year, month = numeric["year"], numeric["month"]
    months = np.nan_to_num(12.0 * year.numbers + month.numbers).astype(np.int64)
    steps = np.diff(months)
    in_order = (steps >= 0).all() and np.count_nonzero(steps) >= 3
    return (f"{year.name}/{month.name}", months) if in_order else None


def _orderliness(profile: Profile, order: str) -> float:
    """The share of the steps from one date to another that go the same way, up or down."""
    sample = dates.sample_of(profile.column, spread_rows(len(profile.column), 500))
    moments = dates.read_dates(sample, order)
    steps = np.sign(np.diff(moments[~np.isnat(moments)].view(np.int64)))
    steps = steps[steps != 0]
    return float(max(np.mean(steps > 0), np.mean(steps < 0))) if len(steps) >= 3 else 0.0
