"""nngui inspect: how a file is read."""

from argparse import Namespace
from typing import Any

from nngui.cli.opening import open_setup
from nngui.cli.statuses import DONE
from nngui.cli.terminal.printing import print_json, print_table
from nngui.cli.terminal.streams import say
from nngui.data.datasets.dataset import Dataset
from nngui.data.datasets.describing import describe_columns, headline, split_summary


def run(arguments: Namespace) -> int:
    """Show each column's kind and role, the split, and the notes on how the file was read."""
    dataset = open_setup(arguments).dataset
    if arguments.json:
        print_json(_as_json(dataset))
    else:
        say(headline(dataset), split_summary(dataset), "")
        print_table(_column_table(dataset))
        for note in dataset.notes:
            say(f"Note: {note}")
    return DONE


def _as_json(dataset: Dataset) -> dict[str, Any]:
    groups = dataset.schema.groups
    return {
        "rows": len(dataset.table),
        "task": dataset.schema.task,
        "targets": [each.name for each in dataset.schema.targets],
        "target_guessed": dataset.schema.target_guessed,
        "classes": dataset.classes,
        "inputs": dataset.inputs,
        "split": {"method": dataset.split.method, "group": groups and groups.profile.name}
        | {name: len(part) for name, part in dataset.parts.items()},
        "read_as": dict(dataset.table.read_as),
        "columns": describe_columns(dataset),
        "notes": dataset.notes,
        "doubts": dataset.doubts,
    }


def _column_table(dataset: Dataset) -> list[tuple[object, ...]]:
    """A row for each column of the file. Of a picture's pixels, only the first and last few."""
    header = ("", "name", "kind", "role", "missing", "summary", "")
    rows: list[tuple[object, ...]] = []
    for number, column in enumerate(describe_columns(dataset), start=1):
        facts = (column.get(key, "") for key in ("name", "kind", "role", "missing"))
        scale = ", on a log scale" if column.get("scale") == "log" else ""
        rows.append((number, *facts, f"{column['summary']}{scale}", column.get("reason", "")))
    if dataset.schema.picture:
        rows[4:-3] = [("…", *[""] * (len(header) - 1))]
    return [header, *rows]
