"""The run that the training thread is working on, and the frames and copies made of it."""

from dataclasses import replace
from time import perf_counter

from nngui.analysis.health import hint
from nngui.analysis.monitor import Monitor
from nngui.errors import Progress
from nngui.session.frame import Frame
from nngui.session.messages import Orders
from nngui.training.records.snapshot import Snapshot
from nngui.training.trainer import Trainer
from nngui.workspace.runs import Run


class LiveRun:
    """A trainer, with what has been worked out from it. Only the training thread touches it."""

    def __init__(self, trainer: Trainer, orders: Orders) -> None:
        self.trainer, self.orders = trainer, orders
        self.monitor = Monitor(len(orders.setup.plan.activations))
        self.last_step = 0
        """Even while it is not running, it trains up to this step. That is how Step works."""
        self.kept = True
        """The session has a copy of it as it stands, or needs none."""
        self.checked = False
        """Its gradient has been checked as it stands."""
        self._snapshot: Snapshot | None = None
        self._hint, self._hint_due = "", 0.0

    @property
    def has_rows(self) -> bool:
        return len(self.orders.setup.dataset.training) > 0

    @property
    def wants_step(self) -> bool:
        state = self.trainer.state
        asked = self.orders.running or state.steps < self.last_step
        return asked and not state.stopped and self.has_rows

    def follow(self, orders: Orders) -> None:
        """Take on newer orders for the same trainer."""
        before, self.orders = self.orders, orders
        if orders.setup is not before.setup:
            self.trainer.change(orders.setup.experiment, orders.setup.dataset)
            self.note_change()
        if orders.moment is not before.moment or orders.running != before.running:
            self._snapshot, self.checked = None, False
        if orders.setup is not before.setup or orders.checking != before.checking:
            self.monitor.rest()

    def stand_still(self) -> None:
        """After an error, neither train nor check until there are new orders."""
        self.orders, self.last_step = replace(self.orders, running=False, checking=False), 0

    def note_change(self) -> None:
        self._snapshot, self.kept, self.checked = None, False, False

    def check(self, progress: Progress) -> None:
        self.monitor.check(self.snapshot(), self.wants_step, progress)

    def snapshot(self) -> Snapshot:
        """Of what is to be shown, which is an earlier moment if the run is rewound."""
        if self._snapshot is None or self._snapshot.steps != self.trainer.state.steps:
            at_rest, moment = not (self.orders.running and self.wants_step), self.orders.moment
            snapshot = self.trainer.snapshot(at_rest)
            self._snapshot = snapshot.at(moment) if moment else snapshot
            now = perf_counter()
            if now > self._hint_due or not self.wants_step:
                self._hint = hint(self._snapshot)
                self._hint_due = now + max(1, 100 * (perf_counter() - now))
        return self._snapshot

    def frame(self) -> Frame:
        orders, snapshot = self.orders, self.snapshot()
        return Frame(
            orders.generation,
            orders.setup,
            snapshot,
            running=orders.running and self.wants_step,
            checking=orders.checking,
            findings=self.monitor.findings if orders.checking else None,
            hint=self._hint,
        )

    def copy(self) -> Run:
        """A stopped run's snapshot has exact scores, which are worth not working out twice."""
        final = self._snapshot and self._snapshot.stopped and self.trainer.state.stopped
        snapshot = self._snapshot if final else None
        return Run.of(self.orders.run_number, self.orders.setup, self.trainer, snapshot)
