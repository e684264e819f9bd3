"""The record of one pass: nodes, which hold numbers, and references to some of those numbers.

Only arithmetic makes a node. Indexing, reshaping and copying just make another reference. Every
number on a tape has a slot, which packs its node's index and its position there in one integer.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .sites import Site, Statement

Array = Any
"""An array, or a single number."""
Values = list[Array]
"""One for each node of a tape."""
Slopes = dict[int, Array]
"""By node: the slope of a cost with respect to each of its numbers."""

LARGE = 2_000_000
"""An array with more numbers than this is not copied onto the tape."""
_SHIFT = 32
_POSITION = (1 << _SHIFT) - 1


class Node:
    """The result of one operation or, as a leaf, numbers that came from before the record."""

    __slots__ = (
        *("arguments", "born", "function", "index", "name", "options", "read", "refs"),
        *("shape", "site", "size", "value", "whole"),
    )

    def __init__(self, index: int, value: Array) -> None:
        self.index, self.value = index, value
        self.shape: tuple[int, ...] = getattr(value, "shape", ())
        self.size: int = getattr(value, "size", 1)
        self.whole = Whole(self)
        self.name = ""
        """Of its operation. A leaf has none."""
        self.function: Callable[..., Any] | None = None
        """None for a leaf, and for the result of a call that cannot be repeated."""
        self.arguments: tuple[Any, ...] = ()
        self.options: dict[str, Any] = {}
        self.refs: tuple[Ref, ...] = ()
        """All the references among its arguments and options."""
        self.site: Site = None  # type: ignore[assignment]  # Only leaves have none.
        self.born = False
        """It is a leaf that was made during the pass, such as zeros or noise: no weight."""
        self.read = False


class Ref:
    """Some of a tape's numbers, in the shape in which an operation was given them."""

    __slots__ = ("nodes", "shape")
    nodes: tuple[Node, ...]
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def slots(self) -> Array:
        raise NotImplementedError

    def read(self, values: Values) -> Array:
        raise NotImplementedError

    def spread(self, slopes: Slopes, slope: Array) -> None:
        """The reverse of `read`: add each entry's slope to that of the number it came from."""
        raise NotImplementedError


class Whole(Ref):
    """All of one node."""

    __slots__ = ("index",)

    def __init__(self, node: Node) -> None:
        self.nodes, self.shape, self.index = (node,), node.shape, node.index

    def slots(self) -> Array:
        return (self.index << _SHIFT) + np.arange(self.size, dtype=np.int64).reshape(self.shape)

    def read(self, values: Values) -> Array:
        return values[self.index]

    def spread(self, slopes: Slopes, slope: Array) -> None:
        if self.shape:
            _slopes_of(self.nodes[0], slopes)[...] += slope
        else:
            slopes[self.index] = slopes.get(self.index, 0.0) + float(slope)


class Entry(Ref):
    """One number of an array."""

    __slots__ = ("position",)

    def __init__(self, node: Node, position: int) -> None:
        self.nodes, self.shape, self.position = (node,), (), position

    def slots(self) -> Array:
        return np.array((self.nodes[0].index << _SHIFT) + self.position, np.int64)

    def read(self, values: Values) -> Array:
        return values[self.nodes[0].index].flat[self.position]

    def spread(self, slopes: Slopes, slope: Array) -> None:
        _slopes_of(self.nodes[0], slopes).flat[self.position] += slope


class View(Ref):
    """A transpose or a slice of one node, as NumPy describes it: by an offset and strides."""

    __slots__ = ("by_column", "offset", "strides")

    def __init__(
        self,
        node: Node,
        by_column: bool,
        offset: int,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
    ) -> None:
        """They count numbers, in the node's memory, which runs by rows or `by_column`."""
        self.nodes, self.shape = (node,), shape
        self.by_column, self.offset, self.strides = by_column, offset, strides

    def slots(self) -> Array:
        return (self.nodes[0].index << _SHIFT) + self._positions()

    def read(self, values: Values) -> Array:
        value = values[self.nodes[0].index]
        memory = np.ravel(value, "F" if self.by_column else "C")[self.offset :]
        return as_strided(memory, self.shape, [each * memory.itemsize for each in self.strides])

    def spread(self, slopes: Slopes, slope: Array) -> None:
        _add_at(self.nodes[0], slopes, self._positions().ravel(), np.ravel(slope))

    def _positions(self) -> Array:
        positions = np.array(self.offset, np.int64)
        for length, stride in zip(self.shape, self.strides):
            positions = positions[..., None] + stride * np.arange(length)
        if self.by_column:
            shape = self.nodes[0].shape
            return np.ravel_multi_index(np.unravel_index(positions, shape, "F"), shape)
        return positions


class Gather(Ref):
    """Any numbers of any nodes, in any order."""

    __slots__ = ("_arrays", "_kind", "_singles", "_slots")

    def __init__(self, nodes: list[Node], slots: Array, kind: type = float) -> None:
        self.shape, self._slots, self._kind = slots.shape, slots, kind
        flat = slots.ravel()
        owners = flat >> _SHIFT
        order = np.argsort(owners, kind="stable")
        starts = np.flatnonzero(np.diff(owners[order], prepend=-1))
        self.nodes = tuple(nodes[index] for index in owners[order[starts]].tolist())
        self._arrays: list[tuple[Node, Array, Array]] = []
        single = np.ones(len(flat), bool)
        for node, start, end in zip(self.nodes, starts.tolist(), [*starts[1:].tolist(), None]):
            if node.shape:
                where = order[start:end]
                single[where] = False
                self._arrays.append((node, where, flat[where] & _POSITION))
        self._singles = np.flatnonzero(single), owners[single].tolist()

    def slots(self) -> Array:
        return self._slots

    def read(self, values: Values) -> Array:
        found = np.empty(self._slots.size, self._kind)
        where, indices = self._singles
        found[where] = [values[index] for index in indices]
        for node, where, positions in self._arrays:
            found[where] = values[node.index].take(positions)
        return found.reshape(self.shape)

    def spread(self, slopes: Slopes, slope: Array) -> None:
        slope, (where, indices) = np.ravel(slope), self._singles
        for index, each in zip(indices, slope[where].tolist()):
            slopes[index] = slopes.get(index, 0.0) + each
        for node, where, positions in self._arrays:
            _add_at(node, slopes, positions, slope[where])

    def write(self, values: Values, numbers: Array) -> None:
        """Put other numbers in these slots. The arrays that were in `values` are not changed."""
        numbers, (where, indices) = np.ravel(numbers), self._singles
        for index, each in zip(indices, numbers[where].tolist()):
            values[index] = each
        for node, where, positions in self._arrays:
            values[node.index] = np.array(values[node.index], float, order="C")
            values[node.index].put(positions, numbers[where])

    def read_slopes(self, slopes: Slopes) -> Array:
        """Those of its numbers, with zero for any that the cost does not depend on."""
        found, (where, indices) = np.zeros(self._slots.size), self._singles
        found[where] = [slopes.get(index, 0.0) for index in indices]
        for node, where, positions in self._arrays:
            if node.index in slopes:
                found[where] = slopes[node.index].take(positions)
        return found


def _slopes_of(node: Node, slopes: Slopes) -> Array:
    if node.index not in slopes:
        slopes[node.index] = np.zeros(node.shape)
    return slopes[node.index]


def _add_at(node: Node, slopes: Slopes, positions: Array, slope: Array) -> None:
    if node.shape:
        np.add.at(_slopes_of(node, slopes).reshape(-1), positions, slope)
    else:
        node.whole.spread(slopes, slope.sum())


def owner_of(slots: Array) -> Array:
    """The index of the node that each slot is in."""
    return slots >> _SHIFT


def position_of(slots: Array) -> Array:
    return slots & _POSITION


def first_slot(ref: Ref) -> int:
    if isinstance(ref, Whole):
        return ref.index << _SHIFT
    return int(ref.slots().flat[0])


class Tape:
    """The nodes of one pass, in the order in which they were worked out."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.values: Values = []
        """As the program had them, except that a large result is None."""
        self.names: list[tuple[Statement, int, Ref]] = []
        """Each assignment or return of numbers, with how many nodes there were by then."""
        self.decisions: list[tuple[Site, Ref, bool]] = []
        """Numbers that chose a branch or an index, and whether that was a tie."""
        self.numbers = 0
        """How many have been worked out."""
        self.add(0.0).born = True  # Slot 0 is the zero that np.diag and np.pad fill with.

    def add(self, value: Array) -> Node:
        if isinstance(value, np.ndarray):
            small = np.array(value, order="K") if value.size <= LARGE else value
            value = small if value.ndim else small.item()
        self.nodes.append(node := Node(len(self.nodes), value))
        self.values.append(value)
        return node

    def ref(self, slots: Array, kind: type = float) -> Ref:
        if slots.ndim:
            return Gather(self.nodes, slots, kind)
        node = self.nodes[int(slots) >> _SHIFT]
        return Entry(node, int(slots) & _POSITION) if node.shape else node.whole
