"""Where a wrong gradient first goes wrong.

Each value of a backward pass is the slope of the cost with respect to some value of the forward
pass, or is on its way to being one. So the fault lies just after the last value that is, and what
that value is the slope of tells which equation comes next:

    nothing yet         the output's error              at_the_output.py
    an activation a     delta = slope * g'(z)           in_the_slope.py
    a higher layer's z  slope = W^T delta               here
    this layer's z      gradient = delta * input        in_the_gradient.py
"""

from __future__ import annotations

from collections.abc import Iterable

from ...findings import Cause, Place
from ...recording.tape import Node
from ..evidence import Comparison, Evidence
from ..fault import Fault
from .at_the_output import fault_at_the_output
from .in_the_gradient import fault_in_the_gradient
from .in_the_slope import fault_in_the_slope
from .trail import Scene, Trail


def find_fault(evidence: Evidence, comparisons: list[Comparison], errors: Iterable[Node]) -> Fault:
    """That of the wrong block nearest the output, since the others may only follow from it.

    `errors` are the nodes that compare outputs with targets.
    """
    scene, wrong = Scene(evidence, comparisons, errors), [c for c in comparisons if c.wrong]
    top = max(each.block.layer for each in wrong)
    trails = [Trail(scene, each) for each in wrong if each.block.layer == top][:8]
    trail = min(trails, key=lambda each: each.chain[0].index)
    if trail.right is None:
        return fault_at_the_output(trail)
    meanings, sums = evidence.slope_of(trail.right), evidence.network.sums
    by_entry = meanings == [trail.right.index] and trail.right not in scene.errors
    if by_entry or any(i in sums and scene.layer_of(i) == top for i in meanings):
        return fault_in_the_gradient(trail, trail.right)
    if sums.isdisjoint(meanings):
        return fault_in_the_slope(trail, trail.right)
    cause = "Delta goes back through the transpose of the forward weights, and then times g′(z)."
    return trail.fault(Cause.SENT_BACK, _choice_of_weights(trail), cause)


def _choice_of_weights(trail: Trail) -> Place:
    """The line that sends delta back, or one just before it that only picks the weights."""
    first = trail.chain[0]
    for statement, time, ref in reversed(trail.network.tape.names):
        picks = statement.only_renames and statement.target in first.site.operands
        if time == first.index and picks and ref.nodes[0].index in trail.network.weights:
            return statement.place
    return first.site.place
