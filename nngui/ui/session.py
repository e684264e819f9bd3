"""Where the workspace, the training thread and the widgets meet.

edit -> workspace -> controller thread -> frame -> timer -> visible panels
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from time import monotonic
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.core.parameters import Parameters
from nngui.data.samples.drawing import Drawing
from nngui.errors import InputError, MismatchError, Progress, unwatched
from nngui.training.experiment import GROUP_OF, SPECS, Changes
from nngui.training.records.state import Stop
from nngui.training.records.timeline import Moment
from nngui.training.trainer import Trainer
from nngui.ui import garbage
from nngui.ui.controller import Controller
from nngui.ui.frame import Frame
from nngui.ui.handover import Handovers
from nngui.ui.jobs import Jobs
from nngui.ui.problems import Offers, Problem, fixes_of
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup
from nngui.workspace.workspace import Workspace

Maker = Callable[[Changes, Progress], Any]
"""Makes a setup, or runs, with any changes that the user picked to settle an earlier failure."""

_AT_ONCE = ""
"""The title of work that is too quick to need the background."""


class Session(QObject):
    setup_changed = Signal(object)
    frame_changed = Signal(object)
    problem_changed = Signal(object)
    runs_changed = Signal()
    data_opened = Signal(object)
    said = Signal(str)
    ticked = Signal()
    checking_changed = Signal(bool)

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.workspace = Workspace(setup)
        self.jobs = Jobs(self.wake, self.report)
        self.frame: Frame | None = None
        self.running = self.checking = self.closed = False
        self.moment: Moment | None = None
        """Where the run is rewound to."""
        self.quiz = False
        """Which bug is planted must not be given away."""
        self._gesture = ("", 0.0)
        self._timer = QTimer(self, interval=33, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        garbage.take_over()
        self.controller, self._handovers = Controller(), Handovers()
        self._begin(setup.trainer)
        self.workspace.saved_edits = self.workspace.edits

    @property
    def setup(self) -> Setup:
        return self.workspace.setup

    @property
    def idle(self) -> bool:
        return not self._timer.isActive()

    @property
    def current_frame(self) -> Frame | None:
        """The frame, unless a newer run has begun whose first frame is still on its way."""
        return (
            self.frame
            if self.frame and self.frame.generation == self.controller.generation
            else None
        )

    def show_setting(self, name: str, value: Any) -> str:
        return "hidden" if name == "bug" and value and self.quiz else SPECS[name].show(value)

    def close(self) -> None:
        """Stop the thread, hand over what it had still to say, and finish writing files."""
        self.closed = True
        self._timer.stop()
        self._handovers.drop_waiting()
        self.controller.close()
        self._take_events()
        self.jobs.close()
        garbage.hand_back()

    # Edits

    def edit(self, **changes: Any) -> None:
        def start() -> None:
            trains = any(GROUP_OF.get(name) == "training" for name in changes)
            setup = self._from_here() if trains else self.setup
            gesture = "threshold" if "threshold" in changes else ""
            self._make(
                "Preparing the data" if setup.is_slow(changes) else _AT_ONCE,
                lambda more, progress: setup.edited({**changes, **more}, progress),
                lambda edited: self._take_edit(edited, gesture),
            )

        self.jobs.when_ready(start)

    def revise(self, title: str, how: Callable[[Setup, Progress], Setup]) -> None:
        """Make a change, other than of settings, that may take a while."""
        self.jobs.when_ready(
            lambda: self._make(
                title, lambda _, progress: how(self.setup, progress), self._take_edit
            )
        )

    def rebuild(self, how: Callable[..., Changes], *details: object) -> None:
        """Edit the hidden layers, by one of the functions in `workspace.layers`."""
        self.jobs.when_ready(lambda: self.edit(**how(self.setup.plan, *details)))

    def draw(self, drawing: Drawing) -> None:
        """Paint or erase points. A run that had settled takes them up at once."""
        if drawing != self.setup.drawing and not self.jobs.loading:
            frame = self.current_frame
            self._take_edit(replace(self._from_here(), drawing=drawing), "drawing")
            self.workspace.touch(work=True)
            if frame and frame.snapshot.stopped in (Stop.SETTLED, Stop.CONVERGED):
                self.train()

    def load(self, title: str, make: Maker, offers: Offers | None = None) -> None:
        """Begin something else, dropping any edits to the old setup that are still on their way.

        `offers` are for when a model and the data turn out not to fit each other.
        """

        def opened(result: Setup | list[Run]) -> None:
            table = self.setup.prepared.table
            self.workspace.remember()
            if isinstance(result, Setup):
                self.workspace.begin(result)
                if result.prepared.table is not table:  # Other data is another experiment.
                    self.workspace.path = None
                self._begin(result.trainer)
            else:
                self._resume(self.workspace.add_runs(result))
                self.runs_changed.emit()
            self.data_opened.emit(self.setup)

        self.jobs.stop_loading()
        self._make(title, make, opened, offers)

    def travel(self, back: bool) -> None:
        """Undo or redo. Going back past a rebuild brings back the weights trained before it."""
        self._handovers.then(partial(self._travel, back))

    def _travel(self, back: bool) -> None:
        self.jobs.stop_loading()
        self._gesture = ("", 0)
        if place := self.workspace.travel(back):
            run = self.workspace.runs.get(place.run_number)
            if run and run.number != self.workspace.run_number and place.setup.continues(run.setup):
                self._resume(run)
            self._adopt(place.setup)

    def _make(
        self, title: str, make: Maker, done: Callable[[Any], None], offers: Offers | None = None
    ) -> None:
        def retry(changes: Changes) -> None:
            self.jobs.stop_loading()
            self._make(
                title, lambda more, progress: make({**changes, **more}, progress), done, offers
            )

        def failed(error: Exception) -> None:
            own = offers if isinstance(error, MismatchError) else None
            self.setup_changed.emit(self.setup)  # The editors go back to what still holds.
            self.report(error, fixes_of(error, retry) or own)

        if title != _AT_ONCE:
            self.jobs.load(title, partial(make, {}), done, failed)
            return
        try:
            setup = make({}, unwatched)
        except InputError as error:
            failed(error)
        else:
            done(setup)

    def _take_edit(self, setup: Setup, gesture: str = "") -> None:
        """The many edits of one drag, which share a `gesture`, are undone together."""
        (last, when), old, now = self._gesture, self.setup, monotonic()
        if (setup.experiment, setup.drawing, setup.test) == (old.experiment, old.drawing, old.test):
            self.setup_changed.emit(old)
            return
        if not gesture or gesture != last or now - when > 0.4:
            self.workspace.remember()
        self._gesture = gesture, now
        self._adopt(setup)

    def _adopt(self, setup: Setup) -> None:
        if setup.continues(self.setup):
            self._spare_pinned()
            self.workspace.setup = setup
            self.controller.change(setup)
            self._announce()
        else:
            self.workspace.begin(setup)
            self._begin(setup.trainer)

    def _resume(self, run: Run) -> None:
        self.workspace.restore(run)
        self._begin(run.trainer)

    def _begin(self, make: Callable[[], Trainer]) -> None:
        self.running, self.moment = False, None
        self.controller.begin(self.workspace.run_number, self.setup, make, self._handovers.expect())
        self._announce()

    def _announce(self) -> None:
        self.workspace.touch()
        self.problem_changed.emit(None)
        self.setup_changed.emit(self.setup)
        self.wake()

    # Training

    def train(self, steps: float = inf) -> None:
        def start() -> None:
            if len(self.setup.dataset.training):
                self._branch()
                self.running = steps == inf
                self.controller.train(steps)
                self.problem_changed.emit(None)

        self.jobs.when_ready(start)

    def pause(self) -> None:
        def stop() -> None:
            self.running = False
            self.controller.pause()
            self.wake()

        self.jobs.when_ready(stop)

    def overwrite(
        self, places: int | slice, values: Array | float, memory: list[Array] | None = None
    ) -> None:
        self._branch()
        self.controller.overwrite(places, values, memory)

    def rewind(self, moment: Moment | None) -> None:
        """Show an earlier moment or, with None, the present again. The run itself is untouched."""
        self.moment, self.running = moment, False
        self.controller.rewind(moment)
        self.wake()

    def _from_here(self) -> Setup:
        """The setup, starting from the weights that the run is rewound to, if it is."""
        if self.moment is None or self.frame is None:
            return self.setup
        snapshot, plan = self.frame.snapshot, self.setup.plan
        bugs = snapshot.bugs if self.moment.epoch else snapshot.inherited_bugs
        start = Network(Parameters(plan.sizes, self.moment.weights), plan.activations)
        return replace(self.setup, start=start, start_bugs=tuple(bugs))

    def _branch(self) -> None:
        """The weights are about to change. If they are rewound ones, that makes a new run."""
        if self.moment:
            self._adopt(self._from_here())
        self._spare_pinned()
        self.workspace.note_training()
        self._handovers.note_training()
        self.wake()

    def _spare_pinned(self) -> None:
        """A pinned run stays as it is. What follows from it goes on under a new number."""
        run = self.workspace.runs.get(self.workspace.run_number)
        if run and run.pinned:
            self.workspace.begin(self.setup)
            self.workspace.note_training()
            self.controller.renumber(self.workspace.run_number)

    def reset(self) -> None:
        """Go back to the same initial weights."""
        self.workspace.begin(self.setup)
        self._begin(self.setup.trainer)

    def redraw_weights(self) -> None:
        self.jobs.when_ready(
            lambda: self.edit(seed=(self.setup.experiment.training.seed + 1) % 2**32)
        )

    def restore(self, run: Run) -> None:
        def go_back() -> None:
            if run.number != self.workspace.run_number:
                self.jobs.stop_loading()
                self.workspace.remember()
                self._resume(latest := self.workspace.runs.get(run.number) or run)
                if untried := latest.snapshot.untried:
                    self._adopt(self.setup.edited(untried))

        self._handovers.then(go_back)

    def set_speed(self, steps_per_second: float) -> None:
        self.controller.set_speed(steps_per_second)
        self.wake()

    def set_checking(self, on: bool) -> None:
        if on != self.checking:
            self.checking = on
            self.controller.set_checking(on)
            self.checking_changed.emit(on)
            self.wake()

    # Results

    def report(self, error: BaseException, offers: Offers | None = None) -> None:
        self.problem_changed.emit(Problem.of(error, offers))

    def wake(self) -> None:
        if not self._timer.isActive() and not self.closed:
            self._timer.start()

    def _tick(self) -> None:
        self._take_events()
        self.jobs.deliver()
        with self.controller.drawing():
            if frame := self.controller.take_frame():
                self._show(frame)
            self.ticked.emit()
            for event in (QEvent.Type.MetaCall, QEvent.Type.MetaCall, QEvent.Type.UpdateRequest):
                QCoreApplication.sendPostedEvents(None, event)  # Paint now, plots included.
        garbage.collect_if_due()
        if self.controller.idle and not self.jobs.running:
            self._timer.stop()  # An idle window uses no processor time.

    def _take_events(self) -> None:
        while self.controller.events:
            event = self.controller.events.popleft()
            if isinstance(event, Run):
                self.workspace.keep(event)
                self.runs_changed.emit()
            elif isinstance(event, Exception):
                self.running = False
                self.set_checking(False)
                self.report(event)
            else:
                event()

    def _show(self, frame: Frame) -> None:
        before, self.frame, snapshot = self.frame, frame, frame.snapshot
        if self.controller.answered:
            self.running = frame.running
        same_run = before is not None and before.generation == frame.generation
        if before and same_run and before.snapshot.steps != snapshot.steps:
            self.workspace.touch(work=True)
        self.frame_changed.emit(frame)
