"""What rewritten code calls, in place of its operators and around its calls and loops."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, Protocol

import numpy as np

from .calls import watched
from .operations import Recorder, is_frame, plain
from .shadows import FLOATS, NUMBERS, holds_floats, is_array
from .sites import Loop, Site, Statement

NAME = "_nngui"
"""What rewritten code calls the `Hooks`. It is put among the builtins."""


class Rounds(Protocol):
    """Whoever decides which rounds of which loops are recorded."""

    def enter(self, loop: Loop) -> bool: ...

    def leave(self, loop: Loop) -> None: ...


class Hooks:
    """There is one for the whole program. While it is not `on`, each hook just does the work."""

    rounds: Rounds
    give_up: Callable[[Exception], NoReturn]

    def __init__(self) -> None:
        self.on = False
        self.recorder = Recorder(whole_run=False)
        self.places: list[Any] = []
        """Every `Site`, `Statement` and `Loop`, at the number that the code knows it by."""
        self.own_modules = {"__main__"}
        self.key = np.s_
        """`key[1:, 0]` gives that index as an object."""
        self.shapes: tuple[Any, ...] = ()
        """The last error that arrays raised, its site's operands, and their shapes."""

    def register(self, place: Site | Statement | Loop) -> int:
        self.places.append(place)
        return len(self.places) - 1

    def operate(self, number: int, *operands: Any, in_place: bool = False) -> Any:
        site: Site = self.places[number]
        name = site.operator
        function = getattr(operator, name)
        run = getattr(operator, f"i{name.strip('_')}") if in_place else function
        if not self.on:
            return run(*operands)
        if not _is_arithmetic(operands):
            if isinstance(result := run(*operands), float):  # Such as 1 / m.
                self.recorder.shadows.note_birth(result)
            return result
        if name == "mul" and _is_matrix_product(operands):
            name, function = "dot", np.dot
        if in_place and is_array(operands[0]):
            self.recorder.shadows.before_change(operands[0])
        try:
            return self.recorder.apply(site, name, function, operands, {}, partial(run, *operands))
        except ValueError as error:
            self.shapes = error, name, site.operands, [np.shape(each) for each in operands]
            raise

    def call(self, number: int, function: Any) -> Any:
        if not self.on:
            return function
        site: Site = self.places[number]
        stand_in = watched(self.recorder, site, function, self.own_modules)
        if getattr(function, "__name__", None) not in ("dot", "matmul", "multiply"):
            return stand_in
        return partial(self._noting_shapes, site, function, stand_in)

    def _noting_shapes(
        self, site: Site, function: Any, stand_in: Callable[..., Any], *given: Any, **options: Any
    ) -> Any:
        try:
            return stand_in(*given, **options)
        except ValueError as error:
            operands: tuple[Any, ...] = (getattr(function, "__self__", None), *given)[-2:]
            name = "mul" if function is np.multiply else "dot"
            self.shapes = error, name, site.operands[-2:], [np.shape(each) for each in operands]
            raise

    def indexed(self, number: int, container: Any) -> Any:
        """What to index in place of `container`."""
        if self.on and (is_array(container) or container is np.c_ or container is np.r_):
            return _Indexed(self.recorder, self.places[number], container)
        return container

    def items(self, value: Any) -> Any:
        return self.recorder.items_of(value) if self.on else value

    def literal(self, value: float) -> float:
        """Equal literals are one object in Python, but each use may become another weight."""
        if self.on:
            value = value * 1
            for node in self.recorder.shadows.ref_of(value).nodes:
                node.born = not self.recorder.whole_run or value == 0
        return value

    def named(self, number: int, value: Any) -> Any:
        """A statement assigns or returns this."""
        if self.on:
            shadows, tape = self.recorder.shadows, self.recorder.tape
            for each in map(plain, value if type(value) is tuple else (value,)):
                if (isinstance(each, FLOATS) or is_array(each)) and shadows.knows(each):
                    tape.names.append((self.places[number], len(tape.nodes), shadows.ref_of(each)))
        return value

    def enter(self, number: int) -> bool:
        """A round of a loop begins. True if the loop is to end instead."""
        try:
            return self.rounds.enter(self.places[number])
        except Exception as error:
            self.give_up(error)

    def leave(self, number: int) -> None:
        try:
            self.rounds.leave(self.places[number])
        except Exception as error:
            self.give_up(error)


def _is_arithmetic(operands: tuple[Any, ...]) -> bool:
    """Lists are joined and repeated, rather than added and multiplied, unless NumPy has a say."""
    if isinstance(operands[0], NUMBERS) and isinstance(operands[-1], NUMBERS):
        return any(isinstance(each, FLOATS) for each in operands)
    by_numpy = any(
        isinstance(each, (np.ndarray, np.generic)) or is_frame(each) for each in operands
    )
    return by_numpy and any(holds_floats(plain(each)) for each in operands)


def _is_matrix_product(operands: tuple[Any, ...]) -> bool:
    matrices = any(isinstance(each, np.matrix) for each in operands)
    return matrices and not any(isinstance(each, NUMBERS) for each in operands)


class _Indexed:
    def __init__(self, recorder: Recorder, site: Site, container: Any) -> None:
        self._recorder, self._site, self._container = recorder, site, container

    def __getitem__(self, key: Any) -> Any:
        if isinstance(self._container, np.ndarray):
            return self._recorder.get_item(self._site, self._container, key)
        result = self._container[key]
        self._recorder.move(key, result, self._container.__getitem__)
        return result

    def __setitem__(self, key: Any, value: Any) -> None:
        self._recorder.set_item(self._site, self._container, key, value)
