"""The cost to judge against: the program's own, or else the usual ones on its outputs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..findings import Place
from ..recording.tape import Array, Node, Ref, Slopes, Tape, Values
from .network import Network
from .updates import PRODUCTS, is_smooth

_MOST_OWN = 4
_COST_NAME = re.compile(r"(?i)loss|cost|err|mse|sse|^[JELC]$")
"""It only picks the name to quote, among those that a cost is given on its way."""


class Kind(Enum):
    SQUARED = "the squared error"
    LOGISTIC = "the logistic cost"
    CROSS_ENTROPY = "the cross-entropy"
    ABSOLUTE = "the absolute error"


_OUTPUT_SLOPES: dict[Kind, Callable[[Array, Array], Array]] = {
    Kind.SQUARED: lambda a, y: a - y,
    Kind.LOGISTIC: lambda a, y: (a - y) / (a * (1 - a)),
    Kind.CROSS_ENTROPY: lambda a, y: -y / a,
    Kind.ABSOLUTE: lambda a, y: np.sign(a - y),
}
_LOGARITHMIC = frozenset((Kind.LOGISTIC, Kind.CROSS_ENTROPY))
_KINDS_BY_NAME = {
    **dict.fromkeys(("log", "log2", "log10", "xlogy", "log_loss"), _LOGARITHMIC),
    **dict.fromkeys(("log1p", "logaddexp", "logsumexp", "log_softmax"), _LOGARITHMIC),
    "mean_squared_error": frozenset((Kind.SQUARED,)),
}


@dataclass(frozen=True)
class Printed:
    """A cost that the program works out, and which of the usual ones it could be."""

    kinds: frozenset[Kind]
    place: Place


@dataclass(frozen=True, eq=False)
class Cost:
    title: str
    place: Place
    forward: set[int]
    """The nodes that it is worked out from."""
    start: Callable[[Values, Slopes], None]
    """Puts in the slopes with which the chain rule begins."""
    kind: Kind | None = None
    """None for the program's own."""
    squares: frozenset[Node] = frozenset()
    """Of the program's own: the squared errors in it."""
    outputs: frozenset[int] = frozenset()
    """Of a usual one: the nodes that hold the network's outputs."""
    errors: tuple[Node, ...] = ()
    """Of a usual one: where the program compares those with the targets."""


def _kinds_for(error: Node) -> list[Kind]:
    """`p[rows, labels] -= 1` speaks only of the right class, and `y / a` of a logarithm."""
    if error.name == "truediv":
        return [Kind.LOGISTIC, Kind.CROSS_ENTROPY]
    return [Kind.CROSS_ENTROPY] if any(error.site.literal) else list(Kind)


def _only_node(ref: object) -> Node | None:
    return ref.nodes[0] if isinstance(ref, Ref) and len(ref.nodes) == 1 else None


def _squared_operand(node: Node) -> Ref | None:
    first, *others = node.arguments or (None,)
    if not isinstance(first, Ref):
        return None
    if node.name in ("square", "norm"):
        return first
    if node.name == "pow" and isinstance(others[0], (int, float)) and others[0] == 2:
        return first
    if node.name == "pow" and isinstance(others[0], Ref) and not others[0].shape:
        return first if others[0].nodes[0].value == 2 else None
    itself = node.name in PRODUCTS and len(node.refs) == 2 and first.nodes == node.refs[1].nodes
    return first if itself else None


def _is_error(node: Node, moves: Callable[[Ref], bool]) -> bool:
    """Whether it is an output less a target, perhaps scaled."""
    while node.name in ("abs", "neg", "mul", "truediv", "convert"):
        inner = [ref for ref in node.refs if moves(ref)]
        if len(inner) != 1 or (found := _only_node(inner[0])) is None:
            return False
        node = found
    if node.name not in ("sub", "add") or any(node.site.literal):
        return False
    moving = [isinstance(each, Ref) and moves(each) for each in node.arguments[:2]]
    fixed = node.arguments[moving.index(False)] if moving.count(True) == 1 else None
    negated = not isinstance(fixed, Ref) or all(each.name for each in fixed.nodes)
    return fixed is not None and (node.name == "sub" or negated)


def kinds_of_term(node: Node, moves: Callable[[Ref], bool]) -> frozenset[Kind]:
    """The costs that a node could be a term of. `moves` says what depends on the weights."""
    if node.name in _KINDS_BY_NAME and any(map(moves, node.refs)):
        return _KINDS_BY_NAME[node.name]
    squared = _squared_operand(node)
    if squared and any(_is_error(each, moves) for each in squared.nodes[:20]):
        return frozenset((Kind.SQUARED,))
    return frozenset()


def printed_on(tape: Tape, start: int = 0, weighed: Iterable[int] = ()) -> list[Printed]:
    """The costs on a stretch of tape whose weights are not known: those after an update."""
    deep, found = set(weighed), dict[Place, Printed]()
    for node in tape.nodes[start:]:
        parents = [each.index for ref in node.refs for each in ref.nodes]
        weighs = node.name in PRODUCTS and (node.name != "mul" or not node.shape)
        if is_smooth(node) and (weighs or not deep.isdisjoint(parents)):
            deep.add(node.index)
        if node.name and (kinds := kinds_of_term(node, lambda ref: ref.nodes[-1].index in deep)):
            found.setdefault(node.site.place, Printed(kinds, node.site.place))
    return list(found.values())


class Costs:
    """Every cost that one step could be descending."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._everything = sum(block.bit for block in network.blocks)
        aside = [node for node in network.nodes if node.index not in network.feeds_steps]
        terms = {node: kinds for node in aside if (kinds := kinds_of_term(node, self._moves))}
        self.own = self._own([node for node in terms if node.index not in network.late])
        self.usual = self._usual()
        by_place = {
            node.site.place: Printed(kinds, node.site.place) for node, kinds in terms.items()
        }
        later = printed_on(network.tape, network.updates.end, network.depends)
        self.printed = [*by_place.values(), *later]

    def _moves(self, ref: Ref) -> bool:
        return bool(self._network.mask_of(ref))

    def _own(self, terms: list[Node]) -> list[Cost]:
        """What the terms add up to. Ends that one line makes, for each example, count as one."""
        network = self._network
        onward = network.descendants(node.index for node in terms) - network.late
        onward = {index for index in onward - network.feeds_steps if index in network.depends}
        ends: dict[int, list[Node]] = {}
        for index in sorted(onward):
            if not any(user.index in onward for user in network.users.get(index, ())):
                node = network.tape.nodes[index]
                ends.setdefault(id(node.site), []).append(node)
        groups = list(ends.values())[:_MOST_OWN]
        if len(groups) > 1:
            groups.append([node for group in ends.values() for node in group])
        costs = (self._of_ends(group, terms) for group in groups)
        return [cost for cost in costs if cost]

    def _of_ends(self, ends: list[Node], terms: list[Node]) -> Cost | None:
        network = self._network
        forward = network.ancestors(node.index for node in ends)
        mask = 0
        for node in ends:
            mask |= network.depends[node.index]
        hidden = any(
            not (node := network.tape.nodes[index]).function and node.name
            for index in forward
            if index in network.depends
        )
        if mask != self._everything or hidden:
            return None

        def start(values: Values, slopes: Slopes) -> None:
            # A cost is positive. A log-likelihood is not, and is a cost with its sign turned.
            sign = np.sign(sum(np.sum(values[node.index]) for node in ends))
            for node in ends:
                node.whole.spread(slopes, np.full(node.shape, sign))

        own_terms = tuple(node for node in terms if node.index in forward)
        onward = (index for index in sorted(forward) if index >= own_terms[0].index)
        names = (each.target for index in onward for each, _ in network.namings(index))
        name = next((f"`{each}`" for each in names if _COST_NAME.search(each)), "cost")
        squares = frozenset(each for each in own_terms if _squared_operand(each))
        return Cost(f"your {name}", own_terms[0].site.place, forward, start, squares=squares)

    def _usual(self) -> list[Cost]:
        """On outputs that the backward pass compares with targets, as in `a - y` or `y / a`."""
        network, by_site = self._network, dict[object, list[tuple[Node, Ref, object]]]()
        for node in network.nodes:
            in_step = node.index in network.feeds_steps and node.index not in network.late
            if in_step and (pair := self._output_and_target(node)):
                by_site.setdefault(id(node.site), []).append((node, *pair))
        groups = [each for each in by_site.values() if self._covers(each)]
        last_layers = [
            each for each in by_site.values() if each not in groups and self._is_last(each)
        ]
        if not groups and self._covers(together := [pair for each in last_layers for pair in each]):
            groups = [together]  # Each output unit has a line of its own.
        return [
            self._on_outputs(kind, group)
            for group in groups[:3]
            for kind in _kinds_for(group[0][0])
        ]

    def _output_and_target(self, node: Node) -> tuple[Ref, object] | None:
        if node.name not in ("sub", "truediv", "add") or node.index in self._network.update_nodes:
            return None
        for at, (output, target) in enumerate((node.arguments[:2], node.arguments[1::-1])):
            varies = isinstance(target, Ref) and target.nodes[0].index in self._network.varies
            if not isinstance(output, Ref) or not self._moves(output) or varies:
                continue
            written_out = any(node.site.literal)
            if node.name == "sub" and (not written_out or (at == 0 and node.site.stores_back)):
                return output, target  # The second is `probabilities[rows, labels] -= 1`.
            if node.name == "truediv" and at == 1 and not written_out:
                return output, target
            if node.name == "add" and _is_error(node, self._moves) and isinstance(target, Ref):
                negated = _only_node(target)
                if negated and negated.name == "neg":
                    return output, negated.refs[0]
        return None

    def _covers(self, pairs: list[tuple[Node, Ref, object]]) -> bool:
        mask = 0
        for _, output, _ in pairs:
            mask |= self._network.mask_of(output)
        return mask == self._everything

    def _is_last(self, pairs: list[tuple[Node, Ref, object]]) -> bool:
        blocks = self._network.blocks
        last = sum(block.bit for block in blocks if block.layer == blocks[-1].layer)
        return bool(self._network.mask_of(pairs[0][1]) & last)

    def _on_outputs(self, kind: Kind, pairs: list[tuple[Node, Ref, object]]) -> Cost:
        def start(values: Values, slopes: Slopes) -> None:
            for _, output, target in pairs:
                a = np.asarray(output.read(values), float)
                y = np.asarray(target.read(values) if isinstance(target, Ref) else target, float)
                y = y.reshape(a.shape) if y.size == a.size else y
                shares = kind not in _LOGARITHMIC or (a.min() >= 0 and a.max() <= 1)
                fits = shares and np.broadcast(a, y).size == a.size
                output.spread(slopes, _OUTPUT_SLOPES[kind](a, y) if fits else a * np.nan)

        outputs = frozenset(node.index for _, output, _ in pairs for node in output.nodes)
        errors = tuple(node for node, _, _ in pairs)
        forward = self._network.ancestors(outputs)
        return Cost(
            kind.value, errors[0].site.place, forward, start, kind, frozenset(), outputs, errors
        )
