"""Mistakes that leave each gradient right in itself, or that a program can train in spite of."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..findings import Cause
from ..recording.tape import Gather, Node, Ref, Values
from .calculus import Calculator
from .evidence import Comparison, Evidence, Stage
from .fault import Fault
from .network import Block, Network
from .updates import MATRIX_PRODUCTS, PRODUCTS


def updated_too_soon(network: Network) -> Fault | None:
    """Weights that carry delta back after their own update."""
    for node in network.nodes:
        if node.index in network.feeds_steps and node.name in PRODUCTS:
            stale = [i for i in network.parents[node.index] if i in network.update_nodes]
            others = [i for i in network.parents[node.index] if i not in stale]
            if stale and any(index in network.depends for index in others):
                update = network.tape.nodes[stale[0]]
                name = update.site.statement.target or update.site.operands[0]
                text = (
                    f"delta is carried back through `{name}` after its update on "
                    f"{update.site.place.words(node.site.place)}. It has to go through the weights "
                    "that the forward pass used, so work out every delta before changing any."
                )
                return Fault(Cause.UPDATED_TOO_SOON, node.site.place, text)
    return None


def suspects_in(network: Network) -> list[tuple[Node, Ref]]:
    """Old numbers that a layer uses as weights or biases, and that no update changes."""
    updated = {slot for block in network.blocks for slot in block.old.slots().tolist()}
    updated |= {s for each in network.updates.every for s in each.old.slots().ravel().tolist()}
    found = []
    for node in network.nodes:
        if node.index in network.feeds_steps and node.index not in network.late:
            for ref in node.refs if node.name in PRODUCTS | {"add"} and len(node.refs) == 2 else ():
                if _looks_like_weights(network, node, ref):
                    slots = ref.slots().ravel()
                    if still := [slot for slot in slots.tolist() if slot not in updated]:
                        found.append((node, network.tape.ref(np.array(still))))
    return found[:200]


def _looks_like_weights(network: Network, node: Node, ref: Ref) -> bool:
    if any(each.name or each.born for each in ref.nodes) or ref.size > 2_000_000:
        return False
    if any(each.index in network.weights for each in ref.nodes):
        return node is network.first_user(ref)
    other = node.refs[node.refs[0] is ref]
    first_use = node is network.first_user(ref)
    weighs = other.nodes[0].index in network.weights
    if node.name == "add":
        only_added = all(each.name == "add" for each in network.users[ref.nodes[0].index][:50])
        return other.nodes[0].index in network.sums and (only_added or first_use)
    if weighs or not first_use:
        return False
    summed = any(user.name in ("add", "sum") for user in network.users.get(node.index, ()))
    if (
        node.name in MATRIX_PRODUCTS
    ):  # In a first layer, the inputs are the ones that are read again.
        mine, theirs = (len(network.users[each.nodes[0].index]) for each in (ref, other))
        inputs = other.nodes[0].index in network.varies or (mine, ref.size) < (theirs, other.size)
        return inputs and ref.size > 1
    in_layer = any(user.index in network.sums for user in network.users.get(node.index, ()))
    return not ref.shape and summed and in_layer and len(network.users[ref.nodes[0].index]) <= 2


def never_moves(evidence: Evidence, suspects: list[tuple[Node, Ref]]) -> Fault | None:
    network = evidence.network
    for (node, ref), slopes in zip(suspects, evidence.of_suspects):
        if node.index in evidence.cost.forward and np.abs(slopes).max() > 1e-9 * evidence.largest:
            at = next(i for i, each in enumerate(node.refs) if ref.nodes[0] in each.nodes)
            name = node.site.operands[at] if at < len(node.site.operands) else "a weight"
            kind = "bias" if node.name == "add" else "weight"
            part = "some of " if ref.nodes[0].index in network.weights else ""
            for statement, time, _ in network.tape.names:
                if statement.target == name and time > node.index and not statement.only_renames:
                    if not part and statement is not node.site.statement and node.shape:
                        text = f"`{name}` is replaced here, rather than moved by its gradient."
                        return Fault(Cause.STEP, statement.place, text)
            text = f"{part}`{name}` is used as a {kind}, but never moves. Give it an update too."
            return Fault(Cause.NEVER_MOVES, node.site.place, text)
    return None


class Steps:
    """What becomes of the gradients, once every one of them is known to be right."""

    def __init__(self, evidence: Evidence, comparisons: list[Comparison]) -> None:
        self._evidence, self._network = evidence, evidence.network
        self._nodes = evidence.network.tape.nodes
        self._right = {each.block: each.right for each in comparisons if each.right}
        self._nearest = {
            block: next(((s.ref, factor) for s, factor in right if s.ref), None)
            for block, right in self._right.items()
        }
        """For each block, the last numbers that are still in proportion to its gradient."""

    def fault(self, after_another_step: bool) -> Fault | None:
        leftovers = self._not_reset() if after_another_step else None
        return leftovers or self._meddled_with() or self._uphill() or self._out_of_scale()

    def _optimiser(self, block: Block) -> list[Node]:
        """The nodes between the gradients and a block's update."""
        gradients = [
            node.index
            for right in self._right.values()
            for stage, _ in right
            for node in (stage.ref.nodes if stage.ref else ())
        ]
        between = self._network.ancestors((n.index for n in block.new.nodes), short_of=gradients)
        return [self._nodes[index] for index in sorted(between) if self._nodes[index].name]

    def _is_plain(self, block: Block) -> bool:
        """The whole step is in proportion to the gradient."""
        return self._right[block][0][0].ref is None

    def _meddled_with(self) -> Fault | None:
        """An optimiser works from gradients. It has no use for activations, or for a constant."""
        network = self._network
        for block in (each for each in self._right if not self._is_plain(each)):
            own = {n.index for s, _ in self._right[block] for n in (s.ref.nodes if s.ref else ())}
            onward, nodes = network.descendants(own), self._optimiser(block)
            forward = {n.index for n in nodes} & self._evidence.cost.forward & network.varies
            tainted = network.descendants(i for i in forward if self._is_activation(i))
            for node in (each for each in nodes if each.index in onward):
                parents = network.parents[node.index]
                mixes = any(i in tainted and i not in onward for i in parents)
                shifts = node.name in ("add", "sub") and any(node.site.literal) and own & {*parents}
                if mixes or shifts:
                    name = network.block_names[block]
                    text = f"the gradient for `{name}` is right up to here, and is then changed."
                    return Fault(Cause.STEP, node.site.place, text, blocks=[block])
        return None

    def _is_activation(self, index: int) -> bool:
        return not self._network.sums.isdisjoint(self._network.ancestors([index]))

    def _not_reset(self) -> Fault | None:
        network = self._network
        for block, right in self._right.items():
            own = {n.index for stage, _ in right for n in (stage.ref.nodes if stage.ref else ())}
            for node in self._optimiser(block) if not self._is_plain(block) else ():
                if (
                    node.name == "add"
                    and node.index not in network.update_nodes
                    and node.site.stores_back
                ):
                    old = [r for r in node.refs if not r.nodes[0].name and not r.nodes[0].born]
                    kept = [r for r in old if np.any(r.read(network.tape.values))]
                    users = network.users[node.index]
                    damped = any(
                        u.site.statement.target == node.site.statement.target for u in users
                    )
                    if kept and own & {*network.parents[node.index]} and not damped:
                        return _left_over(node, block)
        return None

    def _direction(self, block: Block) -> float:
        """The share of the block's weights that go downhill, less the share that go up."""
        true = self._evidence.true[block][0]
        if self._is_plain(block):
            return -float(np.sign(self._right[block][0][1]))
        found = self._nearest[block]
        assert found is not None
        gradient, point = found[0], self._evidence.points[0]
        onward = self._network.descendants(node.index for node in gradient.nodes)
        behind = self._network.ancestors(node.index for node in block.new.nodes)
        between = sorted(onward & behind - {node.index for node in gradient.nodes})
        ends = []
        for size in (1e3, -1e3):
            values: Values = list(point)
            gradient.write(values, size * np.sign(gradient.read(point)))
            Calculator().replay((self._nodes[index] for index in between), values)
            ends.append(block.new.read(values))
        telling = np.abs(true) > 1e-3 * np.abs(true).max()
        return -float(np.mean(np.sign((ends[0] - ends[1]) * true)[telling])) if telling.any() else 1

    def _uphill(self) -> Fault | None:
        directions = {block: self._direction(block) for block in self._right}
        names = self._network.block_names
        if aimless := [block for block, each in directions.items() if not abs(each) > 0.95]:
            found = self._nearest[aimless[0]]
            user = self._network.users[found[0].nodes[0].index][0] if found else aimless[0].node
            text = (
                f"the gradient for `{names[aimless[0]]}` is right, but its step does not follow it."
            )
            return Fault(Cause.STEP, user.site.place, text, blocks=aimless)
        uphill = [block for block, each in directions.items() if each < 0]
        if not uphill:
            return None
        block = max(uphill, key=lambda each: each.layer)
        downhill = [each for each in directions if each not in uphill]
        node = self._sign_flip(block, downhill, several=len({id(b.node.site) for b in uphill}) > 1)
        whose = "every weight" if not downhill else f"`{names[block]}`"
        text = (
            f"a sign is wrong, so {whose} goes uphill and makes {self._evidence.cost.title} larger."
        )
        if node.site.place != block.node.site.place:
            text += f" It has to agree with the update on {block.node.site.place.words(node.site.place)}."
        return Fault(Cause.WRONG_SIGN, node.site.place, text, blocks=uphill)

    def _signs(self, block: Block) -> list[tuple[Node, float]]:
        """The true slopes on the way to a block's update, each with the sign that it has."""
        evidence, behind = self._evidence, self._network.ancestors([block.node.index])
        signs = {i: evidence.sign_of(self._nodes[i]) for i in sorted(behind)[-300:]}
        for stage, factor in self._right[block]:
            for node in stage.ref.nodes if stage.ref else ():
                if node.index in behind:
                    signs[node.index] = float(np.sign(factor))
        return [(self._nodes[i], sign) for i, sign in sorted(signs.items()) if sign]

    def _sign_flip(self, block: Block, downhill: list[Block], several: bool) -> Node:
        signs = self._signs(block)
        if not downhill:
            return signs[0][0] if signs and several else block.node
        shared = self._network.ancestors(n.index for each in downhill for n in each.new.nodes)
        usual = self._signs(downhill[-1])
        flips = [
            node
            for (_, before), (node, sign) in zip(signs, signs[1:])
            if sign != before and node.index not in shared
        ]
        same_as_others = bool(usual and signs) and usual[-1][1] == signs[-1][1]
        return flips[0] if flips and not same_as_others else block.node

    def _named(self, block: Block) -> list[tuple[Stage, float]]:
        return [
            (stage, abs(factor))
            for stage, factor in self._right[block]
            if stage.ref and self._network.name_of(stage.ref.nodes[0].index)
        ]

    def _rates(self, block: Block) -> frozenset[float]:
        """The constants by which the update scales the gradient."""
        network, statement = self._network, block.node.site.statement
        staged = [stage.ref for stage, _ in self._right[block] if stage.ref]
        inside = [
            ref for ref in staged if ref.nodes[0].site and ref.nodes[0].site.statement is statement
        ]
        named: list[Gather] = [stage.ref for stage, _ in self._named(block) if stage.ref]
        stop = [node.index for ref in (named or inside)[-1:] for node in ref.nodes]
        rates = set()
        for index in network.ancestors([block.node.index], {*stop, *self._evidence.cost.forward}):
            node = self._nodes[index]
            leaf = [node.value] if not node.name and index not in network.weights else []
            rates |= {each for each in (*leaf, *node.arguments) if isinstance(each, float)}
        return frozenset(rates)

    def _agree(self, a: Block, b: Block) -> bool:
        """Whether two gradients have one scale. Each layer may have a learning rate of its own."""
        plain = self._is_plain(a) and self._is_plain(b)
        if plain and _close(self._right[a][0][1], self._right[b][0][1]):
            return True
        if plain and self._rates(a) == self._rates(b):
            return False
        ours, theirs = self._named(a), self._named(b)
        if not plain and not (ours and theirs):
            return True
        if not plain:
            ours, theirs = self._right[a], self._right[b]
        return not (ours and theirs) or any(_close(x, y) for _, x in ours for _, y in theirs)

    def _out_of_scale(self) -> Fault | None:
        blocks = list(self._right)[-24:]
        friends = Counter(a for a in blocks for b in blocks if self._agree(a, b))
        usual = max(blocks, key=lambda each: (friends[each], each.layer, each.old.size))
        odd = [each for each in blocks if not self._agree(each, usual)]
        if not odd:
            return None
        block, names = max(odd, key=lambda each: each.layer), self._network.block_names
        ratio = abs(self._right[block][0][1] / self._right[usual][0][1])
        named = self._named(block)
        node = named[-1][0].ref.nodes[0] if named and named[-1][0].ref else block.node
        theirs = [factor for _, factor in self._named(usual)]
        if named and any(_close(named[-1][1], each) for each in theirs):
            node = next(
                (
                    s.ref.nodes[0]
                    for s, x in named[::-1]
                    if s.ref and not any(_close(x, y) for y in theirs)
                ),
                block.node,
            )
        if len(odd) > 1:
            node = self._first_shared(odd, usual) or node
        text = (
            f"the gradient for `{names[block]}` is {ratio:.4g} times as large as it should be, beside "
            f"that for `{names[usual]}`. Is one summed over the examples, and the other averaged?"
        )
        return Fault(Cause.SCALE, node.site.place, text, blocks=odd)

    def _first_shared(self, odd: list[Block], usual: Block) -> Node | None:
        """Several gradients are out of scale through one line, or through a delta that they share."""
        if len({id(each.node.site) for each in odd}) == 1:
            return None
        shared = set.intersection(*(self._network.ancestors([each.node.index]) for each in odd))
        own = sorted(shared - self._network.ancestors(node.index for node in usual.new.nodes))
        return next((self._nodes[i] for i in own if self._evidence.slope_of(self._nodes[i])), None)


def _close(a: float, b: float) -> bool:
    return abs(abs(a) - abs(b)) < 0.02 * abs(a)


def _left_over(node: Node, block: Block) -> Fault:
    name = node.site.statement.target
    text = f"`{name}` still holds the gradient of the step before. Set it to zero before each step."
    return Fault(Cause.NOT_RESET, node.site.place, text, blocks=[block])
