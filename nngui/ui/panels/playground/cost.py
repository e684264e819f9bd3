"""The cost or the score over the epochs, on training and validation rows."""

from time import monotonic

import numpy as np

from nngui.data.datasets.dataset import PartName
from nngui.session.frame import Frame
from nngui.training.experiment import SPECS
from nngui.training.metrics import score_text
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import Event
from nngui.ui.adapter import QtSession
from nngui.ui.panels.panel import Panel
from nngui.ui.widgets.axes import log_of, round_up, vertical_range
from nngui.ui.widgets.basics import Choice, column
from nngui.ui.widgets.legend import Legend
from nngui.ui.widgets.plot import Plot

_COLOURS = {PartName.TRAINING: "faint", PartName.VALIDATION: "accent"}


class CostPanel(Panel):
    interval = 0.08

    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session,
            "Cost",
            "How wrong the network is, without the penalty. When validation rises while training "
            "falls, the network is learning its rows by heart.",
        )
        self.measure = Choice(cost="What training lowers", score="Accuracy, or R² for regression")
        self.scale = Choice(linear="A linear axis", log="A log axis shows slow, late progress")
        self.plot, self._legend = Plot(), Legend()
        self._legend_due = 0.0
        self.plot.describe = self._describe
        self.plot.x_axis.whole = True
        self.arrange(column((self.plot, 1), self._legend, gap=2), self.measure, self.scale)
        self.measure.changed.connect(self.redraw)
        self.scale.changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        snapshot, plot, measure = frame.snapshot, self.plot, self.measure.value
        unchanged = before and frame.running and before.setup is frame.setup
        if self.lacks_data(frame) or (
            unchanged and before and before.snapshot.epoch == snapshot.epoch
        ):
            return
        log = measure == "cost" and self.scale.value == "log"
        self.scale.setEnabled(measure == "cost")
        epochs, shown, legend = snapshot.curve("epoch"), [], []
        for (part, colour), latest in zip(_COLOURS.items(), snapshot.latest, strict=True):
            if part in snapshot.dataset.parts:
                values = snapshot.curve(f"{part.key}_{measure}")
                shown.append(log_of(values, 1e-12) if log else values)
                (plot.curve if len(epochs) > 1 else plot.dots)(part.key, epochs, shown[-1], colour)
                text = score_text(latest.score, snapshot.dataset)
                legend.append(
                    (f"{part} {f'{latest.cost:.3g}' if measure == 'cost' else text}", colour)
                )

        low, high = vertical_range(np.concatenate(shown), measure == "score", log)
        marks = {
            "warn": [each.epoch for each in snapshot.changes if each.name is not Event.TRAINED_ON],
            "good": (snapshot.kept or ())[:1],
            "text": [snapshot.epoch] * snapshot.rewound,
        }
        for (colour, at), name in zip(marks.items(), ("change", "kept", "now"), strict=True):
            if at:
                ends = np.tile([low, high, np.nan], len(at[-10:]))
                plot.curve(name, np.repeat(at[-10:], 3), ends, colour, dashed=True)
                legend.append((name, colour))
        if not frame.running or monotonic() > self._legend_due:  # Faster, it could not be read.
            self._legend.present(legend)
            self._legend_due = monotonic() + 0.25
        plot.y_axis.logarithmic = log
        plot.y_axis.percent = measure == "score" and bool(snapshot.dataset.classes)
        plot.name_axes(
            "iteration" if snapshot.experiment.training.full_batch_method else "epoch",
            f"{snapshot.plan.cost.name} cost" if measure == "cost" else snapshot.dataset.score_name,
        )
        right = round_up(max(10, epochs[-1]))
        plot.span((0, right), (low, high))

    def _describe(self, x: float, y: float) -> str:
        if self.frame is None:
            return ""
        snapshot = self.frame.snapshot
        at = int(np.abs(snapshot.curve("epoch") - x).argmin())
        lines = [f"Epoch {snapshot.curve('epoch')[at]:,.0f}"]
        for part in _COLOURS:
            if part in snapshot.dataset.parts:
                score = score_text(snapshot.curve(f"{part.key}_score")[at], snapshot.dataset)
                cost = snapshot.curve(f"{part.key}_cost")[at]
                lines.append(f"{part}: cost {cost:.6g}, {snapshot.dataset.score_name} {score}")
        return "\n".join(lines + self._changes_near(snapshot, x))

    def _changes_near(self, snapshot: Snapshot, epoch: float) -> list[str]:
        reach, show = 8 * self.plot.view.viewPixelSize()[0], self.session.show_setting
        return [
            f"{SPECS[each.name].label}: {show(each.name, each.old)} → {show(each.name, each.new)}"
            if isinstance(each.name, str)
            else each.name.value.capitalize()
            for each in snapshot.changes
            if abs(each.epoch - epoch) <= reach
        ]
