"""pyqtgraph, themed and kept cheap to draw."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QGraphicsGridLayout,
    QGraphicsItem,
    QGraphicsPathItem,
    QGraphicsScene,
    QGraphicsView,
    QGraphicsWidget,
    QSizePolicy,
    QToolTip,
)

from nngui.core.arrays import Array
from nngui.ui.theme import theme
from nngui.ui.widgets.axes import Axis
from nngui.ui.widgets.basics import tip
from nngui.ui.widgets.canvas import write, write_upwards


class _Title(pg.GraphicsWidget):  # type: ignore[misc]
    """An axis's name as plain text. pyqtgraph's own labels would read a column's name as HTML."""

    def __init__(self, upright: bool) -> None:
        super().__init__()
        self.text, self._upright = "", upright

    def name(self, text: str) -> None:
        self.text = text
        (self.setFixedHeight if self._upright else self.setFixedWidth)(theme.px(14) if text else 0)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(theme.font())
        (write if self._upright else write_upwards)(painter, self.rect(), self.text)


class Plot(QGraphicsView):
    """Items are made once, by key, and updated after that.

    They stand in Qt's own view, because pyqtgraph's holds the interpreter for as long as it paints.
    """

    def __init__(self, x: str = "", y: str = "") -> None:
        super().__init__()
        self.describe: Callable[[float, float], str] | None = None
        """What to say about the point under the pointer."""
        self.view = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.view.disableAutoRange()
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        self._titles = _Title(upright=True), _Title(upright=False)
        self._sheet = QGraphicsWidget()
        grid = QGraphicsGridLayout(self._sheet)
        grid.setSpacing(0)
        grid.setContentsMargins(0, 6, 12, 0)
        places = ((self._titles[1], 0, 0), (self.y_axis, 0, 1), (self.view, 0, 2))
        for item, line, place in (*places, (self.x_axis, 1, 2), (self._titles[0], 2, 2)):
            grid.addItem(item, line, place)
        for axis in (self.x_axis, self.y_axis):
            axis.linkToView(self.view)
            axis.setZValue(-1000)
        for item in (self.x_axis, self.y_axis, *self._titles):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setScene(QGraphicsScene(self))
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.scene().addItem(self._sheet)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setInteractive(False)
        self.setMouseTracking(True)
        self.view.sigResized.connect(lambda view: view.prepareForPaint())
        self.setMinimumSize(60, 50)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.items_by_key: dict[object, Any] = {}
        self._used: set[object] = set()
        self._range: object = None
        self.name_axes(x, y)
        self._restyle()
        theme.changed.connect(self._restyle)

    def _restyle(self) -> None:
        self.setBackgroundBrush(theme.colour("surface"))
        for axis in (self.x_axis, self.y_axis):
            axis.setStyle(tickFont=theme.font(10), tickLength=0, hideOverlappingLabels=False)
            axis.setPen(theme.colour("edge"))
            axis.setTickPen(theme.colour("line"))
            axis.setTextPen(theme.colour("muted"))
        self.y_axis.setStyle(tickAlpha=255)
        self.y_axis.setGrid(255)
        self.y_axis.setWidth(theme.px(36))
        self.x_axis.setHeight(theme.px(16))
        for title in self._titles:
            title.name(title.text)

    def name_axes(self, x: str, y: str) -> None:
        for title, text in zip(self._titles, (x, y), strict=True):
            if text != title.text:
                title.name(text)

    def span(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Set the ranges, and hide whatever was not drawn since the last call."""
        axes = (self.x_axis, self.y_axis)
        state = (x, y, [(axis.logarithmic, axis.percent, axis.names) for axis in axes])
        if state != self._range and np.isfinite([x, y]).all():
            self._range = state
            self.view.setRange(xRange=x, yRange=y, padding=0.015)
            self.view.prepareForPaint()
            for axis in axes:
                axis.picture = None
                axis.update()
        for key, item in self.items_by_key.items():
            item.setVisible(key in self._used)
        self._used = set()

    def item(self, key: object, make: Callable[[], Any]) -> Any:
        key = (key, theme.colours, theme.zoom)
        if key not in self.items_by_key:
            self.items_by_key[key] = make()
            self.items_by_key[key].setParentItem(self.view.childGroup)
        self._used.add(key)
        return self.items_by_key[key]

    def curve(self, key: object, x: Array, y: Array, colour: str, dashed: bool = False) -> None:
        def make() -> Any:
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            pen = pg.mkPen(
                theme.colour(colour), width=1.5 * theme.zoom * self.devicePixelRatioF(), style=style
            )
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
            item = QGraphicsPathItem()  # Qt paints it alone, while Python goes on training.
            item.setPen(pen)
            return item

        x, y = _thinned(np.asarray(x, float), np.asarray(y, float), max(40, self.width() // 5))
        self.item((key, colour, dashed), make).setPath(pg.arrayToQPath(x, y, connect="finite"))

    def dots(self, key: object, x: Array, y: Array, colour: str, size: float = 5) -> None:
        def make() -> Any:
            brush = theme.colour(colour, 0.8)
            return pg.ScatterPlotItem(size=theme.px(size), pen=pg.mkPen(None), brush=brush)

        finite = np.isfinite(x) & np.isfinite(y)
        self.item((key, colour, "dots"), make).setData(x[finite], y[finite])

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A plot does not zoom, so the wheel is for the page that it is on."""
        event.ignore()

    @contextmanager
    def sharpened(self, ratio: float) -> Iterator[None]:
        """For drawing at another pixel ratio: no cached picture, and pens to match."""
        caches = {item: item.cacheMode() for item in self.items()}
        pens = {item: item.pen() for item in self.items() if isinstance(item, QGraphicsPathItem)}
        for item in caches:
            item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        for curve, pen in pens.items():
            curve.setPen(pg.mkPen(pen.color(), width=1.5 * theme.zoom * ratio, style=pen.style()))
        yield
        for item, mode in caches.items():
            item.setCacheMode(mode)
        for curve, pen in pens.items():
            curve.setPen(pen)

    def point_at(self, position: QPointF) -> QPointF | None:
        """A place on the widget in the data's units, if it is inside the axes."""
        scene = self.mapToScene(position.toPoint())
        inside = self.view.sceneBoundingRect().contains(scene)
        return self.view.mapSceneToView(scene) if inside else None

    def nearest(self, x: Array, y: Array, at_x: float, at_y: float) -> int | None:
        """The point within a few pixels of a place, if there is one."""
        width, height = self.view.viewPixelSize()
        distance = np.nan_to_num(np.hypot((x - at_x) / width, (y - at_y) / height), nan=np.inf)
        return int(distance.argmin()) if len(x) and distance.min() < theme.px(12) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position())
        text = self.describe(point.x(), point.y()) if point is not None and self.describe else ""
        QToolTip.showText(event.globalPosition().toPoint(), tip(text).replace(" ", "&nbsp;"), self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setSceneRect(self.viewport().rect())
        self._sheet.setGeometry(self.sceneRect())


def _thinned(x: Array, y: Array, buckets: int) -> tuple[Array, Array]:
    """A long curve, as the lowest and the highest point of each stretch, so that spikes stay."""
    size = len(x) // buckets
    if size < 3:
        return x, y
    starts = np.arange(0, len(x) - size + 1, size)
    stretches = y[: len(starts) * size].reshape(-1, size)
    keep = [[0, len(x) - 1], starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)]
    order = np.sort(np.concatenate(keep))
    return x[order], y[order]
