"""Which gradient the check panels show, nngui's own or the user's, and which entry is chosen."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from nngui.analysis.file_check import FileCheck
from nngui.analysis.users_code import check_file
from nngui.checking.check_details import Entry
from nngui.checking.program.tracer.findings import ERROR, FAIL, PASS, Findings
from nngui.checking.report import Report
from nngui.errors import InputError
from nngui.session.frame import Frame
from nngui.session.jobs import Job
from nngui.session.problems import Problem
from nngui.training.records.snapshot import Snapshot
from nngui.ui.adapter import QtSession
from nngui.ui.preferences import chosen_python, note_python
from nngui.ui.saves import SaveWatcher
from nngui.workspace.setup import Setup


class Inspector(QObject):
    changed = Signal()
    attention_asked = Signal()

    def __init__(self, session: QtSession) -> None:
        super().__init__(session.on)
        self._session = session
        self.path: Path | None = None
        self.code: FileCheck | None = None
        """The last check of that file. It stays in view while the next one runs."""
        self.cancelled = False
        self.python = chosen_python()
        """The interpreter of a traced program, or None for nngui's own."""
        self.chosen: tuple[str, int] | None = None
        """A block's name, and an entry's number in it."""
        self._job: Job | None = None
        self._checked_for: Frame | None = None
        self._saves = SaveWatcher(self)
        self._saves.saved.connect(self.check_again)
        self._bug = session.setup.experiment["bug"]
        session.on.frame_arrived.connect(self._follow)
        session.on.setup_changed.connect(self._notice_bug)
        session.on.polled.connect(self._notice_cancel)

    @property
    def report(self) -> Report | None:
        if self.path:
            return self.code.report if self.code else None
        frame = self._session.frame
        return frame.findings.report if frame and frame.findings else None

    @property
    def traced(self) -> Findings | None:
        """The findings on a traced program, if they got as far as its weights."""
        return self.code.findings if self.code and self.code.findings.blocks else None

    @property
    def explanation(self) -> str:
        """In a quiz, the diagnosis would give the answer away."""
        if self.code:
            return self.code.findings.diagnosis
        report = self.report
        if report and report.diagnosis and self._session.quiz:
            return "Which bug is it? The pattern of right and wrong blocks is your clue."
        return (report.explanation or "") if report else ""

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def waiting(self) -> str:
        """What to say of the user's file while there is no verdict on it."""
        name = self.path.name if self.path else ""
        return f"The check of {name} was cancelled." if self.cancelled else f"Checking {name}…"

    def choose(self, entry: Entry) -> None:
        each, position = entry
        self.chosen = each.block.name, int(each.entries[position])
        self.changed.emit()
        self.attention_asked.emit()

    def watch(self, path: Path | None) -> None:
        """Check a file now and whenever it is saved or, with None, go back to nngui's own."""
        self._stop()
        self.path, self.code, self.chosen = path, None, None
        self.cancelled, self._checked_for = False, None
        self._saves.clear()
        self._saves.add([path.resolve()] if path else [])
        self._start_if_due()
        self.changed.emit()
        self.attention_asked.emit()

    def use_python(self, python: Path | None) -> None:
        """Choose the interpreter, for this sitting and the next."""
        self.python = python
        note_python(python)
        self.check_again()

    def check_again(self) -> None:
        self._stop()
        self.cancelled = False
        if self.path and (frame := self._session.frame):
            self._checked_for = frame
            editor = partial(_with_data, frame.snapshot)
            work = partial(check_file, self.path, editor, _time_limit(frame), self.python)
            title = f"Checking {self.path.name}"
            self._job = self._session.jobs.start(
                title, work, self._done, partial(self._failed, self.path)
            )
        self.changed.emit()

    def cancel(self) -> None:
        """An earlier verdict goes too, since it is not of the file as it is now."""
        self._stop()
        self.code, self.cancelled = None, True
        self.changed.emit()

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None

    def _start_if_due(self) -> None:
        if frame := self._session.frame:
            self._follow(frame)

    def _notice_cancel(self) -> None:
        """The status bar cancels the job itself."""
        if self._job and self._job.cancelled:
            self.cancel()

    def _notice_bug(self, setup: Setup) -> None:
        """A bug is planted in nngui's own backprop, so that is the one to look at."""
        before, self._bug = self._bug, setup.experiment["bug"]
        if self.path and self._bug and self._bug != before:
            self.watch(None)

    def _follow(self, frame: Frame) -> None:
        if self.path and not self.cancelled and self._is_due(frame):
            self.check_again()

    def _is_due(self, frame: Frame) -> bool:
        """A traced program has a network of its own, so only more time can change its verdict."""
        before, code = self._checked_for, self.code
        if before is None:
            return True
        if code and not code.traced:
            return _what_matters(frame) != _what_matters(before)
        judged = code is not None and code.findings.verdict in (PASS, FAIL)
        return not judged and _time_limit(frame) != _time_limit(before)

    def _done(self, code: FileCheck) -> None:
        self.code, self._job = code, None
        # Those of earlier checks stay watched: one may be missing only because it was absent.
        self._saves.add(each.file for each in code.listings)
        self.changed.emit()
        self._start_if_due()

    def _failed(self, path: Path, error: Exception) -> None:
        problem = Problem.of(error)
        findings = Findings(ERROR, problem.what, problem.remedy)
        traced = not isinstance(error, InputError)  # In doubt, it is not run again unasked.
        self._done(FileCheck(path, findings, None, (), traced))


def _with_data(snapshot: Snapshot) -> Snapshot:
    if not len(snapshot.dataset.training):
        raise InputError("The network has no data yet.", "Open some, or paint some points.")
    return snapshot


def _time_limit(frame: Frame) -> float:
    return frame.setup.experiment.check.time_limit


def _what_matters(frame: Frame) -> object:
    plan, has_data = frame.snapshot.plan, len(frame.snapshot.dataset.training) > 0
    settings = frame.setup.experiment.check
    return plan.sizes, plan.activations, plan.cost, plan.penalty, has_data, settings
