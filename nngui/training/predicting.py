"""A network's answers for a table. The exported script holds this very code."""

from dataclasses import dataclass

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network, output_z
from nngui.data.column import Column
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.matching import match_columns
from nngui.data.encoding.surprises import surprises
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import Progress, unwatched


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for every row of a table, with anything that it has to remark on them."""

    encoding: Encoding
    values: Array
    """Each row's class label; or its number, or row of numbers, in the user's units."""
    probabilities: Array
    """(rows, classes). For regression it has no columns."""
    identifiers: tuple[Column, ...] = ()
    notes: tuple[str, ...] = ()


def predict_table(
    network: Network,
    encoding: Encoding,
    threshold: float,
    table: Table,
    settings: DataSettings | None = None,
    progress: Progress = unwatched,
) -> Predictions:
    match = match_columns(table, encoding, settings, scored=False)
    values = encoding.read_inputs(match.table)
    network = network.copy(np.float64)  # Rounding then cannot depend on the other rows.
    z = np.empty((network.sizes[-1], len(table)))
    step = max(4096, 2_000_000 // network.sizes[0])
    for start in range(0, len(table), step):
        x = encoding.encode_inputs(values, np.arange(start, min(start + step, len(table))))
        z[:, start : start + step] = output_z(network, x.T)
        progress(start / len(table))
    identifiers = match.identifiers
    if table.rows_skipped and table.lines is not None:  # Counting lines would now mislead.
        identifiers = (Column("row", table.lines), *identifiers)
    notes = (*table.notes, *surprises(match.table, encoding))
    return Predictions(encoding, *interpret(network, encoding, threshold, z), identifiers, notes)


def interpret(
    network: Network, encoding: Encoding, threshold: float, z: Array
) -> tuple[Array, Array]:
    """The `values` and `probabilities` that the output layer's z stands for."""
    a = network.g[network.L].apply(z).T
    if not encoding.classes:
        numbers = encoding.decode_outputs(a)
        return numbers[:, 0] if len(z) == 1 else numbers, a[:, :0]
    labels = encoding.labels[chosen_classes(z, threshold)]
    return labels, np.hstack([1 - a, a]) if len(z) == 1 else a


def chosen_classes(z: Array, threshold: float = 0.5) -> Array:
    """The class number for each column of the output layer's z."""
    if len(z) == 1:
        return (z[0] > _logit(threshold)).view(np.uint8)
    # This is z.argmax(axis=0), which takes several times as long on many short columns.
    countdown = np.arange(len(z), dtype=np.int32)[::-1, None]
    return len(z) - 1 - np.maximum.reduce(countdown * (z == np.maximum.reduce(z)))


def _logit(probability: float) -> float:
    if 0 < probability < 1:
        return float(np.log(probability / (1 - probability)))
    return np.inf if probability else -np.inf
