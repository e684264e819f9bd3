"""L_model_forward(X, parameters) and L_model_backward(AL, Y, caches), examples as columns."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nngui.checking.case import Case
from nngui.checking.code.calling import (
    PENALTY,
    Code,
    by_layer,
    number,
    pair,
    parameters,
    spelled,
)
from nngui.checking.code.protocol import Answer, Reading, flat_gradient, small_case
from nngui.core.network import Network

TITLE = "L_model_backward, from Andrew Ng's deep learning course"
NAME = "L_model_backward"
USAGE = "L_model_forward(X, parameters) and L_model_backward(AL, Y, caches)"


def readings(code: Code, editor: Case) -> Iterator[Reading]:
    penalised = spelled(PENALTY, parameters(code.need(NAME)))
    penalty = "λ/2m" if penalised else None
    for outputs, cost, last in _output_layers(code):
        for hidden in ("relu", "tanh", "sigmoid", "leaky_relu"):
            case = small_case((4, 6, 5, outputs), hidden, cost)
            network = Network(case.network.parameters, (hidden, hidden, last))
            case = replace(case, network=network)
            yield Reading(("examples as columns",), case, partial(_call, code), penalty)


def _output_layers(code: Code) -> Iterator[tuple[int, str, str]]:
    """Units, cost and activation. Code may insist on its own data's number of classes."""
    yield 1, "logistic", "sigmoid"
    for outputs in dict.fromkeys([2, *_whole_numbers(code.need("L_model_forward")), 10]):
        yield outputs, "softmax", "softmax"
        yield outputs, "logistic", "sigmoid"
    yield 1, "quadratic", "linear"


def _whole_numbers(function: Callable[..., Any]) -> list[int]:
    """Those written in a function that could be a number of classes."""
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    return [each for each in constants if isinstance(each, int) and 2 < each <= 200]


def _call(code: Code, case: Case, lambda_: float) -> Answer:
    network, backward = case.network, code.need(NAME)
    weights = {block.name: block.of(network.parameters.flat) for block in network.parameters.blocks}
    AL, caches = pair(code.call(code.need("L_model_forward"), case.x, weights), "(AL, caches)")
    output = np.array(AL, float)

    def extras(function: Callable[..., Any]) -> dict[str, Any]:
        names = parameters(function)
        return {
            **dict.fromkeys(spelled("param(eter)?s", names), deepcopy(weights)),
            **dict.fromkeys(spelled(PENALTY, names), lambda_),
        }

    cost, compute = None, code.find("compute_cost")
    if compute:
        options = extras(compute)
        complete = set(parameters(compute)[2:]) <= set(options)
        if complete and (not lambda_ or spelled(PENALTY, options)):
            cost = number(code.call(compute, output, case.y, **options))
    grads = code.call(backward, AL, case.y, caches, **extras(backward))
    gradient = flat_gradient(
        case, by_layer(grads, "dW", network.L), by_layer(grads, "db", network.L)
    )
    return Answer(gradient, cost, output)
