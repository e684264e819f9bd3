"""nnCostFunction(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_)"""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from inspect import isfunction
from itertools import product
from typing import Any, Literal

import numpy as np

from nngui.checking.case import Case
from nngui.checking.code.calling import PENALTY, Code, defaults, number, spelled
from nngui.checking.code.protocol import Answer, Reading, flat_gradient, small_case
from nngui.checking.diagnosis import Diagnosis
from nngui.checking.verdict import relative_difference
from nngui.core.arrays import Array
from nngui.errors import InputError

TITLE = "nnCostFunction, from Andrew Ng's machine learning course"
NAME = "nnCostFunction"
USAGE = f"{NAME}(nn_params, input_layer_size, hidden_layer_size, num_labels, X, y, lambda_)"

Order = Literal["F", "C"]
_ORDERS: dict[Order, str] = {"F": "unrolled by column", "C": "unrolled by row"}
_LABELS: dict[str, Callable[[Array], Array]] = {
    "labels from 1": lambda y: y.argmax(axis=0) + 1,
    "labels from 0": lambda y: y.argmax(axis=0),
    "labels from 1, with the last class first": lambda y: (y.argmax(axis=0) - 1) % len(y) + 1,
    "one-hot labels": lambda y: y.T,
}
# What people call the course's seven parameters, and then the others that some add.
_ROLES = {
    "nn_params": r".*param(eter)?s|thetas?|weights",
    "inputs": r"(n|num)?input.*",
    "hidden": r"(n|num)?hidden.*",
    "outputs": r"(n|num)?(label|output|class).*",
    "X": r"x(train)?",
    "y": r"y(train)?",
    "lambda": PENALTY,
    "m": r"m",
    "sizes": r"(layers?|net(work)?|nn)?(layout|layers|sizes?|dims|shape|structure|architecture)",
    **{f"Theta{l}": rf"(t|theta|w){l}" for l in range(1, 7)},
}
_COURSE = list(_ROLES)[:7]
# The widths of hidden layers. No two agree, so a transposed array cannot hide.
_WIDTHS = (6, 5, 7, 9, 11)
_PIXELS = 400
_SCRAMBLED = Diagnosis(
    "Every block is scrambled.",
    "The numbers are right, but are unrolled in the other order than nn_params is.",
)


def find(code: Code) -> Any:
    """Under another name, a cost function is known by taking the course's parameters."""
    costs = filter(isfunction, (code.scope[name] for name in spelled(".*cost.*", code.scope)))
    renamed = (each for each in costs if takes_the_courses_parameters(code.parameters(each)))
    return code.find(NAME) or next(renamed, None)


def is_renamed(name: str, node: ast.AST) -> bool:
    names = [each.arg for each in node.args.args] if isinstance(node, ast.FunctionDef) else []
    return bool(spelled(".*cost.*", [name])) and takes_the_courses_parameters(names)


def takes_the_courses_parameters(names: Sequence[str]) -> bool:
    return {*_roles(names, {})} >= {*_COURSE}


def _networks(roles: Sequence[str]) -> Iterator[tuple[tuple[int, ...], int]]:
    """The sizes of the layers and the number of rows, for a function with those parameters."""
    thetas = sum(role.startswith("Theta") for role in roles)
    hidden = _WIDTHS[: max(1, thetas - 1)]
    if "sizes" in roles and not thetas:  # It should take any depth, so its loops are tried out.
        yield (4, *_WIDTHS[:2], 3), 8
    yield (4, *hidden, 3), 8
    # Some code takes ten classes for granted, or all of the course's sizes.
    yield (4, *hidden, 10), 12
    yield (_PIXELS, 25, *hidden[1:], 10), 12


def readings(code: Code, editor: Case) -> Iterator[Reading]:
    function = find(code)
    for sizes, rows in _networks(_roles(code.parameters(function), defaults(function))):
        case = small_case(sizes, "sigmoid", "logistic", rows)
        for ones, upright, labels, order in product((False, True), (False, True), _LABELS, _ORDERS):
            words = (
                labels,
                _ORDERS[order],
                *["y as a column"] * upright,
                *["a ones column in X"] * ones,
            )
            call = partial(_call, code, labels, upright, order, ones)
            yield Reading(words, case, call, "λ/2m", last_resort=sizes[0] == _PIXELS)


def _call(
    code: Code, labels: str, upright: bool, order: Order, ones: bool, case: Case, lambda_: float
) -> Answer:
    network = case.network
    thetas = [np.hstack([network.b[l], network.W[l]]) for l in network.W]
    y, nn_params = _LABELS[labels](case.y), np.concatenate([theta.ravel(order) for theta in thetas])
    inputs, hidden, *_, outputs = network.sizes
    arguments = {
        "nn_params": nn_params,
        "inputs": inputs,
        "hidden": hidden,
        "outputs": outputs,
        "X": np.c_[np.ones((case.rows, int(ones))), case.x.T],
        "y": y.reshape(case.rows, -1) if upright else y,
        "lambda": lambda_,
        "m": case.rows,
        "sizes": list(network.sizes),
        **{f"Theta{l}": theta for l, theta in enumerate(thetas, start=1)},
    }
    code.supply(m=case.rows, input_layer_size=inputs, hidden_layer_size=hidden, num_labels=outputs)

    def results(function: Callable[..., Any]) -> list[Any]:
        names, optional = code.parameters(function), defaults(function)
        given = [
            arguments[role] if role else optional[names[position]]
            for position, role in enumerate(_roles(names, optional) or _COURSE)
        ]
        return _leaves(code.call(function, *given))

    returned = results(find(code))
    if all(np.size(each) == 1 for each in returned):
        returned += results(_gradient_function(code))
    # Some return the plain results and then the regularised ones, so the last of each counts.
    costs = [number(each) for each in returned if np.size(each) == 1]
    arrays = [np.asarray(each, float) for each in returned if np.size(each) > 1]

    def as_gradient(matrices: list[Array]) -> Array:
        return flat_gradient(
            case, [each[:, 1:] for each in matrices], [each[:, 0] for each in matrices]
        )

    def folded(vector: Array, order: Order) -> Array:
        cuts = np.cumsum([theta.size for theta in thetas[:-1]])
        pieces = zip(np.split(vector.ravel(), cuts), thetas, strict=True)
        return as_gradient([piece.reshape(theta.shape, order=order) for piece, theta in pieces])

    cost = costs[-1] if costs else None
    # The gradient is known by its shape, since some return activations or the like beside it.
    vectors = [each for each in arrays if each.size == len(nn_params)]
    for start in reversed(range(len(arrays))):
        if vectors and arrays[start] is vectors[-1]:
            break
        matrices = arrays[start : start + len(thetas)]
        if [each.shape for each in matrices] == [theta.shape for theta in thetas]:
            return Answer(as_gradient(matrices), cost, remark="matrices returned")
    if not vectors:
        raise InputError(
            f"{NAME} returned arrays of the shapes {[each.shape for each in arrays]}.",
            f"The gradient should be {len(nn_params)} numbers, or matrices shaped like the Thetas.",
        )
    swapped = folded(vectors[-1], "C" if order == "F" else "F")
    diagnosis = _SCRAMBLED if relative_difference(swapped, case.gradient()) < 1e-4 else None
    return Answer(folded(vectors[-1], order), cost, remark="a vector returned", diagnosis=diagnosis)


def _roles(names: Sequence[str], optional: Mapping[str, Any]) -> list[str]:
    """What each parameter is for, or no list if there is doubt. "" keeps its `optional` value."""
    found = {name: role for role, pattern in _ROLES.items() for name in spelled(pattern, names)}
    roles = [found.get(name, "") for name in names]
    if "y" in roles and "lambda" not in roles:  # Whatever its name, the penalty follows y.
        for position in range(roles.index("y") + 1, len(names)):
            if not roles[position] and type(optional.get(names[position], 0)) in (int, float):
                roles[position] = "lambda"
                break
    known = [role for role in roles if role]
    complete = all(role or name in optional for name, role in zip(names, roles, strict=True))
    has_weights = {"nn_params", "Theta1"} & {*known}
    return roles if complete and has_weights and len({*known}) == len(known) > 2 else []


def _leaves(result: Any) -> list[Any]:
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, tuple) or (isinstance(result, list) and len(result) < 10):
        return [leaf for each in result for leaf in _leaves(each)]
    return [] if result is None else [result]


def _gradient_function(code: Code) -> Callable[..., Any]:
    """For SciPy's sake, some put the gradient in a second function with the same arguments."""
    count = len(code.parameters(find(code)))
    for name, value in code.scope.items():
        if (
            isfunction(value)
            and re.search("grad|back", name, re.IGNORECASE)
            and len(code.parameters(value)) in (count, 7)
        ):
            return value
    raise InputError(f"{NAME} returns no gradient.", "It should return the cost and the gradient.")
