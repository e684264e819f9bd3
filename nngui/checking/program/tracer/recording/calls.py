"""What a call means for the tape: arithmetic, a rearrangement, or something out of sight."""

from __future__ import annotations

import copy
import functools
import operator
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from .function_names import COPIES, IN_PLACE, LEFT_ALONE, MAKES_NEW, MOVES, SECOND_DATA
from .operations import Recorder, is_frame, plain
from .shadows import FLOATS, NUMBERS, holds_floats, is_array
from .sites import Site

Function = Callable[..., Any]

_REPEATABLE = ("numpy", "math", "scipy", "_operator")
_LOOPS_OVER_ARGUMENTS = (zip, enumerate, list, tuple, reversed, sorted, iter)


def watched(recorder: Recorder, site: Site, function: Any, own: Collection[str]) -> Function:
    """What to call in place of `function`. Those of the user's `own` modules watch themselves."""
    if isinstance(function, functools.partial):
        inner = watched(recorder, site, function.func, own)
        return functools.partial(inner, *function.args, **function.keywords)
    if isinstance(function, np.vectorize):
        return functools.partial(_vectorized, recorder, site, function, own)
    name, owner = getattr(function, "__name__", None), getattr(function, "__self__", None)
    if not isinstance(name, str) or name in LEFT_ALONE:
        return function
    if is_array(owner) or isinstance(owner, np.floating) or is_frame(owner):
        return functools.partial(_method, recorder, site, name, function, owner)
    module = "numpy" if isinstance(function, np.ufunc) else getattr(function, "__module__", None)
    if module == "builtins" or function is functools.reduce:
        return _builtin(recorder, site, function, own)
    if function is copy.deepcopy:
        return lambda data, *memo: function(data, *memo) if memo else recorder.deep_copy(data)
    if isinstance(owner, np.ufunc):  # Such as np.add.reduce, or np.multiply.outer.
        return functools.partial(_call, recorder, site, f"{owner.__name__}.{name}", function, True)
    package = str(module or type(owner).__module__).split(".")[0]
    if (
        module in own
        or package == "builtins"
        or (isinstance(function, type) and name not in COPIES)
    ):
        return function
    repeatable = package in _REPEATABLE and "random" not in f"{module}{type(owner).__module__}"
    return functools.partial(
        _call,
        recorder,
        site,
        name,
        function,
        repeatable or function is copy.copy or name in COPIES,
    )


def _call(
    recorder: Recorder,
    site: Site,
    name: str,
    function: Function,
    repeatable: bool,
    /,
    *arguments: Any,
    **options: Any,
) -> Any:
    run = functools.partial(function, *arguments, **options)
    if not repeatable or name in MAKES_NEW or not arguments:
        known = () if name in MAKES_NEW else (*arguments, *options.values())
        inputs = tuple(each for each in known if _is_on_tape(recorder, each))
        return recorder.apply(site, name, None, inputs, {}, run)
    if name == "apply_along_axis":
        return run()
    if name in COPIES or name in MOVES or name in SECOND_DATA:
        return _rearranged(recorder, site, name, function, arguments, options, run())
    if (name in IN_PLACE or name.endswith(".at")) and is_array(arguments[0]):
        return _in_place(recorder, site, name, function, arguments, options)
    if is_array(options.get("out")):
        recorder.shadows.before_change(options["out"])
    if name in ("sum", "fsum") and not holds_floats(arguments[0]) and not is_frame(arguments[0]):
        arguments = (_listed(arguments[0]), *arguments[1:])
        run = functools.partial(function, *arguments, **options)
    repeat = np.sum if name == "fsum" else function
    return recorder.apply(site, name, repeat, arguments, options, run)


def _in_place(
    recorder: Recorder,
    site: Site,
    name: str,
    function: Function,
    arguments: tuple[Any, ...],
    options: dict[str, Any],
) -> None:
    """On the tape, it gives a changed copy of its first argument."""

    def on_a_copy(array: Any, *others: Any, **its_options: Any) -> Any:
        function(array := np.array(array, float), *others, **its_options)
        return array

    def run() -> Any:
        function(*arguments, **options)
        return arguments[0]

    recorder.shadows.before_change(arguments[0])
    recorder.apply(site, name, on_a_copy, arguments, options, run)


def _listed(items: Any) -> Any:
    return list(items) if hasattr(items, "__next__") else items


def _is_on_tape(recorder: Recorder, value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return holds_floats(value) and any(_is_on_tape(recorder, each) for each in value)
    return recorder.shadows.knows(plain(value))


def _method(
    recorder: Recorder,
    site: Site,
    name: str,
    method: Function,
    owner: Any,
    /,
    *arguments: Any,
    **options: Any,
) -> Any:
    """A method of an array is the function of that name, with the array as its first argument."""
    run = functools.partial(method, *arguments, **options)

    def on_array(array: Any, *others: Any, **its_options: Any) -> Any:
        return getattr(np.asarray(array), name)(*others, **its_options)

    if name in COPIES or name in MOVES:
        return _rearranged(recorder, site, name, on_array, (owner, *arguments), options, run())
    if is_frame(owner) and name in ("sum", "mean", "max", "min") and not arguments:
        options = {"axis": 0, **options}
    repeat = on_array if hasattr(np.ndarray, name) else getattr(np, name, None)
    return recorder.apply(site, name, repeat, (owner, *arguments), options, run)


def _rearranged(
    recorder: Recorder,
    site: Site,
    name: str,
    function: Function,
    arguments: tuple[Any, ...],
    options: dict[str, Any],
    result: Any,
) -> Any:
    data, *others = arguments
    array, made = plain(data), plain(result)
    if is_array(array) and is_array(made) and array.dtype.kind != made.dtype.kind:
        kind = float if made.dtype.kind == "f" else made.dtype
        convert = functools.partial(np.asarray, dtype=kind)
        return recorder.apply(site, "convert", convert, (data,), {}, lambda: result)
    if name == "insert" and "values" in options and len(arguments) == 2:
        others.append(options.pop("values"))
        arguments = (data, *others)
    rest = {key: value for key, value in options.items() if key != "dtype"}
    try:
        if name in SECOND_DATA and len(arguments) > (at := SECOND_DATA[name]):
            recorder.move(
                (plain(data), plain(arguments[at])),
                result,
                lambda slots: function(slots[0], *others[: at - 1], slots[1], *others[at:], **rest),
            )
        elif name in COPIES and not (name == "item" and others):
            recorder.copy(data, result)
        else:
            recorder.move(data, result, lambda slots: function(slots, *others, **rest))
    except (TypeError, ValueError, IndexError):
        return recorder.apply(site, name, None, arguments, {}, lambda: result)
    return result


def _builtin(recorder: Recorder, site: Site, function: Any, own: Collection[str]) -> Function:
    if function in _LOOPS_OVER_ARGUMENTS:
        return lambda *given, **options: function(*map(recorder.items_of, given), **options)
    if function in (map, functools.reduce):
        return lambda each, *given: function(
            watched(recorder, site, each, own), *map(recorder.items_of, given)
        )
    if function is sum:
        return functools.partial(_sum, recorder, site)
    if function in (max, min):
        return functools.partial(_extreme, recorder, site, function)
    if function in (abs, pow, float, round):
        return functools.partial(_call, recorder, site, function.__name__, function, True)
    return function


def _sum(recorder: Recorder, site: Site, items: Any, start: Any = 0) -> Any:
    items = plain(items) if getattr(items, "ndim", 0) == 1 else items
    items = items if is_array(items) and type(items) is np.ndarray else list(items)
    numbers = is_array(items) or all(isinstance(each, NUMBERS) for each in items)
    if numbers and holds_floats(items):
        total = recorder.apply(site, "sum", np.sum, (items,), {"axis": 0}, lambda: sum(items))
        items = [total]
        if isinstance(start, int) and start == 0:
            return total
    for each in items:
        add = functools.partial(operator.add, start, each)
        start = (
            recorder.apply(site, "add", operator.add, (start, each), {}, add)
            if holds_floats(each) and not isinstance(each, (list, tuple))
            else add()
        )
    return start


def _extreme(recorder: Recorder, site: Site, function: Any, *given: Any, **options: Any) -> Any:
    """Python's max or min. As an operation, a ReLU made of it can change sides."""
    items = given if len(given) > 1 else list(recorder.items_of(given[0]))
    result = function(items, **options)
    if options or not all(isinstance(each, NUMBERS) for each in items):
        return result
    if not any(recorder.shadows.knows(each) for each in items):
        return result
    result = result if isinstance(result, FLOATS) else float(result)
    if len(items) == 2:
        pairwise = np.maximum if function is max else np.minimum
        return recorder.apply(site, pairwise.__name__, pairwise, tuple(items), {}, lambda: result)
    among = np.max if function is max else np.min
    return recorder.apply(site, function.__name__, among, (list(items),), {}, lambda: result)


def _vectorized(
    recorder: Recorder, site: Site, function: np.vectorize, own: Collection[str], *given: Any
) -> Any:
    """np.vectorize hands its function new floats, so the loop is made here instead."""
    arrays = np.broadcast_arrays(*map(np.asarray, given))
    if function.signature or function.excluded or not all(map(is_array, arrays)):
        return function(*given)
    columns = [array.ravel().tolist() for array in arrays]
    for column, each, array in zip(columns, given, arrays):
        if holds_floats(plain(each)):
            slots = np.array(recorder.shadows.slots_of(plain(each)))
            recorder.shadows.bind_slots(column, np.broadcast_to(slots, array.shape).ravel())
    results = list(map(watched(recorder, site, function.pyfunc, own), *columns))
    kind = function.otypes[0] if function.otypes else np.asarray(results[0]).dtype
    result = np.array(results, kind).reshape(arrays[0].shape)
    recorder.copy(results, result)
    return np.asmatrix(result) if isinstance(given[0], np.matrix) else result
