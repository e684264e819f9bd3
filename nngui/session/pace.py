"""The Speed control: how many steps training may take, and when."""

from math import ceil, inf
from time import perf_counter

from nngui.session.messages import Orders
from nngui.training.plan import Plan


class Pace:
    """When the next steps are due. It lives on the training thread."""

    def __init__(self) -> None:
        self._due = 0.0
        self._granted_under: Orders | None = None

    def delay(self, orders: Orders) -> float:
        """Seconds to wait. New orders, such as another speed, take effect at once."""
        return self._due - perf_counter() if orders is self._granted_under else 0

    def grant(self, orders: Orders, plan: Plan) -> float:
        """The steps to take now: a hundredth of a second's worth."""
        speed, now = orders.steps_per_second, perf_counter()
        if speed == inf:
            return inf
        # With few steps in an epoch, a whole run would still be over in a blink.
        per_epoch = ceil(plan.rows / plan.batch_size)
        speed = min(speed, max(1, speed / 25) * per_epoch)
        steps = ceil(speed / 100)
        start = max(self._due, now - 0.02) if orders is self._granted_under else now
        self._due, self._granted_under = start + steps / speed, orders
        return steps
