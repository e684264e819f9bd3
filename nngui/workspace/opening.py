"""Opening a file of any kind: data, an experiment, or weights that need data to go with them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from nngui.data.formats.source import Source
from nngui.data.formats.variables import variable_names
from nngui.data.samples import SAMPLES
from nngui.data.samples.drawing import Drawing
from nngui.data.table import Table
from nngui.errors import InputError, Progress, reading
from nngui.files.loaded_model import LoadedModel
from nngui.files.weights import holds_weights, load_weights
from nngui.training.experiment import Changes
from nngui.workspace.archive import MANIFEST, load_experiment
from nngui.workspace.document import Stamp
from nngui.workspace.runs import Run
from nngui.workspace.setup import Origin, Setup


class OpenedRuns(NamedTuple):
    """The runs of an experiment file, the current one first. Recovered ones have no path."""

    runs: list[Run]
    path: Path | None = None
    stamp: Stamp | None = None


def kind_of(origin: Origin) -> Literal["data", "weights", "experiment"]:
    """By what the file holds, whatever it is called."""
    if not isinstance(origin, Source):
        return "data"
    with reading(origin.name, "a file that nngui opens"):
        names = variable_names(origin)
    return "experiment" if MANIFEST in names else "weights" if holds_weights(names) else "data"


def open_any(
    origin: Origin, current: Setup | None, changes: Changes, progress: Progress
) -> Setup | OpenedRuns:
    """Weights open on the `current` data, and data opens under weights that are waiting for it."""
    if (kind := kind_of(origin)) == "data":
        waiting = current.saved if current and current.origin is None else None
        return Setup.open(origin, changes, waiting, progress)
    assert isinstance(origin, Source) and isinstance(origin.content, Path)
    if kind == "weights":
        return _open_model(origin.content, current, changes, progress)
    path = origin.content.absolute()
    stamp = Stamp.of(path)  # First, so that a save by someone else meanwhile will be noticed.
    runs = load_experiment(path)
    return runs[0].setup.edited(changes, progress) if changes else OpenedRuns(runs, path, stamp)


def _open_model(path: Path, current: Setup | None, changes: Changes, progress: Progress) -> Setup:
    saved = load_weights(path)
    if current and isinstance(current.origin, Source | Table):
        same_reading = current.experiment.values("reading")
        if not saved.model.encoding.columns:
            data = current.experiment.data
            same_reading |= {"target": data.target, "ignore": data.ignore}
        return Setup.open(current.origin, {**same_reading, **changes}, saved, progress)
    if origin := _own_data(saved, path) or (current.origin if current else None):
        with suppress(InputError):  # If that does not fit, the weights are of use without it.
            return Setup.open(origin, changes, saved, progress)
    return Setup.open(None, changes, saved, progress)


def _own_data(saved: LoadedModel, path: Path) -> Origin | None:
    """The sample that the model was trained on, or a file of that name beside it."""
    if saved.data in SAMPLES:
        return saved.data
    beside = path.parent / Path(saved.data).name
    return Source.of(beside) if beside.is_file() else None


def blank_canvas() -> Setup:
    """Three classes and no points. With so few to come, none is held out."""
    setup = Setup.open("blobs", {"hidden": (8, 8), "validation": 0})
    return replace(setup, drawing=Drawing.blank(setup.prepared))
