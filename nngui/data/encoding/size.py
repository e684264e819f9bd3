"""Whether a table will fit once it is encoded. A small file can make very large matrices.

A column of 100 categories becomes 100 inputs, and a target of 1,000 classes 1,000 outputs.
"""

import numpy as np
from numpy.typing import DTypeLike

from nngui.data.encoding.encoding import Encoding
from nngui.data.limits import MAX_CELLS, MAX_COLUMNS
from nngui.errors import InputError, counted
from nngui.machine import usable_memory

# How many arrays of each matrix's size a run holds at its peak. The rehearsal has its own inputs
# and targets. Both runs keep an output for every target, and scoring those takes up to six more.
INPUT_COPIES = 2
TARGET_COPIES = 10
_SHARE_OF_MEMORY = 0.75
"""The rest is for the table itself, the network, and Python."""


def check_encoded_size(name: str, rows: int, encoding: Encoding, dtype: DTypeLike) -> None:
    """Refuse what is too large, before it is made. `rows` counts every part of the split."""
    inputs, outputs = len(encoding.input_scale), len(encoding.output_scale)
    cells = rows * (inputs + outputs)
    bytes_a_row = (INPUT_COPIES * inputs + TARGET_COPIES * outputs) * np.dtype(dtype).itemsize
    allowed = _SHARE_OF_MEMORY * usable_memory()
    too_large = (
        f"{name} is too large once it is encoded: {counted(rows, 'row')} of "
        f"{counted(inputs, 'input')} and {counted(outputs, 'output')}"
    )
    if inputs > MAX_COLUMNS:
        raise InputError(
            f"{too_large}, and the limit is {MAX_COLUMNS:,} inputs.",
            "Ignore some columns that have many categories.",
        )

    most_rows = min(MAX_CELLS // (inputs + outputs), int(allowed / bytes_a_row))
    if rows <= most_rows:
        return
    if cells > MAX_CELLS:
        excess = f"make {cells:,} cells, and the limit is {MAX_CELLS:,}"
    else:
        excess = (
            f"would need about {rows * bytes_a_row / 1e9:,.1f} GB of memory to train on, and the "
            f"limit here is {allowed / 1e9:,.1f} GB"
        )
    many_classes = len(encoding.classes) > 2 and TARGET_COPIES * outputs > INPUT_COPIES * inputs
    narrower = "merge some classes" if many_classes else "ignore some columns"
    raise InputError(
        f"{too_large} {excess}.", f"Use at most {counted(most_rows, 'row')}, or {narrower}."
    )
