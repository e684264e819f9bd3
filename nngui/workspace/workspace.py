"""The owner of the user's work. Widgets only show it, and send it edits."""

from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nngui.workspace.runs import MEMORY_BUDGET, Run, Runs
from nngui.workspace.setup import Setup

_MOST_UNDOS = 200


class Place(NamedTuple):
    """What undo goes back to: a setup, and the run that was being trained under it."""

    setup: Setup
    run_number: int


class Workspace:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.runs = Runs()
        self.run_number = 1
        """The run that the current setup is training, or is about to."""
        self._unused_number = 1
        self.undos: list[Place] = []
        self.redos: list[Place] = []
        self.path: Path | None = None
        """The experiment file that Save writes."""
        self.in_file: set[int] = set()
        """The runs that it holds. Saving over it keeps them, unless they have been deleted."""
        self.edits = self.saved_edits = 0
        """How many changes there have been, and how many of them the file holds."""
        self.unsaved_work = False
        """There is training or painting that no experiment file holds."""

    @property
    def modified(self) -> bool:
        return self.edits != self.saved_edits

    def touch(self, work: bool = False) -> None:
        self.edits += 1
        self.unsaved_work |= work

    def note_training(self) -> None:
        """The current run has been trained, so its number is taken."""
        self._unused_number = max(self._unused_number, self.run_number + 1)
        self.touch(work=True)

    def note_saved(self, path: Path, edits: int, runs: Sequence[Run]) -> None:
        """`edits` is what the count was when the file's content was taken."""
        self.path, self.saved_edits = path, edits
        self.in_file = {run.number for run in runs}
        left_out = {run.number for run in self.runs} - self.in_file
        self.unsaved_work &= self.modified or bool(left_out)

    def begin(self, setup: Setup) -> None:
        """Move on to a new run. A number that was never trained is used again."""
        self.setup, self.run_number = setup, self._unused_number

    def restore(self, run: Run) -> None:
        self.setup, self.run_number = run.setup, run.number

    def keep(self, run: Run) -> None:
        """Making room must not drop a run of the open file, or the next Save would lose it."""
        self.runs.keep(run, self.in_file)

    def add_runs(self, runs: Sequence[Run]) -> Run:
        """Take in a file's runs beside those that are here, and return its current one."""
        numbered = [
            replace(run, number=self._unused_number + i) for i, run in enumerate(reversed(runs))
        ]
        self._unused_number += len(runs)
        self.path, self.in_file = None, {run.number for run in numbered}
        for run in numbered:
            if run.state.steps or run.pinned:
                self.keep(run)
        return numbered[-1]

    def runs_to_save(self, current: Run, also: Container[int], spare_bytes: int = 0) -> list[Run]:
        """The current run, the cherished ones, `also` these, and recent ones in `spare_bytes`."""
        kept = self.runs.get(current.number)
        chosen = [replace(current, name=kept.name, pinned=kept.pinned) if kept else current]
        for run in reversed([each for each in self.runs if each.number != current.number]):
            wanted = run.cherished or run.number in also
            spare_bytes -= 0 if wanted else run.state.nbytes
            if wanted or spare_bytes >= 0:
                chosen.append(run)
        return chosen

    def previous_run(self) -> Run | None:
        return next((run for run in reversed([*self.runs]) if run.number != self.run_number), None)

    # Undo

    def remember(self) -> None:
        """Call this before an edit."""
        self.undos.append(Place(self.setup, self.run_number))
        self.redos.clear()
        while len(self.undos) > _MOST_UNDOS or (
            len(self.undos) > 1 and self._undo_bytes() > MEMORY_BUDGET
        ):
            del self.undos[0]

    def _undo_bytes(self) -> int:
        return sum(dataset.nbytes for dataset in {each.setup.prepared for each in self.undos})

    def travel(self, back: bool) -> Place | None:
        """Undo, or redo: the place to go to, if there is one."""
        source, sink = (self.undos, self.redos) if back else (self.redos, self.undos)
        if not source:
            return None
        sink.append(Place(self.setup, self.run_number))
        return source.pop()
