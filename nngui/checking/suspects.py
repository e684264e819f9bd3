"""The mistakes that a diagnosis can name, each in the several ways that people write it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from nngui.checking import bugs
from nngui.checking.bugs import BUGS, HIDDEN, WEIGHTS
from nngui.checking.case import Case
from nngui.core.activations import ACTIVATIONS, Activation
from nngui.core.arrays import Array
from nngui.core.backprop import Backprop
from nngui.core.costs import Penalty


@dataclass(frozen=True)
class Suspect:
    """A known mistake, with the gradients that it would give for one case."""

    name: str
    mistake: str
    """What it is called in the middle of a sentence."""
    equation: str
    """The right form of the equation that it is in."""
    gradients: tuple[Array, ...]
    """What each spelling of it would give."""


class _OneMinusA(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        return a * (1 - a)


class _ShortcutOnZ(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        return g.slope(z, z)


class _SigmoidSlopeOfA(bugs.SigmoidSlope):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        # On a sigmoid this is just g′ applied to a, which has a name of its own.
        return g.slope(z, a) if g is ACTIVATIONS["sigmoid"] else super().slope(g, a, a)


class _ValueForSlope(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        return a


class _TwiceTheSlope(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        return 2 * g.slope(z, a)


class _TransposedGradient(Backprop):
    def sum_weight_gradient(self, delta: Array, a: Array, out: Array) -> None:
        super().sum_weight_gradient(*((a, delta) if len(a) == len(delta) else (delta, a)), out)


class _UncancelledSlope(Backprop):
    def output_delta(self, g: Activation, z: Array, a: Array, y: Array) -> Array:
        return self.cost.error(a, y) * g.slope(z, a)


class _BareOutput(Backprop):
    def output_delta(self, g: Activation, z: Array, a: Array, y: Array) -> Array:
        return self.cost.error(a, y)


_OTHER_SLOPES: dict[str, tuple[str, type[Backprop]]] = {
    "shortcut-on-z": ("a shortcut for g′, such as a(1 − a), given z instead of a", _ShortcutOnZ),
    "value-for-slope": ("the activation g in place of g′", _ValueForSlope),
}


def _only_in(layers: Iterable[int], slip: type[Backprop], case: Case) -> type[Backprop]:
    """A slip in the slope of those layers, with the others written correctly."""
    zs = [case.seen.z[l] for l in layers]

    class Confined(Backprop):
        def slope(self, g: Activation, z: Array, a: Array) -> Array:
            rules = slip if any(z is each for each in zs) else Backprop
            return rules(self.cost, self.penalty).slope(g, z, a)

    return Confined


def output_equation(case: Case) -> str:
    """The output layer's delta, under the cost of this case."""
    return f"δ[L] = {case.cost.delta_formula}"


def _in_the_output(case: Case) -> Iterator[Suspect]:
    """Slips in the factor g′(z) of the output's delta, with the hidden layers written correctly."""
    L, equation = case.network.L, output_equation(case)
    bare = "the derivative g′ left out of the output's delta"
    if case.network.g[L] is ACTIVATIONS["sigmoid"]:
        bare += (
            f" (a − y alone belongs to the logistic cost, and this is the {case.cost.name} cost)"
        )
    yield Suspect("no-slope", bare, equation, (case.gradient(_BareOutput),))
    planted = {
        name: (BUGS[name].mistake, BUGS[name].rules) for name in ("slope-of-a", "sigmoid-slope")
    }
    for name, (mistake, slip) in (planted | _OTHER_SLOPES).items():
        yield Suspect(name, mistake, equation, (case.gradient(_only_in([L], slip, case)),))


def suspects(case: Case, top: int) -> Iterator[Suspect]:
    """`top` is the last layer whose gradient is wrong. Under one name, the narrowest is first."""
    right, rows, m = case.gradient(), case.rows, case.penalty.m
    data = case.gradient(bugs.NoPenalty)
    penalty = right - data
    of: Callable[[type[Backprop]], Array] = case.gradient

    def slopes(*slips: type[Backprop]) -> list[Array]:
        """In every layer, in the hidden ones, or only where the fault enters."""
        L = case.network.L
        places = {range(1, L + 1), range(1, L), range(top, top + 1)}
        return [of(_only_in(layers, slip, case)) for slip in slips for layers in places]

    def bias_penalties() -> list[Array]:
        """λ/m b with any of the usual divisors, or with a column of ones in the place of b."""
        l2_only = replace(case, penalty=Penalty(case.penalty.l2, 0, m))
        on_b = l2_only.gradient(bugs.BiasPenalty) - l2_only.gradient()
        terms = (on_b, m * on_b, m / rows * on_b, (on_b != 0) * case.penalty.l2 / m)
        return [right + term for term in terms]

    last = of(bugs.LastExample) - penalty
    spellings: dict[str, Callable[[], list[Array]]] = {
        "no-mean": lambda: [rows * right, rows * data + m * penalty],
        "factor-2": lambda: [2 * right, *slopes(_TwiceTheSlope)],
        "wrong-sign": lambda: [-right],
        "no-slope": lambda: slopes(bugs.NoSlope),
        "slope-of-a": lambda: slopes(bugs.SlopeOfA),
        "sigmoid-slope": lambda: slopes(bugs.SigmoidSlope, _OneMinusA, _SigmoidSlopeOfA),
        "no-transpose": lambda: [of(_TransposedGradient)],
        "bias-penalty": bias_penalties,
        "last-example": lambda: [rows * last + penalty, last + penalty / rows],
    }
    if top == case.network.L and case.cost.keeps_slope:
        yield from _in_the_output(case)
    for name, bug in BUGS.items():
        others = spellings[name]() if name in spellings else []
        yield Suspect(name, bug.mistake, bug.right, (of(bug.rules), *others))

    # Slips that turn up in users' code, and that nobody needs to plant.
    for name, (mistake, slip) in _OTHER_SLOPES.items():
        yield Suspect(name, mistake, HIDDEN, (*slopes(slip),))
    yield Suspect(
        "uncancelled-slope",
        "a factor g′(z) in the output delta, where this cost cancels it",
        output_equation(case),
        (of(_UncancelledSlope),),
    )
    yield Suspect("mean-twice", "a second 1/m", WEIGHTS, (data / rows + penalty, right / rows))
    yield Suspect(
        "wrong-m",
        "a mean taken over m, the training rows, instead of over the batch",
        WEIGHTS,
        (data * rows / m + penalty,),
    )
    scaled = tuple(data + factor * penalty for factor in (2, 0.5, -1, m, 1 / m, 1 / rows, m / rows))
    yield Suspect(
        "penalty-scale",
        "the penalty's gradient with another factor than its cost has",
        BUGS["no-penalty"].right,
        scaled,
    )
