"""Undo and redo. Setups never change, so the way back is simply a list of them."""

from typing import NamedTuple

from nngui.workspace.runs import MEMORY_BUDGET
from nngui.workspace.setup import Setup

_MOST_UNDOS = 200


class Place(NamedTuple):
    """What undo goes back to: a setup, and the run that was being trained under it."""

    setup: Setup
    run_number: int


class UndoHistory:
    """The places before and after the present one. The oldest go when they take too much room."""

    def __init__(self) -> None:
        self.earlier: list[Place] = []
        self.later: list[Place] = []

    def remember(self, here: Place) -> None:
        """An edit is about to leave `here`."""
        self.earlier.append(here)
        self.later.clear()
        while len(self.earlier) > _MOST_UNDOS or (
            len(self.earlier) > 1 and self._bytes() > MEMORY_BUDGET
        ):
            del self.earlier[0]

    def undo(self, here: Place) -> Place | None:
        """The place to go back to, if there is one."""
        return _move(self.earlier, here, self.later)

    def redo(self, here: Place) -> Place | None:
        """The place that the last undo left, if there is one."""
        return _move(self.later, here, self.earlier)

    def _bytes(self) -> int:
        return sum(dataset.nbytes for dataset in {each.setup.prepared for each in self.earlier})


def _move(source: list[Place], here: Place, sink: list[Place]) -> Place | None:
    if not source:
        return None
    sink.append(here)
    return source.pop()
