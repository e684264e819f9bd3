"""What a trained model knows about the files that it is applied to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from nngui.data.cells import is_number, label_key, name_key, truth
from nngui.data.parsing.names import respeller


@dataclass(frozen=True)
class Expected:
    """Bare weights know of no file, and so have no `names`."""

    names: tuple[str, ...]
    """All the columns of the training file."""
    named: bool
    inputs: tuple[str, ...]
    targets: tuple[str, ...]
    numeric: frozenset[str]
    """The columns that it reads as numbers."""
    doubtful: frozenset[str]
    """Those of them in which 1.234 could be over a thousand, or that have a mark of their own."""
    levels: tuple[str, ...]
    """Every category and class that it knows."""
    encoding: str | None
    separator: str | None
    decimal: str
    spacers: tuple[int, ...]

    def names_by_position(self, width: int) -> tuple[str, ...] | None:
        """The columns of a bare file: those of training, with or without all but the inputs."""
        without_targets = tuple(name for name in self.names if name not in self.targets)
        forms = (self.names, without_targets, self.inputs)
        return next((names for names in forms if len(names) == width), None)

    def is_name(self, cell: str) -> bool:
        return name_key(self._respell(cell)) in self._name_keys

    def is_level(self, cell: str) -> bool:
        said_truth = len(cell) > 1 and truth(cell) is not None  # A lone y is more often a name.
        return said_truth or label_key(self._respell(cell)) in self._level_keys

    def fits(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether a file's first rows have been split into the model's columns."""
        if self.named and any(sum(map(self.is_name, row)) >= len(self.inputs) for row in rows):
            return True
        return all(
            self.names_by_position(len(row)) and (len(row) > 1 or is_number(row[0]))
            for row in rows
            if row
        )

    @cached_property
    def _respell(self) -> Callable[[str], str]:
        return respeller([*self.names, *self.levels]) or str

    @cached_property
    def _name_keys(self) -> set[str]:
        return set(map(name_key, self.names))

    @cached_property
    def _level_keys(self) -> set[str]:
        return set(map(label_key, self.levels))
