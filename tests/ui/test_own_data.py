import threading

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

import nngui
from nngui.locate import resource

TABLE = "id\tsize\trooms\tband\n" + "".join(
    f"{i}\t{50 + 37 * i % 41}.5\t{1 + i % 4}\t{'<=50K' if 37 * i % 41 < 20 else '>50K'}\n"
    for i in range(60)
)


def paste(user, text=TABLE):
    QGuiApplication.clipboard().setText(text)
    user.trigger("paste")
    user.settle()


def from_column_menu(user, column, caption):
    header = user.pages.data.header
    header.sectionClicked.emit(header.profiles.index(header.schema.profiles[column]))
    next(each for each in user.pages.data.column_menu.actions() if each.text() == caption).trigger()
    user.pages.data.column_menu.hide()
    user.settle()


def test_a_pasted_table_shows_its_guess_and_its_columns_can_be_changed(user):
    paste(user)
    assert "“band”, is a guess. Ignored: “id”." in user.problem
    user.click("Show the data")
    assert user.count(user.pages.data.header, "accent") > 1000  # The target's histogram.
    from_column_menu(user, 2, "Category")
    assert user.snapshot.dataset.inputs == 5
    from_column_menu(user, 2, "Ignored")
    from_column_menu(user, 1, "Target")
    assert user.snapshot.dataset.encoding.input_names == ["band=<=50K", "band=>50K"]


def test_confirming_the_guess_keeps_the_run(user):
    paste(user)
    user.train(epochs=2)
    user.pages.reveal(user.pages.data)
    user.click("Keep it")
    user.settle()
    assert (user.snapshot.epoch, user.snapshot.dataset.schema.target_guessed) == (2, False)


def test_the_header_row_can_be_changed(user):
    paste(user, "10,20,30\n" + "1,2,3\n4,6,5\n7,8,12\n" * 3)
    user.pages.reveal(user.pages.data)
    user.pick(user.pages.data.findChild(QComboBox, "header"), "1")
    assert user.snapshot.dataset.table.names == ("10", "20", "30")


def test_an_ambiguous_file_offers_both_readings(user):
    paste(user, "a;b\n1,234;1\n2,500;7\n3,750;2\n")
    user.click("Decimal comma")
    user.settle()
    assert user.snapshot.dataset.table["a"].numbers[0] == 1.234


def test_loading_can_be_cancelled(user, monkeypatch):
    before, release = user.session.setup, threading.Event()

    def slow(origin, current, changes, progress):
        release.wait(30)
        progress(0.5)

    monkeypatch.setattr("nngui.session.loading.open_any", slow)
    user.window.files.open_sample("iris")
    user.until(user.window.status.cancel.isVisible)
    user.click("Cancel")
    release.set()
    user.settle()
    assert (user.session.setup, user.problem) == (before, "")


def test_the_threshold_moves_the_results_and_is_saved(user, tmp_path):
    paste(user)
    user.train(epochs=3)
    user.pages.reveal(results := user.pages.results)
    user.settle()
    assert "12 validation rows" in results.subtitle.full_text
    assert user.count(results.classes.roc, "accent") > 100
    results.classes.threshold.setValue(1)
    user.settle()
    assert results.classes.confusion.counts[:, 0].sum() == 0
    user.will_choose(to_save=tmp_path / "m.npz")
    user.trigger("export_weights")
    user.settle()
    assert (nngui.load(tmp_path / "m.npz").threshold, user.snapshot.epoch) == (0.01, 3)


def test_a_cell_of_the_confusion_matrix_lists_its_pictures(user):
    user.open("digits")
    user.train(epochs=2)
    user.pages.reveal(user.pages.results)
    user.settle()
    view = user.pages.results.classes
    position = view.confusion.cell_box(3, 3).center().toPoint()
    user.qtbot.mouseClick(view.confusion, Qt.MouseButton.LeftButton, pos=position)
    assert view.pictures.images.length == view.confusion.counts[3, 3] > 20
    assert user.count(view.pictures, "text") > 5000


def test_a_test_file_joins_a_trained_run(user):
    user.open(iris := resource("samples", "iris.csv"), target="petal width")
    user.train(epochs=5)
    learned = user.weights
    user.will_choose(iris)
    user.trigger("open_test")
    user.pages.reveal(results := user.pages.results)
    user.settle()
    user.click("Test")
    user.settle()
    assert np.array_equal(user.weights, learned)
    assert "30 test rows from iris.csv" in results.subtitle.full_text
    assert user.count(results.numbers.residuals, "accent", 60) > 300


def test_the_data_tab_puts_the_target_first_with_its_image(user):
    user.open("digits")
    user.pages.reveal(user.pages.data)
    first = user.pages.data.grid.cells.headings[0]
    assert (first.name, first.text(1), first.picture(1).width()) == ("digit", "1", 8)


def test_a_blank_canvas_goes_by_its_own_name(user):
    user.window.files.open_sample("blank canvas")
    user.settle()
    assert user.window.windowTitle().startswith("canvas")


def test_results_call_only_the_starting_weights_untrained(user):
    user.train(epochs=4)
    user.pages.reveal(user.pages.results)
    said = []
    for moment in user.snapshot.moments[:2]:
        user.session.rewind(moment)
        user.settle()
        said.append("not been trained" in user.pages.results.judgement.text())
    assert said == [True, False]
