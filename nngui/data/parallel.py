"""Sharing a large table's work among the cores. NumPy and pandas let threads run side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from nngui.machine import usable_cores

T = TypeVar("T")
R = TypeVar("R")

WORKERS = min(usable_cores(), 4)
_WORTH_IT = 1_000_000


def map_on_cores(work: Callable[[T], R], items: Sequence[T], cells: int) -> list[R]:
    """Like `map`, for a job of so many `cells`. An error, such as Cancel, drops what is left."""
    if cells < _WORTH_IT:
        return list(map(work, items))
    context = copy_context()  # It holds NumPy's `errstate`.
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), items))
