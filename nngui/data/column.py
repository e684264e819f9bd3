"""One column as the file holds it, readable as numbers or as labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nngui.data import cells

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Labels:
    """A column read as categories."""

    names: tuple[str, ...]
    index: Array
    """For each row, the position of its label in `names`, or -1 where it has none."""
    respelled: dict[str, str] = field(default_factory=dict)

    def among(self, known: Sequence[str]) -> Array:
        """Like `index`, but for positions in `known`. Other labels give -1."""
        exact = {name: i for i, name in enumerate(known)}
        loose = {cells.label_key(name): i for i, name in enumerate(known)}
        found = [exact.get(name, loose.get(cells.label_key(name), -1)) for name in self.names]
        return np.array([*found, -1], np.int32)[self.index]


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
    decimal: str = "point"
    declared: str | None = None
    """Its kind, where the file's format states one."""

    @classmethod
    def of_cells(cls, name: str, content: Iterable[Any], decimal: str = "point") -> Self:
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
        return cells.number_text(self.values[row])

    def where(self, flags: Iterable[bool], number: Array | bool = False) -> Array:
        """Spread one flag per distinct text over the rows. Other rows get `number`."""
        if self.codes is None:
            return np.broadcast_to(number, len(self))
        return np.where(self.codes >= 0, np.array([*flags, False])[self.codes], number)

    @property
    def blank(self) -> Array:
        return self.where((not text.strip() for text in self.texts), np.isnan(self.values))

    @property
    def percentages(self) -> Array:
        return self.where(text.rstrip().endswith("%") for text in self.texts)

    @cached_property
    def numbers(self) -> Array:
        """Each row's number, or NaN."""
        numbers = self.values
        if self.codes is not None:
            decimal = cells.decimal_shown(self.texts[:1000]) or self.decimal
            read = np.array([*(cells.to_number(text, decimal) for text in self.texts), np.nan])
            numbers = np.where(self.codes >= 0, read[self.codes], numbers)
        if numbers.dtype.kind == "f" and (infinite := np.isinf(numbers)).any():
            return np.where(infinite, np.nan, numbers)
        return numbers

    @cached_property
    def strays(self) -> Array:
        """The rows that hold something, but not a number."""
        nothing = self.where(map(cells.is_missing, self.texts), np.isnan(self.values))
        return np.flatnonzero(np.isnan(self.numbers) & ~nothing)

    def distinct(self) -> tuple[list[str], Array]:
        """Every distinct cell as text, numbers too, and each row's position in that list."""
        codes = np.full(len(self), -1, np.int32) if self.codes is None else self.codes.copy()
        numeric = codes < 0
        numbers, positions = np.unique(self.values[numeric], return_inverse=True)
        codes[numeric] = len(self.texts) + positions
        return [*self.texts, *map(cells.number_text, numbers)], codes

    @cached_property
    def labels(self) -> Labels:
        """The categories, in order, with spellings of one label merged into the commonest."""
        written, codes = self.distinct()
        texts = [cells.tidy(text) for text in written]
        counts = np.bincount(codes, minlength=len(texts))
        keys = _keys(texts)
        missing = _missing_keys(texts)
        spellings: dict[str, Counter[str]] = {}
        for key, text, count in zip(keys, texts, counts, strict=True):
            if count and key not in missing:
                spellings.setdefault(key, Counter())[text] += count
        if all(map(cells.is_number, spellings)):
            order = sorted(spellings, key=lambda key: cells.to_number(key, "point"))
        else:
            order = sorted(spellings)
        name = {key: _usual(spellings[key]) for key in order}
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


def _usual(spellings: Counter[str]) -> str:
    text = spellings.most_common(1)[0][0]
    whole, _, zeros = text.replace(",", ".").partition(".")
    return whole if whole.lstrip("-").isdigit() and set(zeros) == {"0"} else text


def _keys(texts: list[str]) -> list[str]:
    """Letter case is a slip, unless the labels are an alphabet in both cases."""
    letters = {text for text in texts if len(text) == 1}
    cased = sum(letter.isupper() and letter.lower() in letters for letter in letters) > 3
    return [text if cased and text in letters else cells.label_key(text) for text in texts]


def _missing_keys(texts: list[str]) -> set[str]:
    """Among codes such as EU and AS, NA is a code too."""
    missing = {cells.label_key(text) for text in cells.MISSING_LABELS}
    others = [text for text in texts if text.lower() not in cells.MISSING_LABELS]
    if len(others) > 1 and all(len(t) == 2 and t.isalpha() and t.isupper() for t in others):
        missing.remove("na")
    return missing
