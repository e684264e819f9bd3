"""What an experiment comes to for one data set, with every `auto` decided."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from math import ceil
from typing import Any

import numpy as np

from nngui.checking.bugs import BUGS
from nngui.core.arrays import Array
from nngui.core.backprop import Backprop
from nngui.core.costs import Cost, Penalty, cost_for
from nngui.core.initialisers import initialise
from nngui.core.network import Network
from nngui.core.optimisers import OPTIMISERS
from nngui.core.parameters import count_parameters
from nngui.data.datasets.dataset import Dataset
from nngui.errors import InputError, counted
from nngui.machine import usable_cores, usable_memory
from nngui.training.experiment import Experiment
from nngui.training.rehearsal import can_rehearse
from nngui.training.settings import FULL_BATCH, MAX_LAYERS, TrainingSettings
from nngui.training.stopping import FEWEST_JUDGES

# Work is counted in the multiplications of a forward pass. With less than this, waking a second
# thread takes longer than it saves.
_THREAD_WORK = 20_000_000
# The least that each thread's share of a batch must have, to beat NumPy's own threads.
_SHARE_WORK = 16_000_000
_SHARE_ROWS = 64
_PATIENT_STEPS = 300


class Stream(IntEnum):
    """Each use of chance has its own stream, so that none can disturb another."""

    WEIGHTS, SHUFFLE, DROPOUT, CHECK = range(1, 5)

    def of(self, experiment: Experiment) -> np.random.Generator:
        return np.random.default_rng([experiment.training.seed, self])


@dataclass(frozen=True)
class Plan:
    """The sizes, cost, rate and so on that a run really uses, with no `auto` left.

    `make_plan` works it out from an experiment and a data set. It never changes, so a setup, a
    trainer and its snapshots can share one, on any thread.
    """

    sizes: tuple[int, ...]
    """The number of units in each layer, from the input to the output."""
    activations: tuple[str, ...]
    cost: Cost
    penalty: Penalty
    rate: float
    decay: float
    batch_size: int
    patience: int
    dropout: float
    dtype: np.dtype[Any]
    threads: int
    threshold: float
    rules: type[Backprop]
    """The backward pass: the right one, or one with a planted bug."""
    decode: Callable[[Array], Array] | None = field(default=None, compare=False)
    """From outputs to the user's units, where R² would otherwise be that of their logarithms."""

    @property
    def parameters(self) -> int:
        return count_parameters(self.sizes)

    @property
    def shares(self) -> int:
        """How many threads share out a batch. A planted bug has to see the batch whole."""
        each = self.batch_size // self.threads
        worth_it = each >= _SHARE_ROWS and each * self.parameters > _SHARE_WORK
        return self.threads if worth_it and self.rules is Backprop else 1

    @property
    def rows(self) -> int:
        """The number of training rows."""
        return self.penalty.m

    def rate_at(self, epoch: int) -> float:
        """The learning rate, after decay."""
        return self.rate / (1 + self.decay * epoch)

    @property
    def threshold_note(self) -> str:
        """Words to put after an accuracy, which an unusual threshold can lower a long way."""
        usual = self.threshold == 0.5 or self.sizes[-1] > 1
        return "" if usual else f" at threshold {self.threshold:g}"

    def decided(self) -> dict[str, Any]:
        """The value that each automatic setting took."""
        return {
            "hidden": self.sizes[1:-1],
            "cost": self.cost.name,
            "learning_rate": self.rate,
            "batch_size": self.batch_size,
            "l2": self.penalty.l2,
            "patience": self.patience,
            "threads": self.threads,
        }

    def new_network(self, experiment: Experiment) -> Network:
        rng, chosen = Stream.WEIGHTS.of(experiment), experiment.network
        return initialise(
            self.sizes, self.activations, rng, chosen.init, chosen.init_range, self.dtype
        )


def make_plan(experiment: Experiment, dataset: Dataset) -> Plan:
    """Decide the rest, and refuse what cannot work. Nothing large is allocated here."""
    training, rows = experiment.training, max(1, len(dataset.training))
    hidden = experiment.network.hidden
    sizes = (dataset.inputs, *((128,) if hidden is None else hidden), dataset.outputs)
    cost = _cost(experiment.network.cost, dataset)
    output = cost.output if dataset.classes else "linear"

    if training.full_batch_method or training.batch_size == FULL_BATCH:
        batch_size = rows
    else:
        batch_size = min(rows, training.batch_size or min(max(rows // 16, 16), 128))
    rate = training.learning_rate
    if rate is None:
        rate = 0 if training.full_batch_method else OPTIMISERS[training.optimizer].rate
    large = batch_size * count_parameters(sizes) > _THREAD_WORK
    plan = Plan(
        sizes,
        (*_activations(experiment.network.activation, len(sizes) - 2), output),
        cost,
        Penalty(_usual_l2(rows) if training.l2 is None else training.l2, training.l1, rows),
        rate,
        training.decay,
        batch_size,
        patience=training.patience or _usual_patience(training, dataset, rows / batch_size),
        dropout=0 if training.full_batch_method else training.dropout,
        dtype=np.dtype("float64" if training.full_batch_method else training.precision),
        threads=training.threads or (min(usable_cores(), 4) if large else 1),
        threshold=experiment.prediction.threshold,
        rules=BUGS[training.bug].rules if training.bug else Backprop,
        decode=dataset.encoding.decode_outputs if dataset.encoding.output_knee.any() else None,
    )
    _check_memory(plan, copies=45 if training.full_batch_method else 20)
    return plan


def _usual_l2(rows: int) -> float:
    """The penalty is divided by the number of rows, so with four it would outweigh them all."""
    return round(0.3 * min(1, rows / 25) ** 4, 2)


def _usual_patience(training: TrainingSettings, dataset: Dataset, steps_per_epoch: float) -> int:
    """A table too small to hold rows out has epochs of a step or two, and needs many more."""
    epochs = 10 if steps_per_epoch > 20 else 20
    if (
        len(dataset.validation) >= FEWEST_JUDGES
        or can_rehearse(dataset)
        or training.full_batch_method
    ):
        return epochs
    return max(epochs, _PATIENT_STEPS // ceil(steps_per_epoch))


def _cost(name: str | None, dataset: Dataset) -> Cost:
    cost = cost_for(name, bool(dataset.classes), dataset.outputs)
    if cost.classes_only and not dataset.classes:
        usual = cost_for(None, False, dataset.outputs).name
        raise InputError(
            f"The {cost.name} cost is for classes, and this target is a number.",
            f"Use the {usual} cost.",
            {f"Use {usual}": {"cost": None}},
        )
    return cost


def _activations(names: tuple[str, ...], layers: int) -> tuple[str, ...]:
    if layers > MAX_LAYERS:
        raise InputError(f"A network can have at most {MAX_LAYERS} hidden layers.")
    if len(names) == 1:
        return names * layers
    if len(names) != layers:
        raise InputError(
            f"There are {len(names)} activations for {counted(layers, 'hidden layer')}.",
            "Give one for all, or one for each.",
        )
    return names


def _check_memory(plan: Plan, copies: int) -> None:
    """`copies` counts the gradient, the optimiser's memory, the best weights, snapshots, checks."""
    numbers = (copies + plan.shares) * plan.parameters + 4 * plan.batch_size * sum(plan.sizes[1:])
    numbers += plan.batch_size * (2 * plan.sizes[0] + 4 * plan.sizes[-1])  # The batch's own rows.
    needed, allowed = numbers * plan.dtype.itemsize, usable_memory() / 2
    if needed > allowed:
        raise InputError(
            f"This network has {plan.parameters:,} parameters and would need about "
            f"{needed / 1e9:,.1f} GB of memory; the limit here is {allowed / 1e9:.1f} GB.",
            "Use narrower layers or smaller batches.",
        )
