"""From a large CSV to a data set that is ready to train, against a bare pandas.read_csv."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.common import print_table

# Each reader has a process of its own, so that its peak memory is its own.
PROBE = """
import re, sys, time, pathlib, pandas
from nngui.workspace.setup import Setup, origin_of
started = time.perf_counter()
{}
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
print(time.perf_counter() - started, int(peak) * 1024 / 1e6)
"""
READERS = ("Setup.open(origin_of(sys.argv[1]))", "pandas.read_csv(sys.argv[1])")


def measurements(rng):
    frame = pd.DataFrame(rng.normal(size=(100_000, 19)).round(6)).add_prefix("x")
    return frame.assign(label=rng.integers(3, size=len(frame))), 10


def mixed(rng):
    frame, repeats = measurements(rng)
    for name in ("x0", "x1"):
        frame[name] = rng.choice(["north", "south", "east"], len(frame))
    frame["x2"] = frame["x2"].mask(rng.random(len(frame)) < 0.1)
    frame["x3"] = pd.date_range("2020-01-01", periods=len(frame), freq="min")
    return frame, repeats


def identifiers(rng):
    frame, repeats = measurements(rng)
    frame = pd.concat([frame] * repeats)
    return frame.assign(x0=[f"C{i:07}" for i in rng.permutation(len(frame))]), 1


def pixels(rng):
    blots = rng.integers(-600, 256, size=(6000, 7, 7)).clip(0).repeat(4, 1).repeat(4, 2)
    return pd.DataFrame(blots.reshape(-1, 784)).add_prefix("p").assign(
        label=np.arange(6000) % 10
    ), 10


def run(reader, path):
    command = [sys.executable, "-c", PROBE.format(reader), path]
    return tuple(map(float, subprocess.check_output(command).split()))


def contest(path):
    """Each reader's best seconds and megabytes of five. They take turns, to meet the same load."""
    return map(min, zip(*([run(each, path) for each in READERS] for _ in range(5)), strict=True))


def main():
    rows = []
    for make in (measurements, mixed, identifiers, pixels):
        frame, repeats = make(np.random.default_rng(0))
        with tempfile.TemporaryDirectory() as folder:
            header, body = frame.to_csv(index=False).split("\n", 1)
            (path := Path(folder, "large.csv")).write_text(f"{header}\n{body * repeats}")
            (ours, peak), (theirs, _) = contest(path)
        count, width = len(frame) * repeats, frame.shape[1]
        allowed = 5 * 4 * count * width / 1e6 + 300
        name = f"{count:,} × {width}, {make.__name__}"
        rows.append(
            [name, f"{ours:.2f} s", f"{ours / theirs:.1f}×", f"{peak:.0f} MB", f"{allowed:.0f} MB"]
        )
    print_table(
        ["CSV", "Ready to train", "Against read_csv", "Peak memory", "5 × matrix + 300 MB"], rows
    )
