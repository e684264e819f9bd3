"""What the tracer has found out about a program. It goes to nngui as JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

PASS, FAIL, INCONCLUSIVE, ERROR = "pass", "fail", "inconclusive", "error"


class Cause(str, Enum):
    """The kinds of mistake that are told apart."""

    NO_SLOPE = "no-slope"
    WRONG_SLOPE = "wrong-slope"
    SLOPE_OF_WRONG_VALUE = "slope-of-wrong-value"
    OUTPUT_ERROR = "output-error"
    SENT_BACK = "sent-back"
    PRODUCT = "product"
    PENALTY = "penalty"
    SCALE = "scale"
    WRONG_SIGN = "wrong-sign"
    STEP = "step"
    UPDATED_TOO_SOON = "updated-too-soon"
    NEVER_MOVES = "never-moves"
    NOT_RESET = "not-reset"
    OTHER_COST = "other-cost"
    ZERO = "zero"


@dataclass(frozen=True)
class Place:
    """A line of the user's code. Lines count from 1, and so do a notebook's code cells."""

    file: str
    line: int
    cell: int | None = None

    def words(self, beside: Place | None = None) -> str:
        """`line 4`, with its cell, and with its file unless that is the one `beside` it."""
        file = "" if beside and beside.file == self.file else f"{Path(self.file).name}, "
        return f"{file}{f'cell {self.cell}, ' if self.cell else ''}line {self.line}"

    def heading(self, beside: Place | None = None) -> str:
        """The same, to start a sentence. A file's name keeps its spelling."""
        words = self.words(beside)
        return words.capitalize() if beside and beside.file == self.file else words


@dataclass(frozen=True)
class Mark:
    """A line of the backward pass, and whether the value that it makes is a true slope."""

    place: Place
    name: str
    right: bool
    remark: str = ""
    """Such as "the slope of the loss with respect to `Z1`"."""


@dataclass(frozen=True)
class Weights:
    """A matrix or vector of weights under the user's name for it, with the evidence on it."""

    name: str
    place: Place
    """Where it is updated."""
    size: int
    verdict: str
    checked: int
    relative_difference: float
    true: list[float]
    """The true slopes of up to 200 entries, the worst among them."""
    claimed: list[float]
    """The program's gradient for those, less any factor that is common to the whole network."""


@dataclass
class Findings:
    verdict: str
    """`ERROR` means that the program could not be run as far as training."""
    summary: str
    diagnosis: str = ""
    """For a failure, the line and the likely cause. Otherwise, what to try."""
    cause: Cause | None = None
    fault: Place | None = None
    """Where it first goes wrong, or where the program raised an error."""
    last_right: Place | None = None
    cost: str = ""
    """What it was judged against, such as "your `loss` on line 12"."""
    blocks: list[Weights] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """The user's own files that ran, the chosen one first."""
    seconds: float = 0.0

    @property
    def parameters(self) -> int:
        return sum(each.size for each in self.blocks)

    @property
    def checked(self) -> int:
        return sum(each.checked for each in self.blocks)

    @classmethod
    def from_json(cls, plain: dict[str, Any]) -> Findings:
        """The reverse of `dataclasses.asdict`."""

        def placed(each: dict[str, Any]) -> dict[str, Any]:
            return {**each, "place": Place(**each["place"])}

        parts = {
            "cause": plain["cause"] and Cause(plain["cause"]),
            "fault": plain["fault"] and Place(**plain["fault"]),
            "last_right": plain["last_right"] and Place(**plain["last_right"]),
            "blocks": [Weights(**placed(each)) for each in plain["blocks"]],
            "marks": [Mark(**placed(each)) for each in plain["marks"]],
        }
        return cls(**{**plain, **parts})
