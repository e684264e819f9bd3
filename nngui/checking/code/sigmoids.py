"""Telling a fault in sigmoid or sigmoidGradient from one in the cost function that calls them.

A function that looks wrong by itself may be unused, or may be meant for a instead of z. So it is
blamed only after an experiment: the check is made again, with a right one in its place.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nngui.checking.code.calling import Code
from nngui.checking.code.conventions import agrees
from nngui.checking.code.protocol import Outcome
from nngui.core.arrays import Array
from nngui.errors import InputError

_Z = np.array([[0.0, 1.0, -2.0], [0.5, -1.0, 3.0]])
_FOR_A = "it gives z (1 − z), which is the slope only if it is given a instead of z"


def _sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


def _slope(z: Array) -> Array:
    return np.multiply(_sigmoid(z), 1 - _sigmoid(z))


# The sigmoid comes first, since its gradient usually calls it.
_RIGHT = {
    "sigmoid": (_sigmoid, "1 / (1 + exp(−z))"),
    "sigmoidGradient": (_slope, "g(z) ⊙ (1 − g(z))"),
}


def blame(code: Code, outcome: Outcome, attempt: Callable[[], Outcome]) -> None:
    """Add to `outcome` what is wrong with either function. `attempt` makes the check again."""
    for name, (right, formula) in _RIGHT.items():
        function = code.find(name)
        place = code.place(function) if function else None
        if not place or len(code.parameters(function)) != 1:
            continue
        if not (flaw := _flaw(function, right)):
            continue
        # A slope written in terms of a is right, as long as it is given a.
        may_be_right = flaw is _FOR_A
        finding = f"{name} ({place.words()}) is wrong: {flaw}. It should be {formula}."
        if _passes(outcome):
            if not may_be_right:
                outcome.notes.append(f"{finding} That does not affect this gradient.")
            continue
        code.substitute(function, right)
        mended = attempt()
        if _passes(mended):
            finding += " With that mended, the rest is right."
        elif may_be_right:
            return
        elif _same(mended, outcome):
            outcome.notes.append(f"{finding} That is not the cause of this result.")
            continue
        else:
            finding += " With that mended, there is still another fault."
        if outcome.error and outcome.fault and outcome.fault.file == place.file:
            return  # The error has the very line.
        outcome.fault = place
        if outcome.error:
            outcome.error = InputError(finding, f"As it is: {outcome.error.what}")
        outcome.trials = [replace(each, culprit=finding) for each in outcome.trials]
        return


def _flaw(function: Callable[[Array], Array], right: Callable[[Array], Array]) -> str:
    """How the function differs from the right one, or nothing if it does not."""
    try:
        given, wanted = np.asarray(function(_Z.copy()), float), right(_Z)
    except Exception:
        return "it fails on a matrix, and should work on each element"
    if given.shape != wanted.shape:
        return f"it turns the shape {wanted.shape} into {given.shape}"
    wrong = ~np.isclose(given, wanted, rtol=1e-4, atol=1e-6)
    takes_a = right is _slope and np.allclose(given, _Z * (1 - _Z))
    if not wrong.any():
        return ""
    found = (
        f"at z = {_Z[wrong][0]:g} it gives {given[wrong][0]:.4g}, and not {wanted[wrong][0]:.4g}"
    )
    return _FOR_A if takes_a else found


def _passes(outcome: Outcome) -> bool:
    return not outcome.error and all(
        not each.forward_fault and agrees(each.gradient, each.case) for each in outcome.trials
    )


def _same(one: Outcome, other: Outcome) -> bool:
    """The same error or the same gradient."""
    if one.error or other.error:
        return str(one.error) == str(other.error)
    return np.allclose(one.trials[0].gradient, other.trials[0].gradient, equal_nan=True)
