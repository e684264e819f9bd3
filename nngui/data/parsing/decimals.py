"""Whether a file writes its fractions with a point or with a comma."""

import re
from collections.abc import Sequence

from nngui.data.cells import Notation, decimal_shown, readings
from nngui.data.formats.grid import TextRows
from nngui.errors import InputError

_THREE_DIGITS = re.compile(r"[.,]\d{3}(?!\d)")


def choose_decimal(columns: TextRows, separator: str | None) -> str:
    """The decimal mark, from some cells of each column. Refuses where it could be either.

    A file of whole numbers has none, unless its commas are taken as separators.
    """
    if shown := decimal_shown(cell for column in columns for cell in column):
        for column in columns:
            _refuse_thousands(column, shown)
        return shown
    mark = "point" if separator == "comma" else ""
    for column in columns if not mark else ():
        doubtful = next((cell for cell in column if reads_both_ways(cell)), None)
        if doubtful is None:
            continue
        # 1.234 is a fraction, unless the file looks continental and has plain 987 beside it.
        if "," in doubtful or (separator == "semicolon" and any(map(str.isdecimal, column))):
            raise which_mark(doubtful, readings(doubtful))
        mark = "point"
    return mark


def reads_both_ways(text: str, notation: Notation = Notation()) -> bool:
    """As 1.234 and 1,234 do."""
    found = readings(text, notation) if _THREE_DIGITS.search(text) else {}
    return len(set(found.values())) == 2


def which_mark(text: str, both: dict[str, float]) -> InputError:
    return InputError(
        f"“{text.strip()}” could be {both['point']:g} or {both['comma']:g}, and nothing else in "
        "the file shows which.",
        "Choose the decimal mark (--decimal point or --decimal comma).",
        {f"Decimal {mark}": {"decimal": mark} for mark in both},
    )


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
