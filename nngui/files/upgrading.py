"""Bringing an experiment of an earlier format up to the present one, before it is unpacked."""

import numpy as np

from nngui.data.cells import decimal_shown
from nngui.files.encoding_format import Json
from nngui.files.packing import Arrays, unpack_table


def upgrade_from_1(manifest: Json, arrays: Arrays) -> None:
    """Write down what format 1 left to be worked out, so that its numbers stay as they were."""
    for table in manifest["tables"]:
        table |= {"usual_target": "", "asides": [], "decimal_shown": ""}
        for packed, column in zip(
            table["columns"], unpack_table(table, arrays).columns, strict=True
        ):
            packed["decimal"] = decimal_shown(column.texts[:1000]) or column.decimal
    for run in manifest["runs"]:
        run["state"] |= {"pretrained": bool(run["opened"] or run["start"]), "rehearsal": None}
        dataset = manifest["datasets"][run["dataset"]]
        if "groups" not in dataset:
            _upgrade_dataset(dataset, manifest["tables"], arrays, bool(run["opened"]))
        # It never asked about the dates of another file: it read them in the stored order.
        dated = [each for each in dataset["encoding"]["inputs"] if each["kind"] == "weekday"]
        if dated and not run["settings"].get("dates"):
            run["settings"]["dates"] = dated[0]["date_order"]


def _upgrade_dataset(dataset: Json, tables: list[Json], arrays: Arrays, opened: bool) -> None:
    marks = {each["name"]: each["decimal"] for each in tables[dataset["table"]]["columns"]}
    dataset["kinds"] = [
        (kind, code, "".join(unit), mark, True)
        for (kind, code, *unit), mark in zip(dataset["kinds"], marks.values(), strict=True)
    ]
    for field in dataset["encoding"]["inputs"] + dataset["encoding"]["targets"]:
        if field["column"] in marks and not opened:
            field["decimal"] = marks[field["column"]]
    test = None if dataset["test_table"] is None else tables[dataset["test_table"]]
    test_rows = len(arrays.get(test["columns"][0]["values"])) if test else 0
    dataset |= {
        "groups": None,
        "spare_rows": arrays.put(np.arange(0)),
        "split_doubts": [],
        "trained_before": None if opened else arrays.put(np.zeros(0, np.uint32)),
        "test_rows": arrays.put(np.arange(test_rows)),
        "test_notes": test["notes"] if test else [],
        "test_doubts": [],
    }
