"""Trying several values of one setting, each with several seeds."""

from collections.abc import Callable
from statistics import mean

import numpy as np
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit

from nngui.errors import InputError, Progress, counted
from nngui.session.frame import Frame
from nngui.session.jobs import Job
from nngui.training.metrics import score_text
from nngui.ui.adapter import QtSession
from nngui.ui.panels.panel import Panel
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.axes import padded
from nngui.ui.widgets.basics import Text, button, column, row, tip
from nngui.ui.widgets.fields import Combo, Form, Spin
from nngui.ui.widgets.keys import share_shortcuts
from nngui.ui.widgets.plot import Plot
from nngui.workspace.sweep import VARIABLE, Sweep, scores_by_value
from nngui.workspace.trials import Trial

_USUAL = {
    "learning_rate": "0.0003, 0.001, 0.003, 0.01, 0.03, 0.1",
    "width": "2, 4, 8, 16, 32",
    "depth": "0, 1, 2, 3, 4",
    "l2": "0, 0.01, 0.1, 1, 10",
    "l1": "0, 0.01, 0.1, 1",
    "dropout": "0, 0.1, 0.2, 0.5",
    "batch_size": "10, 32, 128, full",
    **{name: ", ".join(VARIABLE[name].choices) for name in ("optimizer", "activation", "init")},
    "training_rows": "20, 50, 100, 200, all",
}


class _Dots(Plot):
    picked: Callable[[float, float], None]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (point := self.point_at(event.position())) is not None:
            self.picked(point.x(), point.y())


class SweepPanel(Panel):
    def __init__(self, session: QtSession) -> None:
        super().__init__(
            session,
            "Sweep",
            "Train the present settings again and again, with one of them changed, on all cores.",
        )
        self.sweep: Sweep | None = None
        self.finished: list[Trial] = []
        self._dots: list[tuple[float, float, Trial]] = []
        self._job: Job | None = None
        self._drawn = -1
        self.setting = Combo(
            "The setting to vary. With seeds alone, you see how much luck matters.", self._suggest
        )
        self.setting.offer(
            {VARIABLE[name].label: name for name in _USUAL} | {"Seeds alone": ""}, "learning_rate"
        )
        self.values = QLineEdit(_USUAL["learning_rate"])
        self.values.setToolTip(tip("The values to try, with commas between them"))
        self.values.setCursorPosition(0)
        share_shortcuts(self.values)
        self.seeds = Spin(
            "How many runs to make of each value, from different starting weights",
            1,
            100,
            lambda _: None,
        )
        self.seeds.setValue(3)
        self.start = button("Start", "Run the sweep, or cancel it", self._toggle, "primary")
        self.best = button(
            "Adopt the best",
            "Take the settings and the seed of the best run. Or click any dot.",
            self._adopt_best,
        )
        self.best.setEnabled(False)
        self.report = Text("Choose a setting and its values, and press Start.", "muted", wrap=True)
        form = Form(session, share=0.18)
        for label, widget in (
            ("Vary", self.setting),
            ("Values", self.values),
            ("Seeds", self.seeds),
        ):
            form.add(label, label, widget)
        self.plot = _Dots()
        self.plot.describe, self.plot.picked = (
            self._describe,
            lambda x, y: self._adopt(self._near(x, y)),
        )
        controls = column(
            form,
            row(self.start, self.best, gap=GAP // 2),
            self.report,
            None,
            gap=GAP // 2,
        )
        self.arrange(row((controls, 1), (self.plot, 2), gap=2 * GAP))
        session.on.polled.connect(self._follow)

    def _suggest(self, name: str) -> None:
        self.values.setText(_USUAL.get(name, ""))
        self.values.setEnabled(bool(name))

    @property
    def _busy(self) -> bool:
        return self._job is not None and not self._job.cancelled and not self._job.finished

    def _toggle(self) -> None:
        if self._job and self._busy:
            self._job.cancel()
            return
        try:
            name, values = self.setting.currentData() or None, self.values.text().split(",")
            sweep = Sweep.plan(self.session.setup, name, values, self.seeds.value())
        except InputError as error:
            self.session.report(error)
            return
        self.sweep, self.finished, self._drawn = sweep, [], -1
        collect = self.finished.append

        def work(progress: Progress) -> None:
            sweep.run(collect, progress=progress)

        self._job = self.session.jobs.start("Sweeping", work, lambda _: None)

    def _follow(self) -> None:
        text = "Cancel" if self._busy else "Start"
        if self.start.text() != text or self._drawn != len(self.finished):
            self.start.setText(text)
            self._drawn = len(self.finished)
            self.redraw()

    def draw(self, frame: Frame, before: Frame | None) -> None:
        sweep, trials, plot = self.sweep, list(self.finished), self.plot
        if before:
            return
        if sweep is None:
            plot.name_axes("the setting's value", "score")
            plot.x_axis.names = {}
            plot.span((0, 1), (0, 1))
            return
        values = list(dict.fromkeys(each.value for each in sweep.trials))
        seeds = sorted({each.seed for each in sweep.trials})
        spread = dict(
            zip(seeds, np.linspace(-0.12, 0.12, len(seeds)) * (len(seeds) > 1), strict=True)
        )
        self._dots = [
            (values.index(each.value) + spread[each.seed], each.score, each)
            for each in trials
            if each.score is not None
        ]
        x, y = (np.array([dot[i] for dot in self._dots], float) for i in (0, 1))
        grouped = sorted(
            (values.index(value), scores)
            for value, scores in scores_by_value(trials).items()
            if scores
        )
        places = np.array([place for place, _ in grouped], float)
        if grouped:
            ranges = np.array([(min(scores), max(scores), np.nan) for _, scores in grouped])
            plot.curve("spread", np.repeat(places, 3), ranges.ravel(), "faint")
            plot.curve(
                "mean", places, np.array([mean(scores) for _, scores in grouped]), theme.series(1)
            )
        plot.dots("runs", x, y, "accent", 8)
        dataset = sweep.setup.dataset
        plot.x_axis.names = {place: sweep.label(value) for place, value in enumerate(values)}
        plot.y_axis.percent = bool(dataset.classes)
        rows = "validation" if len(dataset.validation) else "training"
        plot.name_axes(
            VARIABLE[sweep.name].label.lower() if sweep.name else "",
            f"{rows} {dataset.score_name}{sweep.setup.plan.threshold_note}",
        )
        plot.span((-0.5, len(values) - 0.5), padded(y.clip(-1)))
        self.best.setEnabled(bool(self._dots))
        self.subtitle.setText(
            f"on {dataset.table.name}: a dot for each run, and a line through the means"
        )
        failed = [
            f"{sweep.label(each.value)}, seed {each.seed}: {each.error}"
            for each in trials
            if each.error
        ]
        more = [f"{len(failed) - 3} more failed."] if len(failed) > 3 else []
        self.report.setText(
            "\n".join(
                [f"{len(trials)} of {counted(len(sweep.trials), 'run')} done.", *failed[:3], *more]
            )
        )

    def _near(self, x: float, y: float) -> Trial | None:
        found = self.plot.nearest(
            np.array([each[0] for each in self._dots]),
            np.array([each[1] for each in self._dots]),
            x,
            y,
        )
        return None if found is None else self._dots[found][2]

    def _describe(self, x: float, y: float) -> str:
        if self.sweep and (trial := self._near(x, y)):
            score = score_text(trial.score, self.sweep.setup.dataset)
            return f"{self.sweep.label(trial.value)}, seed {trial.seed}: {score}\nClick to adopt it"
        return ""

    def _adopt_best(self) -> None:
        self._adopt(max(self._dots, key=lambda dot: dot[1])[2] if self._dots else None)

    def _adopt(self, trial: Trial | None) -> None:
        if trial and (sweep := self.sweep):
            message = (
                f"Adopted {sweep.label(trial.value)} with seed {trial.seed}, on "
                f"{sweep.setup.dataset.table.name}. Train repeats that run."
            )
            self.session.loading.load(
                "Adopting",
                lambda _, progress: sweep.setup.edited(trial.changes, progress),
                then=lambda: self.session.say(message),
            )
