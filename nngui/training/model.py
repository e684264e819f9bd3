"""A trained network with its encoding: all that it takes to predict."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network, output_z
from nngui.data.column import Column
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.matching import match_columns
from nngui.data.encoding.surprises import surprises
from nngui.data.settings import DataSettings
from nngui.data.table import Table, table_of
from nngui.errors import Progress, unwatched
from nngui.training.metrics import chosen_classes


@dataclass(frozen=True, eq=False)
class Predictions:
    encoding: Encoding
    values: Array
    """Each row's class label; or its number, or row of numbers, in the user's units."""
    probabilities: Array
    """(rows, classes). For regression it has no columns."""
    identifiers: tuple[Column, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Model:
    network: Network
    encoding: Encoding
    threshold: float = 0.5
    """With two classes, the output above which the second is predicted."""

    def predict(self, rows: Any) -> Array:
        """Labels, as text, or numbers, for a DataFrame or an array of raw rows."""
        predictions = self.apply(table_of(rows))
        for note in predictions.notes:
            warnings.warn(note, stacklevel=2)
        return predictions.values

    def apply(
        self, table: Table, settings: DataSettings | None = None, progress: Progress = unwatched
    ) -> Predictions:
        """Predict every row of a table."""
        encoding = self.encoding
        match = match_columns(table, encoding, settings)
        values = encoding.read_inputs(match.table)
        network = self.network.copy(np.float64)  # Rounding then cannot depend on the other rows.
        z = np.empty((network.sizes[-1], len(table)))
        step = max(4096, 2_000_000 // network.sizes[0])
        for start in range(0, len(table), step):
            x = encoding.encode_inputs(values, np.arange(start, min(start + step, len(table))))
            z[:, start : start + step] = output_z(network, x.T)
            progress(start / len(table))
        notes = (*table.notes, *surprises(match.table, encoding))
        return Predictions(encoding, *self.interpret(z), match.identifiers, notes)

    def interpret(self, z: Array) -> tuple[Array, Array]:
        """The `values` and `probabilities` that the output layer's z stands for."""
        encoding = self.encoding
        a = self.network.g[self.network.L].apply(z).T
        if not encoding.classes:
            numbers = encoding.decode_outputs(a)
            return numbers[:, 0] if len(z) == 1 else numbers, a[:, :0]
        labels = np.array(encoding.classes)[chosen_classes(z, self.threshold)]
        return labels, np.hstack([1 - a, a]) if len(z) == 1 else a
