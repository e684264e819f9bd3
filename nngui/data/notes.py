"""What the user should know about a table before trusting a score from it."""

from collections.abc import Iterator

import numpy as np

from nngui.data.column import Array
from nngui.data.encoding.fitting import MAX_LEVELS
from nngui.data.encoding.surprises import stray_note
from nngui.data.schema.kinds import Profile, spread_rows
from nngui.data.schema.roles import Schema
from nngui.data.table import Table
from nngui.errors import listed


def column_notes(table: Table, schema: Schema) -> Iterator[str]:
    used = [each for each in schema.profiles if schema.role(each) != "ignored"]
    for each in used:
        if each.kind == "number":
            yield from stray_note(table, each.bare)
        elif each.kind != "date":
            labels = each.column.labels
            if merged := [f"“{old}” as “{new}”" for old, new in labels.respelled.items()]:
                yield f"In “{each.name}”, read {listed(merged, 3)}."
            if len(labels.names) > MAX_LEVELS and each not in schema.targets:
                yield (
                    f"“{each.name}” has {len(labels.names):,} categories. The {MAX_LEVELS} "
                    "commonest are inputs, and the rest count as missing."
                )
    for code in sorted({each.missing_code for each in used if each.missing_code}):
        names = [f"“{each.name}”" for each in used if each.missing_code == code]
        yield f"{code:g} is read as a code for missing in {listed(names, 3)}."


def rare_class_note(classes: tuple[str, ...], training: Array, validation: Array) -> list[str]:
    """`training` and `validation` hold the class number of each row."""
    trained, held = (
        np.bincount(part.ravel().astype(int), minlength=len(classes))
        for part in (training, validation)
    )
    rare = [
        f"“{name}” ({trained[i]} in training, {held[i]} in validation)"
        for i, name in enumerate(classes)
        if min(trained[i], held[i]) < 3
    ]
    return [f"Too few rows to validate: {listed(rare, 3)}."] if rare and len(validation) else []


def giveaway_notes(schema: Schema, targets: Array, rows: Array) -> Iterator[str]:
    """Point out each input that predicts the target almost perfectly by itself."""
    if schema.picture or len(schema.inputs) < 2 or len(rows) < 20:
        return
    rows = rows[spread_rows(len(rows))]
    for each in schema.inputs[:500]:
        if each.kind != "date" and _gives_away(each, targets[rows], rows, schema.task):
            yield (
                f"“{each.name}” alone gives the target away. If it would not be known when you "
                "predict, ignore it: the score flatters the model."
            )


def _gives_away(profile: Profile, targets: Array, rows: Array, task: str) -> bool:
    """Put the rows in the column's order, and see whether each tells the next one's target."""
    numeric = profile.kind == "number"
    values = profile.values[rows]
    shuffle = np.random.default_rng(0).permutation(len(rows))  # Ties must not keep file order.
    ordered = targets[shuffle][np.argsort(values[shuffle], kind="stable")]
    if task == "regression":
        unexplained = np.square(np.diff(ordered, axis=0)).mean(axis=0) / 2
        if numeric and not np.isnan(values).any() and values.min() < values.max():
            centred = (values - values.mean()) / values.std()
            unexplained = np.minimum(
                unexplained, targets.var(axis=0) - (centred @ targets / len(rows)) ** 2
            )
        return bool((unexplained < 0.005 * targets.var(axis=0)).any())
    shares = np.unique(ordered, return_counts=True)[1] / len(rows)
    changes = np.count_nonzero(np.diff(ordered, axis=0)) - (len(shares) - 1)
    return bool(changes < 0.01 * len(rows) * (1 - np.square(shares).sum()))
