"""How well a network does on some rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nngui.core.activations import ALL_ACTIVATIONS
from nngui.core.arrays import Array
from nngui.core.network import Network, output_z
from nngui.data.datasets.dataset import Dataset, Part, PartName
from nngui.training.plan import Plan
from nngui.training.predicting import chosen_classes


class Score(NamedTuple):
    """How a network does on some rows: the mean cost, and a figure that people can read."""

    cost: float
    """Without the penalty, so that training and validation can be compared."""
    score: float
    """Accuracy from 0 to 1, or R²."""


NO_SCORE = Score(np.nan, np.nan)

Outputs = Callable[[Network, Array], Array]
"""A function that gives the output layer's z: `output_z`, or an executor's method of that name."""


def r_squared(predicted: Array, actual: Array) -> Array:
    """The share of the variance explained, for each target: one to a row."""
    spread = actual.var(axis=1, dtype=np.float64)
    error = np.square(predicted - actual).mean(axis=1, dtype=np.float64)
    return np.where(spread > 0, 1 - error / np.where(spread > 0, spread, 1), error == 0)


def score_of(z: Array, y: Array, plan: Plan) -> float:
    """Accuracy, or the targets' mean R² where a linear output layer means regression."""
    if plan.activations[-1] == "linear":
        if plan.decode:
            z, y = plan.decode(z.T).T, plan.decode(y.T).T
        return float(r_squared(z, y).mean())
    actual = np.arange(len(y), dtype=y.dtype).dot(y) if len(y) > 1 else y[0]
    return np.count_nonzero(chosen_classes(z, plan.threshold) == actual) / z.shape[1]


def row_costs(z: Array, y: Array, plan: Plan) -> Array:
    return plan.cost.each(z, y, ALL_ACTIVATIONS[plan.activations[-1]])


def score_outputs(z: Array, y: Array, plan: Plan, costs: Array | None = None) -> Score:
    """Score the output layer's z against y, with their `row_costs` if those are at hand."""
    costs = row_costs(z, y, plan) if costs is None else costs
    return Score(float(np.add.reduce(costs, dtype=np.float64)) / len(costs), score_of(z, y, plan))


def evaluate(network: Network, part: Part, plan: Plan, outputs: Outputs = output_z) -> Score:
    """Feed all of a part's rows forward, and score the outputs."""
    if not len(part):
        return NO_SCORE
    return score_outputs(outputs(network, part.x.T), np.ascontiguousarray(part.y.T), plan)


def final_scores(network: Network, dataset: Dataset, plan: Plan) -> dict[str, float | None]:
    """Exact figures for every part, under the names that saved files and --json use."""
    scores = {}
    for name in PartName:
        with np.errstate(all="ignore"):
            cost, score = evaluate(network, dataset.part(name), plan)
        scores[f"{name.key}_cost"], scores[f"{name.key}_score"] = cost, score
    scores["objective"] = scores["train_cost"] + plan.penalty.total(network.parameters.weights)
    return {name: float(value) if np.isfinite(value) else None for name, value in scores.items()}


def scores_by_target(network: Network, dataset: Dataset, part: Part) -> dict[str, float]:
    """Each target's own R², where there are several. Their mean can hide one that is noise."""
    if dataset.classes or dataset.outputs < 2 or not len(part):
        return {}
    with np.errstate(all="ignore"):
        scores = r_squared(
            dataset.encoding.decode_outputs(output_z(network, part.x.T).T).T, part.targets.T
        )
    return dict(zip(dataset.encoding.output_names, scores.tolist(), strict=True))


def score_text(score: float | None, dataset: Dataset) -> str:
    if score is None or not np.isfinite(score):
        return "–"
    return (
        f"{score:.1%}" if dataset.classes else f"{score:z.3f}" if score > -100 else f"{score:.2g}"
    )
