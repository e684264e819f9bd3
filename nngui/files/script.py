"""The standalone predict.py: nngui's own modules for reading and predicting, end to end.

The script holds the code that the app runs, so the two cannot give different answers. For that to
work, those modules import each other as `from nngui.x import name`, and define no name twice.
"""

import ast
import base64
import io
from importlib import import_module
from inspect import getsource
from pathlib import Path
from string import Template

import numpy as np

from nngui.errors import listed
from nngui.files.atomic import save_text
from nngui.files.weights import model_arrays
from nngui.locate import resource
from nngui.training.records.snapshot import Snapshot

PROGRAM = "nngui.files.standalone"


def export_script(path: Path, snapshot: Snapshot) -> None:
    """The user's names and labels go in as data with the weights, and never as code."""
    content = io.BytesIO()
    arrays = model_arrays(snapshot.model(), {"planted_bugs": snapshot.bugs})
    np.savez(content, allow_pickle=False, **arrays)
    bugs = listed(snapshot.bugs, 20)
    script = Template(resource("templates", "predict.py.txt").read_text("utf-8")).substitute(
        warning=f"\nIt was trained with a planted bug: {bugs}." if snapshot.bugs else "",
        modules="\n\n".join(
            f"# ---- {name} ----\n\n{code}" for name, code in embedded_modules().items()
        ),
        weights=base64.b64encode(content.getvalue()).decode(),
    )
    save_text(path, script)


def embedded_modules(name: str = PROGRAM, found: dict[str, str] | None = None) -> dict[str, str]:
    """The source of a module, after that of every one that it needs, without those imports."""
    found = {} if found is None else found
    lines = getsource(import_module(name)).split("\n")
    own_imports: set[int] = set()
    for statement in ast.parse("\n".join(lines)).body:
        if isinstance(statement, ast.ImportFrom) and (needed := statement.module or "").startswith(
            "nngui"
        ):
            own_imports |= {*range(statement.lineno - 1, statement.end_lineno or 0)}
            if needed not in found:
                embedded_modules(needed, found)
    found[name] = "\n".join(line for i, line in enumerate(lines) if i not in own_imports)
    return found
