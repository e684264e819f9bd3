"""Random networks and independent, plain ways of computing what nngui computes."""

import numpy as np

from nngui.checking.case import Case
from nngui.core.activations import ACTIVATIONS
from nngui.core.costs import COSTS, Penalty
from nngui.core.initialisers import initialise
from nngui.core.network import dropout_masks
from nngui.data.formats.source import Source
from nngui.data.table import table_of
from nngui.workspace.setup import Setup

PLAIN = {
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda z: np.exp(-z) / (1 + np.exp(-z)) ** 2),
    "tanh": (np.tanh, lambda z: 1 / np.cosh(z) ** 2),
    "relu": (lambda z: np.where(z > 0, z, 0), lambda z: np.where(z > 0, 1, 0)),
    "leaky_relu": (lambda z: np.where(z > 0, z, z / 100), lambda z: np.where(z > 0, 1, 0.01)),
    "linear": (lambda z: z, np.ones_like),
    "softmax": (lambda z: np.exp(z) / np.exp(z).sum(), None),
}


def random_case(seed, dropout=True, l1=True, least_hidden=0):
    """Any activations, cost, penalty and dropout, on a small network with fresh weights."""
    rng = np.random.default_rng(seed)
    hidden = rng.integers(2, 7, rng.integers(least_hidden, 4)).tolist()
    if len(hidden) > 1 and rng.random() < 0.5:
        hidden[1] = hidden[0]
    cost = COSTS[rng.choice(list(COSTS))]
    outputs = int(rng.integers(2 if cost.name == "softmax" else 1, 5))
    output = "linear" if cost.name == "quadratic" and rng.random() < 0.5 else cost.output
    sizes = (int(rng.integers(1, 6)), *hidden, outputs)
    network = initialise(sizes, (*rng.choice(list(ACTIVATIONS), len(hidden)).tolist(), output), rng)
    for b in network.b.values():
        b[:] = rng.normal(0, 0.1, b.shape)
    rows = int(rng.integers(3, 33))
    x, y = rng.normal(size=(sizes[0], rows)), rng.normal(size=(outputs, rows))
    if output != "linear":
        y = (y == y.max(axis=0) if outputs > 1 else y > 0).astype(float)
    penalty = Penalty(
        rng.choice([0, 0.3, 3]), rng.choice([0, 0, 0.5]) * l1, rows * int(rng.choice([1, 5]))
    )
    masks = dropout_masks(network, rng.choice([0, 0, 0.3]) * dropout, rows, rng)
    return Case(network, cost, penalty, x, y, masks)


def plain_cost_and_gradient(case):
    """The textbook, one example at a time."""
    network, L, penalty = case.network, case.network.L, case.penalty
    W, b = network.W, {l: each[:, 0] for l, each in network.b.items()}
    g = {l: PLAIN[name] for l, name in enumerate(network.activations, start=1)}
    cost = 0
    dW, db = {l: 0 * W[l] for l in W}, {l: 0 * b[l] for l in W}
    for n, (x, y) in enumerate(zip(case.x.T, case.y.T, strict=True)):
        keep = {l: case.masks[l][:, n] if l in case.masks else 1 for l in W}
        z, a = {}, {0: x}
        for l in W:
            z[l] = W[l] @ a[l - 1] + b[l]
            a[l] = g[l][0](z[l]) * keep[l]
        delta = a[L] - y
        if case.cost.name == "quadratic":
            cost += np.sum((y - a[L]) ** 2) / 2
            delta = delta * g[L][1](z[L])
        elif case.cost.name == "logistic":
            cost -= np.sum(y * np.log(a[L]) + (1 - y) * np.log(1 - a[L]))
        else:
            cost -= np.sum(y * np.log(a[L]))
        for l in reversed(W):
            dW[l] += np.outer(delta, a[l - 1]) / case.rows
            db[l] += delta / case.rows
            if l > 1:
                delta = (W[l].T @ delta) * g[l - 1][1](z[l - 1]) * keep[l - 1]
    cost /= case.rows
    for l in W:
        cost += (penalty.l2 / 2 * np.sum(W[l] ** 2) + penalty.l1 * np.abs(W[l]).sum()) / penalty.m
        dW[l] += (penalty.l2 * W[l] + penalty.l1 * np.sign(W[l])) / penalty.m
    return cost, np.concatenate([each.ravel() for each in (*dW.values(), *db.values())])


def trained(origin="moons", **settings):
    """A trainer that has run, by default for a few epochs."""
    trainer = Setup.open(origin, {"epochs": 5, **settings}).trainer()
    trainer.run()
    return trainer


def as_file(table, name="table.csv"):
    """A DataFrame as CSV, or text or bytes as they are."""
    content = table.to_csv(index=False) if hasattr(table, "to_csv") else table
    return Source(name, content if isinstance(content, bytes) else content.encode())


def opened(table, **settings):
    return Setup.open(as_file(table), settings).dataset


def learned(table, **settings):
    """The end of a run on a table that stops by itself."""
    return trained(as_file(table), **{"epochs": None, **settings}).snapshot()


def score_on(snapshot, frame):
    """Accuracy or R² on other rows, whose last column is the target."""
    predicted, actual = snapshot.model().apply(table_of(frame)).values, frame.iloc[:, -1]
    if snapshot.dataset.classes:
        return np.mean(predicted == actual)
    return 1 - np.mean((predicted - actual) ** 2) / np.var(actual)
