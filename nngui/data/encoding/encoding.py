"""How columns become the numbers that a network sees, and how its outputs are read back.

An encoding is fitted once, on training rows, and saved with the model. Applying it guesses
nothing, so a row gets the same numbers alone as among many.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import DTypeLike

from nngui.data import dates
from nngui.data.column import Array, Column
from nngui.data.derived import derived_names, with_derived
from nngui.data.limits import check_shape
from nngui.data.parallel import map_on_cores
from nngui.data.parsing.layout import Expected
from nngui.data.schema.kinds import without_code
from nngui.data.table import Picture, Table
from nngui.data.units import without_unit
from nngui.errors import Progress, unwatched


@dataclass(frozen=True)
class Field:
    """One way of reading one column: as a number, or as one of some levels, one-hot."""

    column: str
    kind: str = "number"
    """number, category, or a part of a date: weekday, month or hour."""
    levels: tuple[str, ...] = ()
    fill: tuple[float, ...] = (0.0,)
    """What its units get where a row has no value: the median, or each level's share."""
    missing_code: float | None = None
    date_order: str = "month-first"
    unit: str = ""
    """What may follow a number, such as kg."""
    span: tuple[float, ...] = ()
    """The lowest and the highest number in the training rows."""
    percent: bool = False
    """Those were written as percentages."""

    @property
    def units(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels] or [self.column]

    @property
    def fractions(self) -> bool:
        return bool(self.span) and max(map(abs, self.span)) <= 1 and not self.percent

    def read(self, column: Column) -> Array:
        """Each row's number or NaN, or else the position of its level or -1."""
        if self.kind == "number":
            numbers = without_code(without_unit(column, self.unit).numbers, self.missing_code)
            if self.fractions and column.texts:  # A spreadsheet stores 50% as 0.5.
                return np.where(column.percentages, numbers / 100, numbers)
            return numbers
        if self.kind == "category":
            return column.labels.among(self.levels)
        return dates.date_part(dates.read_dates(column, self.date_order), self.kind)

    def expand(self, values: Array) -> Array:
        """What `read` gave, as (units, rows) with the gaps filled."""
        if self.kind == "number":
            gaps = np.isnan(values)
            return (np.where(gaps, np.float64(self.fill[0]), values) if gaps.any() else values)[
                None
            ]
        one_hot = np.arange(len(self.levels))[:, None] == values
        return np.where(values < 0, np.array(self.fill)[:, None], one_hot)


@dataclass(frozen=True, eq=False)
class Encoding:
    inputs: tuple[Field, ...]
    input_offset: Array
    input_scale: Array
    targets: tuple[Field, ...]
    output_offset: Array
    output_scale: Array
    classes: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other labels that stand for a class."""
    columns: tuple[str, ...] = ()
    """All the columns of the file that it was fitted on. Bare weights have none."""
    named: bool = False
    identifiers: tuple[str, ...] = ()
    separator: str | None = None
    decimal: str | None = None
    picture: Picture | None = None
    derived: tuple[str, ...] = ()
    spacers: tuple[int, ...] = ()

    @property
    def input_names(self) -> list[str]:
        plain = [unit for each in self.inputs for unit in each.units]
        return plain + derived_names(self.derived, plain)

    @property
    def input_columns(self) -> list[str]:
        return list(dict.fromkeys(each.column for each in self.inputs))

    @property
    def output_names(self) -> list[str]:
        """With two classes and one unit, the unit stands for the second class."""
        if self.classes:
            return list(self.classes[-len(self.output_scale) :])
        return [each.column for each in self.targets]

    @property
    def expected(self) -> Expected:
        numeric = frozenset(each.column for each in self.inputs if each.kind == "number")
        return Expected(
            self.columns, self.named, numeric, self.separator, self.decimal, self.spacers
        )

    def read_inputs(self, table: Table) -> list[Array]:
        return [each.read(table[each.column]) for each in self.inputs]

    def encode_inputs(
        self,
        values: Sequence[Array],
        rows: Array,
        dtype: DTypeLike = np.float64,
        progress: Progress = unwatched,
    ) -> Array:
        """The scaled (rows, inputs) matrix for some rows of what `read_inputs` gave."""
        units = len(self.input_scale)
        check_shape("The matrix of inputs", len(rows), units)
        x = np.empty((len(rows), units), dtype)
        step = max(2000, 200_000 // units)  # In blocks, so that no float64 copy of it all exists.

        def encode_block(start: int) -> None:
            block = rows[start : start + step]
            pairs = zip(self.inputs, values, strict=True)
            raw = np.concatenate([each.expand(read[block]) for each, read in pairs], dtype=float)
            raw = with_derived(self.derived, raw)
            raw -= self.input_offset[:, None]
            raw /= self.input_scale[:, None]
            x[start : start + step] = raw.astype(dtype, copy=False).T
            progress(start / len(rows))

        map_on_cores(encode_block, range(0, len(rows), step), x.size)
        return x

    def scale_inputs(self, raw: Array) -> Array:
        return (raw - self.input_offset) / self.input_scale

    def read_targets(self, table: Table) -> Array:
        """(rows, targets) in the user's units, or each row's class number. NaN where unknown."""
        if not self.classes:
            return np.array([each.read(table[each.column]) for each in self.targets], np.float64).T
        found = table[self.targets[0].column].labels.among([*self.classes, *self.aliases])
        meanings = [*range(len(self.classes)), *map(self.classes.index, self.aliases.values())]
        return np.array([*meanings, np.nan])[found, None]

    def decode_outputs(self, a: Array) -> Array:
        """(rows, targets) of a regression's outputs, in the user's units."""
        return a * self.output_scale + self.output_offset

    def encode_targets(self, targets: Array, dtype: DTypeLike) -> Array:
        """What the output units should give for rows of `read_targets`."""
        if self.classes:
            wanted = targets == np.arange(len(self.classes))[-len(self.output_scale) :]
        else:
            wanted = (targets - self.output_offset) / self.output_scale
        return np.ascontiguousarray(wanted, dtype)
