"""What went wrong, as the window tells it."""

import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from nngui.errors import InputError
from nngui.training.experiment import Changes

Offers = Mapping[str, Callable[[], object]]
"""Buttons, by caption."""


def fixes_of(error: Exception, retry: Callable[[Changes], object]) -> Offers:
    """A button for each way of settling an error, which tries again with those settings."""
    fixes = error.fixes if isinstance(error, InputError) else {}
    return {caption: partial(retry, changes) for caption, changes in fixes.items()}


@dataclass(frozen=True)
class Problem:
    """What happened, what to try, and buttons that do it."""

    what: str
    remedy: str = ""
    offers: Offers = field(default_factory=dict)
    look: Literal["problem", "warning", "notice", "bug"] = "problem"

    @classmethod
    def of(cls, error: BaseException, offers: Offers | None = None) -> "Problem":
        if isinstance(error, InputError):
            return cls(error.what, error.remedy, offers or {})
        if isinstance(error, MemoryError):
            return cls("The computer ran out of memory.", "Try a smaller network or batch.")
        traceback.print_exception(error)
        what = f"Something went wrong inside nngui: {type(error).__name__}: {error}."
        return cls(what, "Your weights are still here, and can be exported.")
