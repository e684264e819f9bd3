"""Points painted onto a data set, and points erased from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nngui.data.column import Array, Column
from nngui.data.datasets.dataset import Dataset, build_dataset, empty_dataset
from nngui.data.datasets.reopening import match_table, schema_of
from nngui.data.schema.split import Split
from nngui.data.settings import NO_GROUP, DataSettings
from nngui.data.table import TEST, TRAINING, VALIDATION

Point = tuple[float, ...]
"""Its inputs, and then its class number or its value."""


def can_paint(dataset: Dataset) -> bool:
    encoding = dataset.encoding
    plain = len(encoding.inputs) <= 2 and all(each.kind == "number" for each in encoding.inputs)
    return plain and len(encoding.targets) == 1 and 0 < len(dataset.table) <= 20_000


@dataclass(frozen=True)
class Drawing:
    """It lies over a data set whose scaling and classes stay, so that a run can go on."""

    points: tuple[Point, ...] = ()
    erased: frozenset[int] = frozenset()
    """Rows of the table underneath."""

    @classmethod
    def blank(cls, under: Dataset) -> "Drawing":
        return cls(erased=frozenset(range(len(under.table))))

    def painted(self, point: Point) -> "Drawing":
        return replace(self, points=(*self.points, point))

    def without(self, under: Dataset, centre: Point, radii: Point) -> "Drawing":
        """Erase within an ellipse, on the first two of: the inputs, and then the target."""
        columns = [each.numbers for each in (*under.schema.inputs, *under.schema.targets)]

        def inside(points: Array) -> Array:
            return np.square((points[:, :2] - centre) / radii).sum(axis=1) <= 1

        rows = np.flatnonzero(inside(np.column_stack(columns))).tolist()
        gone = inside(np.reshape(self.points, (-1, len(columns))))
        points = tuple(point for point, out in zip(self.points, gone, strict=True) if not out)
        return Drawing(points, self.erased | set(rows))

    def over(self, under: Dataset) -> Dataset:
        if not self.points and not self.erased:
            return under
        table, encoding = under.table, under.encoding
        if len(self.erased) == len(table):
            table = replace(table, name="canvas")
        parts = np.full(len(table), -1)
        for part, which in zip(
            (under.training, under.validation, under.test),
            (TRAINING, VALIDATION, TEST),
            strict=True,
        ):
            parts[part.rows if part.table is under.table else []] = which
        parts[list(self.erased)] = -1
        kept = np.flatnonzero(parts >= 0)
        # A painted point keeps its part whatever is erased, since that follows from where it is.
        share = len(under.validation) / (len(under.training) + len(under.validation))
        painted = [
            VALIDATION if abs(point[0]) * 7919 % 1 < share else TRAINING for point in self.points
        ]
        parts = np.array([*parts[kept], *painted], int)
        if TRAINING not in parts:
            if VALIDATION not in parts:
                return empty_dataset(encoding, table.name)
            parts[parts == VALIDATION] = TRAINING

        names = [each.name for each in (*under.schema.inputs, *under.schema.targets)]
        added = dict(zip(names, np.reshape(self.points, (-1, len(names))).T.tolist(), strict=True))
        if encoding.classes:
            added[names[-1]] = [encoding.classes[int(k)] for k in added[names[-1]]]
        columns = tuple(
            _extended(each.take(kept), added.get(each.name, [None] * len(painted)))
            for each in table.columns
        )
        drawn = replace(table, columns=columns, parts=None, lines=None, notes=())
        match = match_table(
            replace(drawn, targets=tuple(names[-1:])),
            encoding,
            DataSettings(ignore=tuple(under.schema.ignored)),
        )
        training, validation = (np.flatnonzero(parts == part) for part in (TRAINING, VALIDATION))
        split = Split(
            training,
            validation,
            kept[:0],
            under.split.method,
            under.split.description,
            doubts=under.split.doubts,
        )
        dataset = build_dataset(
            drawn,
            match.table,
            schema_of(drawn, encoding, match, NO_GROUP),
            encoding,
            split,
            under.training.x.dtype,
            ("Points were painted or erased.",),
            under.trained_before,
        )
        return replace(dataset, test=under.test)


def _extended(column: Column, cells: Sequence[object]) -> Column:
    more = Column.of_cells("", cells)
    values = np.concatenate([column.values, more.values])
    if column.codes is None and more.codes is None:
        return replace(column, values=values)
    first, second = (
        np.full(len(each), -1) if each.codes is None else each.codes for each in (column, more)
    )
    codes = np.concatenate([first, np.where(second < 0, -1, second + len(column.texts))])
    return replace(column, values=values, codes=codes, texts=column.texts + more.texts)
