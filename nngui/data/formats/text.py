"""Delimited text. The first rows settle the layout, and pandas then reads the rest at speed."""

import io
import re
from itertools import islice
from typing import Any

from nngui.data.column import Column
from nngui.data.formats.bulk import BulkReader
from nngui.data.formats.grid import Body, Grid, TextRows
from nngui.data.formats.separators import ALIGNED, guess_quote, guess_separator, split_lines
from nngui.data.formats.source import Request, Source
from nngui.data.limits import check_shape
from nngui.errors import InputError

# In order of preference, since nearly any bytes make some sense as Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(
    r"""\s*(<\?xml|<!doctype|<html|<table|(\[\s*)?\{\s*"[^"]*"\s*:)""", re.IGNORECASE
)
_LIBSVM = re.compile(r"([-+]?[\d.]+( +\d+:[-+]?[\d.]+(e[-+]?\d+)?){3,} *\r?\n){2}")


def open_text(source: Source, encoding: str) -> "io.TextIOWrapper[Any]":
    return io.TextIOWrapper(source.open(), encoding)


def choose_encoding(request: Request) -> tuple[str, int]:
    """The source's encoding, and its length in bytes."""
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
    return encoding, size


def read_text(request: Request) -> Grid:
    name, settings = request.source.name, request.settings
    encoding, size = choose_encoding(request)
    with open_text(request.source, encoding) as stream:
        lines = stream.read(400_000).split("\n")
        lines[-1] += stream.readline(4_000_000)
    lines = [line + "\n" for line in lines[:1000]]
    separator = settings.separator or guess_separator(lines)
    if separator == "spaces":
        separator = guess_separator(lines, among=("spaces", ALIGNED))
    quote = guess_quote(lines)
    top = list(split_lines(lines, separator, quote))
    check_shape(name, len(top), max(map(len, top)))

    def read_columns(body: Body) -> list[Column]:
        def on_rows(rows: int) -> None:
            check_shape(name, rows, body.width)
            request.progress(stream.buffer.tell() / size)

        types = {j: _quickest_type(top[body.start :], j) for j in body.as_written}
        reader = BulkReader(name, separator, quote, body.decimal, body.width, types)
        with open_text(request.source, encoding) as stream:
            for _ in islice(split_lines(iter(stream.readline, ""), separator, quote), body.start):
                pass
            return reader.read(stream, body.start, on_rows)

    return Grid(
        name, top, read_columns, {"separator": "spaces" if separator == ALIGNED else separator}
    )


def _quickest_type(rows: TextRows, j: int) -> str:
    """pandas reads a column of a few texts fastest as categories."""
    held = [row[j] for row in rows[:400] if j < len(row)]
    return "category" if len(set(held)) < len(held) / 5 else "object"
