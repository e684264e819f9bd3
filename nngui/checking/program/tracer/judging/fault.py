"""A mistake that has been found, in words."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..findings import Cause, Place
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
