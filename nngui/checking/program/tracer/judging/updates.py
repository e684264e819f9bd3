"""Finding the weights on a tape, by their updates.

An update is `w - step` or `w + step`, where `w` is older than the pass and the step depends on `w`
through the network. Nothing else looks like that: a bias is added to a sum that does not depend on
it, and Adam's moments are added to a gradient that does not depend on them.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..recording.operations import COMPARISONS
from ..recording.tape import Node, Ref, Tape, Whole, first_slot, owner_of, position_of

SUMS = frozenset(("add", "sub"))
MATRIX_PRODUCTS = frozenset(
    ("dot", "outer", "multiply.outer", "inner", "vdot", "tensordot", "einsum")
)
PRODUCTS = MATRIX_PRODUCTS | {"mul"}
_MOST_WATCHED = 600


@dataclass(frozen=True, eq=False)
class Update:
    node: Node
    """It holds the new weights."""
    old: Ref
    sure: bool
    """Its step depends on the weights themselves. If not, only its spelling makes it an update."""


@dataclass
class Updates:
    """The last update of each weight within one training step."""

    last: dict[int, Update] = field(default_factory=dict)
    """By the slot of the first weight that it changes."""
    every: list[Update] = field(default_factory=list)
    end: int = 0
    """Where the step ends on the tape. After that, the new weights go forward again."""
    repeated: bool = False
    """Some weights were updated twice from the same old values."""

    @property
    def found(self) -> bool:
        return any(each.sure for each in self.every)


def is_smooth(node: Node) -> bool:
    """Whether it changes gradually with its operands, as a comparison or an index does not."""
    if node.name in COMPARISONS or node.name in ("round", "floor", "ceil", "rint", "heaviside"):
        return False
    return getattr(node.value, "dtype", np.dtype(float)).kind == "f"


def find_updates(tape: Tape, start: int = 0) -> Updates:
    """On the nodes from `start` on, to which all earlier ones are as leaves."""
    return _Search(tape, start).run()


class _Search:
    def __init__(self, tape: Tape, start: int) -> None:
        self._tape, self._start = tape, start
        self._nodes = [node for node in tape.nodes[start:] if node.name]
        self._depth: dict[int, int] = {}
        """How many products in a row lie between a node and the leaves."""
        self._first_use: dict[int, Node] = {}
        self._origins: dict[int, list[Ref]] = {}
        """The old numbers that a node only scales or adds to."""
        self._candidates: dict[int, list[tuple[Ref, Ref]]] = {}
        """For a node that may be an update: the old weights, and the step."""

    def run(self) -> Updates:
        for node in self._nodes:
            self._survey(node)
        return self._follow() if self._candidates else Updates(end=len(self._tape.nodes))

    def _is_old(self, node: Node) -> bool:
        return (not node.name or node.index < self._start) and not node.born

    def _depth_of(self, ref: Ref) -> int:
        if isinstance(ref, Whole):
            return self._depth.get(ref.index, 0)
        return max(self._depth.get(each.index, 0) for each in ref.nodes)

    def _origins_of(self, ref: object, size: int) -> list[Ref]:
        if not isinstance(ref, Ref) or size % ref.size:
            return []
        if all(map(self._is_old, ref.nodes)):
            return [ref]
        if isinstance(ref, Whole):
            return self._origins.get(ref.index, [])
        one, whole = ref.nodes[0], len(ref.nodes) == 1 and ref.size == ref.nodes[0].size
        same_order = whole and np.array_equal(position_of(ref.slots()).ravel(), np.arange(ref.size))
        return self._origins.get(one.index, []) if same_order else []

    def _survey(self, node: Node) -> None:
        depths = [self._depth_of(ref) for ref in node.refs]
        self._depth[node.index] = max(depths) + (node.name in PRODUCTS)
        pair = node.arguments[:2]
        if node.name in SUMS and len(pair) == 2:
            origins = []
            for base, step in (pair, pair[::-1])[: 1 + (node.name == "add")]:
                for old in self._origins_of(base, node.size):
                    origins.append(old)
                    used = old.nodes[0].index in self._first_use
                    if used and isinstance(step, Ref):
                        self._candidates.setdefault(node.index, []).append((old, step))
            if node.index in self._candidates or max(depths) <= 1:
                self._origins[node.index] = origins[:2]
        elif node.name == "mul":
            for base, factor in (pair, pair[::-1]):
                if self._is_decay(factor):
                    self._origins[node.index] = self._origins_of(base, node.size)
        elif node.name == "clip":
            self._origins[node.index] = self._origins_of(pair[0], node.size)
        for ref in node.refs:
            for each in ref.nodes:
                self._first_use.setdefault(each.index, node)

    def _is_decay(self, factor: object) -> bool:
        if isinstance(factor, Ref):
            factor = factor.read(self._tape.values) if not factor.shape else None
        return isinstance(factor, (int, float, np.floating)) and bool(0.9 <= factor <= 1)

    def _watched(self) -> dict[int, dict[int, int]]:
        """A bit for one number of each candidate, by node and slot. Of very many, only a sample."""
        by_site: dict[int, list[Ref]] = {}
        for index, pairs in self._candidates.items():
            site = id(self._tape.nodes[index].site)
            by_site.setdefault(site, []).extend(old for old, _ in pairs)
        bits: dict[int, dict[int, int]] = {}
        count = 0
        for olds in by_site.values():
            for old in olds[:: 1 + len(olds) // _MOST_WATCHED]:
                slots = bits.setdefault(owner_of(slot := first_slot(old)), {})
                if slot not in slots:
                    slots[slot], count = 1 << count, count + 1
        return bits

    def _follow(self) -> Updates:
        """Go through the tape, noting which of the candidates each node depends on."""
        watched, updates = self._watched(), Updates(end=len(self._tape.nodes))
        depends = {index: sum(slots.values()) for index, slots in watched.items()}
        updated: dict[int, Update] = {}
        after_update: set[int] = set()
        sure_sites: set[int] = set()
        unwatched: list[Update] = []

        def depends_on(ref: Ref) -> int:
            if isinstance(ref, Whole):
                return depends.get(ref.index, 0)
            mask, slots = 0, None
            for each in ref.nodes:
                if each.index in watched and ref.size < each.size:
                    slots = slots or set(ref.slots().ravel().tolist())
                    own = watched[each.index]
                    mask |= sum(own[slot] for slot in (own.keys() & slots))
                else:
                    mask |= depends.get(each.index, 0)
            return mask

        for node in self._nodes:
            parents = [each.index for ref in node.refs for each in ref.nodes]
            if updated and self._goes_forward_again(node, parents, updated):
                updates.end = node.index
                break
            if after_update.intersection(parents):
                after_update.add(node.index)
            mask = 0
            for ref in node.refs if is_smooth(node) else ():
                mask |= depends_on(ref)
            depends[node.index] = mask
            for old, step in self._candidates.get(node.index, ()):
                slot = first_slot(old)
                bit = watched.get(owner_of(slot), {}).get(slot)
                deep = self._depth_of(step) >= 2
                continues = any(
                    p in updated and first_slot(updated[p].old) == slot for p in parents
                )
                sure = bool(deep and bit and depends_on(step) & bit) or continues
                if node.index in after_update and not node.site.stores_back and not continues:
                    sure &= self._first_use[old.nodes[0].index].name != "sub"  # That is a target.
                if sure or node.site.stores_back:
                    updated[node.index] = update = Update(node, old, sure)
                    updates.every.append(update)
                    sure_sites |= {id(node.site)} if sure else set()
                    after_update |= {node.index} if sure else set()
                    break
                if deep and (bit is None or depends_on(step)):
                    unwatched.append(Update(node, old, False))
        many = len(self._candidates) > _MOST_WATCHED
        updates.every += [
            each
            for each in unwatched
            if id(each.node.site) in sure_sites and each.node.index not in updated and many
        ]
        updates.every.sort(key=lambda each: each.node.index)
        for each in updates.every:
            updates.last[first_slot(each.old)] = each
        return updates

    def _goes_forward_again(self, node: Node, parents: list[int], done: dict[int, Update]) -> bool:
        """Whether it uses new weights in the very way that the forward pass used the old."""
        if node.name not in PRODUCTS:
            return False
        for index in parents:
            if (update := done.get(index)) and update.sure:
                first = self._first_use[update.old.nodes[0].index]
                others = [
                    self._depth_of(ref)
                    for ref in node.refs
                    if index not in (n.index for n in ref.nodes)
                ]
                if first.site is node.site and max(others, default=0) < self._depth[first.index]:
                    return True
        return False
