"""The way from the last right value to a wrong update."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...findings import Cause, Place
from ...recording.sites import Statement
from ...recording.tape import Node, owner_of
from ..evidence import Comparison, Evidence
from ..fault import Fault

_MOST_TRIED = 400


class Scene:
    """What is known of a step in which some blocks are wrong."""

    def __init__(
        self, evidence: Evidence, comparisons: list[Comparison], errors: Iterable[Node]
    ) -> None:
        self.evidence, self.network, self.errors = evidence, evidence.network, list(errors)
        self.right_blocks = [each.block for each in comparisons if each.right]
        self.informed = self.network.descendants(node.index for node in self.errors)
        """What has met the targets. With a target of 1, a factor 1 - a could pass for an error."""
        self.sound = set[int]().union(*map(self.network.behind, self.right_blocks))
        """What goes into the blocks that are right."""

    def layer_of(self, index: int) -> int:
        """The last layer whose weights a forward node depends on."""
        mask = self.network.depends.get(index, 0)
        return max((each.layer for each in self.network.blocks if each.bit & mask), default=0)


class Trail:
    """It leads to the worst update of one wrong block."""

    def __init__(self, scene: Scene, comparison: Comparison) -> None:
        self.scene, self.comparison, self.block = scene, comparison, comparison.block
        self.evidence, self.network = scene.evidence, scene.network
        self.nodes = self.network.tape.nodes
        self.update = self._worst_update()
        self.old = next(each.old for each in self.block.updates if each.node is self.update)
        behind = self.network.ancestors([self.update.index]) & self.network.behind(self.block)
        self.behind = behind - self.network.weights.keys()
        self.right = self._last_right()
        if self.right:
            onward = self.network.descendants([self.right.index]) - {self.right.index}
        else:
            onward = self.network.varies - self.evidence.cost.forward
        onward = (onward & self.behind) - scene.sound
        self.chain = [self.nodes[i] for i in sorted(onward) if self.nodes[i].name] or [self.update]
        """The nodes after the last right one that go into the update, and into no right one."""

    def _worst_update(self) -> Node:
        """Best is one that is wrong in itself. Failing that, one that is out of scale."""
        (stage, factor, _), true = self.comparison.nearest, self.evidence.true[self.block]
        ratios = (stage.numbers * true).sum(axis=0) / np.square(true).sum(axis=0).clip(1e-300)
        off = np.abs(stage.numbers - ratios * true).sum(axis=0)
        if not off.max() > 1e-3 * np.abs(stage.numbers).max():
            off = np.abs(stage.numbers - factor * true).sum(axis=0)
        return self.nodes[owner_of(self.block.new.slots()[off.argmax()])]

    def _last_right(self) -> Node | None:
        """The latest true slope behind the update, of something that its weight has a part in."""
        affected = self.network.descendants(node.index for node in self.old.nodes)
        informed = self.scene.informed & self.behind or self.behind
        nodes = [self.nodes[i] for i in sorted(informed, reverse=True) if self.nodes[i].name]
        del nodes[_MOST_TRIED:]
        # A delta times the learning rate is a slope too, but the line before says more.
        nodes.sort(key=self.only_scales_the_step)
        return next((n for n in nodes if not affected.isdisjoint(self.evidence.slope_of(n))), None)

    def only_scales_the_step(self, node: Node) -> bool:
        moving = [ref for ref in node.refs if ref.nodes[0].index in self.network.varies]
        fixed = {ref.nodes[0].index for ref in node.refs if ref not in moving}
        scales = node.name in ("mul", "truediv", "neg") and len(moving) == 1
        in_update = node.site.statement is self.update.site.statement
        return in_update and scales and fixed.isdisjoint(self.evidence.cost.forward)

    def passed_on_by(self, node: Node, user: Node) -> Statement | None:
        """The last line that hands a value on unchanged, other than by returning what it made."""
        made_in = node.site.statement.function
        renames = [
            each
            for each, _ in self.network.namings(node.index, user.index)
            if each.only_renames and not (each.returns and each.function == made_in)
        ]
        return renames[-1] if renames else None

    # Words

    def first_name(self) -> str:
        """That of the first wrong value that has one."""
        names = (self.network.name_of(node.index) for node in self.chain if node is not self.update)
        return next(filter(None, names), "the step")

    def where_named(self, node: Node) -> Place:
        namings = self.network.namings(node.index)
        return next((each.place for each, _ in namings if each.target), node.site.place)

    def mention(self, node: Node, beside: Place) -> str:
        """Such as "`dA1` on line 40"."""
        name, place = self.network.name_of(node.index), self.where_named(node)
        if not name and place == beside:
            return "an earlier part of this line"
        return f"{name or 'the value'} on {place.words(beside)}"

    def fault(self, cause: Cause, place: Place, why: str, wrong: str = "") -> Fault:
        """With the usual opening: what is `wrong`, and what was still right."""
        assert self.right is not None
        wrong = wrong or f"{self.first_name()} is not the slope of {self.evidence.cost.title}"
        ending = "is right" if cause in (Cause.PRODUCT, Cause.PENALTY) else "is"
        text = f"{wrong}, though {self.mention(self.right, place)} {ending}. {why}"
        return Fault(cause, place, text, self.where_named(self.right))
