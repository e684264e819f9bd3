"""What a table says of its own columns in Orange's way: two rows below the names, or a prefix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nngui.data.formats.grid import TextRows
from nngui.data.table import Table

_DECLARED_KINDS = {
    word: kind
    for kind, words in {
        "category": "d discrete categorical",
        "number": "c continuous numeric",
        "text": "s string text",
        "date": "t time",
    }.items()
    for word in words.split()
}
_TARGET_FLAGS = {"c", "class"}
_ASIDE_FLAGS = {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"(?!#)([cmiw]?)([CDST]?)#(.+)")


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: str | None
    flags: frozenset[str]


def find_declarations(top: TextRows) -> tuple[list[Declaration], int]:
    """One for each column, and the number of rows that they take. Most files have none."""
    names, kinds, flags = ([cell.strip() for cell in row] for row in [*top[:3], [], []][:3])
    kinds, flags = ([*row, *[""] * len(names)][: len(names)] for row in (kinds, flags))
    words = [frozenset(word for word in cell.split() if "=" not in word) for cell in flags]
    typed = all(cell in _DECLARED_KINDS or not cell or " " in cell for cell in kinds)
    flagged = all(each <= _TARGET_FLAGS | _ASIDE_FLAGS for each in words) and not all(
        len(cell) == 1 for cell in flags
    )
    if len(top) > 3 and typed and flagged and ("class" in flags or {*kinds} & {*_DECLARED_KINDS}):
        # In place of a kind there may be a list of the categories.
        declared = [_DECLARED_KINDS.get(cell, "category") if cell else None for cell in kinds]
        return list(map(Declaration, names, declared, words)), 3
    prefixed = list(map(_PREFIXED.fullmatch, names))
    if not any(found and found[1] for found in prefixed) and not all(prefixed):
        return [], 0
    return [
        Declaration(found[3], _DECLARED_KINDS.get(found[2].lower()), frozenset(found[1]))
        if found
        else Declaration(name, None, frozenset())
        for name, found in zip(names, prefixed, strict=True)
    ], 1


def with_declarations(table: Table, declarations: Sequence[Declaration]) -> Table:
    said = {each.name: each for each in declarations if each.name in table}
    return replace(
        table,
        columns=tuple(
            replace(each, declared=said[each.name].kind) if each.name in said else each
            for each in table.columns
        ),
        targets=tuple(name for name, each in said.items() if each.flags & _TARGET_FLAGS),
        asides=tuple(name for name, each in said.items() if each.flags & _ASIDE_FLAGS),
    )
