"""Matrices side by side as heatmaps, with a colour bar and the value under the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from nngui.core.arrays import Array
from nngui.ui.notation import notation
from nngui.ui.theme import theme
from nngui.ui.widgets.axes import round_up
from nngui.ui.widgets.canvas import LEFT, RIGHT, Canvas, colourise, image_of, outline, write


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    table: Array
    labels: tuple[str, ...]
    """For the two ends of the colour bar."""

    @classmethod
    def signed(cls, reach: float) -> "Scale":
        """Blue to orange, centred on zero."""
        reach = float(f"{round_up(reach, (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)):g}")
        return cls(-reach, reach, theme.signed_table(), (f"−{reach:g}", f"+{reach:g}"))


@dataclass(frozen=True)
class Matrix:
    title: str
    values: Array
    """NaN is left blank."""
    bias: Array | None = None
    """One more column, drawn a little apart."""
    caption: str = ""


Cell = tuple[int, int, int]
"""Which matrix, which row, and which column. The bias is the column -1."""


def _extent(rows: int, columns: int) -> tuple[float, float]:
    """A matrix's height and width, in cells. A small one has square cells.

    A large one is squeezed, or it would crowd out the rest, and widened if it is a mere sliver.
    """
    height, width = (min(n, 16 * (n / 16) ** 0.3) for n in (rows, columns))
    if max(rows, columns) <= 16:
        return height, width
    return max(height, min(4 * rows, width / 6)), max(width, min(3 * columns, 0.8 * height))


class Heatmaps(Canvas):
    clicked = Signal(int, int, int)

    def __init__(self, describe: Callable[[int, int, int], str]) -> None:
        super().__init__()
        self.matrices: Sequence[Matrix] = ()
        self.selected: Cell | None = None
        self.describe = describe
        self._scale = Scale.signed(1)
        self._boxes: dict[tuple[int, bool], QRectF] = {}
        self._titles: list[QRectF] = []
        self._arranged: object = None

    def present(self, matrices: Sequence[Matrix], scale: Scale) -> None:
        self.matrices, self._scale = matrices, scale
        self.update()

    def cell_at(self, point: QPointF) -> Cell | None:
        for (index, is_bias), box in self._boxes.items():
            if box.contains(point) and index < len(self.matrices):
                rows, columns = self.matrices[index].values.shape
                i = min(rows - 1, int((point.y() - box.top()) / box.height() * rows))
                j = min(columns - 1, int((point.x() - box.left()) / box.width() * columns))
                return index, i, -1 if is_bias else j
        return None

    def cell_box(self, index: int, i: int, j: int) -> QRectF:
        box, (rows, columns) = self._boxes[index, j < 0], self.matrices[index].values.shape
        width, height = box.width() / (1 if j < 0 else columns), box.height() / rows
        return QRectF(box.left() + max(j, 0) * width, box.top() + i * height, width, height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self.cell_at(event.position()):
            self.clicked.emit(*cell)

    def paint(self, painter: QPainter) -> None:
        if not self.matrices:
            return
        self._arrange()
        for (index, is_bias), box in self._boxes.items():
            matrix = self.matrices[index]
            values = matrix.bias if is_bias and matrix.bias is not None else matrix.values
            painter.drawImage(box, image_of(self._pixels(values, box)))
        titles = [(each.title, each.caption) for each in self.matrices]
        self.cached(painter, (self._arranged, titles, self._scale.labels), self._paint_labels)
        hovered = None if self.pointer is None else self.cell_at(self.pointer)
        for cell in filter(None, (self.selected, hovered)):
            outline(painter, self.cell_box(*cell).adjusted(-0.5, -0.5, 0.5, 0.5), "text")
        if hovered:
            self.callout(painter, self.describe(*hovered))

    def _pixels(self, values: Array, box: QRectF) -> Array:
        """Colour no more entries than there are pixels to show them."""
        ratio, scale = self.devicePixelRatioF(), self._scale
        down, across = (
            max(1, int(count / (room * ratio)))
            for count, room in zip(values.shape, (box.height(), box.width()), strict=True)
        )
        shown = values[::down, ::across]
        pixels = colourise(shown, scale.low, scale.high, scale.table)
        pixels[np.isnan(shown)] = theme.colour("surface").rgb()
        return pixels

    def _paint_labels(self, painter: QPainter) -> None:
        for box in self._boxes.values():
            outline(painter, box, "line")
        for matrix, box in zip(self.matrices, self._titles, strict=True):
            texts = (
                f"{matrix.title}  {matrix.caption}".strip(),
                matrix.title,
                matrix.title.split()[0],
            )
            measure = painter.fontMetrics().horizontalAdvance
            write(painter, box, next((text for text in texts if measure(text) <= box.width()), ""))
        width, label = min(theme.px(120), self.width() / 2.6), theme.px(60)
        text = QRectF((self.width() - width) / 2, self.height() - theme.px(14), width, theme.px(14))
        bar = text.adjusted(0, theme.px(4), 0, -theme.px(4))
        painter.drawImage(bar, image_of(self._scale.table[None]))
        low, high = self._scale.labels
        write(
            painter,
            QRectF(text.left() - label - 4, text.top(), label, text.height()),
            low,
            align=RIGHT,
        )
        write(painter, QRectF(text.right() + 4, text.top(), label, text.height()), high, align=LEFT)

    def _arrange(self) -> None:
        """Try one row of matrices, then two and so on, and keep what gives them the most area."""
        shapes = [(each.values.shape, each.bias is not None) for each in self.matrices]
        if self._arranged != (key := (shapes, self.size(), theme.zoom, notation.theta)):
            self._arranged = key
            options = [
                self._place(ceil(len(shapes) / rows)) for rows in range(1, min(len(shapes), 6) + 1)
            ]
            self._boxes, self._titles = max(
                options, key=lambda option: sum(b.width() * b.height() for b in option[0].values())
            )

    def _place(self, per_row: int) -> tuple[dict[tuple[int, bool], QRectF], list[QRectF]]:
        gap, title, apart = theme.px(10), theme.px(18), theme.px(3)
        count = len(self.matrices)
        lines = [range(start, min(start + per_row, count)) for start in range(0, count, per_row)]
        extents = [_extent(*each.values.shape) for each in self.matrices]
        spans = [
            max(2.5, w + (each.bias is not None))
            for (_, w), each in zip(extents, self.matrices, strict=True)
        ]
        tall = [max(extents[i][0] for i in line) for line in lines]
        height = self.height() - theme.px(20) - title * len(lines)
        cell = min(
            theme.px(44),
            height / sum(tall),
            *(
                (self.width() - (gap + apart) * len(line)) / sum(spans[i] for i in line)
                for line in lines
            ),
        )
        cell = max(0.2, cell if cell < 6 else int(cell))
        boxes, titles = {}, []
        y = max(0, (height - cell * sum(tall)) // 2)
        for line, units in zip(lines, tall, strict=True):
            x = (self.width() - sum(spans[i] * cell + gap + apart for i in line) + gap) // 2
            for i in line:
                (rows, columns), has_bias = extents[i], self.matrices[i].bias is not None
                left = x + (spans[i] - columns - has_bias) * cell // 2
                box = boxes[i, False] = QRectF(
                    left, y + title, int(columns * cell) or 1, int(rows * cell) or 1
                )
                if has_bias and notation.theta:
                    boxes[i, True] = QRectF(left, box.top(), int(cell) or 1, box.height())
                    box.translate(int(cell) + apart, 0)
                elif has_bias:
                    boxes[i, True] = QRectF(
                        box.right() + apart, box.top(), int(cell) or 1, box.height()
                    )
                titles.append(QRectF(x - gap / 2, y, spans[i] * cell + apart + gap, title))
                x += int(spans[i] * cell) + gap + apart
            y += title + int(units * cell)
        return boxes, titles
