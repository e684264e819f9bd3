"""Activation functions g(z), each beside its derivative g'(z)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nngui.core.arrays import HALF, ONE, ZERO, Array

LEAK = 0.01


@dataclass(frozen=True)
class Activation:
    """A function g that bends each unit's weighted sum z into its activation a."""

    name: str
    apply: Callable[[Array], Array]
    """a = g(z)"""
    slope: Callable[[Array, Array], Array]
    """g'(z), given z and a = g(z). The derivative is often cheaper in terms of a."""
    kinked: bool = False
    """It has a corner at z = 0, where there is no derivative."""
    bounds: tuple[float, float] | None = None
    """The values at which it saturates."""


def sigmoid(z: Array) -> Array:
    """1 / (1 + exp(-z)), written with tanh so that it cannot overflow."""
    a = np.tanh(z * HALF)
    a *= HALF
    a += HALF
    return a


def relu(z: Array) -> Array:
    """max(z, 0). NumPy compares with a whole array of zeros faster than with one zero."""
    a = np.zeros(z.shape, z.dtype)
    return np.maximum(z, a, out=a)


def softmax(z: Array) -> Array:
    """exp(z) / sum(exp(z)). Subtracting the largest z changes nothing and prevents overflow."""
    a = np.exp(z - np.maximum.reduce(z))
    a /= np.add.reduce(a)
    return a


ACTIVATIONS = {
    g.name: g
    for g in (
        Activation("sigmoid", sigmoid, lambda z, a: a * (ONE - a), bounds=(0, 1)),
        Activation("tanh", np.tanh, lambda z, a: ONE - a * a, bounds=(-1, 1)),
        Activation("relu", relu, lambda z, a: z > ZERO, kinked=True),
        Activation(
            "leaky_relu",
            lambda z: np.maximum(z, LEAK * z),
            lambda z, a: np.maximum(np.sign(z), LEAK),
            kinked=True,
        ),
        Activation("linear", lambda z: z, lambda z, a: np.ones_like(z)),
    )
}

# Softmax ties its units together, so this slope is only the diagonal of its Jacobian. It is for
# the output layer under the softmax cost, whose delta needs no slope.
SOFTMAX = Activation("softmax", softmax, lambda z, a: a * (ONE - a))

ALL_ACTIVATIONS = {**ACTIVATIONS, SOFTMAX.name: SOFTMAX}
