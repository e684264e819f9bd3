"""The Speed control: how many steps training may take, and when."""

from math import ceil, inf
from time import perf_counter

from nngui.training.plan import Plan


class Pace:
    def __init__(self, steps_per_second: float = inf) -> None:
        self._speed = steps_per_second
        self._next = 0.0

    def restart(self) -> None:
        self._next = 0.0

    @property
    def delay(self) -> float:
        return self._next - perf_counter()

    def grant(self, plan: Plan) -> float:
        """The steps to take now: a hundredth of a second's worth."""
        if self._speed == inf:
            return inf
        # With few steps in an epoch, a whole run would still be over in a blink.
        per_epoch = ceil(plan.rows / plan.batch_size)
        speed = min(self._speed, max(1, self._speed / 25) * per_epoch)
        steps = ceil(speed / 100)
        self._next = max(self._next, perf_counter() - 0.02) + steps / speed
        return steps
