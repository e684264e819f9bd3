"""How long `nngui check` takes on whole programs, small and large, and in how much memory."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.benchmarks.common import print_table
from tests.checking.program.programs import RIGHT

LOADING = """import numpy as np
rng = np.random.default_rng(0)
X, Y = rng.random((60_000, 784)), np.eye(10)[rng.integers(0, 10, 60_000)]
"""
TRAINING = """W1, W2 = rng.normal(size=(784, 128)) / 30, rng.normal(size=(128, 10)) / 10
b1, b2 = np.zeros(128), np.zeros(10)
for epoch in range(100):
    for i in range(0, 60_000, {batch}):
        x, y = X[i : i + {batch}], Y[i : i + {batch}]
        h = np.maximum(0, x @ W1 + b1)
        p = np.exp(h @ W2 + b2)
        p /= p.sum(axis=1, keepdims=True)
        loss = -np.sum(y * np.log(p)) / len(x)
        d2 = (p - y) / len(x)
        d1 = d2 @ W2.T * (h > 0)
        W1, b1 = W1 - 0.1 * x.T @ d1, b1 - 0.1 * d1.sum(axis=0)
        W2, b2 = W2 - 0.1 * h.T @ d2, b2 - 0.1 * d2.sum(axis=0)
"""


def seconds_for(text, *command):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "train.py")).write_text(text)
        started = perf_counter()
        subprocess.run([sys.executable, *command, path], check=True, capture_output=True)
        return perf_counter() - started


def main():
    check = ("-m", "nngui", "check", "--code")
    small = [seconds_for(text, *check) for text, _ in RIGHT.values()]
    rows = [
        [
            f"{len(small)} small ones: median, longest",
            f"{median(small):.1f}, {max(small):.1f} s",
            "–",
        ]
    ]
    loading = seconds_for(LOADING)
    for batch in (64, 60_000):  # The smaller first, since the peak is over all processes so far.
        seconds = seconds_for(LOADING + TRAINING.format(batch=batch), *check) - loading
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
        rows.append([f"784-128-10, batches of {batch:,}", f"{seconds:.1f} s", f"{peak:.1f} GB"])
    print_table(["Program", "Beyond its own loading", "Peak memory"], rows)
