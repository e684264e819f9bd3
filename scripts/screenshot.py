"""Make the README's picture, by training in the real window."""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from nngui.ui.window.main_window import MainWindow

EPOCH = 135
PICTURE = Path(__file__).parents[1] / "docs" / "window.png"


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    with tempfile.TemporaryDirectory() as folder:  # The user's own layout stays out of it.
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = MainWindow()
        window.resize(1366, 768)
        window.show()

        def watch(frame):
            if frame.snapshot.epoch >= EPOCH:
                window.grab().save(str(PICTURE))
                window.session.close()
                app.exit()

        window.session.on.frame_arrived.connect(watch)
        window.toolbar.gradient_check.setChecked(True)
        window.toolbar.train.trigger()
        return app.exec()


if __name__ == "__main__":
    sys.exit(main())
