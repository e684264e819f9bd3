"""Made-up data and tables of results for the benchmarks."""

import numpy as np

from nngui.data.column import Column
from nngui.data.datasets.preparing import prepare
from nngui.data.table import Table
from nngui.training.experiment import Experiment
from nngui.workspace.setup import Setup


def learnable(rows, inputs, classes, seed=0):
    """Inputs, and the classes that a random network gives them."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, inputs)).astype(np.float32)
    hidden = np.tanh(x @ rng.normal(size=(inputs, 8)) / np.sqrt(inputs))
    return x, (hidden @ rng.normal(size=(8, classes))).argmax(axis=1)


def setup_for(x, labels, **settings):
    columns = [Column(f"x{i}", values) for i, values in enumerate(x.T)]
    table = Table("made up", (*columns, Column("label", labels)), targets=("label",))
    experiment = Experiment().changed(settings)
    return Setup("digits", experiment, prepare(table, experiment.data))


def print_table(header, rows):
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
