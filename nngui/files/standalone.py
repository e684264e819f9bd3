"""The program in an exported predict.py. `script.py` adds all that it imports, and the weights."""

import argparse
import base64
import codecs
import io
import json
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nngui.core.network import Network
from nngui.core.parameters import Parameters
from nngui.data.dates import DATE_ORDERS
from nngui.data.encoding.encoding import Encoding
from nngui.data.formats.source import Request, Source
from nngui.data.formats.text import read_text
from nngui.data.parsing.grids import parse_grid
from nngui.data.settings import DataSettings, ReadSettings
from nngui.data.table import table_of
from nngui.errors import InputError, reading, unwatched
from nngui.files.encoding_format import unpack_encoding
from nngui.files.predictions import answer_columns, write_predictions
from nngui.training.predicting import predict_table


@dataclass(frozen=True, eq=False)
class Standalone:
    """The model inside an exported script, with its two ways in: `predict` and `run`."""

    network: Network
    encoding: Encoding
    threshold: float
    bugs: tuple[str, ...]

    @classmethod
    def from_base64(cls, npz: str) -> "Standalone":
        arrays = dict(np.load(io.BytesIO(base64.b64decode(npz))))
        meta, activations = json.loads(str(arrays["meta"])), tuple(arrays["activations"].tolist())
        W, b = ([arrays[f"{key}{l + 1}"] for l in range(len(activations))] for key in "Wb")
        network = Network(Parameters.from_layers(W, b), activations)
        encoding = unpack_encoding(arrays, meta["encoding"])
        return cls(network, encoding, float(arrays["threshold"]), tuple(meta["planted_bugs"]))

    def predict(self, frame: Any) -> Any:
        """A DataFrame of the identifiers, the prediction, and a probability for each class."""
        import pandas as pd

        table = table_of(frame, self.encoding.input_columns)
        try:
            made = predict_table(self.network, self.encoding, self.threshold, table)
        except InputError as error:
            raise ValueError(str(error)) from None
        for note in made.notes:
            warnings.warn(note, stacklevel=2)
        kept = {
            each.name: frame.iloc[:, table.names.index(each.name)].array
            for each in made.identifiers
        }
        return pd.DataFrame(kept | answer_columns(made), index=frame.index)

    def main(self, path: str | Path, dates: str | None = None, **how: Any) -> None:
        """Print the predictions for a text file. `how` overrules how it is read."""
        source, expected = Source.of(Path(path)), self.encoding.expected
        with reading(source.name, "a table"):
            source.head()
            how["encoding"] = how.get("encoding") or self._known_encoding(source)
            settings = ReadSettings(**how)
            grid = read_text(Request(source, settings, unwatched, expected))
            table = parse_grid(grid, settings, expected)
        made = predict_table(
            self.network, self.encoding, self.threshold, table, DataSettings(dates=dates)
        )
        for note in made.notes:
            print(f"Note: {note}", file=sys.stderr)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_predictions(sys.stdout, made, self.bugs)

    def _known_encoding(self, source: Source) -> str:
        """NumPy and pandas cannot detect one, so it is Unicode, or that of the training file."""
        content, own = source.read(), self.encoding.text_encoding or ""
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        if (
            content.startswith(codecs.BOM_UTF8)
            or content.decode(errors="ignore").encode() == content
        ):
            return "utf-8"
        return own if own and not own.startswith("utf") else "cp1252"

    def run(self, about: str | None) -> None:
        parser = argparse.ArgumentParser(description=(about or "").split("\n")[0])
        parser.add_argument("path", metavar="FILE")
        for name in ("encoding", "separator", "header", "decimal"):
            parser.add_argument(f"--{name}", help=ReadSettings.specs()[name].help)
        parser.add_argument("--dates", choices=DATE_ORDERS)
        try:
            self.main(**vars(parser.parse_args()))
        except InputError as error:
            parser.exit(2, f"{error}\n")
