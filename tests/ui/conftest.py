import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog

from nngui.data.formats.source import Source
from nngui.ui.theme import theme
from nngui.ui.window.main_window import MainWindow


class User:
    """Operates the window, and waits for it to answer."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch = qtbot, monkeypatch
        self.launch()

    def launch(self):
        self.window = MainWindow()
        self.session, self.pages = self.window.session, self.window.pages
        self.window.resize(1366, 768)
        self.window.show()
        self.settle()

    def quit(self):
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def snapshot(self):
        return self.session.frame.snapshot

    @property
    def weights(self):
        return self.snapshot.network.parameters.flat

    @property
    def problem(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)

    def settle(self):
        self.until(lambda: self.session.settled)

    def click(self, target, within=None):
        """A widget, or the caption of a visible button."""
        if isinstance(target, str):
            buttons = (within or self.window).findChildren(QAbstractButton)
            target = next(each for each in buttons if each.text() == target and each.isVisible())
        self.qtbot.mouseClick(target, Qt.MouseButton.LeftButton, pos=target.rect().center())

    def trigger(self, name):
        self.window.findChild(QAction, name).trigger()

    def pick(self, combo, caption):
        assert combo.findText(caption) >= 0
        combo.setCurrentIndex(combo.findText(caption))
        combo.activated.emit(combo.currentIndex())
        self.settle()

    def open(self, what, **changes):
        self.window.session.loading.open(
            what if isinstance(what, str) else Source.of(what), changes
        )
        self.settle()

    def train(self, **changes):
        self.session.edit(**changes)
        self.window.toolbar.speed.setValue(self.window.toolbar.speed.maximum())
        self.trigger("train")
        self.settle()

    def will_choose(self, to_open=None, to_save=None):
        for name, path in (("getOpenFileName", to_open), ("getSaveFileName", to_save)):
            self._monkeypatch.setattr(
                QFileDialog, name, lambda *_, path=path: (str(path or ""), "")
            )

    def look_at(self, widget):
        """What the widget shows, as (height, width, red-green-blue)."""
        QApplication.processEvents()
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)

    def count(self, widget, colour, tolerance=40):
        """How many of the widget's pixels are about that colour."""
        wanted = theme.colour(colour).getRgb()[:3]
        return int((np.abs(self.look_at(widget) - wanted).max(axis=-1) <= tolerance).sum())


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "config")
    )
    user = User(qtbot, monkeypatch)
    yield user
    user.quit()
    assert not [each.name for each in threading.enumerate() if each.name.startswith("nngui")]
