"""The bottom line: what is happening, and how well and how fast training goes."""

from time import monotonic

from PySide6.QtWidgets import QProgressBar, QStatusBar

from nngui.session.frame import Frame
from nngui.session.jobs import Job
from nngui.training.metrics import score_text
from nngui.ui.adapter import QtSession
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Line, Text, boxed, button, row
from nngui.ui.widgets.canvas import RIGHT


class Status(QStatusBar):
    def __init__(self, session: QtSession) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.message, self.figures = Line(look="muted"), Text()
        self.figures.setAlignment(RIGHT)
        self._bar = QProgressBar(textVisible=False, maximum=100)
        self.cancel = button("Cancel", "Stop this, and change nothing", self._cancel)
        self._busy = boxed(row(self._bar, self.cancel))
        self._busy.hide()
        self._job: Job | None = None
        self._said = ""
        self._mark = (0.0, 0)  # The time and the count of examples when the figures last changed.
        layout = row((self.message, 1), self._busy, self.figures)
        layout.setContentsMargins(GAP * 3 // 2, 0, GAP, 0)
        self.addPermanentWidget(boxed(layout), 1)
        session.on.said.connect(self._say)
        session.on.setup_changed.connect(lambda: self._say(""))
        session.on.frame_arrived.connect(self._show_figures)
        session.on.polled.connect(self._refresh)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setFixedHeight(theme.px(32))
        self.figures.setFixedSize(theme.px(360), theme.px(20))
        self._bar.setFixedWidth(theme.px(140))

    def _say(self, text: str) -> None:
        self._said = text
        self._refresh()

    def _cancel(self) -> None:
        if self._job:
            self._session.cancel(self._job)

    def _refresh(self) -> None:
        slow = (job for job in self._session.jobs.running if monotonic() - job.started > 0.25)
        job = self._job = next((job for job in slow if job.title and not job.cancelled), None)
        self._busy.setVisible(job is not None)
        if job:
            self._bar.setValue(round(100 * job.share))
            self.cancel.setVisible(job.writes is None)
        text = f"{job.title}…" if job else self._said or self._state()
        if text != self.message.full_text:
            self.message.setText(text)

    def _state(self) -> str:
        frame, previous = self._session.frame, self._session.workspace.previous_run()
        if frame is None or frame.running:
            return "Training…" if frame else ""
        if frame.snapshot.rewound:
            return (
                f"Rewound to epoch {frame.snapshot.epoch:,}. Export from here, or train on as a "
                "new run."
            )
        if frame.snapshot.steps or frame.snapshot.stopped:
            return frame.snapshot.outcome or f"Paused after step {frame.snapshot.steps:,}."
        opened = f"Opened the weights in {frame.setup.saved.name}. " if frame.setup.saved else ""
        if frame.setup.origin is None:
            return f"{opened}Open data to train on, or use File ▸ Predict."
        if not len(frame.setup.dataset.training):
            return "Paint some points on the plot, and then press Train."
        kept = f" {previous.title} is kept in the Runs tab." if previous else ""
        return f"{opened}Press Train to start.{kept}"

    def _show_figures(self, frame: Frame) -> None:
        snapshot, now = frame.snapshot, monotonic()
        then, examples = self._mark
        if frame.running and now - then < 0.5:
            return
        self._mark = now, snapshot.examples
        dataset, text = snapshot.dataset, ""
        if len(dataset.training):
            rows, score = snapshot.headline
            text = f"{rows} {dataset.score_name} {score_text(score, dataset)}"
            text += snapshot.plan.threshold_note
        if frame.running:
            self._said = self._said if now - then > 5 else ""
            if snapshot.examples > examples:
                rate = float(f"{(snapshot.examples - examples) / (now - then):.2g}")
                text = f"{rate:,.0f} examples/s   ·   {text}"
        self.figures.setText(text)
