"""The shapes that results are printed in: JSON, notes and tables."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nngui.cli.terminal.streams import say, warn
from nngui.errors import InputError


def print_json(result: Mapping[str, Any]) -> None:
    """JSON has no NaN or infinity, so they become null."""
    finite = json.loads(json.dumps(result), parse_constant=lambda name: None)
    say(json.dumps(finite, indent=2))


def print_refusal_as_json(problem: str) -> None:
    with suppress(InputError):  # The problem may be that standard output cannot be written.
        print_json({"error": problem})


def print_notes(notes: Iterable[str]) -> None:
    """On standard error, apart from the results."""
    for note in notes:
        warn(f"Note: {note}")


def print_doubts(doubts: Sequence[str]) -> None:
    """They go with the scores, on standard output, so that one is not passed on alone."""
    if doubts:
        say("", "Before you trust these scores:", *(f"  - {doubt}" for doubt in doubts))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Each column is as wide as its widest cell."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell!s:{width}}" for cell, width in zip(row, widths, strict=True))
        say("  ".join(cells).rstrip())
