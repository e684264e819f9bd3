"""Starting the application."""

import gc
import sys
from contextlib import suppress
from pathlib import Path

from nngui.training.experiment import Changes
from nngui.ui.display import check_display


def open_window(
    file: str | None,
    changes: Changes,
    weights: Path | None,
    test: Path | None,
    code: Path | None,
    python: Path | None = None,
) -> int:
    """Run until the window closes, or nngui is asked to end. Gives the exit status."""
    if "PySide6.QtWidgets" not in sys.modules:
        check_display()
    from PySide6.QtWidgets import QApplication

    from nngui.ui.termination import on_termination
    from nngui.ui.window.main_window import MainWindow

    app = QApplication.instance() or QApplication(["nngui"])
    window = MainWindow()
    window.show()
    window.files.open_at_start(file, changes, weights)
    if test:
        window.files.open_test(test)
    if python:
        window.inspector.python = python  # For this sitting only.
    if code:
        window.inspector.watch(code)
    sys.excepthook = lambda kind, error, trace: window.session.report(error)
    gc.freeze()  # What exists now lives for good, so collections need not wade through it.
    with on_termination(lambda number: app.exit(128 + number)):
        try:
            return app.exec()
        finally:
            sys.excepthook = sys.__excepthook__
            if not window.session.closed and (problem := window.session.make_safe()):
                with suppress(OSError):  # The terminal may be gone.
                    print(f"nngui: {problem.what}", file=sys.stderr)
            window.end()
