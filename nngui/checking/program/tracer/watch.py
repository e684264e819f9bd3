"""Deciding which rounds of which loops to record, and when enough has been seen.

1. The first few rounds of every loop are recorded, until one of them updates weights. That is the
   training loop, or the innermost loop that holds a whole step.
2. Its next few rounds are judged, each from a tape of its own.
3. If they work out no cost, the loop is cut short, to see whether the program works one out next.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from time import process_time
from typing import NoReturn

from .findings import INCONCLUSIVE, Findings
from .judging.costs import printed_on
from .judging.examples import is_one_example_each
from .judging.trial import Trial
from .judging.updates import changes_weights, find_updates
from .recording.hooks import Hooks
from .recording.operations import Recorder
from .recording.sites import Loop

_TRIES = 4
_MOST_LOOPS = 8
_LONG = 5000, 10_000_000
_TOO_LONG = 600_000, 150_000_000
"""Nodes, and numbers."""
_AFTERWARDS_SECONDS = 0.4


class Stage(Enum):
    SEARCHING = auto()
    JUDGING = auto()
    AFTERWARDS = auto()


@dataclass
class Round:
    """One round of a loop that is under way."""

    loop: Loop
    recorded: bool
    start: int
    """Its first node on the tape."""
    error: BaseException | None
    """That which was being handled when it began."""


class Watch:
    """It follows the program's loops, on the program's own thread, and ends the process."""

    def __init__(
        self,
        hooks: Hooks,
        whole_run: bool,
        note: Callable[[Findings], None],
        finish: Callable[[Findings | None], NoReturn],
    ) -> None:
        """`note` takes what stands if time runs out. `finish(None)` asks for the whole run."""
        self._hooks, self._whole_run, self._note, self._finish = hooks, whole_run, note, finish
        self._rounds: list[Round] = []
        self._stage = Stage.SEARCHING
        self._training: Loop | None = None
        self._trial = Trial()
        self._fallback: Findings | None = None
        self._passed_over: set[Loop] = set()
        """Loops that are to end at their next round."""
        self._repeats: dict[Loop, list[int]] = {}
        """Where each recorded round of a loop began, since the loop itself did."""
        self._stepped = True
        """The training loop's last round took a step."""
        self.cut_short = False
        """A loop over examples has been ended early, which may have caused an error."""
        self._loops_judged = 0
        self._deadline = 0.0
        self._afterwards = 0
        """Where on the last step's tape that step ends."""
        hooks.rounds = self
        if whole_run:
            self._record()

    def enter(self, loop: Loop) -> bool:
        hooks = self._hooks
        loop.tries += 1
        if (hooks.on or self._stage is Stage.AFTERWARDS) and self._should_end(loop):
            return True
        if loop in self._passed_over:
            self._passed_over.remove(loop)
            return True
        if self._stage is Stage.SEARCHING:
            recorded = loop.tries <= _TRIES or (
                self._whole_run and loop.tries.bit_length() > (loop.tries - 1).bit_length()
            )
        else:
            recorded = self._stage is Stage.JUDGING and loop is self._training
        if recorded and not self._whole_run and (not hooks.on or self._stage is Stage.JUDGING):
            self._record()
        start = len(hooks.recorder.tape.nodes)
        self._rounds.append(Round(loop, recorded, start, sys.exc_info()[1]))
        return False

    def leave(self, loop: Loop) -> None:
        ended = self._rounds.pop()
        if self._stage is Stage.AFTERWARDS:
            return
        if ended.recorded and self._hooks.on and sys.exc_info()[1] is ended.error:
            self._hooks.on = False
            self._search(ended) if self._stage is Stage.SEARCHING else self._judge()
            self._hooks.on |= self._whole_run or any(each.recorded for each in self._rounds)
        elif ended.recorded and not self._whole_run:
            self._hooks.on &= any(each.recorded for each in self._rounds)

    def program_ended(self) -> Findings | None:
        """What there is to say, once the program has run to its end or to an error."""
        self._hooks.on = False
        if self._stage is Stage.AFTERWARDS:
            self._conclude()
        if self._whole_run and (updates := find_updates(self._hooks.recorder.tape)).found:
            self._trial.judge(self._hooks.recorder.tape, updates)
        return self._trial.findings() if self._trial.steps else self._fallback

    def _record(self) -> None:
        self._hooks.recorder, self._hooks.on = Recorder(self._whole_run), True
        self._repeats.clear()

    def _stop_recording(self) -> None:
        self._hooks.recorder, self._hooks.on = Recorder(self._whole_run), False
        for each in self._rounds:
            each.recorded = False

    def _should_end(self, loop: Loop) -> bool:
        tape = self._hooks.recorder.tape
        size = len(tape.nodes), tape.numbers
        if self._stage is Stage.AFTERWARDS:
            if process_time() > self._deadline or size[0] > _TOO_LONG[0] or size[1] > _TOO_LONG[1]:
                self._conclude()
            return loop is self._training or self._is_sum_of_many(loop)
        if size[0] > _TOO_LONG[0] or size[1] > _TOO_LONG[1]:
            self._overflow()
        return self._is_sum_of_many(loop)

    def _is_sum_of_many(self, loop: Loop) -> bool:
        """A loop that sums over very many examples can stop at a few of them."""
        tape = self._hooks.recorder.tape
        starts = self._repeats.setdefault(loop, [])
        starts.append(len(tape.nodes))
        long = len(tape.nodes) > _LONG[0] or tape.numbers > _LONG[1]
        began_earlier = any(each.start > starts[0] for each in self._rounds)
        if self._whole_run or not long or began_earlier or len(starts) < 5 or len(starts) % 4:
            return False
        found = is_one_example_each(tape, starts)
        self.cut_short |= found
        return found

    def _overflow(self) -> None:
        if find_updates(self._hooks.recorder.tape).found:
            self._hooks.on = False
            self._judge()
            self._finish(self._trial.findings())
        if self._stage is Stage.JUDGING or self._whole_run:
            too_long = "One step takes more operations than nngui can record."
            self._finish(Findings(INCONCLUSIVE, too_long, "Try a smaller network or batch."))
        self._stop_recording()

    def _search(self, ended: Round) -> None:
        tape = self._hooks.recorder.tape
        if len(tape.nodes) - ended.start < 6:
            return
        if self._whole_run:
            if not self._rounds and (updates := find_updates(tape)).found:
                self._trial.judge(tape, updates)
                self._finish(self._trial.findings())
            return
        if find_updates(tape, ended.start).found:
            self._stage, self._training = Stage.JUDGING, ended.loop
            self._trial = Trial(ended.loop.place)
            self._stop_recording()
        elif not any(each.recorded for each in self._rounds) and changes_weights(tape):
            ended.loop.idle_updates += 1
            if ended.loop.idle_updates >= _TRIES:
                self._finish(self._fallback)

    def _judge(self) -> None:
        tape, trial = self._hooks.recorder.tape, self._trial
        follows_a_step, updates = self._stepped, find_updates(tape)
        self._stepped = updates.found
        if not updates.found:
            return
        trial.judge(tape, updates, follows_a_step)
        if not trial.finished:
            return
        self._note(findings := trial.findings())
        self._loops_judged += 1
        if not trial.has_hidden_layer and self._training and self._loops_judged < _MOST_LOOPS:
            # A tutorial often starts with a single neuron, and comes to the network afterwards.
            self._passed_over = {self._training, *(each.loop for each in self._rounds[-2:])}
            for loop in (each for each in self._hooks.places if isinstance(each, Loop)):
                loop.tries = 0
            self._stage, self._trial, self._fallback = Stage.SEARCHING, Trial(), findings
        elif trial.lacks_own_cost:
            self._stage, self._deadline = Stage.AFTERWARDS, process_time() + _AFTERWARDS_SECONDS
            self._hooks.on, self._afterwards = True, len(tape.nodes)
        else:
            self._finish(findings)

    def _conclude(self) -> NoReturn:
        self._hooks.on = False
        tape = self._hooks.recorder.tape
        if not find_updates(tape, self._afterwards).found:  # Or it could be another network's cost.
            self._trial.hold_to(printed_on(tape, self._afterwards, self._trial.outputs))
        self._finish(self._trial.findings())
