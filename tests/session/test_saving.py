"""Nothing that was saved is lost, and nothing is saved that was not asked for."""

import numpy as np
import pytest

from nngui.data import limits
from nngui.data.formats.source import Source
from nngui.files.atomic import save_text
from nngui.session.events import DataOpened
from nngui.workspace.archive import load_experiment
from tests.session.driver import held

WRITING = "nngui.workspace.document.save_experiment"


def names_in(path):
    return sorted(run.name for run in load_experiment(path) if run.name)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "e.nngui"


@pytest.mark.parametrize("slow", [WRITING, "nngui.session.live_run.LiveRun.copy"])
def test_data_opened_in_mid_save_does_not_take_over_the_file(driver, monkeypatch, path, slow):
    driver.train("first")
    with held(monkeypatch, slow):
        driver.session.saving.save(path)
        driver.session.loading.open("moons")
        driver.until(lambda: driver.last(DataOpened))
    driver.settle()
    assert driver.workspace.document.path is None
    assert [(run.name, run.setup.origin) for run in load_experiment(path)] == [("first", "iris")]
    driver.session.undo()
    assert driver.workspace.document.path == path


def test_a_second_save_does_not_overtake_the_first(driver, monkeypatch, path):
    run = driver.train("old name")
    with held(monkeypatch, WRITING) as arrived:
        driver.session.saving.save(path)
        driver.until(arrived.is_set)
        driver.session.relabel([run], name="new name")
        driver.session.saving.save(driver.workspace.document.path)
        driver.until(lambda: driver.workspace.document.saves[-1].current)
    driver.settle()
    assert (names_in(path), driver.session.unsaved) == (["new name"], False)


def test_what_happens_during_a_save_is_still_unsaved_after_it(driver, monkeypatch, path):
    driver.train()
    with held(monkeypatch, WRITING):
        driver.session.saving.save(path)
        driver.session.train(1)
    driver.settle()
    assert driver.session.unsaved


def test_a_step_that_a_save_just_misses_is_still_unsaved(driver, monkeypatch, path):
    with held(monkeypatch, "nngui.session.live_run.LiveRun.follow"):
        driver.session.train(5)
        driver.session.saving.save(path)
    driver.settle()
    assert (load_experiment(path)[0].state.steps, driver.session.unsaved) == (0, True)


def test_two_windows_on_one_experiment_keep_each_others_runs(launch, path):
    one, two = launch(), launch()
    one.train("shared")
    one.save(path)
    two.open(path)
    one.train("by one", pinned=True, hidden=[2])
    one.save()
    two.train("by two", hidden=[3])
    two.save()
    assert names_in(path) == ["by one", "by two", "shared"]
    assert "also keeps 1 run" in two.said
    for each in (one, two, one):
        each.save()
    assert (len(load_experiment(path)), len(one.workspace.runs), len(two.workspace.runs)) == (
        3,
        3,
        3,
    )


def test_two_windows_that_save_at_the_same_moment_take_turns(launch, monkeypatch, path):
    one, two = launch(), launch()
    one.save(path)
    two.open(path)
    one.train("by one", hidden=[2])
    two.train("by two", hidden=[3])
    with held(monkeypatch, WRITING) as arrived:
        one.session.saving.save(path)
        one.until(arrived.is_set)
        two.session.saving.save(path)
        two.until(lambda: two.session.jobs.running)
    one.settle()
    two.settle()
    assert names_in(path) == ["by one", "by two"]


def test_a_file_that_has_become_something_else_is_left_alone(driver, path):
    driver.train()
    driver.save(path)
    path.write_text("a thesis")
    driver.save()
    assert ("has changed" in driver.problem.what, path.read_text()) == (True, "a thesis")


def test_saved_runs_that_were_dropped_for_room_stay_in_their_file(driver, monkeypatch, path):
    monkeypatch.setattr("nngui.workspace.runs.MOST_RUNS", 2)
    first = driver.train()
    driver.save(path)
    second = driver.train("second", hidden=[2])
    driver.save()
    driver.open("moons")
    driver.train()
    assert driver.workspace.runs.get(first.number) is None
    driver.session.restore(second)
    driver.save()
    assert [run.version for run in load_experiment(path)] == [second.version, first.version]


def test_deleting_a_saved_run_is_a_change_and_the_next_save_drops_it(driver, path):
    first = driver.train("first")
    driver.train("second", hidden=[2])
    driver.save(path)
    assert not driver.session.unsaved
    driver.session.delete([first])
    assert driver.session.unsaved
    driver.save()
    assert (names_in(path), driver.session.unsaved) == (["second"], False)


def test_an_experiment_past_the_limit_on_data_files_opens_again(driver, monkeypatch, path):
    driver.train("large", hidden=[200, 200])
    driver.save(path)
    monkeypatch.setattr(limits.check_size, "__defaults__", (1000,))
    monkeypatch.setattr("nngui.data.formats.variables.read_variables.__defaults__", (1000,))
    driver.open("moons")
    driver.open(path)
    assert (driver.problem, driver.run.name) == (None, "large")


@pytest.mark.parametrize("spare", [-20_000, -1, 0, 20_000])
def test_whatever_is_saved_opens_and_the_rest_is_refused(driver, monkeypatch, path, spare):
    driver.train("only")
    driver.save(path)
    size, other = path.stat().st_size, path.with_stem("other")
    monkeypatch.setattr("nngui.workspace.archive.physical_memory", lambda: size + spare)
    driver.save(other)
    if other.exists():
        assert (names_in(other), spare > -20_000) == (["only"], True)
    else:
        assert ("could open again" in driver.problem.what, spare < 20_000) == (True, True)


@pytest.mark.parametrize("as_test_rows", [False, True])
def test_other_data_goes_into_a_file_only_when_asked(driver, path, patients, write, as_test_rows):
    public = write(patients.read_text().replace("Patient", "Made").replace(",1,", ",9,"), "p.csv")
    driver.open(public if as_test_rows else patients)
    if as_test_rows:
        driver.session.revise("", lambda setup, progress: setup.with_test(Source.of(patients)))
    driver.train("clinic")
    driver.open(public)
    driver.train()
    driver.save(path)
    assert b"Patient1 Smith" not in path.read_bytes()
    assert "patients.csv" in driver.problem.remedy
    driver.accept("Include the data")
    assert (names_in(path), b"Patient1 Smith" in path.read_bytes()) == (["clinic"], True)
    driver.save()
    assert (names_in(path), driver.problem, driver.session.unsaved) == (["clinic"], None, False)


def test_the_same_data_opened_twice_is_not_other_data(driver, path, patients):
    for name in ("first", "second"):
        driver.open(patients)
        driver.train(name, seed=len(name))
    driver.save(path)
    assert (names_in(path), driver.problem) == (["first", "second"], None)


def test_restoring_a_run_on_other_data_leaves_the_open_file(driver, path, patients):
    driver.open(patients)
    clinic = driver.train("clinic")
    driver.open("iris")
    driver.save(path)
    driver.session.restore(clinic)
    assert driver.workspace.document.path is None


def test_no_output_replaces_a_file_that_is_open(driver, tmp_path, path, patients, write):
    session, weights = driver.session, tmp_path / "w.npz"
    test = write(patients.read_text().replace(",1,", ",9,"), "test.csv")
    driver.open(patients)
    driver.train()
    session.saving.export(".npz", weights, session.frame)
    driver.settle()
    driver.open(weights)
    session.revise("", lambda setup, progress: setup.with_test(Source.of(test)))
    driver.save(path)
    before = {each: each.read_bytes() for each in (patients, test, weights, path)}
    for each in before:
        for write_over in (
            lambda each=each: session.saving.export(".csv", each, session.frame),
            lambda each=each: session.saving.write(each, lambda: save_text(each, "lost")),
            *[lambda each=each: session.saving.save(each)] * (each != path),
        ):
            session.show_problem(None)
            write_over()
            driver.settle()
            assert "would be overwritten" in driver.problem.what
    assert {each: each.read_bytes() for each in before} == before
    driver.train()
    session.saving.export(".npz", weights, session.frame)
    driver.settle()
    assert np.array_equal(np.load(weights)["W1"], driver.snapshot.network.W[1])


def test_closing_waits_for_a_save_and_tells_if_it_failed(driver, monkeypatch, tmp_path):
    driver.train("only")
    with held(monkeypatch, WRITING) as arrived:
        driver.session.saving.save(tmp_path / "gone" / "e.nngui")
        driver.until(arrived.is_set)
    assert "Cannot write" in driver.quit().what
    assert names_in(driver.session.recovery.path) == ["only"]


def test_a_copy_saved_without_other_data_does_not_become_that_datas_file(driver, path, patients):
    driver.open(patients)
    driver.train("clinic")
    driver.open("iris")
    driver.save(path)
    driver.accept("Include the data")
    driver.open(path)
    driver.save(path.with_stem("to share"))
    driver.session.restore(next(run for run in driver.workspace.runs if run.name))
    assert driver.workspace.document.path == path


def test_an_experiment_that_is_replaced_leaves_its_named_runs_in_recover(launch, path):
    for name in ("yesterday", "today"):
        (driver := launch()).train(name)
        driver.save(path)
    (old,) = driver.session.recovery.abandoned()
    assert (names_in(old), names_in(path), "Recover" in driver.said) == (
        ["yesterday"],
        ["today"],
        True,
    )


def test_the_command_line_does_not_replace_named_runs(driver, path, cli):
    driver.train("only")
    driver.save(path)
    result = cli("train", "iris", "--epochs", 1, "--save", path)
    assert (result.status, "1 pinned or named run" in result.err, names_in(path)) == (
        2,
        True,
        ["only"],
    )


def test_closing_does_not_count_on_a_file_that_has_gone(driver, path):
    driver.train("only")
    driver.save(path)
    path.unlink()
    driver.quit()
    assert names_in(driver.session.recovery.path) == ["only"]


def test_opening_the_open_experiment_again_does_not_double_its_runs(driver, path):
    driver.train("first")
    driver.train("second", hidden=[2])
    driver.save(path)
    driver.open(path)
    driver.save()
    assert (names_in(path), len(driver.workspace.runs)) == (["first", "second"], 2)
