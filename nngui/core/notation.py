"""What layers and weights are called: W and b, or the course's Theta.

The course counts the input as layer 1 and puts the bias first, as the weight of a unit that is
always 1. So nngui's layer l is its layer l + 1, and Theta l is [b l | W l].
"""

from collections.abc import Callable

from nngui.core.parameters import Block

# The letters that `equation` fills in, in both notations.
_LETTERS = {
    "C": ("C", "J"),
    "W": ("W", "Θ"),
    "b": ("b", "Θ₀"),
    "W_above": ("W[l+1]", "Θ[l]"),
}


class Notation:
    """One of the two ways to name the parts of a network."""

    def __init__(self, theta: bool = False) -> None:
        self.theta = theta

    def layer(self, l: int) -> str:
        return f"layer {l + self.theta}"

    def weights(self, l: int) -> str:
        return f"Θ{l}" if self.theta else f"W{l}"

    def biases(self, l: int) -> str:
        return f"Θ{l} bias" if self.theta else f"b{l}"

    def block(self, block: Block) -> str:
        return self.weights(block.layer) if block.letter == "W" else self.biases(block.layer)

    def matrix(self, l: int) -> str:
        """A layer's weights and biases side by side."""
        return f"Θ{l}" if self.theta else f"W{l} | b{l}"

    def entry(self, l: int, i: int, j: int) -> str:
        """One weight, counting from 1. The column -1 is the bias, which Theta calls column 0."""
        if self.theta:
            return f"Θ{l}[{i + 1}, {j + 1}]"
        return f"b{l}[{i + 1}]" if j < 0 else f"W{l}[{i + 1}, {j + 1}]"

    def equation(self, template: str) -> str:
        """Fill in {C}, {W}, {b} and {W_above}."""
        return template.format_map({key: both[self.theta] for key, both in _LETTERS.items()})

    def text(self, text: str) -> str:
        """A `Wording` in this notation. Any other text names no layer, and stays as it is."""
        return text.with_theta if self.theta and isinstance(text, Wording) else text


class Wording(str):
    """Text that names layers or weights. It reads with W and b, and carries its Theta version.

    Both are written from the facts, by `worded`, so the window can switch between them at any
    time. To build on one, go through `worded` again: plain joining keeps only W and b.
    """

    with_theta: str


def worded(write: Callable[[Notation], str]) -> Wording:
    """Have `write` say the same thing in each notation."""
    wording = Wording(write(Notation()))
    wording.with_theta = write(Notation(theta=True))
    return wording


def equation(template: str) -> Wording:
    """`Notation.equation` in each notation."""
    return worded(lambda notation: notation.equation(template))
