"""What is most likely wrong with a gradient, judged from the gradient alone.

The pattern of right and wrong blocks says where the fault enters. Recomputing the gradient with
each known mistake, and seeing which reproduces the error, says what it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nngui.checking.case import Case
from nngui.checking.suspects import Suspect, suspects
from nngui.checking.verdict import FAIL, PASS
from nngui.core.arrays import Array
from nngui.core.parameters import Block
from nngui.errors import listed


@dataclass(frozen=True)
class Diagnosis:
    place: str
    cause: str
    names: tuple[str, ...] = ()
    """Of the mistakes that fit equally well."""

    def __str__(self) -> str:
        return f"{self.place} {self.cause}"


def diagnose(case: Case, gradient: Array, verdicts: Mapping[Block, str]) -> Diagnosis:
    wrong = [block for block, verdict in verdicts.items() if verdict == FAIL]
    if broken := [block.name for block in wrong if not np.isfinite(block.of(gradient)).all()]:
        return Diagnosis(
            f"There is NaN or infinity in {listed(broken)}.",
            "Look for a division by zero, the log of zero, or an exp that overflows.",
        )
    if not gradient.any():
        return Diagnosis(
            "Every entry of the gradient is zero.", "The backward pass is still to be written."
        )

    right, place = case.gradient(), _place(verdicts, case.network.L)
    found = _matching(case, gradient, right, wrong)
    if not found and not any(block.of(gradient).any() for block in wrong):
        return Diagnosis(f"{_are(wrong)} all zero.", "Look for a loop that stops a layer short.")
    if not found:
        factor = float(gradient @ right / (right @ right or 1))
        if np.linalg.norm(gradient - factor * right) < 1e-4 * np.linalg.norm(gradient):
            place = f"Every block is {factor:.4g} times the true gradient."
        return Diagnosis(place, "The cause is not one that nngui recognises.")

    names = tuple(each.name for each in found)
    if names == ("no-mean",):
        blocks = "Every block is" if len(wrong) == len(verdicts) else f"{_are(wrong)}"
        apart = ", apart from the penalty" if case.penalty.l1 or case.penalty.l2 else ""
        place = f"{blocks} {case.rows} times too large{apart}, and the batch has {case.rows} rows."
    causes = [f"{_lower(each.title)}, in {each.equation}" for each in found]
    lead = "Most likely: " if len(found) == 1 else "These fit equally well: "
    return Diagnosis(place, f"{lead}{'; or '.join(causes)}.", names)


def _lower(title: str) -> str:
    return title if title.startswith("W ") else title[0].lower() + title[1:]


def _are(blocks: list[Block]) -> str:
    return f"{listed([block.name for block in blocks], 6)} {'is' if len(blocks) == 1 else 'are'}"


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
    return whole or piecemeal


def _place(verdicts: Mapping[Block, str], L: int) -> str:
    wrong = [block for block, verdict in verdicts.items() if verdict == FAIL]
    right = [block for block, verdict in verdicts.items() if verdict == PASS]
    top, letters = max(block.layer for block in wrong), {block.letter for block in wrong}
    pattern = f"{_are(right)} right; {_are(wrong)} wrong" if right else "Every block is wrong"
    if letters == {"b"}:
        where = "delta is sound, and the fault is in the biases' own gradient"
    elif letters == {"W"}:
        where = "delta is sound, and the fault is in the weights' own gradient or its penalty"
    elif top < L:
        where = f"the fault enters where delta passes from layer {top + 1} to layer {top}"
    elif right:
        where = f"the fault is in how layer {top}'s delta becomes its gradients"
    else:
        where = (
            "the fault is already in the output layer's delta, or in a step that all layers share"
        )
    return f"{pattern}: {where}."
