"""Writing what a run has learned. One file that fails costs neither the others nor the run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nngui.errors import InputError
from nngui.files.exports import export_for, export_history
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import Stop
from nngui.training.trainer import Trainer
from nngui.workspace.archive import save_experiment
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup


@dataclass(frozen=True)
class Output:
    """A file that is wanted, and how to write it."""

    path: Path
    write: Callable[[], None]
    holds_weights: bool = True
    caveats: Sequence[str] = ()
    """What its format cannot hold of this model."""


def export_output(path: Path, snapshot: Snapshot) -> Output:
    """What --out writes: the format that the name's suffix stands for."""
    export = export_for(path)
    return Output(
        path,
        lambda: export.write(path, snapshot),
        holds_weights=export.write is not export_history,
        caveats=export.caveats(snapshot.dataset.encoding),
    )


def experiment_output(path: Path, setup: Setup, trainer: Trainer) -> Output:
    """What --save writes: the run with its settings and data."""
    return Output(path, lambda: save_experiment(path, [Run.of(1, setup, trainer)]))


@dataclass
class Saving:
    """What became of each output."""

    written: list[Output] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    """A sentence for each that was not written, on purpose."""
    failures: list[str] = field(default_factory=list)
    """A sentence for each that could not be."""

    @property
    def needs_rescue(self) -> bool:
        return bool(self.failures) and not any(each.holds_weights for each in self.written)


def save_outputs(outputs: Sequence[Output], snapshot: Snapshot) -> Saving:
    """Try every output, whatever happens to the others."""
    saving = Saving()
    for output in outputs:
        if reason := _reason_to_withhold(output.path, snapshot):
            saving.withheld.append(f"Did not write {output.path}: {reason}.")
        elif failure := try_to_write(output):
            saving.failures.append(failure)
        else:
            saving.written.append(output)
    return saving


def _reason_to_withhold(path: Path, snapshot: Snapshot) -> str | None:
    if not snapshot.stopped and not snapshot.steps:
        return "training was interrupted before its first step"
    if snapshot.stopped == Stop.DIVERGED and _may_exist(path):
        return "it exists, and a run that diverged replaces no file"
    return None


def _may_exist(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # Its folder can no longer be read.
        return True


def try_to_write(output: Output) -> str | None:
    """What went wrong, if anything did."""
    try:
        output.write()
    except InputError as error:
        return str(error)
    except MemoryError:
        return f"Cannot write {output.path}: there is not enough memory."
    except Exception as error:  # Even a bug in one format must not cost the run.
        return f"Cannot write {output.path}: {type(error).__name__}: {error}"
    return None
