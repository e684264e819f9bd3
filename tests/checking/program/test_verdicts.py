"""Right programs pass, and each mistake is found on the line where it was planted."""

import pytest

from tests.checking.program.programs import (
    AUTOGRAD,
    COLUMNS,
    FLAT,
    LAYERS,
    LISTS,
    MANY_EXAMPLES,
    MATRICES,
    MINIMISED,
    ONE_STEP,
    OPTIMISERS,
    PLAIN_STEP,
    RIGHT,
    UPDATING_LAYERS,
)

ADAM = LAYERS.replace(PLAIN_STEP, OPTIMISERS["adam"])
DECAY = LAYERS.replace(PLAIN_STEP, OPTIMISERS["weight decay"])


def line_of(text, part):
    assert text.count(part) == 1
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_program_passes_with_every_weight_checked(check, name):
    text, weights = RIGHT[name]
    found = check(text)
    assert (found.verdict, found.checked, found.parameters) == ("pass", weights, weights), (
        found.diagnosis
    )


@pytest.mark.parametrize(
    ("program", "right", "wrong", "cause"),
    [
        (FLAT, "dA1 * sigmoid_slope(A1)", "dA1", "no-slope"),
        (FLAT, "sigmoid_slope(A1)", "sigmoid_slope(Z1)", "slope-of-wrong-value"),
        (FLAT, "return a * (1 - a)", "return a * (1 + a)", "wrong-slope"),
        (FLAT, "dA2 * sigmoid_slope(A2)", "dA2", "other-cost"),
        (FLAT, "dA2 = A2 - Y", "dA2 = A2 + Y", "output-error"),
        (FLAT, "dA1 = dZ2 @", "dA1 = dA2 @", "no-slope"),
        (FLAT, "dZ2 @ W2.T", "dZ2 @ dW2.T", "sent-back"),
        (FLAT, "X.T @ dZ1", "X.T @ dA1", "no-slope"),
        (FLAT, "A1.T @ dZ2", "Z1.T @ dZ2", "product"),
        (FLAT, "dZ1.sum(axis=0) / m", "dZ1.sum() / m", "product"),
        (FLAT, "dZ1.sum(axis=0) / m", "dZ1.sum(axis=0)", "scale"),
        (FLAT, "dZ2 @ W2.T", "2 * dZ2 @ W2.T", "scale"),
        (FLAT, "W1 -= rate", "W1 += rate", "wrong-sign"),
        (FLAT, "dW1 = X.T", "dW1 = -X.T", "wrong-sign"),
        (FLAT, "W1 -= rate", "W1 = rate", "step"),
        (FLAT, "W1 -= rate * dW1", "W1 -= rate * dW1 * W1", "step"),
        (FLAT, "X.T @ dZ1 / m", "X.T @ dZ1 / m + 1", "step"),
        (LAYERS, "self.z <= 0", "self.z > 0", "wrong-slope"),
        (LAYERS, "delta.dot(self.W.T)", "delta.dot(np.abs(self.W.T))", "sent-back"),
        (ADAM, "self.x.T.dot(delta)", "np.abs(self.x.T).dot(delta)", "product"),
        (ADAM, "return w - 0.01", "return w + 0.01", "wrong-sign"),
        (MINIMISED, "(1 - h**2)", "(1 - h)", "wrong-slope"),
        (MINIMISED, "h.T @ error", "(h * h).T @ error", "product"),
        (UPDATING_LAYERS, "0.01 * self.W", "0.01 * np.sign(self.W)", "penalty"),
        (DECAY, "(g + 0.01 * w)", "(g - 0.01 * w)", "penalty"),
        (DECAY, "(g + 0.01 * w)", "(g + 0.01 * w * w)", "penalty"),
        (LISTS, "net[1][k][j] * deltas[k]", "net[1][k][j + 1] * deltas[k]", "sent-back"),
        (LISTS, "(1 - o * o)", "(1 - o)", "wrong-slope"),
        (LISTS, "d * inputs[j]", "d * inputs[0]", "product"),
        (AUTOGRAD, "1 - t**2", "1 - t", "wrong-slope"),
        (COLUMNS, 'X) + 0.02 / 12 * p["W1"]', "X)", "penalty"),
        (MATRICES, "np.multiply(a2, 1 - a2)", "a2", "sent-back"),
        (ONE_STEP, "d2 = d * w6", "d2 = d * w5", "sent-back"),
        (ONE_STEP, "0.5 * d2 * x2", "0.5 * d2 * x1", "scale"),
        (MANY_EXAMPLES, "dW += np", "dW = np", "product"),
        (MANY_EXAMPLES, "(1 - h**2)", "(1 - h)", "wrong-slope"),
    ],
    ids=lambda each: each if len(each) < 40 else "",
)
def test_a_mistake_fails_on_its_own_line(check, program, right, wrong, cause):
    found = check(program.replace(right, wrong))
    assert (found.verdict, found.cause) == ("fail", cause), found
    assert found.fault.line == line_of(program, right), found.diagnosis


def test_a_failure_is_told_in_the_users_names(check):
    found = check(FLAT.replace("dA1 * sigmoid_slope(A1)", "dA1"))
    assert found.diagnosis == (
        "Line 24: `dZ1` is not the slope of your `loss`, though `dA1` on line 23 is. "
        "A factor g′(Z1) is missing."
    )
    verdicts = {each.name: each.verdict for each in found.blocks}
    assert verdicts == {"W1": "fail", "b1": "fail", "W2": "pass", "b2": "pass"}
    marks = {each.name: each.right for each in found.marks}
    assert (found.last_right.line, marks["dZ2"], marks["dW2"], marks["dW1"]) == (
        23,
        True,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("program", "right", "wrong", "cause", "at"),
    [
        (FLAT, "    dA1 =", "    W2 -= 1e-6 * dW2\n    dA1 =", "updated-too-soon", "dZ2 @ W2.T"),
        (FLAT, "    b1 -= rate * db1\n", "", "never-moves", "X @ W1 + b1"),
        (FLAT, "    W1 -= rate * dW1\n", "", "never-moves", "X @ W1 + b1"),
        (FLAT, "W1 -= rate * dW1", "W1[1:] -= rate * dW1[1:]", "never-moves", "W1[1:] -="),
        (FLAT, "W1 -= rate * dW1", "new = W1 - rate * dW1", "never-moves", "new = W1"),
        (LISTS, "unit[-1] += 0.05 * d", "pass", "never-moves", "z = [unit"),
        (LISTS, "range(len(inputs))", "range(1, len(inputs))", "never-moves", "range(1, len"),
        (FLAT, "b2 -= rate * db2", "b2 -= rate * (db2 + 0.1 * b1[:2])", "step", "b2 -= rate"),
        (AUTOGRAD, "        p.grad = 0.0", "        pass", "not-reset", "source.grad +="),
    ],
    ids=lambda each: each if len(each) < 40 else "",
)
def test_a_slip_that_still_trains_gets_its_own_words(check, program, right, wrong, cause, at):
    found = check(text := program.replace(right, wrong))
    assert (found.verdict, found.cause) == ("fail", cause), found.diagnosis
    assert found.fault.line == line_of(text, at)


@pytest.mark.parametrize("shown", ["", "print(np.mean((sigmoid(sigmoid(X @ W1) @ W2) - Y) ** 2))"])
def test_the_cost_may_be_worked_out_only_after_training(check, shown):
    logistic = FLAT.replace("dA2 * sigmoid_slope(A2)", "dA2").replace("loss = np", "# np")
    found = check(logistic + shown)
    assert (found.verdict, found.cause) == (("fail", "other-cost") if shown else ("pass", None))
    assert ("logistic" in found.cost) == (not shown)


@pytest.mark.parametrize(
    "unseen",
    [
        "np.array(json.loads(json.dumps(A1.tolist())))",
        "np.frombuffer(A1.tobytes()).reshape(A1.shape)",
        "np.array([each for each in A1.flat]).reshape(A1.shape)",
        "pickle.loads(pickle.dumps(A1))",
    ],
)
@pytest.mark.parametrize("where", ["A1 @ W2", "sigmoid_slope(A1)"])
def test_numbers_that_leave_the_record_make_it_inconclusive(check, unseen, where):
    found = check("import json, pickle\n" + FLAT.replace(where, where.replace("A1", unseen)))
    assert found.verdict == "inconclusive", found.diagnosis
    assert "line" in found.summary


def test_a_single_neuron_gives_way_to_the_network_after_it(check):
    neuron = """w, b = np.zeros(3), 0.0
for epoch in range(10**9):
    error = X @ w + b - labels
    w, b = w - 0.01 * X.T @ error, b - 0.01 * error.sum()
"""
    found = check(FLAT.replace("m, rate =", f"{neuron}m, rate ="))
    assert (found.verdict, found.parameters) == ("pass", 26)


def test_unmoved_weights_are_known_by_their_place_whatever_their_name(check):
    found = check("""import math, random
first = [[random.random() for _ in range(3)] for _ in range(2)]
second = [random.random() for _ in range(3)]
for x, y in [([1.5, 2.5], 1), ([0.5, -1.5], 0)] * 1000:
    h = [math.tanh(sum(x[i] * first[i][j] for i in range(2))) for j in range(3)]
    error = sum(h[j] * second[j] for j in range(3)) - y
    deltas = [error * second[j] * (1 - h[j] ** 2) for j in range(3)]
    for j in range(3):
        second[j] -= 0.1 * error * h[j]
    for i in range(2):
        first[i][0] -= 0.1 * deltas[0] * x[i]
""")
    assert (found.verdict, found.cause) == ("fail", "never-moves")


def test_a_division_by_the_outputs_is_not_held_to_the_squared_error(check):
    logistic = FLAT.replace("dA2 = A2 - Y", "dA2 = (1 - Y) / (1 - A2) - Y / A2")
    unbounded = logistic.replace("sigmoid(Z2)", "Z2 + 2").replace(" * sigmoid_slope(A2)", "")
    assert check(unbounded.replace("loss = np", "# np")).verdict == "inconclusive"


def test_a_dropout_mask_that_backprop_leaves_out_is_named(check):
    dropout = "H = sigmoid(Z1)\n    A1 = H * (rng.random(H.shape) < 0.8)"
    text = FLAT.replace("A1 = sigmoid(Z1)", dropout)
    found = check(text.replace("dA1 * sigmoid_slope(A1)", "dZ2 @ W2.T * H * (1 - H)"))
    assert "dropout's mask is left out" in found.diagnosis
    assert "though an earlier part of this line is" in found.diagnosis


def test_weights_that_one_line_updates_are_named_as_the_forward_pass_spells_them(check):
    loop = "    for p, g in ((W1, dW1), (b1, db1), (W2, dW2), (b2, db2)):\n        p -= rate * g\n"
    found = check(FLAT[: FLAT.index("    W2 -=")] + loop)
    assert [each.name for each in found.blocks] == ["W1", "b1", "W2", "b2"]
