"""The owner of the user's work: the setup, the runs, the way back, and their documents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from nngui.data.table import Table
from nngui.workspace.document import Contents, Document, Save, Stamp
from nngui.workspace.runs import UNNUMBERED, Run, Runs
from nngui.workspace.setup import Setup
from nngui.workspace.undo import Deletion, Place, UndoHistory


class Workspace:
    """One window's work. The session owns it, on the window's thread, and widgets only read it.

    Every change goes through a method here, which also notes what has become unsaved.
    """

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.runs = Runs()
        self.history = UndoHistory()
        self.run_number = 1
        """The run that the current setup is training, or is about to."""
        self.revision = 0
        """It goes up with every change."""
        self._unused_number = 1
        self._documents = WeakKeyDictionary({setup.prepared.table: Document()})

    # What there is

    @property
    def here(self) -> Place:
        return Place(self.setup, self.run_number)

    @property
    def document(self) -> Document:
        """It follows the data: undo, or restoring a run, goes back to that data's document."""
        return self._document_of(self.setup.prepared.table)

    @property
    def worked_on(self) -> bool:
        """The current run has been trained, painted or typed in, so its number is taken."""
        return self.run_number < self._unused_number

    @property
    def modified(self) -> bool:
        """Save would write something other than what the document's file holds."""
        document, kept = self.document, self.runs.get(self.run_number)
        return document.changed or (kept is not None and kept.version not in document.versions)

    @property
    def unsaved_runs(self) -> list[Run]:
        """Those that no experiment file holds as they are now."""
        sound = (each for each in self._all_documents() if not each.file_changed)
        saved = {version for each in sound for version in each.versions}
        return [run for run in self.runs if run.version not in saved]

    @property
    def setups(self) -> list[Setup]:
        """The current setup, and those of the runs."""
        return [self.setup, *(run.setup for run in self.runs)]

    @property
    def experiment_files(self) -> list[Path]:
        return [each.path for each in self._all_documents() if each.path]

    def previous_run(self) -> Run | None:
        return next((run for run in reversed([*self.runs]) if run.number != self.run_number), None)

    def _document_of(self, table: Table) -> Document:
        return self._documents.setdefault(table, Document())

    def _all_documents(self) -> set[Document]:
        return set(self._documents.values())

    # The current run

    def remember(self) -> None:
        """Make the present a place that undo comes back to."""
        self.history.remember(self.here)

    def stay_in_document(self, setup: Setup) -> None:
        """An edit has read the same file in another way, which does not make it other data."""
        self._documents.setdefault(setup.prepared.table, self.document)

    def begin(self, setup: Setup) -> None:
        """Move on to a new run. A number that was never worked on is used again."""
        self.run_number = self._unused_number
        self.go_on_with(setup)

    def go_on_with(self, setup: Setup) -> None:
        """The same run, under another setup."""
        self.setup = setup
        self._note_change()

    def resume(self, run: Run) -> None:
        self.run_number = run.number
        self.go_on_with(run.setup)

    def note_work(self) -> None:
        """The current run is about to be trained, painted or typed in."""
        self._unused_number = max(self._unused_number, self.run_number + 1)
        self._note_change()

    def _note_change(self, run_number: int | None = None) -> None:
        """A change to a run is also one to any document whose file holds it."""
        self.revision += 1
        holders = (each for each in self._all_documents() if run_number in each.run_numbers)
        for document in {self.document, *holders}:
            document.note_change()

    # The runs

    def keep(self, run: Run) -> None:
        """Add a run, or bring it up to date. Making room for it spares the open file's runs."""
        run, earlier = self.runs.labelled(run), self.runs.get(run.number)
        if run.number != UNNUMBERED and run.holds_work:
            self.revision += earlier is None or earlier.version != run.version
            self.runs.keep(run, {self.run_number, *self.document.run_numbers})

    def relabel(self, number: int, **labels: Any) -> None:
        """Set a run's `name`, or whether it is `pinned`."""
        self.runs.relabel(number, **labels)
        self._note_change(number)

    def can_delete(self, run: Run) -> bool:
        return not run.pinned and run.number != self.run_number

    def delete(self, runs: Sequence[Run]) -> Deletion:
        for run in runs:
            self.runs.delete(run.number)
            self._note_change(run.number)
        self.history.remember(deletion := Deletion(tuple(runs)))
        return deletion

    def bring_back(self, deletion: Deletion) -> None:
        self.history.forget(deletion)
        for run in deletion.runs:
            self.keep(run)
            self._note_change(run.number)

    # Files

    def open_runs(self, runs: Sequence[Run], path: Path | None, stamp: Stamp | None) -> Run:
        """Take in a file's runs beside those that are here, and move to its current one.

        Recovered runs have no `path`, and so count as unsaved.
        """
        numbered = self._numbered(runs)
        self.runs.drop({run.version for run in runs})  # The file was open already.
        self.resume(numbered[0])
        if path:
            document = Document(_contents(path, stamp, numbered))
            self._documents.update({run.setup.prepared.table: document for run in numbered})
        for run in reversed(numbered):
            self.keep(run)
        return numbered[0]

    def begin_save(self, path: Path) -> Save:
        """Under a new name, the document is about this data alone. The rest keeps the old file."""
        document, table = self.document, self.setup.prepared.table
        if not document.is_file(path):
            rest = Document(document.contents)
            for other, its_document in list(self._documents.items()):
                same_sample = other.name == table.name == self.setup.origin
                if its_document is document and not (same_sample or other.same_cells(table)):
                    self._documents[other] = rest if rest.contents else Document()
        return document.begin_save(path)

    def look_at_files(self) -> None:
        """A file that has been deleted or rewritten elsewhere is not counted on any longer."""
        for document in self._all_documents():
            self.revision += document.notice_file_change()

    def end_save(self, document: Document, stamp: Stamp | None, carried: Sequence[Run]) -> None:
        """The document's oldest save is on the disk, with the runs that it `carried` over."""
        if carried and not self.worked_on:
            self._unused_number += 1  # That one belongs to the current run.
        save, numbered = document.saves[0], self._numbered(carried)
        if not document.is_file(save.path):  # Whatever that file held before is gone.
            for other in self._all_documents():
                other.contents = None if other.is_file(save.path) else other.contents
        document.end_save(_contents(save.path, stamp, save.runs + numbered))
        for run in reversed(numbered):
            self._documents[run.setup.prepared.table] = document
            self.keep(run)

    def _numbered(self, runs: Sequence[Run]) -> list[Run]:
        """The first, which is the newest, gets the highest number."""
        self._unused_number += len(runs)
        return [replace(run, number=self._unused_number - i) for i, run in enumerate(runs, 1)]


def _contents(path: Path, stamp: Stamp | None, runs: Iterable[Run]) -> Contents:
    held = [(run.number if run.holds_work else UNNUMBERED, run.version) for run in runs]
    return Contents(path, stamp, held)
