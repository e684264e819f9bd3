"""Delimited text. The first rows settle the layout, and pandas then reads the rest at speed."""

import codecs
import io
import re
from itertools import islice
from typing import Any

from nngui.data.cells import is_missing
from nngui.data.column import Column
from nngui.data.formats.bulk import BulkReader
from nngui.data.formats.grid import Body, Grid, TextRows
from nngui.data.formats.separators import ALIGNED, guess_quote, guess_separator, split_lines
from nngui.data.formats.source import Request, Source
from nngui.data.limits import check_shape
from nngui.data.settings import ENCODINGS
from nngui.errors import InputError, listed

_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(
    r"""\s*(<\?xml|<!doctype|<html|<table|(\[\s*)?\{\s*"[^"]*"\s*:)""", re.IGNORECASE
)
_LIBSVM = re.compile(r"([-+]?[\d.]+( +\d+:[-+]?[\d.]+(e[-+]?\d+)?){3,} *\r?\n){2}")


def open_text(source: Source, encoding: str) -> "io.TextIOWrapper[Any]":
    """A byte that makes no sense spoils one letter, and not the file."""
    stream = source.open()
    if codecs.lookup(encoding).name != "utf-8" or stream.read(3) != codecs.BOM_UTF8:
        stream.seek(0)
    return io.TextIOWrapper(stream, encoding, "replace")


def choose_encoding(request: Request) -> tuple[str, int]:
    """The source's encoding, and its length in bytes."""
    source, size, telling = request.source, 0, b""
    for block in source.blocks(request.progress):
        if not size and b"\0" in block:  # UTF-16, whose lines may end in the middle of a letter.
            telling = block[: min(len(block), 100_000) // 2 * 2]
        elif not block.isascii() and len(telling) < 1_000_000 and b"\0" not in telling[:99]:
            lines = block.splitlines(keepends=True)  # Those of ASCII would drown the evidence.
            telling += b"".join(line for line in lines if not line.isascii())
        size += len(block)
    if chosen := request.settings.encoding:
        try:
            "".encode(chosen)
        except LookupError:
            raise InputError(
                f"There is no encoding called “{chosen}”.", f"Try {listed(ENCODINGS, 20)}."
            ) from None
        return chosen, size
    if not telling or telling.startswith(codecs.BOM_UTF8):
        return "utf-8", size
    return _likeliest_encoding(
        source.name, telling, request.model.encoding if request.model else None
    ), size


def _likeliest_encoding(name: str, content: bytes, usual: str | None) -> str:
    from charset_normalizer import from_bytes

    names = {codecs.lookup(each).name: each for each in (*ENCODINGS, usual or "utf-8")}
    matches = from_bytes(content, cp_isolation=list(names), threshold=100)
    chaos = {
        names[codecs.lookup(each).name]: match.chaos
        for match in matches
        for each in match.could_be_from_charset
    }
    if not chaos:
        raise _not_text(name)
    # Western text is the commonest, and often cannot be told from that of other code pages.
    western = "cp1252" if chaos.get("cp1252", 1) < 0.2 and b"\0" not in content else None
    unicode = "utf-8" if b"\0" not in content else None
    return next(each for each in (unicode, "utf-16", usual, western, *chaos) if each in chaos)


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not a kind of file that nngui reads.", "Save the table as CSV, in UTF-8."
    )


def _refuse_other_formats(name: str, start: str) -> None:
    if len(_BINARY.findall(start)) > 1 + len(start) / 20:
        raise _not_text(name)
    if _MARKUP.match(start):
        raise InputError(
            f"{name} holds JSON, XML or HTML, which nngui does not read.", "Save the table as CSV."
        )
    if _LIBSVM.match(start):
        raise InputError(
            f"{name} has LIBSVM's index:value pairs, which nngui does not read.",
            "Save the table as CSV, with a column for each index.",
        )


def read_text(request: Request) -> Grid:
    name, settings = request.source.name, request.settings
    encoding, size = choose_encoding(request)
    with open_text(request.source, encoding) as stream:
        lines = stream.read(400_000).split("\n")
        lines[-1] += stream.readline(4_000_000)
    lines = [line + "\n" for line in lines[:1000]]
    _refuse_other_formats(name, "".join(lines)[:4096])
    separator = settings.separator or _models_separator(lines, request) or guess_separator(lines)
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
        written = {cell for row in top[body.start :] for cell in row}
        gaps = sorted({"", "?", "NA", "NaN", "nan", *filter(is_missing, written)})
        reader = BulkReader(name, separator, quote, body.decimal, body.width, types, gaps)
        with open_text(request.source, encoding) as stream:
            for _ in islice(split_lines(iter(stream.readline, ""), separator, quote), body.start):
                pass
            return reader.read(stream, size, body.start, on_rows)

    read_as = {"encoding": encoding, "separator": "spaces" if separator == ALIGNED else separator}
    guessed = not settings.encoding and not encoding.startswith("utf")
    note = f"The text is read as {encoding}. If names look garbled, choose another encoding."
    return Grid(name, top, read_columns, read_as, {"encoding": ENCODINGS}, (note,) * guessed)


def _models_separator(lines: list[str], request: Request) -> str | None:
    """That of the model's own file, if it works. A row or two would leave a guess to chance."""
    if not (model := request.model) or not model.separator:
        return None
    commas_taken = request.settings.decimal == "comma" and model.separator == "comma"
    separator = "semicolon" if commas_taken else model.separator
    return (
        separator
        if model.fits(list(split_lines(lines[:5], separator, guess_quote(lines))))
        else None
    )


def _quickest_type(rows: TextRows, j: int) -> str:
    """pandas reads a few texts fastest as categories, and many short ones as bytes."""
    held = [row[j] for row in rows[:400] if j < len(row)]
    if len(set(held)) < len(held) / 5:
        return "category"
    longest = max((len(cell.encode()) for cell in held), default=0)
    return f"S{8 * (longest // 8 + 1)}" if longest < 40 else "object"
