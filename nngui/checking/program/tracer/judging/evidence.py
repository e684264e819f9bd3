"""The program's numbers beside the true slopes, at a few points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..recording.tape import Array, Gather, Node, Ref, Slopes, Values, owner_of, position_of
from .calculus import Calculator, is_elementwise
from .costs import Cost
from .network import Block, Network
from .updates import is_smooth

_NEGLIGIBLE = 1e-9
_MOST_STAGES = 60
_MOST_ENTRIES = 200_000
_WHOLE_OR_LESS_A_BIAS = (None, np.s_[1:], np.s_[:-1], np.s_[..., 1:], np.s_[..., :-1])
"""A delta may have an entry for a bias unit, which the forward pass had no slope for."""


@dataclass(frozen=True, eq=False)
class Stage:
    """Numbers on the way from a gradient to an update, one for each weight of a block."""

    ref: Gather | None
    """None for the whole step: the new weights less the old."""
    numbers: Array
    """A row for each point."""


def stages_of(network: Network, block: Block, points: list[Values]) -> list[Stage]:
    """The whole step, and then all that it is made of entry by entry, nearest first.

    That leads back through the learning rate, momentum, Adam or clipping to the gradient itself.
    """
    nodes = network.tape.nodes
    stages = [Stage(None, np.array([block.new.read(at) - block.old.read(at) for at in points]))]
    waiting, seen = [block.new], set[bytes]()
    for ref in waiting:
        if len(stages) < _MOST_STAGES and all(
            each.name and is_elementwise(each) for each in ref.nodes
        ):
            for i in range(min(len(each.arguments) for each in ref.nodes)):
                slots = _operand_slots(ref, i)
                if slots is not None and slots.tobytes() not in seen:
                    seen.add(slots.tobytes())
                    inner = Gather(nodes, slots)
                    if any(each.name and each.index in network.varies for each in inner.nodes):
                        waiting.append(inner)
                        stages.append(Stage(inner, np.array([inner.read(at) for at in points])))
    return stages


def _operand_slots(ref: Gather, i: int) -> Array:
    """For each of these numbers, the slot of operand `i` of the operation that made it."""
    slots, found = ref.slots(), np.empty(ref.size, np.int64)
    order = np.argsort(owners := owner_of(slots), kind="stable")
    for node, where in zip(ref.nodes, np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)):
        operand = node.arguments[i]
        if not hasattr(operand, "slots"):
            return None
        theirs = operand.slots()
        theirs = theirs if theirs.size == node.size else np.broadcast_to(theirs, node.shape)
        found[where] = theirs.take(position_of(slots[where]))
    return found


def factor_between(claimed: Array, true: Array) -> tuple[float, float]:
    """The one factor that best turns `true` into `claimed`, and the share that is left over."""
    size = np.linalg.norm(claimed)
    if not 0 < size < np.inf:
        return 0.0, 1.0
    factor = float(np.vdot(claimed, true) / np.vdot(true, true))
    return factor, float(np.linalg.norm(claimed - factor * true) / size)


def signature(value: Array) -> tuple[float, float, float]:
    """Figures that a transpose leaves alone, and a factor only multiplies. The last is signed."""
    if not getattr(value, "shape", ()):
        return abs(value), abs(value), value
    value = np.asarray(value, float).ravel("K")
    squares = value * value
    return np.abs(value).mean(), np.sqrt(squares.mean()), np.cbrt(squares @ value / value.size)


class Evidence:
    """How the program's gradients compare with the true slopes of one cost."""

    def __init__(
        self,
        network: Network,
        cost: Cost,
        calculator: Calculator,
        points: list[Values],
        suspects: list[Gather],
    ) -> None:
        """`suspects` are numbers that may be weights which are never updated."""
        self.network, self.cost, self.points = network, cost, points
        extra = network.descendants(node.index for each in suspects for node in each.nodes)
        self._wanted = (network.depends.keys() | extra) & cost.forward
        self._forward = [
            node for node in network.nodes if node.index in self._wanted and is_smooth(node)
        ]
        self._signatures: dict[int, list[tuple[float, float, float]]] = {}
        self._entries: list[Array] = []
        refs = [*(block.old for block in network.blocks), *suspects]
        found = [self._slopes_at(at, calculator, refs) for at in points]
        slopes = [np.array(each) for each in zip(*found)]
        self.true = dict(zip(network.blocks, slopes))
        """For each block, the true slopes, with a row for each point."""
        self.of_suspects = slopes[len(network.blocks) :]
        self.largest = max(float(np.abs(each).max()) for each in self.true.values())
        self._slope_of: dict[int, tuple[list[int], float]] = {}

    @property
    def usable(self) -> bool:
        return all(np.isfinite(each).all() for each in self.true.values()) and self.largest > 0

    def is_flat(self, block: Block) -> bool:
        """Whether the cost does not change with it, so that there is nothing to compare."""
        return bool(np.abs(self.true[block]).max() < _NEGLIGIBLE * self.largest)

    def _slopes_at(self, values: Values, calculator: Calculator, refs: list[Gather]) -> list[Array]:
        slopes: Slopes = {}
        self.cost.start(values, slopes)
        entries: list[Array] = []
        sign = 0.0
        for node in reversed(self._forward):
            if node.index not in slopes:
                slopes[node.index] = np.zeros(node.shape) if node.shape else 0.0
            slope = slopes[node.index]
            if not sign and node in self.cost.squares:  # A score such as R² falls as they grow.
                sign = np.sign(np.sum(slope))
            self._signatures.setdefault(node.index, []).append(signature(slope))
            if node.size < 2000 and len(entries) < 2000:
                entries.append(np.ravel(slope))
            if self._only_restates(node):
                slopes[node.index] = slope * 2 * values[node.index]
            if node.shape or slope:
                calculator.send_back(node, values, slopes, self._wanted)
            del slopes[node.index]
        self._entries.append(np.concatenate(entries or [np.zeros(1)])[:_MOST_ENTRIES])
        return [ref.read_slopes(slopes) * (sign or 1) for ref in refs]

    def _only_restates(self, node: Node) -> bool:
        """A root of the cost, as in RMSE, stands for the cost beneath it."""
        root = node.name in ("sqrt", "norm") or (node.name == "pow" and node.arguments[1] == 0.5)
        return root and node.index not in self.network.feeds_steps

    @cached_property
    def has_penalty(self) -> bool:
        """Whether the cost uses the weights otherwise than through the network's outputs."""
        return any(
            node.name in ("pow", "square", "abs", "norm") or len(set(node.refs)) < len(node.refs)
            for node in self._forward
            if all(each.index in self.network.weights for each in node.refs[0].nodes)
        )

    @cached_property
    def tolerance(self) -> float:
        """The small numbers that guard a logarithm or a division make the slopes a little off."""
        network, guards = self.network, [0.0]
        for node in network.nodes:
            for each in node.arguments if node.name == "add" else ():
                fixed = isinstance(each, Ref) and each.nodes[0].index not in network.varies
                value = each.nodes[0].value if fixed else each
                if isinstance(value, float) and 0 < value <= 1e-4 and node.index in network.depends:
                    guards.append(value)
        return min(0.02, max(1e-6 if self.has_penalty else 1e-3, 200 * max(guards)))

    # Which of the program's values are true slopes

    @cached_property
    def _table(self) -> tuple[list[Node], Array, Array]:
        """The forward values, with their sizes and the signatures of their slopes.

        A part of a formula is left out. A wrong derivative of the whole could be its slope.
        """
        network = self.network
        nodes = [
            node
            for node in self._forward
            if node.index in network.sums
            or network.namings(node.index)
            or any(user.index in network.sums for user in network.users.get(node.index, ()))
            or node.index in self.cost.outputs
        ]
        rows = np.reshape(
            [self._signatures[node.index] for node in nodes], (-1, len(self.points), 3)
        )
        return nodes, np.array([node.size for node in nodes]), _unit(rows)

    def is_slope(self, ref: Ref) -> bool:
        return self._search_table([ref.read(at) for at in self.points]) is not None

    def slope_of(self, node: Node) -> list[int]:
        """The forward nodes of which this one is the true slope, but for a constant factor."""
        return self._match(node)[0]

    def sign_of(self, node: Node) -> float:
        return self._match(node)[1]

    def _match(self, node: Node) -> tuple[list[int], float]:
        if node.index not in self._slope_of:
            self._slope_of[node.index] = self._search(node)
        return self._slope_of[node.index]

    def _search(self, node: Node) -> tuple[list[int], float]:
        is_forward = node.index in self.cost.forward and node.name not in ("sub", "add")
        if is_forward or node.index not in self.network.depends or not node.name:
            return [], 0
        values = [at[node.index] for at in self.points]
        if node.size == 1 and np.ptp(values) == 0:
            return [], 0
        for cut in _WHOLE_OR_LESS_A_BIAS if 1 < node.size < _MOST_ENTRIES else [None]:
            parts = values if cut is None else [np.squeeze(each)[cut] for each in values]
            if found := self._search_table(parts):
                return found
        return self._search_entries(node, np.ravel(values)) if node.size == 1 else ([], 0)

    def _search_table(self, values: list[Array]) -> tuple[list[int], float] | None:
        if not np.size(values[0]) or not any(map(np.any, values)):
            return None
        own = _unit(np.array([[signature(each) for each in values]], float))
        nodes, sizes, table = self._table
        signs = np.zeros(len(nodes))
        for sign in (-1, 1):
            gaps = np.abs(table - own * [1, 1, sign]).max(axis=(1, 2))
            signs[(gaps < max(2e-4, self.tolerance / 3)) & (sizes == np.size(values[0]))] = sign
        if not (found := np.flatnonzero(signs).tolist()):
            return None
        main = next((i for i in found if nodes[i].index in self.network.sums), found[-1])
        return [nodes[i].index for i in found], float(signs[main])

    def _search_entries(self, node: Node, values: Array) -> tuple[list[int], float]:
        """The backward pass may go number by number, where the forward pass used whole arrays."""
        entries = np.array(self._entries).T
        entries = entries / np.linalg.norm(entries, axis=1, keepdims=True).clip(1e-300)
        cosines = entries @ (values / np.linalg.norm(values))
        best = cosines[np.abs(cosines).argmax()]
        return ([node.index], float(np.sign(best))) if abs(best) > 1 - 1e-8 else ([], 0)


def _unit(rows: Array) -> Array:
    return rows / np.sqrt(np.square(rows).sum(axis=(1, 2), keepdims=True)).clip(1e-300)


@dataclass(frozen=True, eq=False)
class Comparison:
    """One block's stages against its true slopes."""

    block: Block
    right: list[tuple[Stage, float]]
    """The stages that are the true gradient times some factor, each with that factor."""
    nearest: tuple[Stage, float, float]
    """The stage that comes nearest to that, its factor, and the share that is left over."""
    flat: bool
    """The cost does not change with this block, and its step does not either."""

    @property
    def wrong(self) -> bool:
        return not self.right and not self.flat


def compare(evidence: Evidence, block: Block, stages: list[Stage]) -> Comparison:
    true = evidence.true[block]
    if evidence.is_flat(block):
        steps = np.abs(np.ptp(stages[0].numbers, axis=0)).max() if len(true) > 1 else 0
        still = any(np.abs(each.numbers).max() < 1e-7 * evidence.largest for each in stages)
        return Comparison(block, [], (stages[0], 0, 1), flat=bool(still or steps < 1e-12))
    fits = [(stage, *factor_between(stage.numbers, true)) for stage in stages]
    right = [(stage, factor) for stage, factor, left in fits if left < evidence.tolerance]
    return Comparison(block, right, min(fits, key=lambda fit: round(fit[2], 4)), flat=False)
