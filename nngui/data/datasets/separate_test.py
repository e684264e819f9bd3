"""Test rows from a file of their own, read the way that the training rows were."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nngui.data.column import Array
from nngui.data.datasets.dataset import Dataset, Part, encode_part
from nngui.data.datasets.marks import row_marks
from nngui.data.datasets.notes import left_out_note, wild_note
from nngui.data.datasets.reopening import known_targets, match_table
from nngui.data.encoding.size import check_encoded_size
from nngui.data.encoding.surprises import surprises
from nngui.data.schema.duplicates import copies
from nngui.data.schema.far_values import far_off
from nngui.data.schema.roles import real_columns
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import InputError, Progress, counted, unwatched


def with_test_rows(
    dataset: Dataset,
    table: Table,
    settings: DataSettings | None = None,
    progress: Progress = unwatched,
) -> Dataset:
    """Rows that trained the network, and rows with a wild value, are left out."""
    settings = settings or DataSettings()
    seen = match_table(table, dataset.encoding, DataSettings(dates=settings.dates)).table
    test = labelled_part(dataset, table, seen, progress)
    unlabelled = np.setdiff1d(np.arange(len(table)), test.rows)
    notes = [*table.notes, *surprises(seen, dataset.encoding)]
    notes += left_out_note(table, unlabelled, "with no target, or a class that training lacks")
    doubts = list(_shared_groups(dataset, table))

    spent = _copies_among(test, dataset.training)
    if dataset.trained_before is not None and len(dataset.trained_before):
        known = np.isin(
            row_marks(seen, dataset.encoding, test.rows, dataset.trained_before),
            dataset.trained_before,
        )
        spent |= known & (not _is_coarse(test))
    if spent.any():
        doubts += left_out_note(table, test.rows[spent], "that training has too")
    for name, numbers, rows in _wild_values(dataset, seen, settings):
        notes.append(wild_note(table, name, numbers, rows))
        spent |= np.isin(test.rows, rows)
    return replace(
        dataset,
        test=test.take(~spent),
        test_notes=tuple(f"{table.name}: {note}" for note in notes),
        test_doubts=tuple(f"{table.name}: {doubt}" for doubt in doubts),
    )


def labelled_part(
    dataset: Dataset, table: Table, seen: Table, progress: Progress = unwatched
) -> Part:
    """Every row that has a target. `seen` is the table, matched to the encoding."""
    encoding, dtype = dataset.encoding, dataset.training.x.dtype
    targets = known_targets(seen, encoding, strict=False)
    if not len(rows := np.flatnonzero(~np.isnan(targets).any(axis=1))):
        raise InputError(f"No row of {table.name} has a target to score the network by.")
    together = len(dataset.training) + len(dataset.validation) + len(rows)
    check_encoded_size(f"{dataset.table.name} with {table.name}", together, encoding, dtype)
    return encode_part(table, encoding, encoding.read_inputs(seen), targets, rows, dtype, progress)


def _copies_among(test: Part, training: Part) -> Array:
    x, y = np.concatenate([training.x, test.x]), np.concatenate([training.y, test.y])
    return copies(list(x.T), list(y.T), np.arange(len(x)))[len(training) :] < len(training)


def _is_coarse(part: Part) -> bool:
    """Whether its rows would agree with another table's by chance."""
    twice = np.concatenate([part.x, part.x]), np.concatenate([part.y, part.y])
    first = copies(list(twice[0].T), list(twice[1].T), np.arange(2 * len(part)))
    return bool((first[len(part) :] >= len(part)).all())


def _shared_groups(dataset: Dataset, table: Table) -> Iterator[str]:
    groups = dataset.schema.groups
    if groups and (column := table.match(groups.profile.name)) is not None:
        texts, codes = groups.profile.column.distinct
        trained = [texts[i] for i in np.unique(codes[dataset.training.rows])]
        if shared := int((column.among(trained) >= 0).sum()):
            yield (
                f"Training has the “{groups.profile.name}” of {counted(shared, 'row')} too, so the "
                "test score says little about new ones."
            )


def _wild_values(
    dataset: Dataset, seen: Table, settings: DataSettings
) -> Iterator[tuple[str, Array, Array]]:
    """Each column's name and numbers, and the rows that are far from the rest and from training."""
    encoding, real = dataset.encoding, real_columns(dataset.table, settings)
    for field in encoding.targets if encoding.picture else (*encoding.inputs, *encoding.targets):
        if field.kind == "number" and field.column not in real and len(dataset.training):
            trained = field.read(dataset.seen[field.column])[dataset.training.rows]
            numbers = field.read(seen[field.column])
            far = far_off(np.concatenate([trained, numbers]))
            if far.any() and not far[: len(trained)].any():
                yield field.column, numbers, np.flatnonzero(far[len(trained) :])
