"""The verdict on a program, from a few of its steps. One example alone can hide a mistake."""

from __future__ import annotations

from collections.abc import Iterable
from time import process_time

import numpy as np

from ..findings import FAIL, INCONCLUSIVE, PASS, Cause, Findings, Place, Weights
from ..recording.tape import Tape
from .costs import Printed
from .fault import CannotJudge, Fault
from .step import StepVerdict
from .updates import Updates

_ENOUGH_STEPS, _MOST_STEPS = 4, 12
_ENOUGH_SECONDS = 0.7


class Trial:
    """What the steps of one training loop have shown so far."""

    def __init__(self, loop: Place | None = None) -> None:
        self.steps, self._loop = 0, loop
        self._last: StepVerdict | None = None
        self._fault: Fault | None = None
        self._doubted: StepVerdict | None = None
        """One that failed on a kink, and so needs another to agree."""
        self._obstacle: CannotJudge | None = None
        self._blocks: dict[object, Weights] = {}
        self._before: dict[object, bytes] = {}
        self._started = process_time()

    def judge(self, tape: Tape, updates: Updates, follows_a_step: bool = False) -> None:
        """Unless it `follows_a_step` at once, gradients may fairly have been adding up."""
        self.steps += 1
        try:
            with np.errstate(all="ignore"):
                step = StepVerdict(tape, updates, self.steps - 1, follows_a_step)
        except CannotJudge as obstacle:
            self._obstacle = obstacle
            return
        if step.fault and step.on_a_kink:
            self._doubted = step
            return
        self._last, self._fault = step, step.fault or self._thrown_away(step)
        for block, weights in step.weights().items():
            if weights.verdict != INCONCLUSIVE or block.key not in self._blocks:
                self._blocks[block.key] = weights

    @property
    def finished(self) -> bool:
        """Whether more steps would add nothing."""
        slow = process_time() - self._started > _ENOUGH_SECONDS
        settled = (self._last is not None and not self._unjudged()) or self._obstacle is not None
        enough = settled and (slow or self.steps >= _ENOUGH_STEPS)
        return self._fault is not None or enough or self.steps >= _MOST_STEPS

    @property
    def has_hidden_layer(self) -> bool:
        step = self._last or self._doubted
        unmoved = self._fault is not None and self._fault.cause in (Cause.NEVER_MOVES, Cause.STEP)
        return step is not None and (unmoved or step.network.blocks[-1].layer > 1)

    @property
    def lacks_own_cost(self) -> bool:
        """The steps worked out no cost, but the program may do so after them."""
        return self._last is not None and self._last.fit is not None and not self._last.printed

    @property
    def outputs(self) -> Iterable[int]:
        """The nodes of the last step that depend on the weights."""
        return self._last.network.depends if self._last else ()

    def hold_to(self, printed: list[Printed]) -> None:
        if self._last and printed:
            with np.errstate(all="ignore"):
                self._last.hold_to(printed)
            self._fault = self._last.fault or self._fault
            self._blocks |= {b.key: w for b, w in self._last.weights().items() if w.verdict == FAIL}

    def _unjudged(self) -> list[Weights]:
        return [each for each in self._blocks.values() if each.verdict == INCONCLUSIVE]

    def _thrown_away(self, step: StepVerdict) -> Fault | None:
        """Weights that are as they were a step ago, although new ones were worked out."""
        values, before = step.network.tape.values, self._before
        self._before = {}
        for block in step.network.blocks:
            old = block.old.read(values)
            if before.get(block.key) == old.tobytes():
                name = step.network.block_names[block]
                text = f"the new values of `{name}` are not kept: the next step uses the old again."
                return Fault(Cause.NEVER_MOVES, block.node.site.place, text)
            recorded = all(each.value is not None for each in block.new.nodes)
            if recorded and np.abs(block.new.read(values) - old).max() > 1e-5 * np.abs(old).max():
                self._before[block.key] = old.tobytes()
        return None

    def findings(self) -> Findings:
        step, fault, blocks = self._last, self._fault, list(self._blocks.values())
        if step is None and self._doubted and self.steps > 1:
            step, fault = self._doubted, self._doubted.fault
            blocks = list(step.weights().values())
        if step is None:
            reason = (
                "Its weights start on a kink, where there is no slope.",
                "Let it take more steps.",
            )
            return Findings(INCONCLUSIVE, *(self._obstacle.args if self._obstacle else reason))
        with np.errstate(all="ignore"):
            found = Findings(PASS, "", cost=step.cost_words, blocks=blocks, marks=step.marks())
        if self._loop:
            steps = f"{self.steps} steps" if self.steps > 1 else "1 step"
            found.notes.append(
                f"Judged on {steps} of the loop in {self._loop.words()}, with weights of nngui's "
                "choosing. Nothing after that loop was judged."
            )
        if fault:
            found.verdict, found.cause, found.summary = FAIL, fault.cause, _summary(blocks)
            found.fault, found.last_right = fault.place, fault.last_right
            found.diagnosis = (
                f"{fault.place.heading(blocks[0].place if blocks else None)}: {fault.text}"
            )
        elif unjudged := self._unjudged():
            found.verdict = INCONCLUSIVE
            found.summary = (
                f"The cost does not change with `{unjudged[0].name}`, so it was not judged."
            )
            found.diagnosis = (
                "Its inputs may all be zero, or its units off, in the first few steps."
            )
        else:
            found.summary = "Every weight moves by its true gradient."
        return found


def _summary(blocks: list[Weights]) -> str:
    wrong = [f"`{each.name}`" for each in blocks if each.verdict == FAIL]
    if not wrong:
        return "Training has a slip, though it may still learn."
    if len(wrong) > 2:
        return f"Backprop is wrong for {len(wrong)} of the {len(blocks)} blocks of weights."
    return f"Backprop is wrong for {' and '.join(wrong)}."
