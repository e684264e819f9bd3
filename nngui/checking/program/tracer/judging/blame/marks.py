"""Ticks and crosses for the lines of a backward pass."""

from __future__ import annotations

from ...findings import Mark
from ...recording.sites import Statement
from ...recording.tape import Node
from ..evidence import Comparison, Evidence


def meaning_of(evidence: Evidence, right: Node) -> str:
    network = evidence.network
    names = (network.name_of(i) for i in reversed(evidence.slope_of(right)) if i != right.index)
    name = next(filter(None, names), "")
    if not name:
        in_layer = not network.sums.isdisjoint(evidence.slope_of(right))
        name = "a layer's weighted sums" if in_layer else "a layer's outputs"
    return f"the slope of {evidence.cost.title} with respect to {name}"


def marks_of(evidence: Evidence, comparisons: list[Comparison]) -> list[Mark]:
    """A tick for each line that makes true slopes, and a cross for each that makes wrong ones."""
    network, verdicts = evidence.network, dict[Statement, list[Mark]]()
    gradients = {
        node.index: f"the gradient for `{network.block_names[each.block]}`"
        for each in comparisons
        for stage, _ in each.right
        for node in (stage.ref or each.block.new).nodes
    }
    gradients |= {
        node.index: f"`{network.block_names[each.block]}` goes by its true gradient"
        for each in comparisons
        if each.right
        for node in each.block.new.nodes
    }
    wrong = network.ancestors(n.index for c in comparisons if c.wrong for n in c.block.new.nodes)
    right_ones: list[int] = []
    doubtful: list[tuple[Statement, int]] = []
    for statement, _, ref in network.tape.names:
        node, seen = ref.nodes[0], verdicts.setdefault(statement, [])
        if len(seen) >= 12 or not node.name or node.index not in network.feeds_steps:
            continue
        if node.index in gradients or evidence.slope_of(node):
            remark = gradients.get(node.index) or meaning_of(evidence, node)
            seen.append(Mark(statement.place, statement.target, True, remark))
            right_ones.append(node.index)
        elif node.index in wrong and node.index not in evidence.cost.forward:
            doubtful.append((statement, node.index))
    spoiled = network.descendants(right_ones) - network.ancestors(right_ones)
    for statement, index in doubtful:
        if index in spoiled:
            verdicts[statement].append(
                Mark(
                    statement.place,
                    statement.target,
                    False,
                    "not a true slope, or made from one that is not",
                )
            )
    return [min(marks, key=lambda mark: mark.right) for marks in verdicts.values() if marks]
