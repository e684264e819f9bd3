"""No value behind a step is right, so it never took up the error properly."""

from __future__ import annotations

import numpy as np

from ...findings import Cause
from ...recording.tape import Node
from ..fault import Fault, short_loop
from .trail import Trail


def fault_at_the_output(trail: Trail) -> Fault:
    if _is_zero(trail):
        return _no_step(trail)
    if trail.scene.right_blocks:
        text = f"{trail.first_name()} does not come from its layer's delta, as a gradient must."
        return Fault(Cause.PRODUCT, trail.chain[0].site.place, text)
    node = next((each for each in trail.chain if _reads_target(trail, each)), trail.chain[0])
    name = trail.network.name_of(node.index) or trail.first_name()
    text = f"{name} is not the slope of {trail.evidence.cost.title} with respect to the outputs."
    return Fault(Cause.OUTPUT_ERROR, node.site.place, text)


def _is_zero(trail: Trail) -> bool:
    return not np.any(trail.comparison.nearest[0].numbers) or not any(
        np.any(trail.block.new.read(at) - trail.block.old.read(at)) for at in trail.evidence.points
    )


def _no_step(trail: Trail) -> Fault:
    text = f"the step of `{trail.network.block_names[trail.block]}` is zero, whatever the error."
    sound = (trail.nodes[i] for i in sorted(trail.scene.sound - trail.evidence.cost.forward))
    if loop := short_loop(sound):
        return Fault(Cause.ZERO, loop, f"{text} This loop stops short of it.")
    behind = (trail.nodes[index] for index in sorted(trail.behind, reverse=True))
    zeros = (node for node in behind if node.born and node.index and not np.any(node.value))
    named = (each.place for node in zeros for each, _ in trail.network.namings(node.index))
    return Fault(Cause.ZERO, next(named, trail.update.site.place), text)


def _reads_target(trail: Trail, node: Node) -> bool:
    """A target is as large as the outputs, and is neither an input nor a constant."""
    network = trail.network
    if node in trail.scene.errors:
        return True
    if not any(node.site.literal) and len(node.refs) < len(node.arguments[:2]):
        return node.name in ("add", "sub")  # The target is a whole number.
    fixed = [ref.nodes[0] for ref in node.refs if ref.nodes[0].index not in network.varies]
    return any(
        not each.born and network.sums.isdisjoint(user.index for user in network.users[each.index])
        for each in fixed
        if each.size == node.size
    )
