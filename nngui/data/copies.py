"""Rows that are copies of one another. On both sides of a split, they would flatter the score."""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array
from nngui.data.kinds import spread_rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def originals(columns: Sequence[Array], rows: Array) -> Array:
    """For each of `rows`, the position among them of the first that it is a copy of, or its own.

    Rows of a few coarse columns, such as a truth table's, agree by chance and are no copies.
    """
    first = np.arange(len(rows))
    suspects, left, keys = first, rows, np.zeros(len(rows), np.uint64)
    for done, column in enumerate(columns, start=1):
        keys ^= np.add(column[left], 0.0, dtype=np.float64).view(np.uint64)  # Adding makes -0 0.
        keys *= _MIXER
        keys ^= keys >> np.uint64(32)
        if done in (3, 12, 100, len(columns)):  # A few columns usually clear every row.
            ordered = np.sort(keys)
            repeated = np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]])
            suspects, left, keys = suspects[repeated], left[repeated], keys[repeated]
            if not len(suspects):
                return first
    if not _agree_by_chance(columns, rows):
        _, earliest, group = np.unique(keys, return_index=True, return_inverse=True)
        first[suspects] = suspects[earliest[group]]
    return first


def _agree_by_chance(columns: Sequence[Array], rows: Array) -> bool:
    """Whether a row would often have a twin even if each column were drawn by itself."""
    twins, sample = float(len(rows)), rows[spread_rows(len(rows))]
    for column in columns:
        counts = np.unique(column[sample], return_counts=True)[1]
        twins *= np.sum(counts * (counts - 1.0)) / (len(sample) * (len(sample) - 1))
        if twins < 0.05:
            return False
    return True
