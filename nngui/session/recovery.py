"""Unsaved work is written in the background, and offered back after a crash or a close.

Each session writes a file of its own and holds a lock on it. A file whose lock can be taken
therefore belongs to a session that is gone.
"""

import shutil
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from time import monotonic
from uuid import uuid4

from filelock import BaseFileLock, FileLock

from nngui.errors import InputError, Progress, counted
from nngui.files.atomic import replacing
from nngui.session.current_run import CurrentRun
from nngui.session.events import Listener, ProblemChanged
from nngui.session.jobs import Jobs
from nngui.session.loading import Loading
from nngui.session.problems import Problem
from nngui.workspace.archive import cherished_runs_in, glance_at, load_experiment, save_experiment
from nngui.workspace.opening import OpenedRuns
from nngui.workspace.runs import Run
from nngui.workspace.workspace import Workspace

_SECONDS = 5
_OTHER_RUNS = 256 * 1024**2
_MOST_FILES = 20
_ASIDE = "-aside"


def title_of(path: Path) -> str:
    """What a recovery file holds, for a menu."""
    when = f"{datetime.fromtimestamp(path.stat().st_mtime):%d %b, %H:%M:%S}".lstrip("0")
    with suppress(InputError):  # Restoring it will say what is wrong.
        data_name, cherished = glance_at(path)
        runs = f" ({counted(cherished, 'pinned or named run')})" if cherished else ""
        return f"Work on {data_name} from {when}{runs}"
    return f"Work from {when}"


class Recovery:
    """One session's recovery file, and the way to those that other sessions have left."""

    def __init__(
        self,
        workspace: Workspace,
        run: CurrentRun,
        jobs: Jobs,
        loading: Loading,
        folder: Path,
        emit: Listener,
    ) -> None:
        self._workspace, self._run, self._jobs = workspace, run, jobs
        self._loading, self._emit = loading, emit
        self.folder, self.path = folder, folder / f"{uuid4().hex}.nngui"
        self.busy = False
        self.failure: Problem | None = None
        """Why there is unsaved work that the file does not hold, if writing it failed."""
        self.due: float | None = None
        """The time, by `monotonic`, at which the session next has to be polled for its sake."""
        self._lock = _lock_of(self.path)
        self._revision: int | None = None  # That of the workspace in the file.
        self._interval: float = _SECONDS
        self._restored: list[Path] = []

    # Keeping unsaved work

    def keep_up(self) -> None:
        """Write the file a few seconds after a change, and remove it once all is saved."""
        if not self._has_unsaved_work():
            self._remove_files()
        elif self._is_behind():
            self.due = self.due or monotonic() + self._interval
            if monotonic() >= self.due:
                self.write_now()

    def write_now(self) -> None:
        if not self._has_unsaved_work():
            self._remove_files()
        elif not self.busy and (self._is_behind() or self.failure):
            self.busy, self.due = True, None
            self._run.capture(self._write)

    def close(self) -> None:
        self._lock.release()
        _remove(Path(self._lock.lock_file))

    def _has_unsaved_work(self) -> bool:
        return self._run.running or bool(self._workspace.unsaved_runs)

    def _is_behind(self) -> bool:
        return not self.busy and (self._run.running or self._workspace.revision != self._revision)

    def _write(self, current: Run | Exception) -> None:
        runs, restored = self._runs_to_keep(current), list(self._restored)
        self._revision = self._workspace.revision

        def work(progress: Progress) -> float:
            started = monotonic()
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()
            save_experiment(self.path, runs)
            _remove(*restored)  # Only now that this file has taken their place.
            return monotonic() - started

        def done(seconds: float) -> None:
            self.busy, self.failure = False, None
            self._interval = max(_SECONDS, 30 * seconds)

        self._jobs.start("", work, done, self._failed, writes=self.path)

    def _runs_to_keep(self, current: Run | Exception) -> list[Run]:
        """The current run, the cherished ones, the open file's, and recent ones that fit."""
        runs, in_file = self._workspace.runs, self._workspace.document.run_numbers
        chosen = [runs.labelled(current)] if isinstance(current, Run) else []
        numbers, room = {run.number for run in chosen}, _OTHER_RUNS
        for run in reversed([each for each in runs if each.number not in numbers]):
            if run.cherished or run.number in in_file:
                chosen.append(run)
            elif room > 0:
                chosen.append(run)
                room -= run.state.nbytes
        return chosen

    def _failed(self, error: Exception) -> None:
        cause = error.what if isinstance(error, InputError) else f"{error}."
        problem = Problem(f"Work cannot be kept in the background. {cause}", "Save it yourself.")
        if not self.failure:  # Saying so once is enough.
            self._emit(ProblemChanged(problem))
        self.busy, self.failure = False, problem

    def _remove_files(self) -> None:
        if not self.busy and (self._revision is not None or self._restored):
            _remove(self.path, *self._restored)
            self._revision, self._restored, self.failure = None, [], None
        self.due = None

    # Offering back that of others

    def abandoned(self) -> list[Path]:
        """The files of sessions that are gone, newest first."""
        found = []
        for path in set(self.folder.glob("*.nngui")) - {self.path, *self._restored}:
            with suppress(OSError):  # A lock that is held raises TimeoutError, which is one.
                with (lock := _lock_of(path)).acquire(blocking=False):
                    found.append((path.stat().st_mtime, path))
                _remove(Path(lock.lock_file))
        return [path for _, path in sorted(found, reverse=True)]

    def offer(self) -> None:
        """Offer the newest back. Of the oldest, only those with no cherished run make way."""
        files = self.abandoned()
        for old in files[_MOST_FILES:]:
            with suppress(InputError):
                if not glance_at(old).cherished:
                    _remove(old)
        if files and not files[0].stem.endswith(_ASIDE):
            offers = {
                "Restore it": partial(self.restore, files[0]),
                "Set it aside": partial(self._set_aside, files[0]),
            }
            text = f"{title_of(files[0])} was not saved."
            self._emit(
                ProblemChanged(Problem(text, "It stays under File ▸ Recover.", offers, "notice"))
            )

    def restore(self, path: Path) -> None:
        self._loading.load(
            "Recovering",
            lambda changes, progress: OpenedRuns(load_experiment(path)),
            then=lambda: self._restored.append(path),
        )

    def keep_if_cherished(self, path: Path) -> bool:
        """Keep a copy of an experiment that is about to be replaced, on any thread."""
        if cherished := cherished_runs_in(path):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            copy = self.folder / f"{uuid4().hex}{_ASIDE}.nngui"
            with path.open("rb") as old, replacing(copy) as stream:
                shutil.copyfileobj(old, stream)
        return bool(cherished)

    def _set_aside(self, path: Path) -> None:
        """It is not offered again, but one stray click must not destroy it."""
        with suppress(OSError):
            path.rename(path.with_stem(path.stem + _ASIDE))
        self._emit(ProblemChanged(None))


def _lock_of(path: Path) -> BaseFileLock:
    """The system releases it when its process ends, in whatever way."""
    return FileLock(f"{path}.lock", thread_local=False)


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
