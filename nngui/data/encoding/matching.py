"""Finding a trained model's columns in another table."""

from dataclasses import dataclass, replace

from nngui.data.column import Column
from nngui.data.encoding.encoding import Encoding
from nngui.data.schema import guesses
from nngui.data.schema.kinds import profile_columns
from nngui.data.schema.roles import find_schema
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import InputError, MismatchError, counted, listed


@dataclass(frozen=True)
class Match:
    table: Table
    """The columns that the model knows, under the names that it knows them by."""
    names: dict[str, str]
    """The table's own name for each of those."""
    identifiers: tuple[Column, ...]


def match_columns(table: Table, encoding: Encoding, settings: DataSettings | None = None) -> Match:
    """Columns match by name, in any order. Where either side has no names, by position."""
    if table.named and encoding.named:
        found = {name: each for name in encoding.columns if (each := table.match(name)) is not None}
        exact = {name for name in found if name in table}
        found = {n: each for n, each in found.items() if n in exact or each.name not in exact}
        if missing := [f"“{name}”" for name in encoding.input_columns if name not in found]:
            raise MismatchError(
                f"{table.name} lacks {counted(len(missing), 'column')} that the model needs: "
                f"{listed(missing)}.",
                f"It has {listed(table.names, 8)}.",
            )
    else:
        found = _by_position(table, encoding, settings or DataSettings())
    used = {found[name] for name in encoding.input_columns}
    used |= {found[each.column] for each in encoding.targets if each.column in found}
    known = {each: name for name, each in found.items()}
    identifiers = tuple(
        column
        for column in table.columns
        if column not in used
        and (
            known[column] in encoding.identifiers if column in known else _identifies(column, table)
        )
    )
    columns = tuple(replace(column, name=name) for name, column in found.items())
    names = {name: column.name for name, column in found.items()}
    return Match(replace(table, columns=columns), names, identifiers)


def _identifies(column: Column, table: Table) -> bool:
    """Whether a column that the model never saw is one to keep beside the predictions."""
    (profile,) = profile_columns(replace(table, columns=(column,)), {}, find_codes=False)
    return guesses.named_like_identifier(column.name) or bool(
        guesses.identifier_reason(profile, table)
    )


def _by_position(table: Table, encoding: Encoding, settings: DataSettings) -> dict[str, Column]:
    inputs, targets = encoding.input_columns, [each.column for each in encoding.targets]
    if encoding.columns:
        without_targets = [name for name in encoding.columns if name not in targets]
        for names in (encoding.columns, without_targets, inputs):
            if len(names) == len(table.columns):
                return dict(zip(names, table.columns, strict=True))
    # Bare weights say nothing of the file, so its target is found as for any other.
    refused = [table.find(name) for name in settings.ignore]
    columns = [column for column in table.columns if column not in refused]
    labels = [table.find(name) for name in settings.target or table.targets]
    if not labels and len(columns) == len(inputs) + len(targets):
        try:
            labels = [each.column for each in find_schema(table, settings).targets]
        except InputError:
            labels = columns[-len(targets) :]
    columns = [column for column in columns if column not in labels]
    if len(columns) != len(inputs) or len(labels) not in (0, len(targets)):
        raise MismatchError(
            f"The model takes {counted(len(inputs), 'input column')}, but {table.name} has "
            f"{counted(len(table.columns), 'column')} in all.",
            "Use data like the data that it was trained on.",
        )
    return dict(zip([*inputs, *targets], [*columns, *labels], strict=False))
