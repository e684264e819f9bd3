"""What passes between a session and its training thread. None of it changes once it is sent."""

from collections.abc import Callable
from dataclasses import dataclass

from nngui.training.records.timeline import Moment
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup


@dataclass(frozen=True, eq=False)
class Orders:
    """How things should be. Every command brings these, so the thread keeps no facts of its own."""

    generation: int
    """Counts the trainers. It goes up whenever another one is to take over."""
    run_number: int
    """`UNNUMBERED` for as long as nobody has worked on the run."""
    setup: Setup
    running: bool
    checking: bool
    moment: Moment | None
    """Where the run is rewound to."""
    steps_per_second: float


@dataclass(frozen=True)
class Kept:
    """A run that has changed has come to rest, or is being put by."""

    run: Run


@dataclass(frozen=True)
class Captured:
    """The copy of the run that someone asked for, or else the error that prevented it."""

    result: Run | Exception
    receive: Callable[[Run | Exception], None]


@dataclass(frozen=True)
class PutBy:
    """Nothing more will come from any trainer before this generation."""

    generation: int


@dataclass(frozen=True)
class Rested:
    """Training stands still, after this many commands."""

    commands: int


@dataclass(frozen=True)
class Failed:
    error: Exception


Message = Kept | Captured | PutBy | Rested | Failed
