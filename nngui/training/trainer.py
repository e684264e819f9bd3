"""The training loop. It has no Qt: the window, the command line and the benchmarks share it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network, dropout_masks
from nngui.core.optimisers import OPTIMISERS, flush_tiny
from nngui.core.parameters import Parameters
from nngui.data.datasets.dataset import Dataset
from nngui.errors import InputError
from nngui.memory import reuse_freed_memory
from nngui.settings import Invalidates
from nngui.training.epoch_end import EpochEnd
from nngui.training.executors import executor_for
from nngui.training.experiment import SPECS, Experiment, invalidated_by
from nngui.training.metrics import Score, score_outputs
from nngui.training.minimising import Descent
from nngui.training.plan import make_plan
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import Change, Event, State, Stop
from nngui.training.rehearsal import can_rehearse, rehearsal_rows
from nngui.training.threads import BlasThreads

_LOOK_EVERY = 8
"""Steps between two looks at whether the weights have overflowed."""
_FLUSH_EVERY = 256
"""Steps between two calls of `flush_tiny`."""


class Trainer:
    """One run: it takes steps until it stops or is told to.

    It owns the `State`, and changes it in place. Only one thread may use a trainer: the training
    thread in the window, and otherwise the caller's. Other threads get a `Snapshot`.
    """

    def __init__(
        self,
        experiment: Experiment,
        dataset: Dataset,
        start: Network | State | None = None,
        bugs: tuple[str, ...] = (),
        pretrained: bool = True,
    ) -> None:
        """Start from new weights or from a network's, or carry on from a saved state.

        `bugs` are the planted bugs that the network was trained with, if it is `pretrained`.
        """
        reuse_freed_memory()
        plan = make_plan(experiment, dataset)
        self.state = (
            start
            if isinstance(start, State)
            else State.new(experiment, plan, start, bugs, pretrained)
        )
        self.network = Network(Parameters(plan.sizes, self.state.weights), plan.activations)
        self._clock = perf_counter()
        self._descent: Descent | None = None
        """The descent of L-BFGS or CG that is under way. Dropping it makes SciPy start afresh."""
        self._rows: object = None
        self._blas = BlasThreads(with_scipy=experiment.training.full_batch_method)
        rehearsed = self.state.rehearsal
        self._rehearsal = rehearsed and Trainer(experiment, rehearsal_rows(dataset), rehearsed)
        self._adopt(experiment, dataset)
        if not self.state.history.seen:
            self._record_start()

    def _adopt(self, experiment: Experiment, dataset: Dataset) -> None:
        """Make anew all that follows from the settings and the rows. The state stays."""
        self.experiment, self.dataset, self._settings = experiment, dataset, experiment.training
        plan = self.plan = make_plan(experiment, dataset)
        if self._rows is not dataset.training:
            part = self._rows = dataset.training
            self._x, self._y = (each.astype(plan.dtype, copy=False) for each in (part.x, part.y))
        self._executor = executor_for(plan, self._x, self._y)
        self._blas.change(self._executor.blas_threads, work=plan.batch_size * plan.parameters)
        self._epoch_end = EpochEnd(self.state, self.network, dataset, plan, self._settings)

    def run(self, proceed: Callable[[], bool] = lambda: True) -> None:
        """Train until the run stops, or until `proceed` says no.

        `proceed` is asked before every step. It may block, which is how a run pauses, and it may
        take a snapshot or change a setting meanwhile.
        """
        if not len(self._x):
            raise InputError("There are no rows to train on.", "Open some data, or paint some.")
        state, self._clock = self.state, perf_counter()
        if state.position == 0:
            self._epoch_end.stop_if_due()
        with self._at_work():
            if self._settings.full_batch_method:
                self._minimise(proceed)
            else:
                while not state.stopped and proceed():
                    if not state.stopped:  # An edit during `proceed` may have stopped it.
                        self._step()
        self._count_time()

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        """Borrow threads for as long as the work lasts, however it ends."""
        try:
            with self._blas, np.errstate(all="ignore"):  # Overflow is caught as divergence.
                yield
        finally:
            self._executor.rest()
            if self._rehearsal:
                self._rehearsal._executor.rest()

    def _step(self) -> None:
        """One batch: forward, backward, update."""
        state, plan, network, executor = self.state, self.plan, self.network, self._executor
        first, everything = state.position, len(self._x)
        whole = first == 0 and plan.batch_size == everything  # Then the order makes no difference.
        if not state.steps:
            self._begin_rehearsal()
        if first == 0:
            state.order = np.arange(everything) if whole else state.shuffle.permutation(everything)
        rows = range(everything) if whole else state.order[first : first + plan.batch_size]
        m = len(rows)

        z = executor.backprop(network, rows, dropout_masks(network, plan.dropout, m, state.dropout))
        state.updates += 1
        rule, rate = OPTIMISERS[self._settings.optimizer], plan.rate_at(state.epoch)
        executor.update(rule, state.weights, state.memory, rate, state.updates)

        state.outputs[:, first : first + m] = z
        state.position += m
        state.examples += m
        state.steps += 1
        if state.steps % _LOOK_EVERY == 0:
            self._look_after_weights()
        if self._rehearsal:
            self._rehearsal._keep_up(state.epochs_done)
            if self._rehearsal.state.stopped == Stop.DIVERGED:
                self._end_rehearsal()
        if state.position == everything:
            state.position = 0
            y = np.ascontiguousarray(self._y.take(state.order, 0).T)
            self._end_epoch(score_outputs(state.outputs, y, plan))

    def _begin_rehearsal(self) -> None:
        """Without validation rows, start the second run that says when to stop."""
        if self._settings.epochs is None and can_rehearse(self.dataset) and not self._rehearsal:
            rows = rehearsal_rows(self.dataset)
            self._rehearsal = Trainer(
                self.experiment, rows, self.network, (), self.state.pretrained
            )
            self.state.rehearsal = self._rehearsal.state

    def _keep_up(self, epochs: float) -> None:
        """As a rehearsal, train as far as the real run has come."""
        while not self.state.stopped and self.state.epochs_done < epochs:
            self._step()

    def _end_rehearsal(self) -> None:
        """The run has gone its own way, so only its training cost is left to go by."""
        if self._rehearsal:
            self._rehearsal._executor.rest()
            self._rehearsal = self.state.rehearsal = None
            self._epoch_end.forget_best()

    def _look_after_weights(self) -> None:
        """What is too costly for every step: noticing overflow, averaging and flushing."""
        state = self.state
        if not state.sound():
            self._epoch_end.stop(Stop.DIVERGED)
            return
        if self._settings.epochs is None:
            state.update_average()
        if state.steps % _FLUSH_EVERY == 0:
            for values in (state.weights, state.average, *state.memory):
                flush_tiny(values)

    def _minimise(self, proceed: Callable[[], bool]) -> None:
        """Let SciPy drive. A change to the objective drops its descent, and another begins."""
        state, wanted = self.state, True

        def may_try() -> bool:
            nonlocal wanted
            wanted = proceed()
            return wanted and not state.stopped and self._descent is not None

        def accept(weights: Array, training: Score) -> bool:
            state.weights[:] = weights
            state.steps += 1
            state.examples += len(self._x)
            self._end_epoch(training)
            return not state.stopped

        def may_rehearse() -> bool:
            nonlocal wanted
            wanted = proceed()
            return wanted and self._rehearsal is not None

        while wanted and not state.stopped:
            if not state.steps:  # SciPy cannot take turns, so any rehearsal goes first.
                self._begin_rehearsal()
                if self._rehearsal and not self._rehearsal.state.stopped:
                    self._rehearsal.run(may_rehearse)
                    continue
            self._descent = Descent(self.network, lambda: self._executor, may_try, accept)
            if self._descent.converges(self._settings.optimizer):
                self._epoch_end.stop(Stop.CONVERGED)

    def _record_start(self) -> None:
        with self._blas:
            self._epoch_end.record_start()

    def _end_epoch(self, training: Score) -> None:
        self._count_time()
        self._epoch_end.end_epoch(training, self._executor.output_z)

    def _count_time(self) -> None:
        started, self._clock = self._clock, perf_counter()
        self.state.seconds += self._clock - started

    # What a caller may do between steps

    def discount(self, seconds: float) -> None:
        """Leave out of the training time what was spent paused or checking."""
        self._clock += seconds

    def resume(self) -> None:
        """Allow a stopped run to go on: for as many epochs again, or with new patience."""
        state, epochs = self.state, self._settings.epochs
        if state.stopped and (epochs is None or state.epoch >= state.counted_from + epochs):
            state.counted_from = state.best.progress_epoch = state.epoch
        if state.stopped:
            self._log(Event.TRAINED_ON)
            if self._rehearsal and not self._settings.full_batch_method:
                self._rehearsal.resume()
            else:
                self._end_rehearsal()
        state.stopped = None

    def change(self, experiment: Experiment, dataset: Dataset | None = None) -> None:
        """Take on what may change in mid-run: some settings, and rows painted in or erased."""
        state, old, before = self.state, self.experiment, self.dataset
        changed = {
            name: value
            for name, value in experiment.differences(old).items()
            if SPECS[name].invalidates & Invalidates.COURSE
        }
        invalid = invalidated_by(changed)
        self._executor.rest()
        self._adopt(experiment, dataset or before)
        repainted = self.dataset.training is not before.training and not self.dataset.same_numbers(
            before
        )
        if changed or repainted:
            self._stop_if_overflowed()
        if repainted:
            state.position, state.outputs = 0, np.zeros(self._y.shape[::-1], self.plan.dtype)
            state.start_cost = float(np.nan_to_num(state.start_cost))
            self._log(Event.NEW_ROWS)
        for name, value in changed.items():
            self._log(name, old[name], value)
            state.best.progress_epoch = state.epoch
        if Invalidates.EPOCH_COUNT in invalid:
            state.counted_from = state.averaged = 0
        if repainted or Invalidates.EPOCH_COUNT in invalid or (changed and not state.steps):
            self._end_rehearsal()
        elif self._rehearsal:
            self._rehearsal.change(experiment)
        objective = Invalidates.OBJECTIVE in invalid
        if repainted or objective or Invalidates.GRADIENT in invalid or not state.steps:
            self._descent = None
        if not state.steps:
            self._record_start()
        elif repainted or (
            objective and not (self._epoch_end.stops_by_validation or self._rehearsal)
        ):
            self._epoch_end.forget_best()

    def overwrite(
        self, places: int | slice, values: Array | float, memory: list[Array] | None = None
    ) -> None:
        """Set weights by hand. With the optimiser's new `memory`, it counts as one of its steps."""
        state = self.state
        self._stop_if_overflowed()
        self.resume()
        state.weights[places] = values
        self._end_rehearsal()
        state.best.progress_epoch = state.epoch
        state.averaged = 0
        self._descent = None
        if memory is not None:
            state.memory, state.updates, state.steps = memory, state.updates + 1, state.steps + 1
        self._log(Event.BY_HAND)
        if not state.steps:
            state.initial, state.finite[:] = state.weights.copy(), state.weights
            state.pretrained = False
            self._record_start()

    def _stop_if_overflowed(self) -> None:
        """An edit is meant for the weights that snapshots show, which are the last finite ones."""
        if self.state.overflowed():
            self._epoch_end.stop(Stop.DIVERGED)

    def _log(self, name: str | Event, old: object = None, new: object = None) -> None:
        """Record a change in mid-run. A burst of edits by hand is recorded once."""
        state = self.state
        comes_in_bursts = name in (Event.BY_HAND, Event.NEW_ROWS)
        repeat = comes_in_bursts and state.changes and state.changes[-1].name == name
        if state.steps and not (repeat and state.epoch - state.changes[-1].epoch < 20):
            state.changes += (Change(state.steps, state.epochs_done, name, old, new),)

    def snapshot(self, at_rest: bool = True) -> Snapshot:
        """A copy of the run as it stands. Taking one changes nothing.

        `at_rest`, it also has what is too costly to copy for every frame of a run.
        """
        return Snapshot.of(self.experiment, self.dataset, self.plan, self.state, at_rest)
