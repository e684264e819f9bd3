"""Cells that can be read two ways, such as 1,234 and 01/02/2024, in a file for a trained model.

What training decided holds. Where the file seems to be written in another way, the other rows may
raise a question or settle one, but they never change an answer.
"""

from dataclasses import replace

import numpy as np

from nngui.data.cells import decimal_shown, readings, split_unit
from nngui.data.column import Column
from nngui.data.dates import date_orders, in_iso, reads_two_ways
from nngui.data.encoding.fields import Field
from nngui.data.parsing.decimals import reads_both_ways, which_mark
from nngui.data.table import Table
from nngui.errors import InputError


def settle_numbers(column: Column, field: Field, table: Table, like_training: bool) -> Column:
    """The column with its doubtful numbers written out. `like_training` is for the separator."""
    doubtful = [text for text in column.texts if reads_both_ways(text, field.notation)]
    if not doubtful:
        return column
    stored, separator = field.notation.decimal, table.read_as.get("separator")
    if like_training and stored:
        usual = stored
    else:
        usual = "point" if separator == "comma" and stored != "comma" else ""
    contrary = ""
    if usual and table.decimal_shown not in ("", usual):
        contrary = decimal_shown((text for c in table.columns for text in c.texts[:1000]), least=3)

    def mark_of(text: str, both: dict[str, float]) -> str:
        """Nothing, if there is no telling."""
        fitting = [mark for mark, number in both.items() if _could_be(field, number)]
        if usual:
            return "" if contrary != usual and contrary in fitting else usual
        if len(fitting) == 1 and (not stored or fitting[0] in (stored, table.decimal_shown)):
            return fitting[0]
        if "." in text and separator != "semicolon" and stored != "comma":
            return "" if table.decimal_shown == "comma" else "point"
        return table.decimal_shown if fitting in ([], [table.decimal_shown], [*both]) else ""

    written = {}
    for text in doubtful:
        both = readings(text, field.notation)
        if not (mark := column.decimal or mark_of(text, both)):
            raise which_mark(text, both)
        written[text] = f"{both[mark]:.17e}" + "%" * split_unit(text)[0].endswith("%")
    return column.rewritten(lambda text: written.get(text, text))


def _could_be(field: Field, number: float) -> bool:
    """Whether a number is of about the size of those in training."""
    low, high = field.reach
    return low <= number <= high and not (field.span and 0 <= number < field.span[0] / 10)


def settle_percentages(column: Column, field: Field) -> Column:
    """A spreadsheet stores the 50% that it shows as 0.5, where a CSV had `50%`."""
    if not field.percent or (largest := max(map(abs, field.span), default=0)) < 5:
        return column
    stored = np.abs(column.values) <= max(1, largest / 50)
    return replace(column, values=np.where(stored, (100 * column.values).round(12), column.values))


def settle_dates(column: Column, field: Field, chosen: str | None) -> Column:
    """The column with its doubtful dates written year first."""
    possible = date_orders(column)
    if (chosen or field.date_order) == field.date_order and (
        chosen or field.date_order in possible
    ):
        return column
    doubtful = {text for text in column.texts if reads_two_ways(text)} if possible else set()
    if not doubtful:
        return column
    if field.date_order and not chosen:
        raise _which_order(column)
    order = chosen or only_order(column)
    return column.rewritten(lambda text: in_iso(text, order) if text in doubtful else text)


def only_order(column: Column) -> str:
    """The order that the column's dates show, or nothing if they need none. Asks if in doubt."""
    if len(possible := date_orders(column)) > 1:
        raise _which_order(column)
    return possible[0] if possible else ""


def _which_order(column: Column) -> InputError:
    example = next(filter(reads_two_ways, column.texts), column.texts[0])
    return InputError(
        f"Dates such as {example} in “{column.name}” could start with the day or with the month.",
        "Say which (--dates day-first or --dates month-first).",
        {"Day first": {"dates": "day-first"}, "Month first": {"dates": "month-first"}},
    )
