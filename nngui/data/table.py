"""A file's contents as named columns, before anything is decided about their use."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from nngui.data.cells import name_key, tidy
from nngui.data.column import Array, Column
from nngui.errors import InputError, listed

TRAINING, VALIDATION, TEST = range(3)


@dataclass(frozen=True)
class Picture:
    """How a row of pixels folds into an image."""

    height: int
    width: int
    by_column: bool = False
    """The pixels run down each column in turn, as Octave and MATLAB unroll them."""

    def fold(self, pixels: Array) -> Array:
        """(..., pixels) to (..., height, width), upright."""
        if self.by_column:
            return pixels.reshape(*pixels.shape[:-1], self.width, self.height).swapaxes(-1, -2)
        return pixels.reshape(*pixels.shape[:-1], self.height, self.width)

    def unroll(self, image: Array) -> Array:
        return image.ravel("F" if self.by_column else "C")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    named: bool = True
    """The file names its columns. Otherwise they are `column 1`, `column 2`, ..."""
    lines: Array | None = None
    """Each row's number in the file, where that is not simply 1, 2, 3, ..."""
    notes: tuple[str, ...] = ()
    read_as: Mapping[str, Any] = field(default_factory=dict)
    """The `ReadSettings` that apply to this file, with the values that were used."""
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What else those could be: the other sheets, or the other variables."""
    targets: tuple[str, ...] = ()
    """The columns that the format itself marks as targets."""
    usual_target: str = ""
    """The column that is the target by the format's custom."""
    asides: tuple[str, ...] = ()
    """The columns that the format itself marks as not to be learned from."""
    parts: Array | None = None
    """For each row, TRAINING, VALIDATION or TEST, where the file brings its own split."""
    picture: Picture | None = None
    by_column: bool = False
    """If the rows turn out to be images, they were unrolled column by column."""
    spacers: tuple[int, ...] = ()
    """Where the file has empty columns before or among the others, counting from 0."""
    decimal_shown: str = ""
    """The decimal mark, if some cell of the file can be read with no other."""
    rows_skipped: bool = False
    """Some rows amid the data were clutter, so that counting rows would mislead."""
    files: tuple[Path, ...] = ()
    """The files that it was read from, which no output may replace. They are never saved."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def same_cells(self, other: "Table") -> bool:
        """Whether the two hold the same data under the same name, as a file opened twice does."""
        alike = (self.name, self.names, len(self)) == (other.name, other.names, len(other))
        return self is other or (alike and all(map(_same_cells, self.columns, other.columns)))

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {name_key(column.name): column for column in reversed(self.columns)}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    def line(self, row: int | np.integer[Any]) -> int:
        """The number by which the user knows a row."""
        return int(row + 1 if self.lines is None else self.lines[row])

    def match(self, name: str) -> Column | None:
        """The column of that name, give or take letter case and spacing."""
        return self._by_name.get(name, self._by_key.get(name_key(name)))

    def has(self, wanted: str) -> bool:
        """Whether `find` would find it."""
        numbered = wanted.isdecimal() and 1 <= int(wanted) <= len(self.columns)
        return numbered or self.match(wanted) is not None

    def find(self, wanted: str) -> Column:
        """The column that the user means by a name, or by a number from 1."""
        if (column := self.match(wanted)) is not None:
            return column
        if self.has(wanted):
            return self.columns[int(wanted) - 1]
        raise InputError(
            f"{self.name} has no column “{wanted}”.", f"Its columns are {listed(self.names, 15)}."
        )

    def take(self, rows: Array) -> Self:
        lines = np.arange(1, len(self) + 1) if self.lines is None else self.lines
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            lines=lines[rows],
            parts=None if self.parts is None else self.parts[rows],
        )

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))


def stand_in_name(position: int) -> str:
    """What a column without a name is called, counting from 1."""
    return f"column {position}"


def unique_names(names: Sequence[str]) -> list[str]:
    """Blank names become `column 3`, and a repeated name gets a number: `size (2)`."""
    taken: dict[str, None] = {}
    for position, written in enumerate(names, start=1):
        name = base = tidy(written) or stand_in_name(position)
        repeat = 1
        while name in taken:
            repeat += 1
            name = f"{base} ({repeat})"
        taken[name] = None
    return list(taken)


def table_of(rows: Any, known: Collection[str] = ()) -> Table:
    """A table from a DataFrame, a 2-D array or a list of rows. A flat list is one row.

    Columns numbered 0, 1, 2 have no names, unless a model has `known` them by those.
    """
    written = list(getattr(rows, "columns", ()))
    numbered = all(isinstance(each, int) for each in written)
    named = not numbered or (bool(known) and set(known) <= set(map(str, written)))
    if hasattr(rows, "columns"):
        arrays = [
            series.to_numpy()
            if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf"
            else series.astype(object).where(series.notna(), None).to_numpy()
            for _, series in rows.items()
        ]
    else:
        matrix = np.atleast_2d(rows if isinstance(rows, np.ndarray) else np.array(rows, object))
        arrays = list(_transposed(matrix.reshape(len(matrix), np.prod(matrix.shape[1:]))))
    names = unique_names(list(map(str, rows.columns)) if named else [""] * len(arrays))
    columns = tuple(
        Column(name, array) if array.dtype.kind in "iuf" else Column.of_cells(name, array.tolist())
        for name, array in zip(names, arrays, strict=True)
    )
    return Table("The table", columns, named)


def _transposed(matrix: Array) -> Array:
    """A copy with each column in one piece, made in blocks that fit the processor's cache."""
    columns = np.empty(matrix.shape[::-1], matrix.dtype)
    for start in range(0, len(matrix), 256):
        columns[:, start : start + 256] = matrix[start : start + 256].T
    return columns


def _same_cells(a: Column, b: Column) -> bool:
    same_codes = a.codes is b.codes or np.array_equal(np.asarray(a.codes), np.asarray(b.codes))
    return a.texts == b.texts and same_codes and np.array_equal(a.values, b.values, equal_nan=True)
