import signal
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QItemSelectionModel, QPointF, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication

from nngui.ui.preferences import recent_files
from nngui.ui.theme import theme
from nngui.ui.window.main_window import MainWindow
from nngui.workspace.archive import load_experiment
from tests.ui.test_window import IRIS, start


def select(user, *rows):
    grid, flags = user.pages.runs.grid, QItemSelectionModel.SelectionFlag
    grid.clearSelection()
    for row in rows:
        grid.selectionModel().select(grid.cells.index(row, 0), flags.Select | flags.Rows)


def three_runs(user):
    weights = []
    for units in (2, 3, 4):
        user.train(hidden=[units], epochs=20)
        weights.append(user.weights)
    user.pages.turn_to("runs")
    return weights


def test_runs_are_listed_with_what_differs_and_overlaid(user):
    three_runs(user)
    cells = user.pages.runs.grid.cells
    assert [each.name for each in cells.headings][2:-3] == ["hidden\nlayers"]
    assert [cells.index(row, 2).data() for row in range(3)] == ["4", "3", "2"]
    for against in ("Epoch", "Seconds"):
        user.click(against)
        assert all(user.count(user.pages.runs.plot, theme.series(run), 70) > 20 for run in range(3))


def test_runs_are_named_pinned_deleted_restored_and_saved(user, tmp_path):
    weights = three_runs(user)
    select(user, 2)
    user.qtbot.keyClicks(user.pages.runs.name, "Tiny")
    user.click("Pin")
    select(user, 1, 2)
    user.click("Delete")
    assert [run.title for run in user.session.workspace.runs] == ["Tiny", "Run 3"]
    user.will_choose(to_save=tmp_path / "e")
    user.trigger("save")
    user.settle()
    assert [run.name for run in load_experiment(tmp_path / "e.nngui")] == ["", "Tiny"]
    select(user, 1)
    user.click("Restore")
    user.settle()
    assert np.array_equal(user.weights, weights[0])


def test_a_click_adopts_a_result_of_a_sweep_and_training_reproduces_it(user):
    user.session.edit(epochs=8)
    user.pages.turn_to("runs")
    panel = user.pages.sweep
    user.pick(panel.setting, "Width")
    panel.values.setText("3, 12")
    panel.seeds.setValue(2)
    user.click("Start")
    user.settle()
    assert (panel.report.text(), user.count(panel.plot, "accent", 60) > 80) == (
        "4 of 4 runs done.",
        True,
    )
    trial = next(each for each in panel.finished if (each.value, each.seed) == (12, 1))
    place = panel.plot.mapFromScene(panel.plot.view.mapViewToScene(QPointF(1.12, trial.score)))
    user.qtbot.mouseClick(panel.plot.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    user.train()
    assert user.snapshot.scores()["validation_cost"] == trial.result["validation_cost"]


def test_undo_and_redo_cover_settings_layers_and_data_and_bring_weights_back(user):
    user.train(epochs=2)
    learned, setups = user.weights, [user.session.setup]
    for edit in (
        lambda: user.session.edit(l2=1),
        lambda: user.click("Add layer"),
        lambda: user.open(IRIS),
    ):
        edit()
        user.settle()
        setups.append(user.session.setup)
    for expected in setups[-2::-1]:
        user.trigger("undo")
        user.settle()
        assert user.session.frame.setup is expected
    assert np.array_equal(user.weights, learned)
    user.trigger("redo")
    assert user.session.setup is setups[1]


def test_saving_in_mid_run_clears_the_mark_and_the_file_opens_again(user, tmp_path):
    assert not user.window.isWindowModified()
    start(user)
    assert user.window.isWindowModified()
    user.will_choose(to_save=(path := tmp_path / "e.nngui"))
    user.trigger("save")
    user.until(lambda: user.session.workspace.document.path)
    assert user.session.running
    user.session.pause()
    user.settle()
    user.trigger("save")
    user.settle()
    weights, marked = user.weights, user.window.isWindowModified()
    user.quit()
    user.launch()
    assert (marked, user.problem, recent_files()) == (False, "", [path])
    user.open(path)
    assert np.array_equal(user.weights, weights)
    assert not user.window.isWindowModified()


def test_closing_in_mid_run_keeps_every_unsaved_run(user):
    user.train(hidden=[3], epochs=2)
    earlier = user.weights
    user.open("moons")
    start(user)
    steps = user.snapshot.steps
    user.quit()
    user.launch()
    user.click("Restore it")
    user.settle()
    assert (user.snapshot.dataset.table.name, user.snapshot.steps >= steps) == ("moons", True)
    assert np.array_equal(user.session.workspace.previous_run().state.weights, earlier)
    user.quit()
    user.launch()
    assert len(user.window.session.recovery.abandoned()) == 1


CRASH = """
import os, sys
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from nngui.session import recovery
from nngui.ui.window.main_window import MainWindow
recovery._SECONDS = 0
app = QApplication([])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
window = MainWindow()
window.session.edit(hidden=[5])
window.session.train()
path = window.session.recovery.path
window.session.on.polled.connect(lambda: path.exists() and os.kill(os.getpid(), 9))
app.exec()
"""


def test_work_is_offered_back_after_a_crash(user, tmp_path):
    subprocess.run([sys.executable, "-c", CRASH, tmp_path / "config"], timeout=60)
    user.window.session.recovery.offer()
    assert user.problem.startswith("Work on spiral from ")
    user.click("Restore it")
    user.settle()
    assert (user.snapshot.plan.sizes, user.snapshot.steps > 0) == ((2, 5, 1), True)


def test_two_windows_keep_their_work_apart(user):
    user.train(epochs=1)
    user.window.session.recovery.write_now()
    user.settle()
    other = MainWindow()
    assert other.session.recovery.abandoned() == []
    other.session.train(1)
    user.until(lambda: other.session.settled)
    other.close()
    assert user.window.session.recovery.abandoned() == [other.session.recovery.path]
    assert [
        load_experiment(each.session.recovery.path)[0].state.steps for each in (user.window, other)
    ] == [40, 1]
    other.deleteLater()


@pytest.mark.parametrize("panel", ["cost", "network", "learned"])
def test_a_panel_becomes_a_sharp_picture(user, panel, tmp_path):
    user.train(epochs=5)
    panel = getattr(user.pages, panel)
    copy, save = panel.menu.actions()[:2]
    user.will_choose(to_save=tmp_path / "p.png")
    copy.trigger()
    save.trigger()
    user.settle()
    image = QImage(tmp_path / "p.png")
    assert image.size() == QGuiApplication.clipboard().image().size() == 3 * panel.size()
    assert len({image.pixel(x, image.height() // 2) for x in range(image.width())}) > 5


def test_an_export_that_cannot_be_made_says_why_before_asking_for_a_name(user):
    user.trigger("export.mat")
    assert "sigmoid layers only" in user.problem


def test_training_on_from_a_pinned_run_leaves_it_as_it_was(user):
    weights = three_runs(user)[-1]
    select(user, 0)
    user.click("Pin")
    user.train(l2=1)
    pinned, onward = [*user.session.workspace.runs][-2:]
    assert np.array_equal(pinned.state.weights, weights)
    assert (pinned.setup.experiment["l2"], onward.number, onward.state.epoch) == (0, 4, 40)


def test_undo_works_while_a_field_has_the_focus(user):
    user.window.activateWindow()
    units = user.window.sidebar.architecture.rows[0].units
    units.setFocus()
    user.until(units.hasFocus)
    user.qtbot.keyClick(units, Qt.Key.Key_Up)
    user.qtbot.keyClick(units, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert (user.session.setup.plan.sizes, len(user.session.workspace.history.later)) == (
        (2, 8, 8, 1),
        1,
    )


def save_as(user, path):
    user.will_choose(to_save=path)
    user.trigger("save_as")
    user.settle()


def test_saving_after_an_edit_keeps_the_run_that_the_file_held(user, tmp_path):
    user.train(epochs=2)
    trained = user.weights
    save_as(user, path := tmp_path / "e.nngui")
    user.session.edit(hidden=[3])
    user.trigger("save")
    user.settle()
    current, earlier = load_experiment(path)
    assert current.setup.plan.sizes == (2, 3, 1)
    assert np.array_equal(earlier.state.weights, trained)
    save_as(user, tmp_path / "other.nngui")
    assert len(load_experiment(tmp_path / "other.nngui")) == 1


def test_work_set_aside_can_be_recovered_and_is_not_saved_over_another_file(user, tmp_path):
    user.train(epochs=2)
    user.quit()
    user.launch()
    user.click("Set it aside")
    user.quit()
    user.launch()
    assert not user.problem
    user.open("moons")
    save_as(user, tmp_path / "moons.nngui")
    user.window.session.recovery.restore(*user.window.session.recovery.abandoned())
    user.settle()
    assert (user.snapshot.epoch, user.session.workspace.document.path) == (2, None)


def test_rewound_weights_remember_the_bug_that_shaped_them(user, tmp_path):
    user.train(epochs=4, bug="zero-bias")
    user.session.rewind(user.snapshot.moments[2])
    user.settle()
    user.train(bug=None)
    user.will_choose(to_save=tmp_path / "e.nngui")
    user.trigger("save")
    user.settle()
    run = load_experiment(tmp_path / "e.nngui")[0]
    assert run.snapshot.bugs == run.setup.trainer().snapshot().bugs == ["zero-bias"]


def test_a_run_is_listed_and_restored_with_the_settings_that_trained_it(user):
    user.train(epochs=2, l2=1)
    user.train(l2=3)
    user.session.edit(l2=100)
    user.trigger("reset")
    user.train()
    user.pages.reveal(user.pages.runs)
    (penalty,) = (each for each in user.pages.runs.grid.cells.headings if "l2" in each.name)
    assert [penalty.text(0), penalty.text(1)] == ["100", "1 → 3"]
    user.session.restore(user.session.workspace.runs.get(1))
    user.settle()
    assert (user.session.setup.experiment["l2"], user.snapshot.epoch) == (3, 4)


def test_named_runs_are_saved_and_the_others_are_counted(user, tmp_path):
    three_runs(user)
    user.session.relabel([user.session.workspace.runs.get(1)], name="the good one")
    user.will_choose(to_save=tmp_path / "e.nngui")
    user.trigger("save")
    user.settle()
    assert [run.name for run in load_experiment(tmp_path / "e.nngui")] == ["", "the good one"]
    assert "leaves out 1 earlier run" in user.window.status.message.full_text


@pytest.mark.parametrize("answer", ["Save as…", "Cancel", "Close anyway"])
def test_closing_asks_if_the_work_cannot_be_kept(user, tmp_path, answer):
    user.train(epochs=1)
    folder = user.session.recovery.folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.write_text("in the way")
    user.will_choose(to_save=tmp_path / "e.nngui")
    QTimer.singleShot(0, lambda: user.click(answer, QApplication.activeModalWidget()))
    user.window.close()
    user.settle()
    assert user.window.isVisible() == (answer != "Close anyway")
    assert (tmp_path / "e.nngui").exists() == (answer == "Save as…")
    folder.unlink()


SIGNALLED = """
import signal, sys
signal.signal(signal.Signals[sys.argv[2]], signal.SIG_DFL)  # Even if the tests run under nohup.
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from nngui.cli import main
app = QApplication([])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])

def train():
    (session,) = {each.session for each in app.topLevelWidgets() if hasattr(each, "session")}
    session.on.runs_changed.connect(lambda: print("trained", flush=True))
    session.train(3)

QTimer.singleShot(0, train)
sys.exit(main([]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_being_told_to_end_keeps_the_work(user, tmp_path, name):
    command = [sys.executable, "-c", SIGNALLED, tmp_path / "config", name]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"trained"
        child.send_signal(number := signal.Signals[name])
        assert child.wait(60) == 128 + number
    (kept,) = user.session.recovery.folder.iterdir()
    assert load_experiment(kept)[0].state.steps == 3


def test_predictions_do_not_replace_the_rows_that_they_are_for(user, write):
    user.open(IRIS)
    user.train(epochs=1)
    rows = write(before := IRIS.read_bytes(), "rows.csv")
    user.will_choose(to_open=rows, to_save=rows)
    user.trigger("predict")
    user.until(lambda: "would be overwritten" in user.problem)
    assert rows.read_bytes() == before
