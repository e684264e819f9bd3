"""Rows that are copies of one another. On both sides of a split, they would flatter the score."""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.parallel import map_on_cores

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MOST_ROWS_COMPARED = 20_000
_MOST_NEAR_COPIES = 40


def copies(inputs: Sequence[Array], targets: Sequence[Array], rows: Array) -> Array:
    """For each of `rows`, the position among them of the first with the same inputs, or its own.

    Rows of a few coarse columns, such as a truth table's, agree by chance and are no copies.
    """
    alone = np.arange(len(rows))
    if len(rows) < 100_000:
        a_few = np.sort(fingerprints(inputs[:: max(1, len(inputs) // 3)], rows))
        if not (a_few[1:] == a_few[:-1]).any():
            return alone
    first = first_of_each(fingerprints(inputs, rows))
    sizes = np.bincount(first)
    kinds = np.count_nonzero(sizes)
    if kinds == len(rows) or kinds < 25:
        return alone
    # How many twins a row would have if each column were drawn by itself, copies aside.
    sample = rows[spread_rows(len(rows))]
    sample = sample[np.unique(first_of_each(fingerprints([*inputs, *targets], sample)))]
    by_chance = float(len(rows))
    for column in inputs:
        counts = np.unique(column[sample], return_counts=True)[1]
        by_chance *= np.sum(counts * (counts - 1.0)) / max(1, len(sample) * (len(sample) - 1))
        if by_chance < 0.05:
            return first
    # Chance would also leave some rows single: at least as many as Poisson's law says.
    singles_due = len(rows) * np.exp(-len(rows) / kinds)
    if singles_due > 8 and np.count_nonzero(sizes == 1) < singles_due / 4:
        return first
    if sizes[first].mean() - 1 > 4 * by_chance:  # Unless the columns go together: common rows.
        return np.where(sizes[first] <= 20, first, alone)
    return alone


def first_of_each(keys: Array) -> Array:
    """For each key, the position of the first that equals it."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    first = np.empty(len(keys), np.intp)
    first[order] = np.minimum.reduceat(order, starts).repeat(np.diff(starts, append=len(keys)))
    return first


def fingerprints(columns: Sequence[Array], rows: Array, rounded: bool = False) -> Array:
    """A 64-bit hash of each row. `rounded`, it overlooks the last digits, where parsers differ."""

    def of_block(block: Array) -> Array:
        keys = np.zeros(len(block), np.uint64)
        for column in columns:
            bits = np.add(column[block], 0.0, dtype=np.float64).view(np.uint64)  # -0 becomes 0.
            keys ^= (bits + np.uint64(1 << 15)) >> np.uint64(16) if rounded else bits
            keys *= _MIXER
            keys ^= keys >> np.uint64(32)
        return keys

    blocks = np.array_split(rows, 1 + len(rows) // 30_000)
    return np.concatenate(map_on_cores(of_block, blocks, len(rows) * len(columns)))


def near_copies(measurements: Sequence[Array], rows: Array) -> Array | None:
    """Like `copies`, for rows that huddle in small families with empty space around them."""
    if len(measurements) < 3 or not 30 <= len(rows) <= _MOST_ROWS_COMPARED:
        return None
    x = np.array([each[rows] for each in measurements[:: 1 + len(measurements) // 60]], float).T
    x = np.where(np.isnan(x), np.inf, x)
    middle, low, high = np.quantile(x[spread_rows(len(x))], [0.5, 0.05, 0.95], 0, method="lower")
    usable = np.isfinite(high) & (high > low)
    x = (x[:, usable] - middle[usable]) / (high - low)[usable]
    x = np.where(np.isfinite(x), x, 0).clip(-20, 20)
    squares = np.einsum("ij,ij->i", x, x)

    def distances_from(some: Array | slice) -> Array:
        """Squared, to every row."""
        return squares[some, None] + squares - 2 * x[some] @ x.T

    if x.shape[1] < 3 or (reach := _empty_shell(distances_from(spread_rows(len(x), 150)))) is None:
        return None
    blocks = (slice(start, start + 500) for start in range(0, len(x), 500))
    first = np.concatenate([(distances_from(block) < reach).argmax(axis=1) for block in blocks])
    first = joined(first, np.arange(len(first)))
    return first if np.bincount(first).max() <= len(rows) / 10 else None


def _empty_shell(distances: Array) -> float | None:
    """A squared distance that many neighbours lie within, and hardly any lie just beyond.

    Independent rows have no such distance: half as far again, they have many more neighbours.
    """
    most = min(_MOST_NEAR_COPIES, distances.shape[1] - 1)
    nearest = np.partition(distances, most, axis=1)[:, : most + 1]
    horizon = np.quantile(nearest[:, -1], 0.25)  # Past it, not every neighbour has been seen.
    ordered = np.sort(nearest[nearest > 1e-12])
    within = np.arange(1, len(ordered) + 1)
    growth = np.searchsorted(ordered, 1.5**2 * ordered) / within
    growth[(within < max(30, 0.3 * len(distances))) | (1.5**2 * ordered > horizon)] = np.inf
    if not len(growth) or growth.min() > 1.15:
        return None
    return float(1.5 * ordered[growth.argmin()])


def joined(first: Array, other: Array) -> Array:
    """The families that two ways of pointing at an earlier row make together."""
    root = np.minimum(first, other)
    while True:
        before = root.copy()
        for links in (first, other):
            np.minimum.at(root, links, root)
            root = np.minimum(root, root[links])
        root = root[root]
        if np.array_equal(root, before):
            return root
