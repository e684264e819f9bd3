"""The life of a run, with the races between the session's thread and the others."""

import subprocess
import sys

import numpy as np
import pytest

from nngui.data.formats.source import Source
from nngui.session.events import CheckingChanged, DataOpened, FrameArrived, SetupChanged, WorkBegan
from nngui.workspace.setup import Setup
from tests.session.driver import PATIENCE, held

STEP = "nngui.training.trainer.Trainer._step"
OPENING = "nngui.session.loading.open_any"


def test_a_session_needs_no_qt():
    code = "import sys, nngui.session.session; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_pausing_and_checking_leave_the_weights_of_a_plain_trainer(driver):
    settings = {"epochs": 40, "dropout": 0.2, "hidden": [5]}
    driver.session.edit(**settings)
    driver.session.set_checking(True)
    for _ in range(5):
        driver.session.train(7)
        driver.settle()
    assert driver.snapshot.steps == 35
    driver.session.train()
    driver.settle()
    (trainer := Setup.open("iris", settings).trainer()).run()
    assert np.array_equal(driver.weights, trainer.state.weights)
    assert not driver.session.running


@pytest.mark.parametrize(
    "command",
    [
        lambda session: session.edit(l2=1),
        lambda session: session.edit(hidden=[2]),
        lambda session: session.train(1),
        lambda session: session.set_checking(True),
        lambda session: session.type_weight(0, 1),
        lambda session: session.loading.open("moons"),
    ],
)
def test_a_command_that_sets_a_thread_going_says_so(driver, command):
    driver.events.clear()
    command(driver.session)
    assert WorkBegan() in driver.events


def test_no_command_waits_for_a_slow_step(driver, monkeypatch):
    with held(monkeypatch, STEP) as arrived:
        driver.session.train()
        assert arrived.wait(PATIENCE)
        driver.session.pause()
        driver.session.edit(hidden=[2])
        driver.session.poll()
        assert driver.last(SetupChanged).setup.plan.sizes == (4, 2, 3)
        assert driver.session.current_frame is None
    driver.settle()
    assert (driver.snapshot.steps, driver.workspace.runs.get(1).state.steps) == (0, 1)


def test_a_frame_of_an_earlier_network_is_never_shown(driver):
    driver.run_on()
    driver.session.edit(hidden=[2])
    driver.events.clear()
    driver.settle()
    shown = [each.frame for each in driver.events if isinstance(each, FrameArrived)]
    assert {frame.snapshot.plan.sizes for frame in shown} == {(4, 2, 3)}


@pytest.mark.parametrize("way", ["undo", "restore"])
def test_going_back_waits_for_the_last_step_and_so_do_later_commands(driver, monkeypatch, way):
    session = driver.session
    session.train(3)
    driver.settle()
    stale = driver.run
    with held(monkeypatch, STEP) as arrived:
        session.train(1)
        assert arrived.wait(PATIENCE)
        session.edit(hidden=[2])
        session.undo() if way == "undo" else session.restore(stale)
        session.edit(l2=5)
        session.poll()
        assert session.setup.plan.sizes == (4, 2, 3)
    driver.settle()
    assert (driver.snapshot.steps, driver.snapshot.plan.penalty.l2) == (4, 5)


def test_old_news_of_a_rest_does_not_stop_a_run_that_has_started_again(driver, monkeypatch):
    driver.session.edit(epochs=10**8)
    driver.session.set_checking(True)
    with held(monkeypatch, "nngui.session.live_run.LiveRun.check") as arrived:
        driver.session.train(1)
        assert arrived.wait(PATIENCE)  # It checks after saying that it rests.
        driver.session.train()
        driver.session.poll()
    driver.until(lambda: driver.snapshot.steps > 100)
    assert driver.session.running


def test_commands_given_while_a_file_opens_apply_to_that_file(driver, monkeypatch, patients):
    with held(monkeypatch, OPENING):
        driver.session.loading.open(Source.of(patients))
        driver.session.edit(hidden=[2], epochs=3)
        driver.session.train()
        driver.session.poll()
        assert not driver.session.running
    driver.settle()
    snapshot = driver.snapshot
    assert (snapshot.dataset.table.name, snapshot.plan.sizes[1], snapshot.epoch) == (
        "patients.csv",
        2,
        3,
    )


def test_they_are_dropped_if_it_cannot_be_opened(driver, write):
    driver.session.loading.open(Source.of(write("")))
    driver.session.train()
    driver.settle()
    assert (driver.problem.what, driver.snapshot.steps) == ("table.csv is empty.", 0)


def test_a_slow_file_gives_way_to_one_opened_after_it(driver, monkeypatch):
    with held(monkeypatch, OPENING) as arrived:
        driver.session.loading.open("moons")
        assert arrived.wait(PATIENCE)
        driver.session.loading.open("xor")
        driver.until(lambda: driver.last(DataOpened))
    driver.settle()
    assert [each.setup.origin for each in driver.events if isinstance(each, DataOpened)] == ["xor"]


def test_an_error_in_training_stops_it_and_the_next_command_works(driver, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(STEP, lambda self: np.empty(10**15))
        driver.session.set_checking(True)
        driver.session.train()
        driver.settle()
    assert "out of memory" in driver.problem.what
    assert (driver.session.running, driver.last(CheckingChanged).on) == (False, False)
    assert driver.train().state.epoch == 1


def test_a_pinned_run_is_left_as_it_was(driver):
    pinned = driver.train(pinned=True)
    driver.session.type_weight(0, 9)
    driver.train(l2=2)
    assert [run.version for run in driver.workspace.runs][:-1] == [pinned.version]


@pytest.mark.parametrize(
    "change",
    [{"optimizer": "sgd"}, {"activation": "sigmoid"}, {"cost": "quadratic"}, {"validation": 0}],
)
def test_typed_weights_outlast_a_change_of_settings(driver, change):
    driver.session.type_weight(0, 0.25)
    driver.session.type_weight(7, -3)
    driver.settle()
    typed = driver.weights
    driver.session.edit(**change)
    driver.session.reset()
    driver.settle()
    assert typed[[0, 7]].tolist() == [0.25, -3]
    assert np.array_equal(driver.weights, typed)


@pytest.mark.parametrize("change", [{"hidden": [2]}, {"seed": 1}, {"init": "zeros"}])
def test_typed_weights_that_cannot_stay_are_kept_as_a_run_and_undo_returns_them(driver, change):
    driver.session.type_weight(0, 0.25)
    driver.session.edit(**change)
    driver.settle()
    assert (driver.weights[0] == 0.25, driver.workspace.runs.get(1).state.weights[0]) == (0, 0.25)
    driver.session.undo()
    driver.settle()
    assert driver.weights[0] == 0.25
    driver.session.undo()
    driver.settle()
    assert np.array_equal(driver.weights, Setup.open("iris").trainer().state.weights)


def test_a_run_that_is_pinned_while_it_trains_stays_and_training_goes_on(driver):
    driver.train()
    driver.run_on()
    driver.session.relabel([driver.run], pinned=True)
    driver.until(lambda: driver.workspace.runs.get(1).state.steps > 50)
    pinned = driver.workspace.runs.get(1)
    driver.until(lambda: driver.snapshot.steps > pinned.state.steps + 50)
    driver.session.pause()
    driver.settle()
    assert (driver.workspace.runs.get(1), driver.run.number) == (pinned, 2)


@pytest.mark.parametrize("way", ["undo", "offer"])
def test_a_deleted_run_can_be_brought_back(driver, way):
    first, _ = driver.train("first"), driver.train(hidden=[2])
    driver.session.delete([*driver.workspace.runs])
    assert [run.number for run in driver.workspace.runs] == [2]
    driver.session.undo() if way == "undo" else driver.accept("Bring back")
    assert (driver.workspace.runs.get(1).version, driver.run.number) == (first.version, 2)


def test_a_pause_between_two_steps_shows_the_optimisers_memory(driver):
    driver.session.set_speed(1)
    driver.run_on(steps=1)
    assert driver.snapshot.memory == ()
    driver.session.pause()
    driver.settle()
    assert len(driver.snapshot.memory) == 2
