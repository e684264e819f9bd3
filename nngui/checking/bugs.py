"""Classic mistakes in backprop. Each replaces one rule of the real backward pass."""

from dataclasses import dataclass

import numpy as np

from nngui.checking.case import Case
from nngui.core.activations import ACTIVATIONS, Activation
from nngui.core.arrays import Array
from nngui.core.backprop import Backprop
from nngui.core.notation import Wording, equation
from nngui.core.parameters import Parameters


class NoMean(Backprop):
    def average(self, delta: Array) -> Array:
        return delta


class FactorTwo(Backprop):
    def output_delta(self, g: Activation, z: Array, a: Array, y: Array) -> Array:
        return 2 * super().output_delta(g, z, a, y)


class WrongSign(Backprop):
    def output_delta(self, g: Activation, z: Array, a: Array, y: Array) -> Array:
        return -super().output_delta(g, z, a, y)


class NoSlope(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        return np.ones_like(z)


class SlopeOfA(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        return g.slope(a, g.apply(a))


class SigmoidSlope(Backprop):
    def slope(self, g: Activation, z: Array, a: Array) -> Array:
        sigmoid = ACTIVATIONS["sigmoid"]
        return sigmoid.slope(z, sigmoid.apply(z))


class NoTranspose(Backprop):
    def send_back(self, W: Array, delta: Array) -> Array:
        """Only a square W lets this through. With any other, NumPy would have complained."""
        return super().send_back(W.T if W.shape[0] == W.shape[1] else W, delta)


class BiasPenalty(Backprop):
    def add_penalty(self, parameters: Parameters, gradient: Parameters) -> None:
        self.penalty.add_gradient(parameters.flat, gradient.flat)


class NoPenalty(Backprop):
    def add_penalty(self, parameters: Parameters, gradient: Parameters) -> None:
        pass


class LastExample(Backprop):
    def average(self, delta: Array) -> Array:
        kept = np.zeros_like(delta)
        kept[:, -1] = super().average(delta)[:, -1]
        return kept


class ZeroBias(Backprop):
    def sum_bias_gradient(self, delta: Array, out: Array) -> None:
        out[:] = 0


@dataclass(frozen=True)
class Bug:
    """A mistake that can be planted, and what to tell the student about it."""

    mistake: str
    """What it is called in the middle of a sentence."""
    rules: type[Backprop]
    story: str
    right: Wording
    wrong: Wording
    needs: str = ""
    """What a network must have for the mistake to change anything."""

    @property
    def title(self) -> str:
        return self.mistake[0].upper() + self.mistake[1:]

    def matters(self, case: Case) -> bool:
        fresh = case.refreshed(np.random.default_rng(0))
        return not np.allclose(fresh.gradient(self.rules), fresh.gradient(), rtol=1e-9, atol=0)


HIDDEN = equation("δ[l] = ({W_above}ᵀ δ[l+1]) ⊙ g′(z[l])")
WEIGHTS = equation("∂{C}/∂{W} = 1/m Σ δ aᵀ")
BIASES = equation("∂{C}/∂{b} = 1/m Σ δ")
OUTPUT = equation("δ[L] = ∂{C}/∂z, such as a − y")

BUGS = {
    "no-mean": Bug(
        "a missing 1/m",
        NoMean,
        "The examples' gradients are summed and never divided by their number.",
        WEIGHTS,
        equation("∂{C}/∂{W} = Σ δ aᵀ"),
        "more than one row in a batch",
    ),
    "factor-2": Bug(
        "a stray factor of 2",
        FactorTwo,
        "The 2 from differentiating a square stays, although the cost has a ½ to cancel it.",
        OUTPUT,
        equation("δ[L] = 2 ∂{C}/∂z, such as 2(a − y)"),
    ),
    "wrong-sign": Bug(
        "the wrong sign",
        WrongSign,
        "The output error is the wrong way round, so every step goes uphill.",
        OUTPUT,
        equation("δ[L] = −∂{C}/∂z, such as y − a"),
    ),
    "no-slope": Bug(
        "the derivative g′ left out",
        NoSlope,
        "Delta passes through each activation as if that were a straight line.",
        HIDDEN,
        equation("δ[l] = {W_above}ᵀ δ[l+1]"),
        "a hidden layer that is not linear",
    ),
    "slope-of-a": Bug(
        "the derivative g′ applied to a instead of z",
        SlopeOfA,
        "The derivative is given the unit's output, so the activation is applied twice.",
        HIDDEN,
        equation("δ[l] = ({W_above}ᵀ δ[l+1]) ⊙ g′(a[l])"),
        "a sigmoid or tanh hidden layer",
    ),
    "sigmoid-slope": Bug(
        "the sigmoid's derivative on another activation",
        SigmoidSlope,
        "The activation was changed in the forward pass, but not in the backward pass.",
        HIDDEN,
        equation("δ[l] = ({W_above}ᵀ δ[l+1]) ⊙ σ′(z[l])"),
        "a hidden layer that is not sigmoid",
    ),
    "no-transpose": Bug(
        "W instead of its transpose",
        NoTranspose,
        "Blame goes back along the wrong connections, and a square layer raises no shape error.",
        HIDDEN,
        equation("δ[l] = ({W_above} δ[l+1]) ⊙ g′(z[l])"),
        "two layers of the same width in a row, after the input",
    ),
    "bias-penalty": Bug(
        "biases penalised",
        BiasPenalty,
        "The gradient shrinks the biases too, although the cost penalises only the weights.",
        BIASES,
        equation("∂{C}/∂{b} = 1/m Σ δ + λ/m {b}"),
        "an L2 or L1 penalty",
    ),
    "no-penalty": Bug(
        "the penalty left out of the gradient",
        NoPenalty,
        "The cost has the penalty, but its gradient does not.",
        equation("∂{C}/∂{W} = 1/m Σ δ aᵀ + λ/m {W}"),
        WEIGHTS,
        "an L2 or L1 penalty",
    ),
    "last-example": Bug(
        "only the last example accumulated",
        LastExample,
        "The loop over the examples has = where it needs +=.",
        WEIGHTS,
        equation("∂{C}/∂{W} = 1/m δ aᵀ of the last example"),
        "more than one row in a batch",
    ),
    "zero-bias": Bug(
        "bias gradients left at zero",
        ZeroBias,
        "The biases' gradients are never filled in, so the biases never move.",
        BIASES,
        equation("∂{C}/∂{b} = 0"),
    ),
}
