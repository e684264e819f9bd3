"""What a text file or a sheet holds: cells, before anything is known of titles or a header."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from nngui.data.column import Column

TextRows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Body:
    """Where the data starts in a grid, and how to read it quickly."""

    start: int
    """How many rows come before it."""
    width: int
    decimal: str
    as_written: Collection[int]
    """The columns to keep as text, since a number would lose something: 007, or NA."""


@dataclass(frozen=True)
class Grid:
    """Only the top is at hand. It settles the layout, and the rest is then read in one go."""

    name: str
    top: TextRows
    read_columns: Callable[[Body], list[Column]]
    read_as: Mapping[str, str]
    """What the format has settled, such as the separator or the sheet."""
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    written: TextRows | None = None
    """`top` without the cells that are stored as numbers, in a format that has such cells."""
