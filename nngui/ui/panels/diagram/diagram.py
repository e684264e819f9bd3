"""The network as a diagram: a tile for each unit, and an edge for each weight's sign and size."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPainterPath, QPen

from nngui.analysis.input_slice import InputSlice
from nngui.core.arrays import Array
from nngui.training.records.snapshot import Snapshot
from nngui.ui.notation import notation
from nngui.ui.panels.diagram.layout import CELLS, DiagramLayout
from nngui.ui.panels.diagram.tiles import responses
from nngui.ui.theme import theme
from nngui.ui.widgets.canvas import LEFT, RIGHT, Canvas, colourise, image_of, outline, write

_GRADES = 4


class Diagram(Canvas):
    weight_clicked = Signal(int, int, int)
    """The layer, the row and the column, which is -1 for the bias."""
    control_clicked = Signal(str, int)
    snapshot: Snapshot | None = None
    plane: InputSlice | None = None
    places: DiagramLayout
    _key: object = None

    def __init__(self, editable: bool) -> None:
        super().__init__()
        self._editable = editable
        self.active: tuple[int, bool] | None = None
        """A layer to stand out from the rest, and whether its incoming edges do too."""

    def present(self, snapshot: Snapshot, plane: InputSlice | None) -> None:
        self.snapshot, self.plane = snapshot, plane
        self.update()

    def arranged(self, snapshot: Snapshot) -> DiagramLayout:
        network, encoding = snapshot.network, snapshot.dataset.encoding
        key = (
            network.sizes,
            network.activations,
            encoding,
            self.size(),
            theme.zoom,
            notation.theta,
        )
        if key != self._key:
            self._key = key
            inputs = [str(network.sizes[0])] if encoding.picture else encoding.input_names[:12]
            left, right = (
                min(
                    self.width() / 5,
                    max(theme.px(20), max(map(self.fontMetrics().horizontalAdvance, names)) + 4),
                )
                for names in (inputs, encoding.output_names[:12])
            )
            picture = encoding.picture  # Its first pixels are a blank corner.
            middle = (
                picture.height // 2 * picture.width + max(0, picture.width // 2 - 4)
                if picture
                else 0
            )
            foot = theme.px(35 if self._editable else 16)
            self.places = DiagramLayout(
                network.sizes,
                QRectF(self.rect()).adjusted(left, 1, -right, -foot),
                self._editable,
                middle,
            )
        return self.places

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.snapshot and self._editable:
            places, point = self.arranged(self.snapshot), event.position()
            if control := places.control_at(point):
                self.control_clicked.emit(*control)
            elif unit := places.unit_at(point):
                if unit[0]:
                    self.weight_clicked.emit(*unit, -1)
            elif (edge := places.edge_at(point)) is not None:
                self.weight_clicked.emit(*places.edges[edge])

    def paint(self, painter: QPainter) -> None:
        if (snapshot := self.snapshot) is None:
            return
        places = self.arranged(snapshot)
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        self._paint_edges(painter, snapshot.network.parameters.flat[places.places])
        tiles = _colours(
            responses(snapshot, self.plane, [list(each.boxes) for each in places.layers], CELLS)
        )
        for layer in places.layers:  # A whole column is one image.
            own, tiles = tiles[: len(layer.boxes)], tiles[len(layer.boxes) :]
            painter.drawImage(layer.strip, image_of(own.reshape(-1, CELLS)[layer.strip_rows]))
        self.cached(painter, self._key, self._paint_frames)
        if self.active:
            self._paint_veil(painter, *self.active)
        if self.pointer is not None and self._editable:
            self._paint_hover(painter, snapshot, self.pointer)

    def _paint_edges(self, painter: QPainter, weights: Array) -> None:
        """Edges of about the same weight share a pen, and are drawn in one call."""
        sizes = np.sqrt(np.abs(weights) / (np.abs(weights).max() or 1))
        grades = np.rint(np.copysign(sizes * _GRADES, weights)).astype(int).tolist()
        groups: dict[int, list[QLineF]] = {}
        for grade, line in zip(grades, self.places.lines, strict=True):
            groups.setdefault(grade, []).append(line)
        boldest = 2.6 if len(grades) < 100 else 1
        for grade in sorted(groups, key=abs):
            size = (grade / _GRADES) ** 2
            colour = (
                theme.colour(theme.series(int(grade > 0)), 0.2 + 0.8 * size)
                if grade
                else theme.colour("line")
            )
            painter.setPen(QPen(colour, max(1, boldest * size) * theme.zoom))
            painter.drawLines(groups[grade])

    def _paint_frames(self, painter: QPainter) -> None:
        assert self.snapshot is not None
        network, encoding = self.snapshot.network, self.snapshot.dataset.encoding
        places, line = self.places, theme.px(16)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for l, layer in enumerate(places.layers):
            frames, mask = QPainterPath(), QPainterPath()
            for box in layer.boxes.values():
                frames.addRoundedRect(box, places.side / 7, places.side / 7)
            mask.addRect(layer.strip.adjusted(-0.5, -1, 0.5, 1))
            mask.addPath(frames)
            painter.fillPath(mask, theme.colour("surface"))
            painter.strokePath(frames, QPen(theme.colour("faint"), 1))
            if layer.gap:
                write(painter, layer.gap, "⋮")
            room = min(
                self.width() / len(places.layers), 2 * min(layer.x, self.width() - layer.x) + line
            )
            size, kind = network.sizes[l], network.activations[l - 1] if l else "in"
            texts = (f"{size} {kind}", str(size))
            caption = next(
                (t for t in texts if painter.fontMetrics().horizontalAdvance(t) <= room), ""
            )
            box = QRectF(layer.x - room / 2, places.area.bottom() + 1, room, line)
            box.moveRight(min(box.right(), self.width()))
            write(painter, box, caption)
        for (kind, _), box in places.controls.items():
            painter.setPen(
                Qt.PenStyle.NoPen
                if kind != "insert"
                else QPen(theme.colour("faint"), 1, Qt.PenStyle.DotLine)
            )
            painter.setBrush(theme.colour("window" if kind != "insert" else "surface"))
            painter.drawRoundedRect(box, 4, 4)
            write(painter, box, {"fewer": "−", "remove": "×"}.get(kind, "+"), "text")
        inputs, outputs = encoding.input_names, encoding.output_names
        for unit, box in places.layers[0].boxes.items():
            name = str(unit + 1) if encoding.picture else inputs[unit]
            write(painter, QRectF(0, box.top(), box.left() - 3, box.height()), name, align=RIGHT)
        for unit, box in places.layers[-1].boxes.items():
            beside = QRectF(
                box.right() + 3, box.top(), self.width() - box.right() - 3, box.height()
            )
            write(painter, beside, outputs[unit], align=LEFT)

    def _paint_veil(self, painter: QPainter, l: int, edges: bool) -> None:
        layers = self.places.layers
        l = min(l, len(layers) - 1)
        left = layers[l - 1].strip.left() if edges and l else layers[l].strip.left()
        lit = QRectF(left - 3, 0, layers[l].strip.right() - left + 6, self.places.area.bottom() + 1)
        for side in (
            QRectF(0, 0, lit.left(), lit.height()),
            QRectF(lit.right(), 0, self.width(), lit.height()),
        ):
            painter.fillRect(side, theme.colour("surface", 0.8))

    def _paint_hover(self, painter: QPainter, snapshot: Snapshot, point: QPointF) -> None:
        places, network = self.places, snapshot.network
        if control := places.control_at(point):
            words = {
                "fewer": "One unit fewer",
                "more": "One unit more",
                "remove": "Remove this layer",
            }
            self.callout(painter, words.get(control[0], "Add a layer here"))
        elif unit := places.unit_at(point):
            l, i = unit
            side, box = min(theme.px(132), self.height() - theme.px(30)), places.layers[l].boxes[i]
            large = QRectF(0, 0, side, side)
            large.moveCenter(box.center())
            large.moveLeft(
                box.right() + 8 if box.right() + side + 8 < self.width() else box.left() - side - 8
            )
            large.moveTop(max(1, min(large.top(), self.height() - side - theme.px(48))))
            only = [[i] if each == l else [] for each in range(network.L + 1)]
            painter.drawImage(
                large, image_of(_colours(responses(snapshot, self.plane, only, 48))[0])
            )
            outline(painter, large, "text")
            bias = (
                f"{notation.entry(l, i, -1)} = {network.b[l][i, 0]:.4g}\nClick to change it"
                if l
                else snapshot.dataset.encoding.input_names[i][:40]
            )
            self.callout(
                painter,
                f"{notation.layer(l).capitalize()}, unit {i + 1}\n{bias}",
                large.bottomLeft() - QPointF(theme.px(12), 0),
            )
        elif (edge := places.edge_at(point)) is not None:
            l, i, j = places.edges[edge]
            painter.setPen(QPen(theme.colour("text"), 2 * theme.zoom))
            painter.drawLine(places.lines[edge])
            self.callout(
                painter, f"{notation.entry(l, i, j)} = {network.W[l][i, j]:.4g}\nClick to change it"
            )


def _colours(tiles: Array) -> Array:
    return colourise(tiles, -1.35, 1.35, theme.signed_table())
