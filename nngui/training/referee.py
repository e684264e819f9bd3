"""What happens at the end of an epoch: scoring it, recording it, and deciding whether to stop."""

from dataclasses import dataclass, replace

import numpy as np

from nngui.core.network import Network, output_z
from nngui.data.dataset import Dataset
from nngui.training.history import History
from nngui.training.metrics import Outputs, Score, evaluate
from nngui.training.plan import Plan
from nngui.training.settings import TrainingSettings
from nngui.training.state import State, Stop
from nngui.training.stopping import Best
from nngui.training.timeline import Timeline


@dataclass
class Referee:
    state: State
    network: Network
    dataset: Dataset
    plan: Plan
    settings: TrainingSettings

    def record_start(self) -> None:
        """Epoch 0, with the training rows sampled: like later figures, it is an estimate."""
        state, part = self.state, self.dataset.training
        state.history, state.timeline = History(), Timeline()
        state.best = Best(state.weights.copy())
        few = slice(None, None, 1 + len(part) // 1000)
        sample = replace(part, rows=part.rows[few], x=part.x[few], y=part.y[few])
        with np.errstate(all="ignore"):
            training = evaluate(self.network, sample, self.plan)
            state.start_cost = training.cost
            self._record(
                training, evaluate(self.network, self.dataset.validation, self.plan), output_z
            )

    def end_epoch(self, training: Score, outputs: Outputs) -> None:
        """`training` scores the outputs that the epoch's batches gave along the way."""
        state = self.state
        validation = evaluate(self.network, self.dataset.validation, self.plan, outputs)
        exploded = not training.cost < 1e6 * (1 + state.start_cost) or validation.cost == np.inf
        if exploded or not self.sound():
            self.stop(Stop.DIVERGED)
            return
        state.epoch += 1
        state.finite[:] = state.weights
        self._record(training, validation, outputs)
        self.stop_if_due()

    def sound(self) -> bool:
        weights = self.state.weights
        return bool(weights.dot(weights) < 1e24)

    def _record(self, training: Score, validation: Score, outputs: Outputs) -> None:
        state, held_out = self.state, self.dataset.validation
        state.history.add(state.epoch, state.seconds, *training, *validation)
        state.timeline.record(state.epoch, state.weights)
        if not len(held_out):
            penalty = self.plan.penalty.total(self.network.parameters.weights)
            state.best.offer(state.weights, training.cost + penalty, state.epoch)
        elif len(held_out) < 30 and state.steps < 30 and not self.settings.full_batch_method:
            state.best.progress_epoch = state.epoch  # So few rows can favour raw weights by luck.
        else:
            state.best.offer(state.weights, validation.cost, state.epoch)
            if self.settings.epochs is None and state.averaged:
                averaged = evaluate(
                    self.network.with_flat(state.average), held_out, self.plan, outputs
                )
                state.best.offer(state.average, averaged.cost, state.epoch, averaged=True)

    def stop_if_due(self) -> None:
        state, epochs = self.state, self.settings.epochs
        if state.stopped:
            return
        if epochs is not None and state.epoch >= state.counted_from + epochs:
            self.stop(Stop.EPOCHS)
        elif epochs is None and state.best.stale(state.epoch, self.plan.patience):
            self.stop(Stop.SETTLED)

    def stop(self, reason: Stop) -> None:
        state = self.state
        if (
            reason == Stop.CONVERGED
            and self.settings.epochs is None
            and len(self.dataset.validation)
        ):
            reason = Stop.SETTLED
        state.stopped = reason
        if reason in (Stop.SETTLED, Stop.DIVERGED):
            state.weights[:] = state.best.weights if reason == Stop.SETTLED else state.finite
            state.finite[:] = state.weights
            state.position = state.updates = state.averaged = 0
            for memory in state.memory:
                memory[:] = 0

    def forget_best(self) -> None:
        """The yardstick has changed, so earlier costs no longer compare."""
        state = self.state
        fresh = Best(state.weights.copy(), epoch=state.epoch, progress_epoch=state.epoch)
        if state.stopped == Stop.SETTLED:  # The weights are still those of that epoch.
            fresh.epoch, fresh.averaged = state.best.epoch, state.best.averaged
        state.best = fresh
