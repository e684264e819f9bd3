"""Measurements that are written with their unit, such as 12.5 kg."""

import re
from collections.abc import Iterable
from dataclasses import replace

from nngui.data import cells
from nngui.data.column import Column

_MEASUREMENT = re.compile(r"\s*([-+−]?[.,]?\d[\d.,]*)\s*((?:[^\W\d_]|[°/]){1,10}[23]?)\s*")
_PLURAL = re.compile(r"(?<=[a-z]{3})s$")  # days, but not ms


def _split(text: str) -> tuple[str, str]:
    """The number and its unit, in the singular. Other text has no unit."""
    found = _MEASUREMENT.fullmatch(text)
    if found and cells.is_number(found[1]):
        return found[1], _PLURAL.sub("", found[2])
    return text, ""


def units_among(texts: Iterable[str]) -> list[str]:
    """The units that are used, if most cells have one and nearly all the others are numbers."""
    parts = [_split(text) for text in texts]
    units = [unit for _, unit in parts if unit]
    if len(units) <= len(parts) / 2:
        return []
    numbers = sum(cells.is_number(number) for number, _ in parts)
    return sorted(set(units)) if numbers >= 0.95 * len(parts) else []


def without_unit(column: Column, unit: str) -> Column:
    """Any other unit stays, so that 3 lb is never taken for 3 kg."""
    if not unit:
        return column

    def bare(text: str) -> str:
        number, its_unit = _split(text)
        return number if its_unit == unit else text

    return replace(column, texts=tuple(map(bare, column.texts)))
