import json

import pytest

from nngui.checking.code.template import starter
from nngui.errors import Cancelled
from tests.checking.samples import coursework

ML = "machine_learning"
UNROLLED = "np.r_[G1.ravel(ORDER), G2.ravel(ORDER)]"
PENALISED = "Y.shape[1] + _lambda / Y.size * W"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (("own",), "pass with penalty off; pass with penalty on"),
        ((ML,), "labels from 1, unrolled by column, a vector returned, the penalty λ/2m"),
        ((ML, '"F"', '"C"', "y - 1", "y"), "labels from 0, unrolled by row"),
        ((ML, "np.c_[np.ones(m), X]", "X", UNROLLED, "G1, G2"), "a ones column in X, matrices"),
        ((ML, "np.eye(labels)[y - 1]", "np.eye(10)[y[:, 0] - 1]"), "y as a column"),
        (("deep_learning",), "examples as columns"),
        (("nielsen",), "with the quadratic cost"),
        (("nielsen", " * out * (1 - out)", ""), "with the logistic cost"),
        (("cs231n",), "the penalty λ Σw²"),
        ((ML, "inputs, hidden, labels, X, y,", "X, y, inputs, hidden, labels,"), "labels from 1"),
        ((ML, "nnCostFunction", "my_cost", "X, y,", "X, y, m,", "m = len(X)", ""), "labels from 1"),
        ((ML, "(nn_params,", "(T1, T2,", "T1 = nn", "# ", "T2 = nn", "# "), "a vector returned"),
        ((ML, "    m = len(X)\n", "", "plt.show()", "m, n = digits.shape"), "labels from 1"),
        (("nielsen", "Network", "Brain", "backprop", "backProp", "biases", "bias"), "on, λ"),
        (("nielsen", "nabla_b, nabla_w\n", "nabla_w, nabla_b\n", "db, dw =", "dw, db ="), "on, λ"),
        (
            ("deep_learning", "Y, caches", "Y, caches, _lambda=0.5", "Y.shape[1]", PENALISED),
            "on, λ",
        ),
        (("cs231n", "+ reg *", "+ 0.5 * reg *", "2 * reg", "reg"), "the penalty λ/2 Σw²"),
    ],
)
def test_correct_coursework_passes_and_its_conventions_are_shown(check, code, said):
    result = check(coursework(*code))
    assert result.outcome.error is None
    assert result.report.verdict == "pass"
    assert said in "\n".join(result.details)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        (("own", " / len(x)", ""), "no-mean"),
        (("own", "(1 - a[l] ** 2)", "a[l] * (1 - a[l])"), "sigmoid-slope"),
        (("own", "a[l] ** 2", "np.tanh(a[l]) ** 2"), "slope-of-a"),
        (("own", "delta.T @ a[l] / len(x)", "np.outer(delta[-1], a[l][-1])"), "last-example"),
        (("own", "l2 / m", "l2"), "penalty-scale"),
        (("own", "(1 - a[l] ** 2)", "(1 - a[l] ** 2 * (l == 1))"), "no-slope"),
        (("own", "(1 - a[l] ** 2)", "0.25 / np.cosh(a[l] / 2) ** 2"), "sigmoid-slope"),
        (("own", "(1 - a[l] ** 2)", "a[l]"), "value-for-slope"),
        (("own", "(delta @ weights[l])", "2 * (delta @ weights[l])"), "factor-2"),
        (
            ("own", "delta.T @ a[l]", "(a[l].T @ delta if l == 1 else delta.T @ a[l])"),
            "no-transpose",
        ),
        (("own", "axis=0) / len(x)", "axis=0) / len(x) + l2 * biases[l]"), "bias-penalty"),
        ((ML, "    return J", "    G1[:, 0] += lambda_ / m\n    return J"), "bias-penalty"),
        (("nielsen", "* out * (1 - out)", "* squash(out) * squash(-out)"), "slope-of-a"),
        ((ML, "d3 = h - Y", "d3 = Y - h"), "wrong-sign"),
        ((ML, "G1[:, 1:] += lambda_ / m * T1[:, 1:]", "G1 += lambda_ / m * T1"), "bias-penalty"),
        (("deep_learning", " * (A > 0)", ""), "no-slope"),
        (("nielsen", "(out - y) *", "2 * (out - y) *"), "factor-2"),
        (("cs231n", " + 2 * reg * W1", ""), "no-penalty"),
        (("cs231n", "d1.sum(0)", "0 * b1"), "zero-bias"),
    ],
)
def test_the_usual_spellings_of_a_bug_are_named(check, code, name):
    assert name in check(coursework(*code)).report.diagnosis.names


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ((ML, "T1[:, 1:] ** 2", "T1**2", "T2[:, 1:] ** 2", "T2**2"), "penalises the biases too"),
        (
            (ML, "np.log(1 - h)) / m", "np.log(1 - h))"),
            "lacks its 1/m. The gradient itself is right",
        ),
        (("cs231n", "(np.sum(W1**2)", "(b1 @ b1 + b2 @ b2 + np.sum(W1**2)"), "the biases too"),
        (
            ("own", "np.tanh(zs[-1])", "zs[-1].clip(0)", "(1 - a[l] ** 2)", "(a[l] > 0)"),
            "relu, relu",
        ),
        ((ML, UNROLLED, "np.r_[G1.ravel(), G2.ravel()]"), "unrolled in the other order"),
        (("deep_learning", ' + parameters[f"b{l}"]', ""), "The forward pass is wrong"),
        (("own", "return dW, db", "return [w * np.nan for w in dW], db"), "NaN or infinity in W1"),
    ],
)
def test_other_faults_are_told_from_backward_ones(check, code, said):
    report = check(coursework(*code)).report
    assert report.verdict == "fail"
    assert said in report.explanation


@pytest.mark.parametrize("seed", range(3))
def test_correct_code_in_float32_passes(check, seed):
    single = "    x, y, weights, biases = np.float32(x), np.float32(y), *([np.float32(p) for p in ps] for ps in (weights, biases))\n"  # noqa: E501
    report = check(
        coursework("own", "    a, zs =", single + "    a, zs ="), seed=seed, hidden=[30] * 3
    ).report
    assert "agrees with the numeric gradient to single precision" in report.summary


def test_the_script_around_the_definitions_does_not_run(check, write):
    notes = write("precious", "notes.txt")
    skipped = check(coursework(ML)).outcome.skipped
    assert [line.split(":")[0] for line in skipped] == [f"mine.py, line {n}" for n in (2, 5, 6, 32)]
    assert sorted(each.name for each in notes.parent.iterdir()) == ["mine.py", "notes.txt"]
    assert notes.read_text() == "precious"


def test_neighbours_are_imported_with_the_same_care(check, write, tmp_path):
    (tmp_path / "course" / "nets").mkdir(parents=True)
    write(
        "import numpy as np\nraise SystemExit\nrelu = lambda z: np.maximum(z, 0)\n",
        "course/layers.py",
    )
    write("from numpy import exp\n", "course/nets/tools.py")
    imports = "from course.layers import *\nfrom .. import layers\nimport tools"
    code = coursework(
        "cs231n",
        "import numpy as np",
        imports,
        "np.maximum(X @ W1 + b1, 0)",
        "layers.relu(X @ W1 + b1)",
        "np.exp",
        "tools.exp",
    )
    assert check(code, "course/nets/net.py").report.verdict == "pass"


def test_a_notebook_is_checked_and_its_errors_name_the_cell(check):
    def notebook(code):
        cells = ["%matplotlib inline\n!ls\nimport numpy as np", "not ( python", code]
        return json.dumps(
            {"cells": [{"cell_type": "code", "source": each.splitlines(True)} for each in cells]}
        )

    code = coursework("deep_learning", "import numpy as np", "")
    assert check(notebook(code), "week4.ipynb").report.verdict == "pass"
    error = check(notebook(code.replace("W.T @", "W @")), "week4.ipynb").outcome.error
    assert error.what.startswith("week4.ipynb, cell 3, line 23: `W` has the shape")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return 1 / 0", "mine.py, line 3: ZeroDivisionError"),
        ("plt.plot(x)", "line 3: ModuleNotFoundError: No module named 'not_installed'"),
        (
            "return [w.T for w in weights], biases",
            "dW1 has the shape (2, 8), but W1 has the shape (8, 2). It is transposed",
        ),
        ("plt.show()", "Put that module beside the file"),
        (
            "return n\nm = len(data)\nn = m",
            "script that sets it is skipped (mine.py, line 5: n = m",
        ),
        ("pass\ndef gradients(net): pass", "nngui calls gradients(weights, biases, x, y)"),
        ("pass", "returned nothing"),
        ("raise SystemExit", "line 3: the code exits"),
        ("import os; os._exit(7)", "exit status 7"),
        ("input()", "EOFError"),
        ("exec 'x = 1'", "line 3: this is Python 2"),
        ("{}.has_key(3)", "line 3: this is Python 2"),
        ("return (", "line 3: SyntaxError"),
    ],
)
def test_code_that_cannot_give_a_gradient_gets_a_helpful_message(check, body, said):
    result = check(
        f"import not_installed as plt\ndef gradients(weights, biases, x, y):\n    {body}\n"
    )
    assert result.report is None
    assert said in str(result.outcome.error)


def test_printing_and_changing_arguments_are_reported_and_do_no_harm(check):
    result = check(
        coursework("own", "    return", "    print('hello'); x *= 0; weights[0] += 1\n    return")
    )
    assert result.report.verdict == "pass"
    assert "  hello" in result.details
    assert "gradients changes its arguments" in result.outcome.notes[0]


FOREVER = "def gradients(weights, biases, x, y):\n    while True: print('again')\n"


def test_an_endless_loop_is_stopped_by_the_time_limit_or_by_cancel(check):
    def cancel(share):
        raise Cancelled

    assert "still running after 0.3 s" in check(FOREVER, time_limit=0.3).outcome.error.what
    with pytest.raises(Cancelled):
        check(FOREVER, progress=cancel)


def test_the_template_runs_and_says_what_is_left_to_do(check):
    report = check(starter(("tanh", "tanh", "sigmoid"), "logistic")).report
    assert "still to be written" in report.explanation


def test_the_command_line_gives_a_status_for_each_outcome(cli, write):
    files = (coursework("own"), coursework("own", " / len(x)", ""), "x = (")
    assert [cli("check", "spiral", "--code", write(text, "a.py")).status for text in files] == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize(
    "code",
    [
        ("cs231n", "as np", "as np\nfrom past.builtins import xrange", "[range", "[xrange"),
        (
            ML,
            "as np",
            "as np, pandas",
            "np.eye(labels)[y - 1]",
            "pandas.get_dummies(y).as_matrix()",
        ),
        (ML, "m = len(X)", "m = np.product(X.shape[:1])"),
    ],
)
def test_code_written_for_older_libraries_passes(check, code):
    assert check(coursework(*code)).report.verdict == "pass"


COST_CLASSES = """
class Squares:
    fn = lambda a, y: np.sum((a - y) ** 2) / 2
    delta = lambda a, y: (a - y) * a * (1 - a)

class Entropy:
    fn = lambda a, y: -np.log(np.where(y, a, 1 - a)).sum()
    delta = lambda a, y: a - y

class Distance:
    fn = lambda a, y: np.abs(a - y).sum()
    delta = lambda a, y: np.sign(a - y) * a * (1 - a)

class Network:
    cost = Entropy
"""


@pytest.mark.parametrize(("slope", "verdict"), [("a * (1 - a)", "pass"), ("a", "fail")])
def test_each_cost_of_a_network_is_checked_and_not_only_the_default(check, slope, verdict):
    classes = COST_CLASSES.replace("a * (1 - a)", slope)
    delta = ("(out - y) * out * (1 - out)", "self.cost.delta(out, y)")
    result = check(coursework("nielsen", "class Network:", classes, *delta))
    assert result.report.verdict == result.reports["Squares"].verdict == verdict
    assert result.reports["penalty off"].verdict == "pass"
    assert "Not checked: Distance" in result.outcome.notes[0]


@pytest.mark.parametrize(("mean", "verdict"), [("np.mean", "pass"), ("np.sum", "fail")])
def test_an_update_step_without_a_penalty_is_checked_too(check, mean, verdict):
    code = coursework("nielsen", ", lmbda, n", "", " - eta * lmbda / n", "", "np.mean", mean)
    result = check(code)
    assert result.report.verdict == result.reports["update_mini_batch"].verdict == verdict
    assert verdict == "pass" or "This shows with update_mini_batch" in result.report.explanation
