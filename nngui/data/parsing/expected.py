"""What a trained model knows about the files that it is applied to."""

from dataclasses import dataclass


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
    levels: frozenset[str]
    """The `label_key` of every category and class that it knows."""
    encoding: str | None
    separator: str | None
    decimal: str
    spacers: tuple[int, ...]

    def names_by_position(self, width: int) -> tuple[str, ...] | None:
        """The columns of a bare file: those of training, with or without all but the inputs."""
        without_targets = tuple(name for name in self.names if name not in self.targets)
        forms = (self.names, without_targets, self.inputs)
        return next((names for names in forms if len(names) == width), None)
