"""Rows that are copies of one another. On both sides of a split, they would flatter the score."""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array
from nngui.data.parallel import map_on_cores
from nngui.data.schema.kinds import spread_rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def originals(columns: Sequence[Array], rows: Array) -> Array:
    """For each of `rows`, the position among them of the first that it is a copy of, or its own.

    Rows of a few coarse columns, such as a truth table's, agree by chance and are no copies.
    """
    first = np.arange(len(rows))
    a_few = np.sort(_fingerprints(columns[:: max(1, len(columns) // 3)], rows))
    if not (a_few[1:] == a_few[:-1]).any() or _agree_by_chance(columns, rows):
        return first
    keys = _fingerprints(columns, rows)
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    first[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(rows)))
    return first


def _fingerprints(columns: Sequence[Array], rows: Array) -> Array:
    """A 64-bit hash of each row."""

    def of_block(block: Array) -> Array:
        keys = np.zeros(len(block), np.uint64)
        for column in columns:
            keys ^= np.add(column[block], 0.0, dtype=np.float64).view(np.uint64)  # -0 becomes 0.
            keys *= _MIXER
            keys ^= keys >> np.uint64(32)
        return keys

    blocks = np.array_split(rows, 1 + len(rows) // 30_000)
    return np.concatenate(map_on_cores(of_block, blocks, len(rows) * len(columns)))


def _agree_by_chance(columns: Sequence[Array], rows: Array) -> bool:
    """Whether a row would often have a twin even if each column were drawn by itself."""
    twins, sample = float(len(rows)), rows[spread_rows(len(rows))]
    for column in columns:
        counts = np.unique(column[sample], return_counts=True)[1]
        twins *= np.sum(counts * (counts - 1.0)) / (len(sample) * (len(sample) - 1))
        if twins < 0.05:
            return False
    return True
