"""A last resort for a run whose weights could not be written where they were wanted."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nngui.cli.outputs.saving import Output, experiment_output, export_output, try_to_write
from nngui.training.records.snapshot import Snapshot
from nngui.training.trainer import Trainer
from nngui.workspace.setup import Setup


def rescue(setup: Setup, trainer: Trainer, snapshot: Snapshot) -> list[Path]:
    """Write the run to a new private folder, wherever there is room. Gives the files written."""
    for folder in _new_folders():
        outputs = (  # The weights go first, since they are small and the data may not be.
            export_output(folder / "weights.npz", snapshot),
            experiment_output(folder / "experiment.nngui", setup, trainer),
        )
        if rescued := [each.path for each in outputs if _write_privately(each)]:
            return rescued
        with suppress(OSError):
            folder.rmdir()
    return []


def _new_folders() -> Iterator[Path]:
    """Home comes first, since a restart may empty the folder of temporary files."""
    for place in (Path.home, tempfile.gettempdir, Path.cwd):
        try:
            yield Path(tempfile.mkdtemp(prefix="nngui-rescued-", dir=place()))
        except (OSError, RuntimeError):  # There is no such place, or no room in it.
            continue


def _write_privately(output: Output) -> bool:
    """The folder shuts others out already. The file's own mode goes with it when it is moved."""
    if try_to_write(output):
        return False
    with suppress(OSError):
        output.path.chmod(0o600)
    return True
