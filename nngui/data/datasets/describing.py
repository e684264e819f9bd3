"""A data set in words, the same in the window and on the command line."""

from typing import Any

import numpy as np

from nngui.data.datasets.dataset import Dataset
from nngui.data.schema.kinds import Profile
from nngui.errors import counted, listed


def headline(dataset: Dataset) -> str:
    schema = dataset.schema
    targets = listed([f"“{each.name}”" for each in schema.targets])
    guess = " (a guess)" if schema.target_guessed else ""
    return f"{dataset.table.name}: {shape_summary(dataset)}. The target is {targets}{guess}."


def reading_summary(dataset: Dataset) -> str:
    """What was guessed, ignored or noticed, in a line or two."""
    schema, parts = dataset.schema, []
    if schema.target_guessed:
        parts.append(
            f"The target, {listed([f'“{each.name}”' for each in schema.targets])}, is a guess."
        )
    if schema.ignored:
        parts.append(f"Ignored: {listed([f'“{name}”' for name in schema.ignored], 4)}.")
    notes = dataset.notes
    return " ".join(
        [*parts, *(notes if len(notes) < 2 else [f"There are {len(notes)} notes on the file."])]
    )


def shape_summary(dataset: Dataset) -> str:
    picture = dataset.encoding.picture
    inputs = (
        f"{picture.width}×{picture.height} pixels" if picture else counted(dataset.inputs, "input")
    )
    outputs = f"{len(dataset.classes)} classes" if dataset.classes else "regression"
    return f"{counted(len(dataset.table), 'row')}, {inputs}, {outputs}"


def split_summary(dataset: Dataset) -> str:
    text = f"{counted(len(dataset.training), 'row')} to train on"
    if len(dataset.validation):
        text += f", {len(dataset.validation):,} to validate ({dataset.split.description})"
    return text + (f", {len(dataset.test):,} to test." if len(dataset.test) else ".")


def column_summary(profile: Profile) -> str:
    if len(profile.absent) == len(profile.column):
        return ""
    if profile.kind == "number":
        known = profile.known
        return f"{known.min():.6g} to {known.max():.6g} {profile.notation.unit}".strip()
    if profile.kind == "category":
        return listed([name[:20] for name in profile.column.labels.names], 3)
    present = np.delete(np.arange(len(profile.column)), profile.absent)
    return f"{profile.column.text(present[0]).strip()[:24]}, …"


def describe_columns(dataset: Dataset) -> list[dict[str, Any]]:
    described, on_log_scale = [], dataset.encoding.on_log_scale
    for each in dataset.schema.profiles:
        facts = {
            "name": each.name,
            "kind": each.kind,
            "role": dataset.schema.role(each),
            "missing": len(each.absent),
            "summary": column_summary(each),
        }
        if each.kind == "number":
            known = each.known
            facts["mean"] = float(known.mean(dtype=np.float64)) if len(known) else None
        if each.name in on_log_scale:
            facts["scale"] = "log"
        if each.name in dataset.schema.ignored:
            facts["reason"] = dataset.schema.ignored[each.name]
        described.append(facts)
    return described
