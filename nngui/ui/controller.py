"""The training thread. It takes commands, and leaves its latest frame for the window to pick up.

It touches nothing of Qt and sends no signals, and the window never waits for it.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from math import inf
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import perf_counter, sleep

from nngui.analysis.health import hint
from nngui.analysis.monitor import Monitor
from nngui.core.arrays import Array
from nngui.errors import Cancelled
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.timeline import Moment
from nngui.training.trainer import Trainer
from nngui.ui.frame import Frame
from nngui.ui.pace import Pace
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup

_SMALL = 1_000_000  # Multiplications in a forward pass.
_SLICE = 0.008  # Seconds of work between two looks at the commands.


@dataclass
class _Job:
    generation: int
    number: int
    setup: Setup
    trainer: Trainer
    monitor: Monitor
    snapshot: Snapshot | None = None
    """Of the present state, once someone has needed it."""
    moment: Moment | None = None
    """Where it is rewound to."""
    hint: str = ""
    hint_due: float = 0
    checked: bool = False
    kept: bool = True

    def as_run(self) -> Run:
        """A stopped run's snapshot has exact scores, which are worth not working out twice."""
        final = self.snapshot and self.snapshot.stopped and self.trainer.state.stopped
        return Run.of(self.number, self.setup, self.trainer, self.snapshot if final else None)


class Controller:
    """Public methods are for the window's thread, and private ones run on the worker."""

    def __init__(self) -> None:
        self.generation = 0
        self.events: deque[Run | Exception | Callable[[], None]] = deque()
        """Runs to keep, errors, and answers to hand over."""
        self._commands: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._sent = self._served = self._at_rest = self._captured = 0
        self._frames: deque[Frame] = deque(maxlen=1)
        self._job: _Job | None = None
        self._closing = self._checking = False
        self._last_step: float = 0  # Training goes on until this step: 0 at rest, or infinity.
        self._pace = Pace()
        self._next_look = 0.0
        self._allowed: float = 0  # The step up to which the pace lets training run unchecked.
        self._not_drawing = Event()
        self._not_drawing.set()
        self._thread = Thread(target=self._work, name="nngui-training", daemon=True)
        self._thread.start()

    # Commands

    def begin(
        self, number: int, setup: Setup, make: Callable[[], Trainer], put_by: Callable[[], None]
    ) -> None:
        """Put the present run by, and make ready another. `put_by` follows the run in `events`."""
        generation = self.generation = self.generation + 1

        def command() -> None:
            try:
                self._keep()
            finally:
                self.events.append(put_by)
            self._job, self._last_step = None, 0
            self._job = _Job(
                generation, number, setup, make(), Monitor(len(setup.plan.activations))
            )

        self._send(command)

    def change(self, setup: Setup) -> None:
        def command(job: _Job) -> None:
            job.setup, job.snapshot = setup, None
            job.checked = job.kept = False
            job.trainer.change(setup.experiment, setup.dataset)
            job.monitor.rest()

        self._send_to_job(command)

    def overwrite(
        self, places: int | slice, values: Array | float, memory: list[Array] | None
    ) -> None:
        def command(job: _Job) -> None:
            job.trainer.overwrite(places, values, memory)
            job.checked = job.kept = False

        self._send_to_job(command)

    def renumber(self, number: int) -> None:
        self._send_to_job(lambda job: setattr(job, "number", number))

    def rewind(self, moment: Moment | None) -> None:
        def command(job: _Job) -> None:
            job.moment, job.snapshot, job.checked, self._last_step = moment, None, False, 0

        self._send_to_job(command)

    def train(self, steps: float = inf) -> None:
        def command(job: _Job) -> None:
            job.trainer.resume()
            done = job.trainer.state.steps
            self._last_step = (
                max(done, self._last_step) if self._last_step < inf else done
            ) + steps
            self._pace.restart()
            job.snapshot = None

        self._send_to_job(command)

    def pause(self) -> None:
        self._send(lambda: setattr(self, "_last_step", 0))

    def set_speed(self, steps_per_second: float) -> None:
        self._send(lambda: setattr(self, "_pace", Pace(steps_per_second)))

    def set_checking(self, on: bool) -> None:
        self._send(lambda: setattr(self, "_checking", on))
        self._send_to_job(lambda job: job.monitor.rest())

    def capture(self, receive: Callable[[Run], None]) -> None:
        """Have a copy of the whole run as it stands, without stopping it."""
        self._send_to_job(lambda job: self.events.append(partial(receive, job.as_run())))
        self._captured = self._sent

    def close(self) -> None:
        """A slow step is waited out only if a capture, and so someone's work, depends on it."""
        self._closing = True
        self._send(lambda: None)
        self._thread.join(120 if self._served < self._captured else 0.8)

    @contextmanager
    def drawing(self) -> Iterator[None]:
        """While the window draws, a small network's training stands aside.

        Each of its tiny NumPy calls offers up the interpreter, as each drawing call does, and
        passing it to and fro costs more than taking turns. A large network trains on meanwhile.
        """
        self._not_drawing.clear()
        self._next_look = 0
        try:
            yield
        finally:
            self._not_drawing.set()

    def take_frame(self) -> Frame | None:
        """The newest frame, once. Taking it is what asks for another."""
        with suppress(IndexError):
            frame = self._frames.pop()
            return frame if frame.generation == self.generation else None
        return None

    @property
    def answered(self) -> bool:
        """Every command has been carried out."""
        return self._served == self._sent

    @property
    def idle(self) -> bool:
        """Nothing more will come until the next command."""
        return self._at_rest == self._sent and not self._frames and not self.events

    def _send(self, command: Callable[[], None]) -> None:
        self._sent += 1
        self._commands.put(command)
        self._next_look = 0

    def _send_to_job(self, command: Callable[[_Job], None]) -> None:
        self._send(lambda: command(self._job) if self._job else None)

    # The worker

    def _work(self) -> None:
        failures = 0
        while not self._closing:
            try:
                if failures > 1:  # Even resting fails, so only a new command can help.
                    self._at_rest, failures = self._served, 0
                    self._serve(None)
                self._attend()
                failures = 0
                if (job := self._job) and not self._closing:
                    job.trainer.run(self._proceed)
            except Exception as error:
                self._last_step, self._checking, failures = 0, False, failures + 1
                self.events.append(error)
        self._serve(0)  # A last capture may be waiting.

    def _proceed(self) -> bool:
        """The trainer asks this before every step, so the usual answer has to be quick."""
        job, now = self._job, perf_counter()
        assert job is not None
        if now < self._next_look and job.trainer.state.steps < self._allowed:
            return True
        self._attend()
        job.trainer.discount(perf_counter() - now)
        return self._job is job and not self._closing

    def _attend(self) -> None:
        """Serve commands, check and publish. Return when there is a step to take."""
        wait: float | None = 0
        while True:
            served = self._serve(wait)
            job = self._job
            if self._closing:
                return
            if job and job.snapshot and job.snapshot.steps != job.trainer.state.steps:
                job.snapshot = None
            if job is None or not self._running(job):
                wait = None if job is None or self._rest(job) else 0
                self._at_rest = self._served if wait is None else self._at_rest
                continue
            job.checked = job.kept = False
            if self._checking and job.monitor.due():
                self._check(job, training=True)
            if served or not self._frames:
                self._publish(job)
            wait = min(self._pace.delay, 0.02)
            if wait <= 0:
                self._allow_steps(job)
                return

    def _serve(self, wait: float | None) -> bool:
        """Carry out the commands that are waiting, or that come within `wait` seconds."""
        before = self._served
        with suppress(Empty):
            while True:
                command = self._commands.get(wait != 0, wait)
                wait = 0
                try:
                    command()
                finally:
                    self._served += 1
        return self._served != before

    def _running(self, job: _Job) -> bool:
        state = job.trainer.state
        if state.stopped or state.steps >= self._last_step or not len(job.setup.dataset.training):
            self._last_step = 0
        return self._last_step > 0

    def _allow_steps(self, job: _Job) -> None:
        """Allow the next few steps, and let the window have the interpreter for a moment."""
        plan = job.trainer.plan
        if plan.parameters * plan.batch_size < _SMALL and not self._not_drawing.is_set():
            self._not_drawing.wait(0.05)
        else:
            sleep(5e-5)  # A loop of tiny NumPy calls would otherwise starve the other thread.
        self._next_look, self._allowed = perf_counter() + _SLICE, self._last_step
        if self._last_step == inf:
            self._allowed = job.trainer.state.steps + self._pace.grant(plan)

    def _rest(self, job: _Job) -> bool:
        """Do what is left to do when training is not running. False if a command cut it short."""
        if not job.kept:
            job.snapshot = None
        self._publish(job)
        self._keep()
        job.monitor.rest()
        if self._checking and not job.checked and len(job.setup.dataset.training):
            job.checked = self._check(job, training=False)
            self._publish(job)
            return job.checked
        return True

    def _check(self, job: _Job, training: bool) -> bool:
        def progress(share: float) -> None:
            if not self._commands.empty():
                raise Cancelled
            if perf_counter() > self._next_look:
                sleep(5e-5)
                self._next_look = perf_counter() + _SLICE

        with suppress(Cancelled):
            job.monitor.check(self._snapshot(job), training, progress)
            return True
        return False

    def _snapshot(self, job: _Job) -> Snapshot:
        if job.snapshot is None:
            snapshot = job.trainer.snapshot(at_rest=not self._running(job) or self._last_step < inf)
            job.snapshot = snapshot.at(job.moment) if job.moment else snapshot
            now = perf_counter()
            if now > job.hint_due or not self._running(job):
                job.hint = hint(job.snapshot)
                job.hint_due = now + max(1, 100 * (perf_counter() - now))
        return job.snapshot

    def _publish(self, job: _Job) -> None:
        snapshot = self._snapshot(job)
        running = self._running(job) and self._last_step == inf
        findings = job.monitor.findings if self._checking else None
        self._frames.append(
            Frame(job.generation, job.setup, snapshot, running, self._checking, findings, job.hint)
        )

    def _keep(self) -> None:
        job = self._job
        if job and not job.kept and job.trainer.state.steps:
            self.events.append(job.as_run())
        if job:
            job.kept = True
