"""Telling a loop over examples from one over units, which must never be cut short."""

from __future__ import annotations

from ..recording.tape import Node, Tape


def is_one_example_each(tape: Tape, starts: list[int]) -> bool:
    """`starts` are the places on the tape where the loop's rounds have begun.

    An example goes as far as an error or a logarithm. On its way, it reads the same many weights as
    the one before, or goes through most of the code that has run.
    """
    before, last = (tape.nodes[start:end] for start, end in (starts[-3:-1], starts[-2:]))
    compares = (n.name == "log" or (n.name == "sub" and not any(n.site.literal)) for n in last)
    if not any(compares):
        return False
    earlier, leaves = _leaves_read_by(before), _leaves_read_by(last)
    lines, all_lines = ({id(n.site) for n in each} for each in (last, tape.nodes[: starts[2]]))
    same_weights = len(earlier & leaves) >= max(20, 0.8 * len(leaves))
    return same_weights or len(lines) >= max(12, 0.6 * len(all_lines))


def _leaves_read_by(nodes: list[Node]) -> set[int]:
    read = (each for node in nodes for ref in node.refs for each in ref.nodes)
    return {each.index for each in read if not each.name and not each.born}
