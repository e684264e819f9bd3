"""Making sure that a .mat file is well formed. SciPy trusts its tags, and crashes on a bad one."""

import zlib
from collections.abc import Iterator
from typing import Literal

from nngui.data.limits import check_size

_BYTES, _MATRIX, _COMPRESSED = 1, 14, 15
_DATA = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_SPARSE, _PLAIN_CLASSES = 5, range(4, 16)

Order = Literal["little", "big"]
Part = tuple[int, memoryview]
"""Its type, and its bytes."""


def check_structure(name: str, content: bytes, on_disk: int) -> list[str]:
    """Gives the names of the variables."""
    order: Order = "little" if content[126:128] == b"IM" else "big"
    rest, unpacked, names = memoryview(content)[128:], 0, []
    while len(rest):
        kind, size = _two_numbers(rest, order)
        variable, rest = rest[: 8 + size], rest[8 + size :]
        if kind == _COMPRESSED:
            stream, packed, pieces = zlib.decompressobj(), variable[8:].tobytes(), []
            while packed and not stream.eof:
                pieces.append(stream.decompress(packed, 1 << 26))
                packed, unpacked = stream.unconsumed_tail, unpacked + len(pieces[-1])
                check_size(name, unpacked, on_disk)
            variable = memoryview(b"".join([*pieces, stream.flush()]))
        if _two_numbers(variable, order)[0] != _MATRIX:
            raise ValueError("it holds something that is not a variable")
        matrices = list(_matrices(variable[8:], order))
        for parts in matrices:
            _check_matrix(parts, order)
        if (
            len(parts := matrices[0]) > 2 and parts[1][0] != _BYTES
        ):  # MATLAB's objects lack a shape.
            rows, columns = _two_numbers(parts[1][1], order)
            check_size(name, rows * columns, on_disk)
            names.append(parts[2][1].tobytes().decode("latin-1"))
    return names


def _two_numbers(content: memoryview, order: Order) -> tuple[int, int]:
    return int.from_bytes(content[:4], order), int.from_bytes(content[4:8], order)


def _matrices(content: memoryview, order: Order) -> Iterator[list[Part]]:
    """The parts of a matrix, and then those of each matrix inside it.

    The length that a matrix claims is ignored, as SciPy ignores it: Octave gets some wrong.
    """
    parts: list[Part] = []
    while len(content) >= 8:
        (kind, size), start = _two_numbers(content, order), 8
        if kind == _MATRIX:
            yield parts
            parts, content = [], content[8:]
            continue
        end = 8 + size + -size % 8
        if kind >> 16:  # A short part packs its type and length into four bytes.
            kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
        if kind not in _DATA:
            raise ValueError(f"it has data of the unknown type {kind}")
        if start + size > min(end, len(content)):
            raise ValueError("it ends too soon")
        parts.append((kind, content[start : start + size]))
        content = content[end:]
    yield parts


def _check_matrix(parts: list[Part], order: Order) -> None:
    if parts and (flags := int.from_bytes(parts[0][1][:4], order)) & 0xFF in _PLAIN_CLASSES:
        # Flags, shape, name and values; perhaps an imaginary part, or a sparse matrix's indices.
        expected = 4 + bool(flags & 0x800) + 2 * (flags & 0xFF == _SPARSE)
        if len(parts) != expected:
            raise ValueError("a variable lacks one of its parts")
