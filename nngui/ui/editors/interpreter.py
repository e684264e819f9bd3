"""The choice of the Python that runs the user's program."""

from pathlib import Path

from nngui.ui.dialogs import ask_for_program
from nngui.ui.inspector import Inspector
from nngui.ui.preferences import recent_pythons
from nngui.ui.widgets.fields import Combo

_OWN, _OTHER = "", "?"


class InterpreterChoice(Combo):
    def __init__(self, inspector: Inspector) -> None:
        super().__init__(
            "The interpreter that runs your program. If nngui's own lacks your packages, choose "
            "the python of your environment. It needs Python 3.9 or later, and NumPy.",
            self._choose,
        )
        self._inspector = inspector
        self.setAccessibleName("Python interpreter")
        self.setMinimumContentsLength(11)
        inspector.changed.connect(self._list)
        self._list()

    def _list(self) -> None:
        current = self._inspector.python
        options = {"same as nngui": _OWN}
        for python in dict.fromkeys(filter(None, [current, *recent_pythons()])):
            caption = _environment(python)
            options[str(python) if caption in options else caption] = str(python)
        self.offer({**options, "Another…": _OTHER}, str(current or _OWN))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + self.height())

    def _choose(self, name: str) -> None:
        if name != _OTHER:
            self._inspector.use_python(Path(name) if name else None)
        elif python := ask_for_program(self, "Choose the python of your environment"):
            self._inspector.use_python(python)
        self._list()


def _environment(python: Path) -> str:
    """Nearly all are called python, so the folder of the environment tells them apart."""
    folders = [name for name in python.parts[1:-1] if name not in ("bin", "Scripts")]
    return f"{'/'.join(folders[-2:])} ({python.name})" if folders else str(python)
