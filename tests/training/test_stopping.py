"""Stopping by itself, on tables of any size."""

from itertools import count, product

import numpy as np
import pandas as pd
import pytest

from nngui.training.stopping import steady_cost
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup
from tests.helpers import as_file, learned, opened, score_on, trained

XOR = "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize(
    "more", [{"hidden": [4]}, {"hidden": [4, 4]}, {"hidden": [8], "optimizer": "sgd"}]
)
def test_four_rows_of_xor_are_learned(activation, more):
    assert learned(XOR, activation=activation, **more).headline == ("training", 1)


def noisy(rows, seed=0, noise=1.5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 12)).round(3)).add_prefix("x")
    return frame.assign(y=(frame.x0 + frame.x1 + rng.normal(0, noise, rows) > 0) * 1)


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_training_on_all_rows_is_as_good_as_with_validation(optimizer):
    usual, every_row = (
        learned(noisy(1000), validation=share, optimizer=optimizer) for share in (0.2, 0)
    )
    assert len(every_row.dataset.training) == 1000
    assert score_on(every_row, noisy(4000, 1)) > score_on(usual, noisy(4000, 1)) - 0.015


def test_a_rehearsal_leaves_the_real_runs_steps_as_they_are():
    rehearsed = learned(noisy(300), validation=0)
    plain = learned(noisy(300), validation=0, epochs=rehearsed.epoch)
    assert np.array_equal(rehearsed.curve("train_cost"), plain.curve("train_cost"))


def test_a_rehearsal_is_saved_with_its_run(tmp_path):
    setup = Setup.open(as_file(noisy(300)), {"validation": 0})
    whole, first = setup.trainer(), setup.trainer()
    whole.run()
    first.run(lambda: first.state.steps < 41)
    save_experiment(tmp_path / "e.nngui", [Run.of(1, setup, first)])
    (second := load_experiment(tmp_path / "e.nngui")[0].trainer()).run()
    assert np.array_equal(second.state.weights, whole.state.weights)


@pytest.mark.parametrize("value", [999, 1e38])
def test_one_row_cannot_decide_the_stop_even_if_it_is_real(value):
    frame = noisy(600, noise=0)
    row = next(row for row in opened(frame).validation.rows if frame.y[row] == 0)
    frame.loc[row, "x0"] = value
    assert score_on(learned(frame, real="x0"), noisy(1000, 1, noise=0)) > 0.95


def test_the_worst_row_counts_for_a_bounded_amount():
    costs = np.linspace(0, 1, 200)
    assert steady_cost(costs, False) == pytest.approx(0.5)
    assert len({steady_cost(np.append(costs, worst), False) for worst in (9, 1e9, np.nan)}) == 1


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_untrained_weights_are_never_the_best(optimizer):
    trainer = trained(
        as_file(noisy(400, noise=1e6)), epochs=None, init="uniform", optimizer=optimizer
    )
    assert trainer.snapshot().kept[0] > 0
    assert not np.array_equal(trainer.state.weights, trainer.state.initial)


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_training_on_all_rows_fits_a_truth_table_and_a_curve_through_time(optimizer):
    bits = pd.DataFrame(product([0, 1], repeat=5)).add_prefix("b")
    t = np.linspace(0, 6, 200)
    for table in (bits.assign(y=bits.sum(axis=1) % 2), pd.DataFrame({"t": t, "y": np.sin(t)})):
        assert learned(table, validation=0, optimizer=optimizer).headline[1] > 0.95


def test_a_diverged_rehearsal_is_no_reason_to_keep_the_first_weights():
    settings = {"optimizer": "sgd", "learning_rate": 5 / 3, "activation": "relu", "hidden": [32]}
    snapshot = trained("sine", **settings, size=100, seed=1, validation=0, epochs=None).snapshot()
    assert snapshot.stopped == "diverged" or snapshot.kept[0] > 0


def test_a_change_during_a_minimisers_rehearsal_is_as_if_made_before_it():
    settings = {"optimizer": "lbfgs", "validation": 0, "size": 200, "noise": 0.3, "epochs": None}
    trainer, asked = Setup.open("moons", settings).trainer(), count()

    def proceed():
        if next(asked) == 20:
            trainer.change(trainer.experiment.changed({"l2": 3}))
        return True

    trainer.run(proceed)
    assert np.array_equal(trainer.state.weights, trained(**settings, l2=3).state.weights)
