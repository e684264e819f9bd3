"""The confusion matrix. A click or the arrow keys choose a cell."""

from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from nngui.core.arrays import Array
from nngui.ui.theme import colour_table, theme
from nngui.ui.widgets.canvas import (
    RIGHT,
    Canvas,
    colourise,
    image_of,
    moved,
    outline,
    write,
    write_upwards,
)


class Confusion(Canvas):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.counts: Array = np.zeros((0, 0), int)
        self.classes: tuple[str, ...] = ()
        self.cell = (0, 0)
        self._picked = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Confusion matrix")

    def present(self, counts: Array, classes: tuple[str, ...]) -> None:
        self._picked = self._picked and classes == self.classes
        self.counts, self.classes = counts, classes
        if not self._picked:  # The commonest mistake is the cell most worth a look.
            mistakes = counts - np.diag(np.diag(counts))
            self.cell = divmod(int((mistakes if mistakes.any() else counts).argmax()), len(classes))
        self.update()

    def _square(self) -> QRectF:
        widest = max(map(self.fontMetrics().horizontalAdvance, self.classes[:50]))
        left, below = theme.px(24) + min(widest, theme.px(84)), theme.px(36)
        side = max(
            10,
            min(
                self.width() - left - 2,
                self.height() - below - 2,
                theme.px(170) * len(self.classes),
            ),
        )
        return QRectF(left + (self.width() - left - side) // 2, 2, side, side)

    def cell_box(self, i: int, j: int) -> QRectF:
        square = self._square()
        side = square.width() / len(self.classes)
        return QRectF(square.left() + j * side, square.top() + i * side, side, side)

    def _cell_at(self, point: QPointF | None) -> tuple[int, int] | None:
        if not self.classes or point is None or not (square := self._square()).contains(point):
            return None
        offset = (point - square.topLeft()) * (0.9999 * len(self.classes) / square.width())
        return int(offset.y()), int(offset.x())

    def _choose(self, cell: tuple[int, int]) -> None:
        self.cell, self._picked = cell, True
        self.chosen.emit()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            self._choose(cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.classes and (cell := moved(self.cell, event.key(), self.counts.shape)):
            self._choose(cell)
        else:
            super().keyPressEvent(event)

    def paint(self, painter: QPainter) -> None:
        if not self.classes:
            return
        square, K, line = self._square(), len(self.classes), theme.px(17)
        strength = np.sqrt(self.counts / np.maximum(1, self.counts.sum(axis=1, keepdims=True)))
        right, wrong = (
            colourise(strength, 0, 1, colour_table((theme.colours.window, end)))
            for end in (theme.colours.button, theme.colours.classes[1])
        )
        painter.drawImage(square, image_of(np.where(np.eye(K, dtype=bool), right, wrong)))
        side = square.width() / K
        if side >= theme.px(13):
            painter.setFont(
                theme.font(14 if side > theme.px(60) else 11 if side > theme.px(30) else 8)
            )
            for i, j in product(range(K), repeat=2):
                if self.counts[i, j] or K < 6:
                    dark = i == j and strength[i, j] > 0.6
                    write(
                        painter,
                        self.cell_box(i, j),
                        f"{self.counts[i, j]:,}",
                        "#ffffff" if dark else "text",
                    )
            painter.setFont(theme.font())
            for k, name in enumerate(self.classes):
                box = self.cell_box(k, k)
                write(painter, QRectF(box.left(), square.bottom() + 2, side, line), name)
                write(
                    painter,
                    QRectF(line, box.top(), square.left() - line - 6, side),
                    name,
                    align=RIGHT,
                )
        write(
            painter,
            QRectF(square.left(), square.bottom() + line + 2, square.width(), line),
            "predicted",
        )
        outline(painter, self.cell_box(*self.cell), "text", 2)
        widest = max(map(painter.fontMetrics().horizontalAdvance, self.classes[:50]))
        left = max(0, square.left() - widest - line - 10)
        write_upwards(painter, QRectF(left, square.top(), line, square.height()), "actual")
        if cell := self._cell_at(self.pointer):
            actual, predicted = (self.classes[k][:30] for k in cell)
            self.callout(
                painter, f"actual {actual}\npredicted {predicted}\n{self.counts[cell]:,} rows"
            )
