"""One step of a walkthrough as matrices in a row, with real numbers or, when large, as heatmaps."""

from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QStaticText

from nngui.analysis.steps import Feeds, Operand, Step, number
from nngui.ui.notation import notation
from nngui.ui.panels.backprop.formulas import WITH_BIAS, in_notation
from nngui.ui.theme import theme
from nngui.ui.widgets.canvas import Canvas, colourise, image_of, moved, outline, write


def _brief(value: float) -> str:
    """In about five characters."""
    size = abs(value)
    if 5e-4 < size < 0.9995:
        text = f"{size:.{4 if size < 0.01 else 3}f}"[1:]
    elif 0.9995 <= size < 1e4:
        text = f"{size:.{2 if size < 10 else 0}f}"
    else:
        text = f"{size:.0e}".replace("e-0", "e−").replace("e-", "e−") if size else "0"
    return f"−{text}" if value < 0 else text


class Equation(Canvas):
    selected = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.step: Step | None = None
        self.shown: list[Operand] = []
        self.cell = (0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(
            "The matrices of this step. Arrow keys choose an entry of the result."
        )

    def present(self, step: Step) -> None:
        self.step, self.shown = step, in_notation(step)
        self.cell = moved(self.cell, None, step.result.values.shape) or (0, 0)
        self.update()

    def explanation(self) -> str:
        if self.step is None:
            return ""
        (i, j), result = self.cell, self.step.result
        bias_first = notation.theta and result.symbol in WITH_BIAS
        rows, columns = result.values.shape
        index = f"{i + 1},{j + 1 - bias_first}" if columns > 1 else f"{i + 1}" if rows > 1 else ""
        symbol = notation.symbol(result.symbol, result.layer)
        name = f"({symbol})<sub>{index}</sub>" if index else symbol
        return f"{name} = {self.step.explain(i, (j - bias_first) % columns)}"

    def boxes(self) -> list[QRectF]:
        """Wrap the row of matrices, or not, whichever leaves room for their numbers."""
        options = [
            self._arrange(split)
            for split in range(len(self.shown), 0, -1)[:: max(1, len(self.shown) - 1)]
        ]
        return next(
            (boxes for boxes in options if all(map(self._legible, self.shown, boxes))), options[0]
        )

    def _arrange(self, split: int) -> list[QRectF]:
        lines = [line for line in (self.shown[:split], self.shown[split:]) if line]
        caption, boxes = theme.px(46), []
        extent = {
            each: [min(n, 11 * (n / 11) ** 0.2) for n in each.values.shape] for each in self.shown
        }
        gap = {
            each: theme.px(22) + self.fontMetrics().horizontalAdvance(each.joint) * 1.3
            for each in self.shown
        }
        tall = [max(extent[each][0] for each in line) for line in lines]
        height = max(1, min(theme.px(30), (self.height() - caption * len(lines)) / sum(tall)))
        width = max(
            1,
            min(
                theme.px(64),
                *(
                    (self.width() - sum(map(gap.__getitem__, line)))
                    / sum(extent[e][1] for e in line)
                    for line in lines
                ),
            ),
        )
        y = (self.height() - caption * len(lines) - height * sum(tall)) / 2
        for line, rows in zip(lines, tall, strict=True):
            x = (
                self.width()
                - sum(gap[each] + width * extent[each][1] for each in line)
                - theme.px(22)
            ) / 2
            for each in line:
                down, across = extent[each]
                boxes.append(
                    QRectF(
                        x + gap[each],
                        y + caption / 2 + (rows - down) * height / 2,
                        across * width,
                        down * height,
                    )
                )
                x = boxes[-1].right()
            y += caption + rows * height
        return boxes

    @staticmethod
    def _legible(operand: Operand, box: QRectF) -> bool:
        rows, columns = operand.values.shape
        return box.width() / columns >= theme.px(33) and box.height() / rows >= theme.px(12)

    @staticmethod
    def cell_box(operand: Operand, box: QRectF, i: int, j: int) -> QRectF:
        height, width = np.divide((box.height(), box.width()), operand.values.shape)
        return QRectF(box.left() + j * width, box.top() + i * height, width, height)

    def _entry_at(self, point: QPointF) -> tuple[Operand, int, int] | None:
        for operand, box in zip(self.shown, self.boxes(), strict=True):
            if box.contains(point):
                shares = (
                    (point.y() - box.top()) / box.height(),
                    (point.x() - box.left()) / box.width(),
                )
                i, j = (0.9999 * np.multiply(shares, operand.values.shape)).astype(int).tolist()
                return operand, i, j
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on an operand chooses the entry of the result that it goes into."""
        if self.shown and (found := self._entry_at(event.position())):
            operand, i, j = found
            self._select(
                {
                    Feeds.SAME: (i, j),
                    Feeds.ROW: (i, self.cell[1]),
                    Feeds.COLUMN: (self.cell[0], j),
                }.get(operand.feeds, self.cell)
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.shown and (cell := moved(self.cell, event.key(), self.shown[0].values.shape)):
            self._select(cell)
        else:
            super().keyPressEvent(event)

    def _select(self, cell: tuple[int, int]) -> None:
        self.cell = cell
        self.selected.emit()
        self.update()

    def paint(self, painter: QPainter) -> None:
        if not self.shown:
            return
        boxes, line = self.boxes(), theme.px(19)
        for operand, box in zip(self.shown, boxes, strict=True):
            self._paint_matrix(painter, operand, box)
            painter.setFont(theme.font(15))
            width = painter.fontMetrics().horizontalAdvance(operand.joint) + 4
            write(
                painter,
                QRectF(box.left() - width - theme.px(9), box.top(), width, box.height()),
                operand.joint,
                "text",
            )
            symbol = QStaticText(notation.symbol(operand.symbol, operand.layer))
            symbol.setTextFormat(Qt.TextFormat.RichText)
            symbol.prepare(font=painter.font())
            painter.drawStaticText(
                QPointF(box.center().x() - symbol.size().width() / 2, box.top() - line - 3), symbol
            )
            painter.setFont(theme.font())
            shape = "×".join(map(str, operand.values.shape))
            write(painter, QRectF(box.center().x() - 50, box.bottom(), 100, line), shape)
            self._paint_selection(painter, operand, box)
        if self.pointer is not None and (found := self._entry_at(self.pointer)):
            self.callout(painter, number(found[0].values[found[1:]]))

    def _paint_matrix(self, painter: QPainter, operand: Operand, box: QRectF) -> None:
        values, legible = operand.values, self._legible(operand, box)
        reach = float(np.abs(values).max()) * (2.2 if legible else 1) or 1
        painter.drawImage(box, image_of(colourise(values, -reach, reach, theme.signed_table())))
        outline(painter, box, "edge")
        if legible:
            painter.setFont(theme.font(12 if box.width() / values.shape[1] > theme.px(52) else 10))
            for i, j in product(*map(range, values.shape)):
                write(
                    painter,
                    self.cell_box(operand, box, i, j).adjusted(-4, 0, 4, 0),
                    _brief(values[i, j]),
                    "text",
                )

    def _paint_selection(self, painter: QPainter, operand: Operand, box: QRectF) -> None:
        cell = self.cell_box(operand, box, *self.cell)
        across = QRectF(box.left(), cell.top(), box.width(), cell.height())
        down = QRectF(cell.left(), box.top(), cell.width(), box.height())
        outline(
            painter,
            {Feeds.SAME: cell, Feeds.ROW: across, Feeds.COLUMN: down, Feeds.ALL: box}[
                operand.feeds
            ],
            "accent",
            2,
        )
