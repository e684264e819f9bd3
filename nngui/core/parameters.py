"""One flat vector of numbers, seen as a matrix W[l] and a column b[l] for each layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from nngui.core.arrays import Array


@dataclass(frozen=True)
class Block:
    """Where one W or b lies in the flat vector."""

    letter: str
    layer: int
    shape: tuple[int, int]
    start: int

    @property
    def name(self) -> str:
        return f"{self.letter}{self.layer}"

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def of(self, flat: Array) -> Array:
        """This block of a flat vector, as a matrix. It is a view, so writing changes `flat`."""
        return flat[self.start : self.start + self.size].reshape(self.shape)


def count_parameters(sizes: Sequence[int]) -> int:
    return sum(units * (inputs + 1) for inputs, units in pairwise(sizes))


@lru_cache
def blocks_of(sizes: tuple[int, ...]) -> tuple[Block, ...]:
    """W1, b1, W2, ... In the vector all weights come first, so the penalty sees one slice."""
    blocks: list[Block] = []
    next_weight, next_bias = 0, count_parameters(sizes) - sum(sizes[1:])
    for layer, (inputs, units) in enumerate(pairwise(sizes), start=1):
        blocks.append(Block("W", layer, (units, inputs), next_weight))
        blocks.append(Block("b", layer, (units, 1), next_bias))
        next_weight += units * inputs
        next_bias += units
    return tuple(blocks)


class Parameters:
    """Weights and biases, or a gradient with respect to them.

    Optimisers work on `flat`, and backprop on `W` and `b`, which are views of it.
    """

    def __init__(self, sizes: tuple[int, ...], flat: Array) -> None:
        self.sizes = sizes
        self.flat = flat
        self.blocks = blocks_of(sizes)
        self.W = {block.layer: block.of(flat) for block in self.blocks[::2]}
        self.b = {block.layer: block.of(flat) for block in self.blocks[1::2]}
        self.weights = flat[: self.blocks[1].start]

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[int, ...], Array]]:
        """A copy, or another process, must get views of one vector again."""
        return type(self), (self.sizes, self.flat)

    @classmethod
    def zeros(cls, sizes: tuple[int, ...], dtype: DTypeLike = np.float64) -> Self:
        return cls(sizes, np.zeros(count_parameters(sizes), dtype))

    @classmethod
    def from_layers(cls, weights: Sequence[Array], biases: Sequence[Array]) -> Self:
        sizes = (weights[0].shape[1], *(len(W) for W in weights))
        parameters = cls.zeros(sizes, np.result_type(np.float32, *weights))
        for l, (W, b) in enumerate(zip(weights, biases, strict=True), start=1):
            parameters.W[l][:] = W
            parameters.b[l][:, 0] = b.ravel()
        return parameters
