"""Noticing numbers that left the tape and came back, after which no verdict could be trusted."""

from __future__ import annotations

import numpy as np

from ..recording.tape import LARGE
from .calculus import Calculator
from .fault import CannotJudge
from .network import Network

_REMEDY = "Write that step with NumPy arrays or plain floats."


def check_nothing_escaped(network: Network) -> None:
    _check_calls(network)
    if network.tape.numbers < LARGE:
        _check_leaves(network)
        _check_replay(network)


def _check_calls(network: Network) -> None:
    for node in network.nodes:
        if not node.function and node.index in network.varies and node.index in network.feeds_steps:
            where = node.site.place.words()
            raise CannotJudge(f"nngui cannot see into `{node.name}`, on {where}.", _REMEDY)


def _check_leaves(network: Network) -> None:
    """A leaf that holds the very numbers that were worked out before it is a copy made unseen."""
    seen: set[float] = set()
    for node in network.tape.nodes[: network.updates.end]:
        sample = np.ravel(node.value)[:64].astype(float)
        telling = sample[sample != sample.round(3)].tolist()
        used = not node.name and node.index in network.feeds_steps
        if node.index in network.varies:
            seen.update(np.ravel(node.value)[:5000].tolist())
        elif used and telling and seen.issuperset(telling):
            where = network.users[node.index][0].site.place.words()
            raise CannotJudge(
                f"nngui cannot follow the way by which numbers reach {where}.", _REMEDY
            )


def _check_replay(network: Network) -> None:
    """Each operation, repeated on what it was given, has to give what it gave."""
    calculator, values = Calculator(), network.tape.values
    for node in network.nodes:
        plain = not node.shape and node.site.operator
        if node.function and not plain and node.index in network.feeds_steps:
            again, was = (
                np.asarray(each, float) for each in (calculator.value_of(node, values), node.value)
            )
            room = 1e-2 * np.abs(was).max() + 1e-5
            if np.isfinite(was).all() and not np.abs(again - was).max() <= room:
                where = node.site.place.words()
                raise CannotJudge(f"nngui could not repeat what {where} works out.", _REMEDY)
