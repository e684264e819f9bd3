"""Carrying out one of the program's operations, and putting it on the tape."""

from __future__ import annotations

import copy
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .shadows import FLOATS, NUMBERS, Shadows, holds_floats, is_array, root_of
from .sites import Site
from .tape import LARGE, Array, Node, Ref, Tape

COMPARISONS = frozenset(("lt", "le", "gt", "ge", "eq", "ne"))
_USUAL_NAMES = {
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "true_divide": "truediv",
    "negative": "neg",
    "power": "pow",
    "float_power": "pow",
    "absolute": "abs",
    "fabs": "abs",
    "matmul": "dot",
    "amax": "max",
    "amin": "min",
    "fsum": "sum",
    "nansum": "sum",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
    "fmax": "maximum",
    "fmin": "minimum",
    "nanmean": "mean",
    "around": "round",
}


def is_frame(value: Any) -> bool:
    """Whether it is a pandas table or column."""
    return hasattr(type(value), "iloc")


def plain(value: Any) -> Any:
    """The array under a pandas object. That shares its memory, and so its place on the tape."""
    if is_frame(value):
        array = np.asarray(value)
        return array if is_array(array) else value
    return value


class Recorder:
    """One tape, and the means of writing to it."""

    def __init__(self, whole_run: bool) -> None:
        """On a tape of the `whole_run`, even the starting weights are worked out."""
        self.tape = Tape()
        self.shadows = Shadows(self.tape)
        self.whole_run = whole_run

    def apply(
        self,
        site: Site,
        name: str,
        function: Callable[..., Any] | None,
        arguments: tuple[Any, ...],
        options: dict[str, Any],
        run: Callable[[], Any],
    ) -> Any:
        """`run` does what the program asked. `function`, if any, does the same on plain arrays."""
        refs: list[Ref] = []
        literal = site.literal if site.operator else ()
        encoded = tuple(
            each if literal and literal[i] else self._encode(each, refs)
            for i, each in enumerate(arguments)
        )
        named = {k: self._encode(v, refs) for k, v in options.items() if k not in ("out", "dtype")}
        result = run()
        value = plain(result)
        if isinstance(value, FLOATS):
            if self.shadows.knows(value):  # Such as abs(x) for a positive x: the very same object.
                value = result = type(value)(value * 1)
        elif not is_array(value):
            self._note_decision(site, name, arguments, refs, result)
            return result
        if not refs or self._only_sets_up(refs, arguments):
            self._as_new(value)
            return result

        node = self._add(site, _USUAL_NAMES.get(name, name), value, refs)
        node.function, node.arguments, node.options = function, encoded, named
        if function and any(map(is_frame, arguments)) and not self._repeats(node, value):
            node.function = None
        self.shadows.bind(value, node.whole)
        return result

    def move(self, data: Any, result: Any, on_slots: Callable[[Any], Any]) -> None:
        """The `result` only rearranges the numbers of `data`, as `on_slots` does their slots."""
        data, result = plain(data), plain(result)
        if is_array(data) and is_array(result) and root_of(data) is root_of(result):
            return
        if not holds_floats(data):
            self.shadows.note_birth(result)
        elif not (is_array(data) and self.shadows.is_large_input(data)):
            slots = on_slots(self.shadows.slots_of(data))
            whole = np.asarray(slots, np.int64) if is_array(result) else slots  # [] makes floats.
            self.shadows.bind_slots(result, whole)

    def copy(self, data: Any, result: Any) -> None:
        """The `result` has the same numbers as `data`, in the same order."""
        data, result = plain(data), plain(result)
        if is_array(data) and is_array(result) and data.shape == result.shape:
            if root_of(data) is not root_of(result) and not self.shadows.is_large_input(data):
                self.shadows.bind(result, self.shadows.ref_of(data))
        elif result is not data:
            self.move(data, result, np.array)

    def deep_copy(self, data: Any) -> Any:
        memo: dict[int, Any] = {}
        result = copy.deepcopy(data, memo)
        for original in memo.get(id(memo), ()):
            if is_array(original) or isinstance(original, FLOATS):
                self.copy(original, memo[id(original)])
        return result

    def get_item(self, site: Site, array: Array, key: Any) -> Any:
        result = array[key]
        single = isinstance(result, FLOATS)
        picked = is_array(result) and root_of(result) is not root_of(array)
        if (single or picked) and not self.shadows.is_large_input(array):
            slots = self.shadows.slots_at(array, key)
            if single:
                self.shadows.bind(result, self.shadows.check(result, self.tape.ref(slots)))
            else:
                self._note_masks(site, key)
                self.shadows.bind_slots(result, slots)
        return result

    def set_item(self, site: Site, array: Array, key: Any, value: Any) -> None:
        value = plain(value)
        if not (holds_floats(value) or isinstance(value, NUMBERS)):
            array[key] = value
            return
        self.shadows.before_change(array) if array.size > LARGE else self.shadows.slots_at(
            array, ()
        )
        if is_array(key) and key.dtype == bool and key.shape == array.shape and not np.ndim(value):

            def assign() -> Array:
                array[key] = value
                return array

            # As an operation, the mask can change with the weights: `delta[z < 0] = 0`.
            self.apply(site, "where", np.where, (key, value, array), {}, assign)
            return
        slots = np.array(self.shadows.slots_of(value))
        self._note_masks(site, key)
        array[key] = value
        self.shadows.store(array, key, slots.reshape(()) if slots.size == 1 else slots)
        if isinstance(key, tuple) and all(np.ndim(each) for each in key) and len(key) > 1:
            # After `p[rows, labels] -= 1`, the whole array is one value: the output's delta.
            self.apply(site, "convert", np.array, (array,), {}, lambda: array)

    def items_of(self, value: Any) -> Any:
        """Looping over an array makes new floats, which have to be linked to it."""
        if is_array(value) and value.ndim == 1 and value.dtype.kind == "f" and value.size < 100_000:
            items = list(value)
            self.shadows.bind_slots(items, self.shadows.slots_of(value))
            return items
        return value

    def _encode(self, value: Any, refs: list[Ref]) -> Any:
        value = plain(value)
        if not holds_floats(value):
            return value
        if isinstance(value, (list, tuple)) and len({np.shape(each) for each in value}) > 1:
            return type(value)(self._encode(each, refs) for each in value)
        refs.append(ref := self.shadows.ref_of(value))
        return ref

    def _add(self, site: Site, name: str, value: Array, refs: list[Ref]) -> Node:
        node = self.tape.add(np.asarray(value) if isinstance(value, np.ndarray) else value)
        node.site, node.name, node.refs = site, name, tuple(refs)
        if node.size > LARGE:
            node.value = self.tape.values[node.index] = None
        self.tape.numbers += node.size
        if self.whole_run:
            for ref in refs:
                for each in ref.nodes:
                    each.read = True
        return node

    def _as_new(self, value: Any) -> None:
        leaf = self.tape.add(np.asarray(value) if isinstance(value, np.ndarray) else value)
        leaf.born = not self.whole_run
        self.shadows.bind(value, leaf.whole)

    def _only_sets_up(self, refs: list[Ref], arguments: tuple[Any, ...]) -> bool:
        """Whether it only scales numbers that are yet to be used, as in `randn(3, 2) * 0.1`."""
        if not self.whole_run or len(arguments) > 2:
            return False
        arrays = [ref for ref in refs if ref.shape]
        alone = sum(not isinstance(each, NUMBERS) for each in arguments) <= 1
        main = arrays or (refs if len(refs) == 1 and any(map(_is_float, arguments)) else [])
        unused = all(not node.name and not node.read for ref in main for node in ref.nodes)
        leaves = all(not node.name for ref in refs for node in ref.nodes)
        return alone and len(main) == 1 and unused and leaves

    def _repeats(self, node: Node, value: Array) -> bool:
        """pandas lines operands up by their labels, so NumPy may not give the same."""
        if any(each.value is None for ref in node.refs for each in ref.nodes):
            return True
        assert node.function is not None
        try:
            given = [a.read(self.tape.values) if isinstance(a, Ref) else a for a in node.arguments]
            again = np.reshape(node.function(*given, **node.options), node.shape)
            return bool(np.allclose(again, value, equal_nan=True))
        except (TypeError, ValueError):
            return False

    def _note_decision(
        self, site: Site, name: str, arguments: tuple[Any, ...], refs: list[Ref], result: Any
    ) -> None:
        if isinstance(result, (bool, int, np.bool_, np.integer, tuple)):
            tie = name in COMPARISONS and bool(operator.eq(*arguments))
            self.tape.decisions += [(site, ref, tie) for ref in refs]

    def _note_masks(self, site: Site, key: Any) -> None:
        for each in key if isinstance(key, tuple) else (key,):
            if is_array(each) and self.shadows.knows(each):
                self.tape.decisions.append((site, self.shadows.ref_of(each), False))


def _is_float(value: Any) -> bool:
    return isinstance(value, FLOATS)
