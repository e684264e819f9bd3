"""Mistakes of order, which a program can train in spite of."""

from __future__ import annotations

import numpy as np

from ..findings import Cause
from .costs import Cost
from .fault import Fault
from .network import Network
from .updates import PRODUCTS


def updated_too_soon(network: Network) -> Fault | None:
    """Weights that carry delta back after their own update."""
    for node in network.nodes:
        if node.index in network.feeds_steps and node.name in PRODUCTS:
            stale = [i for i in network.parents[node.index] if i in network.update_nodes]
            others = [i for i in network.parents[node.index] if i not in stale]
            if stale and any(index in network.depends for index in others):
                update = network.tape.nodes[stale[0]]
                name = update.site.statement.target or update.site.operands[0]
                text = (
                    f"delta is carried back through `{name}` after its update on "
                    f"{update.site.place.words(node.site.place)}. It has to go through the weights "
                    "that the forward pass used, so work out every delta before changing any."
                )
                return Fault(Cause.UPDATED_TOO_SOON, node.site.place, text)
    return None


def not_reset(network: Network, cost: Cost) -> Fault | None:
    """A sum of gradients that goes on from the step before. Momentum would have damped it."""
    for node in network.nodes:
        if node.name != "add" or not node.site.stores_back or len(node.refs) != 2:
            continue
        (old, *_), (added, *_) = (ref.nodes for ref in node.refs)
        is_memory = not old.name and not old.born and old.index not in network.weights
        if not (is_memory and node.index in network.feeds_steps and added.index in network.depends):
            continue
        name, onward = node.site.statement.target, network.users[node.index]
        damped = network.first_user(node.refs[0]) is not node or any(
            user.name == "mul" and user.site.statement.target == name for user in onward
        )
        squares = added.name in ("pow", "square", "abs") or len(set(added.refs)) < len(added.refs)
        forward = node.index in cost.forward
        if not (damped or squares or forward) and np.any(node.refs[0].read(network.tape.values)):
            text = f"`{name}` still holds the gradient of the step before. Reset it for each step."
            return Fault(Cause.NOT_RESET, node.site.place, text)
    return None
