"""The largest inputs that nngui takes. docs/data.md states them."""

from nngui.errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 20_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 1000

# Real tables pack to about a tenth. Past this allowance, a ratio of 200 means a bomb.
_ALWAYS_UNPACKED = 256 * 1024**2
_MAX_RATIO = 200


def check_shape(name: str, rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    for count, limit, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{name} is too large: it has {count:,} {noun} or more, and the limit is "
                f"{limit:,}.",
                "Use a part of it.",
            )


def check_size(name: str, unpacked: int, on_disk: int, most_bytes: int = MAX_BYTES) -> None:
    limit = min(most_bytes, max(_ALWAYS_UNPACKED, _MAX_RATIO * on_disk))
    if unpacked > limit:
        verb = "holds" if unpacked == on_disk else "unpacks to"
        raise InputError(
            f"{name} is too large: it {verb} more than the limit of {limit / 1024**2:,.0f} MB.",
            "Use a part of it.",
        )
