"""Named arrays from a .npz or .mat file. Sizes are checked first, and nothing is unpickled."""

import io
import struct
import warnings
import zipfile
from math import prod
from typing import IO, Any

import numpy as np

from nngui.data.column import Array
from nngui.data.formats.mat_structure import check_structure
from nngui.data.formats.source import Source
from nngui.data.limits import MAX_BYTES, check_size
from nngui.errors import InputError


def is_npz(head: bytes) -> bool:
    name_length = int.from_bytes(head[26:28], "little")
    return head.startswith(b"PK") and head[30 : 30 + name_length].endswith(b".npy")


def is_npy(head: bytes) -> bool:
    return head.startswith(b"\x93NUMPY")


def is_mat(head: bytes) -> bool:
    unreadable = head.startswith((b"# Created by Octave", b"Octave-1-", b"\x89HDF"))
    return unreadable or _mat_version(head) is not None


def _mat_version(head: bytes) -> int | None:
    """4, 5 (which MATLAB 6 and 7 write too) or 7 (for 7.3). Only the bytes tell, not the title."""
    marks = {b"\0\1IM": 5, b"\1\0MI": 5, b"\0\2IM": 7, b"\2\0MI": 7}
    if head[124:128] in marks:
        return marks[head[124:128]]
    # Version 4 starts with its first matrix: type, rows, columns, complex or not, and name.
    for order, machine in (("<", 0), (">", 1)):
        kind, rows, columns, imaginary, length = struct.unpack(f"{order}5I", head[:20].ljust(20))
        known = kind // 100 == 10 * machine and kind % 100 < 53 and kind % 10 < 3
        if known and imaginary < 2 and 1 < length < 65 and rows * columns < 2**31:
            return 4
    return None


def variable_names(source: Source) -> list[str]:
    """What a .npz or .mat holds. Other files hold no variables."""
    with source.open() as stream:
        head = stream.read(1024)
        stream.seek(0)
        if is_npz(head):
            with zipfile.ZipFile(stream) as archive:
                return [name.removesuffix(".npy") for name in archive.namelist()]
    if _mat_version(head) == 5:
        return check_structure(source.name, source.read(), source.size)
    return list(read_variables(source)) if _mat_version(head) == 4 else []


def read_variables(source: Source, most_bytes: int = MAX_BYTES) -> dict[str, Array]:
    """`most_bytes` is the limit on what a .npz holds."""
    with source.open() as stream:
        head = stream.read(1024)
    if is_mat(head):
        return _read_mat(source, head)
    if head.startswith(b"PK"):
        return _read_npz(source, most_bytes)
    if is_npy(head):
        content = source.read()
        return {"array": _read_npy(source.name, io.BytesIO(content), len(content))}
    raise InputError(f"{source.name} is not a .npz or .mat file.")


def check_archive(source: Source, archive: zipfile.ZipFile, most_bytes: int = MAX_BYTES) -> None:
    unpacked = sum(each.file_size for each in archive.infolist())
    check_size(source.name, unpacked, source.size, most_bytes)


def _read_npz(source: Source, most_bytes: int) -> dict[str, Array]:
    arrays = {}
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        check_archive(source, archive, most_bytes)
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as content:
                arrays[name] = _read_npy(f"“{name}” in {source.name}", content, member.file_size)
    return arrays


def _read_npy(name: str, stream: IO[bytes], size: int) -> Array:
    npy = np.lib.format
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise InputError(
            f"{name} is pickled, and could run code if opened.",
            "Save it as an array of numbers or of text.",
        )
    if prod(shape) * max(1, dtype.itemsize) > size:
        raise ValueError(f"it claims the shape {shape}, more than it holds")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)


def _read_mat(source: Source, head: bytes) -> dict[str, Array]:
    if (version := _mat_version(head)) not in (4, 5):
        raise InputError(
            f"{source.name} is in Octave's own format or MATLAB's v7.3, which nngui does not read.",
            "Save it again with: save -v7",
        )
    from scipy.io import loadmat

    stream: Any = io.BytesIO(content := source.read())
    if version == 5:
        check_structure(source.name, content, source.size)
    with warnings.catch_warnings(action="ignore"):
        everything: dict[str, Any] = loadmat(stream)
    # MATLAB's own objects, such as strings and tables, come as arrays of other types.
    loaded = {
        name: value
        for name, value in everything.items()
        if not name.startswith("__") and (type(value) is np.ndarray or hasattr(value, "toarray"))
    }
    dense = {name: _dense(source, value) for name, value in _without_structs(loaded).items()}
    return {name: value for name, value in dense.items() if type(value) is np.ndarray}


def _without_structs(variables: dict[str, Any]) -> dict[str, Any]:
    """Each field becomes a variable. In a struct array, it has a cell for each record."""
    flat: dict[str, Any] = {}
    for name, value in variables.items():
        if type(value) is np.ndarray and (fields := value.dtype.names) and value.size:
            inner = {f: value[f].item() if value.size == 1 else value[f].ravel() for f in fields}
            prefix = f"{name}_" if len(variables) > 1 else ""
            flat |= {prefix + field: each for field, each in _without_structs(inner).items()}
        else:
            flat[name] = value
    return flat


def _dense(source: Source, value: Any) -> Any:
    if not hasattr(value, "toarray"):
        return value
    check_size(source.name, prod(value.shape), source.size)
    sparse = value.tocsc()
    sparse.check_format(full_check=True)
    return sparse.toarray()
