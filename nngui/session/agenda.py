"""The one queue of commands that have to wait their turn."""

from collections import deque
from collections.abc import Callable

from nngui.session.jobs import Job


class Agenda:
    """Commands take effect in the order in which they were given, and as a rule at once.

    Two things hold the queue up: a setup that is still being made, since what follows is meant for
    that setup, and a command whose own condition is not yet met.
    """

    def __init__(self) -> None:
        self.loading: Job | None = None
        """The job that is making the next setup."""
        self._waiting: deque[tuple[Callable[[], object], Callable[[], bool]]] = deque()

    @property
    def held_up(self) -> bool:
        return bool(self.loading or self._waiting)

    def add(self, command: Callable[[], object], ready: Callable[[], bool] = lambda: True) -> None:
        if self.held_up or not ready():
            self._waiting.append((command, ready))
        else:
            command()

    def catch_up(self) -> None:
        """Carry out the commands that need wait no longer."""
        while self._waiting and not self.loading and self._waiting[0][1]():
            command, _ = self._waiting.popleft()
            command()

    def clear(self) -> None:
        """Give up the setup that is being made, and every command that is waiting."""
        self._waiting.clear()
        if self.loading:
            self.loading.cancel()
        self.loading = None
