"""Training speed beside scikit-learn's MLP and eager PyTorch, each at its better thread count.

All three get the same float32 data, network, starting weights' scale, batch size, optimiser and
rate. Each one's time includes making its network, and nngui's its cost and accuracy for every
epoch. nngui's L-BFGS is always float64, so scikit-learn's is timed in both precisions.
"""

import warnings
from itertools import pairwise
from time import perf_counter, sleep

import numpy as np
import torch
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from nngui.training.trainer import Trainer
from nngui.workspace.setup import describe
from tests.benchmarks.common import learnable, print_table, setup_for

ROUNDS = 5
# Sizes, activation, batch size, optimiser, rate, rows, epochs.
CASES = [
    ((2, 8, 8, 1), "tanh", 10, "sgd", 0.03, 500, 30),
    ((30, 64, 32, 3), "relu", 32, "adam", 0.001, 2000, 12),
    ((400, 25, 10), "tanh", 100, "adam", 0.001, 5000, 12),
    ((784, 30, 10), "tanh", 10, "sgd", 0.01, 5000, 3),
    ((784, 128, 10), "relu", 64, "adam", 0.001, 5000, 4),
    ((784, 512, 256, 10), "relu", 256, "adam", 0.001, 5120, 5),
    ((400, 25, 10), "tanh", 5000, "lbfgs", 0, 5000, 30),
]


def ours(x, labels, case, threads):
    sizes, activation, batch, optimizer, rate, _, epochs = case
    settings = {"hidden": sizes[1:-1], "activation": activation, "init": "xavier", "l2": 0}
    settings |= {
        "batch_size": batch,
        "optimizer": optimizer,
        "learning_rate": rate,
        "epochs": epochs,
    }
    setup = setup_for(x, labels, validation=0, scale="none", threads=threads, **settings)
    started = perf_counter()
    trainer = Trainer(setup.experiment, setup.dataset)
    trainer.run()
    return (perf_counter() - started) / trainer.state.epoch, trainer.snapshot().scores()[
        "train_cost"
    ]


def scikit_learn(x, labels, case, threads):
    sizes, activation, batch, optimizer, rate, _, epochs = case
    peer = MLPClassifier(sizes[1:-1], activation, solver=optimizer, alpha=0, batch_size=batch)
    peer.set_params(learning_rate_init=rate or 1, momentum=0, nesterovs_momentum=False, tol=0)
    peer.set_params(max_iter=epochs, n_iter_no_change=epochs, random_state=0)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(threads):
        started = perf_counter()
        peer.fit(x, labels)
        return (perf_counter() - started) / peer.n_iter_, log_loss(labels, peer.predict_proba(x))


def scikit_learn_in_float64(x, labels, case, threads):
    return scikit_learn(x.astype(np.float64), labels, case, threads)


def pytorch(x, labels, case, threads):
    sizes, activation, batch, optimizer, rate, rows, epochs = case
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    started, layers = perf_counter(), []
    for inputs, units in pairwise(sizes):
        layers += [
            torch.nn.Linear(inputs, units),
            torch.nn.Tanh() if activation == "tanh" else torch.nn.ReLU(),
        ]
        torch.nn.init.xavier_uniform_(layers[-2].weight)
    model, x, y = torch.nn.Sequential(*layers[:-1]), torch.from_numpy(x), torch.from_numpy(labels)
    cost = torch.nn.CrossEntropyLoss()
    if sizes[-1] == 1:
        cost, y = torch.nn.BCEWithLogitsLoss(), y[:, None].float()
    kind = torch.optim.Adam if optimizer == "adam" else torch.optim.SGD
    update = kind(model.parameters(), rate, fused=True)
    for _ in range(epochs):
        for chosen in torch.randperm(rows).split(batch):
            update.zero_grad()
            cost(model(x[chosen]), y[chosen]).backward()
            update.step()
    return (perf_counter() - started) / epochs, cost(model(x), y).item()


def main():
    table = []
    for case in CASES:
        sizes, activation, batch, optimizer, _, rows, _ = case
        x, labels = learnable(rows, sizes[0], max(2, sizes[-1]))
        # PyTorch's L-BFGS is another algorithm, so only scikit-learn is compared on that.
        third = scikit_learn_in_float64 if optimizer == "lbfgs" else pytorch
        results = {each: [] for each in (ours, scikit_learn, third)}
        for _ in range(ROUNDS):
            for contestant, found in results.items():
                found += [contestant(x, labels, case, threads) for threads in (1, 2)]
                sleep(0.15)  # Idle BLAS threads spin for a moment, and would hold up the next.
        seconds, costs = zip(*map(min, results.values()), strict=True)
        steps = np.ceil(rows / batch)
        table.append(
            [
                f"{describe(sizes)} {activation}",
                f"{batch}, {optimizer}",
                " / ".join(f"{each / steps * 1e6:,.0f}" for each in seconds),
                " / ".join(f"{each:.2f}" for each in costs),
                f"{min(seconds[1:]) / seconds[0]:.1f}×",
            ]
        )
    header = [
        "Network",
        "Batch, optimiser",
        "µs a step: nngui / scikit-learn / PyTorch",
        "Final cost",
        "Lead",
    ]
    print_table(header, table)
    print("\nFor L-BFGS, the third figure is scikit-learn in float64.")
