"""No output destroys something of the user's, and no failure to write one loses the run."""

import errno
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat, savemat

import nngui
from nngui.training.trainer import Trainer
from nngui.workspace.archive import load_experiment

DIVERGING = ("train", "sine", "--optimizer", "sgd", "--learning-rate", 1000)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links or file modes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, with a home of its own inside."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def write_idx(stem):
    pixels = np.random.default_rng(0).integers(256, size=(30, 8, 8), dtype=np.uint8)
    for kind, array in (("images", pixels), ("labels", np.arange(30, dtype=np.uint8) % 3)):
        head = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        Path(f"{stem}-{kind}").write_bytes(head + array.tobytes())


def before_training(monkeypatch, action):
    run = Trainer.run
    monkeypatch.setattr(Trainer, "run", lambda *arguments: (action(), run(*arguments)))


@pytest.mark.parametrize(
    "command",
    [
        "train a-images --out a-labels",
        "train a-labels --save a-images",
        "train a-images --test b-images --out b-images",
        "train a-images --test b-images --save b-labels",
        "train a-images --weights m.npz --save m.npz",
        "train a-images --weights model.csv --out model.csv",
        "train e.nngui --save e.nngui",
        "train e.nngui --save home/../e.nngui",
        "predict m.npz a-images --out a-labels",
        "predict m.npz a-images --out m.npz",
        pytest.param("train a-images --out symbolic.csv", marks=posix),
        pytest.param("train a-images --save hard", marks=posix),
    ],
)
def test_an_output_onto_an_input_is_refused_before_training(command, cli, monkeypatch):
    write_idx("a"), write_idx("b")
    cli("train", "a-images", "--epochs", 1, "--out", "m.npz", "--save", "e.nngui")
    shutil.copy("m.npz", "model.csv")
    if sys.platform != "win32":
        Path("symbolic.csv").symlink_to("a-labels")
        Path("hard").hardlink_to("a-labels")
    before, trained = contents(), []
    before_training(monkeypatch, lambda: trained.append(True))
    result = cli(*command.split())
    assert (result.status, trained) == (2, [])
    assert "is an input" in result.err
    assert contents() == before


def test_two_outputs_cannot_share_a_name(cli):
    result = cli("train", "iris", "--out", "run", "--save", "home/../run")
    assert (result.status, contents()) == (2, {})
    assert "two outputs" in result.err


THETAS = ("iris", "--activation", "sigmoid", "--cost", "logistic", "--epochs", 1)


@pytest.mark.parametrize("name", ["m.npz", "m.mat", "model"])
def test_a_model_can_be_trained_on_in_its_own_file(name, cli):
    first = cli("train", *THETAS, "--out", name, "--json").json
    before = contents()
    second = cli("train", *THETAS, "--weights", name, "--out", name, "--json")
    assert second.status == 0
    assert second.json["train_cost"] < first["train_cost"]
    assert contents() != before


def test_a_mat_that_holds_more_than_weights_is_not_replaced(cli):
    savemat("m.mat", {"Theta1": np.ones((5, 5)), "Theta2": np.ones((3, 6)), "mine": 7})
    result = cli("train", *THETAS, "--weights", "m.mat", "--out", "m.mat")
    assert "is an input" in result.err
    assert loadmat("m.mat")["mine"] == 7


@pytest.mark.parametrize(("old", "new"), [("m.npz", "e.nngui"), ("e.nngui", "m.npz")])
def test_a_diverged_run_writes_new_files_but_replaces_none(old, new, cli):
    Path(old).write_text("good")
    result = cli(*DIVERGING, "--out", "m.npz", "--save", "e.nngui")
    assert (result.status, Path(old).read_text(), Path(new).exists()) == (1, "good", True)
    assert f"Saved {new}." in result.out
    assert f"Did not write {old}" in result.err


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_an_interrupt_before_the_first_step_writes_nothing(optimizer, cli, monkeypatch):
    Path("m.npz").write_text("good")
    before_training(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    result = cli("train", "iris", "--optimizer", optimizer, "--out", "m.npz", "--save", "e.nngui")
    assert (result.status, contents()) == (130, {Path("m.npz"): b"good"})
    assert result.err.count("before its first step") == 2


def test_no_epochs_on_purpose_still_writes_the_first_weights(cli):
    assert cli("train", "iris", "--epochs", 0, "--out", "m.npz").status == 0
    assert nngui.load("m.npz").network.sizes[0] == 4


@pytest.fixture
def vanishing(monkeypatch):
    """A folder that is there for the checks, and gone after training."""
    Path("gone").mkdir()
    before_training(monkeypatch, Path("gone").rmdir)


@pytest.mark.parametrize(
    ("out", "save", "kept"),
    [("gone/m.npz", "e.nngui", "e.nngui"), ("m.npz", "gone/e.nngui", "m.npz")],
)
def test_an_output_that_fails_costs_neither_the_other_nor_the_scores(
    out, save, kept, cli, vanishing
):
    result = cli("train", "iris", "--epochs", 2, "--out", out, "--save", save)
    assert (result.status, list(contents())) == (2, [Path(kept)])
    assert "accuracy" in result.out
    assert f"Saved {kept}." in result.out
    assert "Cannot write" in result.err
    assert not list(Path("home").iterdir())


def test_a_format_that_breaks_does_not_cost_the_run(cli, monkeypatch):
    monkeypatch.setattr("nngui.files.script.embedded_modules", lambda: 1 / 0)
    result = cli("train", "iris", "--epochs", 2, "--out", "p.py", "--save", "e.nngui")
    assert (result.status, load_experiment(Path("e.nngui"))[0].state.epoch) == (2, 2)


@pytest.mark.parametrize(
    "outputs", [("--out", "gone/m.npz"), ("--out", "history.csv", "--save", "gone/e.nngui")]
)
def test_weights_that_could_not_be_written_are_rescued(outputs, cli, vanishing):
    result = cli("train", "iris", "--epochs", 2, *outputs, "--json")
    (place,) = Path("home").absolute().iterdir()
    weights, experiment = place / "weights.npz", place / "experiment.nngui"
    assert (result.status, result.json["epochs"]) == (2, 2)
    assert f"rescued to {weights} and {experiment}" in result.err
    run = load_experiment(experiment)[0]
    assert run.snapshot.scores()["train_cost"] == result.json["train_cost"]
    assert np.array_equal(nngui.load(weights).network.parameters.flat, run.state.weights)
    if sys.platform != "win32":
        assert [each.stat().st_mode & 0o77 for each in (place, weights, experiment)] == [0, 0, 0]


def test_a_rescue_moves_on_from_a_full_disk(cli, monkeypatch, folder):
    def sync(descriptor):
        if not list(Path("spare").iterdir()):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path("spare").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "spare"))
    monkeypatch.setattr(os, "fsync", sync)
    result = cli("train", "iris", "--epochs", 1, "--out", "m.npz")
    assert (result.status, list(Path("home").iterdir())) == (2, [])
    assert str(next((folder / "spare").glob("*/weights.npz"))) in result.err
