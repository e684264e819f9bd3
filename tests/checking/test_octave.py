"""nnCostFunction.m gets the same check as its Python port."""

import os
import sys
from pathlib import Path

import pytest

from nngui.checking.code import child
from nngui.checking.code.octave import installation
from nngui.checking.code.octave.exercise import read_exercise
from nngui.errors import Cancelled
from tests.checking.samples import coursework
from tests.helpers import random_case

needs_octave = pytest.mark.skipif(not installation.find_octave(), reason="Octave is not installed")
MAIN = "nnCostFunction.m"
SIGMOID = "function g = sigmoid(z)\n  g = 1 ./ (1 + exp(-z));\nend\n"
SLOPE = """function g = sigmoidGradient(z)
  g = zeros(size(z));
  g = sigmoid(z) .* (1 - sigmoid(z));
end
"""


def exercise(*edits):
    return coursework("machine_learning", *edits, language="m")


@pytest.fixture(autouse=True)
def neighbours(write):
    write(SIGMOID, "sigmoid.m")
    write(SLOPE, "sigmoidGradient.m")


@needs_octave
@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ((), "labels from 1, unrolled by column"),
        (("y == 1:labels", "y == 0:labels - 1", "h - Y", "h .- Y"), "labels from 0"),
        (("hidden, inputs + 1)", "25, 401)"), "400-25-10 network"),
        (("[J, grad]", "[J, G1, G2]"), "matrices returned"),
        (("labels, X, y,", "X, y, labels,"), "labels from 1"),
    ],
)
def test_correct_code_passes_and_its_conventions_are_shown(check, edits, said):
    result = check(exercise(*edits), MAIN)
    assert (result.report.verdict, result.fault) == ("pass", None)
    assert said in "\n".join(result.details)


@needs_octave
@pytest.mark.parametrize(
    ("octave", "python"),
    [
        (("h - Y", "Y - h"), ("h - Y", "Y - h")),
        ((" .* sigmoidGradient(z2)", ""), (" * a2 * (1 - a2)", "")),
        (("(1 - h))) / m", "(1 - h)))"), ("(1 - h)) / m", "(1 - h))")),
        (("+= lambda / m", "+= 0"), ("+= lambda_ / m", "+= 0")),
    ],
)
def test_a_mistake_gets_the_diagnosis_of_its_python_port(check, octave, python):
    report = check(exercise(*octave), MAIN).report
    assert report.verdict == "fail"
    assert report.explanation == check(coursework("machine_learning", *python)).report.explanation


@needs_octave
@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("sigmoidGradient.m", SLOPE.replace("1 - ", "1 + "), 3),
        ("sigmoidGradient.m", SLOPE.replace("sigmoid(z)", "z"), 3),
        ("sigmoidGradient.m", SLOPE.replace("  g = sigmoid", "  % g = sigmoid"), 2),
        ("sigmoid.m", SIGMOID.replace("-z", "z"), 2),
    ],
)
def test_a_fault_in_a_neighbour_is_told_apart(check, write, name, text, line):
    path = write(text, name)
    result = check(exercise(), MAIN)
    assert result.report.verdict == "fail"
    assert (Path(result.fault.file), result.fault.line) == (path.resolve(), line)
    assert f"({name}, line {line}) is wrong" in result.report.explanation
    assert "the rest is right" in result.report.explanation


@needs_octave
def test_a_slope_in_terms_of_a_is_not_blamed_for_another_mistake(check, write):
    write(SLOPE.replace("sigmoid(z)", "z"), "sigmoidGradient.m")
    given_a = ("sigmoidGradient(z2)", "sigmoidGradient(sigmoid(z2))")
    assert check(exercise(*given_a), MAIN).report.verdict == "pass"
    result = check(exercise(*given_a, "h - Y", "Y - h"), MAIN)
    assert (result.fault, result.report.diagnosis.names) == (None, ("wrong-sign",))


@needs_octave
def test_picking_a_neighbour_checks_the_cost_function_and_lists_its_files(check, write):
    write(exercise(), MAIN)
    result = check("clear; close all; error('the script ran');\n", "ex4.m")
    assert result.report.verdict == "pass"
    names = {each.name for each in result.outcome.files}
    assert names == {MAIN, "sigmoid.m", "sigmoidGradient.m", "ex4.m"}


@needs_octave
def test_missing_neighbours_are_supplied_with_a_note(check, tmp_path):
    for name in ("sigmoid.m", "sigmoidGradient.m"):
        (tmp_path / name).unlink()
    result = check(exercise(), "nnCostFunction (1).m")
    assert result.report.verdict == "pass"
    assert [note.split()[0] for note in result.outcome.notes] == ["sigmoid.m", "sigmoidGradient.m"]


@needs_octave
def test_nothing_blocks_and_the_folder_is_left_as_it_was(check, write, tmp_path):
    write("1\n", "one.txt")
    noise = """for i = 1:500, i, end
  fprintf('no newline'); pause; keyboard; input('Go on? '); figure; plot(X); hold on;
  save notes.txt m; m *= load('one.txt');
  d3 ="""
    text = "% caf\xe9\n".encode("latin-1") + exercise("d3 =", noise).encode()
    write(text, MAIN)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = check(text, MAIN)
    assert result.report.verdict == "pass"
    assert "  i = 1" in result.details
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@needs_octave
@pytest.mark.parametrize(
    ("edits", "line", "said"),
    [
        (("d2' * a1", "d2 * a1"), 17, "8x6 and 8x5 do not fit. In a matrix product"),
        (("T2(:, 2:end)) .*", "T2) .*"), 16, "a bias column"),
        (("h - Y", "1 / h"), 15, "Write ./ to divide"),
        (("ones(m, 1), X", "ones(1, m), X"), 9, "Arrays that are joined"),
        (("h - Y", "h - target"), 15, "'target' undefined"),
        (("h - Y", "h - * Y"), 15, "syntax error"),
        (("d3 =", "exit; d3 ="), 15, "the code exits"),
    ],
)
def test_an_error_comes_with_its_file_and_line(check, edits, line, said):
    result = check(exercise(*edits), MAIN)
    assert (Path(result.fault.file).name, result.fault.line) == (MAIN, line)
    assert result.outcome.error.what.startswith(f"{MAIN}, line {line}: ")
    assert said in str(result.outcome.error)


@needs_octave
@pytest.mark.parametrize("slip", ["*", ".* .*"])
def test_an_error_in_a_neighbour_is_placed_there(check, write, slip):
    write(SLOPE.replace(".*", slip), "sigmoidGradient.m")
    assert check(exercise(), MAIN).fault.words() == "sigmoidGradient.m, line 3"


@needs_octave
@pytest.mark.skipif(sys.platform != "linux", reason="It looks in /proc")
def test_an_octave_that_is_stuck_ends_with_the_check(check, tmp_path):
    pid = tmp_path / "pid"
    stuck = f"dlmwrite('{pid}.part', getpid()); rename('{pid}.part', '{pid}'); while 1, end; d3 ="

    def cancel_once_stuck(share):
        if pid.exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        check(exercise("d3 =", stuck), MAIN, cancel_once_stuck, time_limit=60)
    try:
        command = Path("/proc", pid.read_text().strip(), "cmdline").read_bytes()
    except OSError:
        command = b""
    assert b"octave" not in command


def test_a_folder_without_the_cost_function_says_what_to_choose(check):
    assert "there is none beside it" in check("x = 1;", "other.m").outcome.error.what


def test_a_name_in_a_comment_does_not_bring_its_file_in(write):
    write("x = 1;", "ex4.m")
    assert list(read_exercise(write(exercise(), MAIN))) == [
        "nnCostFunction",
        "sigmoid",
        "sigmoidGradient",
    ]


@pytest.mark.skipif(os.name == "nt", reason="Programs there need a suffix")
def test_the_newest_octave_in_the_usual_places_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for variable in ("ProgramFiles", "LOCALAPPDATA", "SystemDrive"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert installation.find_octave("win32") is None
    for version in ("9.4.0", "10.1.0"):
        (folder := tmp_path / "GNU Octave" / f"Octave-{version}" / "mingw64" / "bin").mkdir(
            parents=True
        )
        (folder / "octave-cli").touch(0o755)
    assert installation.find_octave("win32") == str(folder / "octave-cli")


def test_without_octave_the_message_says_how_to_install_it(write, monkeypatch):
    monkeypatch.setattr(child, "find_octave", lambda: None)
    error = child.examine(write(exercise(), MAIN), random_case(0)).error
    assert "needs GNU Octave" in error.what
    assert "install" in error.remedy
