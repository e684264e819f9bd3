"""Closer looks at a check: its worst entries, the cost along one weight, and other epsilons."""

from dataclasses import dataclass

import numpy as np

from nngui.checking.nudging import entry_nudger
from nngui.checking.report import BlockReport, Report
from nngui.checking.verdict import relative_difference
from nngui.core.arrays import Array
from nngui.errors import Progress, unwatched

EPSILONS = 10.0 ** np.arange(-13, 0.1, 0.5)

Entry = tuple[BlockReport, int]
"""A block, and a position among its nudged entries."""


def worst_entries(report: Report, count: int = 100) -> list[Entry]:
    found = []
    for each in report.blocks:
        judged = np.flatnonzero(each.judged)
        found += [(each, i) for i in judged[np.argsort(-each.discrepancy[judged])[:count]].tolist()]
    return sorted(found, key=lambda entry: -entry[0].discrepancy[entry[1]])[:count]


def error_by_epsilon(report: Report, progress: Progress = unwatched) -> dict[str, Array]:
    """The relative difference at each of `EPSILONS`, on some entries of every block.

    It makes a V: rounding grows as epsilon shrinks, and the curve's bend as it widens.
    """
    backprop, up, down = [], list[list[Array]](), list[list[Array]]()
    with np.errstate(all="ignore"):
        for done, each in enumerate(report.blocks):
            judged = np.flatnonzero(each.judged)
            few = judged[:: 1 + len(judged) // 12]
            nudge = entry_nudger(report.case, each.block)
            backprop.append(each.backprop[few])
            for changes, sign in ((up, 1), (down, -1)):
                changes.append([nudge(each.entries[few], sign * step).cost for step in EPSILONS])
                progress(done / len(report.blocks))
        rises, falls = (np.hstack(each) / EPSILONS[:, None] for each in (up, down))
        numeric = {"two-sided": (rises - falls) / 2, "one-sided": rises}
        return {
            name: np.array([relative_difference(row, np.concatenate(backprop)) for row in rows])
            for name, rows in numeric.items()
        }


@dataclass(frozen=True, eq=False)
class Section:
    """The change in the cost as one parameter moves, and all others stay."""

    steps: Array
    cost: Array
    secant_steps: Array
    secant_cost: Array
    backprop: float

    @property
    def numeric(self) -> float:
        return float(np.diff(self.secant_cost)[0] / np.diff(self.secant_steps)[0])


def section(report: Report, entry: Entry, reach: float) -> Section:
    (each, position), epsilon = entry, report.settings.epsilon
    nudge, which = entry_nudger(report.case, each.block), each.entries[[position]]
    steps = np.linspace(-reach, reach, 41)
    ends = np.array([-epsilon if report.settings.difference == "two-sided" else 0, epsilon])
    with np.errstate(all="ignore"):
        cost, secant = (np.array([nudge(which, s).cost[0] for s in some]) for some in (steps, ends))
    return Section(steps, cost, ends, secant, float(each.backprop[position]))
