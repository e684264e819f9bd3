"""The three editors, in a column that scrolls."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from nngui.ui.adapter import QtSession
from nngui.ui.editors.architecture import ArchitectureEditor
from nngui.ui.editors.data import DataEditor
from nngui.ui.editors.training import TrainingEditor
from nngui.ui.file_commands import FileCommands
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import boxed, column


class Sidebar(QScrollArea):
    def __init__(self, session: QtSession, files: FileCommands) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("sidebar")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.data = DataEditor(session, files)
        self.architecture = ArchitectureEditor(session)
        self.training = TrainingEditor(session)
        gap = GAP * 3 // 2
        self.setWidget(
            boxed(column(self.data, self.architecture, self.training, None, gap=gap, margin=gap))
        )
        theme.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setFixedWidth(theme.px(264))
