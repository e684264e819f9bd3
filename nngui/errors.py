"""How work tells its caller about trouble, progress and cancellation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager


class InputError(Exception):
    """Something the user can put right, in two parts: what happened, and what to try.

    `fixes` maps a caption to the settings that would settle the matter, for the window to offer.
    """

    def __init__(
        self, what: str, remedy: str = "", fixes: Mapping[str, Mapping[str, object]] | None = None
    ) -> None:
        super().__init__(what, remedy, fixes)
        self.what, self.remedy, self.fixes = what, remedy, fixes or {}

    def __str__(self) -> str:
        return f"{self.what} {self.remedy}".strip()


class MismatchError(InputError):
    """A model and some data are each sound, but do not fit each other."""


class Cancelled(Exception):
    """Raised by a `Progress` callback to abandon the work that called it."""


Progress = Callable[[float], None]
"""Told the share of the work that is done. It may raise `Cancelled`."""


def unwatched(share: float) -> None:
    """The `Progress` of work that nobody is waiting to see."""


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Turn whatever a parser raises on a missing or damaged file into an `InputError`."""
    try:
        yield
    except (InputError, Cancelled):
        raise
    except MemoryError as error:
        raise InputError(f"{name} needs more memory than this computer has.") from error
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot open {name}: {error.strerror}.") from error
        detail = str(error).strip().split("\n")[0][:160] or type(error).__name__
        raise InputError(
            f"{name} is damaged, or is not {kind} ({detail}).", "Save or download it again."
        ) from error


def listed(items: Sequence[object], most: int = 5, conjunction: str = "and") -> str:
    """`a, b and c` for a message, or `a, b and 7 more` past `most` items."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
