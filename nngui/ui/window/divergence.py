"""Telling the user, once, that a run has diverged, and offering the usual cure."""

from functools import partial

from PySide6.QtCore import QObject

from nngui.session.frame import Frame
from nngui.session.problems import Problem
from nngui.training.records.state import Stop
from nngui.ui.adapter import QtSession


class Divergence(QObject):
    def __init__(self, session: QtSession) -> None:
        super().__init__(session.on)
        self._session = session
        self._seen: object = None
        session.on.frame_arrived.connect(self._follow)

    def _follow(self, frame: Frame) -> None:
        snapshot = frame.snapshot
        before, self._seen = self._seen, (frame.generation, snapshot.stopped, snapshot.steps)
        if snapshot.stopped == Stop.DIVERGED and self._seen != before:
            rate = snapshot.plan.rate / 10
            offers = {f"Start again at {rate:g}": partial(self._start_again, rate)} if rate else {}
            self._session.show_problem(Problem(snapshot.outcome, offers=offers))

    def _start_again(self, rate: float) -> None:
        self._session.reset()
        self._session.edit(learning_rate=rate)
        self._session.train()
