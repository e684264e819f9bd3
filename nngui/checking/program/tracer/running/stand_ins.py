"""Stand-ins for what would block a program, slow it down, or is not there: plots, input, bars."""

from __future__ import annotations

import builtins
import random
import sys
import time
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec
from itertools import count
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

_ONLY_FOR_SHOW = frozenset(
    [
        "matplotlib",
        "pylab",
        "mpl_toolkits",
        "seaborn",
        "plotly",
        "bokeh",
        "altair",
        "graphviz",
        "pydot",
        "tqdm",
        "progressbar",
        "alive_progress",
        "IPython",
        "ipywidgets",
        "livelossplot",
        "wandb",
        "tensorboardX",
        "numba",
    ]
)
_DROPPED_FROM_NUMPY = {
    "float": float,
    "int": int,
    "object": object,
    "float_": np.float64,
    "NaN": np.nan,
    "Inf": np.inf,
    "mat": np.asmatrix,
    "product": np.prod,
    "row_stack": np.vstack,
}
_ANSWER, _MOST_ANSWERS = "2", 1000


class Anything(ModuleType):
    """It can be called, indexed, unpacked and entered, and it never does a thing."""

    __path__: list[str] = []  # noqa: RUF012

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("tqdm", "tqdm_notebook", "progressbar", "alive_it"):
            return Bar()
        if name in ("trange", "prange"):
            return lambda *bounds, **options: Bar(range(*bounds))
        return _undecorated if name in ("jit", "njit") else self

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self

    def __iter__(self) -> Iterator[Any]:
        """As many as the caller unpacks, as in `figure, (left, right) = subplots(1, 2)`."""
        import dis

        caller = sys._getframe(1)
        here = (
            each for each in dis.get_instructions(caller.f_code) if each.offset >= caller.f_lasti
        )
        step = next(here)
        return iter([self] * (step.argval if step.opname == "UNPACK_SEQUENCE" else 2))

    def _itself(self, *others: Any) -> Any:
        return self

    def _nothing(self, *others: Any) -> None:
        pass

    __getitem__ = __enter__ = __add__ = __mul__ = __sub__ = __truediv__ = _itself
    __setitem__ = __exit__ = _nothing

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()


def _undecorated(*given: Any, **options: Any) -> Any:
    return given[0] if given and callable(given[0]) else _undecorated


class Bar(Anything):
    """A progress bar that shows nothing."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__("bar")
        self._items = items

    def __call__(self, /, iterable: Iterable[Any] = (), *others: Any, **options: Any) -> Bar:
        return Bar(iterable)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


class Missing(Anything):
    """A package that could not be imported. That only matters if it is called."""

    def __init__(self, error: ImportError) -> None:
        super().__init__("missing")
        self._error = error

    def __call__(self, /, *arguments: Any, **options: Any) -> NoReturn:
        raise self._error.with_traceback(None)


class _Finder:
    """Python asks this first about every import."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for_show = name.split(".")[0] in _ONLY_FOR_SHOW or name.startswith("google.colab")
        return ModuleSpec(name, self, is_package=True) if for_show else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Anything(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "pylab":  # Its users also take NumPy's names from it.
            vars(module).update({name: getattr(np, name) for name in np.__all__})


def install() -> None:
    """Also fixes chance, so that checking the same program again gives the same answer."""
    sys.meta_path.insert(0, _Finder())
    asked = count()

    def answer(prompt: object = "") -> str:
        if next(asked) > _MOST_ANSWERS:
            raise EOFError("the program keeps asking for input")
        return _ANSWER

    nothing = Anything("nothing")
    vars(builtins).update(input=answer, display=nothing, get_ipython=nothing, breakpoint=nothing)
    vars(time).update(sleep=lambda seconds: None)
    for name, value in _DROPPED_FROM_NUMPY.items():
        vars(np).setdefault(name, value)
    generator = np.random.default_rng
    vars(np.random).update(default_rng=lambda seed=None: generator(seed or 0))
    np.random.seed(0)
    random.seed(0)


def after_import() -> None:
    """pandas draws with matplotlib too, and is only mended if the program has asked for it."""
    if pandas := sys.modules.get("pandas"):
        for table in (pandas.DataFrame, pandas.Series):
            table.plot = table.hist = table.boxplot = Anything("plot")
