"""How well a network does on some rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nngui.core.activations import ALL_ACTIVATIONS
from nngui.core.arrays import Array
from nngui.core.network import Network, output_z
from nngui.data.dataset import Dataset, Part
from nngui.training.plan import Plan


class Score(NamedTuple):
    cost: float
    """Without the penalty, so that training and validation can be compared."""
    score: float
    """Accuracy from 0 to 1, or R²."""


NO_SCORE = Score(np.nan, np.nan)

Outputs = Callable[[Network, Array], Array]
"""`output_z`, or a team's way to the same."""


def chosen_classes(z: Array, threshold: float = 0.5) -> Array:
    """The class number for each column of the output layer's z."""
    if len(z) == 1:
        return (z[0] > _logit(threshold)).view(np.uint8)
    # This is z.argmax(axis=0), which takes several times as long on many short columns.
    countdown = np.arange(len(z), dtype=np.int32)[::-1, None]
    return len(z) - 1 - np.maximum.reduce(countdown * (z == np.maximum.reduce(z)))


def _logit(probability: float) -> float:
    if 0 < probability < 1:
        return float(np.log(probability / (1 - probability)))
    return np.inf if probability else -np.inf


def r_squared(predicted: Array, actual: Array) -> float:
    """The share of the variance explained, averaged over the targets: one to a row."""
    spread = actual.var(axis=1, dtype=np.float64)
    error = np.square(predicted - actual).mean(axis=1, dtype=np.float64)
    return float(
        np.mean(np.where(spread > 0, 1 - error / np.where(spread > 0, spread, 1), error == 0))
    )


def score_of(z: Array, y: Array, plan: Plan) -> float:
    """Accuracy, or R² where a linear output layer means regression."""
    if plan.activations[-1] == "linear":
        return r_squared(z, y)
    actual = np.arange(len(y), dtype=y.dtype).dot(y) if len(y) > 1 else y[0]
    return np.count_nonzero(chosen_classes(z, plan.threshold) == actual) / z.shape[1]


def score_outputs(z: Array, y: Array, plan: Plan) -> Score:
    """Score the output layer's z against y."""
    costs = plan.cost.each(z, y, ALL_ACTIVATIONS[plan.activations[-1]])
    return Score(float(np.add.reduce(costs, dtype=np.float64)) / len(costs), score_of(z, y, plan))


def evaluate(network: Network, part: Part, plan: Plan, outputs: Outputs = output_z) -> Score:
    if not len(part):
        return NO_SCORE
    return score_outputs(outputs(network, part.x.T), np.ascontiguousarray(part.y.T), plan)


def final_scores(network: Network, dataset: Dataset, plan: Plan) -> dict[str, float | None]:
    """Exact figures for every part, under the names that saved files and --json use."""
    scores = {}
    for name, part in zip(
        ("train", "validation", "test"),
        (dataset.training, dataset.validation, dataset.test),
        strict=True,
    ):
        with np.errstate(all="ignore"):
            scores[f"{name}_cost"], scores[f"{name}_score"] = evaluate(network, part, plan)
    scores["objective"] = scores["train_cost"] + plan.penalty.total(network.parameters.weights)
    return {name: float(value) if np.isfinite(value) else None for name, value in scores.items()}


def score_text(score: float | None, dataset: Dataset) -> str:
    if score is None or not np.isfinite(score):
        return "–"
    return f"{score:.1%}" if dataset.classes else f"{score:.3f}" if score > -100 else f"{score:.2g}"
