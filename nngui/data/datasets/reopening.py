"""Data under weights that were trained before: their columns, scaling and classes hold."""

from dataclasses import replace

import numpy as np

from nngui.data.column import Array
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.matching import Match, match_columns
from nngui.data.schema.far_values import far_off
from nngui.data.schema.groups import find_groups
from nngui.data.schema.kinds import profile_columns
from nngui.data.schema.roles import Schema, with_likely_target
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import MismatchError, listed


def match_table(table: Table, encoding: Encoding, settings: DataSettings | None = None) -> Match:
    """`match_columns` for rows with a target, which bare weights leave to be guessed."""
    settings = settings or DataSettings()
    return match_columns(ready_for(encoding, table, settings), encoding, settings)


def ready_for(encoding: Encoding, table: Table, settings: DataSettings) -> Table:
    return table if encoding.columns else with_likely_target(table, len(encoding.inputs), settings)


def was_fitted_to(encoding: Encoding, table: Table, rows: Array) -> bool:
    """Whether these are the very rows that it was scaled by, as their means show."""
    numbers = [each for each in encoding.inputs if each.kind == "number"][:50]
    offsets = dict(zip(encoding.input_names, encoding.input_offset, strict=True))
    for each in numbers:
        values = each.read(table[each.column])[rows]
        values = values[~np.isnan(values)]
        if not len(values) or not np.isclose(values.mean(), offsets[each.column], 1e-9, 0):
            return False
    return bool(numbers)


def known_targets(table: Table, encoding: Encoding, strict: bool = True) -> Array:
    """The targets of a matched table. If `strict`, a class that the model lacks is refused."""
    if missing := [each.column for each in encoding.targets if each.column not in table]:
        raise MismatchError(
            f"{table.name} has no target column “{missing[0]}” to train or score the model on.",
            "It can still be used to predict.",
        )
    targets = encoding.read_targets(table)
    if strict and encoding.classes and len(encoding.targets) == 1:
        column = table[encoding.targets[0].column]
        labels = column.labels
        new = np.isnan(targets[:, 0]) & (labels.index >= 0)
        strays = column.strays(column.numbers)
        if len(strays) <= 0.02 * len(column):  # As in training, these are slips.
            new[strays] = False
        if new.any():
            new &= ~far_off(column.numbers)
        if new.any():
            raise MismatchError(
                f"{table.name} has the class “{labels.names[labels.index[new][0]]}”, which the "
                "model has no output for.",
                f"Its classes are {listed(encoding.classes, 12)}.",
            )
    return targets


def schema_of(table: Table, encoding: Encoding, match: Match, group: str | None) -> Schema:
    """The roles that a trained model gives to a table's columns."""
    fields = {
        match.names[each.column]: each
        for each in (*encoding.inputs, *encoding.targets)
        if each.column in match.names
    }
    kinds = {name: "date" if each.is_date else each.kind for name, each in fields.items()}
    profiles = [
        replace(
            each,
            column=replace(match.table[field.column], name=each.name),
            notation=field.notation,
            missing_code=field.missing_code,
        )
        if (field := fields.get(each.name))
        else each
        for each in profile_columns(table, kinds)
    ]
    targets = [each for each in profiles if fields.get(each.name) in encoding.targets]
    inputs = [each for each in profiles if each.name in fields and each not in targets]
    return Schema(
        tuple(profiles),
        tuple(targets),
        {name: "not an input of the model" for name in table.names if name not in fields},
        tuple(column.name for column in match.identifiers),
        "classification" if encoding.classes else "regression",
        picture=encoding.picture,
        groups=find_groups(
            table, profiles, inputs, targets, group, encoding.picture is not None, inputs
        ),
    )
