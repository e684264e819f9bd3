"""The rows of a text file as columns: pandas parses it in blocks, on several cores."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO, Any

import numpy as np

from nngui.data.column import Array, Column
from nngui.data.formats.growing import GrowingColumn
from nngui.data.formats.separators import ALIGNED, widen
from nngui.data.parallel import WORKERS
from nngui.data.settings import SEPARATORS
from nngui.errors import InputError

_BLOCK = 8_000_000
"""Characters at a time, and more for a wide table, since each column of a block has its price."""

Piece = tuple[Array, Array | None]
"""One block's part of a column: its numbers or bytes, or codes and the texts that they mean."""


def runs_over(name: str, line: int) -> InputError:
    return InputError(
        f"Row {line} of {name} has more cells than the table has columns.",
        "Put quotation marks around any cell that holds the separator.",
    )


@dataclass(frozen=True)
class BulkReader:
    name: str
    separator: str
    quote: str
    decimal: str
    width: int
    as_text: Mapping[int, str]
    """The columns not to be read as numbers, with the pandas type that is quickest for each."""
    gaps: Sequence[str] = ("", "?")
    """The usual ways to write no number. Others work too, but slow their block down."""

    def read(
        self, stream: IO[str], length: int, skipped: int, on_rows: Callable[[int], None]
    ) -> list[Column]:
        """From where `stream` stands, which is after `skipped` rows. `length` is about its own."""
        size = min(_BLOCK + _BLOCK // 1000 * self.width, 20_000_000)
        columns = [GrowingColumn(pieces=1 + length // size) for _ in range(self.width)]
        pending: deque[Future[list[Piece]]] = deque()
        blocks = _blocks(stream, size, self.quote)
        with ThreadPoolExecutor(WORKERS) as pool:
            while (block := next(blocks, None)) or pending:
                if block:
                    pending.append(pool.submit(self._parse, block))
                if not block or len(pending) > WORKERS:
                    pieces = self._result(pending.popleft(), skipped + columns[0].rows)
                    for column, piece in zip(columns, pieces, strict=True):
                        column.add(*piece)
                    on_rows(columns[0].rows)
        return [each.column() for each in columns]

    def _parse(self, block: str) -> list[Piece]:
        try:
            return self._parse_strictly(block)
        except ValueError:  # A row may be too long only by separators that trail it.
            mark = re.escape(SEPARATORS.get(self.separator, " "))
            return self._parse_strictly(re.sub(f"(?m){mark}+$", "", block))

    def _parse_strictly(self, block: str) -> list[Piece]:
        import pandas as pd

        original, separator = block, self.separator
        if separator == ALIGNED:
            block, separator = "".join(map(widen, io.StringIO(block))), "tab"
        elif separator == "spaces":
            block = block.replace("\xa0", " ")
        empty: Any = list(self.gaps)
        if self.as_text:
            empty = {j: [""] if j in self.as_text else empty for j in range(self.width)}
        mark = SEPARATORS[separator]
        # Numbers and labels may start with a space anyway. Only a quotation mark may not.
        padded = " " in block and (self.quote in block or f"{mark} " in block[:10_000])
        # A first row of the full width makes pandas pad short rows and refuse long ones. A word
        # in it keeps pandas from reading a category such as 01 as a number.
        first = mark.join("x" if j in self.as_text else "0" for j in range(self.width))
        frame = pd.read_csv(
            _Feed(f"{first}\n", block),
            sep=r"\s+" if separator == "spaces" else mark,
            quotechar=self.quote,
            header=None,
            dtype=dict(self.as_text) or None,
            decimal="," if self.decimal == "comma" else ".",
            keep_default_na=False,
            na_values=empty,
            skipinitialspace=padded,  # Without it, pandas is a fifth quicker.
            skip_blank_lines=False,
            low_memory=False,
        )
        pieces = [_piece(series.array[1:]) for _, series in frame.items()]
        if any(_may_be_cut(content) for content, _ in pieces):
            return replace(self, as_text=dict.fromkeys(self.as_text, "object"))._parse(original)
        return pieces

    def _result(self, parsing: "Future[list[Piece]]", rows_before: int) -> list[Piece]:
        try:
            return parsing.result()
        except ValueError as error:
            if found := re.search(r"in line (\d+)", str(error)):
                raise runs_over(self.name, rows_before + int(found[1]) - 1) from error
            if found := re.search(r"inside string starting at row (\d+)", str(error)):
                raise InputError(
                    f"Row {rows_before + int(found[1])} of {self.name} opens a quotation mark "
                    "that never closes.",
                    "Close or remove it.",
                ) from error
            raise


class _Feed(io.StringIO):
    """Text for pandas to read, without the copies that a real stream would make of all of it."""

    def __init__(self, first: str, rest: str) -> None:
        super().__init__()
        step = 1 << 18
        self._slices = chain([first], (rest[at : at + step] for at in range(0, len(rest), step)))

    def read(self, size: int | None = -1) -> str:
        return next(self._slices, "")


def _blocks(stream: IO[str], size: int, quote: str) -> Iterator[str]:
    """Whole rows. An odd number of quotation marks means that a cell goes on in the next line."""
    while block := stream.read(size):
        lines = [block, stream.readline()]
        quotes = (
            block.count(quote) + lines[1].count(quote) if quote in block or quote in lines[1] else 0
        )
        while quotes % 2 and lines[-1] and len(lines) < 10_000:
            lines.append(stream.readline())
            quotes += lines[-1].count(quote)
        yield "".join(lines)


def _piece(cells: Any) -> Piece:
    if cells.dtype.name == "category":
        codes, texts = cells.factorize()
        return codes.astype(np.int32), np.asarray(texts, object)
    if cells.dtype.kind == "S":
        return np.asarray(cells), None
    if cells.dtype.kind not in "iuf":
        texts = np.asarray(cells, object)
        present = ~np.asarray(cells.isna())
        return np.where(present, present.cumsum() - 1, -1), texts[present]
    numbers = cells.to_numpy()
    # Pixels, the usual content of a wide file, need one byte each rather than eight.
    small = numbers.dtype.kind == "i" and numbers.view(np.uint64).max(initial=0) < 256
    return numbers.astype(np.uint8) if small else numbers, None


def _may_be_cut(content: Array) -> bool:
    """Whether some text fills the fixed width that it was read into."""
    width = content.itemsize
    return content.dtype.kind == "S" and bool(content.view(np.uint8)[width - 1 :: width].any())
