"""How many threads NumPy's matrix products use.

That number belongs to BLAS, the library under NumPy, and there is one for the whole process. So
work only borrows it, and the last to finish puts back what the first one found.
"""

from functools import cache
from importlib import import_module
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = Lock()
_claims: list["BlasThreads"] = []
_found: dict[str, tuple[Any, int]] = {}
"""By its file: each library that is borrowed, and the number of threads that it had before."""


class BlasThreads:
    """A claim on the number of threads, which holds inside `with`. Any thread may make one.

    Where claims overlap, the one with the most `work` in a step has its way, and of equals the
    first. A small job on the side thus cannot slow a large run, or change its last digits.
    """

    def __init__(self, count: int = 1, work: int = 0, with_scipy: bool = False) -> None:
        """`with_scipy` is for work that calls SciPy, which brings a BLAS of its own."""
        self.count, self.work, self._with_scipy = count, work, with_scipy

    def __enter__(self) -> None:
        libraries = _libraries(self._with_scipy)
        with _lock:
            for library in libraries:
                _found.setdefault(library.filepath, (library, library.num_threads))
            _claims.append(self)
            _settle()

    def __exit__(self, *error: object) -> None:
        with _lock:
            _claims.remove(self)
            _settle()

    def change(self, count: int, work: int) -> None:
        """Ask for another number: at once inside `with`, and otherwise from the next on."""
        with _lock:
            self.count, self.work = count, work
            _settle()


@cache
def _libraries(with_scipy: bool) -> list[Any]:
    """Finding the libraries takes milliseconds, and only importing SciPy adds another."""
    if with_scipy:
        import_module("scipy.linalg")
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _settle() -> None:
    """Give each library the number of threads that the present claims come to."""
    if not _claims:
        for library, original in _found.values():
            _set(library, original)
        _found.clear()
        return
    count = max(_claims, key=lambda claim: claim.work).count
    for path, (library, _) in _found.items():
        # SciPy's keeps to one thread, or the two fight over the cores.
        _set(library, 1 if "scipy.libs" in path else count)


def _set(library: Any, count: int) -> None:
    if library.num_threads != count:
        library.set_num_threads(count)
        # Newer versions of threadpoolctl ignore every other thread until this one lets go.
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread()
