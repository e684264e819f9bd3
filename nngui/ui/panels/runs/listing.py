"""Every run so far: how they differ, how they did, and their cost curves side by side."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QHeaderView, QLineEdit

from nngui.analysis.comparing import differing_settings
from nngui.data.datasets.dataset import PartName
from nngui.session.frame import Frame
from nngui.training.experiment import SPECS
from nngui.training.metrics import score_text
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import Stop
from nngui.ui.adapter import QtSession
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.axes import log_of, round_up, vertical_range
from nngui.ui.widgets.basics import Choice, button, column, duration, row, tip
from nngui.ui.widgets.keys import share_shortcuts
from nngui.ui.widgets.plot import Plot
from nngui.ui.widgets.tables import Grid, Heading
from nngui.workspace.runs import Run

_MOST_CURVES = 8


class RunsPanel(Panel):
    interval = 0.25

    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session,
            "Runs",
            "Select several runs to overlay just those. Pinned and named runs are saved too.",
        )
        self.listed: list[tuple[int, Snapshot]] = []
        """Newest first, with the one that is training."""
        self.grid = Grid()
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.grid.horizontalHeader().setResizeContentsPrecision(20)
        self.grid.selectionModel().selectionChanged.connect(self._show_selection)
        self.grid.activated.connect(self._restore)
        self.name = QLineEdit(placeholderText="Name", maxLength=60)
        self.name.setToolTip(tip("A name for the selected run, which is then kept and saved"))
        share_shortcuts(self.name)
        self.name.textEdited.connect(lambda text: self._relabel(name=text))
        self.pin = button(
            "Pin",
            "A pinned run is never dropped, and is saved with the experiment",
            self._toggle_pin,
        )
        self.restore = button(
            "Restore", "Bring back this run's settings and weights", self._restore
        )
        self.delete = button(
            "Delete",
            "Remove the selected runs, except pinned ones and the current one",
            self._delete,
        )
        self.against = Choice(epoch="Against epochs", seconds="Against training time")
        self.scale = Choice(linear="A linear axis", log="A log axis shows slow, late progress")
        self.plot = Plot()
        self.plot.describe = lambda x, y: (
            f"{self.against.value} {x:.4g}\ncost {10**y if self.scale.value == 'log' else y:.4g}"
        )
        table = column(
            (self.grid, 1),
            row((self.name, 1), self.pin, self.restore, self.delete, gap=GAP // 2),
            gap=GAP // 2,
        )
        self.arrange(
            row((table, 5), (self.plot, 2), gap=2 * GAP),
            self.against,
            self.scale,
        )
        for changed in (self.against.changed, self.scale.changed, session.on.runs_changed):
            changed.connect(self.redraw)

    def _run(self, number: int) -> Run | None:
        return self.session.workspace.runs.get(number)

    def _title(self, number: int) -> str:
        return run.title if (run := self._run(number)) else f"Run {number}"

    def _selected(self) -> list[tuple[int, Snapshot]]:
        return [self.listed[each.row()] for each in self.grid.selectionModel().selectedRows()]

    def _chosen_runs(self) -> list[Run]:
        return [run for number, _ in self._selected() if (run := self._run(number))]

    def draw(self, frame: Frame, before: Frame | None) -> None:
        workspace = self.session.workspace
        snapshots = {run.number: run.snapshot for run in workspace.runs}
        if frame.running and frame is self.session.current_frame:
            snapshots[workspace.run_number] = frame.snapshot
        listed = self.listed = sorted(snapshots.items(), key=lambda each: -each[0])
        self.say("" if listed else "Each run that you train appears here by itself.")
        if not listed:
            self.grid.present([], 0)
            return

        def about(name: str, text: Callable[[Snapshot], str], numeric: bool = True) -> Heading:
            return Heading(name, lambda row: text(listed[row][1]), numeric)

        def name(row: int) -> str:
            run, number = self._run(listed[row][0]), listed[row][0]
            states = {"pinned": run and run.pinned, "current": number == workspace.run_number}
            marks = ", ".join(word for word, holds in states.items() if holds)
            return f"● {self._title(number)}" + (f" ({marks})" if marks else "")

        def score(snapshot: Snapshot) -> str:
            rows, value = snapshot.headline
            if snapshot.stopped == Stop.DIVERGED:
                return "diverged"
            text = score_text(value, snapshot.dataset)
            text = text if snapshot.dataset.classes else f"R² {text}"
            return f"{text} (training)" if rows is PartName.TRAINING else text

        def setting(key: str) -> Heading:
            def text(snapshot: Snapshot) -> str:
                if key in ("size", "noise") and key not in snapshot.dataset.table.read_as:
                    return "–"
                used, now = snapshot.values_used(key), snapshot.experiment[key]
                decided = snapshot.plan.decided().get(key, now)
                shown = [
                    self.session.show_setting(key, decided if each == now else each) or "–"
                    for each in used
                ]
                return " → ".join(shown if len(shown) < 3 else [shown[0], "…", shown[-1]])

            return about(SPECS[key].label.lower().replace(" ", "\n", 1), text, False)

        several_tables = len({each.dataset.table.name for _, each in listed}) > 1
        data = about("data", lambda each: each.dataset.table.name, False)
        differing = differing_settings([each for _, each in listed])
        headings = [
            Heading("run", name, False, lambda row: theme.series(listed[row][0] - 1)),
            about("validation\nscore", score),
            *([data] if several_tables else []),
            *(setting(key) for key in differing if key != "epochs"),  # Those done are shown.
            about("time", lambda each: duration(each.seconds)),
            about("epochs", lambda each: f"{each.epoch:,}"),
            about("training\nscore", lambda each: score_text(each.latest[0].score, each.dataset)),
        ]
        self.grid.present(headings, len(listed))
        self._show_selection()

    def _show_selection(self) -> None:
        runs, current = self._chosen_runs(), self.session.workspace.run_number
        self.name.setEnabled(len(runs) == 1)
        if not self.name.hasFocus():
            self.name.setText(runs[0].name if len(runs) == 1 else "")
        self.pin.setEnabled(bool(runs))
        self.pin.setText("Unpin" if runs and all(run.pinned for run in runs) else "Pin")
        self.restore.setEnabled(len(runs) == 1 and runs[0].number != current)
        self.delete.setEnabled(any(map(self.session.workspace.can_delete, runs)))
        shown = self._selected()
        if len(shown) < 2:
            shown += [each for each in self.listed if each not in shown]
        self._plot(shown[:_MOST_CURVES])

    def _plot(self, shown: list[tuple[int, Snapshot]]) -> None:
        if not shown:
            return
        log, against = self.scale.value == "log", self.against.value
        part = "validation" if all(len(each.dataset.validation) for _, each in shown) else "train"
        curves = [each.curve(f"{part}_cost") for _, each in shown]
        curves = [log_of(each, 1e-12) for each in curves] if log else curves
        for (number, snapshot), curve in zip(shown, curves, strict=True):
            # Keyed by colour and place, so that the plot never holds more than a few items.
            self.plot.curve(
                [n for n, _ in shown].index(number),
                snapshot.curve(against),
                curve,
                theme.series(number - 1),
            )
        low, high = vertical_range(np.concatenate(curves), score=False, log=log)
        if not log:  # One run that exploded must not flatten the others.
            high = min(high, round_up(3 * max(float(np.nan_to_num(each[0])) for each in curves)))
        self.plot.y_axis.logarithmic, self.plot.x_axis.whole = log, against == "epoch"
        self.plot.name_axes(against, "validation cost" if part == "validation" else "training cost")
        self.plot.span(
            (0, round_up(max(each.curve(against)[-1] for _, each in shown))), (low, high)
        )

    def _relabel(self, **labels: object) -> None:
        self.session.relabel(self._chosen_runs(), **labels)

    def _toggle_pin(self) -> None:
        self._relabel(pinned=not all(run.pinned for run in self._chosen_runs()))

    def _restore(self) -> None:
        for run in self._chosen_runs()[:1]:
            self.session.restore(run)

    def _delete(self) -> None:
        self.session.delete(self._chosen_runs())
