"""Which way a file is checked, and whose verdict stands."""

import pytest

from nngui.analysis.listing import read_listing
from nngui.analysis.users_code import check_file
from nngui.checking.program.tracer.findings import Findings, Place
from nngui.workspace.setup import Setup
from tests import programs
from tests.checking.samples import coursework

A_SCRIPT = "\nfor epoch in range(3):\n    print(epoch)\n"
WRONG_NIELSEN = coursework("nielsen", "def backprop(self, x, y):", "def backprop(self, x, y, z):")


@pytest.fixture
def check(write, monkeypatch):
    def check(text, tracer_says):
        findings = Findings(tracer_says, "So says the tracer.")
        monkeypatch.setattr("nngui.analysis.users_code.check_program", lambda *_: findings)
        return check_file(write(text, "mine.py"), Setup.open("spiral").trainer().snapshot, 60)

    return check


@pytest.mark.parametrize(
    ("text", "tracer_says", "verdict", "traced"),
    [
        (programs.SCRIPT, "inconclusive", "inconclusive", True),
        (coursework("nielsen") + A_SCRIPT, "fail", "pass", False),
        (WRONG_NIELSEN + A_SCRIPT, "pass", "pass", True),
        (WRONG_NIELSEN + A_SCRIPT, "fail", "fail", True),
        (WRONG_NIELSEN + A_SCRIPT, "inconclusive", "error", True),
        ("def nnCostFunction(a):\n    return 0", "pass", "error", False),
        (coursework("own", " / len(x)", "") + A_SCRIPT, "pass", "fail", False),
        (coursework("own", "return dW", "return no") + A_SCRIPT, "pass", "error", False),
        ("def gradients(w):\n    return w" + A_SCRIPT, "pass", "pass", True),
    ],
    ids=[
        "no form",
        "a form that passes",
        "a refused form, and a script that passes",
        "a refused form, and a script that fails",
        "a refused form, and a script that is not judged",
        "a refused form without a script",
        "the template, wrong",
        "the template, broken",
        "another function called gradients",
    ],
)
def test_whose_verdict_stands(check, text, tracer_says, verdict, traced):
    found = check(text, tracer_says)
    assert (found.findings.verdict, found.traced) == (verdict, traced)


def test_a_notebook_is_listed_by_its_code_cells(write):
    path = write(programs.notebook(programs.SCRIPT), "mine.ipynb")
    assert read_listing(path).lines[Place(str(path), 2, cell=2)] == "    Z1 = X @ W1 + b1"


def test_lines_are_counted_as_python_counts_them_in_any_encoding(write):
    lines = read_listing(write(b"a = 1\x0c\r\n# caf\xe9\r\nb = 2\n", "mine.py")).lines
    assert [(place.line, text[:5]) for place, text in lines.items()] == [
        (1, "a = 1"),
        (2, "# caf"),
        (3, "b = 2"),
    ]


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}'])
def test_a_damaged_notebook_is_refused_and_has_no_lines(write, text):
    found = check_file(write(text, "mine.ipynb"), pytest.fail, 60)
    assert (found.findings.verdict, found.listings[0].lines) == ("error", {})
