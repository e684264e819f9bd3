"""Runs that have been trained, kept so that no click destroys a network."""

import zlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import State
from nngui.training.trainer import Trainer
from nngui.workspace.setup import Setup

MEMORY_BUDGET = 1024**3
MOST_RUNS = 200
UNNUMBERED = 0
"""The number of a run that has no place in a workspace."""


class Version(NamedTuple):
    """What tells one state of a run from another. It is the same after saving and opening."""

    checksums: tuple[int, int]
    name: str
    pinned: bool


@dataclass(frozen=True, eq=False)
class Run:
    """A network at one point of its training, with all that it takes to go on from there.

    It never changes, so any thread may read it. More training makes another `Run` with the same
    number.
    """

    number: int
    setup: Setup
    snapshot: Snapshot
    state: State
    """No trainer works on this: whoever trains on takes a copy."""
    name: str = ""
    pinned: bool = False
    checksums: tuple[int, int] = (0, 0)
    """Of the weights and of the setup. Left out, they are worked out."""

    def __post_init__(self) -> None:
        if self.checksums == (0, 0):
            setup, drawing = self.setup, self.setup.drawing
            points = np.array(drawing.points, float).tobytes(), sorted(drawing.erased)
            tables = [each.name for each in setup.tables]
            about = repr((self.state.steps, setup.experiment, tables, points)).encode()
            checksums = zlib.crc32(self.state.weights.data), zlib.crc32(about)
            object.__setattr__(self, "checksums", checksums)

    @classmethod
    def of(
        cls, number: int, setup: Setup, trainer: Trainer, snapshot: Snapshot | None = None
    ) -> "Run":
        """A copy of a trainer's run as it stands."""
        return cls(number, setup, snapshot or trainer.snapshot(), trainer.state.copy())

    @property
    def title(self) -> str:
        return self.name or f"Run {self.number}"

    @property
    def version(self) -> Version:
        return Version(self.checksums, self.name, self.pinned)

    @property
    def cherished(self) -> bool:
        """It is named or pinned, so it is never dropped for room, and is saved."""
        return self.pinned or bool(self.name)

    @property
    def holds_work(self) -> bool:
        """There is more to it than settings and random weights."""
        by_hand = self.setup.typed or self.setup.drawing.points or self.setup.drawing.erased
        return bool(self.state.steps or by_hand or self.cherished)

    def trainer(self) -> Trainer:
        """One that carries on from here."""
        return Trainer(self.setup.experiment, self.setup.dataset, self.state.copy())


class Runs:
    """Oldest first. Past the budget the oldest go, but never a cherished run or the newest."""

    def __init__(self, budget: int = MEMORY_BUDGET) -> None:
        self._runs: dict[int, Run] = {}
        self._budget = budget
        self.deleted: set[int] = set()
        """The numbers that the user removed, as opposed to those that were dropped for room."""

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs.values())

    def __len__(self) -> int:
        return len(self._runs)

    def get(self, number: int) -> Run | None:
        return self._runs.get(number)

    def relabel(self, number: int, **labels: Any) -> None:
        """Set a run's `name`, or whether it is `pinned`."""
        self._runs[number] = replace(self._runs[number], **labels)

    def delete(self, number: int) -> None:
        del self._runs[number]
        self.deleted.add(number)

    def drop(self, versions: Container[Version]) -> None:
        """Let go of the runs that are about to come in again under other numbers."""
        self._runs = {run.number: run for run in self if run.version not in versions}

    def labelled(self, run: Run) -> Run:
        """A newer copy of a run, with the name and the pin that the one here has."""
        earlier = self._runs.get(run.number)
        return replace(run, name=earlier.name, pinned=earlier.pinned) if earlier else run

    def keep(self, run: Run, needed: Container[int] = ()) -> None:
        """Add a run, or bring it up to date. The `needed` ones are as safe as cherished ones."""
        run = self._runs[run.number] = self.labelled(run)
        self.deleted.discard(run.number)
        others = [each for each in self if each is not run and each.number not in needed]
        for spare in [each for each in others if not each.cherished]:
            if len(self) <= MOST_RUNS and self._bytes(run) <= self._budget:
                break
            del self._runs[spare.number]

    def _bytes(self, newest: Run) -> int:
        """What the runs hold on to, other than the data that is in use anyway."""
        datasets = {each.setup.dataset for each in self} - {newest.setup.dataset}
        return sum(each.nbytes for each in datasets) + sum(each.state.nbytes for each in self)
