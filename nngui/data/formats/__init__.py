"""Bytes to cells. Each format is a module with `recognises(head)` and `read(request)`.

A format that says which cell is what gives a `Table`. Text and sheets do not, and give a `Grid`.
Files are told apart by their first bytes, never by their extension.
"""

from nngui.data.formats import arff, arrays, idx, sheets
from nngui.data.formats.grid import Grid
from nngui.data.formats.source import Request
from nngui.data.formats.text import read_text
from nngui.data.table import Table

FORMATS = (arrays, sheets, idx, arff)


def read_cells(request: Request) -> Grid | Table:
    """What no format claims is tried as delimited text."""
    head = request.source.head()
    read = next((each.read for each in FORMATS if each.recognises(head)), read_text)
    return read(request)
