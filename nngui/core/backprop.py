"""The backward pass.

    delta[L] = grad_a C * g'(z[L])                  (* is element-wise)
    delta[l] = (W[l+1]^T delta[l+1]) * g'(z[l])
    dC/dW[l] = delta[l] a[l-1]^T                    (averaged over the examples)
    dC/db[l] = delta[l]                             (averaged over the examples)

Each equation is one small method of `Backprop`, and `backward` puts them in order.
"""

from functools import lru_cache

import numpy as np

from nngui.core.activations import Activation
from nngui.core.arrays import Array
from nngui.core.costs import Cost, Penalty
from nngui.core.network import Network, Pass
from nngui.core.parameters import Parameters


class Backprop:
    """The rules of the backward pass, for one cost and one penalty. It remembers nothing."""

    def __init__(self, cost: Cost, penalty: Penalty) -> None:
        self.cost = cost
        self.penalty = penalty

    def backward(
        self, network: Network, seen: Pass, y: Array, gradient: Parameters
    ) -> dict[int, Array]:
        """Fill `gradient` for the m examples that the forward pass has `seen`. Gives delta / m."""
        W, g, L = network.W, network.g, network.L
        z, a, masks = seen.z, seen.a, seen.masks

        delta = {L: self.average(self.output_delta(g[L], z[L], a[L], y))}
        for l in range(L - 1, 0, -1):
            delta[l] = self.send_back(W[l + 1], delta[l + 1])
            if l in masks:  # Dropout scaled a[l], so it scales the slope too.
                delta[l] *= self.slope(g[l], z[l], g[l].apply(z[l])) * masks[l]
            else:
                delta[l] *= self.slope(g[l], z[l], a[l])

        for l in delta:
            self.sum_weight_gradient(delta[l], a[l - 1], gradient.W[l])
            self.sum_bias_gradient(delta[l], gradient.b[l])
        self.add_penalty(network.parameters, gradient)
        return delta

    def objective(self, network: Network, z: Array, y: Array) -> float:
        """What `backward` gives the gradient of: the mean cost of z[L], plus the penalty."""
        costs = self.cost.each(z, y, network.g[network.L])
        return float(costs.mean()) + self.penalty.total(network.parameters.weights)

    def output_delta(self, g: Activation, z: Array, a: Array, y: Array) -> Array:
        """delta[L] = grad_a C * g'(z). Each cost in costs.py has its own, such as a - y."""
        return self.cost.delta(a, y, lambda: self.slope(g, z, a))

    def average(self, delta: Array) -> Array:
        """1/m. All that follows is linear in delta, so dividing here makes every sum a mean."""
        return delta * (1 / delta.shape[1])

    def send_back(self, W: Array, delta: Array) -> Array:
        """W^T delta: each unit's share of the blame for the layer above."""
        return W.T.dot(delta)

    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        """g'(z)"""
        return g.slope(z, a)

    def sum_weight_gradient(self, delta: Array, a: Array, out: Array) -> None:
        """delta a^T. With one example per column, the matrix product sums over the examples."""
        delta.dot(a.T, out)

    def sum_bias_gradient(self, delta: Array, out: Array) -> None:
        """The same product, since a bias is a weight whose input is always 1."""
        delta.dot(_ones(delta.shape[1], delta.dtype), out)

    def add_penalty(self, parameters: Parameters, gradient: Parameters) -> None:
        """The penalty is on the weights alone, never on the biases."""
        self.penalty.add_gradient(parameters.weights, gradient.weights)


@lru_cache(maxsize=16)
def _ones(rows: int, dtype: np.dtype[np.floating]) -> Array:
    return np.ones((rows, 1), dtype)
