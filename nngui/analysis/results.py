"""A close look at how a network does on one part of the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nngui.analysis.baselines import linear_baseline, trivial_baseline
from nngui.core.arrays import Array
from nngui.core.network import Network, output_z
from nngui.data.datasets.dataset import Dataset, Part, PartName
from nngui.errors import Progress, counted, unwatched
from nngui.training.metrics import r_squared
from nngui.training.predicting import chosen_classes
from nngui.training.records.snapshot import Snapshot
from nngui.training.stopping import FEWEST_JUDGES


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's answers for some rows, beside the right ones."""

    dataset: Dataset
    part: Part
    z: Array
    threshold: float = 0.5

    @cached_property
    def predicted(self) -> Array:
        """Class numbers, or (rows, targets) in the user's units."""
        if self.dataset.classes:
            return chosen_classes(self.z, self.threshold).astype(int)
        return self.dataset.encoding.decode_outputs(self.z.T)

    @cached_property
    def actual(self) -> Array:
        return self.part.targets[:, 0].astype(int) if self.dataset.classes else self.part.targets

    @cached_property
    def scores(self) -> list[float]:
        """The accuracy, or each target's R²."""
        if self.dataset.classes:
            return [float(np.mean(self.predicted == self.actual))]
        return r_squared(self.predicted.T, self.actual.T).tolist()

    @property
    def score(self) -> float:
        return float(np.mean(self.scores))

    def errors(self, target: int) -> tuple[float, float]:
        """The root mean square error and the mean absolute error, in the target's units."""
        error = self.predicted[:, target] - self.actual[:, target]
        return float(np.sqrt(np.mean(error**2))), float(np.mean(np.abs(error)))

    @cached_property
    def confusion(self) -> Array:
        """Counts, with a row for each actual class and a column for each predicted one."""
        K = len(self.dataset.classes)
        return np.bincount(self.actual * K + self.predicted, minlength=K * K).reshape(K, K)

    def precision_and_recall(self) -> tuple[Array, Array]:
        """For each class. NaN where it is never predicted, or never occurs."""
        right = np.diag(self.confusion)
        with np.errstate(invalid="ignore"):
            return right / self.confusion.sum(axis=0), right / self.confusion.sum(axis=1)

    def examples(self, actual: int, predicted: int) -> Array:
        """The positions in the part of one cell's rows."""
        return np.flatnonzero((self.actual == actual) & (self.predicted == predicted))

    @cached_property
    def roc(self) -> tuple[Array, Array] | None:
        """The false and true positive rates as the threshold falls, where two classes occur."""
        if len(self.dataset.classes) != 2 or len(np.unique(self.actual)) != 2:
            return None
        evidence = self.z[-1] - (self.z[0] if len(self.z) > 1 else 0)
        order = np.argsort(-evidence)
        last_of_ties = np.append(np.diff(evidence[order]) != 0, True)
        false, true = (np.cumsum(self.actual[order] == k)[last_of_ties] for k in (0, 1))
        return np.append(0, false / false[-1]), np.append(0, true / true[-1])

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.roc[1], self.roc[0])) if self.roc else np.nan


@dataclass(frozen=True, eq=False)
class Results:
    """A network's answers on one part of the data, beside those of the two baselines.

    `assess` works them out, off the window's thread. After that they are only read.
    """

    snapshot: Snapshot
    part_name: PartName
    network: Answers
    linear: Answers
    trivial: Answers

    @property
    def provenance(self) -> str:
        """Which rows the scores come from, and how far to trust them."""
        dataset, part = self.snapshot.dataset, self.network.part
        rows = counted(len(part), f"{self.part_name} row")
        if self.part_name is PartName.TRAINING:
            return f"{rows}. The network learned from these, so they flatter it."
        if self.part_name is PartName.TEST:
            return f"{rows} from {part.table.name}, which played no part in training or stopping."
        judged = self.snapshot.kept and len(part) >= FEWEST_JUDGES
        chose = " They chose the weights kept, so they flatter a little." if judged else ""
        return f"{rows} ({dataset.split.description}), held out of training.{chose}"

    def judgement(self, target: int = 0) -> str:
        """Whether the hidden layers earn their place: by more than the rows' own noise."""
        errors = _row_errors(self.network, target)
        if not _clearly_positive(_row_errors(self.trivial, target) - errors):
            better = self.network.scores[target] > self.trivial.scores[target]
            how = "no better than" if not better else "hardly better than"
            return f"The network does {how} always giving the same answer."
        if self.snapshot.network.L == 1:
            return "This network has no hidden layer: it is a linear model too."
        gain = _row_errors(self.linear, target) - errors
        if _clearly_positive(gain):
            if self.snapshot.dataset.doubts or self.part_name is PartName.TRAINING:
                return "The network is ahead of the linear model, if these scores can be trusted."
            return "The hidden layers earn their place: the network beats the linear model."
        if _clearly_positive(-gain):
            return "The linear model does better than the network."
        return "On these rows, the network and the linear model are too close to tell apart."


def _clearly_positive(gain: Array) -> bool:
    """By two standard errors, of the gains or of their signs, which outliers cannot drown."""
    return bool(gain.mean() > 0) and any(
        each.mean() > 2 * each.std() / np.sqrt(len(each)) for each in (gain, np.sign(gain))
    )


def _row_errors(answers: Answers, target: int) -> Array:
    if answers.dataset.classes:
        return (answers.predicted != answers.actual).astype(float)
    return np.square(answers.predicted - answers.actual)[:, target]


def assess(snapshot: Snapshot, part_name: str, progress: Progress = unwatched) -> Results:
    dataset = snapshot.dataset
    part = dataset.parts[part_name]

    def answers(network: Network, threshold: float = 0.5) -> Answers:
        made = Answers(dataset, part, output_z(network, part.x.T), threshold)
        _ = made.score, made.roc  # Worked out here, on the caller's thread.
        return made

    with np.errstate(all="ignore"):
        return Results(
            snapshot,
            PartName(part_name),
            answers(snapshot.network, snapshot.plan.threshold),
            answers(linear_baseline(dataset, progress), snapshot.plan.threshold),
            answers(trivial_baseline(dataset)),
        )
