"""The first layer's weights as pictures: what each unit looks for in an image."""

from math import ceil, sqrt

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nngui.core.arrays import Array
from nngui.data.table import Picture
from nngui.ui.notation import notation
from nngui.ui.theme import theme
from nngui.ui.widgets.canvas import Canvas, colourise, image_of, write


class Fields(Canvas):
    images: Array = np.zeros((0, 1, 1))

    def present(self, W: Array, picture: Picture) -> None:
        self.images, self._picture = picture.fold(W), picture
        self.update()

    def paint(self, painter: QPainter) -> None:
        if not len(self.images):
            return
        width, height = self.width(), max(10, self.height() - theme.px(16))
        count = min(len(self.images), max(1, width * height // theme.px(42) ** 2))
        across = ceil(sqrt(count * width / height))
        down = ceil(count / across) if count == len(self.images) else max(1, count // across)
        shown = self.images[: across * down]
        rows, columns = shown.shape[1] + 1, shown.shape[2] + 1  # With a line between neighbours.
        sheet = np.full((down * across, rows, columns), theme.colour("surface").rgb(), np.uint32)
        reach = np.abs(shown).max(axis=(1, 2), keepdims=True)
        sheet[: len(shown), :-1, :-1] = colourise(
            shown / np.maximum(reach, 1e-12), -0.8, 0.8, theme.signed_table()
        )
        zoom = min(width / across / columns, height / down / rows)
        box = QRectF(0, 0, zoom * across * columns, zoom * down * rows)
        box.moveCenter(QRectF(0, 0, width, height).center())
        painter.drawImage(
            box,
            image_of(
                sheet.reshape(down, across, rows, columns).swapaxes(1, 2).reshape(down * rows, -1)
            ),
        )

        def paint_caption(painter: QPainter) -> None:
            some = (
                f"{len(shown)} of the {len(self.images)}"
                if len(shown) < len(self.images)
                else f"The {len(shown)}"
            )
            text = f"{some} units of {notation.layer(1)}, each on its own scale"
            write(painter, QRectF(0, height, width, theme.px(16)), text)

        self.cached(painter, (len(shown), len(self.images), notation.theta), paint_caption)
        if self.pointer is not None and box.contains(self.pointer):
            offset = (self.pointer - box.topLeft()) / zoom
            (line, y), (place, x) = divmod(int(offset.y()), rows), divmod(int(offset.x()), columns)
            if (unit := line * across + place) < len(shown) and y < rows - 1 and x < columns - 1:
                j = self._picture.fold(np.arange(shown[0].size))[y, x]
                self.callout(painter, f"{notation.entry(1, unit, j)} = {shown[unit, y, x]:.4g}")
