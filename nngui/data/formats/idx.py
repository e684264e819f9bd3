"""MNIST's pair of IDX files, one of images and one of labels. Either leads to the other."""

import re
from dataclasses import replace
from math import prod
from pathlib import Path

import numpy as np

from nngui.data.column import Array, Column
from nngui.data.formats.source import Request, Source
from nngui.data.limits import check_shape
from nngui.data.table import Picture, Table, table_of
from nngui.errors import InputError, reading

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def recognises(head: bytes) -> bool:
    return len(head) >= 8 and head[:2] == b"\0\0" and head[2] in _TYPES and head[3] in (1, 3)


def read(request: Request) -> Table:
    source = request.source
    first = _array(source)
    wanted = "labels" if first.ndim == 3 else "images"
    partner = _partner(source, wanted)
    if partner is None and (wanted == "images" or request.model is None):
        raise InputError(
            f"The {wanted} that go with {source.name} are not beside it.",
            "Put both files in one folder, with names that differ only in “images” and “labels”.",
        )
    second = _array(partner) if partner else None
    images, labels = (first, second) if wanted == "labels" else (second, first)
    assert images is not None
    if images.ndim != 3 or (labels is not None and labels.shape != images.shape[:1]):
        raise InputError(f"{source.name} and its partner do not hold one label for each image.")
    pixels = (
        replace(each, name=f"pixel {i}") for i, each in enumerate(table_of(images).columns, 1)
    )
    targets = () if labels is None else (Column("label", labels),)
    names = tuple(each.name for each in targets)
    return Table(
        source.name,
        (*pixels, *targets),
        False,
        targets=names,
        picture=Picture(*images.shape[1:]),
        files=partner.files if partner else (),
    )


def _array(source: Source) -> Array:
    with reading(source.name, "an IDX file"), source.open() as stream:
        magic = stream.read(4)
        shape = np.frombuffer(stream.read(4 * magic[3]), ">u4").tolist()
        check_shape(source.name, shape[0], prod(shape[1:]))
        dtype = np.dtype(_TYPES[magic[2]])
        content = source.read()[4 + 4 * len(shape) :]
        if len(content) != prod(shape) * dtype.itemsize or not content:
            raise ValueError(f"its header promises {' × '.join(map(str, shape))} values")
        return np.frombuffer(content, dtype).reshape(shape).astype(dtype.newbyteorder("="))


def _partner(source: Source, wanted: str) -> Source | None:
    def stem(path: Path) -> str:
        return re.sub(r"images|labels|idx\d|\.gz$|[-_.]", "", path.name.lower())

    path = source.content
    if not isinstance(path, Path):
        return None
    beside = (each for each in sorted(path.parent.iterdir()) if each.is_file() and each != path)
    found = next(
        (each for each in beside if wanted in each.name.lower() and stem(each) == stem(path)), None
    )
    return Source.of(found) if found else None
