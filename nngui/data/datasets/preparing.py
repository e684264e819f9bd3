"""From a table to a data set: the roles of its columns, the split, and then the encoding."""

from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from nngui.data.column import Array
from nngui.data.datasets.dataset import Dataset, build_dataset
from nngui.data.datasets.marks import NO_MARKS, among_marks, row_marks
from nngui.data.datasets.notes import column_notes, left_out_note, wild_note
from nngui.data.datasets.reopening import (
    known_targets,
    match_table,
    schema_of,
    was_fitted_to,
)
from nngui.data.encoding.encoding import Encoding, one_hot_classes
from nngui.data.encoding.fitting import fit_encoding
from nngui.data.encoding.size import check_encoded_size
from nngui.data.encoding.surprises import surprises
from nngui.data.schema.roles import Schema, find_schema, real_columns
from nngui.data.schema.split import Candidates, Split, split_rows
from nngui.data.schema.wild import find_wild, rows_with_rare_codes
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import InputError, Progress, counted, listed, unwatched


def prepare(
    table: Table,
    settings: DataSettings | None = None,
    dtype: DTypeLike = np.float32,
    progress: Progress = unwatched,
) -> Dataset:
    """Make a data set for new weights."""
    settings = settings or DataSettings()
    schema = find_schema(table, settings)
    notes = [*table.notes, *column_notes(table, schema)]
    progress(0)
    untrained = np.zeros(len(table), bool)
    split = _divide(table, schema, _targets_of(schema), untrained, settings, notes)
    encoding = fit_encoding(table, schema, split, settings)
    check_encoded_size(table.name, _rows_in(split), encoding, dtype)
    return build_dataset(
        table, table, schema, encoding, split, dtype, tuple(notes), progress=progress
    )


def prepare_for_model(
    table: Table,
    settings: DataSettings,
    dtype: DTypeLike,
    encoding: Encoding,
    trained_on: Array | None = NO_MARKS,
    progress: Progress = unwatched,
) -> Dataset:
    """Make a data set for opened weights: read their way, and holding out no row that they know."""
    match = match_table(table, encoding, settings)
    seen, targets = match.table, known_targets(match.table, encoding)
    schema = schema_of(table, encoding, match, settings.group)
    own = [each.name for each in schema.targets]
    if settings.target and {table.find(name).name for name in settings.target} != set(own):
        raise InputError(f"The model predicts “{listed(own)}”, so that must be the target.")
    notes = [*table.notes, *surprises(seen, encoding)]
    progress(0)

    trained = np.zeros(len(table), bool)
    if trained_on is not None:
        trained = among_marks(
            row_marks(seen, encoding, np.arange(len(table)), trained_on), trained_on
        )
    split = _divide(table, schema, targets, trained, settings, notes)
    check_encoded_size(table.name, _rows_in(split), encoding, dtype)
    if trained.any() and settings.validation:
        notes.append(
            f"The opened weights were trained on {counted(trained.sum(), 'row')} of these, and "
            "none of those is held out."
        )
    if trained_on is None and was_fitted_to(encoding, seen, split.training):
        trained_on = NO_MARKS
    elif trained_on is None and len(split.validation) + len(split.test):
        doubt = (
            "The opened weights do not record which rows trained them. If these rows did, they "
            "are not held out, and the score flatters."
        )
        split = replace(split, doubts=(*split.doubts, doubt))
    return build_dataset(
        table, seen, schema, encoding, split, dtype, tuple(notes), trained_on, progress
    )


def _rows_in(split: Split) -> int:
    return len(split.training) + len(split.validation) + len(split.test)


def _divide(
    table: Table,
    schema: Schema,
    targets: Array,
    trained: Array,
    settings: DataSettings,
    notes: list[str],
) -> Split:
    """Split the rows that have a target and no wild value. The others are named in `notes`."""
    unknown = np.isnan(targets).any(axis=1)
    if unknown.all():
        raise InputError(f"No row of {table.name} has a target to learn from.")
    notes += left_out_note(table, np.flatnonzero(unknown), "with no target")
    rows = np.flatnonzero(~unknown)
    classes = targets[rows, 0] if schema.task == "classification" else np.zeros(len(rows))
    split = split_rows(table, Candidates(schema, settings, rows, classes, trained[rows]))

    # They go after the split, which is then the one that the file would have had without the slip.
    for wild in find_wild(schema, real_columns(table, settings)):
        if len((tamed := split.without(wild.rows)).training):
            notes.append(wild_note(table, wild.profile.name, wild.profile.numbers, wild.rows))
            split = tamed
    if len(coded := rows_with_rare_codes(schema)):
        notes += left_out_note(table, coded, "with such a code")
        split = split.without(coded)
    groups = schema.groups
    if (
        groups
        and groups.binding
        and settings.group is None
        and groups.profile.name in schema.ignored
        and split.method == "shuffled"
    ):
        notes.append(
            f"Rows that share a “{groups.profile.name}” are kept together, so the score is for new "
            "ones. If only these same ones will be predicted, turn that off (--group none)."
        )
    if split.method == "latest" and settings.split == "auto":
        notes.append(
            f"The rows follow one another in time, so validation has {split.description}. A "
            "shuffled split would let the network peek at the future."
        )
    return split


def _targets_of(schema: Schema) -> Array:
    """(rows, targets) of numbers, or each row's class number. NaN where it is unknown."""
    if schema.task == "regression":
        return np.array([each.numbers for each in schema.targets], np.float64).T
    if len(schema.targets) > 1:
        return one_hot_classes([each.column for each in schema.targets])
    (label,) = schema.targets
    classes = label.column.labels.index.astype(np.float64)
    classes[label.absent] = np.nan
    return classes[:, None]
