"""Why a check came out as it did: its worst entries, one weight up close, and other epsilons."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt

from nngui.checking.check_details import (
    EPSILONS,
    Entry,
    Section,
    error_by_epsilon,
    section,
    worst_entries,
)
from nngui.checking.report import Report
from nngui.core.arrays import Array
from nngui.errors import Progress
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.inspector import Inspector
from nngui.ui.panels.check.views import entry_name
from nngui.ui.panels.panel import Panel
from nngui.ui.panels.slow import SlowPanel
from nngui.ui.theme import theme
from nngui.ui.widgets.axes import log_of, padded
from nngui.ui.widgets.basics import Choice, column
from nngui.ui.widgets.legend import Legend
from nngui.ui.widgets.plot import Plot
from nngui.ui.widgets.tables import Grid, Heading

_WAITING = "This appears once a gradient has been checked."
_COLUMNS: dict[str, Callable[[Entry], float]] = {
    "numeric": lambda entry: entry[0].numeric[entry[1]],
    "backprop": lambda entry: entry[0].backprop[entry[1]],
    "discrepancy": lambda entry: entry[0].discrepancy[entry[1]],
}


class WorstPanel(Panel):
    def __init__(self, session: QtSession, inspector: Inspector) -> None:
        super().__init__(
            session, "Worst entries", "Click a heading to sort, and a row to see the cost along it."
        )
        self._inspector = inspector
        self._report: Report | None = None
        self.entries: list[Entry] = []
        self.grid = Grid(stretch=True)
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.grid.setSelectionMode(Grid.SelectionMode.SingleSelection)
        header = self.grid.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(3, Qt.SortOrder.DescendingOrder)
        header.sortIndicatorChanged.connect(self._list)
        self.grid.selectionModel().currentRowChanged.connect(self._choose)
        self.arrange(column(self.grid))
        inspector.changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        report = self._inspector.report
        self.say("" if report else _WAITING)
        # Too narrow a table scrolls, rather than cutting its numbers short.
        self.grid.horizontalHeader().setMinimumSectionSize(theme.px(88))
        if report and report is not self._report:
            self._report, self.entries = report, worst_entries(report)
            self._list()

    def _list(self) -> None:
        header, entries = self.grid.horizontalHeader(), self.entries
        keys: list[Callable[[Entry], Any]] = [
            lambda entry: (entry[0].block.layer, entry[0].block.letter, entry[1]),
            *_COLUMNS.values(),
        ]
        entries.sort(
            key=keys[header.sortIndicatorSection()],
            reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )

        def colour(row: int) -> str:
            return "bad" if entries[row][0].evidence.wrong[entries[row][1]] else "text"

        def text(name: str, row: int) -> str:
            return format(_COLUMNS[name](entries[row]), ".1e" if name == "discrepancy" else ".5g")

        headings = [Heading(name, partial(text, name), colour=colour) for name in _COLUMNS]
        self.grid.present(
            [Heading("entry", lambda row: entry_name(*entries[row]), False, colour), *headings],
            len(entries),
        )
        listed = [(each.block.name, each.entries[position]) for each, position in entries]
        self.grid.selectionModel().clear()
        if (chosen := self._inspector.chosen) in listed:
            flags = QItemSelectionModel.SelectionFlag
            index = self.grid.model().index(listed.index(chosen), 0)
            self.grid.selectionModel().select(index, flags.Select | flags.Rows)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self._inspector.choose(self.entries[index.row()])


class SectionPanel(SlowPanel[tuple[str, Section]]):
    def __init__(self, session: QtSession, inspector: Inspector) -> None:
        super().__init__(
            session,
            "One weight",
            "The cost as one weight moves. Backprop claims the slope of the tangent, and the check "
            "measures the secant through two nudged points. Click any weight to see it here.",
        )
        self._inspector = inspector
        self.reach = Choice(wide="From −1 to +1", close="Just beyond ±ε")
        self.plot, self.legend = Plot(y="change in cost"), Legend()
        self.plot.describe = lambda x, y: f"nudge {x:.4g}\nchange in cost {y:.4g}"
        self.arrange(column((self.plot, 1), self.legend, gap=2), self.reach)
        self.reach.changed.connect(self.redraw)
        inspector.changed.connect(self.redraw)

    def work_for(self, frame: Frame) -> Callable[[Progress], tuple[str, Section]] | None:
        report, chosen = self._inspector.report, self._inspector.chosen
        if report is None or not report.checked:
            self.subtitle.setText("")
            self.say(_WAITING)
            return None
        reach = max(2 * report.settings.epsilon, 1 if self.reach.value == "wide" else 0)

        def work(progress: Progress) -> tuple[str, Section]:
            found = [
                (each, int(position))
                for each in report.blocks
                if chosen and each.block.name == chosen[0]
                for position in np.flatnonzero(each.entries == chosen[1])
            ]
            entry = (found or worst_entries(report, 1))[0]
            return entry_name(*entry), section(report, entry, reach)

        return work

    def present(self, result: tuple[str, Section]) -> None:
        name, cut = result
        ends, (start, _), (base, _) = cut.steps[[0, -1]], cut.secant_steps, cut.secant_cost
        tangent, secant = cut.backprop * ends, base + cut.numeric * (ends - start)
        self.plot.curve("cost", cut.steps, cut.cost, "faint")
        self.plot.curve("tangent", ends, tangent, "accent")
        self.plot.curve("secant", ends, secant, "warn", dashed=True)
        self.plot.dots("nudges", cut.secant_steps, cut.secant_cost, "warn", 7)
        self.plot.name_axes(f"nudge to {name}", "change in cost")
        self.plot.span((ends[0], ends[1]), padded(np.concatenate([cut.cost, secant])))
        self.subtitle.setText(name)
        self.legend.present(
            [
                ("cost", "faint"),
                (f"backprop {cut.backprop:.4g}", "accent"),
                (f"secant {cut.numeric:.4g}", "warn"),
            ]
        )


class EpsilonPanel(SlowPanel[dict[str, Array]]):
    def __init__(self, session: QtSession, inspector: Inspector) -> None:
        super().__init__(
            session,
            "Choosing ε",
            "On the left, rounding swamps the tiny change in the cost. On the right, the curve "
            "bends within the nudge. A wrong gradient has no V: no ε makes it agree.",
        )
        self._inspector = inspector
        self.plot, self.legend = (
            Plot("← rounding      ε      curvature →", "difference"),
            Legend(),
        )
        self.plot.x_axis.logarithmic = self.plot.y_axis.logarithmic = True
        self.arrange(column((self.plot, 1), self.legend, gap=2))
        inspector.changed.connect(self.redraw)

    def work_for(self, frame: Frame) -> Callable[[Progress], dict[str, Array]] | None:
        if (report := self._inspector.report) is None:
            self.say(_WAITING)
            return None
        return partial(error_by_epsilon, report)

    def present(self, result: dict[str, Array]) -> None:
        colours, powers = {"two-sided": "accent", "one-sided": "faint"}, np.log10(EPSILONS)
        for name, errors in reversed(result.items()):
            self.plot.curve(name, powers, log_of(errors, 1e-13), colours[name])
        chosen = np.log10(self.session.setup.experiment.check.epsilon)
        self.plot.curve(
            "chosen", np.array([chosen, chosen]), np.array([-13, 0]), "warn", dashed=True
        )
        self.plot.span((powers[0], powers[-1]), (-13, 0.5))
        self.legend.present([*colours.items(), ("your ε", "warn")])

        def describe(x: float, y: float) -> str:
            at = np.abs(powers - x).argmin()
            return "\n".join(
                [f"ε = {EPSILONS[at]:.1e}", *(f"{k}: {v[at]:.1e}" for k, v in result.items())]
            )

        self.plot.describe = describe
