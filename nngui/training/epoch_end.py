"""What happens at the end of an epoch: scoring it, recording it, and deciding whether to stop."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nngui.core.network import Network, output_z
from nngui.data.datasets.dataset import Dataset
from nngui.training.metrics import NO_SCORE, Outputs, Score, evaluate, row_costs, score_outputs
from nngui.training.plan import Plan
from nngui.training.records.history import COLUMNS, History
from nngui.training.records.state import State, Stop
from nngui.training.records.timeline import Timeline
from nngui.training.settings import TrainingSettings
from nngui.training.stopping import FEWEST_JUDGES, Best, steady_cost

_EXAMPLES_TO_GET_GOING = 100_000


@dataclass
class EpochEnd:
    """Scores each epoch, keeps the best weights, and says when the run stops.

    A trainer owns it and calls it on the trainer's thread. All that it finds goes into their shared
    `state`, so a new one can take over whenever a setting changes.
    """

    state: State
    network: Network
    dataset: Dataset
    plan: Plan
    settings: TrainingSettings

    @property
    def stops_by_validation(self) -> bool:
        """Whether the validation rows say when to stop."""
        return len(self.dataset.validation) >= FEWEST_JUDGES

    def record_start(self) -> None:
        """Epoch 0, with the training rows sampled: like later figures, it is an estimate."""
        state, part = self.state, self.dataset.training
        state.history, state.timeline = History(), Timeline()
        state.best = Best(state.weights.copy())
        with np.errstate(all="ignore"):
            sample = part.take(slice(None, None, 1 + len(part) // 1000))
            training = evaluate(self.network, sample, self.plan)
            state.start_cost = training.cost
            validation, steady = self._validate(self.network, output_z)
            self._record(training, validation)
            if state.pretrained:  # Random weights can only be the best by a fluke.
                self._keep_if_best(training, steady, output_z)

    def end_epoch(self, training: Score, outputs: Outputs) -> None:
        """`training` scores the outputs that the epoch's batches gave along the way."""
        state = self.state
        validation, steady = self._validate(self.network, outputs)
        exploded = not training.cost < 1e6 * (1 + state.start_cost) or steady == np.inf
        if exploded or not state.sound():
            self.stop(Stop.DIVERGED)
            return
        state.epoch += 1
        state.finite[:] = state.weights
        self._record(training, validation)
        self._keep_if_best(training, steady, outputs)
        if self._is_on_first_plateau(training):
            state.best.progress_epoch = state.epoch
        self.stop_if_due()

    def _is_on_first_plateau(self, training: Score) -> bool:
        """Whether it has yet to learn anything. On XOR, sigmoids take thousands of steps to."""
        settings = self.settings
        automatic = settings.epochs is None and settings.patience is None
        early = automatic and self.state.examples < _EXAMPLES_TO_GET_GOING
        return early and training.cost > 0.8 * self._cost_of_one_answer

    @cached_property
    def _cost_of_one_answer(self) -> float:
        """The training cost of giving the mean target, whatever the input."""
        y, output = self.dataset.training.y.T, self.plan.activations[-1]
        z = y.mean(axis=1, keepdims=True, dtype=np.float64)
        if output != "linear":
            share = z.clip(1e-9, 1 - 1e-9)
            z = np.log(share if output == "softmax" else share / (1 - share))
        return float(row_costs(np.broadcast_to(z, y.shape), y, self.plan).mean())

    def _validate(self, network: Network, outputs: Outputs) -> tuple[Score, float]:
        """The score on the validation rows, and their `steady_cost`."""
        if not len(part := self.dataset.validation):
            return NO_SCORE, np.nan
        z, y = outputs(network, part.x.T), np.ascontiguousarray(part.y.T)
        costs = row_costs(z, y, self.plan)
        steady = (
            steady_cost(costs, bool(self.dataset.classes)) if self.stops_by_validation else np.nan
        )
        return score_outputs(z, y, self.plan, costs), steady

    def _record(self, training: Score, validation: Score) -> None:
        state = self.state
        state.history.add(state.epoch, state.seconds, *training, *validation)
        state.timeline.record(state.epoch, state.weights)

    def _keep_if_best(self, training: Score, steady: float, outputs: Outputs) -> None:
        """Best is by the rehearsal, or the validation rows, or else by the training cost."""
        state, few = self.state, len(self.dataset.validation) < 30
        if state.rehearsal and not self.settings.full_batch_method:
            if (best := state.rehearsal.best).epoch == state.epoch:
                weights = state.average if best.averaged and state.averaged else state.weights
                state.best = Best(weights.copy(), epoch=state.epoch, averaged=best.averaged)
        elif not self.stops_by_validation:
            penalty = self.plan.penalty.total(self.network.parameters.weights)
            state.best.offer(state.weights, training.cost + penalty, state.epoch)
        elif few and state.steps < 30 and not self.settings.full_batch_method:
            state.best.progress_epoch = state.epoch  # So few rows can favour raw weights by luck.
        else:
            state.best.offer(state.weights, steady, state.epoch)
            if self.settings.epochs is None and state.averaged:
                _, averaged = self._validate(self.network.with_flat(state.average), outputs)
                state.best.offer(state.average, averaged, state.epoch, averaged=True)

    def stop_if_due(self) -> None:
        """Stop after the set number of epochs, or else when there is no more progress."""
        state, epochs = self.state, self.settings.epochs
        if state.stopped:
            return
        if epochs is not None:
            due = state.epoch >= state.counted_from + epochs
        elif state.rehearsal and self.settings.full_batch_method:
            cost = state.history.table()[-1, COLUMNS.index("train_cost")]
            close_enough = state.epoch > 0 and cost <= _best_training_cost(state.rehearsal)
            due = close_enough or state.best.stale(state.epoch, self.plan.patience)
        elif state.rehearsal:
            due = bool(state.rehearsal.stopped) and state.epoch >= state.rehearsal.best.epoch
        else:
            due = state.best.stale(state.epoch, self.plan.patience)
        if due:
            self.stop(Stop.SETTLED if epochs is None else Stop.EPOCHS)

    def stop(self, reason: Stop) -> None:
        """Stop. A settled run goes back to its best weights, a diverged one to its last finite."""
        state = self.state
        judged = self.stops_by_validation and state.best.cost < np.inf
        if reason == Stop.CONVERGED and self.settings.epochs is None and judged:
            reason = Stop.SETTLED
        state.stopped = reason
        if reason in (Stop.SETTLED, Stop.DIVERGED):
            state.weights[:] = state.best.weights if reason == Stop.SETTLED else state.finite
            state.finite[:] = state.weights
            state.position = state.updates = state.averaged = 0
            for memory in state.memory:
                memory[:] = 0

    def forget_best(self) -> None:
        """The objective or the rows have changed, so earlier costs no longer compare."""
        state = self.state
        fresh = Best(state.weights.copy(), epoch=state.epoch, progress_epoch=state.epoch)
        if state.stopped == Stop.SETTLED:  # The weights are still those of that epoch.
            fresh.epoch, fresh.averaged = state.best.epoch, state.best.averaged
        state.best = fresh


def _best_training_cost(rehearsal: State) -> float:
    """How closely a rehearsal fitted its training rows when it did best on the others."""
    table = rehearsal.history.table()
    return float(
        table[np.abs(table[:, 0] - rehearsal.best.epoch).argmin(), COLUMNS.index("train_cost")]
    )
