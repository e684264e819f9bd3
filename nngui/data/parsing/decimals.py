"""Whether a file writes its fractions with a point or with a comma."""

import re
from collections.abc import Sequence

from nngui.data import cells
from nngui.data.formats.grid import TextRows
from nngui.data.parsing.layout import Expected
from nngui.errors import InputError


def choose_decimal(columns: TextRows, separator: str | None, expected: Expected | None) -> str:
    """The decimal mark, from some cells of each column. Refuses where it could be either."""
    # A file with the separator of the model's own file is taken to have its decimal mark too.
    usual = expected.decimal if expected and expected.separator == separator else None
    if shown := cells.decimal_shown(cell for column in columns for cell in column) or usual:
        for column in columns:
            _refuse_thousands(column, shown)
        return shown
    for column in columns:
        marked = [cell for cell in column if "," in cell or "." in cell]
        doubtful = next((cell for cell in marked if len(cells.readings(cell)) == 2), None)
        if doubtful is None or separator == "comma":
            continue
        # 1.234 is a fraction, unless the file looks continental and has plain 987 beside it.
        if "," in doubtful or (separator == "semicolon" and any(map(str.isdecimal, column))):
            both = cells.readings(doubtful)
            raise InputError(
                f"“{doubtful.strip()}” could be {both['point']:g} or {both['comma']:g}, and "
                "nothing else in the file shows which.",
                "Choose the decimal mark (--decimal point or --decimal comma).",
                {f"Decimal {mark}": {"decimal": mark} for mark in both},
            )
    return "point"


def _refuse_thousands(column: Sequence[str], decimal: str) -> None:
    """A column of 987 and 1,360 counts thousands, whatever the comma means in the other columns."""
    mark = "," if decimal == "comma" else "."
    marked = [cell for cell in column if mark in cell]
    hundreds = sum(cell.isdecimal() and len(cell) == 3 for cell in column)
    if (
        len(marked) > 2
        and hundreds > 1
        and all(re.fullmatch(r"[1-9]\d?[.,]\d{3}", c) for c in marked)
    ):
        raise InputError(
            f"The file has a decimal {decimal}, but in “{marked[0]}” it seems to group thousands.",
            f"Save it without thousands separators, or confirm with --decimal {decimal}.",
            {f"Decimal {decimal} throughout": {"decimal": decimal}},
        )
