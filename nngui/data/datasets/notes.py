"""What was made of a table's odd cells, in words."""

from collections.abc import Iterator

import numpy as np

from nngui.data.column import Array
from nngui.data.encoding.fitting import MAX_LEVELS
from nngui.data.encoding.surprises import stray_note
from nngui.data.schema.roles import Schema
from nngui.data.table import Table
from nngui.errors import counted, listed

_INSIST = "If that is wrong, mark the column as all real (--real)."


def column_notes(table: Table, schema: Schema) -> Iterator[str]:
    used = [each for each in schema.profiles if schema.role(each) != "ignored"]
    for each in used:
        if each.kind == "number":
            yield from stray_note(table, each.column, each.column.strays(each.written))
        elif each.kind != "date":
            labels = each.column.labels
            if merged := [f"“{old}” as “{new}”" for old, new in labels.respelled.items()]:
                yield f"In “{each.name}”, read {listed(merged, 3)}."
            if len(labels.names) > MAX_LEVELS and each not in schema.targets:
                yield (
                    f"“{each.name}” has {len(labels.names):,} categories. The {MAX_LEVELS} "
                    "commonest are inputs, and the rest count as missing."
                )
    for code in sorted({each.missing_code for each in used if each.missing_code}):
        coded = [each for each in used if each.missing_code == code]
        places = [
            f"“{each.name}” ({_rows(table, np.flatnonzero(each.written == code))})"
            for each in coded[:3]
        ]
        places += [each.name for each in coded[3:]]
        yield f"{code:g} is read as a code for missing in {listed(places, 3)}. {_INSIST}"


def wild_note(table: Table, name: str, numbers: Array, rows: Array) -> str:
    cases = [f"{numbers[row]:.10g} in row {table.line(row)}" for row in rows[:6]]
    cases += [""] * (len(rows) - 6)
    return (
        f"“{name}” has {listed(cases, 6)}, far from all its other values. "
        f"{'That row is' if len(rows) == 1 else 'Those rows are'} left out. {_INSIST}"
    )


def left_out_note(table: Table, rows: Array, why: str) -> list[str]:
    lines = [table.line(row) for row in rows]
    return [f"Left out {counted(len(lines), 'row')} {why}: {listed(lines, 3)}."] if lines else []


def _rows(table: Table, rows: Array) -> str:
    return f"row {listed([table.line(row) for row in rows[:3]] + [0] * (len(rows) - 3), 3)}"
