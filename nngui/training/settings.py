"""The settings of a network and of its training."""

from dataclasses import dataclass

from nngui.checking.bugs import BUGS
from nngui.core.activations import ACTIVATIONS
from nngui.core.costs import COSTS
from nngui.core.initialisers import INITIALISERS
from nngui.core.minimisers import MINIMISERS
from nngui.core.optimisers import OPTIMISERS
from nngui.settings import Invalidates, Settings, setting

FULL_BATCH = 0
MAX_LAYERS = 50


@dataclass(frozen=True)
class NetworkSettings(Settings):
    """The layers, the cost, and how the weights start."""

    hidden: tuple[int, ...] | None = setting(
        None,
        "Hidden layers",
        "The number of units in each hidden layer. With none, the model is linear.",
        type=int,
        low=1,
        high=100_000,
        many=True,
        words={"none": ()},
        invalidates=Invalidates.WEIGHTS,
    )
    activation: tuple[str, ...] = setting(
        ("relu",),
        "Activation",
        "The function g in a = g(z): one for all hidden layers, or one for each. Without a bend "
        "in g, many layers can do no more than one.",
        choices=ACTIVATIONS,
        many=True,
        invalidates=Invalidates.WEIGHTS,
    )
    cost: str | None = setting(
        None,
        "Cost",
        "The measure of error that training lowers. auto is softmax for classes and quadratic "
        "for numbers; logistic gives each class a sigmoid of its own.",
        choices=COSTS,
        invalidates=Invalidates.WEIGHTS,
    )
    init: str | None = setting(
        None,
        "Initialiser",
        "How the weights start. auto is he for ReLU layers after the first, and xavier for "
        "others. With zeros, the units of a layer can never come to differ.",
        choices=INITIALISERS,
        invalidates=Invalidates.WEIGHTS | Invalidates.TYPED,
    )
    init_range: float = setting(
        0.12,
        "Uniform ±",
        "The range of the uniform initialiser, for weights and biases.",
        type=float,
        high=100,
        offers=(0.01, 0.12, 0.5, 1, 3),
        invalidates=Invalidates.WEIGHTS | Invalidates.TYPED,
    )


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """How the weights are changed, and for how long."""

    optimizer: str = setting(
        "adam",
        "Optimiser",
        "How a gradient becomes a step. sgd is plain w −= rate × gradient; momentum, rmsprop and "
        "adam remember earlier gradients. lbfgs and cg take all rows at once and find their own "
        "step, so rate, batch size and dropout do not apply to them.",
        choices=(*OPTIMISERS, *MINIMISERS),
        invalidates=Invalidates.RUN,
    )
    learning_rate: float | None = setting(
        None,
        "Learning rate",
        "The length of a step. Too low and training crawls; too high and it overshoots.",
        type=float,
        high=1e12,
        offers=(0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
        invalidates=Invalidates.STEPS,
    )
    decay: float = setting(
        0.0,
        "Rate decay",
        "The rate is divided by 1 + decay × epoch, so that late steps settle. 0 keeps it constant.",
        type=float,
        high=100,
        offers=(0, 0.001, 0.01, 0.1),
        invalidates=Invalidates.STEPS,
    )
    batch_size: int | None = setting(
        None,
        "Batch size",
        "How many rows each step averages over. Small batches are quick but noisy.",
        type=int,
        low=1,
        high=10**9,
        words={"full": FULL_BATCH},
        offers=(1, 10, 32, 64, 128, 256),
        invalidates=Invalidates.STEPS,
    )
    l2: float | None = setting(
        None,
        "L2 penalty",
        "λ in λ/2m × Σw². It keeps weights small, and so works against overfitting. auto is 0.3, "
        "and less for a handful of rows, which that would swamp.",
        type=float,
        high=1e9,
        offers=(0, 0.01, 0.1, 0.3, 1, 3, 10, 100),
        invalidates=Invalidates.OBJECTIVE,
    )
    l1: float = setting(
        0.0,
        "L1 penalty",
        "λ in λ/m × Σ|w|. It drives weights that add little towards zero.",
        type=float,
        high=1e9,
        offers=(0, 0.01, 0.1, 1, 10),
        invalidates=Invalidates.OBJECTIVE,
    )
    dropout: float = setting(
        0.0,
        "Dropout",
        "The share of hidden units silenced at random for each row, so that none is relied on.",
        type=float,
        high=0.95,
        offers=(0, 0.1, 0.2, 0.5),
        invalidates=Invalidates.STEPS,
    )
    epochs: int | None = setting(
        None,
        "Epochs",
        "How many passes over the training rows to make, keeping the last weights. On auto, "
        "training stops when validation no longer improves, and keeps the best weights.",
        type=int,
        high=10**9,
        offers=(10, 100, 1000, 10_000, 1_000_000),
        invalidates=Invalidates.EPOCH_COUNT,
        inherited=False,
    )
    patience: int | None = setting(
        None,
        "Patience",
        "How many epochs without improvement come before an automatic stop.",
        type=int,
        low=1,
        high=10**6,
        offers=(5, 20, 60, 150, 500),
        invalidates=Invalidates.STOPPING,
    )
    seed: int = setting(
        0,
        "Seed",
        "Picks the starting weights, the order of the rows and dropout. A seed repeats a run.",
        type=int,
        high=2**32 - 1,
        invalidates=Invalidates.WEIGHTS | Invalidates.TYPED,
        swept=False,
    )
    precision: str = setting(
        "float32",
        "Precision",
        "float32 is about twice as fast. lbfgs, cg and gradient checks always use float64.",
        choices=("float32", "float64"),
        invalidates=Invalidates.ARRAYS | Invalidates.RUN,
    )
    threads: int | None = setting(
        None,
        "Threads",
        "Processor cores to train on. auto uses more than one only for large layers. The "
        "number can change the last digits of the weights.",
        type=int,
        low=1,
        high=256,
        offers=(1, 2, 4, 8),
        invalidates=Invalidates.RUN,
        swept=False,
    )

    bug: str | None = setting(
        None,
        "Planted bug",
        "A classic mistake to make on purpose in the backward pass, in training and in the check.",
        choices=BUGS,
        words={"none": None},
        invalidates=Invalidates.GRADIENT,
        inherited=False,
    )

    @property
    def full_batch_method(self) -> bool:
        return self.optimizer in MINIMISERS

    @property
    def inapplicable(self) -> tuple[str, ...]:
        """The settings that have no effect with this optimiser."""
        unused = ("learning_rate", "decay", "batch_size", "dropout")
        return unused if self.full_batch_method else ()


@dataclass(frozen=True)
class PredictionSettings(Settings):
    """How a trained network's outputs become answers."""

    threshold: float = setting(
        0.5,
        "Threshold",
        "With two classes, the output above which the second is predicted. Lower it to miss fewer "
        "of that class, at the price of more false alarms. It is saved with the weights.",
        type=float,
        high=1,
        invalidates=Invalidates.NOTHING,
    )
