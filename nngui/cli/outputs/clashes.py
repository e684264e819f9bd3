"""Refusing, before any work is done, an output that would destroy something."""

import os
import re
import sys
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from nngui.data.formats.source import Source
from nngui.data.formats.variables import is_mat, is_npz, variable_names
from nngui.errors import InputError, counted, reading
from nngui.files.atomic import check_not_an_input, check_writable
from nngui.files.exports import EXPORTS, export_for
from nngui.workspace.archive import cherished_runs_in

_PART_OF_A_THETA_MODEL = re.compile(
    r"Theta\d+|nngui_\w+|input_(names|fill|knee)|classes|threshold|planted_bugs|pixels_by_column"
)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Each output must be writable, and be neither another output nor an input.

    None stands for an option that was not given.
    """
    written, read = list(filter(None, outputs)), list(filter(None, inputs))
    for one, other in combinations(written, 2):
        if _real_name(one) == _real_name(other):
            raise InputError(f"{one} is named for two outputs.", "Give each a name of its own.")
    for path in written:
        check_writable(path)
        check_not_an_input(path, read)


def check_no_cherished_runs(save: Path | None) -> None:
    """Only the window names and pins runs, so a file that has some is more than an old output."""
    if save and (count := cherished_runs_in(save)):
        raise InputError(
            f"{save} holds {counted(count, 'pinned or named run')}, which would be lost.",
            "Choose another name, or remove that file first.",
        )


def _real_name(path: Path) -> str:
    """With links followed. On Windows and macOS, capitals make no difference."""
    name = os.path.realpath(path)
    return name.casefold() if sys.platform in ("win32", "darwin") else name


def is_same_kind_of_model(weights: Path, out: Path) -> bool:
    """Whether the export to `out` can stand in for `weights`, which it may then replace.

    It must be in the same format. A .mat can also hold the user's other variables, such as X and
    y, which an export would drop.
    """
    source, export = Source.of(weights), export_for(out)
    with reading(source.name, "a model"):
        head, names = source.head(), variable_names(source)
    if export is EXPORTS[".mat"]:
        return is_mat(head) and all(map(_PART_OF_A_THETA_MODEL.fullmatch, names))
    return export is EXPORTS[".npz"] and is_npz(head) and "W1" in names
