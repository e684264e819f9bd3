"""A step of a walkthrough in the chosen notation: its matrices, its signs, and its formula."""

from dataclasses import replace
from html import escape
from itertools import pairwise

import numpy as np

from nngui.analysis.steps import TIMES, Operand, Step, StepKind, Symbol
from nngui.core.costs import Cost
from nngui.ui.notation import notation

WITH_BIAS = {
    Symbol.INPUT_ROW,
    Symbol.BATCH_INPUT_ROWS,
    Symbol.GRADIENT,
    Symbol.MEAN_GRADIENT,
    Symbol.PENALTY,
    Symbol.DIRECTION,
    Symbol.PARAMETERS,
    Symbol.NEW_PARAMETERS,
}
"""The matrices that have a column for the bias."""


def _matrices(step: Step) -> list[Operand]:
    """The result and its operands. Theta has the bias first, as the weight of a unit of 1."""
    matrices = [step.result, *step.operands]
    if not notation.theta:
        return matrices
    if step.kind is StepKind.Z:
        z, W, a, b = matrices
        theta = replace(W, values=np.hstack([b.values, W.values]))
        return [z, theta, replace(a, values=np.vstack([[1], a.values]))]
    return [
        replace(each, values=np.roll(each.values, 1, axis=1)) if each.symbol in WITH_BIAS else each
        for each in matrices
    ]


def in_notation(step: Step) -> list[Operand]:
    """The matrices to draw in a row, each with all that stands before it as its `joint`."""
    matrices = _matrices(step)
    shown = matrices[:1]
    for before, each in pairwise(matrices):
        signs = ("=" * (before is matrices[0]), ")" * before.closes, each.joint, "(" * each.opens)
        shown.append(replace(each, joint=" ".join(filter(None, signs))))
    return shown


def formula(step: Step, cost: Cost) -> str:
    """The step's equation as rich text. Most are just its symbols and signs in a row."""
    result, *operands = _matrices(step)
    if step.kind is StepKind.INPUT:
        right = "x"
    elif step.kind is StepKind.A:
        right = f"g({notation.symbol(Symbol.Z, step.layer)})"
    elif step.kind is StepKind.COST:
        right = escape(cost.formula).format(k="<sub>k</sub>")
    else:
        right = " ".join(map(_written, operands))
    return f"{_written(result)} = {right}"


def _written(operand: Operand) -> str:
    """As in a book, a product has no sign."""
    symbol = notation.symbol(operand.symbol, operand.layer)
    bracketed = "(" * operand.opens + symbol + ")" * operand.closes
    return bracketed if operand.joint in ("", TIMES) else f"{operand.joint} {bracketed}"
