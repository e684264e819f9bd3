"""How the layers are doing, and a hint when the evidence of trouble is clear."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network, Pass, forward
from nngui.core.notation import Wording, worded
from nngui.core.parameters import Parameters
from nngui.data.column import spread_rows
from nngui.training.records.snapshot import Snapshot


class Stuck(StrEnum):
    """The ways in which a unit comes to pass on no gradient."""

    DEAD = "dead"
    """A ReLU that no row switches on."""
    SATURATED = "saturated"
    """A sigmoid or tanh far out on a flat end."""


@dataclass(frozen=True, eq=False)
class Probe:
    """One pass, forwards and backwards, over a sample of the training rows."""

    network: Network
    seen: Pass
    gradient: Parameters

    @classmethod
    def of(cls, snapshot: Snapshot, weights: Array | None = None, most_rows: int = 500) -> "Probe":
        plan, part = snapshot.plan, snapshot.dataset.training
        network = snapshot.network if weights is None else snapshot.network.with_flat(weights)
        rows = spread_rows(len(part), max(32, min(most_rows, 20_000_000 // plan.parameters)))
        x, y = (each[rows].T.astype(plan.dtype) for each in (part.x, part.y))
        gradient = Parameters.zeros(plan.sizes, plan.dtype)
        with np.errstate(all="ignore"):
            seen = forward(network, x)
            plan.rules(plan.cost, plan.penalty).backward(network, seen, y, gradient)
        return cls(network, seen, gradient)

    @cached_property
    def gradient_sizes(self) -> list[float]:
        """The root mean square of each layer's weight gradient."""
        return [
            float(np.sqrt(np.mean(np.square(W, dtype=float)))) for W in self.gradient.W.values()
        ]

    def stuck(self, l: int) -> tuple[Stuck, float]:
        """How a layer's units can get stuck, and the share of them that are."""
        g, z = self.network.g[l], self.seen.z[l]
        if g.kinked:
            return Stuck.DEAD, float(np.mean((z <= 0).all(axis=1)))
        flat = g.slope(z, self.seen.a[l]) < 0.05 * g.slope(np.zeros(1), g.apply(np.zeros(1)))
        return Stuck.SATURATED, float(np.mean(flat.mean(axis=1) > 0.9))


def _about_layer(l: int, sentence: str, **figures: float) -> Wording:
    return worded(lambda notation: sentence.format(layer=notation.layer(l), **figures))


def hint(snapshot: Snapshot) -> str:
    """One line on the clearest trouble, or nothing. A planted bug is trouble enough by itself."""
    if not len(snapshot.dataset.training) or snapshot.experiment.training.bug:
        return ""
    network, past = snapshot.network, snapshot.curve("epoch") <= snapshot.epoch
    hidden = range(1, network.L)
    for l in hidden:
        W = network.W[l]
        if len(W) > 1 and np.allclose(W[-1], W[0], atol=0) and np.allclose(W, W[0], atol=0):
            return _about_layer(
                l,
                "The units of {layer} are identical, and will stay so. Start from random weights.",
            )

    training, validation = (snapshot.curve(f"{key}_cost")[past] for key in ("train", "validation"))
    if len(training) < 6 or snapshot.kept:
        return ""
    recent = slice(-max(3, len(training) // 5), None)
    cost = np.median(training[recent])
    if cost > 1.2 * training[0] or cost > 2 * training.min() + 0.3 * training[0]:
        return "The cost has risen instead of falling: the learning rate is too high."

    if cost > 0.6 * training[0]:  # Sleeping units matter only if they hold the network back.
        probe = Probe.of(snapshot, most_rows=200)
        for l in hidden:
            how, share = probe.stuck(l)
            if how is Stuck.DEAD and share >= 0.75 and (1 - share) * network.sizes[l] < 4:
                return _about_layer(
                    l,
                    "{share:.0%} of the ReLUs in {layer} are dead. Lower the rate, or try "
                    "leaky_relu.",
                    share=share,
                )
        first, last = probe.gradient_sizes[0], max(probe.gradient_sizes)
        if network.L > 3 and 0 < first < 0.02 * last:
            return _about_layer(
                1,
                "The gradient vanishes: in {layer} it is {times:,.0f} times smaller than further "
                "on. Try relu, or fewer layers.",
                times=last / first,
            )

    best = int(np.nan_to_num(validation, nan=np.inf).argmin())
    rising = validation[recent].min() > 1.3 * validation[best] + 0.05
    if rising and cost < 0.8 * training[best] and snapshot.experiment.training.epochs is not None:
        return (
            "Overfitting: validation cost rises while training cost falls. Add a penalty, or "
            "stop sooner."
        )
    return ""
