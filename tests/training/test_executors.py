import threading

import numpy as np
import pytest

from nngui.training import plan
from nngui.workspace.setup import Setup
from tests.helpers import trained


@pytest.fixture
def any_batch_is_shared(monkeypatch):
    monkeypatch.setattr(plan, "_SHARE_WORK", 0)
    monkeypatch.setattr(plan, "_SHARE_ROWS", 1)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "rmsprop", "adam", "lbfgs"])
@pytest.mark.parametrize("batch_size", [17, "full"])  # 17 leaves one row for three threads.
def test_a_shared_batch_trains_as_one_thread_does(any_batch_is_shared, optimizer, batch_size):
    settings = {"optimizer": optimizer, "batch_size": batch_size, "precision": "float64"}
    settings |= {"l1": 0.5, "l2": 2, "dropout": 0.2, "learning_rate": 0.01}
    alone, shared = (trained("iris", threads=threads, **settings) for threads in (1, 3))
    assert (alone.plan.shares, shared.plan.shares, len(shared.dataset.training) % 17) == (1, 3, 1)
    assert shared.state.weights == pytest.approx(alone.state.weights, abs=1e-9)
    figures = [np.delete(each.state.history.table(), 1, axis=1) for each in (alone, shared)]
    assert figures[1] == pytest.approx(figures[0], abs=1e-9)


def test_a_shared_run_repeats_exactly_and_leaves_no_thread_behind(any_batch_is_shared):
    before = set(threading.enumerate())
    paused = Setup.open("moons", {"threads": 2, "epochs": 5}).trainer()
    paused.run(lambda: paused.state.steps < 13)
    assert set(threading.enumerate()) <= before
    paused.run()
    assert np.array_equal(paused.state.weights, trained(threads=2).state.weights)


def test_a_shared_run_takes_on_a_new_batch_size_in_mid_run(any_batch_is_shared):
    before, setup = set(threading.enumerate()), Setup.open("moons", {"threads": 2, "epochs": 9})
    trainer = setup.trainer()

    def proceed():
        if trainer.state.steps == 3:
            trainer.change(setup.experiment.changed({"batch_size": "full"}))
        return True

    trainer.run(proceed)
    assert (trainer.state.steps, trainer.state.examples) == (3 + 9, 9 * len(setup.dataset.training))
    assert set(threading.enumerate()) <= before


def test_overflow_on_any_thread_counts_as_divergence(any_batch_is_shared):
    trainer = trained("surface", threads=2, optimizer="sgd", learning_rate=1e4, activation="relu")
    assert trainer.state.stopped == "diverged"


def test_only_a_large_batch_without_a_planted_bug_is_shared():
    large = {"hidden": (1000, 1000), "batch_size": 256, "threads": 2}
    plans = [
        Setup.open("digits", large | each).plan
        for each in ({}, {"hidden": (9,)}, {"bug": "no-mean"})
    ]
    assert [each.shares for each in plans] == [2, 1, 1]
