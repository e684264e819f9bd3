"""What a check is about: one network, one cost and one batch, all in float64."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nngui.core.arrays import Array
from nngui.core.backprop import Backprop
from nngui.core.costs import Cost, Penalty
from nngui.core.initialisers import initialise
from nngui.core.network import Masks, Network, Pass, forward
from nngui.core.parameters import Parameters


@dataclass(frozen=True, eq=False)
class Case:
    network: Network
    cost: Cost
    penalty: Penalty
    x: Array
    y: Array
    masks: Masks = field(default_factory=dict)
    """Dropout is drawn once, so that every nudge sees the same network."""

    @property
    def rows(self) -> int:
        return int(self.x.shape[1])

    @cached_property
    def seen(self) -> Pass:
        return forward(self.network, self.x, self.masks)

    @cached_property
    def data_cost(self) -> float:
        L = self.network.L
        return float(self.cost.each(self.seen.z[L], self.y, self.network.g[L]).mean())

    @cached_property
    def value(self) -> float:
        return self.data_cost + self.penalty.total(self.network.parameters.weights)

    @cached_property
    def magnitude(self) -> float:
        """The size of the numbers behind the cost, which sets how much rounding it carries."""
        return 1 + abs(self.value) + max(float(np.abs(z).max()) for z in self.seen.z.values())

    def gradient(self, rules: type[Backprop] = Backprop) -> Array:
        gradient = Parameters.zeros(self.network.sizes)
        rules(self.cost, self.penalty).backward(self.network, self.seen, self.y, gradient)
        return gradient.flat

    def refreshed(self, rng: np.random.Generator, gain: float = 1) -> "Case":
        """The same case with new weights, `gain` times their usual size, and biases not at zero."""
        network = initialise(self.network.sizes, self.network.activations, rng)
        network.parameters.weights *= gain
        for b in network.b.values():
            b[:] = rng.uniform(-0.1, 0.1, b.shape)
        return replace(self, network=network)
