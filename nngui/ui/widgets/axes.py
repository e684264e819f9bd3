"""Round limits, ticks and short labels for axes."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from nngui.core.arrays import Array
from nngui.ui.theme import theme

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(exponent: int) -> str:
    return (
        f"{10.0**exponent:g}"
        if -2 <= exponent <= 2
        else f"10{str(exponent).translate(_SUPERSCRIPT)}"
    )


def log_of(values: Array, least: float = 1e-17) -> Array:
    """For a log axis, where an exact zero would otherwise vanish."""
    return np.log10(np.maximum(values, least))


def padded(values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    margin = 0.04 * (high - low) or 0.1 * abs(high) or 1
    return low - margin, high + margin


def round_up(value: float, steps: Sequence[float] = (1, 1.5, 2, 3, 5, 7.5, 10)) -> float:
    """The next round number. An axis that grows in jumps is seldom redrawn, and easy to follow."""
    if not 0 < value < 1e300:
        return 1.0
    unit = 10.0 ** floor(log10(value))
    return next((step * unit for step in steps if step * unit >= value), 10 * unit)


def ticks(low: float, high: float, room: float, whole: bool = False) -> list[float]:
    """About `room` round values between two limits."""
    step = max(round_up(abs(high - low) / max(room, 2), (1, 2, 5, 10)), whole)
    return [i * step for i in range(ceil(low / step), floor(high / step) + 1)[:30]]


class Axis(pg.AxisItem):  # type: ignore[misc]
    """A few round ticks. On a `logarithmic` axis, the data are already powers of ten."""

    logarithmic = False
    percent = False
    whole = False
    names: Mapping[float, str] | None = None

    def boundingRect(self) -> QRectF:
        """With room for the labels at the ends, which pyqtgraph would leave out."""
        return super().boundingRect().adjusted(0, -8, 0, 8)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if self.names is not None:
            return [(1, list(self.names))]
        room = max(2, size / theme.px(34 if self.orientation == "left" else 62))
        return [(1, ticks(low, high, room, whole=self.logarithmic or self.whole))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.names is not None:
            return [self.names[value] for value in values]
        if self.logarithmic:
            return [power_of_ten(round(value)) for value in values]
        return [f"{100 * value:g}%" if self.percent else short(value) for value in values]


def short(value: float) -> str:
    for size, suffix in ((1e9, None), (1e6, "M"), (1e4, "k")):
        if abs(value) >= size:
            return (
                f"{value / (1e3 if suffix == 'k' else size):g}{suffix}"
                if suffix
                else f"{value:.2g}"
            )
    return (
        (f"{value:.2g}" if abs(value) < 1e-3 else f"{value:g}")
        .replace("e-0", "e-")
        .replace("-", "−")
    )


def vertical_range(values: Array, score: bool, log: bool) -> tuple[float, float]:
    """Round limits for costs or scores, or for the logarithms of costs."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0, 1)
    if log:
        return floor(low), max(ceil(high), floor(low) + 1)
    return (max(-1, min(floor(low * 5) / 5, 0.8)), 1) if score else (0, round_up(high))
