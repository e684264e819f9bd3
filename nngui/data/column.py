"""One column as the file holds it, readable as numbers or as labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nngui.data.cells import (
    MISSING_LABELS,
    Notation,
    is_missing,
    is_number,
    label_key,
    level_finder,
    number_text,
    tidy,
    to_number,
    truth,
)

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Labels:
    """A column read as categories."""

    names: tuple[str, ...]
    index: Array
    """For each row, the position of its label in `names`, or -1 where it has none."""
    respelled: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Column:
    """A cell holds `texts[codes[row]]` or, where its code is -1, `values[row]`.

    Each distinct text is interpreted once, however many rows hold it. A column of plain numbers
    has no codes at all, and NaN for an empty cell.
    """

    name: str
    values: Array
    codes: Array | None = None
    texts: tuple[str, ...] = ()
    decimal: str = ""
    """Its decimal mark, where that has been settled."""
    declared: str | None = None
    """Its kind, where the file's format states one."""

    @classmethod
    def of_cells(cls, name: str, content: Iterable[Any], decimal: str = "") -> Self:
        """From Python objects: numbers stay numbers, None is empty, and the rest is text."""
        texts: dict[str, int] = {}
        values, codes = [], []
        for cell in content:
            numeric = isinstance(cell, int | float | np.number) and not isinstance(cell, bool)
            values.append(cell if numeric else np.nan)
            blank = cell is None or cell == ""
            codes.append(-1 if numeric or blank else texts.setdefault(str(cell), len(texts)))
        coded = np.array(codes, np.int32) if texts else None
        return cls(name, np.array(values, np.float64), coded, tuple(texts), decimal)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Array | slice) -> Self:
        codes = None if self.codes is None else self.codes[rows]
        return replace(self, values=self.values[rows], codes=codes)

    def text(self, row: int | np.integer[Any]) -> str:
        """The cell as written."""
        if self.codes is not None and self.codes[row] >= 0:
            return self.texts[int(self.codes[row])]
        return number_text(self.values[row])

    def where(self, flags: Iterable[bool], number: Array | bool = False) -> Array:
        """Spread one flag per distinct text over the rows. Other rows get `number`."""
        if self.codes is None:
            return np.broadcast_to(number, len(self))
        return np.where(self.codes >= 0, np.array([*flags, False])[self.codes], number)

    @cached_property
    def extremes(self) -> tuple[float, float] | None:
        """Its lowest and highest cell, if all are finite numbers. That spares many other passes."""
        if self.codes is not None or not len(self):
            return None
        low, high = float(self.values.min()), float(self.values.max())
        return (low, high) if np.isfinite([low, high]).all() else None

    @property
    def blank(self) -> Array:
        if self.extremes:
            return np.broadcast_to(False, len(self))
        any_blank = not all(map(str.strip, self.texts))
        if not any_blank and self.codes is not None:
            return (self.codes < 0) & np.isnan(self.values)
        return self.where((not text.strip() for text in self.texts), np.isnan(self.values))

    @property
    def percentages(self) -> Array:
        return self.where(text.rstrip().endswith("%") for text in self.texts)

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        """The same column with each of its texts changed."""
        return replace(self, texts=tuple(map(rewrite, self.texts)))

    @property
    def numbers(self) -> Array:
        """Each row's number, or NaN, in a column that has no unit."""
        return self.numbers_in(Notation(self.decimal))

    def numbers_in(self, notation: Notation) -> Array:
        """Each row's number, or NaN."""
        if self.extremes:
            return self.values
        key = notation if self.texts else None
        if key not in self._numbers:
            numbers = self.values
            if self.codes is not None:
                read = np.array([*(to_number(text, notation) for text in self.texts), np.nan])
                numbers = np.where(self.codes >= 0, read[self.codes], numbers)
            if numbers.dtype.kind == "f" and (infinite := np.isinf(numbers)).any():
                numbers = np.where(infinite, np.nan, numbers)
            self._numbers[key] = numbers
        return self._numbers[key]

    @cached_property
    def _numbers(self) -> dict[Notation | None, Array]:
        return {}

    @property
    def unfilled(self) -> Array:
        """Whether each row is blank, or says that it has no number: `NA`, `-`."""
        return self.where(map(is_missing, self.texts), np.isnan(self.values))

    def strays(self, numbers: Array) -> Array:
        """The rows that hold something, but of which `numbers` made nothing."""
        unread = np.isnan(numbers[:0] if self.extremes else numbers)
        return np.flatnonzero(unread & ~self.unfilled if unread.any() else unread)

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """Every distinct cell as text, numbers too, and each row's position in that list."""
        if self.codes is None:
            numbers, codes = _distinct_numbers(self.values)
            return list(map(number_text, numbers)), codes
        codes, numeric = self.codes.copy(), self.codes < 0
        numbers, positions = _distinct_numbers(self.values[numeric])
        codes[numeric] = len(self.texts) + positions
        return [*self.texts, *map(number_text, numbers)], codes

    def among(self, levels: Sequence[str]) -> Array:
        """For each row, the position of its cell in `levels`, or -1."""
        texts, codes = self.distinct
        return np.array(list(map(level_finder(levels), texts)), np.int32)[codes]

    @cached_property
    def labels(self) -> Labels:
        """The categories, in order, with spellings of one label merged into the commonest."""
        written, codes = self.distinct
        counts = np.bincount(codes, minlength=len(written))
        if self.declared == "category":  # Then every spelling is meant.
            texts = keys = [text.strip(" ") for text in written]
            missing = {"", "?"}
        else:
            texts = list(map(tidy, written))
            keys, missing = list(map(label_key, texts)), _missing_keys(texts)
        spellings: dict[str, Counter[str]] = {}
        for key, text, count in zip(keys, texts, counts, strict=True):
            if count and key not in missing:
                spellings.setdefault(key, Counter())[text] += count
        if _case_matters(spellings):
            keys = texts
            spellings = {t: Counter({t: n}) for each in spellings.values() for t, n in each.items()}
        if all(map(is_number, spellings)):
            order = sorted(spellings, key=lambda key: to_number(key, Notation()))
        else:
            order = sorted(spellings)
        name = {key: key if keys is texts else _usual_spelling(spellings[key]) for key in order}
        position = {key: i for i, key in enumerate(order)}
        return Labels(
            names=tuple(name.values()),
            index=np.array([position.get(key, -1) for key in keys], np.int32)[codes],
            respelled={
                text: name[key]
                for key in order
                for text in spellings[key]
                if len(spellings[key]) > 1 and text != name[key]
            },
        )


def _distinct_numbers(values: Array) -> tuple[Array, Array]:
    """`np.unique` with each value's position. Bytes, as most labels are, need no sorting."""
    if values.dtype != np.uint8:
        numbers, positions = np.unique(values, return_inverse=True)
        return numbers, positions.astype(np.int32)
    present = np.bincount(values) > 0
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[values]


def _usual_spelling(spellings: Counter[str]) -> str:
    text = spellings.most_common(1)[0][0]
    whole, _, zeros = text.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdigit() and set(zeros) == {"0"} else text


def _case_matters(spellings: dict[str, Counter[str]]) -> bool:
    """A rare spelling is a slip. Spellings that are used evenly are labels: `AA`, `Aa` and `aa`.

    The exception is words that all come in the same plain styles, as when two lists are joined.
    """
    even = []
    for key, counts in spellings.items():
        if len(counts) > 1 and truth(key) is None:
            (first, most), (second, fewer) = counts.most_common(2)
            if first.lower() == second.lower() and fewer >= max(2, 0.3 * most):
                even.append(key)
    styled = all(
        len(text) > 2 and text in (text.lower(), text.upper(), text.title(), text.capitalize())
        for key in even
        for text in spellings[key]
    )
    joined = styled and len(spellings) > 1 and all(len(each) > 1 for each in spellings.values())
    return bool(even) and not joined


def _missing_keys(texts: list[str]) -> set[str]:
    """Among codes such as EU and AS, NA is a code too."""
    missing = {label_key(text) for text in MISSING_LABELS}
    others = [text for text in texts if text.lower() not in MISSING_LABELS]
    if len(others) > 1 and all(len(t) == 2 and t.isalpha() and t.isupper() for t in others):
        missing.remove("na")
    return missing


@lru_cache(maxsize=32)
def spread_rows(count: int, most: int = 2000) -> Array:
    """Up to `most` rows from all over a table, in order, and the same ones every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def take_rows(values: Array, rows: Array) -> Array:
    """`values[rows]` for rows in ascending order. If they have no gaps, nothing is copied."""
    unbroken = len(rows) > 0 and rows[-1] - rows[0] == len(rows) - 1
    return values[rows[0] : rows[-1] + 1] if unbroken else values.take(rows)
