"""Predictions as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from nngui.core.arrays import Array
from nngui.data.cells import is_number
from nngui.data.table import unique_names
from nngui.files.atomic import save_text
from nngui.training.predicting import Predictions


def inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    start = text.lstrip()
    risky = len(start) > 1 and start[0] in "=+-@" and not is_number(start)
    return f"'{text}" if risky else text


def answer_columns(predictions: Predictions) -> dict[str, Array]:
    """The prediction and, for classes, each one's probability, by the names that they go by."""
    encoding, values = predictions.encoding, predictions.values
    if values.ndim > 1:
        return {f"prediction_{name}": values[:, j] for j, name in enumerate(encoding.output_names)}
    names = (f"probability_{name}" for name in encoding.classes)
    return {"prediction": values, **dict(zip(names, predictions.probabilities.T, strict=True))}


def write_predictions(stream: TextIO, predictions: Predictions, bugs: Sequence[str] = ()) -> None:
    encoding, answers = predictions.encoding, answer_columns(predictions)
    columns: dict[str, Iterable[str]] = {
        name: map("{:.9g}".format, each.tolist()) for name, each in answers.items()
    }
    if encoding.classes:  # Labels are written as the training file wrote them.
        written = dict(zip(encoding.labels.tolist(), map(inert, encoding.classes), strict=True))
        columns["prediction"] = map(written.__getitem__, predictions.values.tolist())
    if bugs:
        columns["planted_bug"] = [" ".join(bugs)] * len(predictions.values)
    identifiers = [map(inert, map(each.text, range(len(each)))) for each in predictions.identifiers]
    # Our own columns keep their names; an identifier that shares one gives way.
    kept = unique_names([*columns, *(each.name for each in predictions.identifiers)])[
        len(columns) :
    ]
    write_csv(stream, [*kept, *columns], zip(*identifiers, *columns.values(), strict=True))


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(inert, header))
    for row in rows:  # One call for all of them would hold the interpreter until it was done.
        writer.writerow(row)


def save_predictions(path: Path, predictions: Predictions, bugs: Sequence[str] = ()) -> None:
    text = io.StringIO()
    write_predictions(text, predictions, bugs)
    save_csv(path, text.getvalue())


def save_csv(path: Path, content: str) -> None:
    # Excel reads a CSV as UTF-8 only if it starts with the byte-order mark.
    save_text(path, content, "utf-8" if content.isascii() else "utf-8-sig")
