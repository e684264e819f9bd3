"""Turning a scrawl into an image like the training images: as large, as bold and as centred."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.datasets.dataset import Dataset
from nngui.data.table import Picture

_FINE = 4  # Each pixel is drawn as this many squared, and averaged.


@dataclass(frozen=True)
class Hand:
    """The style of some images, in pixels and in the network's own scaled values."""

    picture: Picture
    size: tuple[float, float]
    """The most that a figure spans, across and down."""
    centre: tuple[float, float]
    pen: float
    paper: float = 0
    ink: float = 1

    @classmethod
    def of(cls, dataset: Dataset) -> "Hand":
        picture, part = dataset.encoding.picture, dataset.training
        assert picture is not None
        width, height = picture.width, picture.height
        if not len(part):  # MNIST's proportions.
            return cls(picture, (0.7 * width, 0.7 * height), (width / 2, height / 2), 0.09 * width)
        images = picture.fold(part.x[spread_rows(len(part), 300)])
        paper = float(np.median(images[:, [0, -1]][:, :, [0, -1]]))
        ink = max(
            np.median(images.max(axis=(1, 2))),
            np.median(images.min(axis=(1, 2))),
            key=lambda v: abs(v - paper),
        )
        dark = ((images - paper) / ((ink - paper) or 1)).clip(0, 1)
        across, down = (
            np.quantile((dark > 0.3).any(axis=axis).sum(axis=1), 0.9) for axis in (1, 2)
        )
        padded = np.pad(dark, ((0, 0), (1, 1), (1, 1)))
        outline = np.hypot(np.diff(padded, axis=1)[:, :, 1:], np.diff(padded, axis=2)[:, 1:]).sum()
        pen = (
            2 * dark.sum() / (outline or 1)
        )  # A stroke's area is its width times half its outline.
        return cls(
            picture,
            (across, down),
            _centre_of_mass(dark.mean(axis=0)),
            float(pen),
            paper,
            float(ink),
        )

    def write(self, strokes: Sequence[Array]) -> Array:
        """The network's input for some strokes, each an array of (x, y) at any scale."""
        points = np.vstack(strokes)
        low, span = points.min(axis=0), np.ptp(points, axis=0)
        room = np.maximum(np.subtract(self.size, self.pen), 1)
        # The proportions are kept, except that a wide figure is narrowed to fit.
        zoom = np.minimum(room.max() / max(span.max(), 1e-9), room / np.maximum(span, 1e-9))
        placed = [(stroke - low - span / 2) * zoom + self.centre for stroke in strokes]
        shift = np.subtract(self.centre, _centre_of_mass(self._draw(placed)))
        slack = (np.array([self.picture.width, self.picture.height]) - span * zoom - self.pen) / 2
        image = self._draw([stroke + np.clip(shift, -abs(slack), abs(slack)) for stroke in placed])
        return self.picture.unroll(self.paper + (self.ink - self.paper) * image)

    def _draw(self, strokes: Sequence[Array]) -> Array:
        height, width = self.picture.height, self.picture.width
        fine = max(1, min(_FINE, 128 // max(height, width)))
        y, x = (np.indices((height * fine, width * fine), np.float32) + 0.5) / fine
        inked = np.zeros(x.shape, bool)
        for stroke in strokes:
            corners = np.vstack([stroke[:: 1 + len(stroke) // 40], stroke[-1:]]).tolist()
            for (x0, y0), (x1, y1) in pairwise(corners):
                dx, dy = x1 - x0, y1 - y0
                along = (((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy or 1)).clip(0, 1)
                inked |= (
                    np.square(x - x0 - along * dx) + np.square(y - y0 - along * dy)
                    <= self.pen**2 / 4
                )
        return inked.reshape(height, fine, width, fine).mean(axis=(1, 3))


def _centre_of_mass(image: Array) -> tuple[float, float]:
    y, x = np.indices(image.shape) + 0.5
    total = image.sum() or 1
    return float((x * image).sum() / total), float((y * image).sum() / total)
