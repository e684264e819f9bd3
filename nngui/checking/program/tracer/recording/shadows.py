"""Which numbers on the tape each of the program's own objects holds.

The program keeps its real floats and arrays. A float is known by its identity. An array is known by
the memory under it, so that views of it, and changes made through them, need no care of their own.
"""

from __future__ import annotations

import math
import weakref
from typing import Any

import numpy as np

from .tape import LARGE, Array, Ref, Tape, View, Whole

FLOATS = (float, np.floating)
NUMBERS = (float, int, np.floating, np.integer, np.bool_)
_KINDS = {"f": float, "b": bool, "i": np.int64, "u": np.int64}


def is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in _KINDS and value.size > 0


def holds_floats(value: Any) -> bool:
    """Whether it is a float or an array, or a list of numbers with some of those in it."""
    if isinstance(value, (list, tuple)):
        inner = [holds_floats(each) for each in value]
        return any(inner) and all(yes or _is_whole_numbers(each) for yes, each in zip(inner, value))
    return isinstance(value, FLOATS) or is_array(value)


def _is_whole_numbers(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(map(_is_whole_numbers, value))
    return isinstance(value, NUMBERS) or _is_empty(value)


def _is_empty(value: Any) -> bool:
    return isinstance(value, np.ndarray) and not value.size


def root_of(array: Array) -> Array:
    """The array that owns the memory under this one."""
    root = array
    while isinstance(root.base, np.ndarray):
        root = root.base
    usable = root.itemsize == array.itemsize and (root.flags.forc or root is array)
    return root if usable and root.dtype.kind in _KINDS else array


class _Shadow:
    """What the memory of one array holds: one reference or, once it is a mixture, a slot each."""

    def __init__(self, root: Array, ref: Ref, by_column: bool) -> None:
        self.start, self.alive = _address(root), weakref.ref(root)
        self.ref: Ref | None = ref
        self.by_column = by_column
        self._slots: Array = None

    def layout(self, array: Array) -> tuple[int, tuple[int, ...]]:
        """The offset and strides of a view, in numbers."""
        size = array.itemsize
        return (_address(array) - self.start) // size, tuple(s // size for s in array.strides)

    def slots(self, array: Array) -> Array:
        """A view of the slots that matches this view of the memory."""
        if self._slots is None:
            assert self.ref is not None
            self._slots = np.array(self.ref.slots()).ravel("F" if self.by_column else "C")
        offset, strides = self.layout(array)
        return np.ndarray(array.shape, np.int64, self._slots, 8 * offset, [8 * s for s in strides])


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


class Shadows:
    """The link between one tape and the program's objects."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self._floats: dict[int, tuple[Any, Ref]] = {}  # Each is kept alive, or its id could recur.
        self._arrays: dict[int, _Shadow] = {}

    def knows(self, value: Any) -> bool:
        if isinstance(value, np.ndarray):
            return self._shadow_of(root_of(value)) is not None
        return id(value) in self._floats

    def ref_of(self, value: Any) -> Ref:
        """For a float, an array or a list of them. Whatever is new to the tape becomes a leaf."""
        if known := self._floats.get(id(value)):
            return known[1]
        if isinstance(value, np.ndarray):
            return self._ref_of_array(value)
        if isinstance(value, (list, tuple)):
            return self.tape.ref(np.array(self.slots_of(value)))
        leaf = self.tape.add(float(value))
        if isinstance(value, FLOATS):
            self._floats[id(value)] = value, leaf.whole
        else:
            leaf.born = True
        return leaf.whole

    def slots_of(self, value: Any) -> Any:
        """The same nesting of lists and arrays, with a slot in place of each number."""
        if isinstance(value, (list, tuple)):
            return type(value)(map(self.slots_of, value))
        return np.zeros(value.shape, np.int64) if _is_empty(value) else self.ref_of(value).slots()

    def slots_at(self, array: Array, key: Any) -> Array:
        """Those of `array[key]`."""
        return np.array(self._shadow_for(array).slots(array)[key])

    def bind(self, value: Any, ref: Ref) -> None:
        """From now on, this object holds those numbers."""
        if not isinstance(value, np.ndarray):
            self._floats[id(value)] = value, ref if not ref.shape else self._only_entry(ref)
            return
        root = root_of(value)
        fills_root = value.size == root.size and value.flags.forc and value.shape == ref.shape
        if fills_root and isinstance(ref, Whole):
            self._arrays[id(root)] = _Shadow(root, ref, not value.flags.c_contiguous)
        elif root.flags.forc:
            self.store(value, ..., ref.slots().reshape(value.shape))

    def bind_slots(self, value: Any, slots: Any) -> None:
        if isinstance(value, (list, tuple)):
            for each, its_slots in zip(value, slots):
                self.bind_slots(each, its_slots)
        elif is_array(value) and root_of(value).flags.forc:
            self.store(value, ..., np.reshape(slots, value.shape))
        elif isinstance(value, FLOATS):
            self.bind(value, self.tape.ref(np.reshape(slots, ())))

    def store(self, array: Array, key: Any, slots: Array) -> None:
        """`array[key]` has been given the numbers in these slots."""
        shadow = self._shadow_for(array, born=True)
        view = shadow.slots(array)
        shape = np.shape(view[key])  # A column of an np.matrix has another than that of its slots.
        view[key] = slots.reshape(shape) if slots.size == math.prod(shape) else slots
        shadow.ref = None

    def note_birth(self, value: Any) -> None:
        """It was made just now, out of nothing that is on the tape."""
        if (isinstance(value, FLOATS) or is_array(value)) and not self.knows(value):
            for node in self.ref_of(value).nodes:
                node.born = True

    def before_change(self, array: Array) -> None:
        """A large leaf shares the program's memory, so it needs a copy before that changes."""
        for node in self.ref_of(array).nodes:
            if node.size > LARGE and not node.name and np.may_share_memory(node.value, array):
                node.value = self.tape.values[node.index] = node.value.copy("K")

    def is_large_input(self, array: Array) -> bool:
        """Rows that are picked from it need not be traced back to it."""
        root = root_of(array)
        shadow = self._shadow_of(root)
        computed = shadow is not None and (shadow.ref is None or bool(shadow.ref.nodes[0].name))
        return bool(root.size > LARGE and not computed)

    def check(self, value: Any, ref: Ref) -> Ref:
        """If something unseen has changed the numbers, such as `fill`, they count as new."""
        if any(node.size > LARGE for node in ref.nodes):
            return ref
        recorded = ref.read(self.tape.values)
        same = recorded == value
        if np.all(same) or np.all(same := np.isclose(recorded, value, 1e-3, 0, equal_nan=True)):
            return ref
        (fresh := self.tape.add(np.asarray(value))).born = True
        return (
            self.tape.ref(np.where(same, ref.slots(), fresh.whole.slots()))
            if np.any(same)
            else fresh.whole
        )

    def _only_entry(self, ref: Ref) -> Ref:
        return self.tape.ref(ref.slots().reshape(()))

    def _shadow_of(self, root: Array) -> _Shadow | None:
        shadow = self._arrays.get(id(root))
        return shadow if shadow and shadow.alive() is root else None

    def _shadow_for(self, array: Array, born: bool = False) -> _Shadow:
        root = root_of(array)
        if not (shadow := self._shadow_of(root)):
            (leaf := self.tape.add(np.asarray(root))).born = born
            shadow = self._arrays[id(root)] = _Shadow(root, leaf.whole, not root.flags.c_contiguous)
        return shadow

    def _ref_of_array(self, array: Array) -> Ref:
        shadow = self._shadow_for(array)
        ref = shadow.ref
        if ref is None or not ref.shape:
            ref = self.tape.ref(shadow.slots(array).copy(), _KINDS[array.dtype.kind])
        elif array.shape != ref.shape or not _lies_as(array, shadow.by_column):
            offset, strides = shadow.layout(array)
            ref = View(ref.nodes[0], shadow.by_column, offset, array.shape, strides)
        if (checked := self.check(np.asarray(array), ref)) is not ref:
            self.bind(array, checked)
        return checked


def _lies_as(array: Array, by_column: bool) -> bool:
    flags = array.flags
    return bool(not flags.forc and root_of(array) is array) or bool(
        flags.f_contiguous if by_column else flags.c_contiguous
    )
