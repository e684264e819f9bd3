"""The File menu's commands: they ask which file, and hand the work to the session."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from nngui.analysis.users_code import CODE_SUFFIXES, is_code
from nngui.checking.code.template import starter
from nngui.data.formats.source import Source
from nngui.data.parsing import read_table
from nngui.errors import InputError, Progress, counted
from nngui.files.atomic import save_text
from nngui.files.exports import EXPORTS
from nngui.files.predictions import save_predictions
from nngui.session.problems import Offers, Problem, fixes_of
from nngui.training.experiment import Changes, Experiment
from nngui.training.predicting import Predictions
from nngui.ui.adapter import QtSession
from nngui.ui.dialogs import ask_to_open, ask_to_save
from nngui.ui.inspector import Inspector
from nngui.workspace.opening import blank_canvas
from nngui.workspace.setup import origin_of

BLANK = "blank canvas"


class FileCommands:
    """They keep nothing themselves: paths and what is unsaved belong to the workspace."""

    def __init__(self, session: QtSession, inspector: Inspector, parent: QWidget) -> None:
        self._session, self._inspector, self._parent = session, inspector, parent

    # Opening

    def open_at_start(self, file: str | None, changes: Changes, weights: Path | None) -> None:
        if weights and file:
            self._session.loading.open_with_weights(origin_of(file), weights, changes)
        elif name := file or weights:
            self._session.loading.open(origin_of(str(name)), changes, afresh=True)
        elif changes:
            self._session.edit(**changes)

    def choose(self) -> None:
        if path := ask_to_open(self._parent, "Open data, weights, an experiment or code"):
            self.open(path)

    def open(self, path: Path) -> None:
        if is_code(path):
            self._inspector.watch(path)
        else:
            self._session.loading.open(Source.of(path))

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self._session.loading.open(Source("Pasted table", text.encode(errors="replace")))

    def open_sample(self, name: str) -> None:
        if name == BLANK:
            self._session.loading.load("Opening a canvas", lambda changes, progress: blank_canvas())
        else:
            self._session.loading.open(name, afresh=True)

    def choose_test(self) -> None:
        if path := ask_to_open(self._parent, "Open a test set"):
            self.open_test(path)

    def open_test(self, path: Path) -> None:
        self._session.revise(
            f"Opening {path.name}",
            lambda setup, progress: setup.with_test(Source.of(path), progress),
        )

    def choose_code(self) -> None:
        kinds = f"Python, notebooks and Octave (*{' *'.join(CODE_SUFFIXES)})"
        if path := ask_to_open(self._parent, "Check my code", kinds):
            self._inspector.watch(path)

    # Saving

    def new_code(self) -> None:
        if path := ask_to_save(self._parent, "New from template", "my_backprop.py"):
            plan = self._session.setup.plan
            write = partial(save_text, path, starter(plan.activations, plan.cost.name))
            self._session.saving.write(path, write, partial(self._inspector.watch, path))

    def save(self) -> None:
        if path := self._session.workspace.document.path:
            self._session.saving.save(path)
        else:
            self.save_as()

    def save_as(self) -> None:
        if path := ask_to_save(self._parent, "Save the experiment", f"{self._stem()}.nngui"):
            self._session.saving.save(path)

    def export(self, suffix: str = ".npz") -> None:
        session, export = self._session, EXPORTS[suffix]
        try:
            export.check(session.setup.plan)
        except InputError as error:
            session.report(error)
            return
        name = "predict.py" if suffix == ".py" else f"{self._stem()}-{export.stem}{suffix}"
        path = ask_to_save(self._parent, f"Export: {export.title}", name)
        if path and session.frame:
            session.saving.export(suffix, path, session.frame)

    def predict(self) -> None:
        session = self._session
        if session.frame and session.frame.untrained:
            offers: Offers = {"Train": session.train, "Predict anyway": self._choose_rows}
            what = "This network has not been trained, so its answers would be random."
            session.show_problem(Problem(what, "", offers, "warning"))
        else:
            self._choose_rows()

    def _choose_rows(self) -> None:
        if path := ask_to_open(self._parent, "Choose the rows to predict"):
            self._predict(path, {})

    def _predict(self, source: Path, answers: Changes) -> None:
        session = self._session
        if not session.frame:
            return
        session.show_problem(None)
        model, bugs = session.frame.snapshot.model(), session.frame.snapshot.bugs

        def work(progress: Progress) -> tuple[Predictions, tuple[Path, ...]]:
            how = Experiment().changed(answers)
            table = read_table(Source.of(source), how.reading, model.encoding.expected, progress)
            return model.apply(table, how.data, progress), table.files

        def save(predictions: Predictions, inputs: tuple[Path, ...]) -> None:
            title = f"Save {counted(len(predictions.values), 'prediction')}"
            if path := ask_to_save(self._parent, title, f"{source.stem}-predictions.csv"):
                if predictions.notes:
                    session.show_problem(Problem(" ".join(predictions.notes), look="warning"))
                write = partial(save_predictions, path, predictions, bugs)
                session.saving.write(path, write, inputs=inputs)

        def failed(error: Exception) -> None:
            again = fixes_of(error, lambda more: self._predict(source, {**answers, **more}))
            session.report(error, again)

        # The dialog waits for the next turn of the event loop, or frames would stop behind it.
        session.jobs.start(
            f"Predicting {source.name}",
            work,
            lambda made: QTimer.singleShot(0, self._parent, partial(save, *made)),
            failed,
        )

    def _stem(self) -> str:
        return self._session.setup.dataset.table.name.split(".")[0]
