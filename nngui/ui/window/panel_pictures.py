"""A panel as a sharp picture, in a file or on the clipboard."""

from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from nngui.files.atomic import replacing
from nngui.ui.dialogs import ask_to_save
from nngui.ui.panels.panel import Panel
from nngui.ui.widgets.actions import action
from nngui.ui.widgets.plot import Plot

_SHARPNESS = 3


def picture_of(panel: Panel) -> QImage:
    """Drawn afresh at three times the size, rather than enlarged."""
    image = QImage(panel.size() * _SHARPNESS, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(Qt.GlobalColor.transparent)
    with ExitStack() as stack:
        for plot in panel.findChildren(Plot):
            stack.enter_context(plot.sharpened(_SHARPNESS))
        for button in (panel.more, panel.grow):
            stack.callback(button.setVisible, not button.isHidden())
            button.hide()
        with QPainter(image) as painter:
            panel.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    if panel.session.frame and (bugs := panel.session.frame.snapshot.bugs):
        image.setText("Planted bugs", " ".join(bugs))
    return image


def add_picture_actions(panel: Panel) -> None:
    def copy() -> None:
        QGuiApplication.clipboard().setImage(picture_of(panel))
        panel.session.say("Copied the picture.")

    panel.menu.addAction(action(panel, "Copy as a picture", copy))
    panel.menu.addAction(action(panel, "Save as PNG…", partial(_save, panel)))


def _save(panel: Panel) -> None:
    image = picture_of(panel)
    if path := ask_to_save(panel, "Save as PNG", f"{panel.title.text().lower()}.png"):

        def write() -> None:
            buffer = QBuffer()
            QImageWriter(buffer, b"png").write(image)
            with replacing(path) as stream:
                stream.write(buffer.data().data())

        panel.session.saving.write(path, write)
