"""Rows that are copies of one another. On both sides of a split, they would flatter the score."""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.fingerprints import fingerprints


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


def linked(count: int, one: Array, other: Array) -> Array:
    """For each of `count` rows, the first of its family, where `one[i]` belongs with `other[i]`."""
    first = np.arange(count)
    while (apart := first[one] != first[other]).any():
        one, other = one[apart], other[apart]
        low, high = np.minimum(first[one], first[other]), np.maximum(first[one], first[other])
        first[high] = low
        while not np.array_equal(further := first[first], first):
            first = further
    return first


def joined(first: Array, other: Array) -> Array:
    """The families that two ways of pointing at an earlier row make together."""
    rows = np.arange(len(first))
    return linked(len(rows), np.tile(rows, 2), np.concatenate([first, other]))
