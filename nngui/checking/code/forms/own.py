"""gradients(weights, biases, x, y), on the network in the editor."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from nngui.checking.case import Case
from nngui.checking.code.calling import Code, pair, takes
from nngui.checking.code.protocol import Answer, Reading, flat_gradient
from nngui.checking.diagnosis import Diagnosis
from nngui.checking.verdict import relative_difference
from nngui.core.arrays import Array
from nngui.core.costs import COSTS, Penalty
from nngui.core.network import Network

TITLE = "gradients(), with the layers and cost chosen in nngui"
NAME = "gradients"
USAGE = "gradients(weights, biases, x, y), with l2 and m if it takes them"


def readings(code: Code, editor: Case) -> Iterator[Reading]:
    function = code.need(NAME)
    m = editor.penalty.m if takes(function, m=None) else editor.rows

    def call(case: Case, l2: float) -> Answer:
        network = case.network
        weights, biases = list(network.W.values()), [b[:, 0] for b in network.b.values()]
        result = code.call(
            function, weights, biases, case.x.T, case.y.T, **takes(function, l2=l2, m=m)
        )
        gradient = flat_gradient(case, *pair(result, "(dW, db)"))
        return Answer(gradient, diagnosis=_other_network(case, gradient))

    # Strong enough that a mistake in the penalty cannot hide under the allowance for float32.
    strength = max(editor.penalty.l2, round(m / 20, 1))
    scale = "λ/2m" if takes(function, l2=None) else None
    yield Reading((), replace(editor, penalty=Penalty(m=m), masks={}), call, scale, strength)


def _other_network(case: Case, gradient: Array) -> Diagnosis | None:
    """The code names its activations and its cost, and the editor may have been changed since."""
    if relative_difference(gradient, case.gradient()) < 1e-4:
        return None
    *hidden, output = case.network.activations
    stacks = [hidden, *([g] * len(hidden) for g in ("sigmoid", "tanh", "relu", "leaky_relu"))]
    ends = [(case.cost, output), *((cost, cost.output) for cost in COSTS.values())]
    for stack, (cost, last) in product(stacks, ends):
        network = Network(case.network.parameters, (*stack, last))
        other = replace(case, network=network, cost=cost)
        if relative_difference(gradient, other.gradient()) < 1e-4:
            return Diagnosis(
                f"This is the gradient of another network: {', '.join(network.activations)}, "
                f"with the {cost.name} cost.",
                "Change the network in nngui, or the code, so that they match.",
            )
    return None
