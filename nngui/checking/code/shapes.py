"""Explaining an error about shapes: which two did not fit, and what would make them."""

import ast
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

Shape = tuple[int, ...]
PRODUCT, ELEMENTWISE, JOINED, RESHAPED = "product", "elementwise", "joined", "reshaped"
_CALLS = {
    **dict.fromkeys(("dot", "matmul"), PRODUCT),
    **dict.fromkeys(("multiply", "add", "subtract", "divide", "python_2_divide"), ELEMENTWISE),
    **dict.fromkeys(("concatenate", "hstack", "vstack", "column_stack", "append"), JOINED),
    "reshape": RESHAPED,
}


@dataclass(frozen=True)
class Signs:
    """How a language writes its two products."""

    product: str
    elementwise: str


PYTHON, OCTAVE = Signs("@", "*"), Signs("*", ".*")


def hint(kind: str, left: Shape, right: Shape, signs: Signs = PYTHON) -> str:
    """The rule that two shapes break, and the smallest change that would satisfy it."""
    if kind == RESHAPED:
        return "Reshaping keeps the count of numbers. Check the slice, and the bias column."
    if kind == JOINED:
        return "Arrays that are joined must agree in every other direction. Check the bias column."
    off_by_one = "They are one apart: a bias column may be missing, or may need to be dropped."
    if kind == ELEMENTWISE:
        rule = "Element by element, the shapes must agree."
        if left == right[::-1]:
            return f"{rule} One is the other's transpose."
        if sorted(abs(a - b) for a, b in zip(left, right, strict=False))[-2:] in ([0, 1], [1]):
            return f"{rule} {off_by_one}"
        if left[-1:] == right[:1]:
            return f"{rule} If a matrix product is meant, that is {signs.product}."
        return f"{rule} Check which layer each belongs to."
    rule = "In a matrix product, the first needs as many columns as the second has rows."
    if left == right:
        return f"{rule} Element by element, write {signs.elementwise}. Otherwise, transpose one."
    changes = {
        "transposing the first": left[0] == right[0],
        "transposing the second": left[-1] == right[-1],
        "swapping the two": left[0] == right[-1],
    }
    if fitting := [change for change, fits in changes.items() if fits]:
        return f"{rule} They would fit with {', or with '.join(fitting)}."
    return f"{rule} {off_by_one}" if abs(left[-1] - right[0]) == 1 else rule


def explain(node: ast.AST, frame: FrameType) -> tuple[str, str] | None:
    """What went wrong and a hint, if the operation at `node` failed because of its shapes.

    NumPy's message often lacks the shapes, so the operands are evaluated again where it failed.
    """
    try:
        kind, operands = _operation(node)
        scope = {**frame.f_globals, **frame.f_locals}
        texts = [ast.unparse(each) for each in operands]
        values = [eval(text, scope) for text in texts]
        if kind == RESHAPED:
            wanted = tuple(int(size) for size in np.hstack(values[1:]))
            found = f"`{texts[0]}` has the shape {np.shape(values[0])}"
            return f"{found}, which cannot become {wanted}", hint(kind, (), ())
        shapes = [np.shape(value) for value in values]
    except Exception:  # It is no operation on arrays, or one that cannot be repeated.
        return None
    if isinstance(getattr(node, "op", None), ast.Mult) and np.matrix in map(type, values):
        kind = PRODUCT
    stored = isinstance(node, ast.AugAssign | ast.Assign)
    other = next(
        (i for i in range(1, len(shapes)) if not _fit(kind, shapes[0], shapes[i], stored)), 0
    )
    if not other:
        return None
    what = f"`{texts[0]}` has the shape {shapes[0]} and `{texts[other]}` has {shapes[other]}"
    return f"{what}, which do not fit", hint(kind, shapes[0], shapes[other])


def _operation(node: Any) -> tuple[str, list[ast.expr]]:
    """The kind of operation, and its operands. Anything else raises an error."""
    if isinstance(node, ast.BinOp | ast.AugAssign):
        sides = (
            [node.left, node.right] if isinstance(node, ast.BinOp) else [node.target, node.value]
        )
        return PRODUCT if isinstance(node.op, ast.MatMult) else ELEMENTWISE, sides
    if isinstance(node, ast.Assign):
        return ELEMENTWISE, [node.targets[0], node.value]
    if isinstance(node, ast.Compare):
        return ELEMENTWISE, [node.left, *node.comparators]
    if isinstance(node, ast.Subscript) and ast.unparse(node.value).endswith(("c_", "r_")):
        return JOINED, getattr(node.slice, "elts", [])
    *owner, name = ast.unparse(node.func).split(".")
    kind, operands = _CALLS[name], list(node.args)
    if owner not in ([], ["np"], ["numpy"]):
        operands.insert(0, node.func.value)
    if kind == JOINED:
        return kind, getattr(operands[0], "elts", operands[:2])
    return kind, operands if kind == RESHAPED else operands[:2]


def _fit(kind: str, left: Shape, right: Shape, stored: bool) -> bool:
    """If the result is `stored` in the left operand, it must keep that one's shape."""
    if kind == JOINED:
        return left == right
    if kind == PRODUCT:
        return not left or not right or left[-1] == right[-2:][0]
    try:
        return np.broadcast_shapes(left, right) == left or not stored
    except ValueError:
        return False
