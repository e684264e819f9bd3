"""Telling equal rows from unequal ones quickly, by a hash of each."""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array, take_rows
from nngui.data.parallel import map_on_cores

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(columns: Sequence[Array], rows: Array) -> Array:
    """A 64-bit hash of each row."""

    def of_block(block: Array) -> Array:
        keys = np.zeros(len(block), np.uint64)
        for column in columns:
            keys ^= _bits(take_rows(column, block))
            for _ in range(2):  # After one round, the next column could undo a change in the top.
                keys *= _MIXER
                keys ^= keys >> np.uint64(32)
        return keys

    blocks = np.array_split(rows, 1 + len(rows) // 30_000)
    return np.concatenate(map_on_cores(of_block, blocks, len(rows) * len(columns)))


def _bits(values: Array) -> Array:
    if values.dtype == np.uint64:
        return values
    return np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # -0 becomes 0.
