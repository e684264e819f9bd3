"""nngui check --code, on programs that are traced."""

import json
import sys

import pytest

from tests import programs
from tests.checking.samples import coursework
from tests.test_cli import python


def test_a_right_program_passes_with_the_keys_of_any_check(cli, write):
    result = cli("check", "--code", write(programs.SCRIPT, "xor.py"), "--json")
    found = result.json
    assert (result.status, found["verdict"], found["fault"]) == (0, "pass", None)
    assert found.keys() == cli("check", "xor", "--json").json.keys()
    assert found["parameters"] == found["checked"] == programs.WEIGHTS
    assert sorted(each["name"] for each in found["blocks"]) == ["W1", "W2", "b1", "b2"]
    assert found["relative_difference"] < 1e-6
    assert "loss" in found["cost"]


def test_a_failure_quotes_the_faulty_line(cli, write):
    result = cli("check", write(programs.NO_SLOPE, "xor.py"))
    assert (result.status, result.out[:4]) == (1, "FAIL")
    assert f"fault  xor.py, line {programs.FAULTY_LINE}:  dZ1 = dA1 * 1.0" in result.out
    assert result.out.count("dZ1 = dA1") == 1
    assert f"Checked all {programs.WEIGHTS} weights" in result.out
    assert ["W1", "fail"] in [line.split()[:2] for line in result.out.splitlines()]


def test_a_fault_in_a_notebook_has_its_cell(cli, write):
    path = write(programs.notebook(programs.NO_SLOPE), "xor.ipynb")
    fault = cli("check", "--code", path, "--json").json["fault"]
    assert fault == {"file": str(path.resolve()), "line": 13, "cell": 2}


def test_a_program_that_raises_is_refused_with_its_line(cli, write):
    path = write(programs.CRASHES, "xor.py")
    result = cli("check", "--code", path, "--json")
    assert (result.status, result.json["verdict"]) == (2, "error")
    assert result.json["fault"] == {"file": str(path.resolve()), "line": programs.CRASHING_LINE}
    assert "W0" in result.json["error"]
    assert "Z1 = X @ W0 + b1" in result.err


def test_running_out_of_time_is_inconclusive(cli, write):
    path = write("while True:\n    pass", "stuck.py")
    assert cli("check", "--code", path, "--time-limit", 0.2).status == 3


def test_the_interpreter_is_the_one_that_was_named(cli, write):
    path = write(programs.SCRIPT, "xor.py")
    assert cli("check", "--code", path, "--python", sys.executable).status == 0
    result = cli("check", "--code", path, "--python", path.with_name("no-python"))
    assert (result.status, "no-python" in result.err) == (2, True)


def test_the_template_needs_no_data(cli, write):
    result = cli("check", "--code", write(coursework("own"), "mine.py"), "--json")
    assert (result.status, result.json["parameters"]) == (0, 105)


def test_tracing_loads_no_data_and_makes_no_trainer(write):
    arguments = ["check", "nowhere.csv", "--code", str(write(programs.SCRIPT, "xor.py"))]
    code = f"import sys, nngui.cli as c; c.main({arguments}); print(*sys.modules)"
    words = set(python("-c", code).stdout.split())
    assert "PASS" in words
    assert not words & {"nngui.training.trainer", "nngui.workspace.setup", "pandas", "scipy"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check"], "nothing to check"),
        (["check", "--code", "nowhere.py"], "Cannot open nowhere.py"),
        (["check", "xor", "--python", "python3"], "Add --code"),
        (["train", "nowhere.csv"], "No such file"),
    ],
)
def test_a_refusal_is_an_object_too(cli, arguments, cause):
    result = cli(*arguments, "--json")
    assert result.status == 2
    assert cause in result.json["error"]


def test_so_is_an_unknown_option(cli, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli("check", "xor", "--colour", "--json")
    assert "--colour" in json.loads(capsys.readouterr().out)["error"]
