"""A mistake that has been found, in words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..findings import Cause, Place
from ..recording.tape import Node
from .network import Block


@dataclass(frozen=True)
class Fault:
    cause: Cause
    place: Place
    text: str
    """What is wrong on that line, and the likely cause."""
    last_right: Place | None = None
    blocks: list[Block] = field(default_factory=list)
    """Those that it spoils, beyond any whose gradient is wrong."""


class CannotJudge(Exception):
    """Its arguments are the reason, and what to try."""


def short_loop(nodes: Iterable[Node]) -> Place | None:
    """A loop around any of these that leaves something out, as `range(1, n)` would."""
    loops = (node.site.statement.short_loop for node in nodes if node.name)
    return next(filter(None, loops), None)
