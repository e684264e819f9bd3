"""For image data: some examples with their predictions, and a pad to draw on."""

from math import sqrt

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen

from nngui.core.arrays import Array
from nngui.core.network import output_z
from nngui.data.column import spread_rows
from nngui.data.samples.handwriting import Hand
from nngui.training.records.snapshot import Snapshot
from nngui.ui.theme import theme
from nngui.ui.widgets.canvas import LEFT, RIGHT, Canvas, outline, write
from nngui.ui.widgets.pictures import ink


class Examples(Canvas):
    snapshot: Snapshot | None = None

    def present(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.update()

    def paint(self, painter: QPainter) -> None:
        if self.snapshot is None:
            return
        dataset, label = self.snapshot.dataset, theme.px(15)
        part, picture = (
            dataset.validation if len(dataset.validation) else dataset.training,
            dataset.encoding.picture,
        )
        side = max(theme.px(38), int(sqrt(self.width() * self.height() / 70)))
        across, down = max(1, self.width() // (side + 4)), max(1, self.height() // (side + label))
        rows = spread_rows(len(part), across * down)
        left = (self.width() - across * (side + 4)) // 2
        boxes = [
            QRectF(left + i % across * (side + 4), i // across * (side + label), side, side)
            for i in range(len(rows))
        ]
        with np.errstate(all="ignore"):
            values, _ = self.snapshot.model().interpret(
                output_z(self.snapshot.network, part.x[rows].T)
            )
        if dataset.classes:
            actual = dataset.encoding.labels[part.targets[rows, 0].astype(int)]
            said, truth = values.astype(str).tolist(), actual.astype(str).tolist()
        else:
            said = truth = [f"{np.ravel(value)[0]:.3g}" for value in values]

        def paint_images(painter: QPainter) -> None:
            for row, box in zip(rows, boxes, strict=True):
                painter.drawImage(box, ink(picture.fold(part.x[row]))) if picture else None

        def paint_labels(painter: QPainter) -> None:
            for box, text, right in zip(boxes, said, truth, strict=True):
                below = QRectF(box.left(), box.bottom(), side, label)
                write(
                    painter,
                    below,
                    text if text == right else f"{text} ≠ {right}",
                    "text" if text == right else "bad",
                )
                if text != right:
                    outline(painter, box, "bad")

        self.cached(painter, dataset, paint_images)
        self.cached(painter, (dataset, said), paint_labels)


class Pad(Canvas):
    """The scrawl, what the network is given for it, and what the network makes of that."""

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[list[QPointF]] = []
        """In shares of the pad's side."""
        self.probabilities: Array = np.zeros(0)
        self._snapshot: Snapshot | None = None
        self._hand: Hand | None = None
        self._input: Array | None = None
        self._seen = QImage()
        self.setCursor(Qt.CursorShape.CrossCursor)

    def present(self, snapshot: Snapshot) -> None:
        if not self._snapshot or self._snapshot.dataset is not snapshot.dataset:
            self._hand, self._input = Hand.of(snapshot.dataset), None
        self._snapshot = snapshot
        self.update()

    def clear(self) -> None:
        self.strokes, self._input = [], None
        self.update()

    def square(self) -> QRectF:
        side = max(10, min(self.height() - 2, self.width() * 0.58))
        return QRectF(1, 1, side, side)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif self.square().contains(event.position()):
            self.strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            event.buttons() & Qt.MouseButton.LeftButton
            and self.strokes
            and self.square().contains(event.position())
        ):
            self.strokes[-1].append(event.position() / self.square().width())
            self._input = None
            self.update()

    def paint(self, painter: QPainter) -> None:
        square = self.square()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(square, theme.colour("window"))
        if not (self.strokes and self._snapshot and self._hand):
            write(painter, square, "Draw here")
            return
        pen = QPen(
            theme.colour("text"),
            square.width() / 18,
            c=Qt.PenCapStyle.RoundCap,
            j=Qt.PenJoinStyle.RoundJoin,
        )
        painter.setPen(pen)
        for stroke in self.strokes:
            points = [point * square.width() for point in stroke]
            painter.drawPolyline([*points, points[-1] + QPointF(0.1, 0)])
        if self._input is None:
            self._input = self._hand.write(
                [np.array([(p.x(), p.y()) for p in each]) for each in self.strokes]
            )
            self._seen = ink(self._hand.picture.fold(self._input))
        with np.errstate(all="ignore"):
            z = output_z(
                self._snapshot.network, self._input[:, None].astype(self._snapshot.plan.dtype)
            )
            self.probabilities = np.nan_to_num(self._snapshot.model().interpret(z)[1][0])
        small = theme.px(42)
        if self.height() > square.height() + small:
            painter.drawImage(seen := QRectF(1, square.bottom() + 6, small, small), self._seen)
            write(
                painter,
                QRectF(seen.right() + 6, seen.top(), square.width() - small, small),
                "as it is fed in",
                align=LEFT,
            )
        self._paint_bars(painter, QRectF(self.rect()).adjusted(square.right() + 8, 0, 0, 0))

    def _paint_bars(self, painter: QPainter, area: QRectF) -> None:
        assert self._snapshot is not None
        shown = np.sort(np.argsort(-self.probabilities)[:10])
        height, name = min(theme.px(34), area.height() / max(1, len(shown))), theme.px(20)
        for place, k in enumerate(shown):
            line, share = (
                QRectF(area.left(), place * height, area.width(), height),
                self.probabilities[k],
            )
            top = k == self.probabilities.argmax()
            bar = line.adjusted(name + 4, height / 5, -theme.px(34), -height / 5)
            painter.fillRect(bar, theme.colour("window"))
            painter.fillRect(
                QRectF(bar.left(), bar.top(), share * bar.width(), bar.height()),
                theme.colour("accent" if top else "faint"),
            )
            write(
                painter,
                QRectF(line.left(), line.top(), name, height),
                self._snapshot.dataset.classes[k],
                "text",
                RIGHT,
            )
            write(painter, line, f"{share:.0%}", "text" if top else "muted", RIGHT)
