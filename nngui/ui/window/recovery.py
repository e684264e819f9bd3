"""Unsaved work is written in the background, and offered back after a crash or a close.

Each window writes a file of its own and holds a lock on it. A file whose lock can be taken
therefore belongs to a window that is gone.
"""

from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from time import monotonic
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from nngui.errors import InputError
from nngui.ui.jobs import Job
from nngui.ui.preferences import preferences
from nngui.ui.problems import Problem
from nngui.ui.session import Session
from nngui.workspace.archive import data_name, load_experiment, save_experiment
from nngui.workspace.runs import Run

_SECONDS = 5
_OTHER_RUNS = 256 * 1024**2
_MOST_FILES = 20
_ASIDE = "-aside"


def _lock(path: Path) -> QLockFile | None:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)  # Only the death of its process makes a lock stale.
    return lock if lock.tryLock(0) else None


def title_of(path: Path) -> str:
    when = f"{datetime.fromtimestamp(path.stat().st_mtime):%d %b, %H:%M:%S}".lstrip("0")
    with suppress(InputError):  # Restoring it will say what is wrong.
        return f"Work on {data_name(path)} from {when}"
    return f"Work from {when}"


class Recovery(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.folder = Path(preferences().fileName()).parent / "recovery"
        self.path = self.folder / f"{uuid4().hex}.nngui"
        self._lock: QLockFile | None = None
        self._job: Job | None = None
        self._written = -1  # The count of edits that the file holds.
        self._replaces: list[Path] = []
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=1000 * _SECONDS)
        self._timer.timeout.connect(self.save)
        session.ticked.connect(self._schedule)

    def abandoned(self) -> list[Path]:
        """The files of windows that are gone, newest first."""
        found = []
        for path in self.folder.glob("*.nngui"):
            if path != self.path and path not in self._replaces and (lock := _lock(path)):
                with suppress(OSError):
                    found.append((path.stat().st_mtime, path))
                lock.unlock()
        return [path for _, path in sorted(found, reverse=True)]

    def offer(self) -> None:
        files = self.abandoned()
        for old in files[_MOST_FILES:]:
            old.unlink(missing_ok=True)
        if files and not files[0].stem.endswith(_ASIDE):
            offers = {
                "Restore it": partial(self.restore, files[0]),
                "Set it aside": partial(self._set_aside, files[0]),
            }
            text = f"{title_of(files[0])} was not saved."
            self._session.problem_changed.emit(
                Problem(text, "It stays under File ▸ Recover.", offers, "notice")
            )

    def restore(self, path: Path) -> None:
        """The old file goes only once this window's own has taken its place."""

        def taken() -> None:
            self._replaces.append(path)
            self._session.workspace.touch(work=True)

        self._session.load("Recovering", lambda changes, progress: load_experiment(path))
        self._session.jobs.when_ready(taken)

    def _set_aside(self, path: Path) -> None:
        """It is not offered again, but one stray click must not destroy it."""
        with suppress(OSError):
            path.rename(path.with_stem(path.stem + _ASIDE))
        self._session.problem_changed.emit(None)

    def _schedule(self) -> None:
        workspace = self._session.workspace
        if (
            workspace.unsaved_work
            and workspace.edits != self._written
            and not self._timer.isActive()
        ):
            self._timer.start()
        elif (
            not workspace.unsaved_work
            and self._written >= 0
            and (not self._job or self._job.finished)
        ):
            self._remove_files(self.path)
            self._written = -1

    def save(self) -> None:
        """Take the run as it stands. While one file is being written, only closing asks again."""
        session = self._session
        changed = session.workspace.unsaved_work and session.workspace.edits != self._written
        if changed and (not self._job or self._job.finished):
            session.controller.capture(self._write)
            session.wake()

    def _write(self, current: Run) -> None:
        workspace, earlier, replaces = self._session.workspace, self._job, list(self._replaces)
        runs, self._written = workspace.runs_to_save(current, (), _OTHER_RUNS), workspace.edits
        with suppress(OSError):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self._lock = self._lock or _lock(self.path)

        def work(progress: object) -> float:
            if earlier:
                earlier.wait()
            started = monotonic()
            save_experiment(self.path, runs)
            for path in replaces:
                path.unlink(missing_ok=True)
            return monotonic() - started

        def done(seconds: float) -> None:
            self._timer.setInterval(round(1000 * max(_SECONDS, 30 * seconds)))

        self._job = self._session.jobs.start("", work, done, self._failed, essential=True)

    def _failed(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            cause = error.what if isinstance(error, InputError) else repr(error)
            self._session.report(
                InputError(f"Work cannot be kept in the background. {cause}", "Save it yourself.")
            )

    def _remove_files(self, *paths: Path) -> None:
        for path in (*paths, *self._replaces):
            with suppress(OSError):
                path.unlink()

    def close(self) -> None:
        """Close the session, keeping whatever has not been saved."""
        session = self._session
        self._timer.stop()
        if session.workspace.unsaved_work and (
            session.running or session.workspace.edits != self._written
        ):
            session.controller.capture(self._write)
        session.close()
        if not session.workspace.unsaved_work:
            self._remove_files(self.path)
        if self._lock:
            self._lock.unlock()
