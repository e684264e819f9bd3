"""The places in a user's code that are watched. Rewritten code refers to them by number."""

from __future__ import annotations

from dataclasses import dataclass

from ..findings import Place


@dataclass(frozen=True, eq=False)
class Statement:
    place: Place
    function: Place | None = None
    """Where the function that it is in begins."""
    target: str = ""
    """What it assigns to, as written."""
    returns: bool = False
    only_renames: bool = False
    """It computes nothing, as in `delta = error`."""
    short_loop: Place | None = None
    """A loop around it whose range starts from 1, or ends one early."""


@dataclass(frozen=True, eq=False)
class Site:
    """One operator or call."""

    statement: Statement
    place: Place
    operator: str = ""
    """Its name in Python's `operator` module, unless it is a call."""
    operands: tuple[str, ...] = ()
    """As written."""
    literal: tuple[bool, ...] = ()
    """For each operand, whether it is a number written out there."""
    stores_back: bool = False
    """The result takes the place of the first operand, as in `w -= step` or `w = w - step`."""


@dataclass(eq=False)
class Loop:
    place: Place
    tries: int = 0
    """How many of its rounds have begun."""
    idle_updates: int = 0
    """How many of those changed weights by steps that were worked out somewhere else."""
