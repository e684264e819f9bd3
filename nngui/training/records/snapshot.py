"""One moment of a run. It owns its arrays, so another thread can draw it at leisure."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.core.parameters import Parameters
from nngui.data.datasets.dataset import Dataset, PartName
from nngui.training.experiment import SPECS, Experiment
from nngui.training.metrics import Score, evaluate, final_scores, scores_by_target
from nngui.training.model import Model
from nngui.training.plan import Plan
from nngui.training.records.history import COLUMNS
from nngui.training.records.state import Change, State, Stop
from nngui.training.records.timeline import Moment
from nngui.training.threads import BlasThreads


def _scores_in(row: Array) -> tuple[Score, Score]:
    _epoch, _seconds, train_cost, train_score, validation_cost, validation_score = row
    return Score(train_cost, train_score), Score(validation_cost, validation_score)


def _as_diverged(state: State) -> State:
    """Overflowed weights are never shown. This is where the trainer will be once it notices."""
    memory = [np.zeros_like(each) for each in state.memory]
    return replace(
        state, weights=state.finite, memory=memory, position=0, updates=0, stopped=Stop.DIVERGED
    )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that can be seen of a run at one moment: its weights, scores and history.

    The trainer makes it on its own thread, and then it belongs to whoever receives it. Nothing in
    it changes afterwards, so any thread may read it while training goes on.
    """

    experiment: Experiment
    dataset: Dataset
    plan: Plan
    network: Network
    initial: Array
    """The weights that the run started from."""
    epoch: int
    position: float
    """How far the run has come, in epochs: 2.5 is half way through the third."""
    steps: int
    examples: int
    seconds: float
    history: Array
    """A row for each recorded epoch, with the `COLUMNS` of history.py."""
    changes: tuple[Change, ...]
    inherited_bugs: tuple[str, ...]
    stopped: Stop | None
    kept: tuple[int, bool] | None
    """After an automatic stop: the epoch of the weights kept, and whether they are averaged."""
    latest: tuple[Score, Score]
    """The training and validation scores, as of the last epoch or for the weights kept."""
    moments: tuple[Moment, ...]
    """Earlier weights, to rewind to."""
    memory: tuple[Array, ...]
    """The optimiser's memory after `updates` steps, such as Adam's two moments. Empty mid-run."""
    updates: int
    rewound: bool = False

    @classmethod
    def of(
        cls, experiment: Experiment, dataset: Dataset, plan: Plan, state: State, at_rest: bool
    ) -> "Snapshot":
        """Copy what there is to see of a state, which is left exactly as it is."""
        if state.overflowed():
            state = _as_diverged(state)
        at_rest = at_rest or state.stopped is not None
        history, best = state.history.table(), state.best
        network = Network(Parameters(plan.sizes, state.weights.copy()), plan.activations)
        snapshot = cls(
            experiment,
            dataset,
            plan,
            network,
            initial=state.initial,
            epoch=state.epoch,
            position=state.epochs_done,
            steps=state.steps,
            examples=state.examples,
            seconds=state.seconds,
            history=history,
            changes=state.changes,
            inherited_bugs=state.inherited_bugs,
            stopped=state.stopped,
            kept=(best.epoch, best.averaged) if state.stopped == Stop.SETTLED else None,
            latest=_scores_in(history[-1]),
            moments=state.timeline.with_best(Moment(best.epoch, best.weights, best=True)),
            memory=tuple(each.copy() for each in state.memory) if at_rest else (),
            updates=state.updates,
        )
        quick = at_rest and snapshot._quick_to_score
        return snapshot._scored() if state.stopped or quick else snapshot

    @property
    def _quick_to_score(self) -> bool:
        """Whether exact figures would not keep a pause or a rewind waiting."""
        return len(self.dataset.table) * self.plan.parameters < 2e8

    def _scored(self) -> "Snapshot":
        with BlasThreads(self.plan.threads), np.errstate(all="ignore"):
            training, validation = (
                evaluate(self.network, part, self.plan)
                for part in (self.dataset.training, self.dataset.validation)
            )
        return replace(self, latest=(training, validation))

    def at(self, moment: Moment) -> "Snapshot":
        """The run as it was, with its whole history still in view and no optimiser memory."""
        row = self.history[np.abs(self.curve("epoch") - moment.epoch).argmin()]
        rewound = replace(
            self,
            network=self.network.with_flat(moment.weights),
            epoch=moment.epoch,
            position=moment.epoch,
            stopped=None,
            kept=None,
            latest=_scores_in(row),
            memory=tuple(map(np.zeros_like, self.memory)),
            updates=0,
            rewound=True,
        )
        return rewound._scored() if self._quick_to_score else rewound

    @property
    def headline(self) -> tuple[PartName, float]:
        """The rows to quote a score from, and that score."""
        training, validation = self.latest
        if len(self.dataset.validation):
            return PartName.VALIDATION, validation.score
        return PartName.TRAINING, training.score

    def curve(self, name: str) -> Array:
        """One column of the history, such as `train_cost`."""
        return self.history[:, COLUMNS.index(name)]

    def scores(self) -> dict[str, float | None]:
        with BlasThreads(self.plan.threads):
            return final_scores(self.network, self.dataset, self.plan)

    def summary(self) -> dict[str, Any]:
        """What `--json` says of a run."""
        about: dict[str, Any] = {
            "stopped": self.stopped,
            "layers": self.plan.sizes,
            "doubts": self.dataset.doubts,
        }
        about |= {
            f"{name.key}_score_by_target": scores
            for name in PartName
            if (scores := scores_by_target(self.network, self.dataset, self.dataset.part(name)))
        }
        return {"epochs": self.epoch, "seconds": self.seconds, **self.scores(), **about}

    @property
    def bugs(self) -> list[str]:
        """The planted bugs that are on, or that were at any time in the making of these weights."""
        earlier = (each.old for each in self.changes if each.name == "bug")
        return list(
            dict.fromkeys(
                filter(None, [*self.inherited_bugs, *earlier, self.experiment.training.bug])
            )
        )

    def values_used(self, name: str) -> list[Any]:
        """The values of a setting under which steps were taken, in order."""
        changes = [each for each in self.changes if each.name == name]
        ends = [*(each.step for each in changes), self.steps]
        values = [*(each.old for each in changes), self.experiment[name]]
        stretches = zip(values, [-1, *ends], ends, strict=False)
        return [value for value, start, end in stretches if end > start]

    @property
    def untried(self) -> dict[str, Any]:
        """The settings changed since the last step, each with the value that the run had."""
        latest = {each.name for each in self.changes if each.step == self.steps}
        return {name: self.values_used(name)[-1] for name in SPECS if name in latest}

    def model(self) -> Model:
        return Model(self.network, self.dataset.encoding, self.plan.threshold)

    @property
    def outcome(self) -> str:
        """Why the run stopped, and which weights it is left with."""
        if self.stopped == Stop.DIVERGED:
            scaling = ", and set scaling to auto" if self.experiment.data.scale == "none" else ""
            return (
                f"Training diverged: the cost blew up after epoch {self.epoch:,}, so the last "
                f"finite weights were kept. Lower the learning rate{scaling}."
            )
        if self.kept:
            epoch, averaged = self.kept
            return (
                f"Stopped by itself at epoch {self.epoch:,} and kept the best weights: "
                f"{'an average of those up to' if averaged else 'those of'} epoch {epoch:,}."
            )
        if self.stopped == Stop.CONVERGED:
            return f"Converged after {self.epoch:,} iterations: no step lowers the cost further."
        return f"Finished epoch {self.epoch:,} and kept the last weights." if self.stopped else ""
