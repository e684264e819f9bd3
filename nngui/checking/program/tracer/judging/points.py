"""Other weights at which to try the program's backward pass.

Its own starting weights can hide a mistake. Near zero, every sigmoid has the slope 1/4, which looks
like part of the learning rate, and positive weights keep every ReLU on. So each block gets new
weights, of a size that makes its units bend without saturating.
"""

from __future__ import annotations

import numpy as np

from ..recording.tape import Ref, Values
from .calculus import Calculator
from .network import Block, Network
from .updates import MATRIX_PRODUCTS

_BIAS = 0.4
_HIDDEN_ACTIVATION = 0.6


def count_of_points(network: Network) -> int:
    """A large array is evidence enough by itself. A single number needs several points."""
    numbers = network.tape.numbers
    return 1 if numbers > 20_000_000 else 2 if numbers > 3_000_000 else 4


def new_point(
    network: Network, calculator: Calculator, rng: np.random.Generator, near: bool
) -> Values:
    """Every node's value for other weights: new ones, or ones `near` the program's own."""
    values = list(network.tape.values)
    for block in network.blocks:
        own, noise = block.old.read(network.tape.values), rng.standard_normal(block.old.size)
        block.old.write(
            values, own * (1 + 0.1 * noise) if near else _spread(network, block) * noise
        )
    return calculator.replay(network.nodes, values)


def _spread(network: Network, block: Block) -> float:
    """About 1 / (the size of the inputs × the square root of their number)."""
    users = [network.first_user(each.old) for each in block.updates[:2000]]
    inputs = {
        (ref.nodes[0].index, int(ref.slots()) if not ref.shape else -1): (user, ref)
        for user in users
        for ref in user.refs
        if user.name in MATRIX_PRODUCTS | {"mul"} and ref.nodes[0].index not in network.weights
    }
    if not inputs:
        whole_numbers = [a for user in users for a in user.arguments if not isinstance(a, Ref)]
        largest = max((np.abs(each).max() for each in whole_numbers), default=0)
        return _BIAS if users[0].name not in MATRIX_PRODUCTS | {"mul"} else 1 / max(1, largest)
    squares, count = [], 0.0
    for user, ref in inputs.values():
        given = user.name in MATRIX_PRODUCTS and ref.shape
        own = max(each.size for each in user.refs if each is not ref or len(user.refs) == 1)
        count += np.sqrt(ref.size * own / user.size) if given else min(ref.size, own)
        known = all(each.value is not None for each in ref.nodes)
        if ref.nodes[0].index in network.varies or not known:
            squares.append(_HIDDEN_ACTIVATION**2)
        else:
            sample = np.atleast_1d(ref.read(network.tape.values))
            squares.append(np.mean(np.square(sample[:: 1 + len(sample) // 200], dtype=float)))
    return float(1 / np.sqrt(count * (np.mean(squares) or 1)))
