"""The session as Qt sees it: a timer polls it, and its events become signals."""

from math import ceil
from pathlib import Path
from time import monotonic

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from nngui.session import events
from nngui.session.session import Session
from nngui.ui import garbage
from nngui.ui.preferences import note_recent, preferences
from nngui.workspace.setup import Setup

_FRAME_MILLISECONDS = 33


class Signals(QObject):
    """One for each event of `session/events.py` that a widget may want to hear."""

    setup_changed = Signal(object)
    data_opened = Signal(object)
    frame_arrived = Signal(object)
    runs_changed = Signal()
    checking_changed = Signal(bool)
    problem_changed = Signal(object)
    said = Signal(str)
    polled = Signal()
    """After each poll, for what follows the session as a whole."""


class QtSession(Session):
    """A session on the window's thread. Widgets call its commands, and connect to `on`."""

    def __init__(self, setup: Setup) -> None:
        self.on = Signals()
        self._timer = QTimer(interval=_FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._alarm = QTimer(singleShot=True)
        self._alarm.timeout.connect(self._timer.start)
        garbage.take_over()
        super().__init__(setup, Path(preferences().fileName()).parent, self._hear)

    @property
    def settled(self) -> bool:
        """The session is idle, and the widgets have heard all that there is to hear."""
        return not self._timer.isActive()

    def close(self) -> None:
        super().close()
        self._timer.stop()
        self._alarm.stop()
        garbage.hand_back()

    def _hear(self, event: events.Event) -> None:
        if not self._timer.isActive():
            self._timer.start()
        match event:
            case events.SetupChanged(setup):
                self.on.setup_changed.emit(setup)
            case events.DataOpened(setup):
                self.on.data_opened.emit(setup)
            case events.FrameArrived(frame):
                self.on.frame_arrived.emit(frame)
            case events.RunsChanged():
                self.on.runs_changed.emit()
            case events.CheckingChanged(on):
                self.on.checking_changed.emit(on)
            case events.ProblemChanged(problem):
                self.on.problem_changed.emit(problem)
            case events.Said(text):
                self.on.said.emit(text)
            case events.FileUsed(path):
                note_recent(path)

    def _tick(self) -> None:
        if not self.closed:
            self.poll(self._draw)
            garbage.collect_if_due()
        if self.idle or self.closed:
            self._timer.stop()  # An idle window uses no processor time.
            if self.recovery.due and not self.closed:
                self._alarm.start(max(0, ceil(1000 * (self.recovery.due - monotonic()))))

    def _draw(self) -> None:
        self.on.polled.emit()
        for event in (QEvent.Type.MetaCall, QEvent.Type.MetaCall, QEvent.Type.UpdateRequest):
            QCoreApplication.sendPostedEvents(None, event)  # Paint now, plots included.
