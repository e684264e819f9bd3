"""File formats. Each is a module with `recognises(head)` and `read(request)`.

Files are told apart by their first bytes, never by their extension.
"""

from nngui.data.formats import arff, arrays, idx, sheets, text
from nngui.data.formats.source import Request, Source
from nngui.data.parsing.layout import Expected
from nngui.data.settings import ReadSettings
from nngui.data.table import Table
from nngui.errors import InputError, Progress, reading, unwatched

FORMATS = (arrays, sheets, idx, arff, text)


def read_table(
    source: Source,
    settings: ReadSettings | None = None,
    expected: Expected | None = None,
    progress: Progress = unwatched,
) -> Table:
    with reading(source.name, "a table"):
        with source.open() as stream:
            head = stream.read(65536)
        if not head.strip():
            raise InputError(f"{source.name} is empty.")
        reader = next(each for each in FORMATS if each.recognises(head))
        return reader.read(Request(source, settings or ReadSettings(), expected, progress))
