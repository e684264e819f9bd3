"""The experiment file that Save writes: its path, what it lacks, and the saves on their way."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nngui.errors import InputError
from nngui.workspace.archive import load_experiment, save_experiment
from nngui.workspace.runs import UNNUMBERED, Run, Runs, Version


class Stamp(NamedTuple):
    """Enough about a file to tell whether anyone has written it since."""

    identity: int
    size: int
    written: int

    @classmethod
    def of(cls, path: Path) -> "Stamp | None":
        try:
            status = path.stat()
        except OSError:
            return None
        return cls(status.st_ino, status.st_size, status.st_mtime_ns)


@dataclass(frozen=True)
class Contents:
    """What a file held when this workspace last read or wrote it."""

    path: Path
    stamp: Stamp | None
    runs: Sequence[tuple[int, Version]]
    """Each run's number in the workspace, and the version of it that is in the file."""


@dataclass(eq=False)
class Save:
    """One press of Save. Where it goes is settled at once, whatever is opened afterwards."""

    path: Path
    changes: int
    """How many changes the document had had."""
    invited: frozenset[int]
    """Runs on other data that the user has asked to include."""
    current: Run | None = None
    """The run that was in view, once the training thread has made a copy of it."""
    runs: list[Run] = field(default_factory=list)
    """All that it writes. They are chosen when its turn comes."""
    stamp: Stamp | None = None
    """That of the file, if it is known to hold nothing that has to be carried over."""
    superseded: set[Version] | None = None
    """The file's runs that this save updates or deletes. None if it replaces another file."""

    def write(self) -> tuple[Stamp | None, list[Run]]:
        """Write the file, on any thread. Gives its stamp, and the runs that were carried over."""
        carried = self._runs_to_carry_over()
        save_experiment(self.path, self.runs + carried)
        return Stamp.of(self.path), carried

    def _runs_to_carry_over(self) -> list[Run]:
        """Those that another window has saved there, and those dropped here for room."""
        if self.superseded is None or Stamp.of(self.path) in (None, self.stamp):
            return []
        try:
            found = load_experiment(self.path)
        except InputError as error:
            raise InputError(
                f"{self.path.name} has changed since it was opened, and is left as it is. "
                f"{error.what}",
                "Save under another name.",
            ) from error
        settled = self.superseded | {run.version for run in self.runs}
        return [run for run in found if run.holds_work and run.version not in settled]


class Document:
    """The work on one table, and its file if it has one. The workspace owns it.

    Other data is another document. So a slow save finishes on the document that it began on, and
    cannot lend its path to whatever has been opened meanwhile.
    """

    def __init__(self, contents: Contents | None = None) -> None:
        self.contents = contents
        self.file_changed = False
        """The file is known to hold something other than `contents` by now."""
        self.saves: deque[Save] = deque()
        """In flight, oldest first. They are written one at a time."""
        self._changes = self._saved_changes = 0

    @property
    def path(self) -> Path | None:
        """Where the next Save goes."""
        if self.saves:
            return self.saves[-1].path
        return self.contents.path if self.contents else None

    @property
    def changed(self) -> bool:
        """Something has been edited since the last save."""
        return self._changes != self._saved_changes

    @property
    def run_numbers(self) -> set[int]:
        """The runs that its file holds, in any version."""
        return {number for number, _ in self.contents.runs} if self.contents else set()

    @property
    def versions(self) -> set[Version]:
        return {version for _, version in self.contents.runs} if self.contents else set()

    def is_file(self, path: Path) -> bool:
        return self.contents is not None and self.contents.path.resolve() == path.resolve()

    def notice_file_change(self) -> bool:
        """Look whether the file is as it was left, and say if it is news that it is not."""
        contents, known = self.contents, self.file_changed
        self.file_changed = contents is not None and Stamp.of(contents.path) != contents.stamp
        return self.file_changed and not known

    def note_change(self) -> None:
        self._changes += 1

    def begin_save(self, path: Path, invited: frozenset[int] = frozenset()) -> Save:
        self.saves.append(save := Save(path, self._changes, invited))
        return save

    def choose_runs(self, save: Save, runs: Runs) -> None:
        """The current run, those that the file holds, and the cherished ones on the same data."""
        assert save.current is not None
        current, own_file = runs.labelled(save.current), self.is_file(save.path)
        wanted = save.invited | (self.run_numbers if own_file else set())
        save.runs = [current] + [
            run
            for run in reversed([*runs])
            if run.number != current.number
            and (run.number in wanted or (run.cherished and current.setup.has_data_of(run.setup)))
        ]
        if self.contents and own_file:
            in_hand = {UNNUMBERED, *runs.deleted, *(run.number for run in save.runs)}
            save.superseded = {each for number, each in self.contents.runs if number in in_hand}
            save.stamp = self.contents.stamp if save.superseded == self.versions else None

    def end_save(self, written: Contents | None) -> None:
        """The oldest save has been `written` or, with None, has failed."""
        save = self.saves.popleft()
        if written:
            self.contents, self._saved_changes = written, save.changes
            self.file_changed = False
