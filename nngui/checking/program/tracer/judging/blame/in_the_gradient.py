"""A layer's delta is right, and the gradient that is made from it is not."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ...findings import Cause, Place
from ...recording.tape import Node
from ..evidence import signature
from ..fault import Fault
from .trail import Trail


def fault_in_the_gradient(trail: Trail, delta: Node) -> Fault:
    network, first = trail.network, trail.chain[0]
    wrong = f"{trail.first_name()} is not the gradient for `{network.block_names[trail.block]}`"
    if trail.evidence.has_penalty and _is_right_but_for_penalty(trail):
        added = (n for n in trail.chain[1:] if n.name in ("add", "sub") and n is not trail.update)
        why = "The penalty in the cost and its term in the gradient do not agree."
        return trail.fault(Cause.PENALTY, next(added, first).site.place, why, wrong)
    if place := _overwritten(trail, delta):
        why = "Each example's gradient has to be added to the others, not put in their place."
        return trail.fault(Cause.PRODUCT, place, why, wrong)
    if network.first_user(trail.old).name in ("add", "sub"):
        why = "A bias's gradient is its own unit's delta, summed over the examples."
    else:
        why = "A weight's gradient is its unit's delta times the input that it weighs."
    place = _wrong_part(trail, delta) or _wrong_input(trail) or first.site.place
    return trail.fault(Cause.PRODUCT, place, why, wrong)


def _is_right_but_for_penalty(trail: Trail) -> bool:
    """What is left over is in proportion to the weights themselves, or to their signs."""
    weights = np.array([trail.block.old.read(at) for at in trail.evidence.points]).ravel()
    parts = np.column_stack([trail.evidence.true[trail.block].ravel(), weights, np.sign(weights)])
    claimed = trail.comparison.nearest[0].numbers.ravel()
    if not np.isfinite(claimed).all():
        return False
    left_over = claimed - parts @ np.linalg.lstsq(parts, claimed, rcond=None)[0]
    return bool(np.linalg.norm(left_over) < 1e-3 * np.linalg.norm(claimed))


def _overwritten(trail: Trail, delta: Node) -> Place | None:
    """A line that only stores the gradient, again and again, where `+=` was meant."""
    network, forward = trail.network, trail.evidence.cost.forward
    uses = sum(user.index in forward for user in network.users[trail.old.nodes[0].index])
    adds_up = (
        node.name == "add" and trail.scene.informed.issuperset(network.parents[node.index])
        for node in trail.chain[:-1]
    )
    if uses < 2 or any(adds_up):
        return None
    times = Counter(statement for statement, _, _ in network.tape.names)
    for node in reversed([delta, *trail.chain[:-1]]):
        namings = [each for each, _ in network.namings(node.index, trail.update.index)]
        stored = [each for each in namings[1:] if each.target and each.only_renames]
        if stored and times[stored[-1]] > 1:
            return stored[-1].place
    return None


def _wrong_part(trail: Trail, delta: Node) -> Place | None:
    """A line that picks some of the delta's numbers, and not those that it should."""
    used = next((ref for ref in trail.chain[0].refs if delta in ref.nodes), delta.whole)
    for statement, time, ref in trail.network.tape.names:
        same = ref.nodes == (delta,) and ref.size == used.size < delta.size
        if same and time <= trail.chain[0].index and not trail.evidence.is_slope(ref):
            return statement.place
    return None


def _wrong_input(trail: Trail) -> Place | None:
    """The backward pass may work the layer's input out again, and get something else."""
    network, first, points = trail.network, trail.chain[0], trail.evidence.points
    inputs = [n for ref in network.first_user(trail.old).refs for n in ref.nodes[:1] if n.name]
    for node in (ref.nodes[0] for ref in first.refs):
        made_again = node.index in network.varies and node.index not in trail.evidence.cost.forward
        if made_again and node.name and node.index not in trail.scene.informed:
            own = signature(points[0][node.index])
            if not any(np.allclose(own, signature(points[0][each.index])) for each in inputs):
                return trail.where_named(node)
    return None
