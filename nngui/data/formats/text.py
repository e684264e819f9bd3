"""Delimited text. The first rows settle the layout, and pandas then reads the rest at speed."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from nngui.data import cells
from nngui.data.column import Column
from nngui.data.formats.bulk import BulkReader, runs_over
from nngui.data.formats.separators import ALIGNED, guess_quote, guess_separator, split
from nngui.data.formats.source import Request
from nngui.data.limits import check_shape
from nngui.data.parsing.assembling import assemble
from nngui.data.parsing.decimals import choose_decimal
from nngui.data.parsing.layout import Grid, Layout, find_layout
from nngui.data.table import Table
from nngui.errors import InputError, listed

# In order of preference, since nearly any bytes make some sense as Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(
    r"""\s*(<\?xml|<!doctype|<html|<table|(\[\s*)?\{\s*"[^"]*"\s*:)""", re.IGNORECASE
)
_LIBSVM = re.compile(r"([-+]?[\d.]+( +\d+:[-+]?[\d.]+(e[-+]?\d+)?){3,} *\r?\n){2}")
_PLAIN = re.compile(r"[-+]?(?=[.,]?\d)(?!0\d)\d{0,15}([.,]\d*)?([eE][-+]?\d+)?")


def recognises(head: bytes) -> bool:
    """What no other format claims is tried as text."""
    return True


def open_text(request: Request) -> tuple[io.TextIOWrapper[Any], int]:
    """The source as a stream of text, and its length in bytes."""
    from charset_normalizer import from_bytes

    source, size, plain, sample = request.source, 0, True, b""
    for block in source.blocks(request.progress):
        size, plain, sample = size + len(block), plain and block.isascii(), sample or block[:65536]
    sample = sample if plain else source.read()  # A large file of ASCII need not be in memory.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None or len(_BINARY.findall(start := str(match)[:4096])) > 1 + len(start) / 20:
        raise InputError(
            f"{request.source.name} is not a kind of file that nngui reads.",
            "Save the table as CSV, in UTF-8.",
        )
    if _MARKUP.match(start):
        raise InputError(
            f"{request.source.name} holds JSON, XML or HTML, which nngui does not read.",
            "Save the table as CSV.",
        )
    if _LIBSVM.match(start):
        raise InputError(
            f"{request.source.name} has LIBSVM's index:value pairs, which nngui does not read.",
            "Save the table as CSV, with a column for each index.",
        )
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(request.source.open(), encoding), size


def read(request: Request) -> Table:
    name, settings, expected = request.source.name, request.settings, request.expected
    stream, size = open_text(request)
    with stream:
        lines = stream.read(400_000).split("\n")
        lines[-1] += stream.readline(4_000_000)
        lines = [line + "\n" for line in lines[:1000]]
        separator = settings.separator or guess_separator(lines)
        if separator == "spaces":
            separator = guess_separator(lines, among=("spaces", ALIGNED))
        shown = "spaces" if separator == ALIGNED else separator
        quote = guess_quote(lines)
        grid = list(split(lines, separator, quote))
        check_shape(name, len(grid), max(map(len, grid)))
        layout = find_layout(grid, settings.header, expected)
        body = [row for row in grid[layout.start :] if any(cell.strip() for cell in row)]
        if not body:
            raise InputError(f"{name} has no rows of data.")
        width = max(len(layout.names), *map(len, body))
        some = body[: max(20, 8000 // width)]
        samples = [[row[j].strip() for row in some if j < len(row)] for j in range(width)]
        decimal = settings.decimal or choose_decimal(samples, shown, expected)

        stream.seek(0)
        for _ in islice(split(iter(stream.readline, ""), separator, quote), layout.start):
            pass

        def on_rows(rows: int) -> None:
            check_shape(name, rows, width)
            request.progress(stream.buffer.tell() / size)

        reader = BulkReader(
            name, separator, quote, decimal, width, _text_columns(request, layout, samples)
        )
        columns = reader.read(stream, layout.start, on_rows)

    layout = _check_row_lengths(name, layout, grid, columns)
    read_as = {
        "separator": shown,
        "header": layout.header,
        "decimal": decimal,
    }
    return replace(assemble(name, layout, columns, expected), read_as=read_as)


def _text_columns(request: Request, layout: Layout, samples: Grid) -> dict[int, str]:
    """The columns that pandas must not turn into numbers: words, and codes such as 007."""
    found = set()
    for j, sample in enumerate(samples):
        known = [cell for cell in set(sample) if not cells.is_missing(cell)]
        plain = sum(_PLAIN.fullmatch(cell) is not None for cell in known)
        padded = any(cell[0] == "0" and cell[1:].isdecimal() for cell in known)
        # With no number beside them, None and NA may be categories.
        if plain < 0.9 * len(known) or padded or (any(sample) and not known):
            found.add(j)
    if request.expected and request.expected.named:
        numeric = {cells.name_key(name) for name in request.expected.numeric}
        found |= {j for j, name in enumerate(layout.names) if cells.name_key(name) not in numeric}
    return {
        j: "category" if len(set(samples[j])) < len(samples[j]) / 5 else "object" for j in found
    }


def _check_row_lengths(name: str, layout: Layout, grid: Grid, columns: Sequence[Column]) -> Layout:
    """Refuse a row that runs over, whose cells would be in the wrong columns. Note short ones."""
    lengths = {i + 1: len(row) for i, row in enumerate(grid) if i >= layout.start and len(row) > 1}
    usual = sorted(lengths.values())[(len(lengths) - 1) // 2] if lengths else 1
    for column in columns[max(usual, len(layout.names)) :]:
        if len(over := np.flatnonzero(~column.blank)):
            raise runs_over(name, layout.start + int(over[0]) + 1)
    short = [
        line
        for line, length in lengths.items()
        if length < usual and any(grid[line - 1]) and not columns[length].blank.all()
    ]
    # A download that broke off shows in the last row, which may be far beyond the grid.
    last, gaps = layout.start + len(columns[0]), columns[min(usual, len(columns)) - 1].blank
    if last > len(grid) and gaps[-1] and not gaps[:-1].any() and not columns[0].blank[-1]:
        short.append(last)
    if not short:
        return layout
    note = f"Row {listed(short)} has too few cells; the last ones count as missing."
    return replace(layout, notes=(*layout.notes, note))
