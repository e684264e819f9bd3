"""What passes between nngui, the child process, and the adapters inside it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nngui.checking.case import Case
from nngui.checking.diagnosis import Diagnosis
from nngui.checking.program.tracer.findings import Place
from nngui.core.arrays import Array
from nngui.core.costs import COSTS, Penalty
from nngui.core.initialisers import initialise
from nngui.core.parameters import Parameters
from nngui.errors import InputError


class CodeError(InputError):
    """An error in the user's code, at a `place` if that is known.

    `reached` is how far down the outermost function it came, as a line number.
    """

    def __init__(self, what: str, remedy: str, place: Place | None, reached: int = 0) -> None:
        super().__init__(what, remedy)
        self.args = (what, remedy, place, reached)  # From which pickle makes it again.
        self.place, self.reached = place, reached


@dataclass(frozen=True, eq=False)
class Answer:
    """What the user's code gave for one case."""

    gradient: Array
    cost: float | None = None
    output: Array | None = None
    """The last layer's activations, one example per column."""
    remark: str = ""
    diagnosis: Diagnosis | None = None
    """A cause of disagreement that only this form can know of."""
    doubt: str = ""
    """Why this may be no gradient at all, in which case a disagreement proves nothing."""


@dataclass(frozen=True, eq=False)
class Reading:
    """One guess at the conventions of the user's code, and a way to call it under them."""

    conventions: tuple[str, ...]
    case: Case
    """With the penalty off."""
    call: Callable[[Case, float], Answer]
    """call(case, lambda)"""
    penalty: str | None = None
    """The usual scale of the form's penalty, if the code takes one."""
    strength: float = 0.7
    parts: Mapping[str, Sequence["Reading"]] = field(default_factory=dict)
    """Other parts of the file that give a gradient, and the readings of each."""
    last_resort: bool = False
    """It is slow, so it is tried only if the code has raised an error under all before it."""


@dataclass(frozen=True, eq=False)
class Trial:
    label: str
    case: Case
    gradient: Array
    forward_fault: str = ""
    diagnosis: Diagnosis | None = None
    part: bool = False
    """The label names one of a reading's `parts`."""
    culprit: str = ""
    """What is wrong with a function that the code calls, if that makes this trial fail."""


@dataclass(eq=False)
class Outcome:
    """All that the child process sends back."""

    form: str = ""
    conventions: tuple[str, ...] = ()
    trials: list[Trial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    printed: str = ""
    files: list[Path] = field(default_factory=list)
    error: InputError | None = None
    fault: Place | None = None
    """Where the error or the mistake is, if that is known."""
    has_script: bool = False
    """The chosen file has top-level statements that were skipped, and that call or loop."""

    def fail(self, error: InputError) -> None:
        self.error = error
        self.fault = error.place if isinstance(error, CodeError) else None


def small_case(sizes: tuple[int, ...], hidden: str, cost: str, rows: int = 7) -> Case:
    """A network of a form's own kind. No two sizes agree, so a transposed array cannot hide."""
    rng, outputs = np.random.default_rng(1), sizes[-1]
    network = initialise(sizes, (*[hidden] * (len(sizes) - 2), COSTS[cost].output), rng)
    labels = rng.permutation(rows) % max(2, outputs)
    y = np.eye(max(2, outputs))[-outputs:, labels]
    case = Case(network, COSTS[cost], Penalty(m=rows), rng.normal(size=(sizes[0], rows)), y)
    fresh = case.refreshed(rng)
    for b in fresh.network.b.values():
        b += 0.2  # Large enough for a penalty on them to show, and for most ReLUs to be active.
    return fresh


def flat_gradient(
    case: Case, weights: Iterable[Any], biases: Iterable[Any], transposed: bool = False
) -> Array:
    """The user's matrices as one vector, or a message about the first that has the wrong shape."""
    gradient = Parameters.zeros(case.network.sizes)
    for letter, given, slots in (("W", weights, gradient.W), ("b", biases, gradient.b)):
        arrays: Sequence[Any] = list(given.values() if isinstance(given, dict) else given)
        if len(arrays) != len(slots):
            raise InputError(
                f"The code returned {len(arrays)} d{letter} for a network of {len(slots)} layers."
            )
        for (l, slot), array in zip(slots.items(), arrays, strict=True):
            slot = slot.T if transposed and letter == "W" else slot
            shape, wanted = np.shape(array), slot.shape if letter == "W" else slot.shape[:1]
            fits = shape == wanted or (
                letter == "b" and np.size(array) == slot.size == max(shape, default=1)
            )
            if array is None or not fits:
                found = "is None" if array is None else f"has the shape {shape}"
                hint = (
                    "It is transposed."
                    if shape == wanted[::-1]
                    else "A gradient has the shape of its parameter."
                )
                raise InputError(
                    f"d{letter}{l} {found}, but {letter}{l} has the shape {wanted}.", hint
                )
            slot[:] = np.asarray(array, float).reshape(slot.shape)
    return gradient.flat
