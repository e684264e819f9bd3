"""Starting the application."""

import gc
import signal
import sys
from pathlib import Path

from nngui.training.experiment import Changes
from nngui.ui.display import check_display


def open_window(
    file: str | None, changes: Changes, weights: Path | None, test: Path | None, code: Path | None
) -> int:
    if "PySide6.QtWidgets" not in sys.modules:
        check_display()
    from PySide6.QtWidgets import QApplication

    from nngui.ui.window.main_window import MainWindow

    app = QApplication.instance() or QApplication(["nngui"])
    window = MainWindow()
    window.show()
    window.documents.open_at_start(file, changes, weights)
    if test:
        window.documents.open_test(test)
    if code:
        window.inspector.watch(code)
    sys.excepthook = lambda kind, error, trace: window.session.report(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.freeze()  # What exists now lives for good, so collections need not wade through it.
    try:
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.close()
