"""From a right gradient to its step: downhill, in scale with the others, and nothing added."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..findings import Cause
from ..recording.tape import Node, Ref, Values
from .calculus import Calculator, is_elementwise
from .evidence import Comparison, Evidence, Stage
from .fault import Fault
from .network import Block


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

    def fault(self) -> Fault | None:
        return self._meddled_with() or self._uphill() or self._no_decay() or self._out_of_scale()

    def _optimiser(self, block: Block) -> list[Node]:
        """The nodes between the gradients and a block's update."""
        gradients = [
            node.index
            for right in self._right.values()
            for stage, _ in right
            for node in _nodes_of(stage)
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
            own = {n.index for s, _ in self._right[block] for n in _nodes_of(s)}
            onward, nodes = network.descendants(own), self._optimiser(block)
            forward = {n.index for n in nodes} & self._evidence.cost.forward & network.varies
            tainted = network.descendants(i for i in forward if self._is_activation(i))
            for node in (each for each in nodes if each.index in onward):
                parents = network.parents[node.index]
                mixes = any(i in tainted and i not in onward for i in parents)
                shifts = node.name in ("add", "sub") and any(node.site.literal) and own & {*parents}
                if mixes or shifts or self._adds_other_weights(node, block):
                    name = network.block_names[block]
                    text = f"the gradient for `{name}` is right up to here, and is then changed."
                    return Fault(Cause.STEP, node.site.place, text, blocks=[block])
        return None

    def _adds_other_weights(self, node: Node, block: Block) -> bool:
        """As in `dW1 + decay * W2`. A weight's penalty has only that weight in its slope."""
        network = self._network
        for index in network.parents[node.index] if node.name in ("add", "sub") else ():
            while self._nodes[index].name in ("mul", "truediv"):
                varying = network.varies.intersection(network.parents[index])
                if len(varying) != 1:
                    break
                (index,) = varying
            if index in network.weights and not network.weights[index] & block.bit:
                return True
        return False

    def _is_activation(self, index: int) -> bool:
        return not self._network.sums.isdisjoint(self._network.ancestors([index]))

    def _no_decay(self) -> Fault | None:
        """Whatever a step adds because of a weight itself has to pull that weight towards zero."""
        network = self._network
        for block in self._right:
            own = {node.index for node in block.old.nodes}
            behind = network.ancestors(node.index for node in block.new.nodes)
            users = {user.index for index in own for user in network.users[index]}
            terms = sorted(
                index
                for index in users & behind - self._evidence.cost.forward - network.update_nodes
                if network.varies.intersection(network.parents[index]) <= own
            )
            nodes = [self._nodes[i] for i in sorted(network.descendants(terms) & behind)]
            if nodes and all(map(is_elementwise, nodes)) and (text := self._pull(block, nodes)):
                text += " A penalty's gradient is λ × w."
                return Fault(Cause.PENALTY, self._nodes[terms[0]].site.place, text, blocks=[block])
        return None

    def _pull(self, block: Block, nodes: list[Node]) -> str:
        """What is wrong with the way in which those nodes make the step depend on the weight."""

        def step_at(weight: float) -> float:
            values = list(self._evidence.points[0])
            block.old.write(values, np.full(block.old.size, weight))
            return float(np.median(block.new.read(Calculator().replay(nodes, values)) - weight))

        def bends(node: Node) -> bool:
            divides = node.name == "truediv" and bool(self._network.mask_of(node.arguments[1]))
            return divides or node.name in ("sqrt", "clip", "maximum", "minimum", "where")

        away = f"this term pushes `{self._network.block_names[block]}` away from zero."
        if any(map(bends, nodes)):  # Behind Adam or clipping, only a huge weight can tell.
            return away if step_at(1e7) - step_at(-1e7) > 1e-6 else ""
        below, near, above = (step_at(each) - step_at(0) for each in (-100, 1, 100))
        if max(above, -below) > 1e-9:
            return away
        if abs(above - 100 * near) > 0.1 * abs(above) + 1e-9 and self._is_squared(block):
            return "the cost's penalty is on the weights' squares."
        return ""

    def _is_squared(self, block: Block) -> bool:
        """Whether a cost that is worked out after the update has the squares of its weights."""
        later = self._nodes[block.node.index :]
        return any(
            n.name in ("square", "pow") and n.refs[0].nodes == block.new.nodes for n in later
        )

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
            text = f"the step of `{names[aimless[0]]}` does not follow its gradient."
            return Fault(Cause.STEP, user.site.place, text, blocks=aimless)
        uphill = [block for block, each in directions.items() if each < 0]
        if not uphill:
            return None
        block = max(uphill, key=lambda each: each.layer)
        downhill = [each for each in directions if each not in uphill]
        node = self._sign_flip(block, downhill, several=len({id(b.node.site) for b in uphill}) > 1)
        whose = "every weight" if not downhill else f"`{names[block]}`"
        text = f"a sign is wrong, so {whose} goes uphill on {self._evidence.cost.title}."
        if node.site.place != block.node.site.place:
            update = block.node.site.place.words(node.site.place)
            text += f" It has to agree with the update on {update}."
        return Fault(Cause.WRONG_SIGN, node.site.place, text, blocks=uphill)

    def _signs(self, block: Block) -> list[tuple[Node, float]]:
        """The true slopes on the way to a block's update, each with the sign that it has."""
        evidence, behind = self._evidence, self._network.ancestors([block.node.index])
        signs = {i: evidence.sign_of(self._nodes[i]) for i in sorted(behind)[-300:]}
        for stage, factor in self._right[block]:
            for node in _nodes_of(stage):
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
        flips += [node for node, _ in signs if node.index not in shared]
        return flips[0] if flips and not same_as_others else block.node

    def _named(self, block: Block) -> list[tuple[Stage, float]]:
        """The stages that have names. A delta that is yet to meet its input is not one."""
        behind = self._network.ancestors([block.node.index])
        found: list[tuple[Stage, float]] = []
        for stage, factor in self._right[block]:
            for node in [each for each in _nodes_of(stage) if each.index in behind][:1]:
                if any(
                    self._weighs_input(each)
                    for each in self._network.users[node.index]
                    if each.index in behind and each.name == "mul" and not node.shape
                ):
                    return found
                found += [(stage, abs(factor))] * bool(self._network.name_of(node.index))
        return found

    def _weighs_input(self, product: Node) -> bool:
        """Whether it, or the product that it goes into, has an input of the network as a factor."""
        onward = [user for user in self._network.users.get(product.index, ()) if user.name == "mul"]
        return any(
            each.nodes[0].index in self._evidence.cost.forward
            if isinstance(each, Ref)
            else not literal
            for node in (product, *onward[:1])
            for each, literal in zip(node.arguments, node.site.literal)
        )

    def _rates(self, block: Block) -> frozenset[float]:
        """The constants by which the update scales the gradient."""
        network, statement = self._network, block.node.site.statement
        stop = {node.index for stage, _ in self._named(block)[-1:] for node in _nodes_of(stage)}
        if not stop:  # The gradient is worked out in the update's own line.
            behind = (
                self._nodes[i] for i in network.ancestors([block.node.index]) & network.varies
            )
            stop = {
                each.index for each in behind if each.name and each.site.statement is not statement
            }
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
        if not (ours and theirs):
            ours, theirs = self._right[a], self._right[b]
            if plain:
                return True
        return any(_close(x, y) for _, x in ours for _, y in theirs)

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
        made = (
            node for stage, _ in (named or self._right[block])[::-1] for node in _nodes_of(stage)
        )
        own = self._network.ancestors([block.node.index]) - self._evidence.cost.forward
        node = next(
            (
                each
                for each in made
                if each.index in own and (named or each.name in ("sum", "mean", "dot"))
            ),
            block.node,
        )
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
            f"the gradient for `{names[block]}` is out by a factor of {ratio:.4g} beside "
            f"that for `{names[usual]}`. Is one summed over the examples, and the other averaged?"
        )
        return Fault(Cause.SCALE, node.site.place, text, blocks=odd)

    def _first_shared(self, odd: list[Block], usual: Block) -> Node | None:
        """Several gradients may be out of scale through a delta that they share."""
        if len({id(each.node.site) for each in odd}) == 1:
            return None
        shared = set.intersection(*(self._network.ancestors([each.node.index]) for each in odd))
        own = sorted(shared - self._network.ancestors(node.index for node in usual.new.nodes))
        return next((self._nodes[i] for i in own if self._evidence.slope_of(self._nodes[i])), None)


def _close(a: float, b: float) -> bool:
    return abs(abs(a) - abs(b)) < 0.02 * abs(a)


def _nodes_of(stage: Stage) -> tuple[Node, ...]:
    return stage.ref.nodes if stage.ref else ()
