"""Marks by which weights remember the rows that trained them: a 32-bit hash of each.

A row keeps its mark wherever it stands in the file and however it is written. Its numbers are
first put in a thousand bins each, so that saving them with fewer digits changes little.
"""

from collections.abc import Iterator

import numpy as np

from nngui.data.column import Array
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.fields import compress
from nngui.data.schema.duplicates import first_of_each
from nngui.data.table import Table

NO_MARKS = np.zeros(0, np.uint32)
_BINS = 1021  # A prime, so that round numbers seldom lie on an edge.


def row_marks(table: Table, encoding: Encoding, rows: Array, known: Array = NO_MARKS) -> Array:
    """Where rounding has moved one number of a `known` row into the next bin, it gets that mark."""
    marks = np.zeros(len(rows), np.uint32)
    for j, places in enumerate(_places(table, encoding, rows)):
        marks += _hashed(np.rint(places), j)
    if not len(known):
        return marks
    known, strangers = np.sort(known), np.flatnonzero(~np.isin(marks, known))
    for j, places in enumerate(_places(table, encoding, rows[strangers])):
        bins = np.rint(places)
        near_edge = np.flatnonzero(np.abs(places - bins) > 0.3)
        own, next_door = bins[near_edge], (bins + np.sign(places - bins))[near_edge]
        moved = marks[strangers[near_edge]] - _hashed(own, j) + _hashed(next_door, j)
        found = known[np.searchsorted(known, moved) % len(known)] == moved
        marks[strangers[near_edge[found]]] = moved[found]
    return marks


def _places(table: Table, encoding: Encoding, rows: Array) -> Iterator[Array]:
    """Each column's numbers, counted in bins. Levels and classes are whole already."""
    for field in (*encoding.inputs, *(() if encoding.classes else encoding.targets)):
        values, span = (
            field.read(table[field.column])[rows].astype(np.float64),
            np.array(field.span),
        )
        if field.knee:
            values, span = compress(values, field.knee), compress(span, field.knee)
        low, high = span if len(span) and span[0] < span[1] else (0, 1)
        with np.errstate(over="ignore"):
            places = (values - low) / (high - low) * _BINS
        yield np.nan_to_num(places.clip(-1e9, 1e9), nan=-2e9)
    if encoding.classes:
        yield np.nan_to_num(encoding.read_targets(table)[rows, 0], nan=-1)


def _hashed(bins: Array, column: int) -> Array:
    """A mark is the sum of these over the columns. Saved files depend on it staying as it is."""
    bits = (bins.astype(np.int64) + (column << 33)).view(np.uint64)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return (bits >> np.uint64(32)).astype(np.uint32)


def among_marks(marks: Array, known: Array) -> Array:
    """Whether each mark is a known one. Each of those stands for one row, and not its twins."""
    known, first = np.sort(known), first_of_each(marks)
    order = np.argsort(first, kind="stable")
    earlier_twins = np.empty(len(marks), np.intp)
    earlier_twins[order] = np.arange(len(marks)) - np.searchsorted(first[order], first[order])
    return earlier_twins < np.searchsorted(known, marks, "right") - np.searchsorted(known, marks)


def all_marks(known: Array, more: Array) -> Array:
    """The marks of all the rows that have trained some weights, each once."""
    return np.sort(np.concatenate([known, more[~among_marks(more, known)]]))
