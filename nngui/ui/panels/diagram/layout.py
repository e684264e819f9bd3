"""Where the units and edges of a network go in its diagram."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF

from nngui.core.arrays import Array
from nngui.core.parameters import blocks_of
from nngui.ui.theme import theme

MOST_UNITS = 10
CELLS = 16
"""A tile is this many values across."""


@dataclass(frozen=True)
class Layer:
    """One column. A large layer shows its first units and its last, with a gap between."""

    x: float
    boxes: dict[int, QRectF]
    gap: QRectF | None
    strip: QRectF
    """Covers all the boxes."""
    strip_rows: Array
    """For each row of pixels of the strip's image, which row of the stacked tiles it shows."""


def _layer(size: int, slots: int, x: float, side: float, area: QRectF, first: int) -> Layer:
    units = list(range(size)) if size <= slots else [*range(first, first + slots - 2), -1, size - 1]
    cells = int(min(area.height() / len(units) / side, 1.7) * CELLS)  # From one tile to the next.
    pitch = side * cells / CELLS
    top = area.center().y() - (pitch * (len(units) - 1) + side) / 2
    boxes = {
        unit: QRectF(x - side / 2, top + pitch * place, side, side)
        for place, unit in enumerate(units)
    }
    strip, gap = boxes[units[0]].united(boxes[size - 1]), boxes.pop(-1, None)
    place, row = np.divmod(np.arange(cells * (len(units) - 1) + CELLS), cells)
    return Layer(
        x, boxes, gap, strip, np.minimum(place, len(boxes) - 1) * CELLS + np.minimum(row, CELLS - 1)
    )


class DiagramLayout:
    def __init__(
        self, sizes: tuple[int, ...], area: QRectF, with_controls: bool, first_input: int
    ) -> None:
        """`first_input` is where the units shown of a large input layer begin."""
        area.setSize(area.size().expandedTo(QSizeF(20, 20)))
        self.sizes, self.area = sizes, area
        slots = max(3, min(MOST_UNITS, int(area.height() / theme.px(21 if with_controls else 10))))
        self.side = side = self._side(min(slots, max(sizes)))
        step = (area.width() - side) / (len(sizes) - 1)
        self.layers = [
            _layer(
                size,
                slots,
                area.left() + side / 2 + step * l,
                side,
                area,
                0 if l else min(first_input, size - slots),
            )
            for l, size in enumerate(sizes)
        ]
        self.controls = dict(self._controls(step)) if with_controls else {}

        self.edges = [
            (l, i, j)
            for l, (left, right) in enumerate(pairwise(self.layers), start=1)
            for i in right.boxes
            for j in left.boxes
        ]
        """Each is a layer, with a row and a column of its weights."""
        self.lines = [self._line(*edge) for edge in self.edges]
        starts = [block.start for block in blocks_of(sizes)[::2]]
        self.places: Array = np.array(
            [starts[l - 1] + i * sizes[l - 1] + j for l, i, j in self.edges]
        )
        """Where each edge's weight is in the flat vector."""

    def _side(self, tallest: int) -> int:
        room = min(0.88 * self.area.height() / tallest, 0.5 * self.area.width() / len(self.sizes))
        return max(1, int(min(room, theme.px(56))))

    def _line(self, l: int, i: int, j: int) -> QLineF:
        start, end = self.layers[l - 1].boxes[j], self.layers[l].boxes[i]
        return QLineF(start.right(), start.center().y(), end.left(), end.center().y())

    def _controls(self, step: float) -> Iterator[tuple[tuple[str, int], QRectF]]:
        """Buttons under the layers, and between them, as far as there is room."""
        size, top = theme.px(16), self.area.bottom() + theme.px(18)
        room = 3 if step > 5.2 * size else 2 if step > 2.3 * size else 0
        kinds = ["fewer", "more", "remove"][:room]
        for l, layer in enumerate(self.layers[:-1]):
            for place, kind in enumerate(kinds if l else []):
                yield (
                    (kind, l),
                    QRectF(layer.x + (place - len(kinds) / 2) * (size + 1), top, size, size),
                )
            if step > 3.8 * size:
                yield ("insert", l), QRectF(layer.x + (step - size) / 2, top, size, size)

    def control_at(self, point: QPointF) -> tuple[str, int] | None:
        return next((key for key, box in self.controls.items() if box.contains(point)), None)

    def unit_at(self, point: QPointF) -> tuple[int, int] | None:
        for l, layer in enumerate(self.layers):
            for unit, box in layer.boxes.items():
                if box.contains(point):
                    return l, unit
        return None

    def edge_at(self, point: QPointF) -> int | None:
        """The position in `edges` of the nearest one, if it is within a few pixels."""
        x, y = point.x(), point.y()
        distances = {
            index: abs((x - line.x1()) * line.dy() - (y - line.y1()) * line.dx()) / line.length()
            for index, line in enumerate(self.lines)
            if line.x1() < x < line.x2()
        }
        nearest = min(distances, key=lambda index: distances[index], default=None)
        return nearest if nearest is not None and distances[nearest] < theme.px(4) else None
