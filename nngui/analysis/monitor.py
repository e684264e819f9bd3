"""Gradient checking that is left on during a run, within a small share of the time."""

from dataclasses import dataclass
from time import perf_counter

from nngui.analysis.checks import check_snapshot
from nngui.checking.check import QUICK, THOROUGH
from nngui.checking.report import Report
from nngui.core.arrays import Array
from nngui.errors import Progress
from nngui.training.records.history import History
from nngui.training.records.snapshot import Snapshot

_SHARE = 0.04
_LEAST_INTERVAL = 0.5


@dataclass(frozen=True, eq=False)
class Findings:
    """The latest check and those before it, as a monitor hands them to the window."""

    report: Report
    history: Array
    """A row for each check: the epoch, then each layer's relative difference."""
    share: float | None
    """The share of the time that goes on checks. None until one has been made in mid-run."""
    plain_share: float | None
    """What that would be, nudging one weight at a time with a whole forward pass for each."""


class Monitor:
    """Decides when the next check is due, makes it, and keeps the findings.

    It belongs to the thread that trains, and works between steps. It only ever sees snapshots, so
    it cannot disturb the training that it watches.
    """

    def __init__(self, layers: int) -> None:
        self.findings: Findings | None = None
        self._history = History(width=1 + layers, capacity=256)
        self._ended: float | None = None
        self._due = 0.0
        self._checking = self._plain = self._training = 0.0

    def due(self) -> bool:
        return perf_counter() >= self._due

    def rest(self) -> None:
        """Training has paused, or checking is off: the time until the next check does not count."""
        self._ended, self._due = None, 0.0

    def check(self, snapshot: Snapshot, training: bool, progress: Progress) -> None:
        """A quick check while `training`, and a thorough one at rest."""
        started = perf_counter()
        report = check_snapshot(snapshot, QUICK if training else THOROUGH, progress)
        ended = perf_counter()
        if training and self._ended is not None:
            self._training += started - self._ended
            self._checking += ended - started
            self._plain += report.plain_seconds
        self._ended = ended if training else None
        self._due = ended + max(_LEAST_INTERVAL, (ended - started) / _SHARE) if training else 0

        if not report.refreshed and not snapshot.rewound:
            layers = (report.relative_difference(f"W{l}", f"b{l}") for l in snapshot.network.W)
            self._history.add(snapshot.position, *layers)
        share, plain_share = (
            spent / (spent + self._training) if self._training else None
            for spent in (self._checking, self._plain)
        )
        self.findings = Findings(report, self._history.table(), share, plain_share)
