"""nngui inspect: how a file is read."""

from argparse import Namespace

from nngui.cli.common import (
    DONE,
    open_setup,
)
from nngui.cli.output import print_json, print_table
from nngui.data.datasets.describing import describe_columns, headline, split_summary


def run(arguments: Namespace) -> int:
    dataset = open_setup(arguments).dataset
    columns, groups = describe_columns(dataset), dataset.schema.groups
    if arguments.json:
        print_json(
            {
                "rows": len(dataset.table),
                "task": dataset.schema.task,
                "targets": [each.name for each in dataset.schema.targets],
                "target_guessed": dataset.schema.target_guessed,
                "classes": dataset.classes,
                "inputs": dataset.inputs,
                "split": {"method": dataset.split.method, "group": groups and groups.profile.name}
                | {name: len(part) for name, part in dataset.parts.items()},
                "read_as": dict(dataset.table.read_as),
                "columns": columns,
                "notes": dataset.notes,
                "doubts": dataset.doubts,
            }
        )
        return DONE
    print(headline(dataset), split_summary(dataset), "", sep="\n")
    keys = ("name", "kind", "role", "missing", "summary", "reason")
    for each in columns:
        each["summary"] += ", on a log scale" * (each.get("scale") == "log")
    rows = [(i, *(each.get(key, "") for key in keys)) for i, each in enumerate(columns, start=1)]
    if dataset.schema.picture:
        rows[4:-3] = [("…", *[""] * len(keys))]
    print_table([("", *keys[:-1], ""), *rows])
    for note in dataset.notes:
        print(f"Note: {note}")
    return DONE
