"""Finding a trained model's columns in another table."""

from dataclasses import dataclass, replace

from nngui.data.cells import is_missing, is_number
from nngui.data.column import Column
from nngui.data.encoding.doubtful_cells import settle_dates, settle_numbers, settle_percentages
from nngui.data.encoding.encoding import Encoding
from nngui.data.parsing.names import named_like_identifier, respeller
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.errors import MismatchError, counted, listed


@dataclass(frozen=True)
class Match:
    table: Table
    """The columns that the model knows, under its names, and with no cell left in doubt."""
    names: dict[str, str]
    """The table's own name for each of those."""
    identifiers: tuple[Column, ...]


def match_columns(
    table: Table, encoding: Encoding, settings: DataSettings | None = None, scored: bool = True
) -> Match:
    """Columns match by name, in any order. Where either side has no names, by position.

    Unless the rows are to be `scored`, it does not matter what the target's cells mean.
    """
    settings = settings or DataSettings()
    by_name = table.named and encoding.named
    found = _by_name(table, encoding) if by_name else _by_position(table, encoding, settings)
    fields = [each for each in (*encoding.inputs, *encoding.targets) if each.column in found]
    used = {found[each.column] for each in fields}
    known = {each: name for name, each in found.items()}
    identifiers = tuple(
        column
        for column in table.columns
        if column not in used
        and (known[column] in encoding.identifiers if column in known else _is_kept(column, table))
    )

    columns = {name: replace(column, name=name) for name, column in found.items()}
    like_training = not table.read_as or table.read_as.get("separator") == encoding.separator
    for field in fields if scored else encoding.inputs:
        column = columns[field.column]
        if field.kind == "number":
            column = settle_numbers(column, field, table, like_training)
            column = settle_percentages(column, field) if "sheet" in table.read_as else column
        elif field.is_date:
            column = settle_dates(column, field, settings.dates)
        elif respell := respeller(field.levels or encoding.classes):
            column = column.rewritten(respell)
        columns[field.column] = column
    names = {name: column.name for name, column in found.items()}
    return Match(replace(table, columns=tuple(columns.values())), names, identifiers)


def _is_kept(column: Column, table: Table) -> bool:
    """Whether a column that the model never saw is one to keep beside the predictions."""
    wordy = not all(is_number(text) or is_missing(text) for text in column.texts[:20])
    all_differ = wordy and len(column.texts) > 0.9 * len(column)
    return named_like_identifier(column.name) or column is table.columns[0] or all_differ


def _by_name(table: Table, encoding: Encoding) -> dict[str, Column]:
    respell = respeller(table.names) or str
    matches = {name: table.match(respell(name)) for name in encoding.columns}
    exact = {name for name in matches if name in table}
    found = {
        name: column
        for name, column in matches.items()
        if column is not None and (name in exact or column.name not in exact)
    }
    if missing := [f"“{name}”" for name in encoding.input_columns if name not in found]:
        raise MismatchError(
            f"{table.name} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listed(missing)}.",
            f"It has {listed(table.names, 8)}.",
        )
    return found


def _by_position(table: Table, encoding: Encoding, settings: DataSettings) -> dict[str, Column]:
    expected = encoding.expected
    inputs, targets = expected.inputs, expected.targets
    if encoding.columns and (names := expected.names_by_position(len(table.columns))):
        ways = [dict(zip(names, table.columns, strict=True))]
        # A blank last column may be an input, or only a separator that trails each row.
        fewer = expected.names_by_position(len(names) - 1)
        if fewer and table.columns[-1].blank.all():
            ways.append(dict(zip(fewer, table.columns, strict=False)))
        return min(ways, key=lambda found: _misfits(found, encoding)) if len(ways) > 1 else ways[0]
    refused = [table.find(name) for name in settings.ignore]
    columns = [column for column in table.columns if column not in refused]
    labels = [table.find(name) for name in settings.target or table.targets]
    if not labels and len(columns) == len(inputs) + len(targets):
        labels = columns[-len(targets) :]
    columns = [column for column in columns if column not in labels]
    if len(columns) != len(inputs) or len(labels) not in (0, len(targets)):
        raise MismatchError(
            f"The model takes {counted(len(inputs), 'input column')}, but {table.name} has "
            f"{counted(len(table.columns), 'column')} in all.",
            "Use data like the data that it was trained on.",
        )
    return dict(zip([*inputs, *targets], [*columns, *labels], strict=False))


def _misfits(found: dict[str, Column], encoding: Encoding) -> int:
    """How many cells are unlike any that their column had in training."""
    count = 0
    for field in (*encoding.inputs, *encoding.targets):
        if (column := found.get(field.column)) is None:
            continue
        if field.kind == "number":
            numbers, (low, high) = field.numbers(column), field.reach
            fitting = (low <= numbers) & (numbers <= high)
        else:
            fitting = (field.read(column) if field.levels else column.among(encoding.classes)) >= 0
        count += int((~fitting & ~column.unfilled).sum())
    return count
