"""Everything that a session tells its listener. Events come on the thread that drives it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nngui.session.frame import Frame
from nngui.session.problems import Problem
from nngui.workspace.setup import Setup


@dataclass(frozen=True)
class WorkBegan:
    """Another thread has something to do, so `poll` has to be called until the session is idle."""


@dataclass(frozen=True)
class SetupChanged:
    """Also sent when an edit is refused, so that the editors go back to what still holds."""

    setup: Setup


@dataclass(frozen=True)
class DataOpened:
    """The setup comes from something that was opened, rather than from an edit."""

    setup: Setup


@dataclass(frozen=True)
class FrameArrived:
    frame: Frame


@dataclass(frozen=True)
class RunsChanged:
    """A run has been kept, named, pinned or deleted."""


@dataclass(frozen=True)
class CheckingChanged:
    on: bool


@dataclass(frozen=True)
class ProblemChanged:
    problem: Problem | None
    """None once the last one no longer applies."""


@dataclass(frozen=True)
class Said:
    """A passing remark, such as that a file has been saved."""

    text: str


@dataclass(frozen=True)
class FileUsed:
    """A file has been opened, or an experiment saved."""

    path: Path


Event = (
    WorkBegan
    | SetupChanged
    | DataOpened
    | FrameArrived
    | RunsChanged
    | CheckingChanged
    | ProblemChanged
    | Said
    | FileUsed
)
Listener = Callable[[Event], None]
