"""Layer health: the gradient's size over time, the activations, and units that are stuck."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nngui.analysis.health import Probe
from nngui.core.arrays import Array
from nngui.errors import Progress
from nngui.session.frame import Frame
from nngui.training.records.timeline import Moment
from nngui.ui.adapter import QtSession
from nngui.ui.notation import notation
from nngui.ui.panels.slow import SlowPanel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.axes import log_of, round_up, vertical_range
from nngui.ui.widgets.basics import Line, column, row
from nngui.ui.widgets.canvas import LEFT, RIGHT, Canvas, write
from nngui.ui.widgets.legend import Legend
from nngui.ui.widgets.plot import Plot


@dataclass(frozen=True)
class LayerHealth:
    name: str
    counts: Array
    edges: Array
    word: str
    share: float | None


@dataclass(frozen=True)
class Health:
    epochs: Array
    sizes: Array
    """A row for each epoch, and a column for each layer."""
    layers: list[LayerHealth]


def _layer_health(probe: Probe, l: int) -> LayerHealth:
    g, a = probe.network.g[l], np.nan_to_num(probe.seen.a[l]).astype(float).clip(-1e12, 1e12)
    counts, edges = np.histogram(
        a, 40, g.bounds or (a.min(), max(a.max(), a.min() + 1e-3 * (1 + abs(a.min()))))
    )
    word, share = probe.stuck(l)
    watched = l < probe.network.L and g.name != "linear"
    return LayerHealth(
        f"{probe.network.sizes[l]} {g.name}", counts, edges, word, share if watched else None
    )


class Activations(Canvas):
    layers: tuple[LayerHealth, ...] = ()

    def paint(self, painter: QPainter) -> None:
        line, side = theme.px(16), theme.px(92)
        height = min(theme.px(170), self.height() / max(1, len(self.layers)))
        hovered = ""
        for index, layer in enumerate(self.layers):
            roomy = height > 3 * line
            box = QRectF(
                side,
                index * height + 2,
                self.width() - 2.2 * side,
                height - (line + 10 if roomy else 4),
            )
            text = QRectF(0, box.center().y() - line * (1 if roomy else 0.5), side - 6, line)
            write(painter, text, notation.layer(index + 1), "text", LEFT)
            if roomy:
                write(painter, text.translated(0, line), layer.name, align=LEFT)
                for edge, align in ((layer.edges[0], LEFT), (layer.edges[-1], RIGHT)):
                    write(
                        painter,
                        QRectF(box.left(), box.bottom(), box.width(), line),
                        f"{edge:.3g}",
                        align=align,
                    )
            painter.fillRect(box, theme.colour("window"))
            width = box.width() / len(layer.counts)
            for i, size in enumerate(np.sqrt(layer.counts / layer.counts.max()) * box.height()):
                painter.fillRect(
                    QRectF(box.left() + i * width, box.bottom() - size, width - 1, size),
                    theme.colour(theme.series(index)),
                )
            if layer.share is not None:
                beside = QRectF(box.right() + 10, box.top(), 1.2 * side - 10, box.height())
                write(
                    painter,
                    beside,
                    f"{layer.share:.0%} {layer.word}",
                    "bad" if layer.share >= 0.5 else "text",
                    LEFT,
                )
            if self.pointer is not None and box.contains(self.pointer):
                i = min(len(layer.counts) - 1, int((self.pointer.x() - box.left()) / width))
                hovered = (
                    f"{layer.edges[i]:.3g} to {layer.edges[i + 1]:.3g}: "
                    f"{layer.counts[i] / layer.counts.sum():.1%}"
                )
        if hovered:
            self.callout(painter, hovered)


class HealthPanel(SlowPanel[Health]):
    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session,
            "Layer health",
            "A dead ReLU is off for every row, and a saturated unit sits on a flat end of its "
            "curve "
            "for nine rows in ten. Neither passes much gradient back.",
        )
        self.plot, self.legend, self.activations = (
            Plot("epoch", "root mean square of the gradient"),
            Legend(),
            Activations(),
        )
        self.plot.y_axis.logarithmic = self.plot.x_axis.whole = True
        self._known: WeakKeyDictionary[Moment, list[float]] = WeakKeyDictionary()
        self.arrange(
            row(
                (
                    column(
                        Line(
                            "Gradient size: a layer far below the others learns slowly", "section"
                        ),
                        (self.plot, 1),
                        self.legend,
                    ),
                    1,
                ),
                (
                    column(
                        Line("Activations, and units that have stopped learning", "section"),
                        (self.activations, 1),
                    ),
                    1,
                ),
                gap=3 * GAP,
            )
        )
        self.subtitle.setText("measured on a sample of the training rows")

    def work_for(self, frame: Frame) -> Callable[[Progress], Health] | None:
        snapshot, known = frame.snapshot, self._known
        if not len(snapshot.dataset.training) and self.lacks_data(frame):
            return None

        def work(progress: Progress) -> Health:
            moments = [
                each
                for each in snapshot.moments
                if not each.best and each.epoch < snapshot.position
            ]
            moments = moments[:: 2 ** int(np.log2(1 + len(moments) // 40))]
            for moment in moments:
                progress(0)
                if moment not in known:
                    known[moment] = Probe.of(snapshot, moment.weights).gradient_sizes
            now = Probe.of(snapshot)
            return Health(
                np.array([*(each.epoch for each in moments), snapshot.position]),
                np.array([*(known[each] for each in moments), now.gradient_sizes]),
                [_layer_health(now, l) for l in snapshot.network.W],
            )

        return work

    def present(self, result: Health) -> None:
        logs = log_of(result.sizes, 1e-12)
        for index, curve in enumerate(logs.T):
            self.plot.curve(index, result.epochs, curve, theme.series(index))
            self.plot.dots(index, result.epochs[-1:], curve[-1:], theme.series(index), 7)
        self.plot.span(
            (0, round_up(max(5, result.epochs[-1]))), vertical_range(logs, score=False, log=True)
        )
        self.legend.present(
            [(notation.layer(l + 1), theme.series(l)) for l in range(logs.shape[1])]
        )

        def describe(x: float, y: float) -> str:
            at = np.abs(result.epochs - x).argmin()
            sizes = (
                f"{notation.layer(l)}: {size:.2e}" for l, size in enumerate(result.sizes[at], 1)
            )
            return "\n".join([f"Epoch {result.epochs[at]:,.0f}", *sizes])

        self.plot.describe = describe
        self.activations.layers = tuple(result.layers)
        self.activations.update()
