"""Time and memory at ten times the rows, the parameters or the epochs, through the command line."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pandas as pd

from tests.benchmarks.common import learnable, print_table

# Rows of 30 inputs, hidden layers and epochs.
JOBS = {
    "The usual job": (20_000, "128,128", 30),
    "Ten times the rows": (200_000, "128,128", 30),
    "Ten times the parameters": (20_000, "440,440", 30),
    "Ten times the epochs": (20_000, "128,128", 300),
}
MEASURED = """
import re, sys, nngui.cli
nngui.cli.main(sys.argv[1:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
"""


def train_and_save(folder, rows, hidden, epochs):
    x, labels = learnable(rows, 30, 3)
    pd.DataFrame(x.round(4)).add_prefix("x").assign(label=labels).to_csv(
        folder / "t.csv", index=False
    )
    words = f"train t.csv --hidden {hidden} --epochs {epochs} --threads 1 --json --save e.nngui"
    started = perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *words.split()],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    whole = perf_counter() - started
    return json.loads(done.stdout)["seconds"], whole, int(done.stderr.split()[-1]) / 1024


def main():
    with tempfile.TemporaryDirectory() as folder:
        found = {name: train_and_save(Path(folder), *job) for name, job in JOBS.items()}
    usual = found["The usual job"]
    rows = [
        [name]
        + [
            f"{value:{form}} {unit} ({value / base:.1f}×)"
            for value, base, form, unit in zip(
                figures, usual, (".1f", ".1f", ".0f"), ("s", "s", "MB"), strict=True
            )
        ]
        for name, figures in found.items()
    ]
    print_table(["Job", "Training", "The whole command", "Peak memory"], rows)
