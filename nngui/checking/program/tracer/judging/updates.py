"""Finding the weights on a tape, by their updates.

An update is `w - step` or `w + step`, where `w` is older than the pass and the step depends on `w`
through the network. Nothing else looks like that: a bias is added to a sum that does not depend on
it, and Adam's moments are added to a gradient that does not depend on them.
"""

from __future__ import annotations

from dataclasses import dataclass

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
    before: Update | None = None
    """An earlier update of the same weights, which this one goes on from."""


@dataclass(frozen=True)
class Updates:
    """One training step."""

    last: list[Update]
    """The last update of each weight."""
    end: int
    """Where the step ends on the tape. After that, the new weights go forward again."""

    @property
    def found(self) -> bool:
        return any(each.sure for each in self.last)


def is_smooth(node: Node) -> bool:
    """Whether it changes gradually with its operands, as a comparison or an index does not."""
    if node.name in COMPARISONS or node.name in ("round", "floor", "ceil", "rint", "heaviside"):
        return False
    return getattr(node.value, "dtype", np.dtype(float)).kind == "f"


def find_updates(tape: Tape, start: int = 0) -> Updates:
    """On the nodes from `start` on, to which all earlier ones are as leaves."""
    return _Search(tape, start).run()


def changes_weights(tape: Tape) -> bool:
    """Whether it looks like training, even if the steps are worked out from an earlier round."""
    weighing = {
        each.index
        for node in tape.nodes
        if node.name in PRODUCTS and len(node.refs) == 2
        for ref in node.refs
        for each in ref.nodes
    }
    changed = {
        id(node.site): node
        for node in tape.nodes
        if node.name in SUMS and node.site.stores_back and len(node.refs) == 2
        if not (old := node.refs[0].nodes[0]).name and not old.born
        if node.refs[1].nodes[0].name and weighing & {node.index, old.index}
    }
    return len(changed) > 1


class _Search:
    def __init__(self, tape: Tape, start: int) -> None:
        self._tape, self._start = tape, start
        self._nodes = [node for node in tape.nodes[start:] if node.name]
        self._used_earlier = {
            each.index
            for node in tape.nodes[:start]
            for ref in node.refs
            for each in ref.nodes
            if ref.size == each.size
        }
        """Their step began before `start`, so this is a loop within it, such as one over layers."""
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
        return self._follow() if self._candidates else Updates([], len(self._tape.nodes))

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
                    first = self._first_use.get(old.nodes[0].index, node)
                    used = first.site.statement is not node.site.statement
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
        """Whether it is a number a little below one, as in `(1 - rate * decay) * w`."""
        if isinstance(factor, Ref):
            node = factor.nodes[0]
            given = node.name == "sub" or (
                not node.shape and not node.name and (not node.born or node.value != 1)
            )
            simple = not factor.shape and given and self._depth_of(factor) <= 2
            factor = factor.read(self._tape.values) if simple else None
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
        self._bits = self._watched()
        self._depends = {index: sum(slots.values()) for index, slots in self._bits.items()}
        self._updates: dict[int, Update] = {}
        self._late: set[int] = set()
        end = len(self._tape.nodes)
        for node in self._nodes:
            parents = [each.index for ref in node.refs for each in ref.nodes]
            if self._late and self._goes_forward_again(node, parents):
                end = node.index
                break
            if not self._late.isdisjoint(parents):
                self._late.add(node.index)
            mask = 0
            for ref in node.refs if is_smooth(node) else ():
                mask |= self._depends_on(ref)
            self._depends[node.index] = mask
            pairs = self._candidates.get(node.index, ())
            found = [self._as_update(node, old, step, parents) for old, step in pairs]
            if update := max(filter(None, found), key=lambda each: each.sure, default=None):
                self._updates[node.index] = update
                self._late.update([node.index] * update.sure)
        return Updates(self._last_of_each(end), end)

    def _depends_on(self, ref: Ref) -> int:
        if isinstance(ref, Whole):
            return self._depends.get(ref.index, 0)
        mask = 0
        for node in ref.nodes:
            if node.index in self._bits and ref.size < node.size:
                own = self._bits[node.index]
                mask |= sum(own[slot] for slot in own.keys() & ref.slots().ravel().tolist())
            else:
                mask |= self._depends.get(node.index, 0)
        return mask

    def _as_update(self, node: Node, old: Ref, step: Ref, parents: list[int]) -> Update | None:
        slot, site = first_slot(old), node.site
        earlier = (self._updates[index] for index in parents if index in self._updates)
        before = next((each for each in earlier if first_slot(each.old) == slot), None)
        if before and before.sure:  # The new weights are changed some more, or are only used.
            goes_on = site.stores_back or site.statement is before.node.site.statement
            return Update(node, old, True, before) if goes_on else None
        bit = self._bits.get(owner_of(slot), {}).get(slot, 0)
        sure = self._depth_of(step) >= 2 and bool(self._depends_on(step) & bit)
        sure &= old.nodes[0].index not in self._used_earlier
        if node.index in self._late and not site.stores_back:
            sure &= self._first_use[old.nodes[0].index].name != "sub"  # That would be a target.
        return Update(node, old, sure) if sure or site.stores_back else None

    def _last_of_each(self, end: int) -> list[Update]:
        """A line that surely updates some weights updates the others that pass through it too."""
        updates = dict(self._updates)
        sure = {id(each.node.site) for each in updates.values() if each.sure}
        first = min((each.node.index for each in updates.values() if each.sure), default=end)
        for index, pairs in self._candidates.items():
            node, (old, _) = self._tape.nodes[index], pairs[0]
            alike = id(node.site) in sure and index < end
            unseen = first_slot(old) not in self._bits.get(old.nodes[0].index, {})
            if alike and index not in updates and (unseen or index > first):
                updates[index] = Update(node, old, sure=False)
        last: dict[tuple[int, int], Update] = {}
        for index in sorted(updates):
            key = first_slot(updates[index].old), updates[index].old.size
            if updates[index].sure or key not in last or not last[key].sure:
                last[key] = updates[index]
        return list(last.values())

    def _goes_forward_again(self, node: Node, parents: list[int]) -> bool:
        """Whether it uses new weights in the very way that the forward pass used the old."""
        if node.name not in PRODUCTS:
            return False
        for index in parents:
            if (update := self._updates.get(index)) and update.sure:
                first = self._first_use[update.old.nodes[0].index]
                others = [
                    self._depth_of(ref)
                    for ref in node.refs
                    if index not in (n.index for n in ref.nodes)
                ]
                if first.site is node.site and max(others, default=0) < self._depth[first.index]:
                    return True
        return False
