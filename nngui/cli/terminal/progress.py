"""Showing how far the work has come."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from time import monotonic
from types import TracebackType
from typing import TYPE_CHECKING, Self

from nngui.cli.terminal.signals import raise_if_stopped, stop_signal
from nngui.cli.terminal.streams import warn

if TYPE_CHECKING:
    from nngui.training.trainer import Trainer


class StatusLine:
    """One line of standard error that rewrites itself, if that is a terminal."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._next = monotonic() + 0.2

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.show("")

    def due(self) -> bool:
        """Whether it is time to show something new."""
        return self._on_terminal and monotonic() >= self._next

    def show(self, text: str) -> None:
        if self._on_terminal:
            self._next = monotonic() + 0.1
            width = shutil.get_terminal_size().columns - 1
            warn(f"\r{text[:width]:{width}}\r", end="")

    def progress(self, share: float) -> None:
        """The `Progress` of slow work. It is also where a postponed stop takes effect."""
        raise_if_stopped()
        if self.due():
            self.show(f"Working… {share:.0%}")


def train_with_progress(trainer: Trainer, run: Callable[[Callable[[], bool]], None]) -> None:
    """Call `run`, which drives `trainer`. In `postponing_stop`, a signal ends it between steps."""
    from nngui.training.metrics import score_text  # Not every user of the status line trains.

    def proceed() -> bool:
        if line.due():
            snapshot = trainer.snapshot(at_rest=False)
            score = score_text(snapshot.headline[1], snapshot.dataset)
            cost, name = snapshot.latest[0].cost, snapshot.dataset.score_name
            line.show(f"Epoch {snapshot.epoch:,}   cost {cost:.4g}   {name} {score}")
        return not stop_signal()

    with StatusLine() as line:
        run(proceed)
