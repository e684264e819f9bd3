"""How much of its speed training keeps with every panel live, and how long the window is held."""

import tempfile
from statistics import median
from time import perf_counter

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from nngui.ui.window.main_window import MainWindow
from nngui.workspace.setup import Setup
from tests.benchmarks.common import learnable, print_table, setup_for

SECONDS, ROUNDS = 0.8, 9  # Many short rounds, in turn, since a machine's speed drifts.


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def settle(window):
    while not window.session.settled:
        wait(0.01)


def open_window():
    folder = tempfile.mkdtemp()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    settle(window)
    return window


def without_window(setup):
    trainer, end = setup.trainer(), perf_counter() + SECONDS
    trainer.run(lambda: perf_counter() < end)
    return trainer.state.examples / SECONDS


def with_window(window, setup):
    """Examples a second, frames a second, and the longest wait for the event loop."""
    session, frames, beats = window.session, [], []
    session.loading.load("Loading", lambda changes, progress: setup)

    settle(window)
    window.toolbar.speed.setValue(window.toolbar.speed.maximum())
    session.train()
    wait(0.3)

    def count(frame):
        frames.append((perf_counter(), frame.snapshot.examples))

    pulse = QTimer(interval=20, timerType=Qt.TimerType.PreciseTimer)
    pulse.timeout.connect(lambda: beats.append(perf_counter()))
    pulse.start()
    session.on.frame_arrived.connect(count)
    wait(SECONDS)
    session.on.frame_arrived.disconnect(count)
    pulse.stop()
    session.pause()
    settle(window)
    seconds, examples = np.subtract(frames[-1], frames[0])
    return examples / seconds, (len(frames) - 1) / seconds, np.diff(beats).max()


def main():
    _app = QApplication([])
    window = open_window()
    window.toolbar.gradient_check.setChecked(True)
    endless = {"epochs": 10**9}
    setups = {
        "2-8-8-1": Setup.open("spiral", {"validation": 0.5, **endless}),
        "784-128-10": setup_for(*learnable(5000, 784, 10), batch_size=64, **endless),
    }
    rows = []
    for name, setup in setups.items():
        rounds = [(without_window(setup), *with_window(window, setup)) for _ in range(ROUNDS)]
        alone, watched, frames, held = zip(*rounds, strict=True)
        kept = median(np.divide(watched, alone))
        epochs = median(watched) / len(setup.dataset.training)
        rows.append(
            [
                name,
                f"{kept:.0%}",
                f"{epochs:,.0f}",
                f"{median(frames):.0f}",
                f"{1000 * max(held):.0f} ms",
            ]
        )
    print_table(["Network", "Speed kept", "Epochs/s", "Frames/s", "Longest gap in events"], rows)
    window.close()
