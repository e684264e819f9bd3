"""The session: every command that a window can give."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from nngui.core.arrays import Array
from nngui.data.samples.drawing import Drawing
from nngui.errors import Progress, listed
from nngui.session.agenda import Agenda
from nngui.session.current_run import CurrentRun
from nngui.session.events import Listener, ProblemChanged, RunsChanged, Said, SetupChanged
from nngui.session.frame import Frame
from nngui.session.jobs import Job, Jobs
from nngui.session.loading import Loading
from nngui.session.problems import Offers, Problem
from nngui.session.recovery import Recovery
from nngui.session.saving import Saving
from nngui.settings import Invalidates
from nngui.training.experiment import SPECS, Changes, invalidated_by
from nngui.training.records.state import Stop
from nngui.training.records.timeline import Moment
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup
from nngui.workspace.undo import Deletion, Place
from nngui.workspace.workspace import Workspace

_GESTURE_SECONDS = 0.4


class Session:
    """Commands in, events out. One thread drives it, which in the app is the window's.

    No command waits for another thread. `loading`, `saving` and `recovery` have the commands that
    concern files, and `workspace` is there to be read.
    """

    def __init__(self, setup: Setup, folder: Path, listener: Listener) -> None:
        """`folder` is nngui's own, which all of the user's windows share."""
        self._emit = listener
        self.workspace = Workspace(setup)
        self.jobs = Jobs(listener)
        self._agenda = Agenda()
        self._run = CurrentRun(self.workspace, listener)
        self.loading = Loading(self.workspace, self._run, self.jobs, self._agenda, listener)
        self.recovery = Recovery(
            self.workspace, self._run, self.jobs, self.loading, folder / "recovery", listener
        )
        self.saving = Saving(self.workspace, self._run, self.jobs, self.recovery, listener)
        self.quiz = False
        """Which bug is planted must not be given away."""
        self.closed = False
        self._gesture = ("", 0.0)

    # How things stand

    @property
    def setup(self) -> Setup:
        return self.workspace.setup

    @property
    def frame(self) -> Frame | None:
        """The latest frame to arrive."""
        return self._run.frame

    @property
    def current_frame(self) -> Frame | None:
        """The frame, unless a newer run has begun whose first frame is still on its way."""
        return self._run.fresh_frame

    @property
    def running(self) -> bool:
        return self._run.running

    @property
    def checking(self) -> bool:
        return self._run.checking

    @property
    def moment(self) -> Moment | None:
        """Where the run is rewound to."""
        return self._run.moment

    @property
    def unsaved(self) -> bool:
        """The document differs from its file or, if it has none, there is work to lose."""
        workspace = self.workspace
        at_stake = workspace.document.path or workspace.unsaved_runs
        return self.running or bool(workspace.modified and at_stake)

    @property
    def idle(self) -> bool:
        """No other thread is at work, so nothing will happen until the next command."""
        return self._run.worker.idle and not self.jobs.running

    def show_setting(self, name: str, value: Any) -> str:
        """A setting's value as text, unless that would give a quiz away."""
        return "hidden" if name == "bug" and value and self.quiz else SPECS[name].show(value)

    # Edits

    def edit(self, **changes: Any) -> None:
        """Change settings. The run goes on if it can, and otherwise a new one begins."""
        self.when_ready(partial(self._edit, changes))

    def rebuild(self, how: Callable[..., Changes], *details: object) -> None:
        """Edit the hidden layers, by one of the functions in `workspace.layers`."""
        self.when_ready(lambda: self._edit(how(self.setup.plan, *details)))

    def redraw_weights(self) -> None:
        """Start from other random weights, which the next seed gives."""
        self.when_ready(lambda: self._edit({"seed": (self.setup.experiment["seed"] + 1) % 2**32}))

    def revise(self, title: str, how: Callable[[Setup, Progress], Setup]) -> None:
        """Make a change, other than of settings, that may take a while."""

        def start() -> None:
            setup = self.setup
            self.loading.make(title, lambda _, progress: how(setup, progress), self._take_edit)

        self.when_ready(start)

    def draw(self, drawing: Drawing) -> None:
        """Paint or erase points. A run that had settled takes them up at once."""
        if drawing != self.setup.drawing and not self._agenda.held_up:
            frame = self.current_frame
            self._remember("drawing")
            self._run.start_work()
            self._run.adopt(replace(self.setup, drawing=drawing))
            if frame and frame.snapshot.stopped in (Stop.SETTLED, Stop.CONVERGED):
                self.train()

    def plant_bug(self, name: str | None, quiz: bool = False) -> None:
        """Make a mistake in backprop on purpose or, with None, put it right."""
        self.quiz = quiz
        self.edit(bug=name)
        if name:
            self.set_checking(True)

    def end_quiz(self) -> None:
        self.quiz = False

    def undo(self) -> None:
        """Going back past a rebuild brings back the weights that were trained before it."""
        self._go_back(lambda: self._move_to(self.workspace.history.undo(self.workspace.here)))

    def redo(self) -> None:
        self._go_back(lambda: self._move_to(self.workspace.history.redo(self.workspace.here)))

    def _edit(self, changes: Changes) -> None:
        trains = invalidated_by(changes) & (Invalidates.COURSE | Invalidates.RUN)
        setup = self._run.from_here() if trains else self.setup
        self.loading.make(
            "Preparing the data" if setup.is_slow(changes) else None,
            lambda more, progress: setup.edited({**changes, **more}, progress),
            partial(self._take_edit, gesture="threshold" if "threshold" in changes else ""),
        )

    def _take_edit(self, setup: Setup, gesture: str = "") -> None:
        if (setup.experiment, setup.test) == (self.setup.experiment, self.setup.test):
            self._emit(SetupChanged(self.setup))
            return
        self._remember(gesture)
        self.workspace.stay_in_document(setup)
        self._run.adopt(setup)

    def _remember(self, gesture: str) -> None:
        """The many edits of one drag, which share a `gesture`, are undone together."""
        (last, when), now = self._gesture, monotonic()
        if not gesture or gesture != last or now - when > _GESTURE_SECONDS:
            self.workspace.remember()
        self._gesture = gesture, now

    def _go_back(self, command: Callable[[], None]) -> None:
        """It overrules a setup that is being made, and needs the latest copy of every run."""
        if self._agenda.loading:
            self.loading.cancel()
        self._gesture = ("", 0)
        self._agenda.add(command, lambda: self._run.earlier_runs_arrived)

    def _move_to(self, place: Place | Deletion | None) -> None:
        if isinstance(place, Deletion):
            self._bring_back(place)
        elif place:
            run = self.workspace.runs.get(place.run_number)
            if run and run.number != self.workspace.run_number and place.setup.continues(run.setup):
                self._run.resume(run)
            self._run.adopt(place.setup)

    # Training

    def train(self, steps: float = inf) -> None:
        """Run or, with a number of `steps`, take just those."""
        self.when_ready(partial(self._run.train, steps))

    def pause(self) -> None:
        self.when_ready(self._run.pause)

    def reset(self) -> None:
        """Start a new run from the same initial weights."""
        self.when_ready(lambda: self._run.begin(self.setup))

    def rewind(self, moment: Moment | None) -> None:
        """Show an earlier moment or, with None, the present again. The run itself is untouched."""
        self._run.rewind(moment)

    def type_weight(self, place: int, value: float) -> None:
        """Set one weight, by its place in the flat vector of the network in view."""
        self._run.type_weight(place, value)

    def take_step(self, weights: Array, memory: list[Array]) -> None:
        """Apply an update that was worked out elsewhere, with the optimiser's new memory."""
        self._run.overwrite(slice(None), weights, memory)

    def set_speed(self, steps_per_second: float) -> None:
        self._run.set_speed(steps_per_second)

    def set_checking(self, on: bool) -> None:
        self._run.set_checking(on)

    # Earlier runs

    def restore(self, run: Run) -> None:
        """Make a run the current one again, with the settings that trained it."""

        def go_back() -> None:
            if run.number != self.workspace.run_number:
                self.workspace.remember()
                self._run.resume(latest := self.workspace.runs.get(run.number) or run)
                if untried := latest.snapshot.untried:
                    self._run.adopt(self.setup.edited(untried))

        self._go_back(go_back)

    def relabel(self, runs: Iterable[Run], **labels: Any) -> None:
        """Set the `name` of some runs, or whether they are `pinned`."""
        for run in runs:
            self.workspace.relabel(run.number, **labels)
        self._run.run_on_from_pinned()
        self._emit(RunsChanged())

    def delete(self, runs: Iterable[Run]) -> None:
        """Remove runs, except pinned ones and the current one, and offer them back."""
        if gone := [run for run in runs if self.workspace.can_delete(run)]:
            offers = {"Bring back": partial(self._bring_back, self.workspace.delete(gone))}
            self._emit(RunsChanged())
            text = f"Deleted {listed([run.title for run in gone])}."
            self.show_problem(Problem(text, "", offers, "notice"))

    def _bring_back(self, deletion: Deletion) -> None:
        self.workspace.bring_back(deletion)
        self._emit(RunsChanged())
        self.show_problem(None)

    # For those who build on the session

    def when_ready(self, command: Callable[[], object]) -> None:
        """Do something after the commands before it. If one of them fails, it is dropped."""
        self._agenda.add(command)

    def cancel(self, job: Job) -> None:
        if job is self._agenda.loading:
            self.loading.cancel()
        job.cancel()

    def say(self, text: str) -> None:
        self._emit(Said(text))

    def show_problem(self, problem: Problem | None) -> None:
        self._emit(ProblemChanged(problem))

    def report(self, error: BaseException, offers: Offers | None = None) -> None:
        self.show_problem(Problem.of(error, offers))

    # Driving it

    def poll(self, draw: Callable[[], None] = lambda: None) -> None:
        """Pick up what the other threads have left. `draw` is called after any new frame."""
        self._run.take_messages()
        self.jobs.deliver()
        self._agenda.catch_up()
        self.recovery.keep_up()
        with self._run.worker.drawing():
            self._run.take_frame()
            draw()

    def make_safe(self) -> Problem | None:
        """Pause, and wait until all work is on the disk. Gives what stood in the way, if anything.

        This is the one command that waits, and it comes before closing.
        """
        self._agenda.clear()
        self._run.pause()
        failures = len(self.saving.failures)
        self._poll_until(lambda: self._run.all_arrived and not self.saving.busy)
        self._poll_until(lambda: not self.recovery.busy)
        self.workspace.look_at_files()
        self.recovery.write_now()
        self._poll_until(lambda: not self.recovery.busy)
        return next(iter(self.saving.failures[failures:]), self.recovery.failure)

    def close(self) -> None:
        """Stop the threads. Whatever `make_safe` has not put on the disk is lost."""
        self.closed = True
        self._agenda.clear()
        self._run.worker.close()
        self.jobs.close()
        self.recovery.close()

    def _poll_until(self, done: Callable[[], bool]) -> None:
        while not done():
            sleep(0.002)
            self._run.take_messages()
            self.jobs.deliver()
