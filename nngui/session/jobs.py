"""Slow work that runs off the session's thread, with progress and Cancel."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Thread
from time import monotonic, sleep
from typing import Any, TypeVar

from nngui.errors import Cancelled, Progress
from nngui.session.events import Listener, ProblemChanged, WorkBegan
from nngui.session.problems import Problem

T = TypeVar("T")

# A job in pure Python keeps the interpreter for a whole turn, and a frame needs many turns.
_USUAL_TURN = sys.getswitchinterval()
_SHORT_TURN = 0.0005


class Job:
    """One plain function on a thread of its own. Cancelling sets a flag, and only closing waits."""

    def __init__(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None],
        writes: Path | None,
    ) -> None:
        self.title, self.writes = title, writes
        self.share = 0.0
        """How much of the work is done, from 0 to 1."""
        self.cancelled = False
        self.started = monotonic()
        self._deliver: Callable[[], None] | None = None

        def run() -> None:
            try:
                self._deliver = partial(done, work(self._progress))
            except Cancelled:
                pass
            except Exception as error:
                self._deliver = partial(failed, error)

        self._thread = Thread(target=run, name="nngui-job", daemon=writes is None)
        self._thread.start()

    def _progress(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share
        sleep(0)

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        """Its result is no longer wanted. A file that is being written is finished anyway."""
        self.cancelled = self.writes is None

    def deliver(self) -> None:
        """Hand over the result, on the caller's thread, unless it is no longer wanted."""
        if self._deliver and not self.cancelled:
            self._deliver()

    def wait(self) -> None:
        self._thread.join(None if self.writes else 0.3)


class Jobs:
    """The jobs of one session. Their `done` and `failed` are called on the session's thread."""

    def __init__(self, emit: Listener) -> None:
        self.running: list[Job] = []
        self._emit = emit

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
        writes: Path | None = None,
    ) -> Job:
        """A job with no title is not shown. One that `writes` a file waits its turn for it."""
        ahead = [job for job in self.running if writes and job.writes == writes]

        def in_turn(progress: Progress) -> T:
            for job in ahead:
                job.wait()
            return work(progress)

        sys.setswitchinterval(_SHORT_TURN)
        self.running.append(job := Job(title, in_turn, done, failed or self._report, writes))
        self._emit(WorkBegan())
        return job

    def deliver(self) -> None:
        """Hand over the results of those that have finished."""
        while job := next((each for each in self.running if each.finished), None):
            self.running.remove(job)
            if not self.running:
                sys.setswitchinterval(_USUAL_TURN)
            job.deliver()

    def close(self) -> None:
        for job in self.running:
            job.cancel()
        for job in self.running:
            job.wait()
        sys.setswitchinterval(_USUAL_TURN)

    def _report(self, error: Exception) -> None:
        self._emit(ProblemChanged(Problem.of(error)))
