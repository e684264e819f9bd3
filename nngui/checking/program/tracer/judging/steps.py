"""The verdict on a program, from a few of its steps. One example alone can hide a mistake."""

from __future__ import annotations

from time import process_time

import numpy as np

from ..findings import FAIL, INCONCLUSIVE, PASS, Cause, Findings, Weights
from ..recording.tape import Tape
from .costs import Printed
from .fault import CannotJudge, Fault
from .step import StepVerdict
from .updates import Updates

_ENOUGH_STEPS, _MOST_STEPS = 4, 12
_ENOUGH_SECONDS = 0.7


class Trial:
    """What the steps of one training loop have shown so far."""

    def __init__(self) -> None:
        self.steps = 0
        self._last: StepVerdict | None = None
        self._fault: Fault | None = None
        self._doubted: StepVerdict | None = None
        """One that failed on a kink, and so needs another to agree."""
        self._obstacle: CannotJudge | None = None
        self._blocks: dict[object, Weights] = {}
        self._before: dict[object, bytes] = {}
        self._started = process_time()

    def judge(self, tape: Tape, updates: Updates) -> None:
        self.steps += 1
        try:
            with np.errstate(all="ignore"):
                step = StepVerdict(tape, updates, self.steps - 1)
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
        return step is not None and (bool(self._fault) or step.network.blocks[-1].layer > 1)

    @property
    def lacks_own_cost(self) -> bool:
        """The steps worked out no cost, but the program may do so after them."""
        return self._last is not None and self._last.fit is not None and not self._last.printed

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
            if all(each.value is not None for each in block.new.nodes):
                if np.abs(block.new.read(values) - old).max() > 1e-5 * np.abs(old).max():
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
        if fault:
            wrong = [f"`{each.name}`" for each in blocks if each.verdict == FAIL]
            where = "every layer" if len(wrong) == len(blocks) > 2 else ", ".join(wrong[:6])
            found.verdict, found.cause = FAIL, fault.cause
            found.summary = f"Backprop is wrong for {where}." if wrong else "Backprop has a slip."
            found.fault, found.last_right = fault.place, fault.last_right
            place = fault.place.words(blocks[0].place if blocks else None)
            found.diagnosis = f"{place[0].upper() if place[:4] in ('line', 'cell') else place[0]}{place[1:]}: {fault.text}"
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
