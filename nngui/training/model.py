"""A trained network with its encoding: all that it takes to predict."""

import warnings
from dataclasses import dataclass
from typing import Any

from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.data.datasets.reopening import ready_for
from nngui.data.encoding.encoding import Encoding
from nngui.data.settings import DataSettings
from nngui.data.table import Table, table_of
from nngui.errors import Progress, unwatched
from nngui.training.predicting import Predictions, interpret, predict_table


@dataclass(frozen=True, eq=False)
class Model:
    """A network with the encoding of its columns, which takes raw rows to answers.

    It comes from a snapshot or a file, and belongs to whoever asked for it. No training changes
    its weights, so any thread may use it.
    """

    network: Network
    encoding: Encoding
    threshold: float = 0.5
    """With two classes, the output above which the second is predicted."""

    def predict(self, rows: Any) -> Array:
        """Labels of the type that they had in training, or numbers, for a DataFrame or raw rows."""
        predictions = self.apply(table_of(rows, self.encoding.input_columns))
        for note in predictions.notes:
            warnings.warn(note, stacklevel=2)
        return predictions.values

    def apply(
        self, table: Table, settings: DataSettings | None = None, progress: Progress = unwatched
    ) -> Predictions:
        """Predict every row of a table."""
        table = ready_for(self.encoding, table, settings or DataSettings())
        return predict_table(self.network, self.encoding, self.threshold, table, settings, progress)

    def interpret(self, z: Array) -> tuple[Array, Array]:
        """The `values` and `probabilities` that the output layer's z stands for."""
        return interpret(self.network, self.encoding, self.threshold, z)
