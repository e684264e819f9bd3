"""What the training thread hands to the window."""

from dataclasses import dataclass

from nngui.analysis.monitor import Findings
from nngui.training.records.snapshot import Snapshot
from nngui.workspace.setup import Setup


@dataclass(frozen=True, eq=False)
class Frame:
    """All that the panels draw at one time: a snapshot, and how things stood when it was taken."""

    generation: int
    """Counts the trainers, so that a frame from an earlier one can be dropped."""
    setup: Setup
    snapshot: Snapshot
    running: bool
    checking: bool
    findings: Findings | None
    """What gradient checking has found, while it is on."""
    hint: str
    """One line on what seems to be going wrong in training, or nothing."""

    @property
    def untrained(self) -> bool:
        """The weights are still the random ones that it started from."""
        snapshot, setup = self.snapshot, self.setup
        moved = snapshot.epoch if snapshot.rewound else snapshot.steps
        return not (moved or setup.saved or setup.start)
