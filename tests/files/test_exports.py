"""Each way of taking a network away gives nngui's own predictions."""

import io
import re
import runpy
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from scipy.io import loadmat

import nngui
from nngui.data.formats.source import Source
from nngui.errors import InputError
from nngui.files.exports import EXPORTS
from nngui.files.weights import load_weights
from nngui.locate import resource
from tests.files.test_predictions import FRAME
from tests.files.test_weights import raw_rows
from tests.helpers import trained


def script_and_app(cli, capsys, tmp_path, data, new, *options):
    for name in ("predict.py", "m.npz"):
        assert cli("train", data, *options, "--epochs", 3, "--out", tmp_path / name).status == 0
    ours = cli("predict", tmp_path / "m.npz", new).out
    runpy.run_path(tmp_path / "predict.py")["main"](new)
    return (
        pd.read_csv(io.StringIO(text), dtype={"id": str})
        for text in (capsys.readouterr().out, ours)
    )


@pytest.mark.parametrize(
    ("how", "options"),
    [
        ({}, ["--use", "day", "--threshold", 0.3]),
        ({"sep": ";", "decimal": ","}, ["--target", "size", "--decimal", "comma"]),
        ({"header": False}, ["--target", 3]),
    ],
)
def test_the_standalone_script_takes_the_raw_csv(cli, capsys, write, tmp_path, how, options):
    messy = FRAME.replace({"0002": "=1+1", "2": "unseen", "3+": " 3+ "})
    data, new = (
        write(FRAME.to_csv(index=False, **how)),
        write(messy.to_csv(index=False, **how), "new.csv"),
    )
    theirs, ours = script_and_app(cli, capsys, tmp_path, data, new, *options)
    if "header" in how:  # Without a name, 0002 is a number to nngui and text to the script.
        theirs, ours = theirs.iloc[:, 1:], ours.iloc[:, 1:]
    pd.testing.assert_frame_equal(theirs, ours)
    assert not re.search(
        r"^(import|from) nngui", (tmp_path / "predict.py").read_text("utf-8"), re.M
    )


@pytest.mark.parametrize(
    "name", ["titanic_train.csv", "penguins.csv", "AirQualityUCI.csv", "auto-mpg.data"]
)
def test_the_standalone_script_on_public_files(cli, capsys, corpus, tmp_path, name):
    pd.testing.assert_frame_equal(
        *script_and_app(cli, capsys, tmp_path, corpus / name, corpus / name), atol=1e-7
    )


def test_the_standalone_script_makes_the_derived_inputs(cli, capsys, write, tmp_path):
    new = write("x1,x2\n0.3,-0.2\n,0.9\n")
    pd.testing.assert_frame_equal(
        *script_and_app(cli, capsys, tmp_path, "xor", new, "--derived", "sines,squares,product")
    )


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        ("iris", {"hidden": [5, 5, 5], "activation": ["relu", "leaky_relu", "linear"]}),
        ("moons", {"threshold": 0.8, "derived": ["squares", "product", "sines"]}),
        ("surface", {"activation": "sigmoid"}),
    ],
)
def test_onnx_runtime_agrees(sample, settings, tmp_path):
    snapshot = trained(sample, **settings).snapshot()
    EXPORTS[".onnx"].write(path := tmp_path / "m.onnx", snapshot)
    table = snapshot.dataset.table
    x = np.array([each.numbers for each in table.columns[:-1]]).T
    x[0, 0] = np.nan
    predicted, *_ = onnxruntime.InferenceSession(path).run(None, {"input": x.astype(np.float32)})
    expected = snapshot.model().predict(x)
    if snapshot.dataset.classes:
        assert list(predicted) == list(expected.astype(str))
    else:
        assert predicted[:, 0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("sample", ["iris", "digits"])
def test_thetas_have_the_scaling_folded_in(sample, tmp_path):
    trainer = trained(sample, activation="sigmoid", cost="logistic", hidden=[7, 5], epochs=20)
    EXPORTS[".mat"].write(path := tmp_path / "t.mat", trainer.snapshot())
    saved, a = loadmat(path, squeeze_me=True), raw_rows(trainer)
    expected = trainer.snapshot().model().predict(a)
    if sample == "digits":  # As in the course, the last output stands for 0.
        assert list(nngui.load(path).predict(a).astype(int) % 10) == list(expected.astype(int))
    for l in (1, 2, 3):
        a = 1 / (1 + np.exp(-np.c_[np.ones(len(a)), a] @ saved[f"Theta{l}"].T))
    assert list(saved["classes"][a.argmax(axis=1)]) == list(expected.astype(str))


def test_thetas_are_refused_for_other_activations(tmp_path):
    with pytest.raises(InputError, match="this network has tanh"):
        EXPORTS[".mat"].write(tmp_path / "t.mat", trained().snapshot())


def test_the_history_has_a_row_for_each_epoch(tmp_path):
    snapshot = trained().snapshot()
    EXPORTS[".csv"].write(tmp_path / "h.csv", snapshot)
    history = pd.read_csv(tmp_path / "h.csv")
    assert list(history.epoch) == [0, 1, 2, 3, 4, 5]
    assert history.validation_cost.iloc[-1] == pytest.approx(snapshot.scores()["validation_cost"])


@pytest.mark.parametrize("suffix", EXPORTS)
def test_every_export_records_a_planted_bug(suffix, tmp_path):
    EXPORTS[suffix].write(
        path := tmp_path / f"out{suffix}", trained(bug="zero-bias", activation="sigmoid").snapshot()
    )
    assert any("zero-bias".encode(form) in path.read_bytes() for form in ("ascii", "utf-32-le"))


def test_the_manuals_lines_load_the_weights_into_pytorch(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    trainer = trained(Source.of(resource("samples", "iris.csv")), activation="leaky_relu")
    monkeypatch.chdir(tmp_path)
    EXPORTS[".npz"].write(Path("weights.npz"), trainer.snapshot())
    manual = (Path(__file__).parents[2] / "docs" / "file-formats.md").read_text("utf-8")
    (lines,) = [
        code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "torch" in code
    ]
    exec(lines, scope := {"x": raw_rows(trainer)})
    expected = trainer.snapshot().model().apply(trainer.dataset.table).probabilities
    assert torch.allclose(scope["outputs"].double(), torch.tensor(expected), atol=1e-5)


def test_the_standalone_script_knows_the_units(cli, capsys, write, tmp_path):
    data = write(FRAME.assign(size=[f"{i / 2} days" for i in range(60)]).to_csv(index=False))
    new = write(FRAME[:4].assign(size=["1 day", "7days", "7", "7 h"]).to_csv(index=False), "n.csv")
    pd.testing.assert_frame_equal(*script_and_app(cli, capsys, tmp_path, data, new))


@pytest.mark.parametrize("labels", ["12", "ny", "abc", "012", "123"])
def test_exported_thetas_open_with_their_own_classes_and_threshold(cli, write, tmp_path, labels):
    x = np.random.default_rng(0).normal(size=(90, 2)).round(3)
    rows = "".join(
        f"{a},{b},{labels[min(int(a > -0.3) + int(a > 0.5), len(labels) - 1)]}\n" for a, b in x
    )
    data = write("a,b,label\n" + rows)
    options = ["--activation", "sigmoid", "--cost", "logistic", "--epochs", 60, "--threshold", 0.6]
    answers = []
    for name in ("m.npz", "m.mat"):
        cli("train", data, *options, "--out", tmp_path / name)
        answers.append(list(load_weights(tmp_path / name).model.predict(x)))
    assert answers[0] == answers[1]
    assert len(set(answers[0])) > 1


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_a_planted_bug_stays_on_record_through_further_training(cli, tmp_path, suffix):
    first, second = tmp_path / f"first{suffix}", tmp_path / "second.npz"
    options = ["--activation", "sigmoid", "--epochs", 1]
    cli("train", "moons", *options, "--bug", "zero-bias", "--out", first)
    cli("train", "moons", "--weights", first, "--epochs", 1, "--out", second)
    assert cli("predict", second, "moons").out.splitlines()[1].endswith(",zero-bias")


def test_one_name_for_two_outputs_is_refused(cli, tmp_path):
    result = cli("train", "moons", "--out", tmp_path / "m.npz", "--save", tmp_path / "m.npz")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])


def test_the_standalone_script_reads_percentages_as_fractions_too(cli, capsys, write, tmp_path):
    data = write(FRAME.assign(size=FRAME["size"] / 10).to_csv(index=False))
    new = write(FRAME[:3].assign(size=["50%", "0.5", None]).to_csv(index=False), "n.csv")
    pd.testing.assert_frame_equal(*script_and_app(cli, capsys, tmp_path, data, new))


def test_a_suffix_of_another_format_is_refused(cli, tmp_path):
    assert cli("train", "moons", "--out", tmp_path / "w.json").status == 2
