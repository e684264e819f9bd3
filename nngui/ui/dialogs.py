"""The few questions that cannot wait: which file, and whether to close with work unsaved."""

from enum import Enum
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nngui.session.problems import Problem
from nngui.ui.preferences import preferences

ANY_FILE = "All files (*)"


def ask_to_open(parent: QWidget, title: str, kinds: str = ANY_FILE) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_folder()), kinds)[0])


def ask_for_program(parent: QWidget, title: str) -> Path | None:
    """Links are not followed: a virtual environment's python is one, and is known by its place."""
    options = QFileDialog.Option.DontResolveSymlinks
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), ANY_FILE, "", options)
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, suggestion: str) -> Path | None:
    """A name that is typed without a suffix gets the suggestion's."""
    suffix = Path(suggestion).suffix
    chosen, _ = QFileDialog.getSaveFileName(
        parent, title, str(_folder() / suggestion), f"*{suffix}"
    )
    path = _remembered(chosen)
    if path is None or path.suffix:
        return path
    path = path.with_suffix(suffix)
    if path.exists():  # The dialog will have asked about the name without it.
        answer = QMessageBox.question(parent, title, "That file exists. Replace it?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path


class Closing(Enum):
    """The answers to `ask_before_closing`, each with its button."""

    SAVE = QMessageBox.StandardButton.Save
    ANYWAY = QMessageBox.StandardButton.Discard
    CANCEL = QMessageBox.StandardButton.Cancel


def ask_before_closing(parent: QWidget, problem: Problem) -> Closing:
    box = QMessageBox(QMessageBox.Icon.Warning, "nngui", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"Some of your work is not saved.\n\n{problem.what} {problem.remedy}")
    captions = {Closing.SAVE: "Save as…", Closing.ANYWAY: "Close anyway", Closing.CANCEL: "Cancel"}
    for answer, caption in captions.items():
        box.addButton(answer.value).setText(caption)
    box.setDefaultButton(Closing.SAVE.value)
    pressed = box.exec()
    box.deleteLater()
    return next((each for each in Closing if each.value == pressed), Closing.CANCEL)


def _folder() -> Path:
    return Path(str(preferences().value("folder", Path.cwd())))


def _remembered(name: str) -> Path | None:
    if not name:
        return None
    preferences().setValue("folder", str(Path(name).parent))
    return Path(name)
