"""Making the next setup, in the background if that takes a while: by an edit, or from a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from nngui.data.formats.source import Source
from nngui.errors import InputError, MismatchError, Progress, unwatched
from nngui.files.weights import load_weights
from nngui.session.agenda import Agenda
from nngui.session.current_run import CurrentRun
from nngui.session.events import (
    DataOpened,
    FileUsed,
    Listener,
    ProblemChanged,
    RunsChanged,
    SetupChanged,
)
from nngui.session.jobs import Jobs
from nngui.session.problems import Offers, Problem, fixes_of
from nngui.training.experiment import Changes
from nngui.workspace.opening import OpenedRuns, open_any
from nngui.workspace.setup import Origin, Setup
from nngui.workspace.workspace import Workspace

T = TypeVar("T")
Maker = Callable[[Changes, Progress], T]
"""It is given any changes that the user picked to settle an earlier failure."""


class Loading:
    """One setup is made at a time, and later commands wait for it on the agenda."""

    def __init__(
        self, workspace: Workspace, run: CurrentRun, jobs: Jobs, agenda: Agenda, emit: Listener
    ) -> None:
        self._workspace, self._run, self._jobs = workspace, run, jobs
        self._agenda, self._emit = agenda, emit

    def open(self, origin: Origin, changes: Changes | None = None, afresh: bool = False) -> None:
        """Unless `afresh`, weights are paired with the open data, and data with waiting weights."""
        current = None if afresh else self._workspace.setup

        def note_file() -> None:
            for path in origin.files if isinstance(origin, Source) else ():
                self._emit(FileUsed(path))

        self.load(
            f"Opening {origin if isinstance(origin, str) else origin.name}",
            lambda more, progress: open_any(origin, current, {**(changes or {}), **more}, progress),
            then=note_file,
            offers={"Open it by itself": partial(self.open, origin, changes, afresh=True)},
        )

    def open_with_weights(self, origin: Origin, weights: Path, changes: Changes) -> None:
        def make(more: Changes, progress: Progress) -> Setup:
            return Setup.open(origin, {**changes, **more}, load_weights(weights), progress)

        self.load(f"Opening {weights.name}", make)

    def load(
        self,
        title: str,
        make: Maker[Setup | OpenedRuns],
        then: Callable[[], object] = lambda: None,
        offers: Offers | None = None,
    ) -> None:
        """Begin something else, dropping any edits to the old setup that are still on their way.

        `offers` are for when a model and the data turn out not to fit each other.
        """

        def opened(result: Setup | OpenedRuns) -> None:
            self._workspace.remember()
            if isinstance(result, Setup):
                self._run.begin(result)
            else:
                self._run.take_up(self._workspace.open_runs(*result))
                self._emit(RunsChanged())
            self._emit(DataOpened(self._workspace.setup))
            then()

        self._agenda.clear()
        self.make(title, make, opened, offers)

    def make(
        self,
        title: str | None,
        make: Maker[T],
        done: Callable[[T], None],
        offers: Offers | None = None,
    ) -> None:
        """Work with no `title` is too quick to need the background."""

        def retry(changes: Changes) -> None:
            self._agenda.clear()
            self.make(
                title, lambda more, progress: make({**changes, **more}, progress), done, offers
            )

        def refuse(error: Exception) -> None:
            own = offers if isinstance(error, MismatchError) else None
            self._emit(SetupChanged(self._workspace.setup))
            self._emit(ProblemChanged(Problem.of(error, fixes_of(error, retry) or own)))

        def failed(error: Exception) -> None:
            self._agenda.clear()
            refuse(error)

        def succeeded(result: T) -> None:
            self._agenda.loading = None
            done(result)

        if title:
            self._agenda.loading = self._jobs.start(title, partial(make, {}), succeeded, failed)
            return
        try:
            result = make({}, unwatched)
        except InputError as error:
            refuse(error)
        else:
            done(result)

    def cancel(self) -> None:
        """Give up the setup that is being made. The editors go back to what still holds."""
        self._agenda.clear()
        self._emit(SetupChanged(self._workspace.setup))
