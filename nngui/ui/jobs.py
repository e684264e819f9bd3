"""Slow work that runs off the window's thread, with progress and Cancel."""

import sys
from collections import deque
from collections.abc import Callable
from threading import Thread
from time import monotonic, sleep
from typing import Any, TypeVar

from nngui.errors import Cancelled, Progress

T = TypeVar("T")

# A job in pure Python keeps the interpreter for a whole turn, and a frame needs many turns.
_USUAL_TURN = sys.getswitchinterval()
_SHORT_TURN = 0.0005


class Job:
    """One plain function on one thread. Cancelling sets a flag, and only closing waits."""

    def __init__(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        failed: Callable[[Exception], None],
        essential: bool = False,
    ) -> None:
        """An `essential` job, such as writing a file, is finished even if the window closes."""
        self.title, self.essential = title, essential
        self.share = 0.0
        self.cancelled = False
        self.started = monotonic()
        self._deliver: Callable[[], None] | None = None

        def run() -> None:
            try:
                result = work(self._progress)
                self._deliver = lambda: done(result)
            except Cancelled:
                pass
            except Exception as error:
                self._deliver = lambda error=error: failed(error)

        self._thread = Thread(target=run, name="nngui-job", daemon=not essential)
        self._thread.start()

    def _progress(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share
        sleep(0)

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    def deliver(self) -> None:
        """Hand over the result, on the caller's thread, unless it is no longer wanted."""
        if self._deliver and not self.cancelled:
            self._deliver()

    def wait(self) -> None:
        self._thread.join(None if self.essential else 0.3)


class Jobs:
    def __init__(self, wake: Callable[[], None], report: Callable[[Exception], None]) -> None:
        self.running: list[Job] = []
        self.loading: Job | None = None
        """The job that is making the next setup."""
        self._waiting: deque[Callable[[], object]] = deque()
        self._wake, self._report = wake, report

    def start(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
        essential: bool = False,
    ) -> Job:
        sys.setswitchinterval(_SHORT_TURN)
        self.running.append(job := Job(title, work, done, failed or self._report, essential))
        self._wake()
        return job

    def load(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None],
    ) -> None:
        """Until this job ends, `when_ready` holds actions back. If it fails, they are dropped."""

        def succeeded(result: T) -> None:
            self.loading = None
            done(result)
            while self._waiting and not self.loading:
                self._waiting.popleft()()

        def went_wrong(error: Exception) -> None:
            self.stop_loading()
            failed(error)

        self.loading = self.start(title, work, succeeded, went_wrong)

    def when_ready(self, action: Callable[[], object]) -> None:
        if self.loading:
            self._waiting.append(action)
        else:
            action()

    def stop_loading(self) -> None:
        self._waiting.clear()
        if self.loading:
            self.loading.cancelled, self.loading = True, None

    def deliver(self) -> None:
        while job := next((each for each in self.running if each.finished), None):
            self.running.remove(job)
            if not self.running:
                sys.setswitchinterval(_USUAL_TURN)
            job.deliver()

    def close(self) -> None:
        for job in self.running:
            job.cancelled = not job.essential
        for job in self.running:
            job.wait()
