"""Columns that only tell rows apart."""

from enum import StrEnum

import numpy as np

from nngui.data.parsing.names import named_like_identifier
from nngui.data.schema.kinds import Profile, units_of
from nngui.data.table import Table, stand_in_name
from nngui.errors import listed


class Identifier(StrEnum):
    """The kinds of column that only tell rows apart, each as the user is told of it."""

    ROW_NUMBER = "a row number"
    CODE = "an identifier"
    FREE_TEXT = "free text or identifiers: most rows differ"


def identifier_reason(profile: Profile, table: Table) -> str | None:
    """Why a column only tells rows apart, if it does."""
    if profile.kind == "text":
        if 1 < len(units := units_of(profile.column)) < 5:
            return f"numbers in more than one unit: {listed(units)}"
        return Identifier.FREE_TEXT
    first = profile.column is table.columns[0]
    named_so = named_like_identifier(profile.name)
    if profile.kind == "date" or not (first or named_so) or len(profile.sample) < 3:
        return None
    # Long serial numbers differ as text, even where they round to the same float.
    varied = max(profile.distinct, len(profile.column.texts)) > 0.5 * len(profile.sample)
    if profile.kind == "category" or not profile.whole:
        return Identifier.CODE if named_so and varied and profile.kind == "category" else None
    known = profile.known.astype(np.float64)
    nameless = profile.name == stand_in_name(1)
    # In a small table, a column with a name of its own may well be hours: 1, 2, 3, ...
    least = 10 if named_so or nameless else 30
    if known[0] in (0, 1) and len(known) >= least and (np.diff(known) == 1).all():
        return Identifier.ROW_NUMBER
    mostly_unique = profile.distinct > 0.85 * len(profile.sample)
    if nameless and table.named and mostly_unique:
        return Identifier.ROW_NUMBER
    serial = not table.named and len(table.columns) > 4 and np.median(profile.sample) >= 1e5
    return Identifier.CODE if (named_so and varied) or (serial and mostly_unique) else None
