"""The training loop. It has no Qt and no thread: window, command line and benchmarks share it."""

from collections.abc import Callable
from time import perf_counter

import numpy as np

from nngui.core.arrays import Array
from nngui.core.minimisers import minimise
from nngui.core.network import NO_DROPOUT, Network, dropout_masks
from nngui.core.optimisers import OPTIMISERS, flush_tiny
from nngui.core.parameters import Parameters
from nngui.data.dataset import Dataset
from nngui.errors import InputError
from nngui.memory import reuse_freed_memory
from nngui.training.experiment import GROUP_OF, Experiment
from nngui.training.metrics import Score, score_of, score_outputs
from nngui.training.plan import make_plan
from nngui.training.referee import Referee
from nngui.training.snapshot import Snapshot
from nngui.training.state import BY_HAND, NEW_ROWS, TRAINED_ON, Change, State, Stop
from nngui.training.team import team_for

_AVERAGE_EVERY = 8
_TIDY_EVERY = 256


class _Interrupted(Exception):
    """Leaves SciPy's minimiser, which has no other way to stop in mid-iteration."""


class Trainer:
    def __init__(
        self, experiment: Experiment, dataset: Dataset, start: Network | State | None = None
    ) -> None:
        """Start from new weights or from a network's, or carry on from a saved state."""
        reuse_freed_memory()
        plan = make_plan(experiment, dataset)
        self.state = start if isinstance(start, State) else State.new(experiment, plan, start)
        self.network = Network(Parameters(plan.sizes, self.state.weights), plan.activations)
        self._clock = perf_counter()
        self._objective = 0  # Counts the changes after which SciPy has to start afresh.
        self._rows: object = None
        self._adopt(experiment, dataset)
        if not self.state.history.seen:
            self._referee.record_start()

    def _adopt(self, experiment: Experiment, dataset: Dataset) -> None:
        self.experiment, self.dataset, self._settings = experiment, dataset, experiment.training
        plan = self.plan = make_plan(experiment, dataset)
        if self._rows is not dataset.training:
            part = self._rows = dataset.training
            self._x, self._y = (each.astype(plan.dtype, copy=False) for each in (part.x, part.y))
        self._team = team_for(plan, self._x, self._y)
        self._team.start()
        self._referee = Referee(self.state, self.network, dataset, plan, self._settings)

    def run(self, proceed: Callable[[], bool] = lambda: True) -> None:
        """Train until the run stops, or until `proceed` says no.

        `proceed` is asked before every step. It may block, which is how a run pauses, and it may
        take a snapshot or change a setting meanwhile.
        """
        if not len(self._x):
            raise InputError("There are no rows to train on.", "Open some data, or paint some.")
        state, self._clock = self.state, perf_counter()
        self._referee.stop_if_due()
        self._team.start()
        try:
            with np.errstate(all="ignore"):  # Overflow is caught as divergence.
                if self._settings.full_batch_method:
                    self._minimise(proceed)
                else:
                    while state.stopped is None and proceed() and state.stopped is None:
                        self._step()
        finally:
            self._team.rest()
        self._count_time()

    def _step(self) -> None:
        """One batch: forward, backward, update."""
        state, plan, network, team = self.state, self.plan, self.network, self._team
        first, everything = state.position, len(self._x)
        whole = first == 0 and plan.batch_size == everything  # Then the order makes no difference.
        if first == 0:
            state.order = np.arange(everything) if whole else state.shuffle.permutation(everything)
        rows = range(everything) if whole else state.order[first : first + plan.batch_size]
        m = len(rows)

        z = team.backprop(network, rows, dropout_masks(network, plan.dropout, m, state.dropout))
        state.updates += 1
        rule, rate = OPTIMISERS[self._settings.optimizer], plan.rate_at(state.epoch)
        team.update(rule, state.weights, state.memory, rate, state.updates)

        state.outputs[:, first : first + m] = z
        state.position += m
        state.examples += m
        state.steps += 1
        if state.steps % _AVERAGE_EVERY == 0:
            self._keep_house()
        if state.position == everything:
            state.position = 0
            y = np.ascontiguousarray(self._y.take(state.order, 0).T)
            self._end_epoch(score_outputs(state.outputs, y, plan))

    def _keep_house(self) -> None:
        state = self.state
        if self._settings.epochs is None:
            state.averaged += 1
            state.average += max(0.05, 4 / (3 + state.averaged)) * (state.weights - state.average)
        if state.steps % _TIDY_EVERY == 0:
            for values in (state.weights, state.average, *state.memory):
                flush_tiny(values)

    def _minimise(self, proceed: Callable[[], bool]) -> None:
        """Let SciPy drive, counting an iteration as an epoch."""
        state, trial, wanted = self.state, self.network.copy(), True
        z, value = state.outputs, np.nan  # At the weights tried last.

        def evaluate_at(weights: Array) -> tuple[float, Array]:
            nonlocal z, value
            trial.parameters.flat[:] = weights
            z = self._team.backprop(trial, range(len(self._x)), NO_DROPOUT)
            value = self._team.rules.objective(trial, z, y)
            return value, self._team.gradient()

        def objective(weights: Array) -> tuple[float, Array]:
            nonlocal wanted
            wanted = proceed()
            if not wanted or state.stopped or minimising != self._objective:
                raise _Interrupted
            self._team.start()  # Again, now that SciPy has brought threads of its own.
            return evaluate_at(weights)

        def on_iteration(weights: Array) -> None:
            if not np.array_equal(weights, trial.parameters.flat):
                evaluate_at(weights)
            state.weights[:] = weights
            state.steps += 1
            state.examples += len(self._x)
            cost = value - self.plan.penalty.total(trial.parameters.weights)
            self._end_epoch(Score(cost, score_of(z, y, self.plan)))
            if state.stopped:
                raise _Interrupted

        while wanted and state.stopped is None:
            minimising, y = self._objective, np.ascontiguousarray(self._y.T)
            try:
                minimise(self._settings.optimizer, objective, state.weights.copy(), on_iteration)
            except _Interrupted:
                continue
            self._referee.stop(Stop.CONVERGED)

    def _end_epoch(self, training: Score) -> None:
        self._count_time()
        self._referee.end_epoch(training, self._team.output_z)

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
            self._log(TRAINED_ON)
        state.stopped = None

    def change(self, experiment: Experiment, dataset: Dataset | None = None) -> None:
        """Take on what may change in mid-run: some settings, and rows painted in or erased."""
        state, old, before = self.state, self.experiment, self.dataset
        changed = {
            n: v for n, v in experiment.differences(old).items() if GROUP_OF[n] == "training"
        }
        self._team.rest()
        self._adopt(experiment, dataset or before)
        repainted = self.dataset.training is not before.training
        if repainted:
            state.position, state.outputs = 0, np.zeros(self._y.shape[::-1], self.plan.dtype)
            state.start_cost = float(np.nan_to_num(state.start_cost))
            self._log(NEW_ROWS)
        for name, value in changed.items():
            self._log(name, old[name], value)
            state.best.progress_epoch = state.epoch
        if "epochs" in changed:
            state.counted_from = state.averaged = 0
        penalty = changed.keys() & {"l1", "l2"}
        self._objective += bool(repainted or penalty or "bug" in changed)
        if not state.steps:
            self._referee.record_start()
        elif repainted or (penalty and not len(self.dataset.validation)):
            self._referee.forget_best()

    def overwrite(
        self, places: int | slice, values: Array | float, memory: list[Array] | None = None
    ) -> None:
        """Set weights by hand. With the optimiser's new `memory`, it counts as one of its steps."""
        state = self.state
        state.weights[places] = values
        state.stopped, state.averaged = None, 0
        self._objective += 1
        if memory is not None:
            state.memory, state.updates, state.steps = memory, state.updates + 1, state.steps + 1
        self._log(BY_HAND)
        if not state.steps:
            state.initial, state.finite[:] = state.weights.copy(), state.weights
            self._referee.record_start()

    def _log(self, name: str, old: object = None, new: object = None) -> None:
        state = self.state
        repeat = name in (BY_HAND, NEW_ROWS) and state.changes and state.changes[-1].name == name
        if state.steps and not (repeat and state.epoch - state.changes[-1].epoch < 20):
            state.changes += (Change(state.steps, state.epochs_done, name, old, new),)

    def snapshot(self, at_rest: bool = True) -> Snapshot:
        """`at_rest`, it also has what is too costly to copy for every frame of a run."""
        if self.state.position and not self._referee.sound():
            self._referee.stop(Stop.DIVERGED)  # The end of the epoch would find the same.
        at_rest = at_rest or self.state.stopped is not None
        return Snapshot.of(self.experiment, self.dataset, self.plan, self.state, at_rest)
