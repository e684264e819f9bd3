"""Everything that a network can be taken away as. Each export is one entry of `EXPORTS`."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nngui.data.encoding.encoding import Encoding
from nngui.errors import InputError, listed
from nngui.files.onnx_graph import check_onnx, export_onnx, onnx_caveats
from nngui.files.predictions import save_csv, write_csv
from nngui.files.script import export_script
from nngui.files.thetas import check_thetas, export_thetas, thetas_caveats
from nngui.files.weights import export_weights
from nngui.training.plan import Plan
from nngui.training.records.history import COLUMNS
from nngui.training.records.snapshot import Snapshot


def export_history(path: Path, snapshot: Snapshot) -> None:
    extra = {"planted_bug": " ".join(snapshot.bugs)} if snapshot.bugs else {}
    rows = (
        [*("" if np.isnan(value) else f"{value:.10g}" for value in row), *extra.values()]
        for row in snapshot.history
    )
    write_csv(text := io.StringIO(), [*COLUMNS, *extra], rows)
    save_csv(path, text.getvalue())


@dataclass(frozen=True)
class Export:
    """One kind of file that a snapshot can be written as."""

    title: str
    stem: str
    """The name that the file is offered under, without its suffix."""
    write: Callable[[Path, Snapshot], None]
    check: Callable[[Plan], None] = lambda plan: None
    """Refuses at once what `write` would refuse, before any training or dialog."""
    caveats: Callable[[Encoding], list[str]] = lambda encoding: []
    """What the format cannot hold of this model, to be said when it is written."""


def _weights_caveats(encoding: Encoding) -> list[str]:
    bent = [f"“{name}”" for name in encoding.on_log_scale]
    caveat = f"A log scale is used for {listed(bent)}. Code of your own has to apply the knees too."
    return [caveat] if bent else []


EXPORTS = {
    ".npz": Export("Weights for NumPy", "weights", export_weights, caveats=_weights_caveats),
    ".py": Export("Standalone predict.py", "predict", export_script),
    ".onnx": Export("ONNX model", "model", export_onnx, check_onnx, onnx_caveats),
    ".mat": Export(
        "Theta matrices for Octave", "thetas", export_thetas, check_thetas, thetas_caveats
    ),
    ".csv": Export("History of the cost", "history", export_history),
}
_OTHER_FORMATS = {
    ".json",
    ".txt",
    ".tsv",
    ".xlsx",
    ".npy",
    ".pkl",
    ".pt",
    ".pth",
    ".h5",
    ".keras",
    ".nngui",
}


def export_for(path: Path) -> Export:
    """A name with no telling suffix gets the .npz."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(
            f"nngui does not export {path.suffix} files.", f"It writes {listed(list(EXPORTS))}."
        )
    return EXPORTS.get(path.suffix.lower(), EXPORTS[".npz"])
