"""The life of the current run: it begins, trains, is rewound, branches, and is put by."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.core.parameters import Parameters
from nngui.session.events import (
    CheckingChanged,
    FrameArrived,
    Listener,
    ProblemChanged,
    RunsChanged,
    SetupChanged,
    WorkBegan,
)
from nngui.session.frame import Frame
from nngui.session.live_run import LiveRun
from nngui.session.messages import Captured, Failed, Kept, Orders, PutBy, Rested
from nngui.session.problems import Problem
from nngui.session.worker import Worker
from nngui.training.records.timeline import Moment
from nngui.training.trainer import Trainer
from nngui.workspace.runs import UNNUMBERED, Run
from nngui.workspace.setup import Setup
from nngui.workspace.workspace import Workspace


class CurrentRun:
    """The one owner of what is running. It lives on the session's thread.

    It keeps the workspace and the training thread in step: each method changes the first, and then
    sends the second its `Orders`.
    """

    def __init__(self, workspace: Workspace, emit: Listener) -> None:
        self._workspace, self._emit = workspace, emit
        self.worker = Worker()
        self.running = self.checking = False
        self.moment: Moment | None = None
        """Where the run is rewound to."""
        self.frame: Frame | None = None
        """The latest to arrive, which may still be of the run before."""
        self._steps_per_second = inf
        self._generation = 0
        self._awaited = self._put_by = 0  # Generations.
        self._rested = 0  # A count of commands.
        self._has_work = False  # The trainer of this generation has been worked on.
        self._begin(workspace.setup.trainer)

    @property
    def fresh_frame(self) -> Frame | None:
        """The frame, unless a newer run has begun whose first frame is still on its way."""
        return self.frame if self.frame and self.frame.generation == self._generation else None

    @property
    def earlier_runs_arrived(self) -> bool:
        """A run that is put by reaches the workspace a step later. Until then, it is stale."""
        return self._put_by >= self._awaited

    @property
    def all_arrived(self) -> bool:
        """The workspace has every run as it stands, the current one included."""
        at_rest = self._rested == self.worker.commands_sent or self.worker.idle
        return self.earlier_runs_arrived and (at_rest or not self._has_work)

    # Changing over

    def begin(self, setup: Setup) -> None:
        """Start a new run."""
        self._workspace.begin(setup)
        self._begin(setup.trainer)

    def resume(self, run: Run) -> None:
        """Go back to a run that was kept."""
        self._workspace.resume(run)
        self._begin(run.trainer)

    def take_up(self, run: Run) -> None:
        """The workspace has opened a file, and moved to this run of it."""
        self._begin(run.trainer)

    def adopt(self, setup: Setup) -> None:
        """Go on under another setup if the weights can, and otherwise start a new run."""
        if setup.continues(self._workspace.setup):
            self._go_on_with(setup)
        else:
            self.begin(setup)

    def from_here(self) -> Setup:
        """The setup, starting from the weights that the run is rewound to, if it is."""
        setup = self._workspace.setup
        if self.moment is None or self.frame is None:
            return setup
        snapshot, plan = self.frame.snapshot, setup.plan
        bugs = snapshot.bugs if self.moment.epoch else snapshot.inherited_bugs
        start = Network(Parameters(plan.sizes, self.moment.weights), plan.activations)
        typed = setup.typed and not self.moment.epoch
        return replace(setup, start=start, start_bugs=tuple(bugs), typed=typed)

    def _begin(self, make: Callable[[], Trainer]) -> None:
        self._generation += 1
        self._awaited = self._generation if self._has_work else self._awaited
        self.running, self.moment, self._has_work = False, None, False
        self.worker.begin(self._orders(), make)
        self._emit(WorkBegan())
        self._announce()

    def _go_on_with(self, setup: Setup) -> None:
        self._spare_pinned()
        self._has_work |= self._workspace.worked_on
        self._workspace.go_on_with(setup)
        self._tell()
        self._announce()

    def _announce(self) -> None:
        self._emit(ProblemChanged(None))
        self._emit(SetupChanged(self._workspace.setup))

    # Working on it

    def train(self, steps: float = inf) -> None:
        """Run or, with a number of `steps`, take just those."""

        def go_on(live: LiveRun) -> None:
            live.trainer.resume()
            live.note_change()
            if steps < inf:
                live.last_step = max(live.trainer.state.steps, live.last_step) + int(steps)

        if len(self._workspace.setup.dataset.training):
            self.start_work()
            self.running = steps == inf
            self._tell(go_on)
            self._emit(ProblemChanged(None))

    def pause(self) -> None:
        self.rewind(self.moment)

    def rewind(self, moment: Moment | None) -> None:
        """Pause, and show an earlier moment or, with None, the present. The run is untouched."""
        self.running, self.moment = False, moment
        self._tell(lambda live: setattr(live, "last_step", 0))

    def overwrite(
        self, places: int | slice, values: Array | float, memory: list[Array] | None = None
    ) -> None:
        """Set weights by hand. With the optimiser's new `memory`, that counts as a step."""

        def write(live: LiveRun) -> None:
            live.trainer.overwrite(places, values, memory)
            live.note_change()

        self.start_work()
        self._tell(write)

    def type_weight(self, place: int, value: float) -> None:
        """Before any training, a typed weight is part of the setup, and so outlives the run."""
        self.start_work()
        kept, frame = self._workspace.runs.get(self._workspace.run_number), self.fresh_frame
        if not (self.running or (kept and kept.state.steps) or (frame and frame.snapshot.steps)):
            self._workspace.remember()
            self._go_on_with(self._workspace.setup.with_typed_weight(place, value))
        self.overwrite(place, value)

    def start_work(self) -> None:
        """The run is about to change. If it is rewound or pinned, that makes a new one."""
        if self.moment:
            self.adopt(self.from_here())
        self._spare_pinned()
        self._workspace.note_work()
        self._has_work = True

    def run_on_from_pinned(self) -> None:
        """A run that is pinned while it trains stays at that step, and a new one takes over."""
        if self.running:
            self._spare_pinned()
            self._tell()

    def _spare_pinned(self) -> None:
        """A pinned run stays as it is. What follows from it goes on under a new number."""
        workspace = self._workspace
        if (run := workspace.runs.get(workspace.run_number)) and run.pinned:
            workspace.begin(workspace.setup)
            workspace.note_work()

    def set_speed(self, steps_per_second: float) -> None:
        self._steps_per_second = steps_per_second
        self._tell()

    def set_checking(self, on: bool) -> None:
        if on != self.checking:
            self.checking = on
            self._tell()
            self._emit(CheckingChanged(on))

    def capture(self, receive: Callable[[Run | Exception], None]) -> None:
        """Hand `receive` a copy of the run as it stands now, after all the runs before it."""
        self.worker.capture(receive)
        self._emit(WorkBegan())

    def _tell(self, then: Callable[[LiveRun], None] | None = None) -> None:
        self.worker.tell(self._orders(), then)
        self._emit(WorkBegan())

    def _orders(self) -> Orders:
        workspace = self._workspace
        return Orders(
            self._generation,
            workspace.run_number if workspace.worked_on else UNNUMBERED,
            workspace.setup,
            self.running,
            self.checking,
            self.moment,
            self._steps_per_second,
        )

    # Hearing from the training thread

    def take_messages(self) -> None:
        while self.worker.messages:
            match self.worker.messages.popleft():
                case Kept(run):
                    self._keep(run)
                case Captured(result, receive):
                    if isinstance(result, Run):
                        self._keep(result)
                    receive(result)
                case PutBy(generation):
                    self._put_by = generation
                case Rested(commands):
                    self._rested = commands
                    self.running &= commands != self.worker.commands_sent  # Or it is old news.
                case Failed(error):
                    if self.running:
                        self.pause()
                    self.set_checking(False)
                    self._emit(ProblemChanged(Problem.of(error)))

    def take_frame(self) -> None:
        frame = self.worker.take_frame()
        if frame and frame.generation == self._generation:
            self.frame = frame
            self._emit(FrameArrived(frame))

    def _keep(self, run: Run) -> None:
        self._workspace.keep(run)
        self._emit(RunsChanged())
