"""Everything else that users wait for, on a small input and a large one."""

import compileall
import gc
import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog
from scipy.io import savemat

import nngui
from nngui.data.formats.source import Source
from nngui.files.exports import EXPORTS
from tests.benchmarks.common import learnable, print_table
from tests.benchmarks.window import open_window, settle, wait

SIZES = {"small": (2_000, "16"), "large": (200_000, "256,128")}  # Rows of 30 inputs, and layers.
BARE = """
import pyqtgraph as pg
from PySide6.QtCore import QTimer
app = pg.mkQApp(); plot = pg.plot([1, 3, 2]); QTimer.singleShot(0, app.exit); app.exec()
"""
OURS = """
import sys, nngui.cli, nngui.ui.window.main_window as m
m.MainWindow._show_hint = lambda window, *_: window.session.frame and m.QMainWindow.close(window)
nngui.cli.main([])
"""


def timed(command, repeats=1, **options):
    times = []
    for _ in range(repeats):
        started = perf_counter()
        subprocess.run(
            [sys.executable, *map(str, command)], check=True, capture_output=True, **options
        )
        times.append(perf_counter() - started)
    return min(times)


def write_files(folder, rows):
    x, labels = learnable(rows, 30, 3)
    frame = pd.DataFrame(x.round(4)).add_prefix("x").assign(label=labels)
    text = frame.to_csv(index=False)
    (folder / "t.csv").write_text(text)
    (folder / "t.gz").write_bytes(gzip.compress(text.encode(), 1))
    attributes = "".join(f"@attribute {name} real\n" for name in frame)
    (folder / "t.arff").write_text(f"@relation t\n{attributes}@data\n" + text.split("\n", 1)[1])
    frame[: rows // 10].to_excel(folder / "t.xlsx", index=False)
    np.savez(folder / "t.npz", X=x, y=labels)
    savemat(folder / "t.mat", {"X": x, "y": labels})


class Watch:
    """Times something in the window until all is quiet, and notes the longest gap in events."""

    def __init__(self, window):
        self.window, self.figures, self._beats = window, {}, []
        self._pulse = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(lambda: self._beats.append(perf_counter()))

    def __call__(self, name, action, until=None):
        self._beats = [perf_counter()]
        self._pulse.start()
        action()
        while not (until() if until else self.window.session.settled):
            wait(0.005)
        self._pulse.stop()
        beats = [*self._beats, perf_counter()]
        assert self.window.banner.isHidden() or self.window.banner.property("look") != "problem"
        self.figures[name] = f"{beats[-1] - beats[0]:.2f} s ({1000 * np.diff(beats).max():.0f})"


def in_the_window(window, folder, hidden, patch):
    watch, session, files, pages = Watch(window), window.session, window.files, window.pages
    for suffix in ("xlsx", "arff", "mat", "npz", "gz", "csv"):
        name = f"Open .{suffix}" + " (a tenth of the rows)" * (suffix == "xlsx")
        watch(
            name,
            lambda suffix=suffix: session.loading.open(
                Source.of(folder / f"t.{suffix}"), afresh=True
            ),
        )
    session.edit(hidden=hidden, activation="sigmoid", cost="logistic", epochs=10**6)
    session.train()
    while session.frame.snapshot.epoch < 2:
        wait(0.1)
    pauses = []
    for _ in range(8):
        session.train()
        wait(0.31)
        started = perf_counter()
        session.pause()
        while session.frame.running:
            wait(0.002)
        pauses.append(perf_counter() - started)
    watch.figures["Pause, the slowest of 8"] = f"{max(pauses):.2f} s"
    settle(window)
    for index in (*range(1, pages.count()), 0):
        watch(f"Show {pages.tabText(index)}", lambda index=index: pages.setCurrentIndex(index))
    watch("Rewind", lambda: window.toolbar.timeline.setValue(1))
    watch("Check the gradient", lambda: session.set_checking(True))
    session.set_checking(False)
    patch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(folder / "t.csv"), ""))
    patch.setattr(
        QFileDialog,
        "getSaveFileName",
        lambda *given: (str(folder / f"out{Path(given[2]).suffix}"), ""),
    )
    for suffix in EXPORTS:
        watch(f"Export {suffix}", lambda suffix=suffix: files.export(suffix))
    (folder / "out.csv").unlink()
    watch("Predict", files.predict, (folder / "out.csv").exists)
    watch("Save the experiment", lambda: files.save_as())
    watch("Open it", lambda: session.loading.open(Source.of(folder / "out.nngui")))
    window.session.recovery.write_now()  # Or it might fall due within the idle second.
    wait(2)
    started = process_time()
    wait(1)
    watch.figures["Processor time in an idle second"] = (
        f"{1000 * (process_time() - started):.0f} ms"
    )
    return watch.figures


def on_the_command_line(folder, hidden):
    data = folder / "t.csv"
    commands = {
        "inspect": ["inspect", data],
        "train --epochs 1 --out --save": [
            "train",
            data,
            "--hidden",
            hidden,
            "--epochs",
            1,
            "--out",
            "m.npz",
            "--save",
            "e.nngui",
        ],
        "predict": ["predict", "m.npz", data],
        "check": ["check", "e.nngui"],
    }
    return {
        f"`nngui {name}`": f"{timed(['-m', 'nngui', *words], cwd=folder):.2f} s"
        for name, words in commands.items()
    }


def main():
    compileall.compile_dir(nngui.__path__[0], quiet=1)  # As installing it would.
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        clean = {"env": {**os.environ, "XDG_CONFIG_HOME": name}}
        bare, ours = (timed(["-c", code], 5, **clean) for code in (BARE, OURS))
        sweep = ["-m", "nngui", "sweep", "spiral", "--epochs", 700, "--seeds", 10, "--jobs"]
        one, two = (timed([*sweep, jobs], 3) for jobs in (1, 2))
        print(
            f"Start-up to the first frame: {ours:.2f} s, {ours / bare:.1f}× a bare plot's "
            f"{bare:.2f} s."
        )
        print(f"A sweep: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}×.")

        _app = QApplication([])
        window, columns = open_window(), []
        for rows, hidden in SIZES.values():
            write_files(folder, rows)
            gc.collect()  # Or the window would be timed clearing up after the benchmark.
            columns.append(
                in_the_window(window, folder, hidden, patch) | on_the_command_line(folder, hidden)
            )
        window.close()
    print_table(
        ["Seconds (longest gap in events, ms)", *SIZES],
        [[key, *(each[key] for each in columns)] for key in columns[0]],
    )
