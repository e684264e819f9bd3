"""A user's whole program in the window."""

import sys
import zipfile
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from nngui.checking.program.tracer.findings import Findings, Mark, Place, Weights
from nngui.cli import main
from tests import programs
from tests.checking.samples import coursework
from tests.checking.test_octave import SIGMOID, SLOPE, needs_octave


def drop(user, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))


def check(user, path):
    drop(user, path)
    user.settle()


def shaded(user):
    """The place and the text of each highlighted line in view."""
    view = user.pages.source.view
    return [
        (row.cell, row.line, block.text().strip())
        for row, _, block in view.rows_in_view()
        if row in view.notes and view.notes[row].highlighted
    ]


@pytest.fixture
def tracer(monkeypatch):
    """Stands in for the tracer: it gives `findings`, and notes each interpreter in `runs`."""

    def trace(path, python, seconds, progress):
        trace.runs.append(python)
        return trace.findings

    trace.runs, trace.findings = [], Findings("pass", "Right.")
    monkeypatch.setattr("nngui.analysis.users_code.check_program", trace)
    return trace


def test_a_dropped_program_is_shown_at_its_fault_beside_the_evidence(user, write):
    check(user, write("\n" * 100 + programs.NO_SLOPE + "\n" * 100, "xor.py"))
    pages, view = user.pages, user.pages.source.view
    assert pages.verdict.verdict.text() == "Fail"
    assert shaded(user) == [(None, 100 + programs.FAULTY_LINE, "dZ1 = dA1 * 1.0")]
    assert user.count(view, "bad_tint", 4) > 3000
    assert user.count(view, "good", 60) > 10
    assert {"W1 ✗", "W2 ✓"} < {each.text() for each in pages.verdict.blocks if each.isVisible()}
    assert user.count(pages.evidence.slopes, "#1f78c8", 60) > 20
    assert (pages.blocks.isVisible(), pages.blocks.grid.cells.length) == (True, 4)
    assert not any(each.isVisible() for each in (pages.section, pages.epsilon, pages.worst))
    last_line = pages.verdict.details
    user.until(lambda: last_line.visibleRegion().boundingRect() == last_line.rect())
    pages.turn_to("playground")
    assert (pages.check.verdict.text(), pages.check.slopes.isVisible()) == ("Fail", True)


def test_a_notebook_is_opened_like_any_file_and_shown_by_cell(user, write):
    user.will_choose(to_open=write(programs.notebook(programs.NO_SLOPE), "xor.ipynb"))
    user.trigger("open")
    user.settle()
    assert shaded(user) == [(2, 13, "dZ1 = dA1 * 1.0")]


def test_a_program_that_raises_shows_where(user, write):
    check(user, write(programs.CRASHES, "xor.py"))
    assert user.pages.verdict.verdict.text() == "Cannot run"
    assert shaded(user) == [(None, programs.CRASHING_LINE, "Z1 = X @ W0 + b1")]
    assert not user.pages.evidence.isVisible()


def test_a_neighbour_is_watched_even_while_it_is_absent(user, write):
    neighbour, verdict = write(programs.NEIGHBOUR, "slopes.py"), user.pages.verdict.verdict
    check(user, write(programs.WITH_NEIGHBOUR, "xor.py"))
    assert verdict.text() == "Pass"
    user.pick(user.pages.source.files, "slopes.py")
    assert user.pages.source.view.toPlainText() == programs.NEIGHBOUR.strip()
    neighbour.unlink()
    user.until(lambda: verdict.text() != "Pass")
    neighbour.write_text(programs.NEIGHBOUR.replace("1 - A**2", "1 - A"))
    user.until(lambda: verdict.text() == "Fail")


@pytest.mark.parametrize("where", ["status", "source"])
def test_cancel_says_so_and_the_next_save_is_checked(user, write, where):
    drop(user, path := write("while True:\n    pass", "stuck.py"))
    user.until(user.window.status.cancel.isVisible)
    user.click("Cancel", {"status": user.window.status, "source": user.pages.source}[where])
    user.train(epochs=1, hidden=(3,))
    assert user.pages.verdict.summary.text() == "The check of stuck.py was cancelled."
    path.write_text(programs.SCRIPT)
    user.until(lambda: user.pages.verdict.verdict.text() == "Pass")


def test_the_network_in_the_editor_does_not_run_a_program_again(user, write, tracer):
    check(user, write(programs.SCRIPT, "xor.py"))
    user.train(epochs=1, hidden=(3,), epsilon=0.1)
    user.open("iris")
    assert len(tracer.runs) == 1
    user.click("Check again")
    user.settle()
    assert len(tracer.runs) == 2


def test_the_interpreter_is_remembered_but_never_saved(user, write, tracer, tmp_path):
    check(user, write(programs.SCRIPT, "xor.py"))
    user.will_choose(python := tmp_path / "my-env" / "bin" / "python", tmp_path / "e.nngui")
    user.pick(user.pages.verdict.python, "Another…")
    assert tracer.runs == [None, python]
    assert "my-env" in user.pages.verdict.python.currentText()
    user.trigger("save")
    user.settle()
    with zipfile.ZipFile(tmp_path / "e.nngui") as saved:
        assert not any(b"my-env" in saved.read(name) for name in saved.namelist())
    user.quit()
    user.launch()
    assert (user.window.inspector.python, user.window.inspector.path) == (python, None)


def test_the_users_words_stay_as_they_are(user, write, tracer):
    path, name = write("<b>W1</b> = 1\n", "odd.py"), "<b>W1</b>"
    place = Place(str(path.resolve()), 1)
    blocks = [Weights(name, place, 1, "fail", 1, 1.0, [1.0], [float("nan")])]
    marks = [Mark(place, name, True, "right at first"), Mark(place, name, False, f"not {name}")]
    tracer.findings = Findings("fail", name, "layer 1", fault=place, blocks=blocks, marks=marks)
    user.trigger("theta")
    check(user, path)
    verdict, view = user.pages.verdict, user.pages.source.view
    assert (verdict.summary.text(), verdict.diagnosis.text()) == (name, "layer 1")
    assert (verdict.blocks[0].text(), view.toPlainText()) == (f"{name} ✗", f"{name} = 1")
    assert view.remark_at(next(view.rows_in_view())[1].center().y()).endswith(f"\nnot {name}")


def test_a_named_form_keeps_its_panels_and_going_back_restores_the_page(user, write):
    pages = user.pages
    pages.reveal(pages.verdict)
    user.settle()
    before = pages.worst.geometry()
    check(user, write(coursework("own"), "mine.py"))
    assert all(each.isVisible() for each in (pages.source, pages.worst, pages.section))
    assert "def gradients" in pages.source.view.toPlainText()
    pages.maximise(pages.source)
    user.click("Check again")
    user.settle()
    pages.restore()
    QApplication.processEvents()
    assert not pages.blocks.isVisible()
    user.click("Back to nngui's own")
    user.until(lambda: pages.worst.geometry() == before)
    assert not pages.source.isVisible()


@needs_octave
def test_an_octave_exercise_opens_on_the_neighbour_that_is_wrong(user, write):
    write(SIGMOID, "sigmoid.m")
    write(SLOPE.replace("1 - sigmoid(z)", "1 - z"), "sigmoidGradient.m")
    check(user, write(coursework("machine_learning", language="m"), "nnCostFunction.m"))
    assert user.pages.source.files.currentText() == "sigmoidGradient.m  ✗"
    assert shaded(user) == [(None, 3, "g = sigmoid(z) .* (1 - z);")]
    assert user.pages.worst.isVisible()


def test_a_script_on_the_command_line_is_code_and_not_data(monkeypatch):
    opened = []
    monkeypatch.setattr("nngui.cli.window.open_window", lambda *given: opened.append(given))
    main(["xor.py", "--python", sys.executable])
    assert opened == [(None, {}, None, None, Path("xor.py"), Path(sys.executable))]
