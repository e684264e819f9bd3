"""Going back to an earlier run has to wait until the training thread has handed it over."""

from collections import deque
from collections.abc import Callable


class Handovers:
    """A run that is put by reaches the window a step later. Until then, its kept copy is stale."""

    def __init__(self) -> None:
        self._trained = False  # If not, there is nothing to wait for.
        self._expected = 0
        self._waiting: deque[Callable[[], None]] = deque()

    def note_training(self) -> None:
        self._trained = True

    def expect(self) -> Callable[[], None]:
        """The present run is being put by. Gives what to call once it has arrived."""
        trained, self._trained = self._trained, False
        self._expected += trained

        def arrived() -> None:
            self._expected -= trained
            self._catch_up()

        return arrived

    def then(self, action: Callable[[], None]) -> None:
        """Do it now or, in its turn, once none is expected."""
        self._waiting.append(action)
        self._catch_up()

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def _catch_up(self) -> None:
        while self._waiting and not self._expected:
            self._waiting.popleft()()
