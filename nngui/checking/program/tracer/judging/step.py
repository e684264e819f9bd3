"""The verdict on one training step."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..findings import FAIL, INCONCLUSIVE, PASS, Cause, Mark, Place, Weights
from ..recording.tape import Node, Ref, Tape
from .blame import find_fault
from .blame.marks import marks_of
from .calculus import Calculator, UnknownSlope
from .costs import Cost, Costs, Kind, Printed
from .escapes import check_nothing_escaped
from .evidence import Comparison, Evidence, compare, stages_of
from .fault import CannotJudge, Fault
from .network import Block, Network
from .points import count_of_points, new_point
from .slips import not_reset, updated_too_soon
from .stepping import Steps
from .unmoved import never_moves, suspects_in
from .updates import Updates

_SHOWN = 200


@dataclass(frozen=True, eq=False)
class Fit:
    """How all the blocks compare under one cost."""

    evidence: Evidence
    comparisons: list[Comparison]

    @property
    def cost(self) -> Cost:
        return self.evidence.cost

    @property
    def all_right(self) -> bool:
        return not any(each.wrong for each in self.comparisons)

    def merit(self) -> tuple[bool, bool, int, int]:
        """Of several costs that do not fit, the one meant is that under which most is right."""
        evidence, network = self.evidence, self.evidence.network
        backward = [node for node in network.nodes if node.index in network.feeds_steps]
        backward = [node for node in backward if node.index not in evidence.cost.forward][:300]
        right = [node for node in backward if evidence.slope_of(node)]
        deltas = any(self._is_used_as_delta(node) for node in right)
        top = (each for each in self.comparisons if each.block.layer == network.blocks[-1].layer)
        blocks = sum(bool(each.right) for each in self.comparisons)
        return deltas, any(each.right for each in top), blocks, len(right)

    def _is_used_as_delta(self, node: Node) -> bool:
        """`a - y` is the logistic cost's delta, but not if the output's slope is then applied."""
        network = self.evidence.network
        in_layer = not network.sums.isdisjoint(self.evidence.slope_of(node))
        scaled_by_output = (
            user.name == "mul"
            and all(network.mask_of(r) == network.depends[node.index] for r in user.refs)
            for user in network.users.get(node.index, ())
            if len(user.refs) == 2
        )
        return in_layer and not any(scaled_by_output)


class StepVerdict:
    """Judges the step on a tape. It raises `CannotJudge` rather than risk a false verdict."""

    def __init__(self, tape: Tape, updates: Updates, number: int, follows_a_step: bool) -> None:
        """`number` counts the steps that were judged before it."""
        self.network = network = Network(tape, updates)
        self._number, self._follows_a_step = number, follows_a_step
        check_nothing_escaped(network)
        self.costs = Costs(network)
        self._suspects = suspects_in(network)
        self.printed = list(self.costs.printed)
        self.fit: Fit | None = None
        self.fault = self._judge(frozen=False)
        branches = [tie for _, ref, tie in tape.decisions if self._varies(ref)]
        if self.fault and branches and self.fault.cause is not Cause.UPDATED_TOO_SOON:
            self.fault = self._judge(frozen=True)
        self.on_a_kink = any(branches)
        """A branch was taken on a tie, where the two passes may fairly go different ways."""

    def _varies(self, ref: Ref) -> bool:
        return any(node.index in self.network.varies for node in ref.nodes)

    def _judge(self, frozen: bool) -> Fault | None:
        self._calculator = Calculator()
        if frozen:
            own = self._calculator.replay(self.network.nodes, list(self.network.tape.values))
            varying = (node for node in self.network.nodes if node.index in self.network.varies)
            self._calculator.freeze(varying, own)
        too_soon = updated_too_soon(self.network)
        for near in (False, True):
            self._choose_points(near)
            if fit := self._best_fit():
                self.fit = fit
                return too_soon or self._fault_under(fit)
        if too_soon:
            return too_soon
        if self.costs.own or self.costs.usual:
            raise CannotJudge(
                "The cost has no slope at the weights that were tried: it is flat, or not finite.",
                "Scale the inputs down, and look for a logarithm of zero.",
            )
        raise CannotJudge(
            "nngui found the weights, but no cost to judge their gradients against.",
            "Work out the cost inside the training loop, before the update.",
        )

    def _choose_points(self, near: bool) -> None:
        network, rng = self.network, np.random.default_rng(self._number)
        self._points = []
        self._points = [
            new_point(network, self._calculator, rng, near) for _ in range(count_of_points(network))
        ]
        self._stages = {block: stages_of(network, block, self._points) for block in network.blocks}
        self._fits: dict[Cost, Fit | None] = {}

    def _fit(self, cost: Cost) -> Fit | None:
        if cost not in self._fits:
            suspects = [each.numbers for each in self._suspects]
            try:
                evidence = Evidence(self.network, cost, self._calculator, self._points, suspects)
            except UnknownSlope as error:
                node = error.args[0]
                if cost.kind is None and node.index not in self.network.feeds_steps:
                    return self._fits.setdefault(cost, None)
                reason = (
                    f"nngui cannot find the slope of `{node.name}`, on {node.site.place.words()}."
                )
                raise CannotJudge(reason, "Write it with dot, sum and plain arithmetic.") from error
            compared = [
                compare(evidence, block, stages)
                for block, stages in self._stages.items()
                if evidence.usable
            ]
            self._fits[cost] = Fit(evidence, compared) if compared else None
        return self._fits[cost]

    def _first_that_fits(self, costs: list[Cost]) -> Fit | None:
        return next((fit for fit in map(self._fit, costs) if fit and fit.all_right), None)

    def _best_fit(self) -> Fit | None:
        """The program's own cost decides, if it is worked out from the same forward pass."""
        own, usual = self.costs.own, self.costs.usual
        if fit := self._first_that_fits(own):
            return fit
        layers = self.network.sums & (usual[0].forward if usual else self.network.feeds_steps)
        binding = [
            cost for cost in own if (layers <= cost.forward if usual else layers & cost.forward)
        ]
        if fits := [fit for fit in map(self._fit, binding) if fit]:
            return max(fits, key=Fit.merit)
        meant = [cost for cost in usual if self._is_printed(cost.kind)]
        if fit := self._first_that_fits(meant):
            return fit
        fits = [fit for fit in map(self._fit, meant) if fit and fit.cost.kind is not Kind.ABSOLUTE]
        return max(fits, key=Fit.merit, default=None) or self._first_that_fits(usual)

    def _is_printed(self, kind: Kind | None) -> bool:
        """Whether it is among the costs that the program works out, if there are any."""
        return not self.printed or any(kind in each.kinds for each in self.printed)

    def _fault_under(self, fit: Fit) -> Fault | None:
        unmoved = never_moves(fit.evidence, self._suspects)
        if unmoved and (fit.all_right or unmoved.cause is Cause.STEP):
            return unmoved
        if self._follows_a_step and (left_over := not_reset(self.network, fit.cost)):
            return left_over
        if fit.all_right:
            if fit.cost.kind and not self._is_printed(fit.cost.kind):
                return self._another_cost(
                    fit.cost, fit.cost.place, "the cost", self.printed[0].place
                )
            return Steps(fit.evidence, fit.comparisons).fault()
        errors = (node for cost in self.costs.usual for node in cost.errors)
        fault = find_fault(fit.evidence, fit.comparisons, errors)
        other = self._first_that_fits(self.costs.usual) if self.printed else None
        if other is None:
            return fault
        if fit.evidence.has_penalty and self._is_printed(other.cost.kind):
            text = f"the gradient leaves out the penalty that {fit.cost.title} has, or has another."
            return replace(fault, cause=Cause.PENALTY, text=text)
        at_output = fault.cause in (Cause.NO_SLOPE, Cause.WRONG_SLOPE, Cause.OUTPUT_ERROR)
        shown = self.printed[0].place if fit.cost.kind else fit.cost.place
        place = fault.place if at_output else other.cost.place
        found = self._another_cost(other.cost, place, fit.cost.title, shown)
        hint = " For that one, a factor g′(z) is missing." * (fault.cause is Cause.NO_SLOPE)
        return replace(found, text=found.text + hint, last_right=fault.last_right)

    def _another_cost(self, descended: Cost, place: Place, title: str, shown: Place) -> Fault:
        text = (
            f"this is the gradient of {descended.title}, and not of {title} on "
            f"{shown.words(place)}. It may still train, but it lowers another cost than you show."
        )
        return Fault(Cause.OTHER_COST, place, text)

    def hold_to(self, printed: list[Printed]) -> None:
        """Judge again, now that the program has been seen to work out these costs later on."""
        self.printed += printed
        if (fit := self._best_fit()) and self.fit and not self.fault:
            self.fit, self.fault = fit, self._fault_under(fit)

    # For the findings

    @property
    def cost_words(self) -> str:
        if self.fit is None:
            return ""
        cost = self.fit.cost
        if cost.kind is None:
            return f"{cost.title} in {cost.place.words()}"
        shown = [each for each in self.printed if cost.kind in each.kinds]
        if shown:
            return f"{cost.title}, as in {shown[0].place.words()}"
        return f"{cost.title}, since nngui saw the program work out none"

    def marks(self) -> list[Mark]:
        return marks_of(self.fit.evidence, self.fit.comparisons) if self.fit else []

    def weights(self) -> dict[Block, Weights]:
        return (
            {each.block: self._weights(each) for each in self.fit.comparisons} if self.fit else {}
        )

    def _weights(self, comparison: Comparison) -> Weights:
        assert self.fit is not None
        block, (stage, factor, _) = comparison.block, comparison.nearest
        spoiled = comparison.wrong or (self.fault is not None and block in self.fault.blocks)
        if spoiled and self.fault and self.fault.cause is Cause.WRONG_SIGN:
            factor = -factor
        if spoiled and self.fault and self.fault.cause is Cause.SCALE:
            sound = (each for each in self.fit.comparisons if each.block not in self.fault.blocks)
            factor = next((each.nearest[1] for each in sound if each.right), factor)
        true = self.fit.evidence.true[block].ravel()
        claimed = np.nan_to_num(stage.numbers.ravel() / (factor or 1), posinf=0, neginf=0)
        size = np.linalg.norm(true) + np.linalg.norm(claimed)
        worst = np.argsort(-np.abs(claimed - true))[: _SHOWN // 4]
        shown = np.union1d(worst, np.arange(0, len(true), 1 + len(true) // (3 * _SHOWN // 4)))
        return Weights(
            self.network.block_names[block],
            block.node.site.place,
            block.old.size,
            FAIL if spoiled else INCONCLUSIVE if comparison.flat else PASS,
            0 if comparison.flat else block.old.size,
            float(np.linalg.norm(claimed - true) / size) if size else 0.0,
            true[shown].tolist(),
            claimed[shown].tolist(),
        )
