import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nngui
from nngui.data.formats.source import Source
from nngui.data.samples.drawing import Drawing
from nngui.errors import InputError
from nngui.files.weights import load_weights
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.runs import Run, Runs
from nngui.workspace.setup import Setup
from nngui.workspace.workspace import Workspace
from tests.files.test_predictions import FRAME
from tests.helpers import trained

SAVED = Path(__file__).parents[1] / "saved"


def run_of(setup, steps, number=1):
    trainer = setup.trainer()
    trainer.run(lambda: trainer.state.steps < steps)
    return Run.of(number, setup, trainer)


def finished(run):
    trainer = run.trainer()
    trainer.run()
    return trainer.snapshot()


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "rmsprop", "adam"])
@pytest.mark.parametrize("epochs", [None, 30])
def test_training_on_after_opening_is_the_same_as_never_stopping(
    optimizer, epochs, write, tmp_path
):
    data = write(FRAME.to_csv(index=False))
    settings = {
        "optimizer": optimizer,
        "epochs": epochs,
        "dropout": 0.2,
        "decay": 0.1,
        "use": "day",
    }
    run = run_of(Setup.open(Source.of(data), settings), steps=37)
    save_experiment(tmp_path / "e.nngui", [run])
    data.unlink()
    (opened,) = load_experiment(tmp_path / "e.nngui")
    again, whole = finished(opened), finished(run_of(run.setup, steps=0))
    assert np.array_equal(again.network.parameters.flat, whole.network.parameters.flat)
    assert np.array_equal(again.curve("validation_cost"), whole.curve("validation_cost"))
    assert opened.setup.dataset.table["id"].text(1) == "0001"
    assert str(tmp_path).encode() not in (tmp_path / "e.nngui").read_bytes()


def test_painted_points_and_pinned_runs_are_saved_whole(tmp_path):
    plain = Setup.open("moons", {"size": 40})
    painted = replace(plain, drawing=Drawing(((0.5, 0.25, 1),), frozenset({3, 4})))
    runs = [run_of(painted, 9), replace(run_of(plain, 20), name="First", pinned=True)]
    save_experiment(tmp_path / "e.nngui", runs)
    with np.load(tmp_path / "e.nngui", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)
    for old, new in zip(runs, load_experiment(tmp_path / "e.nngui"), strict=True):
        assert (new.name, new.pinned, new.setup.experiment) == (
            old.name,
            old.pinned,
            old.setup.experiment,
        )
        assert np.array_equal(new.setup.dataset.training.x, old.setup.dataset.training.x)
        assert [each.weights.tolist() for each in new.snapshot.moments] == [
            each.weights.tolist() for each in old.snapshot.moments
        ]


def test_the_command_line_repeats_an_experiment_with_its_mid_run_changes(cli, tmp_path):
    setup = Setup.open("moons", {"epochs": 2})
    trainer = setup.trainer()
    trainer.run()
    trainer.resume()
    trainer.run(lambda: trainer.state.steps < 97)
    trainer.change(changed := setup.experiment.changed({"learning_rate": 0.2, "batch_size": 7}))
    trainer.run()
    save_experiment(tmp_path / "e.nngui", [Run.of(1, replace(setup, experiment=changed), trainer)])
    result = cli("train", tmp_path / "e.nngui", "--out", tmp_path / "m.npz", "--json")
    assert result.json["epochs"] == 4
    assert np.array_equal(
        nngui.load(tmp_path / "m.npz").network.parameters.flat, trainer.state.weights
    )


def test_files_of_every_format_version_still_open():
    current, pinned = load_experiment(SAVED / "experiment-1.nngui")
    assert (
        current.state.steps,
        current.setup.dataset.classes,
        len(current.setup.dataset.test),
    ) == (7, ("<=50K", "=cmd()"), 10)
    assert (pinned.name, pinned.setup.drawing.points) == ("Painted", ((0.5, 0.25, 1),))
    expected = np.loadtxt(SAVED / "probabilities-1.txt")
    for model in (current.snapshot.model(), nngui.load(SAVED / "weights-1.npz")):
        assert model.apply(current.setup.dataset.table).probabilities[:, 1] == pytest.approx(
            expected, abs=1e-6
        )
    assert finished(current).epoch == 5


@pytest.mark.parametrize("version", [1, 2])
def test_a_messy_tables_model_answers_as_the_release_that_saved_it_did(version, cli, tmp_path):
    """Format 1 took >4000 for a gap, and had no log scale. Its models were trained so."""
    expected = pd.read_csv(SAVED / f"messy-{version}.csv")
    data, weights = SAVED / "messy.csv", SAVED / f"messy-{version}.npz"
    (run,) = load_experiment(SAVED / f"messy-{version}.nngui")
    save_experiment(tmp_path / "again.nngui", [run])
    for each in (run, *load_experiment(tmp_path / "again.nngui")):
        answers = each.snapshot.model().apply(each.setup.dataset.table).probabilities[:, 1]
        assert answers == pytest.approx(expected.probability_1)
    printed = pd.read_csv(io.StringIO(cli("predict", weights, data).out))
    pd.testing.assert_frame_equal(printed, expected)
    assert nngui.load(weights).encoding.labels.tolist() == {1: ["0", "1"], 2: [0, 1]}[version]
    if version == 2:  # Its marks still find the rows that trained it.
        reopened = Setup.open(Source.of(data), {"split_seed": 9}, load_weights(weights)).dataset
        assert list(reopened.validation.rows) == list(run.setup.dataset.validation.rows)


def test_a_newer_format_is_refused_clearly(tmp_path):
    with np.load(SAVED / "experiment-1.nngui") as arrays:
        np.savez(tmp_path / "e.npz", **{**arrays, "format_version": 99})
    with pytest.raises(InputError, match="newer nngui"):
        load_experiment(tmp_path / "e.npz")


KILLED = """
import os, pathlib, sys, numpy, nngui.cli
def die(*arguments, **options):
    os.kill(os.getpid(), 9)
def half(stream, *arguments, **options):
    stream.write(b"half of an array"), die()
def replace(self, target):
    os.replace(self, target), die()
{}
nngui.cli.main(["train", "moons", "--epochs", "3", "--save", sys.argv[1]])
"""


@pytest.mark.parametrize(
    ("when", "epoch"),
    [
        ("numpy.lib.format.write_array = half", 1),
        ("os.fsync = die", 1),
        ("pathlib.Path.replace = replace", 3),
    ],
)
def test_a_kill_in_the_middle_of_a_save_leaves_the_old_file_or_the_new(when, epoch, cli, tmp_path):
    cli("train", "moons", "--epochs", 1, "--save", path := tmp_path / "e.nngui")
    assert subprocess.run([sys.executable, "-c", KILLED.format(when), path]).returncode in (-9, 9)
    assert load_experiment(path)[0].state.epoch == epoch


def test_old_runs_make_way_but_a_pinned_one_never_does():
    setup, trainer = Setup.open("moons"), trained()
    runs = Runs(budget=3.5 * trainer.state.nbytes)
    for number in range(1, 9):
        runs.keep(Run.of(number, setup, trainer))
        runs.relabel(number, pinned=number == 2)
    assert [run.number for run in runs] == [2, 7, 8]


def test_making_room_spares_the_runs_of_the_open_file(monkeypatch):
    monkeypatch.setattr("nngui.workspace.runs.MOST_RUNS", 3)
    setup = Setup.open("iris", {"epochs": 1})
    (trainer := setup.trainer()).run()
    workspace, run = Workspace(setup), Run.of(0, setup, trainer)
    workspace.open_runs([run, run], Path("e.nngui"), None)
    for number in range(3, 9):
        workspace.keep(Run.of(number, setup, trainer))
    assert [each.number for each in workspace.runs] == [1, 2, 8]
