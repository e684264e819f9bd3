"""Update rules that follow the gradient one batch at a time.

A rule changes the flat vector `w` in place and uses `gradient` as scratch space, so a step
allocates nothing. Its memory is explicit: saving that is all it takes to resume.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np

from nngui.core.arrays import Array

MOMENTUM = 0.9
RMSPROP_DECAY = 0.9
ADAM_DECAY = 0.999
EPSILON = 1e-8


@dataclass(frozen=True)
class Optimiser:
    """A rule that turns a gradient into a step. Its memory is kept by the trainer's `State`."""

    update: Callable[[Array, Array, list[Array], float, int], None]
    """update(w, gradient, memory, rate, step), where `step` counts from 1."""
    memories: int
    """How many vectors like `w` it remembers. They start at zero."""
    rate: float
    """A learning rate that usually works."""


def _sgd(w: Array, gradient: Array, memory: list[Array], rate: float, step: int) -> None:
    """w -= rate * gradient"""
    gradient *= rate
    w -= gradient


def _momentum(w: Array, gradient: Array, memory: list[Array], rate: float, step: int) -> None:
    """v = 0.9 v + gradient;  w -= rate * v"""
    (velocity,) = memory
    velocity *= MOMENTUM
    velocity += gradient
    w -= np.multiply(velocity, rate, gradient)


def _rmsprop(w: Array, gradient: Array, memory: list[Array], rate: float, step: int) -> None:
    """s = 0.9 s + 0.1 gradient^2;  w -= rate * gradient / (sqrt(s) + epsilon)"""
    (squares,) = memory
    squares *= RMSPROP_DECAY
    squares += (1 - RMSPROP_DECAY) * gradient * gradient
    gradient /= np.sqrt(squares) + EPSILON
    _sgd(w, gradient, [], rate, step)


def _adam(w: Array, gradient: Array, memory: list[Array], rate: float, step: int) -> None:
    """w -= rate * mean(gradient) / (sqrt(mean(gradient^2)) + epsilon), with fading means.

    The memory holds fading sums. Dividing by the sum of the fading weights makes them means (the
    paper's bias correction), and those two divisors fold into the rate.
    """
    velocity, squares = memory
    velocity *= MOMENTUM
    velocity += gradient
    squares *= ADAM_DECAY
    squares += np.square(gradient, gradient)

    weight = (1 - MOMENTUM**step) / (1 - MOMENTUM)
    root_weight = sqrt((1 - ADAM_DECAY**step) / (1 - ADAM_DECAY))
    change = np.sqrt(squares, gradient)
    change += EPSILON * root_weight
    np.divide(velocity, change, change)
    change *= rate * root_weight / weight
    w -= change


OPTIMISERS = {
    "sgd": Optimiser(_sgd, memories=0, rate=0.05),
    "momentum": Optimiser(_momentum, memories=1, rate=0.01),
    "rmsprop": Optimiser(_rmsprop, memories=1, rate=0.002),
    "adam": Optimiser(_adam, memories=2, rate=0.005),
}


def flush_tiny(values: Array) -> None:
    """Zero what has all but decayed away, before it becomes a denormal and slows the processor."""
    values *= np.abs(values) > 1e-18
