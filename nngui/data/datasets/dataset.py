"""A table made ready for training: split, encoded and scaled. Data sets never change."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from nngui.data.column import Array
from nngui.data.datasets.doubts import doubts_of, leak_notes, rare_class_note
from nngui.data.datasets.marks import NO_MARKS, all_marks, row_marks
from nngui.data.encoding.encoding import Encoding
from nngui.data.schema.roles import Schema
from nngui.data.schema.split import Split
from nngui.data.table import Table
from nngui.errors import Progress, unwatched


class PartName(StrEnum):
    """The three parts into which a table's rows are split."""

    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"

    @property
    def key(self) -> str:
        """How its figures are named in saved files and --json, as in `train_cost`."""
        return "train" if self is PartName.TRAINING else self.value


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of a table, as the network sees them."""

    table: Table
    rows: Array
    """Where each of them is in the table."""
    x: Array
    """(rows, inputs), encoded and scaled. The core takes its transpose: an example to a column."""
    y: Array
    """(rows, outputs): what the output layer should give, such as a one-hot class."""
    targets: Array
    """(rows, targets) in the user's units, or each row's class number."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: Array | slice) -> "Part":
        return Part(
            self.table, self.rows[places], self.x[places], self.y[places], self.targets[places]
        )


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table with all that was decided about it, and the numbers that came of that.

    A `Setup` owns it, and shares it with its trainer and every snapshot. Nothing changes it once
    it is built, so any thread may read it.
    """

    table: Table
    seen: Table
    """The table under the encoding's column names, which differ only with opened weights."""
    schema: Schema
    encoding: Encoding
    split: Split
    training: Part
    validation: Part
    test: Part
    table_notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    """What the rows show that makes a score mislead: a leak, or a class too rare to judge."""
    test_notes: tuple[str, ...] = ()
    test_doubts: tuple[str, ...] = ()
    trained_before: Array | None = field(default_factory=NO_MARKS.copy)
    """The marks of the rows that trained the opened weights. None if their file does not say."""

    @property
    def notes(self) -> tuple[str, ...]:
        notes = (*self.table_notes, *self.warnings, *self.split.doubts, *self.test_notes)
        return tuple(dict.fromkeys((*notes, *self.test_doubts)))

    @property
    def doubts(self) -> tuple[str, ...]:
        """Whatever casts doubt on a score from these rows."""
        return (*doubts_of(self.schema, self.split, self.warnings), *self.test_doubts)

    def marks_after_training(self) -> Array | None:
        """The marks of every row that has had a hand in weights that were trained here."""
        if self.trained_before is None or not len(self.training):
            return self.trained_before
        return all_marks(
            self.trained_before,
            row_marks(self.seen, self.encoding, self.training.rows, self.trained_before),
        )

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
        return "accuracy" if self.classes else "R²" if self.outputs == 1 else "mean R²"

    @property
    def nbytes(self) -> int:
        """Roughly, with its table."""
        return 3 * sum(part.x.nbytes for part in self.parts.values())

    def same_numbers(self, other: "Dataset") -> bool:
        """Whether a network would be fed exactly the same from both."""
        pairs = ((self.training, other.training), (self.validation, other.validation))
        same_rows = np.array_equal(self.split.spare, other.split.spare)
        return (
            same_rows
            and self.classes == other.classes
            and all(
                a.x.dtype == b.x.dtype and np.array_equal(a.y, b.y) and np.array_equal(a.x, b.x)
                for a, b in pairs
            )
        )

    def part(self, name: PartName) -> Part:
        """One of the three parts, which may have no rows."""
        return {
            PartName.TRAINING: self.training,
            PartName.VALIDATION: self.validation,
            PartName.TEST: self.test,
        }[name]

    @cached_property
    def parts(self) -> dict[str, Part]:
        """The parts that have rows, by `PartName`."""
        return {name: self.part(name) for name in PartName if len(self.part(name))}


def build_dataset(
    table: Table,
    seen: Table,
    schema: Schema,
    encoding: Encoding,
    split: Split,
    dtype: DTypeLike,
    notes: tuple[str, ...],
    trained_before: Array | None = NO_MARKS,
    progress: Progress = unwatched,
) -> Dataset:
    """Encode a table, once all is decided."""
    values, targets = encoding.read_inputs(seen), encoding.read_targets(seen)
    training, validation, test = (
        encode_part(table, encoding, values, targets, rows, dtype, progress)
        for rows in (split.training, split.validation, split.test)
    )
    warnings = (
        *leak_notes(schema, targets, split),
        *rare_class_note(encoding.classes, training.targets, validation.targets),
    )
    parts = training, validation, test
    return Dataset(
        table, seen, schema, encoding, split, *parts, notes, warnings, trained_before=trained_before
    )


def encode_part(
    table: Table,
    encoding: Encoding,
    values: list[Array],
    targets: Array,
    rows: Array,
    dtype: DTypeLike,
    progress: Progress,
) -> Part:
    with np.errstate(over="ignore"):
        x, wanted = encoding.encode_inputs(values, rows, dtype, progress), targets[rows]
        return Part(table, rows, x, encoding.encode_targets(wanted, dtype), wanted)


def empty_dataset(
    encoding: Encoding, name: str = "No data", trained_before: Array | None = NO_MARKS
) -> Dataset:
    """No rows at all: a blank canvas, or a model that is opened without its data."""
    table, rows = Table(name, ()), np.arange(0)
    x, y = (
        np.empty((0, len(each)), np.float32)
        for each in (encoding.input_scale, encoding.output_scale)
    )
    part = Part(table, rows, x, y, y)
    schema = Schema((), (), {}, (), "classification" if encoding.classes else "regression")
    split = Split(rows, rows, rows, "none", "no rows")
    return Dataset(
        table, table, schema, encoding, split, part, part, part, (), trained_before=trained_before
    )
