"""Opening and saving files from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from nngui.checking.code.template import starter
from nngui.data.formats.source import Source
from nngui.data.parsing import read_table
from nngui.errors import InputError, Progress, counted
from nngui.files.atomic import save_text
from nngui.files.exports import EXPORTS
from nngui.files.predictions import save_predictions
from nngui.files.weights import load_weights
from nngui.training.experiment import Changes, Experiment
from nngui.training.predicting import Predictions
from nngui.ui.dialogs import ask_to_open, ask_to_save
from nngui.ui.inspector import Inspector
from nngui.ui.preferences import note_recent
from nngui.ui.problems import Offers, Problem, fixes_of
from nngui.ui.session import Session
from nngui.workspace.archive import save_experiment
from nngui.workspace.opening import blank_canvas, open_any
from nngui.workspace.runs import Run
from nngui.workspace.setup import Origin, Setup, origin_of

BLANK = "blank canvas"


class Documents:
    def __init__(self, session: Session, inspector: Inspector, parent: QWidget) -> None:
        self._session, self._inspector, self._parent = session, inspector, parent

    # Opening

    def open_at_start(self, file: str | None, changes: Changes, weights: Path | None) -> None:
        if weights and file:

            def make(more: Changes, progress: Progress) -> Setup:
                return Setup.open(
                    origin_of(file), {**changes, **more}, load_weights(weights), progress
                )

            self._session.load(f"Opening {Path(file).name}", make)
        elif name := file or weights:
            self.open(origin_of(str(name)), changes, afresh=True)
        elif changes:
            self._session.edit(**changes)

    def choose(self) -> None:
        if path := ask_to_open(self._parent, "Open data, weights or an experiment"):
            self.open(Source.of(path))

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self.open(Source("Pasted table", text.encode(errors="replace")))

    def open_sample(self, name: str) -> None:
        if name == BLANK:
            self._session.load("Opening a canvas", lambda changes, progress: blank_canvas())
        else:
            self.open(name, afresh=True)

    def open(self, origin: Origin, changes: Changes | None = None, afresh: bool = False) -> None:
        """Unless `afresh`, weights are paired with the open data, and data with waiting weights."""
        session, workspace = self._session, self._session.workspace
        current, was_experiment = None if afresh else session.setup, []

        def make(more: Changes, progress: Progress) -> Setup | list[Run]:
            opened = open_any(origin, current, {**(changes or {}), **more}, progress)
            was_experiment.append(isinstance(opened, list))
            return opened

        def note() -> None:
            if isinstance(origin, Source) and isinstance(origin.content, Path):
                note_recent(origin.content)
                if was_experiment[-1]:
                    workspace.path, workspace.saved_edits = origin.content, workspace.edits

        name = origin if isinstance(origin, str) else origin.name
        session.load(
            f"Opening {name}",
            make,
            {"Open it by itself": lambda: self.open(origin, changes, afresh=True)},
        )
        session.jobs.when_ready(note)

    def choose_test(self) -> None:
        if path := ask_to_open(self._parent, "Open a test set"):
            self.open_test(path)

    def open_test(self, path: Path) -> None:
        self._session.revise(
            f"Opening {path.name}",
            lambda setup, progress: setup.with_test(Source.of(path), progress),
        )

    def choose_code(self) -> None:
        if path := ask_to_open(
            self._parent, "Check my code", "Python and notebooks (*.py *.ipynb)"
        ):
            self._inspector.watch(path)

    # Saving

    def new_code(self) -> None:
        if path := ask_to_save(self._parent, "New from template", "my_backprop.py"):
            plan = self._session.setup.plan
            text = starter(plan.activations, plan.cost.name)
            self.write(path, lambda: save_text(path, text), lambda: self._inspector.watch(path))

    def save(self, ask: bool = False) -> None:
        session, workspace = self._session, self._session.workspace
        path = None if ask else workspace.path
        path = path or ask_to_save(self._parent, "Save the experiment", f"{self._stem()}.nngui")
        if path is None:
            return

        def write(current: Run) -> None:
            runs = workspace.runs_to_save(
                current, workspace.in_file if path == workspace.path else ()
            )

            def saved() -> None:
                workspace.note_saved(path, edits, runs)
                note_recent(path)

            left = len({each.number for each in workspace.runs} - {each.number for each in runs})
            remark = f"It leaves out {counted(left, 'earlier run')}: pin or name any that you want."
            self.write(path, lambda: save_experiment(path, runs), saved, remark if left else "")

        edits = workspace.edits
        session.controller.capture(write)
        session.wake()

    def export(self, suffix: str = ".npz") -> None:
        session, export = self._session, EXPORTS[suffix]
        try:
            export.check(session.setup.plan)
        except InputError as error:
            session.report(error)
            return
        name = "predict.py" if suffix == ".py" else f"{self._stem()}-{export.stem}{suffix}"
        path = ask_to_save(self._parent, f"Export: {export.title}", name)
        if path and (frame := session.frame):
            remark = "Its weights have not been trained." if frame.untrained else ""
            caveats = " ".join(export.caveats(frame.snapshot.dataset.encoding))

            def warn() -> None:
                if caveats:
                    session.problem_changed.emit(Problem(caveats, look="notice"))

            self.write(path, lambda: export.write(path, frame.snapshot), warn, remark)

    def predict(self) -> None:
        session = self._session
        if session.frame and session.frame.untrained:
            offers: Offers = {"Train": session.train, "Predict anyway": self._choose_rows}
            what = "This network has not been trained, so its answers would be random."
            session.problem_changed.emit(Problem(what, "", offers, "warning"))
        else:
            self._choose_rows()

    def _choose_rows(self) -> None:
        if path := ask_to_open(self._parent, "Choose the rows to predict"):
            self._predict(path, {})

    def _predict(self, source: Path, answers: Changes) -> None:
        session = self._session
        if not session.frame:
            return
        session.problem_changed.emit(None)
        model, bugs = session.frame.snapshot.model(), session.frame.snapshot.bugs

        def work(progress: Progress) -> Predictions:
            how = Experiment().changed(answers)
            table = read_table(Source.of(source), how.reading, model.encoding.expected, progress)
            return model.apply(table, how.data, progress)

        def save(predictions: Predictions) -> None:
            title = f"Save {counted(len(predictions.values), 'prediction')}"
            if path := ask_to_save(self._parent, title, f"{source.stem}-predictions.csv"):
                self.write(path, lambda: save_predictions(path, predictions, bugs))
                if predictions.notes:
                    session.problem_changed.emit(
                        Problem(" ".join(predictions.notes), look="warning")
                    )

        def failed(error: Exception) -> None:
            again = fixes_of(error, lambda more: self._predict(source, {**answers, **more}))
            session.report(error, again)

        # The dialog waits for the next turn of the event loop, or frames would stop behind it.
        session.jobs.start(
            f"Predicting {source.name}",
            work,
            lambda made: QTimer.singleShot(0, session, partial(save, made)),
            failed,
        )

    def write(
        self,
        path: Path,
        how: Callable[[], None],
        then: Callable[[], None] = lambda: None,
        remark: str = "",
    ) -> None:
        def done(_: None) -> None:
            then()
            self._session.said.emit(f"Saved {path.name}. {remark}".strip())

        self._session.jobs.start(
            f"Saving {path.name}", lambda progress: how(), done, essential=True
        )

    def _stem(self) -> str:
        return self._session.setup.dataset.table.name.split(".")[0]
