"""A panel whose content takes too long to work out on the window's thread."""

from collections.abc import Callable
from typing import Generic, TypeVar

from nngui.errors import Progress
from nngui.session.frame import Frame
from nngui.session.jobs import Job
from nngui.ui.panels.panel import Panel

T = TypeVar("T")


class SlowPanel(Panel, Generic[T]):
    """One job runs at a time, always for the newest frame. An earlier network is never shown."""

    interval = 0.5
    _job: Job | None = None
    _started_for: Frame | None = None

    def work_for(self, frame: Frame) -> Callable[[Progress], T] | None:
        """What to work out, or None if the panel has said why there is nothing."""
        raise NotImplementedError

    def present(self, result: T) -> None:
        raise NotImplementedError

    def draw(self, frame: Frame, before: Frame | None) -> None:
        if self._started_for and self._started_for.generation != frame.generation:
            self.say("Working…")
        elif self._job and not self._job.cancelled:
            self._started_for = self._started_for if before else None  # Ask again when it is done.
            return
        if self._job:
            self._job.cancel()
            self._job = None
        self._started_for = frame
        if work := self.work_for(frame):
            self._job = self.session.jobs.start("", work, self._done, self._failed)

    def _done(self, result: T) -> None:
        started, frame, self._job = self._started_for, self.frame, None
        if started and frame and started.generation == frame.generation:
            self.say()
            self.present(result)
        if frame and started is not frame and not (started and frame.running):
            self.draw(frame, frame)

    def _failed(self, error: Exception) -> None:
        self._job = None
        self.session.report(error)
