"""Earlier weights of a run, to rewind to, in a fixed amount of memory."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import attrgetter

from nngui.core.arrays import Array

MEMORY_BUDGET = 64 * 1024**2
_MOST = 256
_EPOCH = attrgetter("epoch")


@dataclass(frozen=True, eq=False)
class Moment:
    """The weights at the end of one epoch. Nothing changes them, so snapshots share them."""

    epoch: int
    weights: Array
    best: bool = False


@dataclass
class Timeline:
    """The moments of a run, kept by its `State`.

    When full, it drops every other moment and records half as often. The start always stays.
    """

    moments: tuple[Moment, ...] = ()
    stride: int = 1

    def record(self, epoch: int, weights: Array) -> None:
        if epoch % self.stride:
            return
        self.moments += (Moment(epoch, weights.copy()),)
        if len(self.moments) > min(_MOST, max(2, MEMORY_BUDGET // weights.nbytes)):
            self.stride *= 2
            self.moments = tuple(each for each in self.moments if each.epoch % self.stride == 0)

    def with_best(self, best: Moment) -> tuple[Moment, ...]:
        if best.epoch == 0:
            return self.moments
        before, after = (
            find(self.moments, best.epoch, key=_EPOCH) for find in (bisect_left, bisect_right)
        )
        return (*self.moments[:before], best, *self.moments[after:])
