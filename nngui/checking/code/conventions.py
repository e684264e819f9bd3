"""Settling which conventions a user's code follows, from its forward pass, before judging it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from nngui.checking.case import Case
from nngui.checking.code.protocol import Answer, CodeError, Outcome, Reading, Trial
from nngui.checking.suspects import suspects
from nngui.core.arrays import Array
from nngui.core.costs import Penalty


def _close(theirs: ArrayLike, ours: ArrayLike) -> bool:
    """Loose enough for float32, and for the small number that people add inside a log."""
    same_shape = np.shape(theirs) == np.shape(ours)
    return same_shape and np.allclose(theirs, ours, rtol=1e-4, atol=1e-6)


def agrees(gradient: Array, case: Case) -> bool:
    """A quick comparison with nngui's own backprop. The verdict itself comes from nudging."""
    return _close(gradient, case.gradient())


def _forward_fault(case: Case, answer: Answer) -> str:
    if answer.output is not None and not _close(answer.output, case.seen.a[case.network.L]):
        return "The forward pass is wrong: its outputs are not those of this network."
    if answer.cost is None or _close(answer.cost, case.value):
        return ""
    fault = f"The cost is wrong: it is {answer.cost:.6g}, and should be {case.value:.6g}."
    with_biases = case.data_cost + case.penalty.total(case.network.parameters.flat)
    for value, cause in (
        (case.rows * case.value, "It lacks its 1/m."),
        (-case.value, "Its sign is wrong."),
        (with_biases, "It penalises the biases too."),
        (case.data_cost, "It leaves out the penalty."),
    ):
        if _close(answer.cost, value):
            return f"{fault} {cause}"
    return fault


def _familiar(case: Case, answer: Answer) -> bool:
    """The gradient is right, or is what a known mistake gives."""
    known = (each for suspect in suspects(case, case.network.L) for each in suspect.gradients)
    return any(_close(answer.gradient, each) for each in chain([case.gradient()], known))


def _distance(case: Case, answer: Answer) -> tuple[bool, bool, bool, float]:
    """How badly a reading fits: by outputs, then by cost, and only then by the gradient.

    The output layer's gradient is the part that most mistakes leave alone, but for its size.
    """
    last = case.network.parameters.blocks[-2]
    theirs, ours = (last.of(each).ravel() for each in (answer.gradient, case.gradient()))
    angle = 1 - abs(theirs @ ours) / (np.linalg.norm(theirs) * np.linalg.norm(ours) or 1)
    outputs, either = _forward_fault(case, replace(answer, cost=None)), _forward_fault(case, answer)
    strange = answer.cost is None and not outputs and not _familiar(case, answer)
    return bool(outputs), bool(either), strange, round(float(np.nan_to_num(angle, nan=1)), 6)


def _best(readings: Iterable[Reading]) -> tuple[Reading, Answer]:
    """If the code raises under every reading, the error is that of the one that got furthest."""
    answers: list[tuple[tuple[bool, bool, bool, float], Reading, Answer]] = []
    errors = []
    for reading in readings:
        if reading.last_resort and answers and not answers[0][1].last_resort:
            break
        try:
            answer = reading.call(reading.case, 0.0)
        except Exception as error:
            sizes = "-".join(map(str, reading.case.network.sizes))
            error.add_note(f"The network was {sizes}, with {reading.case.rows} examples.")
            errors.append(error)
            continue
        answers.append((_distance(reading.case, answer), reading, answer))
        if answer.cost is not None and not _forward_fault(reading.case, answer):
            break
    if not answers:
        raise max(errors, key=_how_far)
    return min(answers, key=lambda each: each[0])[1:]


def _how_far(error: Exception) -> int:
    """The line reached in the user's outermost function, or beyond it if that returned."""
    if isinstance(error, CodeError):
        return error.reached
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_globals["__name__"].startswith("user_code"):
        trace = trace.tb_next
    return trace.tb_lineno if trace else 10**9


def _trial(label: str, case: Case, answer: Answer) -> Trial:
    return Trial(label, case, answer.gradient, _forward_fault(case, answer), answer.diagnosis)


def _try_part(label: str, readings: Iterable[Reading], outcome: Outcome) -> None:
    """A part may be meant for another kind of network, so it is judged only if it fits this one."""
    try:
        reading, answer = _best(readings)
    except Exception as error:
        outcome.notes.append(f"Not checked: {label}. {type(error).__name__}: {error}")
        return
    trial = _trial(label, reading.case, answer)
    if answer.doubt and not agrees(answer.gradient, reading.case):
        outcome.notes.append(f"Not checked: {label}. {answer.doubt}")
    elif trial.forward_fault:
        outcome.notes.append(f"Not checked: {label}. Its cost is not one that nngui recognises.")
    else:
        outcome.trials.append(replace(trial, part=True))


def _without_bias_penalty(case: Case, plain: Answer, answer: Answer) -> Answer | None:
    """The answer less a penalty on the biases, if its cost and its gradient both have one."""
    parameters = case.network.parameters
    biases = parameters.flat.copy()
    biases[: len(parameters.weights)] = 0
    slopes = np.zeros_like(biases)
    case.penalty.add_gradient(biases, slopes)
    if answer.cost is None or plain.cost is None:
        return None
    in_cost = _close(answer.cost, plain.cost + case.penalty.total(parameters.flat))
    in_gradient = _close((answer.gradient - plain.gradient)[biases != 0], slopes[biases != 0])
    if not (in_cost and in_gradient):
        return None
    cost = answer.cost - case.penalty.total(biases)
    return replace(answer, gradient=answer.gradient - slopes, cost=cost)


def try_out(readings: Iterable[Reading], outcome: Outcome) -> None:
    """Call the code with the penalty off and then on, and fill in `outcome`."""
    reading, plain = _best(readings)
    case, strength = reading.case, reading.strength
    outcome.conventions = (*reading.conventions, *filter(None, [plain.remark]))
    outcome.trials.append(_trial("penalty off", case, plain))
    for label, readings_of_part in reading.parts.items():
        _try_part(label, readings_of_part, outcome)
    if reading.penalty is None:
        outcome.notes.append("The code takes no penalty, so it was checked without one.")
        return

    answer, m = reading.call(case, strength), case.penalty.m
    factors = {"λ/2m": 1, "λ/m": 2, "λ/2": m, "λ": 2 * m}
    cases = {
        name: replace(case, penalty=Penalty(strength * factor, m=m))
        for name, factor in factors.items()
    }
    scale = reading.penalty
    if answer.cost is not None and plain.cost is not None:
        added = answer.cost - plain.cost
        if not added and np.array_equal(answer.gradient, plain.gradient):
            outcome.notes.append(
                "Neither the cost nor the gradient changes with λ: there is no penalty yet."
            )
            return
        parameters = case.network.parameters
        scale = next(
            (
                name
                for penalised in (parameters.weights, parameters.flat)
                for name, each in cases.items()
                if _close(plain.cost + each.penalty.total(penalised), answer.cost)
            ),
            scale,
        )
    if answer.doubt and not agrees(answer.gradient, cases[scale]):
        outcome.notes.append(f"Not checked: the penalty. {answer.doubt}")
        return
    if without := _without_bias_penalty(cases[scale], plain, answer):
        answer = without
        outcome.notes.append(
            "The biases are penalised too. That is unusual, but the cost and the gradient agree "
            "on it, so the figures here leave that term out of both."
        )
    outcome.conventions += (f"the penalty {scale} Σw²",)
    outcome.trials.append(_trial(f"penalty on, λ = {strength:g}", cases[scale], answer))
