"""Work that was never saved comes back."""

import os
import shutil

import numpy as np
import pytest

from nngui.session.recovery import title_of
from nngui.workspace.archive import load_experiment


def test_closing_in_mid_run_keeps_the_last_step_of_every_run(launch):
    first = launch()
    earlier = first.train(hidden=[2])
    first.open("moons")
    first.run_on()
    assert first.quit() is None
    (second := launch()).session.recovery.offer()
    second.accept("Restore it")
    assert [run.version for run in second.workspace.runs] == [earlier.version, first.run.version]
    assert first.run.state.steps >= 50


@pytest.mark.parametrize("work", ["typed", "painted"])
def test_work_by_hand_is_kept_although_other_data_was_opened_since(launch, work):
    first = launch("moons")
    if work == "typed":
        first.session.type_weight(0, 7)
    else:
        first.session.draw(first.session.setup.drawing.painted((0.5, 0.5, 1)))
    first.open("iris")
    first.quit()
    _, run = load_experiment(first.session.recovery.path)
    assert (run.state.weights[0] == 7, run.setup.typed) == (work == "typed",) * 2
    assert run.setup.drawing.points == ((0.5, 0.5, 1),) * (work == "painted")


def test_later_sittings_never_push_out_a_pinned_run(launch):
    files = []
    for pinned in (True, False):
        (sitting := launch()).train(pinned=pinned)
        sitting.quit()
        files.append(sitting.session.recovery.path)
    os.utime(files[0], (0, 86400))
    for number in range(25):
        shutil.copy(files[1], files[1].with_stem(f"later{number}"))
    (recovery := launch().session.recovery).offer()
    assert (len(recovery.abandoned()), recovery.abandoned()[-1]) == (21, files[0])
    assert title_of(files[0]).endswith("(1 pinned or named run)")


def test_the_file_is_written_when_due_and_goes_once_all_is_saved(launch, monkeypatch, tmp_path):
    monkeypatch.setattr("nngui.session.recovery.monotonic", lambda: 100)
    driver = launch()
    run, recovery = driver.train(), driver.session.recovery
    assert (recovery.due, recovery.path.exists()) == (105, False)
    monkeypatch.setattr("nngui.session.recovery.monotonic", lambda: 105)
    driver.settle()
    assert np.array_equal(load_experiment(recovery.path)[0].state.weights, run.state.weights)
    assert launch().session.recovery.abandoned() == []
    driver.save(tmp_path / "e.nngui")
    driver.quit()
    assert list(recovery.folder.iterdir()) == []


def test_a_pinned_run_that_a_save_left_out_stays_in_recovery(launch, tmp_path, patients):
    (driver := launch()).open(patients)
    driver.train("clinic", pinned=True)
    driver.open("iris")
    driver.train()
    driver.save(tmp_path / "e.nngui")
    driver.quit()
    assert "clinic" in [run.name for run in load_experiment(driver.session.recovery.path)]


def test_a_restored_file_stays_until_another_holds_its_work(launch, monkeypatch):
    (first := launch()).train("only")
    first.quit()
    (second := launch()).session.recovery.restore(old := first.session.recovery.path)
    second.settle()
    with monkeypatch.context() as patch:
        patch.setattr("nngui.session.recovery.save_experiment", lambda path, _: path.read_bytes())
        assert "cannot be kept" in second.session.make_safe().what
    assert old.exists()
    assert second.quit() is None
    assert launch().session.recovery.abandoned() == [second.session.recovery.path]
