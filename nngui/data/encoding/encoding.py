"""How columns become the numbers that a network sees, and how its outputs are read back.

An encoding is fitted once, on training rows, and saved with the model. Applying it guesses
nothing, so a row gets the same numbers alone as among many.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from nngui.data.cells import truth
from nngui.data.column import Array, Column, take_rows
from nngui.data.derived import derived_names, with_derived
from nngui.data.encoding.fields import Field, compress, uncompress
from nngui.data.limits import check_shape
from nngui.data.parallel import map_on_cores
from nngui.data.parsing.expected import Expected
from nngui.data.table import Picture, Table
from nngui.errors import Progress, unwatched

LABEL_TYPES: dict[str, Callable[[str], object]] = {
    "text": str,
    "int": int,
    "float": float,
    "bool": truth,
}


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
    text_encoding: str | None = None
    separator: str | None = None
    decimal: str = ""
    picture: Picture | None = None
    derived: tuple[str, ...] = ()
    spacers: tuple[int, ...] = ()
    label_type: str = "text"
    """What the classes were in the training file: one of `LABEL_TYPES`."""

    @cached_property
    def labels(self) -> Array:
        """The classes, with the type that they had in training."""
        return np.array(list(map(LABEL_TYPES[self.label_type], self.classes)) or np.empty(0, str))

    @cached_property
    def input_knee(self) -> Array:
        """For each input unit, its `Field.knee`. Most are 0: not on a log scale."""
        knees = [each.knee for each in self.inputs for _ in each.units]
        return np.pad(np.array(knees, float), (0, len(self.input_scale) - len(knees)))

    @cached_property
    def output_knee(self) -> Array:
        """The same for each output unit."""
        return (
            np.zeros(len(self.output_scale))
            if self.classes
            else np.array([each.knee for each in self.targets], float)
        )

    @property
    def on_log_scale(self) -> list[str]:
        return [each.column for each in (*self.inputs, *self.targets) if each.knee]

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
        numbers = [each for each in (*self.inputs, *self.targets) if each.kind == "number"]
        levels = [level for each in self.inputs if each.kind == "category" for level in each.levels]
        return Expected(
            self.columns,
            self.named,
            tuple(self.input_columns),
            tuple(each.column for each in self.targets),
            numeric=frozenset(each.column for each in numbers),
            doubtful=frozenset(
                each.column
                for each in numbers
                if max(map(abs, each.reach)) >= 1000 or each.notation.decimal != self.decimal
            ),
            levels=(*levels, *self.classes),
            encoding=self.text_encoding,
            separator=self.separator,
            decimal=self.decimal,
            spacers=self.spacers,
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
        """The scaled (rows, inputs) matrix for ascending rows of what `read_inputs` gave."""
        units = len(self.input_scale)
        check_shape("The matrix of inputs", len(rows), units)
        x = np.empty((len(rows), units), dtype)
        step = max(2000, 200_000 // units)  # In blocks, so that no float64 copy of it all exists.

        def encode_block(start: int) -> None:
            block = rows[start : start + step]
            pairs = zip(self.inputs, values, strict=True)
            raw = np.concatenate(
                [each.expand(take_rows(read, block)) for each, read in pairs], dtype=float
            )
            x[start : start + step] = self.scale_inputs(raw).astype(dtype, copy=False).T
            progress(start / len(rows))

        map_on_cores(encode_block, range(0, len(rows), step), x.size)
        return x

    def scale_inputs(self, raw: Array) -> Array:
        """From (units, rows) in the user's units to what the network sees. It uses `raw` up."""
        raw = with_derived(self.derived, raw)
        _where_knee(compress, raw.T, self.input_knee)
        raw -= self.input_offset[:, None]
        raw /= self.input_scale[:, None]
        return raw

    def unscale_inputs(self, x: Array, units: list[int]) -> Array:
        """Back to the user's units, for an `x` that has a column for each of `units`."""
        raw = x * self.input_scale[units] + self.input_offset[units]
        return _where_knee(uncompress, raw, self.input_knee[units])

    def read_targets(self, table: Table) -> Array:
        """(rows, targets) in the user's units, or each row's class number. NaN where unknown."""
        if not self.classes:
            return np.array([each.read(table[each.column]) for each in self.targets], np.float64).T
        if len(self.targets) > 1:
            return one_hot_classes([table[each.column] for each in self.targets])
        found = table[self.targets[0].column].among([*self.classes, *self.aliases])
        meanings = [*range(len(self.classes)), *map(self.classes.index, self.aliases.values())]
        return np.array([*meanings, np.nan])[found, None]

    def decode_outputs(self, a: Array) -> Array:
        """(rows, targets) of a regression's outputs, in the user's units."""
        return _where_knee(uncompress, a * self.output_scale + self.output_offset, self.output_knee)

    def encode_targets(self, targets: Array, dtype: DTypeLike) -> Array:
        """What the output units should give for rows of `read_targets`."""
        if self.classes:
            wanted = targets == np.arange(len(self.classes))[-len(self.output_scale) :]
        else:
            amounts = _where_knee(compress, targets.copy(), self.output_knee)
            wanted = (amounts - self.output_offset) / self.output_scale
        return np.ascontiguousarray(wanted, dtype)


def one_hot_classes(columns: Sequence[Column]) -> Array:
    """(rows, 1) of the number of the column that is set. NaN unless exactly one is."""
    flags = np.array([each.among(("0", "1")) == 1 for each in columns])
    return np.where(flags.sum(axis=0) == 1, flags.argmax(axis=0), np.nan)[:, None]


def _where_knee(change: Callable[[Array, Array], Array], values: Array, knee: Array) -> Array:
    """Change, in place, those columns of (rows, units) that are on a log scale."""
    if (bent := knee > 0).any():
        values[:, bent] = change(values[:, bent], knee[bent])
    return values
