"""Writing the user's files in the background: experiments, exports, and anything else."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock

from nngui.errors import InputError, Progress, counted, listed
from nngui.files.atomic import check_not_an_input
from nngui.files.exports import EXPORTS
from nngui.session.current_run import CurrentRun
from nngui.session.events import FileUsed, Listener, ProblemChanged, RunsChanged, Said
from nngui.session.frame import Frame
from nngui.session.jobs import Jobs
from nngui.session.problems import Problem
from nngui.session.recovery import Recovery
from nngui.workspace.document import Document, Save, Stamp
from nngui.workspace.runs import Run
from nngui.workspace.workspace import Workspace


class Saving:
    """Every file that a session writes for the user goes through here, and spares the inputs."""

    def __init__(
        self, workspace: Workspace, run: CurrentRun, jobs: Jobs, recovery: Recovery, emit: Listener
    ) -> None:
        self._workspace, self._run, self._jobs = workspace, run, jobs
        self._recovery, self._emit = recovery, emit
        self.failures: list[Problem] = []
        self._in_flight = 0

    @property
    def busy(self) -> bool:
        return self._in_flight > 0

    # Experiments

    def save(self, path: Path) -> None:
        """Save the document as it is now, whatever is done before the file is finished."""
        if self._spares(path, self._data_files() + self._model_files()):
            document = self._workspace.document
            save = self._workspace.begin_save(path.absolute())
            self._in_flight += 1
            self._run.capture(partial(self._captured, document, save))
            if self._run.running:
                document.note_change()  # It trains on from what is being saved.

    def _captured(self, document: Document, save: Save, current: Run | Exception) -> None:
        if isinstance(current, Exception):
            document.saves.remove(save)
            self._failed(current)
        else:
            save.current = current
        self._write_next(document)

    def _write_next(self, document: Document) -> None:
        """A save starts once the one before has ended, since it builds on what that one wrote."""
        if not document.saves or (save := document.saves[0]).current is None or save.runs:
            return
        document.choose_runs(save, self._workspace.runs)

        def write(progress: Progress) -> tuple[bool, Stamp | None, list[Run]]:
            with ExitStack() as turn:  # Two windows must not read and write one file at once.
                with suppress(OSError):  # Trouble with nngui's own folder must not stop a save.
                    turn.enter_context(FileLock(self._recovery.folder.parent / "saving.lock"))
                replaces = save.superseded is None
                return replaces and self._recovery.keep_if_cherished(save.path), *save.write()

        def done(result: tuple[bool, Stamp | None, list[Run]]) -> None:
            kept_old, stamp, carried = result
            self._in_flight -= 1
            self._workspace.end_save(document, stamp, carried)
            self._announce(document, save, len(carried), kept_old)
            self._write_next(document)

        def failed(error: Exception) -> None:
            document.end_save(None)
            self._failed(error)
            self._write_next(document)

        self._jobs.start(f"Saving {save.path.name}", write, done, failed, writes=save.path)

    def _announce(self, document: Document, save: Save, carried: int, kept_old: bool) -> None:
        """Say what the file has gained and what it lacks. Other data is the user's to add."""
        left_out = [run for run in self._workspace.runs if run.number not in document.run_numbers]
        unsaved = [run for run in self._workspace.unsaved_runs if run in left_out]
        elsewhere = [run for run in unsaved if run.cherished]
        remarks = [f"Saved {save.path.name}."]
        if kept_old:
            remarks.append("The file that it replaced is under File ▸ Recover.")
        if carried:
            remarks.append(f"It also keeps {counted(carried, 'run')} that the file held.")
        if plain := len(unsaved) - len(elsewhere):
            remarks.append(
                f"It leaves out {counted(plain, 'earlier run')}: pin or name any that you want."
            )
        self._emit(FileUsed(save.path))
        self._emit(RunsChanged())
        self._emit(Said(" ".join(remarks)))
        current = save.runs[0]
        if elsewhere := [run for run in elsewhere if not current.setup.has_data_of(run.setup)]:
            self._offer_other_data(document, save, elsewhere)

    def _offer_other_data(self, document: Document, save: Save, runs: list[Run]) -> None:
        def include() -> None:
            self._emit(ProblemChanged(None))
            self._in_flight += 1
            again = document.begin_save(save.path, frozenset(run.number for run in runs))
            again.changes = save.changes
            latest = self._workspace.runs.get(save.runs[0].number)
            self._captured(document, again, latest or save.runs[0])

        titles = listed([f"“{run.title}”" for run in runs])
        tables = listed([*{table.name: 0 for run in runs for table in run.setup.tables}])
        self._emit(
            ProblemChanged(
                Problem(
                    f"{save.path.name} was saved without {titles}, trained on other data.",
                    f"Including that puts every row of {tables} into the file.",
                    {"Include the data": include},
                    "warning",
                )
            )
        )

    # Other files

    def export(self, suffix: str, path: Path, frame: Frame) -> None:
        """Export the network that is shown. It may replace the weights that it was opened from."""
        export = EXPORTS[suffix]
        remark = "Its weights have not been trained." if frame.untrained else ""
        caveats = " ".join(export.caveats(frame.snapshot.dataset.encoding))

        def warn() -> None:
            if caveats:
                self._emit(ProblemChanged(Problem(caveats, look="notice")))

        other_formats = [each for each in self._model_files() if each.suffix != suffix]
        self._write(path, partial(export.write, path, frame.snapshot), warn, remark, other_formats)

    def write(
        self,
        path: Path,
        how: Callable[[], None],
        then: Callable[[], None] = lambda: None,
        inputs: Iterable[Path] = (),
    ) -> None:
        """Call `how` in the background, unless `path` is open here or is one of the `inputs`."""
        self._write(path, how, then, "", [*inputs, *self._model_files()])

    def _write(
        self,
        path: Path,
        how: Callable[[], None],
        then: Callable[[], None],
        remark: str,
        inputs: list[Path],
    ) -> None:
        def done(_: None) -> None:
            self._in_flight -= 1
            then()
            self._emit(Said(f"Saved {path.name}. {remark}".strip()))

        if self._spares(path, inputs + self._data_files() + self._workspace.experiment_files):
            self._in_flight += 1
            title = f"Saving {path.name}"
            self._jobs.start(title, lambda _: how(), done, self._failed, writes=path.absolute())

    def _data_files(self) -> list[Path]:
        return [path for setup in self._workspace.setups for path in setup.data_files]

    def _model_files(self) -> list[Path]:
        models = (setup.saved for setup in self._workspace.setups)
        return [model.path for model in models if model and model.path]

    def _spares(self, path: Path, inputs: list[Path]) -> bool:
        try:
            check_not_an_input(path, set(inputs))
        except InputError as error:
            self._emit(ProblemChanged(Problem.of(error)))
            return False
        return True

    def _failed(self, error: Exception) -> None:
        self._in_flight -= 1
        self.failures.append(problem := Problem.of(error))
        self._emit(ProblemChanged(problem))
