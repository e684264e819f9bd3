"""Twenty minutes of unlimited training, with checking on: memory, and the work of a frame."""

import re
from pathlib import Path
from time import thread_time

from PySide6.QtWidgets import QApplication

from tests.benchmarks.common import print_table
from tests.benchmarks.window import open_window, wait


def main():
    _app = QApplication([])
    window, frames, rows = open_window(), [0], []
    window.session.on.frame_arrived.connect(lambda: frames.append(frames.pop() + 1))
    window.session.edit(epochs=10**9)
    window.toolbar.speed.setValue(window.toolbar.speed.maximum())
    window.toolbar.gradient_check.setChecked(True)
    window.session.train()
    for minute in range(2, 21, 2):
        frames[0], started = 0, thread_time()
        wait(120)
        memory = int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
        work = 1000 * (thread_time() - started) / frames[0]
        epoch = window.session.frame.snapshot.epoch
        rows.append(
            [minute, f"{epoch:,}", f"{memory:.0f} MB", f"{frames[0] / 120:.0f}", f"{work:.1f} ms"]
        )
    window.close()
    print_table(["Minute", "Epoch", "Memory", "Frames/s", "Processor time a frame"], rows)
