"""What a network makes of a plane of inputs, with the data's points on top. They can be painted."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPen

from nngui.analysis.input_slice import InputSlice, plain_inputs
from nngui.core.arrays import Array
from nngui.core.network import output_z
from nngui.data.column import spread_rows
from nngui.training.records.snapshot import Snapshot
from nngui.ui.theme import Colours, colour_table, theme
from nngui.ui.widgets.axes import short, ticks
from nngui.ui.widgets.canvas import (
    RIGHT,
    Canvas,
    colourise,
    image_of,
    outline,
    write,
    write_upwards,
)

BRUSH = 14
_REACH = 2.2  # Standard deviations of a numeric target at the ends of the colour scale.


@cache
def _class_tables(colours: Colours) -> Array:
    """For each class, 256 colours from undecided to certain."""
    return np.concatenate(
        [
            colour_table((colours.surface, each))[np.linspace(28, 130, 256).astype(int)]
            for each in colours.classes
        ]
    )


def value_range(plane: InputSlice) -> tuple[float, float]:
    """The numeric target's values at the two ends of the colour scale."""
    targets = plane.dataset.training.targets[:20_000, 0]
    middle, spread = (targets.mean(), targets.std() or 1) if len(targets) else (0, 1)
    return float(middle - _REACH * spread), float(middle + _REACH * spread)


class Boundary(Canvas):
    snapshot: Snapshot
    plane: InputSlice

    def __init__(self, stroke: Callable[[tuple[float, float], tuple[float, float]], None]) -> None:
        """`stroke` is given the place of the brush and its radii, in the data's units."""
        super().__init__()
        self.tool = "look"
        self._stroke = stroke
        self._picture: QImage | Array | None = None
        self._last = QPointF()
        self._range: tuple[object, float, float] = (None, 0, 1)

    def present(self, snapshot: Snapshot, plane: InputSlice, running: bool) -> None:
        self.snapshot, self.plane = snapshot, plane
        if self._range[0] is not plane:
            self._range = (plane, *value_range(plane))
        work = (4e6 if running else 6e7) / snapshot.plan.parameters
        side = 8 * int(
            np.clip(np.sqrt(min(work, 4e6 / snapshot.plan.sizes[0])) / 8, 2, 6 if running else 20)
        )
        flat = len(plane.axes) == 1
        with np.errstate(all="ignore"):
            z = output_z(snapshot.network, plane.grid(200 if flat else side))
            if snapshot.dataset.classes:
                self._picture = image_of(self._class_colours(z).reshape(1 if flat else side, -1))
            else:
                encoding = snapshot.dataset.encoding
                values = encoding.decode_outputs(z.T)[:, 0]
                self._picture = (
                    values if flat else image_of(self._value_colours(values).reshape(side, side))
                )
        self.update()

    def _class_colours(self, z: Array) -> Array:
        if len(z) == 1:
            threshold = np.clip(self.snapshot.plan.threshold, 1e-6, 1 - 1e-6)
            lead = z[0] - np.log(threshold / (1 - threshold))
            chosen, lead = lead > 0, np.abs(lead)
        else:
            chosen, (second, first) = z.argmax(axis=0), np.sort(z, axis=0)[-2:]
            lead = first - second
        certainty = (np.tanh(lead / 2) * 255).astype(np.uint8)
        return _class_tables(theme.colours).take(256 * chosen + certainty, mode="wrap")

    def _value_colours(self, values: Array) -> Array:
        return colourise(values, *self._range[1:], theme.signed_table())

    # Between the data's units and the widget's

    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(theme.px(44), 2, -theme.px(6), -theme.px(31))

    def place(self, points: Array) -> Array:
        area, (across, down) = self.area(), self.plane.limits
        x = area.left() + (points[0] - across[0]) / np.ptp(across) * area.width()
        return np.array([x, area.bottom() - (points[1] - down[0]) / np.ptp(down) * area.height()])

    def _units(self, position: QPointF) -> tuple[float, float]:
        area, (across, down) = self.area(), self.plane.limits
        x = across[0] + (position.x() - area.left()) / area.width() * np.ptp(across)
        return float(x), float(
            down[0] + (area.bottom() - position.y()) / area.height() * np.ptp(down)
        )

    # Painting points

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = position = event.position()
        if self.tool != "look" and self._picture is not None and self.area().contains(position):
            brush = QPointF(theme.px(BRUSH), -theme.px(BRUSH))
            centre = self._units(position)
            self._stroke(centre, tuple(np.subtract(self._units(position + brush), centre).tolist()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() and (event.position() - self._last).manhattanLength() > theme.px(8):
            self.mousePressEvent(event)

    # Drawing

    def paint(self, painter: QPainter) -> None:
        if self._picture is None:
            return
        area = self.area()
        painter.setRenderHints(
            QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
        )
        if isinstance(self._picture, QImage):
            painter.drawImage(area, self._picture)
        self.cached(painter, (self.snapshot.dataset, self.plane), self._paint_points)
        if not isinstance(self._picture, QImage):
            left, right = self.plane.limits[0]
            x = np.linspace(left, right, len(self._picture))
            line = np.nan_to_num(self.place(np.array([x, self._picture]))).clip(-1e4, 1e4)
            painter.setClipRect(area)
            painter.strokePath(
                pg.arrayToQPath(*line), QPen(theme.colour(theme.series(1)), 2.2 * theme.zoom)
            )
            painter.setClipping(False)
        if self.pointer is not None and area.contains(self.pointer):
            if self.tool == "look":
                self.callout(painter, self.describe(self._units(self.pointer)))
            else:
                painter.setPen(theme.colour("text"))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                radius = theme.px(BRUSH if self.tool == "erase" else 4)
                painter.drawEllipse(self.pointer, radius, radius)

    def describe(self, point: tuple[float, float]) -> str:
        snapshot, plane, names = self.snapshot, self.plane, plain_inputs(self.plane.dataset)
        with np.errstate(all="ignore"):
            z = output_z(snapshot.network, plane.inputs_at([np.array([each]) for each in point]))
            values, probabilities = snapshot.model().interpret(z)
        lines = [
            f"{names[axis][:24]} = {value:.4g}"
            for axis, value in zip(plane.axes, point, strict=False)
        ]
        if snapshot.dataset.classes:
            k = snapshot.dataset.encoding.labels.tolist().index(values[0])
            return "\n".join(
                [*lines, f"{snapshot.dataset.classes[k][:24]}: {probabilities[0, k]:.1%}"]
            )
        return "\n".join([*lines, f"prediction {values.flat[0]:.5g}"])

    def _paint_points(self, painter: QPainter) -> None:
        dataset, plane, area = self.snapshot.dataset, self.plane, self.area()
        self._paint_axes(painter, area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        coloured_by_value = not dataset.classes and len(plane.axes) == 2
        radius = theme.zoom * np.clip(min(area.width(), area.height()) / 85, 2.4, 5)
        for part, most, hollow in ((dataset.training, 700, False), (dataset.validation, 200, True)):
            rows = spread_rows(len(part), most)
            targets, places = part.targets[rows, 0], self.place(plane.coordinates(part, rows)).T
            if dataset.classes:
                inks = np.array([theme.colour(theme.series(k)).rgb() for k in range(10)])[
                    targets.astype(int) % 10
                ]
            elif len(plane.axes) == 1:
                inks = np.full(len(rows), theme.colour(theme.series(0)).rgb())
            else:
                inks = self._value_colours(targets)
            for ink in np.unique(inks).tolist():
                dots, colour = QPainterPath(), theme.colour(f"#{ink & 0xFFFFFF:06x}")
                dots.setFillRule(Qt.FillRule.WindingFill)
                for x, y in places[inks == ink].tolist():
                    dots.addEllipse(QPointF(x, y), radius, radius)
                rim = QPen(
                    theme.colour("text", 0.55) if coloured_by_value else theme.colour("surface"),
                    0.7,
                )
                if hollow:  # A dark rim first, or a ring would vanish into a surface of its colour.
                    painter.strokePath(dots, QPen(rim.color(), 2.6 * theme.zoom))
                painter.setPen(QPen(colour, 1.4 * theme.zoom) if hollow else rim)
                painter.setBrush(theme.colour("surface") if hollow else colour)
                painter.drawPath(dots)

    def _paint_axes(self, painter: QPainter, area: QRectF) -> None:
        plane, line = self.plane, theme.px(15)
        names = [plain_inputs(plane.dataset)[axis] for axis in plane.axes]
        names.append(plane.dataset.encoding.targets[0].column)
        outline(painter, area, "edge")
        write(painter, QRectF(area.left(), area.bottom() + line, area.width(), line), names[0])
        write_upwards(painter, QRectF(0, area.top(), line, area.height()), names[1])
        painter.setFont(theme.font(10))
        (left, right), (bottom, top) = plane.limits
        for value in ticks(left, right, area.width() / theme.px(60)):
            x, _ = self.place(np.array([value, top]))
            write(painter, QRectF(x - 2 * line, area.bottom() + 1, 4 * line, line), short(value))
        for value in ticks(bottom, top, area.height() / theme.px(44)):
            _, y = self.place(np.array([left, value]))
            write(
                painter, QRectF(0, y - line / 2, area.left() - 4, line), short(value), align=RIGHT
            )
