"""Which gradient the check panels show, nngui's own or the user's, and which entry is chosen."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from nngui.analysis.checks import check_users_code
from nngui.checking.check_details import Entry
from nngui.checking.code.run import CodeCheck
from nngui.checking.report import Report
from nngui.session.frame import Frame
from nngui.session.jobs import Job
from nngui.ui.adapter import QtSession
from nngui.workspace.setup import Setup


class Inspector(QObject):
    changed = Signal()
    attention_asked = Signal()

    def __init__(self, session: QtSession) -> None:
        super().__init__(session.on)
        self._session = session
        self.path: Path | None = None
        self.code: CodeCheck | None = None
        self.chosen: tuple[str, int] | None = None
        """A block's name, and an entry's number in it."""
        self._job: Job | None = None
        self._checked_for: object = None
        self._watcher = QFileSystemWatcher(self)
        # An editor's save is several writes, and often a new file in place of the old.
        self._settling = QTimer(self, singleShot=True, interval=150)
        self._settling.timeout.connect(self._check)
        self._watcher.fileChanged.connect(lambda: self._settling.start())
        self._bug = session.setup.experiment["bug"]
        session.on.frame_arrived.connect(self._follow)
        session.on.setup_changed.connect(self._notice_bug)

    @property
    def report(self) -> Report | None:
        if self.path:
            return self.code.report if self.code else None
        frame = self._session.frame
        return frame.findings.report if frame and frame.findings else None

    @property
    def explanation(self) -> str:
        """In a quiz, the diagnosis would give the answer away."""
        report = self.report
        if report and report.diagnosis and self._session.quiz and not self.path:
            return "Which bug is it? The pattern of right and wrong blocks is your clue."
        return (report.explanation or "") if report else ""

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.cancelled

    def choose(self, entry: Entry) -> None:
        each, position = entry
        self.chosen = each.block.name, int(each.entries[position])
        self.changed.emit()
        self.attention_asked.emit()

    def watch(self, path: Path | None) -> None:
        """Check a file now and whenever it is saved or, with None, go back to nngui's own."""
        self.path, self.code, self.chosen = path, None, None
        self._session.when_ready(self._check)
        self.attention_asked.emit()

    def _notice_bug(self, setup: Setup) -> None:
        """A bug is planted in nngui's own backprop, so that is the one to look at."""
        before, self._bug = self._bug, setup.experiment["bug"]
        if self.path and self._bug and self._bug != before:
            self.watch(None)

    def _follow(self, frame: Frame) -> None:
        if self.path and self._checked_for != _what_matters(frame):
            self.code = None
            self._check()

    def _check(self) -> None:
        frame = self._session.frame
        if self._job:
            self._job.cancel()
            self._job = None
        self._watch_files([self.path] if self.path else [])
        if self.path and frame and len(frame.snapshot.dataset.training):
            self._checked_for = _what_matters(frame)
            work = partial(check_users_code, self.path, frame.snapshot)
            self._job = self._session.jobs.start(f"Checking {self.path.name}", work, self._done)
        self.changed.emit()

    def _done(self, code: CodeCheck) -> None:
        self.code, self._job = code, None
        self._watch_files([code.path, *code.outcome.files])
        self.changed.emit()

    def _watch_files(self, paths: list[Path]) -> None:
        wanted = {str(path.resolve()) for path in paths if path.exists()}
        watched = set(self._watcher.files())
        for name in watched - wanted:
            self._watcher.removePath(name)
        for name in wanted - watched:
            self._watcher.addPath(name)


def _what_matters(frame: Frame) -> object:
    plan = frame.snapshot.plan
    return plan.sizes, plan.activations, plan.cost, plan.penalty, frame.setup.experiment.check
