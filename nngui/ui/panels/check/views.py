"""Three pictures of a gradient check."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent

from nngui.checking.report import BlockReport, Report
from nngui.core.arrays import Array
from nngui.ui.notation import notation
from nngui.ui.theme import colour_table, theme
from nngui.ui.widgets.axes import log_of, power_of_ten, round_up
from nngui.ui.widgets.heatmaps import Heatmaps, Matrix, Scale
from nngui.ui.widgets.plot import Plot

_DOTS = 300
_CELLS = 32  # A larger matrix is pooled to this many cells a side, keeping the worst of each.


def entry_name(each: BlockReport, position: int) -> str:
    i, j = divmod(int(each.entries[position]), each.block.shape[1])
    return notation.entry(each.block.layer, i, j if each.block.letter == "W" else -1)


def entry_text(each: BlockReport, position: int) -> str:
    numeric, backprop = each.numeric[position], each.backprop[position]
    return f"{entry_name(each, position)}\nnumeric {numeric:.10g}\nbackprop {backprop:.10g}"


class Scatter(Plot):
    """Backprop against the numeric gradient. A correct gradient lies on the diagonal."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__("numeric", "backprop")
        self._points: list[tuple[BlockReport, int]] = []
        self._xy = np.empty((2, 0))
        self.describe = self._describe

    def present(self, report: Report) -> None:
        self._points, xy = [], []
        for each in report.blocks:
            judged = np.flatnonzero(each.judged)
            worst = judged[np.argsort(-each.discrepancy[judged])]
            count = max(4, _DOTS // len(report.blocks))
            picked = np.union1d(worst[: count // 4], judged[:: 1 + len(judged) // count])
            self._points += [(each, position) for position in picked.tolist()]
            xy.append([each.numeric[picked], each.backprop[picked]])
        self._xy = np.hstack(xy)
        reach = round_up(float(np.abs(np.nan_to_num(self._xy)).max(initial=0)), (1, 2, 5, 10))
        self.curve(
            "equal", np.array([-reach, reach]), np.array([-reach, reach]), "faint", dashed=True
        )
        layers = np.array([each.block.layer for each, _ in self._points], int)
        for l in report.case.network.W:
            x, y = self._xy[:, layers == l]
            self.dots(l, x, y, theme.series(l - 1))
        self.span((-reach, reach), (-reach, reach))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.point_at(event.position())
        found = (
            None if point is None else self.nearest(self._xy[0], self._xy[1], point.x(), point.y())
        )
        if found is not None:
            self.picked.emit(self._points[found])

    def _describe(self, x: float, y: float) -> str:
        found = self.nearest(self._xy[0], self._xy[1], x, y)
        return "" if found is None else entry_text(*self._points[found])


class Discrepancies(Heatmaps):
    """Each weight's discrepancy, as a share of the largest gradient in its block."""

    def __init__(self) -> None:
        super().__init__(self._explain)
        self._shown: list[tuple[BlockReport, Array]] = []

    def show_report(self, report: Report) -> None:
        self._shown = [(each, _worst_in_each_cell(each)) for each in report.blocks]
        logs = [np.append(log_of(each.discrepancy), np.nan)[cells] for each, cells in self._shown]
        matrices = [
            Matrix(notation.weights(l), logs[2 * l - 2], logs[2 * l - 1])
            for l in report.case.network.W
        ]
        table = colour_table(theme.colours.discrepancy)
        self.present(matrices, Scale(-12, 0, table, (power_of_ten(-12), "1")))

    def entry_at(self, index: int, i: int, j: int) -> tuple[BlockReport, int] | None:
        each, cells = self._shown[2 * index + (j < 0)]
        position = int(cells[i, max(j, 0)])
        return (each, position) if position >= 0 else None

    def _explain(self, index: int, i: int, j: int) -> str:
        if (found := self.entry_at(index, i, j)) is None:
            return "not checked"
        each, position = found
        return f"{entry_text(each, position)}\ndiscrepancy {each.discrepancy[position]:.1e}"


def _worst_in_each_cell(each: BlockReport) -> Array:
    """For each cell of the heatmap, the position of its worst checked entry, or -1."""
    rows, columns = each.block.shape
    cells = np.full((min(rows, _CELLS), min(columns, _CELLS)), -1)
    judged = np.flatnonzero(each.judged)
    order = judged[np.argsort(each.discrepancy[judged])]  # The worst are written last.
    i, j = np.divmod(each.entries[order], columns)
    cells[i * cells.shape[0] // rows, j * cells.shape[1] // columns] = order
    return cells


class OverTime(Plot):
    """Each layer's relative difference at each check."""

    def __init__(self) -> None:
        super().__init__("epoch", "relative difference")
        self.y_axis.logarithmic = self.x_axis.whole = True
        self._history = np.empty((0, 1))
        self.describe = self._describe

    def present(self, history: Array) -> None:
        self._history = history
        epochs = history[:, 0]
        for l in range(1, history.shape[1]):
            logs = log_of(history[:, l], 1e-14)
            self.curve(l, epochs, logs, theme.series(l - 1))
            self.dots(l, epochs[-1:], logs[-1:], theme.series(l - 1))
        right = round_up(max(5, epochs.max(initial=0)))
        self.span((0, right), (-14, 0))

    def _describe(self, x: float, y: float) -> str:
        if not len(self._history):
            return ""
        epoch, *layers = self._history[np.abs(self._history[:, 0] - x).argmin()]
        lines = (f"{notation.layer(l)}: {value:.1e}" for l, value in enumerate(layers, start=1))
        return "\n".join([f"Epoch {epoch:,.1f}", *lines])
