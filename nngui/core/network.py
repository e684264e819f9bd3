"""A fully connected network, and its forward pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from numpy.typing import DTypeLike

from nngui.core.activations import ALL_ACTIVATIONS
from nngui.core.arrays import Array
from nngui.core.parameters import Parameters

Masks = Mapping[int, Array]
"""Dropout's factor for each activation of a hidden layer: 0, or 1 / (1 - rate)."""

NO_DROPOUT: Masks = MappingProxyType({})


class Network:
    """Weights, biases and an activation for each layer. It keeps nothing from a pass.

    A trainer changes the parameters of its own network in place. Everyone else gets a copy.
    """

    def __init__(self, parameters: Parameters, activations: tuple[str, ...]) -> None:
        self.parameters = parameters
        self.activations = activations
        self.sizes = parameters.sizes
        self.W, self.b = parameters.W, parameters.b
        self.g = {l: ALL_ACTIVATIONS[name] for l, name in enumerate(activations, start=1)}
        self.L = len(activations)

    def __reduce__(self) -> tuple[type["Network"], tuple[Parameters, tuple[str, ...]]]:
        return Network, (self.parameters, self.activations)

    def with_flat(self, flat: Array) -> "Network":
        """The same architecture with other parameters."""
        return Network(Parameters(self.sizes, flat), self.activations)

    def copy(self, dtype: DTypeLike | None = None) -> "Network":
        return self.with_flat(np.array(self.parameters.flat, dtype))


@dataclass(slots=True)
class Pass:
    """Every layer's z and a, for one batch. a[0] is the input."""

    z: dict[int, Array]
    a: dict[int, Array]
    masks: Masks


def forward(network: Network, x: Array, masks: Masks = NO_DROPOUT, start: int = 0) -> Pass:
    """Feed `x`, one example per column, through the network. With `start`, x is a[start]."""
    W, b, g = network.W, network.b, network.g
    z, a = {}, {start: x}
    for l in range(start + 1, network.L + 1):
        z[l] = W[l].dot(a[l - 1])
        z[l] += b[l]
        a[l] = g[l].apply(z[l])
        if l in masks:
            a[l] = a[l] * masks[l]
    return Pass(z, a, masks)


def output_z(network: Network, x: Array) -> Array:
    """z[L] for any number of examples, a slice at a time so that memory stays small."""
    width = max(64, 500_000 // max(network.sizes))
    slices = [x[:, start : start + width] for start in range(0, x.shape[1] or 1, width)]
    parts = [forward(network, part).z[network.L] for part in slices]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def dropout_masks(network: Network, rate: float, examples: int, rng: np.random.Generator) -> Masks:
    """Inverted dropout: the survivors are scaled up, so nothing changes at prediction time."""
    if not rate:
        return NO_DROPOUT
    scale = network.parameters.flat.dtype.type(1 / (1 - rate))
    return {
        l: (rng.random((network.sizes[l], examples), np.float32) >= rate) * scale
        for l in range(1, network.L)
    }
