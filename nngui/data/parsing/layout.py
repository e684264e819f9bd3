"""Finding the table in a grid of cells: the titles above it, and its header.

Text files and spreadsheets share this, so the same grid reads the same way from either.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nngui.data.cells import is_missing, is_number, name_key, without_limit
from nngui.data.dates import looks_like_date
from nngui.data.formats.grid import TextRows
from nngui.data.parsing.expected import Expected
from nngui.errors import InputError, listed

_TOP = 40  # Rows that may come before the data.


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    """The header's cells, or nothing."""
    header: int
    """The header's row, counting from 1, or 0."""
    start: int
    """How many rows come before the data."""
    notes: tuple[str, ...]


def find_layout(grid: TextRows, header: int | None, expected: Expected | None = None) -> Layout:
    """Work out the layout from the first rows of a file. `header` overrules the guess."""
    grid = [[cell.strip() for cell in row] for row in grid]
    body = _Body(grid)
    if header is None:
        header, start = (expected and _as_expected(grid, body, expected)) or _guess(grid, body)
    elif header > len(grid):
        raise InputError(f"There is no row {header} to take the column names from.")
    else:
        start = header or _first_data_row(grid, body)
    skipped = [i + 1 for i in range(start) if any(grid[i]) and i + 1 != header]
    notes = []
    if skipped:
        first = " ".join(filter(None, grid[skipped[0] - 1]))[:40]
        notes.append(f"Skipped above the data: row {listed(skipped)} (“{first}”).")
    names = list(grid[header - 1]) if header else []
    if names and all(map(is_number, filter(None, names))):
        notes.append(f"Row {header} holds only numbers, and is read as the names of the columns.")
    if names and names[0].startswith("#"):  # NumPy writes its header as a comment.
        bare = names[0].lstrip("# ")
        names[:1] = [bare] if bare else names[:1] * (len(names) <= body.fields)
    lone_input = expected is not None and len(names) == 1  # Then 2,5 may well be one number.
    if len(names) == body.fields - 1 and body.starts_with_row_names() and not lone_input:
        names.insert(0, "")  # R names every column but its row names.
    return Layout(tuple(names), header, start, tuple(notes))


class _Body:
    """What the data rows are like, as a yardstick for the rows at the top."""

    def __init__(self, grid: TextRows) -> None:
        self.rows = [row for row in grid if any(row)]
        typical = self.rows[min(_TOP, len(self.rows) // 2) :]
        self.fields = Counter(map(len, typical)).most_common(1)[0][0] if typical else 0
        self.numeric: list[int] = []
        self.labels: dict[int, Counter[str]] = {}
        self.used = 0
        spread = typical[:: max(1, len(typical) // 20)]
        for j in range(self.fields):
            written = [row[j] for row in spread if j < len(row) and row[j]]
            known = [cell for cell in written if not is_missing(cell)]
            self.used += bool(written)
            if known and sum(map(is_value, known)) > len(known) / 2:
                self.numeric.append(j)
            elif known:
                seen = Counter(row[j].lower() for row in self.rows if j < len(row))
                if len(seen) <= 1 + len(self.rows) / 2:
                    self.labels[j] = seen

    def starts_with_row_names(self) -> bool:
        """Whether the first column names the rows, or is the one label among numbers."""
        if 0 in self.labels and self.numeric == list(range(1, self.fields)):
            return True
        firsts = [row[0] for row in self.rows]
        return len(set(firsts)) == len(firsts) and any(row[-1] for row in self.rows[-5:])

    def is_full(self, row: Sequence[str]) -> bool:
        filled = sum(map(bool, row))
        return filled > self.used / 2 and len(row) >= self.fields - 1

    def words(self, row: Sequence[str]) -> tuple[int, int]:
        """How many of the number columns hold a word in this row, and how many a number."""
        held = [row[j] for j in self.numeric if j < len(row) and not is_missing(row[j])]
        numbers = sum(map(is_value, held))
        return len(held) - numbers, numbers

    def is_heading(self, row: Sequence[str]) -> bool:
        """Whether the row is unlike the data."""
        words, numbers = self.words(row)
        fresh = [seen[row[j].lower()] == 1 for j, seen in self.labels.items() if j < len(row)]
        if words and (words > 1 or words + sum(fresh) >= numbers + fresh.count(False)):
            return True
        if numbers:
            return self._counts_up(row) and sum(map(self._counts_up, self.rows[:_TOP])) == 1
        return not self.numeric and sum(fresh) >= 0.75 * len(fresh)

    def _counts_up(self, row: Sequence[str]) -> bool:
        """Columns can be named by numbers: 0, 1, 2 from pandas, or years, or wavelengths."""
        held = [row[j] for j in self.numeric if j < len(row) and row[j]]
        numbers = [cell for cell in held if re.fullmatch(r"\d{1,9}([.,]\d+)?", cell)]
        if len(numbers) < max(2, len(held) - 1):
            return False
        values = [float(cell.replace(",", ".")) for cell in numbers]
        steps = np.diff(values)
        if len(values) > 5 or (len(values) > 2 and any(self.words(row)[:1])):
            return bool(np.ptp(steps) < 0.1 * steps.min())
        # 0, 1 is as likely a row of data, unless a name or an unnamed index stands beside it.
        beside = not row[0] or any(self.words(row)[:1])
        from_zero = values[0] == 0 and (len(values) > 2 or beside)
        consecutive = all(map(str.isdecimal, numbers)) and bool((steps == 1).all())
        return consecutive and (from_zero or 1900 <= values[0] <= 2100)


def is_value(cell: str) -> bool:
    return is_number(without_limit(cell)) or looks_like_date(cell)


def _as_expected(grid: TextRows, body: _Body, expected: Expected) -> tuple[int, int] | None:
    """Like `_guess`, where the model knows more than the rows show: its names, or a short file."""

    def is_heading(row: Sequence[str], names: Sequence[str]) -> bool:
        if any(is_value(cell) or expected.is_level(cell) for cell in row):
            return False
        words = (name for name, cell in zip(names, row, strict=False) if not is_missing(cell))
        return not numeric.isdisjoint(map(name_key, words)) or _is_rule(row) or all_labels

    numeric = set(map(name_key, expected.numeric))
    all_labels = expected.numeric.isdisjoint(expected.inputs) and not expected.named
    last = max((i for i, row in enumerate(grid) if any(row)), default=0)
    for i, row in enumerate(grid[:_TOP] if expected.named else []):
        written = [cell for cell in row if cell]
        if sum(map(expected.is_name, written)) > min(len(written), len(expected.names)) / 2:
            start = i + 1
            while start < min(last, i + 3) and is_heading(grid[start], row):
                start += 1
            return i + 1, start
    if len(body.rows) >= 10:
        return None
    start = _first_data_row(grid, body)
    names = expected.names_by_position(len(grid[start])) or expected.inputs
    return (start + 1, start + 1) if start < last and is_heading(grid[start], names) else (0, start)


def _guess(grid: TextRows, body: _Body) -> tuple[int, int]:
    """The header's row number, or 0, and how many rows come before the data."""
    top = range(min(_TOP, len(grid)))
    headings = [i for i in top if body.is_full(grid[i]) and body.is_heading(grid[i])]
    # What stands above a header is sparse, or else is a block of details set off by a blank row.
    set_off = [
        i for i in headings if i > 1 and not any(grid[i - 1]) and all(body.words(grid[i])[:1])
    ]
    first_full = next((i for i in top if body.is_full(grid[i])), 0)
    if set_off and first_full < set_off[0] and _are_details(grid[: set_off[0]]):
        first_full = set_off[0]
    if first_full not in headings:
        return 0, _first_data_row(grid, body)
    run = [first_full]
    while run[-1] + 1 < len(grid) - 1 and _is_more_heading(grid[run[-1] + 1], body):
        run.append(run[-1] + 1)
    # Group names above the header repeat themselves or leave gaps. Units come below it.
    best = max(run, key=lambda i: len(set(filter(_is_name, grid[i]))))
    return best + 1, run[-1] + 1


def _are_details(rows: TextRows) -> bool:
    """Lines such as `Exported by, Lab 3` have a label and at most one value."""
    return all(sum(map(bool, row)) <= 2 and not is_number(row[0]) for row in rows if row)


def _is_more_heading(row: Sequence[str], body: _Body) -> bool:
    words, numbers = body.words(row)
    wordy = words > 1 or (words == 1 and not all(map(_is_name, row)))
    return not numbers and (wordy or _is_rule(row))


def _is_rule(row: Sequence[str]) -> bool:
    """A row of dashes, which underlines a header or says that its columns have no unit."""
    return any(row) and not "".join(row).strip("-–=:|+ ")


def _is_name(cell: str) -> bool:
    return bool(cell.strip("-=:|+ ")) and not re.fullmatch(r"[(\[].*[)\]]", cell)


def _first_data_row(grid: TextRows, body: _Body) -> int:
    for i, row in enumerate(grid[:_TOP]):
        written = [cell for cell in row if cell]
        lone = len(written) == 1 < body.used and not is_number(written[0])
        comment = bool(written) and written[0].startswith(("# ", "% "))
        short = len(row) < body.fields and not all(map(is_number, written))
        if written and not (lone or comment or short):
            return i
    return 0
