"""A snapshot only looks, even at weights that have overflowed before the trainer has noticed."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from nngui.files.weights import export_weights, load_weights
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.replay import Replay
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup

SETTINGS = {"optimizer": "momentum", "activation": "relu", "epochs": 5}


@pytest.fixture
def overflowed():
    """A run that is paused just after its weights blew up, and its last sound epoch's weights."""
    setup = Setup.open("sine", SETTINGS)
    state = (trainer := setup.trainer()).state
    trainer.run(lambda: state.epoch < 2)
    sound = state.weights.copy()
    trainer.change(setup.experiment.changed({"learning_rate": 1e12}))
    trainer.run(lambda: np.isfinite(state.weights).all())
    assert not state.stopped
    return replace(setup, experiment=trainer.experiment), trainer, sound


def test_a_snapshot_leaves_the_state_alone_and_shows_the_last_finite_weights(overflowed):
    _, trainer, sound = overflowed
    before = pickle.dumps(trainer.state)
    snapshot = trainer.snapshot(at_rest=False)
    assert pickle.dumps(trainer.state) == before
    assert np.array_equal(snapshot.network.parameters.flat, sound)

    trainer.run()
    noticed = trainer.snapshot()
    assert (snapshot.outcome, snapshot.latest) == (noticed.outcome, noticed.latest)
    assert np.array_equal(snapshot.memory, noticed.memory)


def test_a_run_saved_at_that_moment_exports_finite_weights_and_ends_alike(overflowed, tmp_path):
    setup, trainer, sound = overflowed
    save_experiment(tmp_path / "e.nngui", [Run.of(1, setup, trainer)])
    (run,) = load_experiment(tmp_path / "e.nngui")
    export_weights(tmp_path / "w.npz", run.snapshot)
    assert np.array_equal(load_weights(tmp_path / "w.npz").model.network.parameters.flat, sound)
    reopened = run.trainer()
    for each in (trainer, reopened):
        each.run()
    assert (reopened.state.stopped, reopened.state.steps) == ("diverged", trainer.state.steps)


def test_a_weight_set_by_hand_goes_into_the_weights_that_were_shown(overflowed):
    _, trainer, sound = overflowed
    trainer.overwrite(0, 5.0)
    assert np.array_equal(trainer.snapshot().network.parameters.flat, [5, *sound[1:]])


def test_a_lower_rate_carries_on_from_the_weights_shown_and_replays(overflowed):
    setup, trainer, _ = overflowed
    trainer.change(setup.experiment.changed({"learning_rate": 0.001}))
    trainer.resume()
    trainer.run()
    assert (trainer.state.stopped, trainer.state.epoch) == ("epochs", 5)
    replay = Replay(Run.of(1, replace(setup, experiment=trainer.experiment), trainer))
    replay.run()
    assert np.array_equal(replay.trainer.state.weights, trainer.state.weights)
