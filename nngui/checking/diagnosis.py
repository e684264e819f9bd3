"""What is most likely wrong with a gradient, judged from the gradient alone.

The pattern of right and wrong blocks says where the fault enters. Recomputing the gradient with
each known mistake, and seeing which reproduces the error, says what it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nngui.checking.bugs import BIASES, HIDDEN, OUTPUT, WEIGHTS
from nngui.checking.case import Case
from nngui.checking.suspects import Suspect, output_equation, suspects
from nngui.checking.verdict import FAIL, PASS
from nngui.core.arrays import Array
from nngui.core.notation import Notation, Wording, worded
from nngui.core.parameters import Block
from nngui.errors import listed


@dataclass(frozen=True)
class Diagnosis:
    """Where a gradient goes wrong, and why. Text that names a layer or a block is a `Wording`."""

    place: str
    cause: str
    names: tuple[str, ...] = ()
    """Of the mistakes that fit equally well."""

    @property
    def text(self) -> Wording:
        return worded(lambda notation: f"{notation.text(self.place)} {notation.text(self.cause)}")

    def __str__(self) -> str:
        return self.text

    def led_by(self, sentence: str) -> "Diagnosis":
        """The same, with a sentence before it."""
        place = worded(lambda notation: f"{sentence} {notation.text(self.place)}")
        return replace(self, place=place)


def diagnose(case: Case, gradient: Array, verdicts: Mapping[Block, str]) -> Diagnosis:
    wrong = [block for block, verdict in verdicts.items() if verdict == FAIL]
    if broken := [block for block in wrong if not np.isfinite(block.of(gradient)).all()]:
        return Diagnosis(
            worded(
                lambda notation: f"There is NaN or infinity in {block_names(broken, notation)}."
            ),
            "Look for a division by zero, the log of zero, or an exp that overflows.",
        )
    if not gradient.any():
        return Diagnosis(
            "Every entry of the gradient is zero.", "The backward pass is still to be written."
        )

    right = case.gradient()
    place: str = worded(lambda notation: _place(verdicts, case.network.L, notation))
    found = _matching(case, gradient, right, wrong)
    if not found and not any(block.of(gradient).any() for block in wrong):
        return Diagnosis(
            worded(lambda notation: f"{_are(wrong, notation)} all zero."),
            "Look for a loop that stops a layer short.",
        )
    if not found:
        factor = float(gradient @ right / (right @ right or 1))
        if np.linalg.norm(gradient - factor * right) < 1e-4 * np.linalg.norm(gradient):
            place = f"Every block is {factor:.4g} times the true gradient."
        return Diagnosis(place, "The cause is not one that nngui recognises.")

    def too_large(notation: Notation) -> str:
        blocks = "Every block is" if len(wrong) == len(verdicts) else _are(wrong, notation)
        apart = ", apart from the penalty" if case.penalty.l1 or case.penalty.l2 else ""
        return f"{blocks} {case.rows} times too large{apart}, and the batch has {case.rows} rows."

    def cause(notation: Notation) -> str:
        causes = []
        for each in found:
            equations = map(notation.text, _equations(each, case, verdicts))
            causes.append(f"{each.mistake}, in {' and '.join(equations)}")
        lead = "Most likely: " if len(found) == 1 else "These fit equally well: "
        return f"{lead}{'; or '.join(causes)}."

    names = tuple(each.name for each in found)
    return Diagnosis(worded(too_large) if names == ("no-mean",) else place, worded(cause), names)


def block_names(blocks: list[Block], notation: Notation, most: int = 5) -> str:
    """`W1, b1 and W2`, for a sentence."""
    return listed([notation.block(block) for block in blocks], most)


def _are(blocks: list[Block], notation: Notation) -> str:
    return f"{block_names(blocks, notation, 6)} {'is' if len(blocks) == 1 else 'are'}"


def _matching(case: Case, gradient: Array, right: Array, wrong: list[Block]) -> list[Suspect]:
    """The mistakes that give this very gradient or, failing that, each of its wrong blocks."""

    def explains(candidate: Array, block: Block) -> bool:
        given = block.of(gradient)
        left_over, error = (np.linalg.norm(given - block.of(each)) for each in (candidate, right))
        # Single precision leaves something over even when the mistake is the right one.
        rounding = 1e-5 * np.linalg.norm(given) + 1e-7
        return bool(
            left_over
            <= (min(0.1 * error, 1e-3 * error + rounding) if block in wrong else error + rounding)
        )

    whole, piecemeal = [], []
    for suspect in suspects(case, max(block.layer for block in wrong)):
        if all(any(explains(each, block) for each in suspect.gradients) for block in wrong):
            piecemeal.append(suspect)
            blocks = case.network.parameters.blocks
            if any(all(explains(each, block) for block in blocks) for each in suspect.gradients):
                whole.append(suspect)
    first_of_each: dict[str, Suspect] = {}
    for suspect in whole or piecemeal:
        first_of_each.setdefault(suspect.name, suspect)
    return list(first_of_each.values())


def _only_wrong(letter: str, verdicts: Mapping[Block, str]) -> bool:
    """Only W's are wrong, or only b's. The other of each pair is right, so their delta is too."""
    layers = {block.layer for block, verdict in verdicts.items() if verdict == FAIL}
    return all(
        verdict == (FAIL if block.letter == letter else PASS)
        for block, verdict in verdicts.items()
        if block.layer in layers
    )


def _equations(suspect: Suspect, case: Case, verdicts: Mapping[Block, str]) -> list[str]:
    """A slip such as a stray 2 can be made in any equation. The wrong blocks tell in which."""
    top = max(block.layer for block, verdict in verdicts.items() if verdict == FAIL)
    usual = suspect.equation
    if _only_wrong("b", verdicts):
        return [BIASES]
    if _only_wrong("W", verdicts) and usual in (HIDDEN, OUTPUT):
        return [WEIGHTS]
    if usual == OUTPUT and top < case.network.L:
        return [HIDDEN]
    if usual == HIDDEN and top == case.network.L and case.cost.keeps_slope:
        return [output_equation(case), HIDDEN] if top > 1 else [output_equation(case)]
    return [usual]


def _place(verdicts: Mapping[Block, str], L: int, notation: Notation) -> str:
    wrong = [block for block, verdict in verdicts.items() if verdict == FAIL]
    right = [block for block, verdict in verdicts.items() if verdict == PASS]
    top = max(block.layer for block in wrong)
    pattern = (
        "Every block is wrong" if len(wrong) == len(verdicts) else f"{_are(wrong, notation)} wrong"
    )
    if right:
        pattern = f"{_are(right, notation)} right; {pattern}"
    if _only_wrong("b", verdicts):
        where = "delta is sound, and the fault is in the biases' own gradient"
    elif _only_wrong("W", verdicts):
        where = "delta is sound, and the fault is in the weights' own gradient or its penalty"
    elif top < L:
        above, below = notation.layer(top + 1), notation.layer(top)
        where = f"the fault enters where delta passes from {above} to {below}"
    elif right:
        where = f"the fault is in how {notation.layer(top)}'s delta becomes its gradients"
    else:
        where = (
            "the fault is already in the output layer's delta, or in a step that all layers share"
        )
    return f"{pattern}: {where}."
