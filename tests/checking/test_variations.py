"""Coursework that strays from its form is still judged, and its errors are explained."""

import json

import pytest

from nngui.checking.code.recognising import defines_a_form
from tests.checking.samples import coursework

ML, DL = "machine_learning", "deep_learning"
THREE_THETAS = (
    *("params, layout,", "theta1, theta2, theta3,"),
    *("    cuts =", "    thetas = [theta1, theta2, theta3]  #"),
    *("thetas = [part", "# "),
    *("np.concatenate([each.ravel() for each in grads])", "*grads, a"),
)
BIASES_IN_COST = ("(np.sum(W1**2)", "(b1 @ b1 + b2 @ b2 + np.sum(W1**2)")
BIASES_IN_GRADIENT = (
    "d1.sum(0)",
    "d1.sum(0) + 2 * reg * b1",
    "d2.sum(0)",
    "d2.sum(0) + 2 * reg * b2",
)
STEP = "eta * np.mean(g, 0)"
PYTHON_2 = """import numpy as np
def show(a):
\ttry: print "a", (a,
          1)  # Both.
        except ValueError, error: print "none"; return a <> 0
"""


def classes(count):
    return (DL, "    return X, caches", f"    assert X.shape[0] == {count}\n    return X, caches")


SUMMED = (
    "-np.mean(Y * np.log(AL) + (1 - Y) * np.log(1 - AL))",
    "-np.log(np.where(Y, AL, 1 - AL)).sum(0).mean()",
)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (("any_depth",), "4-6-5-3 network"),
        (("any_depth", *THREE_THETAS), "matrices returned"),
        (("any_depth", "strength):", "strength=0.0, verbose=False):"), "pass with penalty on"),
        ((*classes(10), *SUMMED), "4-6-5-10 network"),
        ((*classes(26), *SUMMED), "4-6-5-26 network"),
        (("cs231n", *BIASES_IN_COST, *BIASES_IN_GRADIENT), "The biases are penalised too"),
        (("nielsen", STEP, "eta * np.sign(np.mean(g, 0))"), "not plain gradient descent"),
        ((DL, "import numpy as np", PYTHON_2, "in range", "in xrange", "// 2", "/ 2"), "Python 2"),
    ],
)
def test_correct_code_passes(check, code, said):
    result = check(coursework(*code))
    assert result.outcome.error is None
    assert result.report.verdict == "pass"
    assert said in "\n".join(result.details)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        (("any_depth", " * below * (1 - below)", ""), "no-slope"),
        (("any_depth", *THREE_THETAS, " + strength * weights", ""), "no-penalty"),
        (("cs231n", *BIASES_IN_GRADIENT), "bias-penalty"),
        (("cs231n", *BIASES_IN_COST, *BIASES_IN_GRADIENT, " + 2 * reg * W1", ""), "no-penalty"),
        (("nielsen", " - eta * lmbda / n", ""), "no-penalty"),
        (("nielsen", STEP, "np.sign(g[0])", "(out - y)", "(y - out)"), "wrong-sign"),
    ],
)
def test_mistakes_are_still_found(check, code, name):
    assert name in check(coursework(*code)).report.diagnosis.names


def test_an_update_with_momentum_is_not_taken_for_a_wrong_gradient(check):
    momentum = """        self.v = getattr(self, "v", 0) / 2 + np.mean([g[0] for g in db], 0) / 2
        self.biases = [self.biases[0] - eta * self.v, *self.biases[1:]]  #"""
    result = check(coursework("nielsen", "        self.biases = [b -", momentum))
    assert result.report.verdict == "pass"
    assert "Not checked: the penalty" in result.outcome.notes[0]


def test_python_2_keeps_its_division_of_whole_numbers(check):
    mean = ("dZ @ A.T / Y.shape[1]", "1 / Y.shape[1] * dZ @ A.T")
    assert check(coursework(DL, *mean)).report.verdict == "pass"
    assert check(coursework(DL, *mean, "import numpy as np", PYTHON_2)).report.verdict == "fail"


def test_a_fault_in_a_ports_sigmoid_gradient_is_told_apart(check, write):
    write("from numpy import exp\n\ndef sigmoidGradient(z):\n    return exp(-z)\n", "slopes.py")
    slope = ("(d3 @ T2 * a2 * (1 - a2))[:, 1:]", "d3 @ T2[:, 1:] * sigmoidGradient(a1 @ T1.T)")
    result = check(coursework(ML, "ORDER = ", "from slopes import *\nORDER = ", *slope))
    assert result.fault.words() == "slopes.py, line 3"
    assert "at z = 0 it gives 1, and not 0.25" in result.report.explanation


def test_other_weights_are_tried_where_the_users_gradient_vanishes(check):
    sigmoid = (
        "np.tanh(zs[-1])",
        "1 / (1 + np.exp(-zs[-1]))",
        "(1 - a[l] ** 2)",
        "a[l] * (1 - a[l])",
    )
    result = check(coursework("own", *sigmoid), hidden=[5] * 12, activation="sigmoid")
    assert result.report.verdict == "pass"


@pytest.mark.parametrize(
    ("edits", "shapes", "hint"),
    [
        (
            ("d2.T @ a1", "d2 @ a1"),
            "`d2` has the shape (8, 6) and `a1` has (8, 5)",
            "transposing the first",
        ),
        (("d2.T @ a1", "np.dot(d2, a1)"), "(8, 6) and `a1` has (8, 5)", "4-6-3, with 8 examples"),
        (("d2.T @ a1", "d2.dot(a1)"), "(8, 6) and `a1` has (8, 5)", "transposing the first"),
        (("d2.T @ a1", "d2.T * a1"), "(6, 8) and `a1` has (8, 5)", "that is @"),
        (("h - Y", "h.T - Y"), "(3, 8) and `Y` has (8, 3)", "the other's transpose"),
        (("G1[:, 1:] +=", "G1 +="), "`G1` has the shape (6, 5)", "bias column"),
        (("G1[:, 1:] +=", "G1[:] ="), "`G1[:]` has the shape (6, 5)", "bias column"),
        (
            ("np.c_[np.ones(m), X]", "np.hstack([np.ones(m), X])"),
            "(8,) and `X` has (8, 4)",
            "joined",
        ),
        (
            ("(hidden, inputs + 1,", "(hidden, inputs,"),
            "(30,), which cannot become (6, 4)",
            "count",
        ),
    ],
)
def test_a_shape_error_gives_both_shapes_and_a_hint(check, edits, shapes, hint):
    result = check(coursework(ML, *edits))
    error = result.outcome.error
    assert error.what.startswith(f"{result.fault.words()}: ")
    assert shapes in error.what
    assert hint in error.remedy


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((coursework(form), True) for form in ("own", ML, DL, "nielsen", "cs231n")),
        (coursework(ML, "nnCostFunction", "my_cost"), True),
        (coursework("nielsen", "Network", "Brain"), True),
        ("def nn_cost_function(:\n", True),
        ("from neighbour import TwoLayerNet", True),
        ("from neighbour import *", True),
        ("from mine import *\nfrom neighbour import np", False),
        ("gradients = []\ndef cost(w): pass\nclass Layer:\n    def backward(self): pass", False),
        ("raise SystemExit(", False),
    ],
    ids=range(13),
)
def test_a_form_is_recognised_by_reading_alone(write, text, expected):
    write(coursework("cs231n"), "neighbour.py")
    assert defines_a_form(write(text, "mine.py")) is expected


def test_notebooks_and_octave_files_are_recognised_and_missing_files_are_not(write, tmp_path):
    cell = {"cell_type": "code", "source": "%matplotlib inline\n" + coursework("own")}
    assert defines_a_form(write(json.dumps({"cells": [cell]}), "mine.ipynb"))
    assert defines_a_form(write("", "ex4.m"))
    assert not defines_a_form(tmp_path / "absent.py")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import neighbour, absent\nX = [1]\nX[0] = 2\nif X:\n    def f(): print(X)", False),
        ("if __name__ == '__main__':\n    main()", True),
        ("for i in [1]: pass", True),
    ],
)
def test_a_skipped_script_is_noticed_in_the_chosen_file_only(check, write, text, expected):
    write("print('a script')", "neighbour.py")
    assert check(text).outcome.has_script is expected
