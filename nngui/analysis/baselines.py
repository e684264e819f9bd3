"""What a network has to beat: always giving the same answer, and having no hidden layer."""

from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from nngui.core.arrays import Array
from nngui.core.backprop import Backprop
from nngui.core.costs import Cost, Penalty, cost_for
from nngui.core.minimisers import minimise
from nngui.core.network import Network, forward
from nngui.core.parameters import Parameters
from nngui.data.column import spread_rows
from nngui.data.datasets.dataset import Dataset
from nngui.errors import Progress, unwatched
from nngui.training.threads import BlasThreads

_ITERATIONS = 100
_NUMBERS = 10_000_000  # A larger training set is sampled.
_fitted: WeakKeyDictionary[Dataset, Network] = WeakKeyDictionary()


def _usual_cost(dataset: Dataset) -> Cost:
    return cost_for(None, bool(dataset.classes), dataset.outputs)


def _blank(dataset: Dataset) -> Network:
    output = _usual_cost(dataset).output if dataset.classes else "linear"
    return Network(Parameters.zeros((dataset.inputs, dataset.outputs)), (output,))


def trivial_baseline(dataset: Dataset) -> Network:
    """It answers with the commonest class of the training rows, or with their mean."""
    network, part = _blank(dataset), dataset.training
    if dataset.classes:
        network.b[1][:, 0] = part.y.mean(axis=0, dtype=np.float64) - 0.5
    else:
        mean = part.targets.mean(axis=0, keepdims=True)
        network.b[1][:] = dataset.encoding.encode_targets(mean, np.float64).T
    return network


def linear_baseline(dataset: Dataset, progress: Progress = unwatched) -> Network:
    """Logistic or linear regression with `l2` = 1, on the same inputs as the network."""
    if dataset not in _fitted:
        part = dataset.training
        rows = spread_rows(len(part), _NUMBERS // dataset.inputs)
        x, y = (each[rows].T.astype(np.float64) for each in (part.x, part.y))
        # Centred and tamed, in case the data set itself is not scaled.
        centre, scale = x.mean(axis=1, keepdims=True), np.maximum(x.std(axis=1, keepdims=True), 1)
        x -= centre
        x /= scale
        network = _fit(_blank(dataset), _usual_cost(dataset), x, y, progress)
        network.W[1] /= scale.T
        network.b[1] -= network.W[1] @ centre
        _fitted[dataset] = network
    return _fitted[dataset]


def _fit(network: Network, cost: Cost, x: Array, y: Array, progress: Progress) -> Network:
    backprop = Backprop(cost, Penalty(1, m=x.shape[1]))
    iterates = [network.parameters.flat]

    def objective(weights: Array) -> tuple[float, Array]:
        trial, gradient = network.with_flat(weights), Parameters.zeros(network.sizes)
        seen = forward(trial, x)
        backprop.backward(trial, seen, y, gradient)
        return backprop.objective(trial, seen.z[trial.L], y), gradient.flat

    def on_iteration(weights: Array) -> None:
        iterates.append(weights.copy())
        progress(len(iterates) / _ITERATIONS)
        if len(iterates) > _ITERATIONS:
            raise StopIteration

    with BlasThreads(with_scipy=True), suppress(StopIteration):
        minimise("lbfgs", objective, iterates[0], on_iteration)
    return network.with_flat(iterates[-1])
