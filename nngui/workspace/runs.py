"""Runs that have been trained, kept so that no click destroys a network."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from nngui.training.experiment import GROUP_OF
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import State
from nngui.training.trainer import Trainer
from nngui.workspace.setup import Setup

MEMORY_BUDGET = 1024**3
MOST_RUNS = 200
_UNTELLING = ("separator", "header", "decimal", "dates")


@dataclass(frozen=True, eq=False)
class Run:
    number: int
    setup: Setup
    snapshot: Snapshot
    state: State
    """Nobody's live state: whoever trains on takes a copy."""
    name: str = ""
    pinned: bool = False

    @classmethod
    def of(
        cls, number: int, setup: Setup, trainer: Trainer, snapshot: Snapshot | None = None
    ) -> "Run":
        return cls(number, setup, snapshot or trainer.snapshot(), trainer.state.copy())

    @property
    def title(self) -> str:
        return self.name or f"Run {self.number}"

    @property
    def cherished(self) -> bool:
        """It is never dropped for room, and is saved with the experiment."""
        return self.pinned or bool(self.name)

    def trainer(self) -> Trainer:
        return Trainer(self.setup.experiment, self.setup.dataset, self.state.copy())


class Runs:
    """Oldest first. Past the budget the oldest go, but never a cherished run or the newest."""

    def __init__(self, budget: int = MEMORY_BUDGET) -> None:
        self._runs: dict[int, Run] = {}
        self._budget = budget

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
        self._runs.pop(number, None)

    def keep(self, run: Run, needed: Container[int] = ()) -> None:
        """Add a run, or bring it up to date. The `needed` ones are as safe as cherished ones."""
        if earlier := self._runs.get(run.number):
            run = replace(run, name=earlier.name, pinned=earlier.pinned)
        self._runs[run.number] = run
        others = [each for each in self if each is not run and each.number not in needed]
        for spare in [each for each in others if not each.cherished]:
            if len(self) <= MOST_RUNS and self._bytes(run) <= self._budget:
                break
            del self._runs[spare.number]

    def _bytes(self, newest: Run) -> int:
        """What the runs hold on to, other than the data that is in use anyway."""
        datasets = {each.setup.dataset for each in self} - {newest.setup.dataset}
        return sum(each.nbytes for each in datasets) + sum(each.state.nbytes for each in self)


def differing_settings(runs: Sequence[Snapshot]) -> list[str]:
    """The settings in which some runs were trained differently.

    Those of the data count only between runs on the same table.
    """

    def differs(name: str) -> bool:
        of_data = GROUP_OF[name] in ("reading", "data")
        seen: dict[str, set[tuple[Any, ...]]] = {}
        for run in runs:
            table = run.dataset.table.name if of_data else ""
            seen.setdefault(table, set()).add(tuple(run.values_used(name)))
        return any(len(values) > 1 for values in seen.values())

    names = (name for name, group in GROUP_OF.items() if group != "check")
    return [name for name in names if name not in _UNTELLING and differs(name)]
