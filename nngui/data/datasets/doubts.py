"""What casts doubt on a score. Each doubt is a sentence, to stand beside that score."""

from collections.abc import Iterator

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.schema.kinds import Profile
from nngui.data.schema.roles import Schema
from nngui.data.schema.split import Split
from nngui.errors import counted, listed

FEW_ROWS = 50


def doubts_of(schema: Schema, split: Split, warnings: tuple[str, ...]) -> Iterator[str]:
    yield from warnings
    yield from split.doubts
    if schema.target_guessed:
        names = listed([f"“{each.name}”" for each in schema.targets])
        yield f"The target, {names}, is a guess. Confirm it, or choose another (--target)."
    if 0 < len(split.validation) < FEW_ROWS:
        yield (
            f"Validation has only {counted(len(split.validation), 'row')}, so another split could "
            "score quite differently."
        )


def rare_class_note(classes: tuple[str, ...], training: Array, validation: Array) -> list[str]:
    """`training` and `validation` hold the class number of each row."""
    if not classes:
        return []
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


def leak_notes(schema: Schema, targets: Array, split: Split) -> Iterator[str]:
    """Point out each input that predicts the target almost perfectly by itself."""
    rows, by_time = split.training, split.method == "latest"
    if schema.picture or len(schema.inputs) < 2 or len(rows) < 20:
        return
    rows = rows[spread_rows(len(rows))]
    for each in schema.inputs[:500]:
        if each.kind != "date" and _gives_away(each, targets[rows], rows, schema.task, by_time):
            yield (
                f"“{each.name}” alone gives the target away. If it would not be known when you "
                "predict, ignore it: the score flatters the model."
            )


def _gives_away(profile: Profile, targets: Array, rows: Array, task: str, by_time: bool) -> bool:
    """Put the rows in the column's order, and see whether each tells the next one's target."""
    numeric = profile.kind == "number"
    values = profile.values[rows]
    if by_time and numeric and np.ptp(np.sign(np.diff(values.astype(float)))) < 2:
        return False  # It is the time itself, and the split already allows for that.
    shuffle = np.random.default_rng(0).permutation(len(rows))  # Ties must not keep file order.
    order = shuffle[np.argsort(values[shuffle], kind="stable")]
    steps = np.diff(targets[order], axis=0)
    if not numeric:  # Categories have no order, so only rows of one category are neighbours.
        steps = steps[np.diff(values[order]) == 0]
    if len(steps) < len(rows) / 2:
        return False
    if task == "regression":
        unexplained = np.square(steps).mean(axis=0) / 2
        if numeric and values.std() > 0:
            centred = (values - values.mean()) / values.std()
            unexplained = np.minimum(
                unexplained, targets.var(axis=0) - (centred @ targets / len(rows)) ** 2
            )
        return bool((unexplained < 0.005 * targets.var(axis=0)).any())
    shares = np.unique(targets, return_counts=True)[1] / len(rows)
    changes = np.count_nonzero(steps) - numeric * (len(shares) - 1)
    # A row that breaks the rule makes two changes. Where one class is rare, so are all changes.
    by_chance = len(steps) * (1 - np.square(shares).sum())
    return bool(by_chance) and bool(
        changes < max(0.05 * by_chance, min(0.25 * by_chance, 0.025 * len(steps)))
    )
