"""Telling the user, once, that a run has diverged, and offering the usual cure."""

from functools import partial

from PySide6.QtCore import QObject

from nngui.training.records.state import Stop
from nngui.ui.frame import Frame
from nngui.ui.problems import Problem
from nngui.ui.session import Session


class Divergence(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._seen: object = None
        session.frame_changed.connect(self._follow)

    def _follow(self, frame: Frame) -> None:
        snapshot = frame.snapshot
        before, self._seen = self._seen, (frame.generation, snapshot.stopped, snapshot.steps)
        if snapshot.stopped == Stop.DIVERGED and self._seen != before:
            rate = snapshot.plan.rate / 10
            offers = {f"Start again at {rate:g}": partial(self._start_again, rate)} if rate else {}
            self._session.problem_changed.emit(Problem(snapshot.outcome, offers=offers))

    def _start_again(self, rate: float) -> None:
        self._session.reset()
        self._session.edit(learning_rate=rate)
        self._session.train()
