"""A column that is filled a block of rows at a time, so that each block's memory is used again."""

from collections import defaultdict
from itertools import count

import numpy as np

from nngui.data.column import Array, Column
from nngui.data.fingerprints import fingerprints


class GrowingColumn:
    def __init__(self, pieces: int) -> None:
        """`pieces` is about how many blocks there will be."""
        self.rows = 0
        self._values, self._codes = _Growing(pieces, np.nan), _Growing(pieces, np.int32(-1))
        self._bytes = _Growing(pieces, b"")
        self._code_of: defaultdict[str, int] = defaultdict(count().__next__)

    def add(self, content: Array, texts: Array | None) -> None:
        """The next rows: numbers or bytes, or positions in `texts` with -1 for an empty cell."""
        if texts is None:
            (self._bytes if content.dtype.kind == "S" else self._values).put(self.rows, content)
        else:
            codes = np.fromiter(map(self._code_of.__getitem__, texts.tolist()), np.int32)
            self._codes.put(self.rows, np.append(codes, np.int32(-1))[content])
        self.rows += len(content)

    def column(self) -> Column:
        codes = self._codes.first(self.rows) if self._codes.filled else None
        texts = tuple(map(str, self._code_of))
        if self._bytes.filled:
            positions, distinct = _distinct(self._bytes.first(self.rows))
            if codes is None:
                codes, texts = positions, distinct
            else:
                known = np.array([*map(self._code_of.__getitem__, distinct), -1], np.int32)
                codes, texts = np.maximum(codes, known[positions]), tuple(map(str, self._code_of))
        return Column("", self._values.first(self.rows), codes, texts)


def _distinct(cells: Array) -> tuple[Array, tuple[str, ...]]:
    """Each cell's position among the distinct texts, or -1, without a Python object for each."""
    import pandas as pd

    filled = np.flatnonzero(cells != b"")
    keys = fingerprints(list(cells.view(np.uint64).reshape(len(cells), -1).T), filled)
    codes, distinct = pd.factorize(keys)
    example, positions = np.empty(len(distinct), np.intp), np.full(len(cells), -1, np.int32)
    example[codes], positions[filled] = filled, codes
    return positions, tuple(map(bytes.decode, cells[example].tolist()))


class _Growing:
    """An array with room to spare, which costs nothing until it is used."""

    def __init__(self, pieces: int, gap: float | bytes | np.integer) -> None:
        self.filled = 0
        self._array: Array = np.empty(0, "S1" if isinstance(gap, bytes) else np.uint8)
        self._pieces, self._gap = pieces, gap

    def put(self, start: int, content: Array) -> None:
        """Whatever has been skipped before `start` gets the value for a gap."""
        if start > self.filled:
            self.put(self.filled, np.full(start - self.filled, self._gap))
        end, dtype = start + len(content), np.result_type(self._array, content)
        if end > len(self._array) or dtype != self._array.dtype:
            room = max(len(self._array), 2 * end, len(content) * (self._pieces + 1))
            larger = np.empty(room, dtype)
            larger[:start] = self._array[:start]
            self._array = larger
        self._array[start:end], self.filled = content, end

    def first(self, rows: int) -> Array:
        if not self.filled:  # A column of nothing but text needs no memory for its numbers.
            return np.broadcast_to(self._gap, rows)
        self.put(rows, self._array[:0])
        return self._array[:rows]
