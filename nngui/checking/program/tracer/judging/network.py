"""One training step, laid out: its blocks of weights, and what depends on what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..recording.sites import Statement
from ..recording.tape import Array, Gather, Node, Ref, Tape, Whole, position_of
from .updates import PRODUCTS, Update, Updates, is_smooth


@dataclass(frozen=True, eq=False)
class Block:
    """Weights of one layer that one line updates: a matrix, a vector, or many single numbers."""

    updates: list[Update]
    layer: int
    old: Gather
    new: Gather
    bit: int
    """Its own, in the masks that say which blocks a node depends on."""

    @property
    def key(self) -> tuple[object, ...]:
        """It is the same in every pass."""
        node = self.updates[0].node
        return id(node.site), self.layer, self.updates[0].old.size

    @property
    def node(self) -> Node:
        """The first of its updates."""
        return self.updates[0].node


class Network:
    """The graph of one step. "Forward" and "backward" are left to whoever knows the cost."""

    def __init__(self, tape: Tape, updates: Updates) -> None:
        self.tape, self.updates = tape, updates
        self.nodes = [node for node in tape.nodes[: updates.end] if node.name]
        self.parents: dict[int, list[int]] = {}
        self.users: dict[int, list[Node]] = {}
        for node in self.nodes:
            self.parents[node.index] = parents = [n.index for ref in node.refs for n in ref.nodes]
            for index in parents:
                self.users.setdefault(index, []).append(node)
        self.blocks = self._grouped(self._real_updates())
        self.update_nodes: set[int] = set()
        for update in (each for block in self.blocks for each in block.updates):
            link: Update | None = update
            while link:
                self.update_nodes.add(link.node.index)
                link = link.before
        self.varies = self.descendants(self.weights)
        """The nodes that have to be worked out again for other weights."""
        self.late = self.descendants(self.update_nodes)
        """Those that use weights which have been updated already."""
        self.feeds_steps = self.ancestors(self.update_nodes)

    @cached_property
    def weights(self) -> dict[int, int]:
        """For each leaf that holds weights, the mask of its blocks."""
        masks: dict[int, int] = {}
        for block in self.blocks:
            for node in block.old.nodes:
                masks[node.index] = masks.get(node.index, 0) | block.bit
        return masks

    @cached_property
    def places_of_weights(self) -> dict[int, set[int]]:
        """For each site that reads weights, which of its operands they are."""
        places: dict[int, set[int]] = {}
        for node in (user for leaf in self.weights for user in self.users.get(leaf, ())):
            for at, each in enumerate(node.arguments):
                if isinstance(each, Ref) and each.nodes[0].index in self.weights:
                    places.setdefault(id(node.site), set()).add(at)
        return places

    @cached_property
    def depends(self) -> dict[int, int]:
        """For each node that changes smoothly with some blocks, their mask."""
        masks = dict(self.weights)
        shared = {index for index, mask in masks.items() if mask & (mask - 1)}
        for node in self.nodes:
            mask = 0
            for index in self.parents[node.index]:
                mask |= self._part_read(node, index) if index in shared else masks.get(index, 0)
            if mask and is_smooth(node):
                masks[node.index] = mask
        return masks

    def _part_read(self, node: Node, leaf: int) -> int:
        """The mask of those blocks of a shared leaf that a node reads."""
        slots = np.concatenate(
            [ref.slots().ravel() for ref in node.refs if leaf in (n.index for n in ref.nodes)]
        )
        own = (each for each in self.blocks if each.bit & self.weights[leaf])
        return sum(each.bit for each in own if np.isin(slots, each.old.slots()).any())

    @cached_property
    def sums(self) -> set[int]:
        """The nodes on the way to a layer's z: products with weights, and sums of such."""
        found: set[int] = set()
        for node in self.nodes:
            parents = self.parents[node.index]
            weighs = any(index in self.weights for index in parents)
            adds = node.name in ("add", "sum") and not found.isdisjoint(parents)
            if adds or (weighs and node.name in PRODUCTS | {"add", "sub"}):
                found.add(node.index)
        return found

    def mask_of(self, ref: object) -> int:
        mask = 0
        for node in ref.nodes if isinstance(ref, Ref) else ():
            mask |= self.depends.get(node.index, 0)
        return mask

    def ancestors(self, indices: Iterable[int], short_of: Iterable[int] = ()) -> set[int]:
        """With the nodes themselves. The search goes neither to nor beyond those `short_of`."""
        barred = set(short_of)
        seen = set(indices) - barred
        waiting = list(seen)
        while waiting:
            for parent in self.parents.get(waiting.pop(), ()):
                if parent not in seen and parent not in barred:
                    seen.add(parent)
                    waiting.append(parent)
        return seen

    def descendants(self, indices: Iterable[int]) -> set[int]:
        """With the nodes themselves."""
        seen = set(indices)
        waiting = list(seen)
        while waiting:
            for user in self.users.get(waiting.pop(), ()):
                if user.index not in seen:
                    seen.add(user.index)
                    waiting.append(user.index)
        return seen

    def first_user(self, ref: Ref) -> Node:
        """The first node to read any of these numbers."""
        users = self.users[ref.nodes[0].index]
        if isinstance(ref, Whole) or len(users) > 300:
            return users[0]
        slot = ref.slots().flat[0]
        return next(
            (n for n in users if any(np.any(each.slots() == slot) for each in n.refs)), users[0]
        )

    def _real_updates(self) -> list[Update]:
        """A doubtful one counts if what it changes goes forward, as a learning rate does not."""
        updates = self.updates.last
        sure = [each for each in updates if each.sure]
        feeding = self.ancestors(each.node.index for each in sure)
        first_sure = min(each.node.index for each in sure)
        own_steps = {each.node.index for each in updates}

        def goes_forward(update: Update) -> bool:
            user = self.first_user(update.old)
            if update.node.index in feeding and update.node.index < first_sure:
                return False  # It is a sum that starts from the bias.
            onward = self.users.get(user.index, ())
            return user.index in feeding and not any(each.index in own_steps for each in onward)

        return [each for each in updates if each.sure or goes_forward(each)]

    def _grouped(self, updates: list[Update]) -> list[Block]:
        leaves = {node.index for each in updates for node in each.old.nodes}
        layer_of = self._layers(leaves)
        groups: dict[tuple[int, int, int], list[Update]] = {}
        for each in updates:
            layer = layer_of.get(self.first_user(each.old).index, 1)
            groups.setdefault((layer, id(each.node.site), each.old.size), []).append(each)
        blocks: list[Block] = []
        for (layer, *_), group in sorted(groups.items(), key=lambda item: item[0][0]):
            old = np.concatenate([_spread_out(each.old, each.node) for each in group])
            new = np.concatenate([each.node.whole.slots().ravel() for each in group])
            # A matrix may be updated whole, and then its column of biases over again.
            arrays = {node for each in group for node in each.old.nodes if node.shape}
            later = [
                each.old.slots().ravel()
                for each in (updates if arrays else ())
                if each.node.index > group[-1].node.index and each.old.nodes[0] in arrays
            ]
            stays = ~np.isin(old, np.concatenate(later)) if later else np.ones(len(old), bool)
            for its_layer, part in self._parts(group, old, layer_of) or [(layer, stays)]:
                if (chosen := stays & part).any():
                    olds, news = (Gather(self.tape.nodes, each[chosen]) for each in (old, new))
                    blocks.append(Block(group, its_layer, olds, news, bit=1 << len(blocks)))
        return sorted(blocks, key=lambda each: each.layer)

    def _parts(
        self, group: list[Update], slots: Array, layer_of: dict[int, int]
    ) -> list[tuple[int, Array]]:
        """One vector may hold the weights of several layers. Gives each one's part of it."""
        leaf, layers = group[0].old.nodes[0], np.zeros(len(slots), int)
        for user in self.users[leaf.index][:50] if len(group) == 1 and leaf.shape else ():
            for ref in (each for each in user.refs if leaf in each.nodes and each.size < leaf.size):
                layers[(layers == 0) & np.isin(slots, ref.slots())] = layer_of.get(user.index, 1)
        found = np.unique(layers).tolist()
        return [(each, layers == each) for each in found] if len(found) > 1 and all(found) else []

    def behind(self, block: Block) -> set[int]:
        """The nodes that go into a block's update. Part of a vector has only part of its step."""
        nodes, ref = set[int](), block.new
        while len(ref.nodes) == 1 and ref.size < ref.nodes[0].size and len(nodes) < 20:
            node = ref.nodes[0]
            steps = [r for r in node.refs if r.size == node.size and r.nodes[0].name]
            if len(steps) != 1 or node.name not in ("add", "sub", "mul", "truediv"):
                break
            nodes.add(node.index)
            ref = Gather(self.tape.nodes, steps[0].slots().take(position_of(ref.slots())))
        return nodes | self.ancestors(node.index for node in ref.nodes)

    def _layers(self, weights: set[int]) -> dict[int, int]:
        """For each node, through how many layers of weights the inputs have come by then."""
        layers: dict[int, int] = {}
        for node in self.nodes:
            parents = self.parents[node.index]
            below = max(layers.get(index, 0) for index in parents)
            if not weights.isdisjoint(parents):
                below = below + 1 if node.name in PRODUCTS else max(below, 1)
            if below:
                layers[node.index] = below
        return layers

    # The user's names

    def name_of(self, index: int, before: int | None = None) -> str:
        """The first name that a node's value was given, in backticks, or nothing."""
        names = (each.target for each, _ in self.namings(index, before) if each.target)
        return next((f"`{name}`" for name in names if not name.startswith("(")), "")

    def namings(self, index: int, before: int | None = None) -> list[tuple[Statement, int]]:
        """The statements that assigned or returned a node's value, each with its time."""
        return [
            each for each in self._namings.get(index, ()) if before is None or each[1] <= before
        ]

    @cached_property
    def _namings(self) -> dict[int, list[tuple[Statement, int]]]:
        found: dict[int, list[tuple[Statement, int]]] = {}
        for statement, time, ref in self.tape.names:
            for node in ref.nodes[:50]:
                found.setdefault(node.index, []).append((statement, time))
        return found

    @cached_property
    def block_names(self) -> dict[Block, str]:
        """As the update spells it. Where one line updates several, as the forward pass does."""
        spelled = {}
        for block in self.blocks:
            site = block.node.site
            plain = site.statement.target and not site.statement.target.startswith("(")
            spelled[block] = site.statement.target if plain else (site.operands or ("weights",))[0]
        forward = {block: self._spelled_when_used(block) for block in self.blocks}
        updates, uses = Counter(spelled.values()), Counter(forward.values())
        for block, name in forward.items():
            if name and uses[name] == 1 and updates[spelled[block]] > 1:
                spelled[block] = name
        counts, names = Counter(spelled.values()), dict[Block, str]()
        layers = Counter((name, block.layer) for block, name in spelled.items())
        for block, name in spelled.items():
            size = f", size {block.old.size}" if layers[name, block.layer] > 1 else ""
            names[block] = f"{name} (layer {block.layer}{size})" if counts[name] > 1 else name
        return names

    def _spelled_when_used(self, block: Block) -> str:
        """Nothing for a block of many single numbers, since one of them does not name the rest."""
        user = self.first_user(block.old)
        for at, each in enumerate(user.arguments[:2] if len(block.updates) == 1 else ()):
            if isinstance(each, Ref) and each.nodes == block.old.nodes:
                return spelling_of(user, at).removesuffix(".T")
        return ""


def spelling_of(node: Node, at: int) -> str:
    """How the program spells one of a node's two operands, if that is known."""
    operands = node.site.operands[-2:]
    return operands[at] if len(operands) == 2 else ""


def _spread_out(old: Ref, new: Node) -> Array:
    """The old slots, one for each new number. A step of the wrong shape makes more of those."""
    slots = old.slots()
    return (slots if old.size == new.size else np.broadcast_to(slots, new.shape)).ravel()
