"""It runs where their code runs, and leaves everything as it was."""

import ast
import json
import os
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

from nngui.checking.program import tracer
from nngui.checking.program.launch import check_program
from nngui.errors import Cancelled
from tests.checking.program.programs import DATA, FLAT, RIGHT


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]})


def test_a_notebook_runs_past_magics_and_broken_cells_and_its_cell_is_named(check):
    setup, loop = FLAT.replace("dA1 * sigmoid_slope(A1)", "dA1").split("for epoch")
    found = check(
        notebook(
            ("markdown", "# A network"),
            ("code", "%matplotlib inline\n!pip install numpy\n" + setup),
            ("code", "%%bash\necho $HOME"),
            ("code", "display(undefined)"),
            ("code", "%%time\nfor epoch" + loop),
        ),
        "net.ipynb",
    )
    assert (found.verdict, found.fault.cell, found.fault.line) == ("fail", 4, 13)


def test_plots_input_bars_and_unused_packages_do_not_stop_it(check):
    start = """import time, a_package_that_is_not_installed
import matplotlib.pyplot as plt
from tqdm.auto import tqdm, trange
figure, (left, middle, right) = plt.subplots(1, 3)
left.plot([1, 2]); plt.rcParams["font.size"] = 3; plt.show()
time.sleep(1000)
size = int(input("How many? "))
"""
    assert check(start + FLAT.replace("range(5000)", "tqdm(trange(50))")).verdict == "pass"


def test_their_data_is_found_and_their_folder_is_left_as_it_was(tmp_path):
    (folder := tmp_path / "code").mkdir()
    np.savetxt(tmp_path / "rows.txt", np.arange(36).reshape(12, 3) % 5)
    (folder / "log.txt").write_text("before")
    (folder / "helper.py").write_text("import numpy as np\nrows = np.loadtxt('../rows.txt')")
    mischief = """import os, pathlib, shutil
from helper import rows as X
os.makedirs("out/plots", exist_ok=True)
np.save("out/plots/x.npy", X)
X = np.load("out/plots/x.npy")
open("log.txt", "a").write(" after")
pathlib.Path("helper.py").write_text("")
os.rename("log.txt", "moved.txt"); os.remove("train.py"); shutil.rmtree("..")
"""
    (folder / "train.py").write_text(FLAT.replace(DATA, DATA + mischief))

    def everything():
        return {each: each.is_file() and each.read_bytes() for each in tmp_path.rglob("*")}

    before, found = everything(), check_program(folder / "train.py")
    assert (found.verdict, everything()) == ("pass", before)
    assert [Path(each).name for each in found.files] == ["train.py", "helper.py"]


def test_a_module_of_classes_points_to_its_user_or_says_what_to_add(check, write):
    alone = check("class Perceptron:\n    pass\n", "model.py")
    assert (alone.verdict, "Perceptron(...)" in alone.diagnosis) == ("inconclusive", True)
    write("from model import Perceptron\nPerceptron().train()", "run.py")
    assert "run.py" in check("class Perceptron:\n    pass\n", "model.py").diagnosis


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("dZ2 @ W2.T", "dZ2 @ W2", ["(12, 2)", "(4, 2)", "transposing `W2`"]),
        ("dZ2 @ W2.T", "np.dot(dZ2, W2)", ["`dZ2` has the shape (12, 2)", "transposing `W2`"]),
        ("rate * dW1", "rate * dW1.T", ["(3, 4)", "(4, 3)", "transposed"]),
        ("rng.normal(size=(12, 3))", "np.load('absent.npy')", ["absent.npy", "own folder"]),
        ("m, rate =", "import absent; absent.load(); m, rate =", ["absent", "--python"]),
        ("m, rate =", "print 'm'; m, rate =", ["Python 2"]),
    ],
)
def test_an_error_gives_the_line_and_what_to_try(check, right, wrong, words):
    found = check(FLAT.replace(right, wrong))
    assert (found.verdict, found.fault.line) == ("error", FLAT[: FLAT.index(right)].count("\n") + 1)
    assert [each for each in words if each not in found.summary + found.diagnosis] == []


def test_a_program_that_never_trains_is_stopped_by_the_limit_or_by_cancel(check):
    endless = "while True:\n    pass"
    assert "stopped" in check(endless, seconds=0.3).summary

    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        check(endless, progress=cancel)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_memory_is_limited(check, monkeypatch):
    monkeypatch.setattr("nngui.checking.program.launch.usable_memory", lambda: 2 * 1024**3)
    assert "MemoryError" in check("big = bytearray(3 * 1024**3)").summary


def test_it_runs_under_an_interpreter_that_has_only_their_packages(check, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "theirs", symlinks=os.name != "nt")
    python = next((tmp_path / "theirs").glob("*/python.exe" if os.name == "nt" else "bin/python"))
    assert "does not have NumPy" in check(FLAT, python=python).summary
    packages = next((tmp_path / "theirs").rglob("site-packages"))
    (packages / "numpy.pth").write_text(str(Path(np.__file__).parents[1]))
    (packages / "their_data.py").write_text("def size():\n    return 3")
    text = "import their_data\n" + FLAT.replace("(12, 3)", "(12, their_data.size())")
    assert (check(text).verdict, check(text, python=python).verdict) == ("error", "pass")


def test_the_tracer_is_python_3_9_with_numpy_alone():
    imported = set()
    for file in Path(tracer.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes(), feature_version=(3, 9))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"numpy"}


@pytest.mark.skipif("NNGUI_OLD_PYTHON" not in os.environ, reason="no Python 3.9 was named")
@pytest.mark.parametrize("name", ["flat", "adam", "lists", "np.matrix", "no loop"])
def test_it_runs_under_the_oldest_python(check, name):
    assert check(RIGHT[name][0], python=Path(os.environ["NNGUI_OLD_PYTHON"])).verdict == "pass"
