"""Everything that a trainer knows, as plain data that can be copied, saved and resumed."""

from copy import deepcopy
from dataclasses import dataclass, field
from enum import Enum, StrEnum
from typing import Any, NamedTuple

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.core.optimisers import OPTIMISERS
from nngui.training.experiment import Experiment
from nngui.training.plan import Plan, Stream
from nngui.training.records.history import History
from nngui.training.records.timeline import Timeline
from nngui.training.stopping import Best


class Stop(StrEnum):
    """Why a run stopped. The values are those that saved files and --json use."""

    EPOCHS = "epochs"
    """It has done the number of epochs that was set."""
    SETTLED = "settled"
    """It no longer improved, and went back to its best weights."""
    CONVERGED = "converged"
    """L-BFGS or CG found no step that lowers the cost."""
    DIVERGED = "diverged"
    """The cost or the weights blew up, and it went back to the last finite weights."""


class Event(Enum):
    """What can be done to a run besides changing a setting. The values are only for showing."""

    BY_HAND = "weights set by hand"
    NEW_ROWS = "points painted or erased"
    TRAINED_ON = "trained on"


class Change(NamedTuple):
    """A setting that changed in mid-run, from `old` to `new`, or else an `Event`."""

    step: int
    epoch: float
    name: str | Event
    old: Any
    new: Any


@dataclass
class State:
    """The weights of a run, and all else that it needs to carry on exactly where it is.

    A trainer owns it and changes it in place, on the trainer's thread. Whoever wants to keep it,
    as a `Run` does, takes a `copy` between two steps.
    """

    weights: Array
    """The flat vector of weights and biases that training changes in place."""
    initial: Array
    """The weights that the run started from."""
    finite: Array
    """The weights at the end of the last sound epoch, to go back to if training diverges."""
    average: Array
    """A running average of the weights, which often does better than the latest ones."""
    best: Best
    memory: list[Array]
    """The optimiser's memory, such as Adam's two moments."""
    shuffle: np.random.Generator
    """The random stream that orders the rows. `dropout` is the one that silences units."""
    dropout: np.random.Generator
    order: Array
    """This epoch's order of the training rows, of which `position` are done."""
    outputs: Array
    """The output layer's z for those rows, from which the epoch's running cost comes."""
    position: int = 0
    epoch: int = 0
    steps: int = 0
    updates: int = 0
    """Steps since the optimiser's memory was cleared."""
    averaged: int = 0
    """How many sets of weights have gone into `average`."""
    examples: int = 0
    """How many rows have been trained on, counting each again in every epoch."""
    seconds: float = 0.0
    counted_from: int = 0
    """The epoch from which a set number of epochs is counted."""
    start_cost: float = 0.0
    """The training cost before the first step, against which divergence is judged."""
    stopped: Stop | None = None
    history: History = field(default_factory=History)
    timeline: Timeline = field(default_factory=Timeline)
    changes: tuple[Change, ...] = ()
    inherited_bugs: tuple[str, ...] = ()
    """Planted bugs that had a hand in the initial weights."""
    pretrained: bool = False
    """The initial weights come from earlier training, and so may turn out to be the best."""
    rehearsal: "State | None" = None
    """The state of the run which tells this one when to stop. See `training/rehearsal.py`."""

    @classmethod
    def new(
        cls,
        experiment: Experiment,
        plan: Plan,
        start: Network | None,
        bugs: tuple[str, ...],
        pretrained: bool,
    ) -> "State":
        weights = (start or plan.new_network(experiment)).parameters.flat.astype(plan.dtype)
        optimiser = OPTIMISERS.get(experiment.training.optimizer)
        return cls(
            weights,
            initial=weights.copy(),
            finite=weights.copy(),
            average=weights.copy(),
            best=Best(weights.copy()),
            memory=[np.zeros_like(weights) for _ in range(optimiser.memories if optimiser else 0)],
            shuffle=Stream.SHUFFLE.of(experiment),
            dropout=Stream.DROPOUT.of(experiment),
            order=np.arange(0),
            outputs=np.zeros((plan.sizes[-1], plan.rows), plan.dtype),
            inherited_bugs=bugs,
            pretrained=start is not None and pretrained,
        )

    def sound(self) -> bool:
        """Whether the weights are numbers of a sane size."""
        return bool(self.weights.dot(self.weights) < 1e24)

    def overflowed(self) -> bool:
        """The weights have blown up in mid-epoch, where the trainer looks only every few steps."""
        with np.errstate(all="ignore"):
            return self.position > 0 and not self.sound()

    def update_average(self) -> None:
        """The newest weights count for all of it at first, and in the end for a twentieth."""
        self.averaged += 1
        share = max(0.05, 4 / (3 + self.averaged))
        self.average += share * (self.weights - self.average)

    def copy(self) -> "State":
        """What never changes in place, such as the timeline's weights, is shared."""
        shared = (self.initial, self.best.weights, self.order, self.timeline.moments, self.changes)
        return deepcopy(self, {id(each): each for each in shared})

    @property
    def epochs_done(self) -> float:
        return self.epoch + self.position / max(1, self.outputs.shape[1])

    @property
    def nbytes(self) -> int:
        return (
            (6 + len(self.memory) + len(self.timeline.moments)) * self.weights.nbytes
            + self.order.nbytes
            + self.outputs.nbytes
            + (self.rehearsal.nbytes if self.rehearsal else 0)
        )
