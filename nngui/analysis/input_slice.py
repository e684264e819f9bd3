"""A plane through the space of inputs, on which a network's response can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nngui.core.arrays import Array
from nngui.data.column import spread_rows
from nngui.data.datasets.dataset import Dataset, Part


def plain_inputs(dataset: Dataset) -> list[str]:
    """The inputs that can be an axis: all but the derived ones."""
    return [unit for field in dataset.encoding.inputs for unit in field.units]


def usual_axes(dataset: Dataset) -> tuple[int, ...]:
    """The two inputs that go most with the target, numbers before categories."""
    numeric = np.array(
        [field.kind == "number" for field in dataset.encoding.inputs for _ in field.units]
    )
    part = dataset.training
    if len(numeric) <= 2 or len(part) < 2:
        return tuple(range(min(2, len(numeric))))
    rows = spread_rows(len(part), 500)
    x, y = part.x[rows], part.y[rows] - part.y[rows].mean(axis=0)
    link = np.linalg.norm(y.T @ x, axis=0) / (x.std(axis=0) + 1e-9)
    return tuple(sorted(np.lexsort((-link, ~numeric))[:2].tolist()))


@dataclass(frozen=True, eq=False)
class InputSlice:
    """A line or a plane through the inputs, with a grid of points on it to feed the network.

    Along `axes`, one or two plain inputs vary. The others stay at their usual values. The panels
    share one, on the window's thread.
    """

    dataset: Dataset
    axes: tuple[int, ...]

    @property
    def is_slice(self) -> bool:
        return len(plain_inputs(self.dataset)) > 2

    def coordinates(self, part: Part, rows: Array) -> Array:
        """(2, rows) in the user's units. With one input, the second is the target."""
        encoding, axes = self.dataset.encoding, list(self.axes)
        raw = encoding.unscale_inputs(part.x[rows][:, axes], axes)
        return np.hstack([raw, part.targets[rows]]).T[:2]

    @cached_property
    def limits(self) -> Array:
        """The low and the high end of each of the two directions."""
        parts = [self.dataset.training, self.dataset.validation]
        points = np.hstack([self.coordinates(part, spread_rows(len(part))) for part in parts])
        if not points.size:
            encoding, axes = self.dataset.encoding, list(self.axes)
            ends = np.array([[-2.0], [2.0]])
            outputs = encoding.decode_outputs(ends)
            points = np.hstack([encoding.unscale_inputs(ends, axes), outputs]).T[:2]
        low, high = points.min(axis=1), points.max(axis=1)
        margin = np.where(high > low, 0.06 * (high - low), 1)
        return np.column_stack([low - margin, high + margin])

    def inputs_at(self, coordinates: Sequence[Array]) -> Array:
        """The network's input for some points, given as an array along each axis."""
        encoding = self.dataset.encoding
        usual = np.concatenate([each.fill for each in encoding.inputs])
        raw = np.repeat(usual[:, None], coordinates[0].size, axis=1)
        for axis, values in zip(self.axes, coordinates, strict=False):
            raw[axis] = values.ravel()
        return np.ascontiguousarray(encoding.scale_inputs(raw), self.dataset.training.x.dtype)

    def grid(self, side: int) -> Array:
        """The input for the middle of each cell, row by row from the top left."""
        if side not in self._grids:
            (left, right), (bottom, top) = self.limits
            along = (np.arange(side) + 0.5) / side
            across, down = left + along * (right - left), top - along * (top - bottom)
            self._grids[side] = self.inputs_at(
                np.meshgrid(across, down) if len(self.axes) == 2 else [across]
            )
        return self._grids[side]

    @cached_property
    def _grids(self) -> dict[int, Array]:
        return {}
