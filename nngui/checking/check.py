"""Running a gradient check."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from nngui.checking.case import Case
from nngui.checking.diagnosis import diagnose
from nngui.checking.nudging import direction_nudger, entry_nudger, random_directions, slopes
from nngui.checking.report import BlockReport, Report
from nngui.checking.settings import CheckSettings
from nngui.checking.verdict import FAIL, INCONCLUSIVE, STEP, gather
from nngui.core.arrays import Array
from nngui.core.parameters import Block, count_parameters
from nngui.errors import Progress, unwatched
from nngui.memory import reuse_freed_memory

# Effort is counted in activations computed, not in seconds, so that a check always repeats.
THOROUGH = 100_000_000
QUICK = 900_000
# The sizes of fresh weights to try. Large ones carry delta through a deep stack of sigmoids.
GAINS = (1, 4, 2, 8)


def check_gradient(
    case: Case,
    gradient_of: Callable[[Case], Array] = Case.gradient,
    settings: CheckSettings | None = None,
    effort: int = THOROUGH,
    rng: np.random.Generator | None = None,
    progress: Progress = unwatched,
    foreign: bool = False,
) -> Report:
    """Check the flat vector that `gradient_of` returns, on as many entries as `effort` allows.

    `foreign` code is asked only once, and may have computed in float32 without saying so.
    """
    settings, rng = settings or CheckSettings(), rng or np.random.default_rng(0)
    reuse_freed_memory()
    started = perf_counter()

    def check_blocks(case: Case) -> Report:
        gradient, blocks = gradient_of(case), []
        shares = _share_out(case, effort)
        for done, (block, count) in enumerate(shares.items()):
            tick = partial(progress, done / len(shares))
            blocks.append(_check_block(case, block, gradient, count, settings, rng, tick))
        loosen = foreign and any(each.verdict == FAIL for each in blocks)
        if loosen:
            blocks = [
                each.loosened(case.magnitude) if each.verdict == FAIL else each for each in blocks
            ]
        verdicts = {each.block: each.verdict for each in blocks}
        diagnosis = diagnose(case, gradient, verdicts) if FAIL in verdicts.values() else None
        seconds, plain = perf_counter() - started, _plain_seconds(case, settings)
        return Report(case, settings, tuple(blocks), seconds, plain, diagnosis, loosened=loosen)

    with np.errstate(all="ignore"):
        report = check_blocks(case)
        if report.verdict == INCONCLUSIVE and not foreign:
            tried = []
            for gain in GAINS:
                tried.append(replace(check_blocks(case.refreshed(rng, gain)), refreshed=True))
                if tried[-1].verdict != INCONCLUSIVE:
                    return tried[-1]
            return min(tried, key=lambda each: len(each.names(INCONCLUSIVE)))
    return report


def _share_out(case: Case, effort: float) -> dict[Block, int]:
    """How many entries of each block to nudge. What a small block leaves goes to the others."""
    sizes, blocks = case.network.sizes, case.network.parameters.blocks

    def price(block: Block) -> float:
        ahead = sizes[min(block.layer + 1, len(sizes) - 1) :]
        return 2 * case.rows * (1 + sum(ahead) + count_parameters(ahead) / 100)

    if sum(block.size * price(block) for block in blocks) > effort:
        effort /= 3  # A sample need not be large, since the directions cover the rest.
    counts = {}
    for done, block in enumerate(sorted(blocks, key=lambda each: each.size * price(each))):
        counts[block] = min(block.size, max(4, int(effort / (len(blocks) - done) / price(block))))
        effort -= counts[block] * price(block)
    return {block: counts[block] for block in blocks}


def _check_block(
    case: Case,
    block: Block,
    gradient: Array,
    count: int,
    settings: CheckSettings,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> BlockReport:
    backprop = block.of(gradient).ravel()
    entries, along = np.arange(count), None
    if count < block.size:
        entries = np.sort(rng.choice(block.size, count, replace=False))
        directions = random_directions(case, block, 2, rng)
        nudge, both = direction_nudger(case, block, directions), np.arange(2)
        claimed = directions.reshape(2, -1) @ backprop
        along = gather(nudge, both, slopes(nudge, both, STEP), claimed, case.magnitude)

    nudge = entry_nudger(case, block, tick)
    shown = slopes(nudge, entries, STEP)
    evidence = gather(nudge, entries, shown, backprop[entries], case.magnitude)
    if (settings.epsilon, settings.difference) != (STEP, "two-sided"):
        shown = slopes(nudge, entries, settings.epsilon, settings.difference == "two-sided")
    numeric = np.where(shown.kinked, evidence.numeric, shown.cost)
    return BlockReport(block, entries, numeric, evidence, along)


def _plain_seconds(case: Case, settings: CheckSettings) -> float:
    """Time one whole evaluation of the cost, and multiply by the number of nudges."""
    started = perf_counter()
    _ = replace(case).value
    per_parameter = 2 if settings.difference == "two-sided" else 1
    return (perf_counter() - started) * per_parameter * len(case.network.parameters.flat)
