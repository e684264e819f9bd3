"""Making actions for menus and buttons."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from nngui.ui.widgets.keys import commit_typing


def action(
    parent: QObject,
    text: str,
    does: Callable[[], object],
    keys: str = "",
    help: str = "",
    name: str = "",
) -> QAction:
    """`keys` are shortcuts, with spaces between them. `name` is for automation tools."""
    made = QAction(text, parent)
    made.setObjectName(name)
    made.setShortcuts([QKeySequence(key) for key in keys.split()])
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{help} ({shortcut})" if help and keys else help)
    made.triggered.connect(lambda: commit_typing() and does())
    return made
