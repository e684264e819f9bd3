"""Where a wrong gradient first goes wrong.

Each value of a backward pass is the slope of the cost with respect to some value of the forward
pass, or is on its way to being one. So the fault lies just after the last value that is.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from ..findings import Cause, Place
from ..recording.sites import Statement
from ..recording.tape import Node, Ref
from .calculus import is_elementwise
from .evidence import Comparison, Evidence
from .fault import Fault
from .marks import meaning_of
from .network import Block

_MOST_TRIED = 400


def _sigmoid(z: object) -> object:
    return 1 / (1 + np.exp(np.negative(z)))


_DERIVATIVES = (
    lambda x: x * (1 - x),
    lambda x: _sigmoid(x) * (1 - _sigmoid(x)),
    lambda x: 1 - x * x,
    lambda x: 1 - np.tanh(x) ** 2,
    lambda x: x > 0,
)


class Blame:
    """The search for the line, once some blocks are known to be wrong."""

    def __init__(
        self, evidence: Evidence, comparisons: list[Comparison], errors: Iterable[Node]
    ) -> None:
        """`errors` are the nodes that compare outputs with targets."""
        self._errors = list(errors)
        self._evidence, self._network, self._cost = evidence, evidence.network, evidence.cost
        self._nodes, self._comparisons = evidence.network.tape.nodes, comparisons
        self._informed = evidence.network.descendants(node.index for node in self._errors)
        """What has met the targets. With a target of 1, a factor 1 - a could pass for the error."""
        self._sound = self._network.ancestors(
            node.index for each in comparisons if each.right for node in each.block.new.nodes
        )
        """What goes into the blocks that are right."""
        self._wrong = [each for each in comparisons if each.wrong]

    def fault(self) -> Fault:
        """That of the wrong block nearest the output, since the others may only follow from it."""
        top = max(each.block.layer for each in self._wrong)
        tops = [each for each in self._wrong if each.block.layer == top]
        found = [self._trace(each) for each in tops[:8]]
        return min(found, key=lambda each: each[0])[1]

    def _worst_update(self, comparison: Comparison) -> Node:
        block, (stage, factor, _) = comparison.block, comparison.nearest
        true = self._evidence.true[block]
        ratios = (stage.numbers * true).sum(axis=0) / np.square(true).sum(axis=0).clip(1e-300)
        own_fit = np.abs(stage.numbers - ratios * true).sum(axis=0)
        off = (
            own_fit
            if own_fit.max() > 1e-3 * np.abs(stage.numbers).max()
            else np.abs(stage.numbers - factor * true).sum(axis=0)
        )
        return block.updates[int(off.argmax()) // block.node.size].node

    def _trace(self, comparison: Comparison) -> tuple[int, Fault]:
        """The fault behind one block, and its place on the tape."""
        block, update = comparison.block, self._worst_update(comparison)
        network, evidence = self._network, self._evidence
        behind = network.ancestors([update.index]) - network.weights.keys()
        right = self._last_right(block, update, behind)
        if right is None:
            return self._at_the_output(block, behind, update)
        onward = network.descendants([right.index]) & behind - {right.index} - self._sound
        chain = [self._nodes[index] for index in sorted(onward)]
        wrong = next((node for node in chain if network.namings(node.index)), update)
        meanings = evidence.slope_of(right)
        by_entry = meanings == [right.index] and right not in self._errors
        if by_entry or any(i in network.sums and self._at(i, block) for i in meanings):
            return chain[0].index, self._after_delta(right, chain, block, update)
        if not network.sums.isdisjoint(meanings):
            return chain[0].index, self._in_sending_back(right, chain, wrong, block)
        return chain[0].index, self._in_the_slope(right, chain, wrong, block)

    def _last_right(self, block: Block, update: Node, behind: set[int]) -> Node | None:
        """The latest true slope behind an update, of something that its weight has a part in."""
        old = next(each.old for each in block.updates if each.node is update)
        affected = self._network.descendants(node.index for node in old.nodes)
        informed = self._informed & behind or behind
        nodes = [self._nodes[i] for i in sorted(informed, reverse=True) if self._nodes[i].name]
        del nodes[_MOST_TRIED:]
        # A delta times the learning rate is a slope too, but the line before says more.
        nodes.sort(key=lambda node: self._in_update(node, block) and self._only_scales(node))
        return next((n for n in nodes if not affected.isdisjoint(self._evidence.slope_of(n))), None)

    def _at(self, index: int, block: Block) -> bool:
        """Whether a forward node belongs to that block's layer."""
        mask, blocks = self._network.depends.get(index, 0), self._network.blocks
        return max((each.layer for each in blocks if each.bit & mask), default=0) == block.layer

    # The four places where it can go wrong

    def _at_the_output(self, block: Block, behind: set[int], update: Node) -> tuple[int, Fault]:
        """No value behind this step is right, so it never took up the error properly."""
        network = self._network
        own = [
            self._nodes[i]
            for i in sorted(behind - self._cost.forward)
            if self._nodes[i].name and i in network.varies
        ]
        others_right = any(each.right for each in self._comparisons)
        if others_right:
            own = [node for node in own if node.index not in self._sound]
        targets = [node for node in own if self._reads_target(node) and not others_right]
        node = (targets or own or [update])[0]
        name = self._name(node, update)
        if not any(np.any(at[update.index] - each) for at, each in self._old_values(block, update)):
            text = f"the step of `{network.block_names[block]}` is zero, whatever the error."
            return node.index, Fault(Cause.ZERO, self._zero_source(update), text)
        if others_right:
            text = f"{name} does not come from the delta of its layer, so it is not the gradient."
            return node.index, Fault(Cause.PRODUCT, node.site.place, text)
        text = f"{name} is not the slope of {self._cost.title} with respect to the outputs."
        return node.index, Fault(Cause.OUTPUT_ERROR, node.site.place, text)

    def _after_delta(self, right: Node, chain: list[Node], block: Block, update: Node) -> Fault:
        """The layer's delta is right, and its gradient is not."""
        network, culprit = self._network, chain[0]
        penalty = [n for n in chain[1:] if n.name in ("add", "sub") and n is not update]
        name, weights = self._name(culprit, update), network.block_names[block]
        lead = f"{name} is not the gradient for `{weights}`, though {self._right_words(right, culprit)}"
        if self._evidence.has_penalty and self._is_right_but_for_penalty(block):
            place = (penalty[0] if penalty else culprit).site.place
            cause = "The penalty in the cost and its term in the gradient do not agree."
            return Fault(Cause.PENALTY, place, f"{lead} {cause}", self._where_named(right))
        if network.first_user(block.updates[0].old).name in ("add", "sub"):
            cause = "A bias's gradient is its own unit's delta, summed over the examples."
        else:
            cause = "A weight's gradient is its unit's delta times the input that it weighs."
        place = culprit.site.place
        if all(self._in_update(node, block) and self._only_scales(node) for node in chain[:-1]):
            namings = [
                each for each, _ in network.namings(right.index, culprit.index) if each.target
            ]
            if len(namings) > 1:
                place = namings[-1].place  # It was stored as the gradient there.
        return Fault(Cause.PRODUCT, place, f"{lead} {cause}", self._where_named(right))

    def _in_sending_back(self, right: Node, chain: list[Node], wrong: Node, block: Block) -> Fault:
        """The delta of a layer above is right, and it has not reached this one."""
        lead = self._lead(wrong, right, chain[0])
        cause = (
            "Delta goes back through the transpose of the forward weights, and then times g′(z)."
        )
        place = chain[0].site.place
        return Fault(Cause.SENT_BACK, place, f"{lead} {cause}", self._where_named(right))

    def _in_the_slope(self, right: Node, chain: list[Node], wrong: Node, block: Block) -> Fault:
        """The slope with respect to an activation is right, and that before the activation is not."""
        network = self._network
        activation = max(self._evidence.slope_of(right))
        z = max((i for i in network.ancestors([activation]) if i in network.sums), default=None)
        slope = f"g′({(z and network.name_of(z)) or 'z'})".replace("`", "")
        last_right, same_layer = self._where_named(right), self._layer_mask(activation)
        factors = [
            (node, ref)
            for node in takewhile(self._stays_in_layer, chain)
            if is_elementwise(node) and node.index not in network.update_nodes
            for ref in node.refs
            if self._is_factor(ref, right, node, same_layer)
        ]
        if not factors and not self._at(activation, block):
            cause = f"It sends back a value that lacks its layer's factor {slope}."
            lead = self._lead(wrong, right, chain[0])
            return Fault(Cause.NO_SLOPE, chain[0].site.place, f"{lead} {cause}", last_right)
        if not factors:
            return self._slope_left_out(right, chain[0], slope)
        factors_in = factors[0][0].site.statement
        factors.sort(key=lambda each: each[1].nodes[0].site.statement is not factors_in)
        (node, ref), lead = factors[0], self._lead(wrong, right, chain[0])
        factor = ref.nodes[0]
        handed, when = (network.namings(factor.index, node.index) or [(None, 0)])[-1]
        if handed and handed.returns and handed.only_renames and when > right.index >= factor.index:
            text = f"this is not {slope}, the derivative of the activation, so {lead}"
            return Fault(Cause.WRONG_SLOPE, handed.place, text, last_right)
        if factor.index in self._cost.forward or factor.site.statement is node.site.statement:
            cause = f"The factor {slope} is wrong."
            return Fault(Cause.WRONG_SLOPE, node.site.place, f"{lead} {cause}", last_right)
        if self._is_usual_derivative(factor) or self._is_right_elsewhere(factor, node):
            cause = f"The factor {slope} is the derivative of another activation, or is taken at "
            cause += "the wrong value: some formulas want z, and others want a = g(z)."
            place = self._caller_of(factor, node)
            return Fault(Cause.SLOPE_OF_WRONG_VALUE, place, f"{lead} {cause}", last_right)
        used = node.site.place.words(factor.site.place)
        text = (
            f"this is not {slope}, the derivative of the activation. Where it is used, on {used}, "
        )
        return Fault(Cause.WRONG_SLOPE, factor.site.place, text + lead, last_right)

    def _slope_left_out(self, right: Node, user: Node, slope: str) -> Fault:
        """A line that only passes the value on is the likeliest to have lost the factor."""
        network, cause = self._network, f"A factor {slope} is missing."
        source = right  # As in `dZ = dA * 1`, the same slope may have had an earlier name.
        for parent in (self._nodes[index] for index in network.parents[right.index]):
            if self._evidence.slope_of(parent) == self._evidence.slope_of(right):
                source = parent if network.name_of(parent.index) else source
        namings = [each for each, _ in network.namings(right.index, user.index)]
        here = [each for each in namings if each.function == user.site.statement.function]
        own_line = here[0] if here and right.index not in self._cost.forward else None
        culprit = self._passing_on(right, user) or own_line or user.site.statement
        name, before = (
            f"`{culprit.target}`" if culprit.target else "this",
            self._where_named(source),
        )
        if before == culprit.place:
            text = f"{name} is used as the layer's delta, but is still {self._meaning(right)}."
            return Fault(Cause.NO_SLOPE, culprit.place, f"{text} {cause}", before)
        text = (
            f"{name} is not the slope of {self._cost.title}, though "
            f"{network.name_of(source.index) or 'the value'} on {before.words(culprit.place)} is."
        )
        return Fault(Cause.NO_SLOPE, culprit.place, f"{text} {cause}", before)

    # Looking closer

    def _passing_on(self, right: Node, user: Node) -> Statement | None:
        """The last line that hands a value on unchanged, other than by returning what it made."""
        made_in = right.site.statement.function
        renames = [
            each
            for each, _ in self._network.namings(right.index, user.index)
            if each.only_renames and not (each.returns and each.function == made_in)
        ]
        return renames[-1] if renames else None

    def _stays_in_layer(self, node: Node) -> bool:
        weighs = not self._network.weights.keys().isdisjoint(self._network.parents[node.index])
        return not weighs or node.index in self._network.update_nodes

    def _only_scales(self, node: Node) -> bool:
        moving = [ref for ref in node.refs if ref.nodes[0].index in self._network.varies]
        fixed = [ref for ref in node.refs if ref not in moving]
        is_input = any(ref.nodes[0].index in self._cost.forward for ref in fixed)
        return node.name in ("mul", "truediv", "neg") and len(moving) == 1 and not is_input

    def _in_update(self, node: Node, block: Block) -> bool:
        return node.site.statement is block.node.site.statement

    def _layer_mask(self, index: int) -> int:
        """The blocks of the last layer that a forward node depends on."""
        blocks = [each for each in self._network.blocks if each.bit & self._network.depends[index]]
        return sum(each.bit for each in blocks if each.layer == blocks[-1].layer)

    def _is_factor(self, ref: Ref, right: Node, user: Node, layer: int) -> bool:
        """Whether it is meant as g′. The layer's input is not, and neither is a weight or a rate."""
        network, node = self._network, ref.nodes[0]
        if node.index not in network.varies or not node.name:
            return False
        behind = network.ancestors([node.index])
        if right.index in behind or node.index in network.late or node.index in self._informed:
            return False
        made_for_it = node.index not in self._cost.forward
        return made_for_it or any(network.weights.get(index, 0) & layer for index in behind)

    def _is_usual_derivative(self, factor: Node) -> bool:
        own = self._network.ancestors([factor.index], short_of=self._cost.forward)
        sources = {p for i in own for p in self._network.parents.get(i, ())} & self._cost.forward
        for source in sources & self._network.varies:
            x, made = (
                np.array([np.ravel(at[i]) for at in self._evidence.points], float)
                for i in (source, factor.index)
            )
            if x.shape == made.shape:
                if any(np.allclose(np.sort(each(x)), np.sort(made)) for each in _DERIVATIVES):
                    return True
        return False

    def _is_right_elsewhere(self, factor: Node, user: Node) -> bool:
        same_line = (n for n in self._network.nodes if n.site is factor.site and n is not factor)
        users = [u for n in list(same_line)[:50] for u in self._network.users.get(n.index, ())]
        return any(self._evidence.slope_of(each) for each in users)

    def _caller_of(self, factor: Node, user: Node) -> Place:
        function = user.site.statement.function
        namings = self._network.namings(factor.index, user.index)
        return next(
            (each.place for each, _ in namings if each.function == function), user.site.place
        )

    def _is_right_but_for_penalty(self, block: Block) -> bool:
        """What is left over is in proportion to the weights themselves."""
        comparison = next(each for each in self._wrong if each.block is block)
        weights = np.array([block.old.read(at) for at in self._evidence.points]).ravel()
        both = np.column_stack([self._evidence.true[block].ravel(), weights, np.sign(weights)])
        claimed = comparison.nearest[0].numbers.ravel()
        left_over = claimed - both @ np.linalg.lstsq(both, claimed, rcond=None)[0]
        return bool(np.linalg.norm(left_over) < 1e-3 * np.linalg.norm(claimed))

    def _reads_target(self, node: Node) -> bool:
        """A target is read by the cost, and is neither an input nor a constant."""
        network = self._network
        if node in self._errors:
            return True
        fixed = [n for ref in node.refs for n in ref.nodes[:1] if n.index not in network.varies]
        whole_numbers = not any(node.site.literal) and len(node.refs) < len(node.arguments[:2])
        return (whole_numbers and node.name in ("add", "sub")) or any(
            not each.born and not any(u.index in network.sums for u in network.users[each.index])
            for each in fixed
            if each.size == node.size
        )

    def _old_values(self, block: Block, update: Node) -> list[tuple[list[object], object]]:
        old = next(each.old for each in block.updates if each.node is update)
        return [(at, np.resize(old.read(at), update.shape)) for at in self._evidence.points]

    def _zero_source(self, update: Node) -> Place:
        """The first line to use zeros that were made during the pass."""
        behind = [self._nodes[i] for i in sorted(self._network.ancestors([update.index]))]
        zeros = [n for n in behind if n.born and n.index and not np.any(n.value)]
        named = [s.place for n in zeros[-1:] for s, _ in self._network.namings(n.index)]
        return named[0] if named else update.site.place

    # Words

    def _name(self, node: Node, last: Node) -> str:
        """That of the value, or of the first named one that it goes into."""
        onward = self._network.descendants([node.index]) & self._network.ancestors([last.index])
        names = (self._network.name_of(index) for index in sorted(onward - {last.index}))
        return next(filter(None, names), "the step")

    def _where_named(self, node: Node) -> Place:
        namings: list[tuple[Statement, int]] = self._network.namings(node.index)
        return next((each.place for each, _ in namings if each.target), node.site.place)

    def _right_words(self, right: Node, beside: Node) -> str:
        name = self._network.name_of(right.index) or "the value"
        return f"{name} on {self._where_named(right).words(beside.site.place)} is right."

    def _lead(self, wrong: Node, right: Node, beside: Node) -> str:
        name = self._network.name_of(wrong.index) or "what it works out"
        where = self._where_named(right).words(beside.site.place)
        before = self._network.name_of(right.index) or "the value"
        return f"{name} is not the slope of {self._cost.title}, though {before} on {where} is."

    def _meaning(self, right: Node) -> str:
        return meaning_of(self._evidence, right)
