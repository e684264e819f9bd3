"""Undo and redo. Setups never change, so the way back is simply a list of them."""

from dataclasses import dataclass
from typing import NamedTuple

from nngui.workspace.runs import MEMORY_BUDGET, Run
from nngui.workspace.setup import Setup

_MOST_UNDOS = 200


class Place(NamedTuple):
    """What undo goes back to: a setup, and the run that was being trained under it."""

    setup: Setup
    run_number: int


@dataclass(frozen=True, eq=False)
class Deletion:
    """Runs that were deleted together. Undo brings them back, and redo leaves them be."""

    runs: tuple[Run, ...]


class UndoHistory:
    """The places before and after the present one. The oldest go when they take too much room."""

    def __init__(self) -> None:
        self.earlier: list[Place | Deletion] = []
        self.later: list[Place] = []

    def remember(self, step: Place | Deletion) -> None:
        """An edit is about to leave this place, or these runs have been deleted."""
        self.earlier.append(step)
        self.later.clear()
        while len(self.earlier) > _MOST_UNDOS or (
            len(self.earlier) > 1 and self._bytes() > MEMORY_BUDGET
        ):
            del self.earlier[0]

    def forget(self, deletion: Deletion) -> None:
        self.earlier = [each for each in self.earlier if each is not deletion]

    def undo(self, here: Place) -> Place | Deletion | None:
        """The place to go back to or the runs to bring back, if there is anything to undo."""
        step = self.earlier.pop() if self.earlier else None
        if isinstance(step, Place):
            self.later.append(here)
        return step

    def redo(self, here: Place) -> Place | None:
        """The place that the last undo left, if there is one."""
        if not self.later:
            return None
        self.earlier.append(here)
        return self.later.pop()

    def _bytes(self) -> int:
        datasets = {each.setup.prepared for each in self.earlier if isinstance(each, Place)}
        runs = [run for each in self.earlier if isinstance(each, Deletion) for run in each.runs]
        return sum(each.nbytes for each in datasets) + sum(run.state.nbytes for run in runs)
