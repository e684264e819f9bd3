"""How fields that are typed in share the keyboard with the window."""

from typing import Protocol, runtime_checkable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

_LETTERS = range(Qt.Key.Key_A, Qt.Key.Key_Z + 1)
_EDITING = (Qt.Key.Key_A, Qt.Key.Key_C, Qt.Key.Key_V, Qt.Key.Key_X)
_UNDOING = (Qt.Key.Key_Z, Qt.Key.Key_Y)


@runtime_checkable
class Typed(Protocol):
    def commit(self) -> bool:
        """Send what has been typed, as Enter would. False if it is not a valid value."""


def commit_typing() -> bool:
    """Neither a shortcut nor a toolbar button takes the focus, which would have done this."""
    field = QApplication.focusWidget()
    return field.commit() if isinstance(field, Typed) else True


def share_shortcuts(field: QWidget) -> None:
    """The field keeps the usual editing keys, and Undo once something is typed in it."""
    field.installEventFilter(_Sharing(field))


class _Sharing(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        held, key = event.modifiers(), event.key()
        if not held & Qt.KeyboardModifier.ControlModifier or key not in _LETTERS:
            return False
        editor = watched if isinstance(watched, QLineEdit) else watched.findChild(QLineEdit)
        typed = editor is not None and editor.isModified()
        return key not in _EDITING and not (typed and key in _UNDOING)
