"""A starter file for writing backprop by hand."""

from string import Template

from nngui.core.costs import COSTS
from nngui.locate import resource

# Students copy the delta into their code, where only these signs will do.
_AS_TYPED = str.maketrans("−′", "-'")


def starter(activations: tuple[str, ...], cost: str) -> str:
    formula, delta = COSTS[cost].formula.format(k=""), COSTS[cost].delta_formula
    template = Template(resource("templates", "backprop.py.txt").read_text("utf-8"))
    return template.substitute(
        activations=", ".join(activations),
        cost=cost,
        formula=formula,
        delta=delta.translate(_AS_TYPED),
    )
