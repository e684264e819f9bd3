import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox

import nngui
from nngui.locate import resource
from nngui.training.trainer import Trainer
from nngui.ui.theme import theme
from nngui.ui.widgets.fields import Field
from tests.helpers import trained

IRIS = resource("samples", "iris.csv")
ENDLESS = 10**9


def start(user, **changes):
    user.session.edit(epochs=ENDLESS, **changes)
    user.trigger("train")
    user.until(lambda: user.snapshot.epoch > 1)


def test_the_whole_job_from_a_file_to_exported_weights(user, tmp_path):
    window, pages = user.window, user.pages
    user.will_choose(IRIS, tmp_path / "flowers")
    user.click("Open…")
    user.settle()
    assert window.sidebar.data.target.currentText() == "species"
    window.sidebar.architecture.rows[0].units.setValue(6)
    user.click("Add layer")
    user.pick(window.sidebar.architecture.rows[1].activation, "tanh")
    assert user.snapshot.plan.sizes == (4, 6, 6, 3)
    blank = user.count(pages.cost.plot, "accent")

    user.click(window.findChild(QCheckBox, "gradient_check"))
    user.click("Train")
    user.settle()
    assert window.toolbar.epoch.text() == str(user.snapshot.epoch) != "0"
    assert user.count(pages.cost.plot, "accent") > blank + 100
    assert min(user.count(pages.weights.heatmaps, theme.colours.signed[i]) for i in (1, 3)) > 400
    assert pages.check.verdict.text() == "Pass"
    assert user.count(pages.check.scatter, theme.series(0), 70) > 30
    assert user.count(pages.check.over_time, theme.series(1), 70) > 10
    assert user.count(pages.check.heatmaps, theme.colours.discrepancy[1]) > 500

    user.click("Export weights")
    user.settle()
    model = nngui.load(tmp_path / "flowers.npz")
    assert np.array_equal(model.network.parameters.flat, user.weights)
    assert list(model.predict([[5.1, 3.5, 1.4, 0.2]])) == ["setosa"]


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_stepping_pausing_and_checking_do_not_change_the_result(user, optimizer):
    settings = {"optimizer": optimizer, "dropout": 0.1, "epochs": 40}
    user.session.edit(**settings)
    for steps in (1, 2):
        user.click("Step")
        user.settle()
        assert user.snapshot.steps == steps
    user.session.set_checking(True)
    user.click("Train")
    user.until(lambda: user.snapshot.steps > 2)
    user.session.pause()
    user.settle()
    if not user.snapshot.stopped:
        user.train()
    assert np.array_equal(user.weights, trained("spiral", **settings).state.weights)


def test_checking_that_is_off_does_no_work(user, monkeypatch):
    monkeypatch.setattr("nngui.analysis.monitor.check_snapshot", None)
    user.train(epochs=3)
    assert (user.snapshot.epoch, user.problem, user.session.frame.findings) == (3, "", None)


def test_checking_in_mid_run_reports_its_share_of_the_time(user):
    start(user)
    user.session.set_checking(True)
    user.until(lambda: "% of the training time" in user.pages.check.price.full_text)
    assert len(user.session.frame.findings.history) >= 2


def test_a_change_in_mid_run_keeps_the_weights_and_is_marked(user):
    start(user)
    field = user.window.findChild(QComboBox, "learning_rate")
    field.lineEdit().selectAll()
    user.qtbot.keyClicks(field, "0.002\r")
    user.until(lambda: user.snapshot.changes)
    assert user.session.running
    assert user.snapshot.changes[0][2:] == ("learning_rate", 0.01, 0.002)
    user.session.pause()
    user.settle()
    assert user.count(user.pages.cost.plot, "warn", 110) > 50


def test_reset_gives_the_same_weights_or_new_ones_and_destroys_nothing(user):
    initial = user.weights
    user.train(epochs=2)
    learned = user.weights
    user.click("Reset")
    user.settle()
    assert np.array_equal(user.weights, initial)
    user.window.toolbar.new_weights.trigger()
    user.settle()
    assert not np.array_equal(user.weights, initial)
    user.session.restore(user.session.workspace.previous_run())
    user.settle()
    assert np.array_equal(user.weights, learned)


def test_layers_are_reordered_and_removed(user):
    editor = user.window.sidebar.architecture
    editor.rows[0].units.setValue(3)
    user.pick(editor.rows[0].activation, "relu")
    user.click(editor.rows[0].down)
    assert user.session.setup.plan.sizes == (2, 8, 3, 1)
    assert user.session.setup.plan.activations == ("tanh", "relu", "sigmoid")
    user.click("Rule of thumb")
    assert user.session.setup.plan.sizes == (2, 2, 1)
    user.click(editor.rows[0].remove)
    user.train(epochs=1)
    assert user.snapshot.plan.sizes == (2, 1)


@pytest.mark.parametrize("showing", ["Value", "Gradient", "Change"])
def test_the_weights_panel_gives_the_value_under_the_pointer(user, showing):
    user.train(epochs=1)
    user.click(showing)
    heatmaps = user.pages.weights.heatmaps
    user.look_at(heatmaps)
    cell = heatmaps.cell_at(heatmaps.cell_box(1, 2, 4).center())
    weight, start = user.snapshot.network.W[2][2, 4], user.snapshot.initial[16 + 2 * 8 + 4]
    name, value = heatmaps.describe(*cell).split(" = ")
    assert name.endswith("W2[3, 5]")
    assert (float(value) == pytest.approx(weight, rel=1e-5)) == (showing == "Value")
    assert (float(value) == pytest.approx(weight - start, rel=1e-5)) == (showing == "Change")


def test_a_dropped_file_opens_and_its_target_can_be_changed(user):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(IRIS)])
    plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *plain))
    user.settle()
    user.pick(user.window.sidebar.data.target, "petal width")
    assert (user.snapshot.dataset.schema.task, user.snapshot.dataset.inputs) == ("regression", 6)


def test_weights_exported_in_mid_run_open_again_to_train_on(user, tmp_path):
    start(user)
    user.will_choose(to_save=(path := tmp_path / "m.npz"))
    shown = user.weights
    user.trigger("export_weights")
    user.until(path.exists)
    user.open("iris")
    user.open(path)
    assert np.array_equal(user.weights, shown)
    user.train(epochs=1)
    assert np.array_equal(user.snapshot.initial, shown)
    assert user.snapshot.epoch == 1


def test_a_model_that_does_not_fit_changes_nothing_and_can_open_alone(user, cli, write, tmp_path):
    data = write("a,b,y\n1,2,0\n2,1,1\n3,5,0\n4,1,1\n")
    cli("train", data, "--epochs", 1, "--out", model := tmp_path / "m.npz")
    data = data.rename(tmp_path / "moved.csv")
    user.open(IRIS)
    before = user.session.setup
    user.open(model)
    assert "lacks 2 columns" in user.problem
    assert user.session.setup is before
    user.click("Open it by itself")
    user.settle()
    assert not user.window.toolbar.train.isEnabled()
    user.will_choose(data, tmp_path / "out.csv")
    user.trigger("predict")
    user.settle()
    assert (tmp_path / "out.csv").read_text() == cli("predict", model, data).out
    user.open(data)
    assert np.array_equal(user.weights, nngui.load(model).network.parameters.flat)


def test_bad_input_is_explained_and_changes_nothing(user, write):
    before = user.session.setup
    user.open(write(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "photo.png"))
    assert "photo.png is not" in user.problem
    user.session.edit(hidden=[100_000] * 9)
    assert "memory" in user.problem
    assert user.session.setup is before


def test_divergence_offers_a_lower_rate(user):
    user.open("sine")
    user.train(optimizer="sgd", learning_rate=1, activation="linear", epochs=2)
    assert "diverged" in user.problem
    assert np.isfinite(user.weights).all()
    user.click("Start again at 0.1")
    user.settle()
    assert (user.snapshot.epoch, user.problem) == (2, "")


def test_an_exception_in_the_worker_reaches_the_window(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_end_epoch", lambda *_: 1 / 0)
        user.train(epochs=1)
    assert "ZeroDivisionError" in user.problem
    assert not user.session.running
    user.train()
    assert user.snapshot.epoch == 1


@pytest.mark.parametrize("optimizer", ["adam", "cg"])
def test_closing_in_mid_run_leaves_no_thread(user, optimizer):
    start(user, optimizer=optimizer)
    assert user.session.running  # The fixture closes the window, and looks for threads.


def test_the_wheel_leaves_an_unfocused_field_alone(user):
    field, before = user.window.findChild(QComboBox, "optimizer"), user.session.setup
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        field, QWheelEvent(QPointF(), QPointF(), QPoint(), QPoint(0, -120), *plain, False)
    )
    assert user.session.setup is before


def test_a_maximised_panel_hides_the_others_which_then_do_no_work(user):
    user.click(user.pages.weights.grow)
    user.train(epochs=2)
    assert user.pages.cost.frame.snapshot.epoch == 0
    user.click(user.pages.weights.grow)
    assert user.pages.cost.frame.snapshot.epoch == 2


def test_the_dark_theme_reaches_the_plots(user):
    theme.apply("dark")
    assert user.look_at(user.pages.cost.plot).mean() < 60
    assert user.look_at(user.pages.weights.heatmaps).mean() < 110


def test_a_worker_that_cannot_even_rest_waits_for_the_next_command(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("nngui.session.live_run.hint", lambda snapshot: 1 / 0)
        user.click("Reset")
        user.settle()
    assert "ZeroDivisionError" in user.problem
    user.train(epochs=1)
    assert user.snapshot.epoch == 1


def test_the_sidebar_can_be_hidden_and_called_up_in_full_screen(user):
    shown = []
    for name in ("sidebar", "sidebar", "full_screen", "sidebar", "full_screen"):
        user.trigger(name)
        shown.append(user.window.sidebar.isVisible())
    assert shown == [False, True, False, True, True]


def type_into(user, field, text):
    user.window.activateWindow()
    field.setFocus()
    user.until(field.hasFocus)
    field.lineEdit().selectAll()
    user.qtbot.keyClicks(field, text)


def test_a_command_takes_what_is_being_typed(user):
    type_into(user, user.window.findChild(Field, "learning_rate"), "0.07")
    user.trigger("step")
    type_into(user, user.window.sidebar.architecture.rows[0].units, "5")
    user.trigger("step")
    user.settle()
    assert (user.snapshot.plan.rate, user.snapshot.plan.sizes[1], user.snapshot.steps) == (
        0.07,
        5,
        1,
    )


def test_a_command_waits_for_a_typing_error_to_be_seen(user):
    type_into(user, user.window.findChild(Field, "learning_rate"), "fast")
    user.trigger("step")
    user.settle()
    assert (user.snapshot.steps, "fast" in user.problem) == (0, True)


def test_export_has_its_key_in_a_field_and_says_that_nothing_is_trained(user, tmp_path):
    user.will_choose(to_save=tmp_path / "w.npz")
    type_into(user, field := user.window.findChild(Field, "l2"), "0")
    user.qtbot.keyClick(field, Qt.Key.Key_E, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert user.window.status.message.full_text == "Saved w.npz. Its weights have not been trained."


def test_an_untrained_network_predicts_only_when_asked_twice(user, write, tmp_path):
    user.will_choose(write("x1,x2\n0,1\n"), tmp_path / "p.csv")
    user.trigger("predict")
    assert "has not been trained" in user.problem
    user.click("Predict anyway")
    user.until((tmp_path / "p.csv").exists)
