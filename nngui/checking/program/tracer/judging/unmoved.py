"""Weights and biases that are used, and never updated."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from ..findings import Cause
from ..recording.tape import LARGE, Gather, Node, Ref
from .evidence import Evidence
from .fault import Fault, short_loop
from .network import Block, Network, spelling_of
from .updates import MATRIX_PRODUCTS, PRODUCTS, SUMS

_MOST_SUSPECTS = 200
_WEIGHT_NAME = re.compile(r"(?i)(?<![a-z])w(?![a-z]{3})|weight|theta|syn")
"""In a first layer, both operands are old numbers. This only tells which to name."""


@dataclass(frozen=True, eq=False)
class Suspect:
    """Old numbers that a layer uses as it would weights, and that no update changes."""

    user: Node
    name: str
    numbers: Gather


def suspects_in(network: Network) -> list[Suspect]:
    updated = {slot for block in network.blocks for slot in block.old.slots().tolist()}
    found = []
    for node in network.nodes:
        in_step = node.index in network.feeds_steps and node.index not in network.late
        if in_step and node.name in PRODUCTS | SUMS and len(node.arguments) == 2:
            for at, ref in enumerate(node.arguments):
                if isinstance(ref, Ref) and _looks_like_weights(network, node, at):
                    still = [slot for slot in ref.slots().ravel().tolist() if slot not in updated]
                    if still:
                        numbers = Gather(network.tape.nodes, np.array(still))
                        found.append(Suspect(node, spelling_of(node, at) or "a weight", numbers))
    return found[:: 1 + len(found) // _MOST_SUSPECTS]


def _looks_like_weights(network: Network, node: Node, at: int) -> bool:
    ref, other = node.arguments[at], node.arguments[1 - at]
    if ref.size > LARGE or any(each.name or each.born for each in ref.nodes):
        return False
    users = [
        each for each in network.users[ref.nodes[0].index] if each.index in network.feeds_steps
    ]
    if node.site is not users[0].site:
        return False
    if any(each.index in network.weights for each in ref.nodes):
        return True
    if users[0].name in PRODUCTS and network.weights.keys() & network.parents[users[0].index]:
        return False  # It is weighed, so it is an input.
    beside = other.nodes[0].index if isinstance(other, Ref) else -1
    if node.name == "add":
        return beside in network.sums
    if node.name == "sub":  # A threshold, unless it is at the output, where it is a target.
        top = sum(each.bit for each in network.blocks if each.layer == network.blocks[-1].layer)
        return beside in network.sums and not network.depends.get(beside, 0) & top
    if beside in network.weights or not (node.name in MATRIX_PRODUCTS or _in_a_sum(network, node)):
        return False
    if beside in network.varies:
        return bool(ref.shape) or node.name == "mul"
    if node.name == "mul" and _in_place_of_weights(network, node, at):
        return True
    named = [bool(_WEIGHT_NAME.search(spelling_of(node, i) or "a weight")) for i in (at, 1 - at)]
    if named[0] != named[1] or node.name == "mul":
        return named[0]
    return beside < 0 or len(network.users[ref.nodes[0].index]) < len(network.users[beside])


def _in_place_of_weights(network: Network, node: Node, at: int) -> bool:
    """Whether, at other turns of its loop, that operand is a weight and the other one never is."""
    return network.places_of_weights.get(id(node.site)) == {at}


def _in_a_sum(network: Network, product: Node) -> bool:
    """Whether it is one of the terms of a unit's weighted sum, written out number by number."""
    for user in network.users.get(product.index, ()) if not product.shape else ():
        for index in network.parents[user.index] if user.name in ("add", "sum") else ():
            term = network.tape.nodes[index]
            same_factor = term.name == "mul" and set(term.refs) & set(product.refs)
            if term.name in ("mul", "add") and term is not product and not same_factor:
                return True
    return False


def never_moves(evidence: Evidence, suspects: list[Suspect]) -> Fault | None:
    """The first suspect that the cost really changes with."""
    network = evidence.network
    for suspect, slopes in zip(suspects, evidence.of_suspects):
        matters = np.abs(slopes).max() > 1e-9 * evidence.largest
        users = network.users[suspect.numbers.nodes[0].index]
        forward = (each for each in users if each.index in evidence.cost.forward)
        if matters and any(each.site is suspect.user.site for each in forward):
            kind = "bias" if suspect.user.name in SUMS else "weight"
            part = "some of " * (suspect.numbers.nodes[0].index in network.weights)
            text = f"{part}`{suspect.name}` is used as a {kind}, but never moves."
            beside = _block_beside(network, suspect)
            if loop := short_loop(each.node for each in ([beside] if beside else network.blocks)):
                return Fault(Cause.NEVER_MOVES, loop, f"{text} This loop stops short of it.")
            if beside and part:
                where = beside.node.site.place
                return Fault(Cause.NEVER_MOVES, where, f"{text} This update leaves some out.")
            unmoved = Fault(
                Cause.NEVER_MOVES, suspect.user.site.place, f"{text} Give it an update."
            )
            return _replaced(network, suspect) or unmoved
    return None


def _block_beside(network: Network, suspect: Suspect) -> Block | None:
    """The weights that are used by the same line as the suspect, and do move."""
    site = suspect.user.site
    return next(
        (b for b in network.blocks if network.first_user(b.updates[0].old).site is site), None
    )


def _replaced(network: Network, suspect: Suspect) -> Fault | None:
    """A later line assigns to that name, as with `W = step` for `W -= step`."""

    def stem(spelling: str) -> str:
        return re.sub(r"\[\w+\]|^[\w\[\]]+\.|\.T$", "", spelling)

    for statement, time, ref in network.tape.names:
        later = time > suspect.user.index and ref.nodes[0].index > suspect.user.index
        same = stem(statement.target) == stem(suspect.name) and ref.size == suspect.numbers.size
        updates = ref.nodes[0].index in network.update_nodes
        if later and same and not updates and statement is not suspect.user.site.statement:
            text = f"`{statement.target}` is replaced here, rather than moved by its gradient."
            return Fault(Cause.STEP, statement.place, text)
    return None
