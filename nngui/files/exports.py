"""Everything that a network can be taken away as. Each export is one entry of `EXPORTS`."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np

from nngui.errors import InputError, listed
from nngui.files.atomic import save_text
from nngui.files.onnx_graph import check_onnx, export_onnx
from nngui.files.predictions import save_csv, write_csv
from nngui.files.thetas import check_thetas, export_thetas
from nngui.files.weights import export_weights, model_arrays
from nngui.locate import resource
from nngui.training.history import COLUMNS
from nngui.training.plan import Plan
from nngui.training.snapshot import Snapshot


def export_script(path: Path, snapshot: Snapshot) -> None:
    """The user's names and labels go in as data with the weights, and never as code."""
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **model_arrays(snapshot.model(), {}))
    bugs = listed(snapshot.bugs, 20)
    warning = f"\nIt was trained with a planted bug: {bugs}." if snapshot.bugs else ""
    template = Template(resource("templates", "predict.py.txt").read_text("utf-8"))
    save_text(
        path,
        template.substitute(weights=base64.b64encode(content.getvalue()).decode(), warning=warning),
    )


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
    title: str
    stem: str
    write: Callable[[Path, Snapshot], None]
    check: Callable[[Plan], None] = lambda plan: None
    """Refuses at once what `write` would refuse, before any training or dialog."""


EXPORTS = {
    ".npz": Export("Weights for NumPy", "weights", export_weights),
    ".py": Export("Standalone predict.py", "predict", export_script),
    ".onnx": Export("ONNX model", "model", export_onnx, check_onnx),
    ".mat": Export("Theta matrices for Octave", "thetas", export_thetas, check_thetas),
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
