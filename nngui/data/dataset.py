"""A table made ready for training: split, encoded and scaled. Data sets never change."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from nngui.data.column import Array
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.fitting import fit_encoding
from nngui.data.encoding.matching import Match, match_columns
from nngui.data.encoding.surprises import surprises
from nngui.data.notes import column_notes, giveaway_notes, rare_class_note
from nngui.data.schema.duplicates import originals
from nngui.data.schema.kinds import profile_columns
from nngui.data.schema.roles import Schema, find_schema
from nngui.data.schema.split import Split, split_rows
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import InputError, MismatchError, Progress, counted, listed, unwatched


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of a table, as the network sees them."""

    table: Table
    rows: Array
    x: Array
    y: Array
    targets: Array
    """(rows, targets) in the user's units, or each row's class number."""

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    schema: Schema
    encoding: Encoding
    split: Split
    training: Part
    validation: Part
    test: Part
    table_notes: tuple[str, ...]
    test_notes: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table_notes + self.test_notes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.encoding.classes

    @property
    def inputs(self) -> int:
        return len(self.encoding.input_scale)

    @property
    def outputs(self) -> int:
        return len(self.encoding.output_scale)

    @property
    def score_name(self) -> str:
        return "accuracy" if self.classes else "R²"

    @property
    def nbytes(self) -> int:
        """Roughly, with its table."""
        return 3 * sum(part.x.nbytes for part in self.parts.values())

    def same_numbers(self, other: "Dataset") -> bool:
        """Whether a network would be fed exactly the same from both."""
        pairs = ((self.training, other.training), (self.validation, other.validation))
        return self.classes == other.classes and all(
            a.x.dtype == b.x.dtype and np.array_equal(a.y, b.y) and np.array_equal(a.x, b.x)
            for a, b in pairs
        )

    @cached_property
    def parts(self) -> dict[str, Part]:
        """The parts that have rows, by name."""
        parts = {"training": self.training, "validation": self.validation, "test": self.test}
        return {name: part for name, part in parts.items() if len(part)}


def prepare(
    table: Table,
    settings: DataSettings | None = None,
    dtype: DTypeLike = np.float32,
    encoding: Encoding | None = None,
    progress: Progress = unwatched,
) -> Dataset:
    """Make a data set. With a trained model's `encoding`, the table is read the model's way."""
    settings = settings or DataSettings()
    notes = list(table.notes)
    if encoding is None:
        schema, seen = find_schema(table, settings), table
        targets = _targets_of(schema)
        notes += column_notes(table, schema)
    else:
        match = match_columns(table, encoding, settings)
        schema, seen = _schema_of(table, encoding, match), match.table
        targets = _known_targets(seen, encoding)
        notes += surprises(seen, encoding)
        own = [each.name for each in schema.targets]
        if settings.target and {table.find(name).name for name in settings.target} != set(own):
            raise InputError(f"The model predicts “{listed(own)}”, so that must be the target.")
    progress(0)

    rows = _labelled(table, targets, notes)
    classes = targets[:, 0] if schema.task == "classification" else None
    split = split_rows(table, schema, rows, classes, settings)
    if encoding is None:
        encoding = fit_encoding(table, schema, split.training, settings)
        targets = encoding.read_targets(table)
    if split.method == "latest" and settings.split == "auto":
        notes.append(
            f"The rows are in date order, so validation has {split.description}. A shuffled "
            "split would let the network peek at the future."
        )
    if encoding.classes:
        notes += rare_class_note(
            encoding.classes, targets[split.training], targets[split.validation]
        )
    notes += giveaway_notes(schema, targets, split.training)

    return rebuild(
        table,
        schema,
        encoding,
        split,
        dtype,
        tuple(notes),
        settings if seen is not table else None,
        progress,
    )


def rebuild(
    table: Table,
    schema: Schema,
    encoding: Encoding,
    split: Split,
    dtype: DTypeLike,
    notes: tuple[str, ...],
    matched_by: DataSettings | None,
    progress: Progress = unwatched,
) -> Dataset:
    """Encode a table once all is decided. `matched_by` is for an encoding from another table."""
    seen = table if matched_by is None else match_columns(table, encoding, matched_by).table
    values, targets = encoding.read_inputs(seen), encoding.read_targets(seen)
    training, validation, test = (
        _part(table, encoding, values, targets, rows, dtype, progress)
        for rows in (split.training, split.validation, split.test)
    )
    return Dataset(table, schema, encoding, split, training, validation, test, notes)


def with_test_rows(dataset: Dataset, table: Table, progress: Progress = unwatched) -> Dataset:
    """Take the test rows from another table, read the way that the training rows were."""
    encoding = dataset.encoding
    seen = match_columns(table, encoding).table
    targets = _known_targets(seen, encoding, strict=False)
    notes = [*table.notes, *surprises(seen, encoding)]
    rows = _labelled(table, targets, notes, "no target, or a class that training lacks")
    values, dtype = encoding.read_inputs(seen), dataset.training.x.dtype
    test = _part(table, encoding, values, targets, rows, dtype, progress)
    if copied := _copies_among(test, dataset.training):
        notes.append(f"The score flatters, with {counted(copied, 'row')} that training has too.")
    return replace(dataset, test=test, test_notes=tuple(f"{table.name}: {note}" for note in notes))


def _copies_among(test: Part, training: Part) -> int:
    both = np.concatenate([training.x, test.x])
    original = originals(list(both.T), np.arange(len(both)))
    return int(np.count_nonzero(original[len(training) :] < len(training)))


def _part(
    table: Table,
    encoding: Encoding,
    values: list[Array],
    targets: Array,
    rows: Array,
    dtype: DTypeLike,
    progress: Progress,
) -> Part:
    with np.errstate(over="ignore"):
        x = encoding.encode_inputs(values, rows, dtype, progress)
        return Part(table, rows, x, encoding.encode_targets(targets[rows], dtype), targets[rows])


def _targets_of(schema: Schema) -> Array:
    if schema.task == "regression":
        return np.array([each.numbers for each in schema.targets], np.float64).T
    (label,) = schema.targets
    classes = label.column.labels.index.astype(np.float64)
    classes[label.absent] = np.nan
    return classes[:, None]


def _labelled(table: Table, targets: Array, notes: list[str], lack: str = "no target") -> Array:
    """The rows that have a target. The others are counted in `notes`."""
    unknown = np.isnan(targets).any(axis=1)
    if unknown.all():
        raise InputError(f"No row of {table.name} has a target to learn from.")
    if unknown.any():
        lines = [table.line(row) for row in np.flatnonzero(unknown)]
        notes.append(f"Left out {counted(len(lines), 'row')} with {lack}: {listed(lines, 3)}.")
    return np.flatnonzero(~unknown)


def _known_targets(table: Table, encoding: Encoding, strict: bool = True) -> Array:
    """The targets of a matched table. If `strict`, a class that the model lacks is refused."""
    if missing := [each.column for each in encoding.targets if each.column not in table]:
        raise MismatchError(
            f"{table.name} has no target column “{missing[0]}” to train or score the model on.",
            "It can still be used to predict.",
        )
    targets = encoding.read_targets(table)
    if strict and encoding.classes:
        column = table[encoding.targets[0].column]
        labels = column.labels
        new = np.isnan(targets[:, 0]) & (labels.index >= 0)
        if len(column.strays) <= 0.02 * len(column):  # As in training, these are slips.
            new[column.strays] = False
        if new.any():
            raise MismatchError(
                f"{table.name} has the class “{labels.names[labels.index[new][0]]}”, which the "
                "model has no output for.",
                f"Its classes are {listed(encoding.classes, 12)}.",
            )
    return targets


def _schema_of(table: Table, encoding: Encoding, match: Match) -> Schema:
    """The roles that a trained model gives to a table's columns."""
    fields = {
        match.names[each.column]: each
        for each in (*encoding.inputs, *encoding.targets)
        if each.column in match.names
    }
    kinds = {
        name: each.kind if each.kind in ("number", "category") else "date"
        for name, each in fields.items()
    }
    profiles = [
        replace(each, missing_code=field.missing_code, unit=field.unit)
        if (field := fields.get(each.name))
        else each
        for each in profile_columns(table, kinds, find_codes=False)
    ]
    return Schema(
        tuple(profiles),
        tuple(each for each in profiles if fields.get(each.name) in encoding.targets),
        {name: "not an input of the model" for name in table.names if name not in fields},
        tuple(column.name for column in match.identifiers),
        "classification" if encoding.classes else "regression",
        picture=encoding.picture,
    )


def empty_dataset(encoding: Encoding, name: str = "No data") -> Dataset:
    """No rows at all: a blank canvas, or a model that is opened without its data."""
    table, rows = Table(name, ()), np.arange(0)
    x, y = (
        np.empty((0, len(each)), np.float32)
        for each in (encoding.input_scale, encoding.output_scale)
    )
    part = Part(table, rows, x, y, y)
    schema = Schema((), (), {}, (), "classification" if encoding.classes else "regression")
    split = Split(rows, rows, rows, "none", "no rows")
    return Dataset(table, schema, encoding, split, part, part, part, ())
