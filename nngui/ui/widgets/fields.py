"""Fields for settings, made from the statements of those settings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QSpinBox, QToolButton, QWidget

from nngui.errors import InputError
from nngui.training.experiment import SPECS
from nngui.ui.adapter import QtSession
from nngui.ui.theme import GAP, theme
from nngui.ui.widgets.basics import Text, column, row, tip
from nngui.ui.widgets.keys import share_shortcuts
from nngui.workspace.setup import Setup


class Combo(QComboBox):
    def __init__(self, help: str, chosen: Callable[[Any], object]) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=4)
        self.setToolTip(tip(help))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(lambda index: chosen(self.itemData(index)))
        self._options: Mapping[str, Any] = {}

    def offer(self, options: Mapping[str, Any], current: Any) -> None:
        """Show captions that stand for values, with the one for `current` chosen."""
        with QSignalBlocker(self):
            if list(options.items()) != list(self._options.items()):
                self._options = options
                self.clear()
                for caption, value in options.items():
                    self.addItem(caption, value)
            values = list(options.values())
            self.setCurrentIndex(values.index(current) if current in values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over a field without the focus, the wheel scrolls the page."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Spin(QSpinBox):
    def __init__(self, help: str, low: int, high: int, chosen: Callable[[int], object]) -> None:
        super().__init__(minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        self.setToolTip(tip(help))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(chosen)
        share_shortcuts(self)

    def commit(self) -> bool:
        if self.lineEdit().isModified():
            self.interpretText()
        return True

    def show_value(self, value: int) -> None:
        with QSignalBlocker(self):
            self.setValue(value)
        self.lineEdit().setModified(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Field(Combo):
    """Edits one setting. Usual values are listed, and any other number can be typed."""

    def __init__(self, session: QtSession, name: str) -> None:
        self._session, self._name, self._spec = session, name, SPECS[name]
        super().__init__(self._spec.help, self._send)
        self.setObjectName(name)
        self.setAccessibleName(self._spec.label)
        self._shown = ""
        if self._spec.type is not str:
            self.setEditable(True)
            share_shortcuts(self)
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            self.setCompleter(None)  # type: ignore[arg-type]
            if editor := self.lineEdit():
                editor.editingFinished.connect(self.commit)
        session.on.setup_changed.connect(self._refresh)
        self._refresh(session.setup)

    def commit(self) -> bool:
        text = self.currentText().strip()
        if text == self._shown or not self.isEditable():
            return True
        self._shown = text
        if (listed := self.findText(text)) >= 0:
            text = self.itemData(listed)
        else:
            text = text.replace(",", "." if self._spec.type is float else "")
        self._send(text)
        try:
            self._spec.parse(text)
        except InputError:  # The session has said what is wrong with it.
            return False
        return True

    def _send(self, text: str) -> None:
        self._session.edit(**{self._name: text})

    def _refresh(self, setup: Setup) -> None:
        spec, table = self._spec, setup.prepared.table
        current = spec.show(setup.experiment[self._name])
        texts = [*spec.words, *spec.choices, *table.options.get(self._name, ())]
        texts += [spec.show(spec.type(value)) for value in spec.offers]
        decided = {**table.read_as, **setup.decided}.get(self._name)
        auto = (
            f"auto: {spec.show(decided)}" if current == "auto" and decided is not None else "auto"
        )
        self.offer({auto if text == "auto" else text: text for text in [*texts, current]}, current)
        self._shown = self.itemText(self.currentIndex())
        if editor := self.lineEdit():
            editor.setText(self._shown)
            editor.setCursorPosition(0)
        self.setEnabled(self._name not in setup.experiment.training.inapplicable)


class Form(QWidget):
    """Labelled fields, one to a row."""

    def __init__(self, session: QtSession, names: Sequence[str] = (), share: float = 0.39) -> None:
        """`share` of the width goes to the labels."""
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP // 2)
        self._grid.setColumnStretch(0, round(100 * share))
        self._grid.setColumnStretch(1, round(100 * (1 - share)))
        self._rows: dict[str, tuple[QWidget, QWidget]] = {}
        for name in names:
            self.add(name, SPECS[name].label, Field(session, name))

    def add(self, name: str, label: str | QWidget, field: QWidget) -> None:
        caption = Text(label) if isinstance(label, str) else label
        caption.setToolTip(caption.toolTip() or field.toolTip())
        for position, widget in enumerate((caption, field)):
            widget.setMinimumWidth(1)
            self._grid.addWidget(widget, len(self._rows), position)
        self._rows[name] = caption, field

    def show_row(self, name: str, visible: bool) -> None:
        for widget in self._rows[name]:
            widget.setVisible(visible)


class Section(QWidget):
    """A titled part of the sidebar, with its rarer settings folded away."""

    def __init__(self, title: str, more: Form) -> None:
        super().__init__()
        self.more = more
        self.heading = Text(title.upper(), "section")
        self.toggle = QToolButton()
        self.toggle.setText("More")
        self.toggle.setProperty("look", "flat")
        self.toggle.setToolTip(f"Show or hide the other {title.lower()} settings")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        self.toggle.clicked.connect(self._fold)
        self.body = column(gap=GAP // 2)
        self.setLayout(column(row(self.heading, None, self.toggle), self.body, more, gap=GAP // 2))
        theme.changed.connect(self._restyle)
        more.hide()
        self._restyle()

    def _fold(self) -> None:
        self.more.setVisible(self.more.isHidden())
        self._restyle()

    def _restyle(self) -> None:
        self.toggle.setText("More" if self.more.isHidden() else "Less")
        self.toggle.setIcon(theme.icon("down" if self.more.isHidden() else "up"))
