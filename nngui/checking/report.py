"""The outcome of a gradient check."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nngui.checking.case import Case
from nngui.checking.diagnosis import Diagnosis, block_names
from nngui.checking.settings import CheckSettings
from nngui.checking.verdict import FAIL, PASS, Evidence, of_one_block, overall, relative_difference
from nngui.core.arrays import Array
from nngui.core.notation import Notation, Wording, worded
from nngui.core.parameters import Block
from nngui.errors import counted


@dataclass(frozen=True, eq=False)
class BlockReport:
    block: Block
    entries: Array
    """The entries that were nudged, numbered row by row."""
    numeric: Array
    """Their slopes at the epsilon that the user chose."""
    evidence: Evidence
    directions: Evidence | None
    """Where only some entries were nudged: slopes along directions that move all of them."""

    @cached_property
    def verdict(self) -> str:
        return of_one_block(each.verdict for each in (self.evidence, self.directions) if each)

    def loosened(self, magnitude: float) -> "BlockReport":
        both = [each for each in (self.evidence, self.directions) if each]
        largest = max(float(np.abs(each.numeric[~each.skipped]).max(initial=0)) for each in both)
        evidence, *directions = (each.loosened(largest, magnitude) for each in both)
        return replace(self, evidence=evidence, directions=next(iter(directions), None))

    @property
    def backprop(self) -> Array:
        return self.evidence.backprop

    @cached_property
    def judged(self) -> Array:
        return ~self.evidence.skipped

    @cached_property
    def discrepancy(self) -> Array:
        """|numeric - backprop| for each entry, as a share of the block's largest gradient.

        As a share of the entry's own gradient, mere rounding would look alarming wherever that is
        near zero.
        """
        with np.errstate(all="ignore"):
            sizes = np.maximum(np.abs(self.numeric), np.abs(self.backprop))
            largest = np.fmax.reduce(sizes[self.judged], initial=1e-9)
            return np.nan_to_num(np.abs(self.numeric - self.backprop) / largest, nan=1, posinf=1)


def _relative_difference(blocks: tuple[BlockReport, ...]) -> float:
    return relative_difference(
        np.concatenate([each.numeric[each.judged] for each in blocks]),
        np.concatenate([each.backprop[each.judged] for each in blocks]),
    )


@dataclass(frozen=True, eq=False)
class Report:
    case: Case
    settings: CheckSettings
    blocks: tuple[BlockReport, ...]
    seconds: float
    plain_seconds: float
    """What one forward pass per nudge would take, for every parameter."""
    diagnosis: Diagnosis | None = None
    forward_fault: str = ""
    """What is wrong with the outputs or the cost of a user's code, if anything."""
    loosened: bool = False
    """It was judged with room for single precision."""
    refreshed: bool = False
    """Some block was too small to judge, so this is a check on fresh weights."""

    @property
    def verdict(self) -> str:
        return FAIL if self.forward_fault else overall(each.verdict for each in self.blocks)

    @property
    def explanation(self) -> str | None:
        """Why it failed, if it did."""
        return self.forward_fault or (self.diagnosis.text if self.diagnosis else None)

    @property
    def parameters(self) -> int:
        return len(self.case.network.parameters.flat)

    @property
    def checked(self) -> int:
        return sum(int(each.judged.sum()) for each in self.blocks)

    @property
    def skipped(self) -> int:
        return sum(len(each.entries) for each in self.blocks) - self.checked

    def relative_difference(self, *names: str) -> float:
        """Over the blocks with those names, or over all."""
        return _relative_difference(
            tuple(each for each in self.blocks if not names or each.block.name in names)
        )

    def names(self, verdict: str) -> list[str]:
        return [each.block.name for each in self.blocks if each.verdict == verdict]

    @property
    def summary(self) -> Wording:
        """The verdict in words."""
        return worded(self._summary)

    def _summary(self, notation: Notation) -> str:
        if self.forward_fault:
            return "The fault is in the forward pass or the cost."
        if self.verdict == FAIL:
            wrong = [each.block for each in self.blocks if each.verdict == FAIL]
            everywhere = len(wrong) == len(self.blocks)
            where = "every block" if everywhere else block_names(wrong, notation, 6)
            lead = "On fresh weights, backprop" if self.refreshed else "Backprop"
            return f"{lead} disagrees with the numeric gradient in {where}."
        if self.verdict != PASS:
            unsure = [each.block for each in self.blocks if each.verdict != PASS]
            rest = " The other blocks agree." if len(unsure) < len(self.blocks) else ""
            where = block_names(unsure, notation, 6) if rest else "every block"
            return f"The gradient is too small to judge in {where}, even on fresh weights.{rest}"
        if self.refreshed:
            return "Some of the gradient is too small to judge; on fresh weights, backprop agrees."
        precision = " to single precision" if self.loosened else ""
        return f"Backprop agrees with the numeric gradient{precision}."

    @property
    def coverage(self) -> str:
        nudged = self.checked + self.skipped
        if nudged == self.parameters:
            text = f"All {counted(nudged, 'parameter')}"
        else:
            text = f"{nudged:,} of {self.parameters:,} parameters ({nudged / self.parameters:.1%})"
            text += ", from every block,"
        text += f" on {counted(self.case.rows, 'row')}"
        return text + (f"; {self.skipped:,} left out at a kink." if self.skipped else ".")
