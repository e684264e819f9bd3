"""Network(sizes), with weights, biases and backprop(x, y) for one example."""

import ast
from collections.abc import Iterator
from functools import partial
from inspect import isclass
from typing import Any

import numpy as np

from nngui.checking.case import Case
from nngui.checking.code.calling import PENALTY, Code, number, pair, parameters, spelled
from nngui.checking.code.protocol import Answer, Reading, flat_gradient, small_case
from nngui.core.arrays import Array
from nngui.errors import InputError

TITLE = "Network, from Michael Nielsen's book"
NAME = "Network"
USAGE = "Network(sizes), sets its weights and biases, and calls backprop(x, y)"
_SIZES = (4, 6, 5, 3)
_BACKPROP, _WEIGHTS, _BIASES = "back(ward)?prop(agate|agation)?", "weights?|ws?", "bias(es)?|bs?"


def find(code: Code) -> Any:
    """Ports rename the class, so any with a backprop method will do."""
    classes = filter(isclass, reversed(code.scope.values()))
    return code.find(NAME) or next((each for each in classes if _member(each, _BACKPROP)), None)


def is_renamed(name: str, node: ast.AST) -> bool:
    members = node.body if isinstance(node, ast.ClassDef) else []
    return bool(spelled(_BACKPROP, [getattr(each, "name", "") for each in members]))


def readings(code: Code, editor: Case) -> Iterator[Reading]:
    # The book's penalty is in the update step: update_mini_batch(mini_batch, eta, lmbda, n).
    net = find(code)(list(_SIZES))
    update = _member(net, "updateminibatch")
    names = parameters(update) if update else []
    penalty = "λ/2m" if len(names) == 4 and spelled(PENALTY, names[2:3]) else None
    for hidden in ("sigmoid", "tanh", "relu"):
        cases = [small_case(_SIZES, hidden, cost) for cost in ("quadratic", "logistic", "softmax")]
        costs = {
            name: [Reading((), case, partial(_call, code, cost)) for case in cases]
            for name, cost in _other_costs(code, net).items()
        }
        for case in cases:
            step = {update.__name__: [Reading((), case, partial(_step, code))]} if update else {}
            parts = {**costs, **step} if len(names) == 2 else costs
            yield Reading((), case, partial(_call, code, None), penalty, parts=parts)


def _member(owner: Any, pattern: str) -> Any:
    return next((getattr(owner, name) for name in spelled(pattern, dir(owner))), None)


def _other_costs(code: Code, net: Any) -> dict[str, Any]:
    """In network2.py, each cost is a class with a delta of its own, and one is the default."""
    default = getattr(net, "cost", None)
    return {
        name: each if isclass(default) else each()
        for name, each in code.scope.items()
        if isclass(each) and each not in (default, type(default))
        if all(hasattr(cost, method) for cost in (each, default) for method in ("fn", "delta"))
    }


def _network(code: Code, case: Case) -> Any:
    net = find(code)(list(_SIZES))
    _set_weights(net, case)
    return net


def _set_weights(net: Any, case: Case) -> None:
    for pattern, arrays in ((_WEIGHTS, case.network.W), (_BIASES, case.network.b)):
        if not (names := spelled(pattern, vars(net))):
            raise InputError(
                f"{type(net).__name__} has no weights and biases by those names.",
                f"nngui calls {USAGE}.",
            )
        setattr(net, names[0], [each.copy() for each in arrays.values()])


def _examples(case: Case) -> list[tuple[Array, Array]]:
    return [(x[:, None], y[:, None]) for x, y in zip(case.x.T, case.y.T, strict=True)]


def _step(code: Code, case: Case, lambda_: float) -> Answer:
    """At a learning rate of 1, a step of plain gradient descent is minus the gradient.

    Another optimiser gives itself away: either it remembers, so that a second step from the same
    weights differs, or its step is not in proportion to what backprop returns.
    """

    def step(net: Any) -> Array:
        penalty = (lambda_, case.rows) if lambda_ else ()
        _set_weights(net, case)
        code.call(_member(net, "updateminibatch"), _examples(case), 1.0, *penalty)
        weights, biases = (vars(net)[spelled(each, vars(net))[0]] for each in (_WEIGHTS, _BIASES))
        return case.network.parameters.flat - flat_gradient(case, weights, biases)

    net = _network(code, case)
    first, second = step(net), step(net)
    none, large = (step(_amplified(_network(code, case), factor)) for factor in (0, 1000))
    plain = np.allclose(first, second) and np.allclose(
        (large - none) / 1000, first - none, atol=1e-6
    )
    if plain:
        return Answer(first)
    doubt = "The update is not plain gradient descent, so its step does not show the gradient."
    if not first[len(case.network.parameters.weights) :].any():
        doubt += " It never moves the biases."
    return Answer(first, doubt=doubt)


def _amplified(net: Any, factor: float) -> Any:
    """The network, with all that its backprop returns multiplied by `factor`."""
    name = spelled(_BACKPROP, dir(net))[0]
    backprop = getattr(net, name)

    def amplified(*arguments: Any, **options: Any) -> list[list[Array]]:
        return [[factor * each for each in part] for part in backprop(*arguments, **options)]

    setattr(net, name, amplified)
    return net


def _call(code: Code, other_cost: Any, case: Case, lambda_: float) -> Answer:
    if lambda_:
        return _step(code, case, lambda_)
    net, examples = _network(code, case), _examples(case)
    if other_cost:
        net.cost = other_cost

    cost = output = None
    if feedforward := _member(net, "feedforward"):
        outputs = [code.call(feedforward, x) for x, _ in examples]
        output = np.hstack(outputs)
        if fn := getattr(getattr(net, "cost", None), "fn", None):
            costs = [number(fn(a, y)) for a, (_, y) in zip(outputs, examples, strict=True)]
            cost = sum(costs) / case.rows
    backprop, gradients = _member(net, _BACKPROP) or net.backprop, []
    for x, y in examples:
        nabla_b, nabla_w = pair(code.call(backprop, x, y), "(nabla_b, nabla_w)")
        if np.shape(nabla_b[0]) == case.network.W[1].shape:  # Some return the weights' first.
            nabla_b, nabla_w = nabla_w, nabla_b
        gradients.append(flat_gradient(case, nabla_w, nabla_b))
    return Answer(np.mean(gradients, axis=0), cost, output)
