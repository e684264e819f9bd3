"""Which character separates the cells of a text file, and which quotes them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from nngui.data.cells import is_number
from nngui.data.settings import SEPARATORS

# Columns aligned with spaces can hold single spaces too, if the gaps between them are wider.
ALIGNED = "aligned"
_GAP = re.compile(r" *\t\s*| {2,}")
_OTHER_SEPARATOR = re.compile(r"[,;|\t]|\d\.? +[-\d.]+ |\S {2,}\S|^\d+ -?\d+$")
_SINGLE_QUOTED = re.compile(r"(^|[,;|\t]) *'[^']*' *($|[,;|\t])")


def guess_quote(lines: list[str]) -> str:
    """Apostrophes quote only if they enclose whole cells, and are used for nothing else."""
    with_one = [line.strip() for line in lines if "'" in line]
    enclose = all(_SINGLE_QUOTED.search(line) and line.count("'") % 2 == 0 for line in with_one)
    return "'" if with_one and enclose and not any('"' in line for line in lines) else '"'


def widen(line: str) -> str:
    """An aligned line, with a tab for each gap."""
    return _GAP.sub("\t", line.replace("\xa0", " ").strip()) + "\n"


def split_lines(lines: Iterable[str], separator: str, quote: str) -> Iterator[list[str]]:
    if separator == ALIGNED:
        lines, separator = map(widen, lines), "tab"
    elif separator == "spaces":
        lines = (re.sub("[\t\xa0]", " ", line).strip() + "\n" for line in lines)
    return csv.reader(
        lines, delimiter=SEPARATORS[separator], quotechar=quote, skipinitialspace=True
    )


def guess_separator(lines: list[str], among: Iterable[str] = (*SEPARATORS, ALIGNED)) -> str:
    """The separator that gives rows of one length, with no other separator left in the cells."""
    for name, character in SEPARATORS.items():
        if lines[0].strip('"\n') == f"sep={character}":  # Excel's own hint.
            return name
    sample = [line for line in lines[:100] if line.strip()]
    scores = {name: _score(sample, name) for name in among}
    best = max(scores, key=lambda name: scores[name])
    return best if scores[best] > 0.4 or "comma" not in scores else "comma"


def _score(lines: list[str], separator: str) -> float:
    try:
        rows = list(split_lines(lines, separator, guess_quote(lines)))
    except csv.Error:
        return 0
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    if not lengths:
        return 0
    width, agreeing = lengths.most_common(1)[0]
    held = [cell.strip() for row in rows[-12:] if len(row) == width for cell in row[:50]]
    unsplit = sum(bool(_OTHER_SEPARATOR.search(cell)) and not is_number(cell) for cell in held)
    return agreeing / len(rows) - 0.6 * unsplit / max(1, len(held))
