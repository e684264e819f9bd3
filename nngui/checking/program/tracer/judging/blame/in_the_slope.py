"""The slope with respect to an activation is right, and that before the activation is not."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile

import numpy as np

from ...findings import Cause, Place
from ...recording.operations import COMPARISONS
from ...recording.tape import Array, Node
from ..calculus import is_elementwise
from ..evidence import signature
from ..fault import Fault
from .marks import meaning_of
from .trail import Trail


def _sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


_Function = Callable[[Array], Array]
_ACTIVATIONS: dict[_Function, _Function] = {
    _sigmoid: lambda z: _sigmoid(z) * (1 - _sigmoid(z)),
    np.tanh: lambda z: 1 - np.tanh(z) ** 2,
    lambda z: np.maximum(z, 0): lambda z: z > 0,
}
"""The usual ones, each with its derivative. They only help to tell which line to blame."""
_USUAL_DERIVATIVES: tuple[_Function, ...] = (
    *_ACTIVATIONS.values(),
    lambda a: a * (1 - a),
    lambda a: 1 - a * a,
)


def fault_in_the_slope(trail: Trail, right: Node) -> Fault:
    return _Slope(trail, right).fault()


class _Slope:
    """The step from `right` to the layer's delta, which should multiply by g′(z)."""

    def __init__(self, trail: Trail, right: Node) -> None:
        self._trail, self._right, self._network = trail, right, trail.network
        self._forward, network = trail.evidence.cost.forward, trail.network
        activation = max(trail.evidence.slope_of(right))
        self._layer = trail.scene.layer_of(activation)
        z = max(network.ancestors([activation]) & network.sums, default=0)
        self._slope = f"g′({network.name_of(z).strip('`') or 'z'})"

    def fault(self) -> Fault:
        trail, first = self._trail, self._trail.chain[0]
        factors = [
            (user, node)
            for user in takewhile(self._stays_in_layer, trail.chain)
            if is_elementwise(user) and user is not trail.update
            for node in (ref.nodes[0] for ref in user.refs)
            if self._is_factor(node)
        ]
        if len(factors) == 1 and self._is_true_derivative(factors[0][1]) and self._is_rescaled():
            why = "Something that the forward pass did here, such as dropout's mask, is left out."
            return Fault(
                Cause.NO_SLOPE,
                self._right.site.place,
                f"this is not yet the slope that the next line needs. {why}",
            )
        bends = first.name in COMPARISONS or (
            is_elementwise(first) and first.name not in ("mul", "truediv", "add", "sub", "neg")
        )
        if bends and not any(user is first for user, _ in factors):
            why = f"What is done to it here is no multiplication by {self._slope}."
            return trail.fault(Cause.WRONG_SLOPE, first.site.place, why)
        if factors:
            line = factors[0][0].site.statement  # If part of the factor is made there, look there.
            return self._wrong_factor(*min(factors, key=lambda f: f[1].site.statement is not line))
        if delta := self._unused_delta():
            why = f"It should use {trail.mention(delta, first.site.place)}, with {self._slope}."
            return trail.fault(Cause.NO_SLOPE, first.site.place, why)
        if self._layer != trail.block.layer:
            why = f"It sends back a value that lacks its layer's factor {self._slope}."
            return trail.fault(Cause.NO_SLOPE, first.site.place, why)
        return self._left_out(first)

    def _stays_in_layer(self, node: Node) -> bool:
        return self._network.weights.keys().isdisjoint(self._network.parents[node.index])

    def _is_factor(self, node: Node) -> bool:
        """Whether it is meant as g′. The layer's input is not, nor is a weight or a rate."""
        network, scene = self._network, self._trail.scene
        if not node.name or node.index in scene.informed or node.index in network.late:
            return False
        behind = network.ancestors([node.index])
        if self._right.index in behind or network.sums.isdisjoint(behind & self._forward):
            return False
        return node.index not in self._forward or scene.layer_of(node.index) == self._layer

    def _unused_delta(self) -> Node | None:
        """The program may have the right delta, and have used the value before it by mistake."""
        trail, sums = self._trail, self._network.sums
        for index in sorted(self._network.descendants([self._right.index]))[:100]:
            meanings = trail.evidence.slope_of(node := trail.nodes[index])
            if any(i in sums and trail.scene.layer_of(i) == self._layer for i in meanings):
                return node
        return None

    def _left_out(self, user: Node) -> Fault:
        """A line that only passes the value on is the likeliest to have lost the factor."""
        trail, network, right = self._trail, self._network, self._right
        source = right  # As in `dZ = dA * 1`, the same slope may have had an earlier name.
        for parent in (trail.nodes[index] for index in network.parents[right.index]):
            same = trail.evidence.slope_of(parent) == trail.evidence.slope_of(right)
            source = parent if same and network.name_of(parent.index) else source
            for factor in (
                ref.nodes[0] for ref in right.refs if same and self._is_factor(ref.nodes[0])
            ):
                text = f"the factor that stands for {self._slope} here is the same everywhere."
                return Fault(Cause.WRONG_SLOPE, factor.site.place, text, trail.where_named(parent))
        namings = [each for each, _ in network.namings(right.index, user.index)]
        here = [each for each in namings if each.function == user.site.statement.function]
        own_line = here[0] if here and right.index not in self._forward else None
        line = trail.passed_on_by(right, user) or own_line or user.site.statement
        name, before = f"`{line.target}`" if line.target else "this", trail.where_named(source)
        if before == line.place:
            text = f"{name} is used as delta, but is still {meaning_of(trail.evidence, right)}."
        else:
            text = f"{name} is not the slope of {trail.evidence.cost.title}, "
            text += f"though {trail.mention(source, line.place)} is."
        text += f" A factor {self._slope} is missing."
        return Fault(Cause.NO_SLOPE, line.place, text, before)

    def _is_dropped_out(self) -> bool:
        """Whether the last right value is the slope of activations times a fixed array."""
        trail = self._trail
        scaled = (trail.nodes[index] for index in trail.evidence.slope_of(self._right))
        return any(
            ref.shape and ref.nodes[0].index not in self._network.varies
            for node in scaled
            if node.name == "mul"
            for ref in node.refs
        )

    def _wrong_factor(self, user: Node, factor: Node) -> Fault:
        """The mistake is in the line that uses the factor, or in the function that makes it."""
        trail = self._trail
        for handed, when in self._network.namings(factor.index, user.index)[-1:]:
            if handed.returns and handed.only_renames and when > self._right.index:
                return self._not_the_derivative(handed.place, user)
        if self._is_forward_value(factor) or factor.site.statement is user.site.statement:
            mask = ", or dropout's mask is left out" if self._is_dropped_out() else ""
            why = f"The factor {self._slope} is wrong{mask}."
            return trail.fault(Cause.WRONG_SLOPE, user.site.place, why)
        if not self._is_misapplied(factor):
            return self._not_the_derivative(factor.site.place, user)
        why = (
            f"The factor {self._slope} is another activation's derivative, or is taken at the "
            "wrong value: some formulas want z, and others want a = g(z)."
        )
        return trail.fault(Cause.SLOPE_OF_WRONG_VALUE, self._caller_of(factor, user), why)

    def _not_the_derivative(self, place: Place, user: Node) -> Fault:
        trail = self._trail
        wrong = (
            f"this is not {self._slope}, the derivative of the activation. Where it is used, on "
            f"{user.site.place.words(place)}, {trail.first_name()} is not a true slope"
        )
        fault = trail.fault(Cause.WRONG_SLOPE, place, "", wrong)
        return Fault(fault.cause, place, fault.text.strip(), fault.last_right)

    def _is_forward_value(self, node: Node) -> bool:
        """Whether it is one of the forward pass, or was worked out again on a line of its own."""
        values, nodes = self._trail.evidence.points[0], self._trail.nodes
        named_here = any(each.target for each, _ in self._network.namings(node.index)[:1])
        alike = (i for i in self._forward if nodes[i].name == node.name and named_here)
        own = signature(values[node.index])
        return node.index in self._forward or any(own == signature(values[i]) for i in alike)

    def _sources(self, factor: Node) -> set[int]:
        """The values of the forward pass that a factor is made from."""
        network = self._network
        own = network.ancestors([factor.index], short_of=self._forward)
        parents = {parent for index in own for parent in network.parents.get(index, ())}
        return parents & self._forward & network.varies

    def _is_misapplied(self, factor: Node) -> bool:
        """Whether the function that makes it is sound, and is called in the wrong way."""
        network, trail = self._network, self._trail
        calls = [node for node in network.nodes if node.site is factor.site][:50]
        users = {node: network.users.get(node.index, [node])[0] for node in calls}
        others = (node for node in calls if node is not factor)
        if any(
            node.index in trail.scene.sound or self._is_true_derivative(node) for node in others
        ):
            return True
        if not self._is_usual_derivative(factor) or self._leaves_a_value_unused(factor):
            return False
        # If every line calls it with the same kind of value, one change to it mends them all.
        lines = {self._caller_of(node, users[node]) for node in calls}
        on_z = {network.sums.isdisjoint(self._sources(node)) for node in calls}
        own_layer = {trail.scene.layer_of(i) for i in self._sources(factor)} == {self._layer}
        return len(lines) < 2 or len(on_z) > 1 or not own_layer

    def _is_rescaled(self) -> bool:
        """Whether the right value is only an earlier one times a constant."""
        meanings = self._trail.evidence.slope_of(self._right)
        parents = (self._trail.nodes[i] for i in self._network.parents[self._right.index])
        return any(self._trail.evidence.slope_of(each) == meanings for each in parents)

    def _equals(self, index: int, function: _Function, source: int) -> bool:
        made, given = (
            np.array([np.ravel(at[i]) for at in self._trail.evidence.points], float)
            for i in (index, source)
        )
        return made.shape == given.shape and np.allclose(np.sort(function(given)), np.sort(made))

    def _is_usual_derivative(self, factor: Node) -> bool:
        sources = self._sources(factor)
        return any(self._equals(factor.index, f, i) for i in sources for f in _USUAL_DERIVATIVES)

    def _is_true_derivative(self, factor: Node) -> bool:
        """Whether it is g′(z) for the very g that the forward pass applied to that z."""
        network = self._network
        z = max(network.ancestors(self._sources(factor)) & network.sums, default=0)
        after = sorted(network.descendants([z]) & self._forward)[:12] if z else []
        return any(
            self._equals(factor.index, derivative, z) and any(self._equals(a, g, z) for a in after)
            for g, derivative in (_ACTIVATIONS.items() if z else ())
        )

    def _leaves_a_value_unused(self, factor: Node) -> bool:
        function = factor.site.statement.function
        before = self._trail.nodes[max(0, factor.index - 12) : factor.index]
        own = (node for node in before if node.name and node.site.statement.function == function)
        return any(node.index not in self._network.users for node in own)

    def _caller_of(self, factor: Node, user: Node) -> Place:
        function = user.site.statement.function
        namings = self._network.namings(factor.index, user.index)
        return next((s.place for s, _ in namings if s.function == function), user.site.place)
