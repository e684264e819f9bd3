from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nngui.analysis.checks import check_snapshot
from nngui.checking.case import Case
from nngui.data.formats.source import Source
from nngui.data.samples.drawing import Drawing
from nngui.errors import InputError
from nngui.training.predicting import chosen_classes
from nngui.training.records.history import History
from nngui.training.trainer import Trainer
from nngui.workspace.setup import Setup
from tests.helpers import plain_cost_and_gradient, trained


def run_to(trainer, steps):
    trainer.run(lambda: trainer.state.steps < steps)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "rmsprop", "adam", "lbfgs", "cg"])
@pytest.mark.parametrize("sample", ["blobs", "surface"])
def test_every_optimiser_learns(optimizer, sample):
    trainer = trained(sample, optimizer=optimizer, learning_rate=None, epochs=60, size=200)
    assert trainer.snapshot().scores()["validation_score"] > 0.8


def test_sgd_is_plain_gradient_descent_with_a_decaying_rate():
    settings = {"optimizer": "sgd", "batch_size": "full", "precision": "float64", "l2": 2, "l1": 1}
    trainer = Setup.open(
        "iris", {**settings, "learning_rate": 0.5, "decay": 1, "epochs": 3}
    ).trainer()
    network, part, plan = trainer.network.copy(), trainer.dataset.training, trainer.plan
    for rate in (0.5, 0.5 / 2, 0.5 / 3):
        case = Case(network, plan.cost, plan.penalty, part.x.T, part.y.T)
        network.parameters.flat -= rate * plain_cost_and_gradient(case)[1]
    trainer.run()
    assert trainer.state.weights == pytest.approx(network.parameters.flat, rel=1e-10)


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_watching_and_checking_leave_the_weights_bit_identical(optimizer):
    settings = {"optimizer": optimizer, "dropout": 0.2, "size": 50, "epochs": 6}
    watched = Setup.open("moons", settings).trainer()
    watched.run(lambda: check_snapshot(watched.snapshot()).verdict == "pass")
    assert np.array_equal(watched.state.weights, trained(**settings).state.weights)


def test_a_copy_of_the_state_carries_on_as_if_it_had_never_stopped():
    setup = Setup.open("moons", {"dropout": 0.2, "patience": 3})
    whole, first = setup.trainer(), setup.trainer()
    whole.run()
    run_to(first, 57)
    second = Trainer(setup.experiment, setup.dataset, deepcopy(first.state))
    second.run()
    assert np.array_equal(second.state.weights, whole.state.weights)


def test_an_automatic_stop_keeps_the_best_weights_and_says_so():
    snapshot = trained("moons", epochs=None, noise=1, size=160, hidden=[40], patience=30).snapshot()
    curve = snapshot.curve("validation_cost")
    assert snapshot.scores()["validation_cost"] <= curve.min() < curve[-1]
    assert snapshot.latest[1].cost == snapshot.scores()["validation_cost"]
    assert "kept the best weights" in snapshot.outcome


def test_without_validation_training_stops_on_a_plateau():
    snapshot = trained("blobs", epochs=None, validation=0, patience=5, size=90).snapshot()
    assert snapshot.stopped == "settled"
    assert snapshot.scores()["validation_cost"] is None


@pytest.mark.parametrize("epochs", [0, 7])
def test_a_set_number_of_epochs_is_exact(epochs):
    trainer = trained(epochs=epochs)
    assert (trainer.state.epoch, trainer.state.steps) == (epochs, 40 * epochs)
    assert np.array_equal(trainer.state.weights, trainer.state.initial) == (epochs == 0)


def test_divergence_keeps_the_last_finite_weights():
    setup = Setup.open("sine", {"optimizer": "sgd", "activation": "relu", "epochs": 50})
    trainer = setup.trainer()
    run_to(trainer, 80)
    sound = trainer.state.weights.copy()
    trainer.change(setup.experiment.changed({"learning_rate": 1e6}))
    trainer.run()
    snapshot = trainer.snapshot()
    assert np.array_equal(snapshot.network.parameters.flat, sound)
    assert "Lower the learning rate" in snapshot.outcome
    assert [(each.name, each.epoch) for each in snapshot.changes] == [("learning_rate", 2)]


def test_lbfgs_takes_on_a_new_penalty_in_mid_run():
    setup = Setup.open("moons", {"optimizer": "lbfgs", "epochs": 60})
    trainer = setup.trainer()

    def proceed():
        if trainer.state.steps == 20 and not trainer.plan.penalty.l2:
            trainer.change(setup.experiment.changed({"l2": 1e4}))
        return True

    trainer.run(proceed)
    assert np.abs(trainer.network.parameters.weights).max() < 0.01


def test_a_network_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="GB of memory"):
        Setup.open("moons", {"hidden": [100_000] * 20})


def test_history_thins_itself_and_keeps_both_ends():
    history = History(width=1, capacity=16)
    for epoch in range(1000):
        history.add(epoch)
        epochs = history.table()[:, 0]
        assert (epochs[0], epochs[-1]) == (0, epoch)
        assert len(epochs) <= 17
        assert (np.diff(epochs) > 0).all()


@given(arrays(np.float32, (4, 6), elements=st.sampled_from([-np.inf, -1, 0, 2, np.inf])))
def test_the_chosen_class_is_the_first_of_the_largest(z):
    assert np.array_equal(chosen_classes(z), z.argmax(axis=0))


@pytest.mark.parametrize("epochs", [None, 5])
def test_training_goes_on_from_a_weight_edited_after_the_stop(epochs):
    trainer = trained("iris", epochs=epochs)
    steps = trainer.state.steps
    trainer.overwrite(0, 5.0)
    trainer.resume()
    run_to(trainer, steps + 1)
    assert (trainer.state.steps, trainer.state.weights[0]) == (steps + 1, pytest.approx(5, abs=0.1))


def test_a_run_diverges_at_the_same_step_watched_or_not():
    settings = {"optimizer": "sgd", "learning_rate": 1000, "batch_size": 4, "dropout": 0.1}
    watched = Setup.open("sine", {**settings, "epochs": 5}).trainer()
    watched.run(lambda: np.isfinite(watched.snapshot().network.parameters.flat).all())
    unwatched = trained("sine", **settings)
    assert watched.state.stopped == unwatched.state.stopped == "diverged"
    assert watched.state.steps == unwatched.state.steps


def test_a_new_penalty_after_the_stop_leaves_the_kept_epoch_as_it_was():
    trainer = trained("iris", epochs=None, validation=0)
    outcome = trainer.snapshot().outcome
    trainer.change(trainer.experiment.changed({"l2": 1}))
    assert trainer.snapshot().outcome == outcome


def test_a_test_set_on_painted_data_is_no_change_to_the_run(write):
    setup = replace(Setup.open("moons", {"epochs": 2}), drawing=Drawing().painted((0.1, 0.2, 1)))
    (trainer := setup.trainer()).run()
    tested = setup.with_test(Source.of(write("x1,x2,class\n0.1,0.2,0\n0.5,0.3,1\n")))
    trainer.change(tested.experiment, tested.dataset)
    assert (trainer.state.changes, len(trainer.dataset.test)) == ((), 2)


def test_fewer_epochs_than_are_done_finish_the_one_under_way():
    trainer = Setup.open("iris", {"epochs": 100}).trainer()
    run_to(trainer, 12 * 5 + 2)
    trainer.change(trainer.experiment.changed({"epochs": 2}))
    trainer.run()
    assert (trainer.state.steps, trainer.state.position) == (12 * 6, 0)
