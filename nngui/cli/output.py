"""Results on standard output, and progress on a terminal."""

import json
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from time import monotonic
from types import TracebackType
from typing import Any, Self


class StatusLine:
    """One line of standard error that rewrites itself, if that is a terminal."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._next = monotonic() + 0.2

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.show("")

    def due(self) -> bool:
        return self._live and monotonic() >= self._next

    def show(self, text: str) -> None:
        if self._live:
            self._next = monotonic() + 0.1
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{text[:width]:{width}}\r", end="", file=sys.stderr, flush=True)

    def progress(self, share: float) -> None:
        if self.due():
            self.show(f"Working… {share:.0%}")


def print_json(result: Mapping[str, Any]) -> None:
    finite = json.loads(json.dumps(result), parse_constant=lambda name: None)  # JSON has no NaN.
    print(json.dumps(finite, indent=2))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def print_doubts(doubts: Sequence[str]) -> None:
    """They go with the scores, on standard output, so that one is not passed on alone."""
    if doubts:
        print("\nBefore you trust these scores:", *(f"  - {doubt}" for doubt in doubts), sep="\n")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(f"{cell!s:{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        )
