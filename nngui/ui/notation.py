"""The notation that the user has chosen for the window: W and b, or the course's Theta."""

from nngui.analysis.steps import Symbol
from nngui.core.notation import Notation
from nngui.ui.preferences import preferences
from nngui.ui.theme import theme

# Rich text for each operand of a walkthrough, in both notations. {l} numbers a matrix, {n} a layer.
SYMBOLS = {
    Symbol.A: ("a<sup>[{n}]</sup>", "a<sup>({n})</sup>"),
    Symbol.Z: ("z<sup>[{n}]</sup>", "z<sup>({n})</sup>"),
    Symbol.Y: ("y", "y"),
    Symbol.COST: ("C", "J"),
    Symbol.COST_BY_A: ("∂C/∂a<sup>[{n}]</sup>", "∂J/∂a<sup>({n})</sup>"),
    Symbol.COST_BY_Z: ("∂C/∂z<sup>[{n}]</sup>", "∂J/∂z<sup>({n})</sup>"),
    Symbol.W: ("W<sup>[{l}]</sup>", "Θ<sup>({l})</sup>"),
    Symbol.B: ("b<sup>[{l}]</sup>", ""),
    Symbol.W_TRANSPOSED: ("W<sup>[{l}]T</sup>", "Θ<sub>:,1:</sub><sup>({l})T</sup>"),
    Symbol.SLOPE: ("g′(z<sup>[{n}]</sup>)", "g′(z<sup>({n})</sup>)"),
    Symbol.DELTA: ("δ<sup>[{n}]</sup>", "δ<sup>({n})</sup>"),
    Symbol.BATCH_DELTAS: ("δ<sup>[{n}]</sup><sub>batch</sub>", "δ<sup>({n})</sup><sub>batch</sub>"),
    Symbol.INPUT_ROW: ("[a<sup>[{n}]T</sup> | 1]", "a<sup>({n})T</sup>"),
    Symbol.BATCH_INPUT_ROWS: (
        "[a<sup>[{n}]T</sup><sub>batch</sub> | 1]",
        "a<sup>({n})T</sup><sub>batch</sub>",
    ),
    Symbol.GRADIENT: ("∂C/∂[W<sup>[{l}]</sup> | b<sup>[{l}]</sup>]", "∂J/∂Θ<sup>({l})</sup>"),
    Symbol.MEAN_GRADIENT: ("∇<sup>[{l}]</sup>", "D<sup>({l})</sup>"),
    Symbol.PENALTY: ("penalty′", "penalty′"),
    Symbol.DIRECTION: ("step<sup>[{l}]</sup>", "step<sup>({l})</sup>"),
    Symbol.PARAMETERS: ("[W<sup>[{l}]</sup> | b<sup>[{l}]</sup>]", "Θ<sup>({l})</sup>"),
    Symbol.NEW_PARAMETERS: (
        "[W<sup>[{l}]</sup> | b<sup>[{l}]</sup>]<sub>new</sub>",
        "Θ<sup>({l})</sup><sub>new</sub>",
    ),
}


class WindowNotation(Notation):
    """A notation that can also write the symbols of a walkthrough, as rich text."""

    def symbol(self, symbol: Symbol, l: int) -> str:
        return SYMBOLS[symbol][self.theta].format(l=l, n=l + self.theta)


notation = WindowNotation()


def set_theta(on: bool) -> None:
    notation.theta = on
    preferences().setValue("notation", "theta" if on else "weights")
    theme.changed.emit()  # Everything that names a layer draws itself again.
