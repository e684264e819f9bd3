"""The one way that nngui writes a file: afterwards there is the old file or the new one, whole."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nngui.errors import InputError
from nngui.files.drafts import drafting

_REMEDIES = {
    errno.ENOSPC: "Free some space, or save to another disk.",
    errno.ENOENT: "Choose a folder that exists.",
}


def _cannot_write(path: Path, code: int | None, cause: str | None = None) -> InputError:
    return InputError(
        f"Cannot write {path}: {cause or os.strerror(code or errno.EIO)}. Nothing was changed.",
        _REMEDIES.get(code or 0, "Choose another folder or name."),
    )


def check_writable(path: Path) -> None:
    """Refuse at once what is sure to fail, before work is done that would then be lost."""
    path = path.resolve()
    if path.is_dir():
        raise _cannot_write(path, errno.EISDIR)
    if not path.parent.is_dir():
        raise _cannot_write(path, errno.ENOENT)
    if not os.access(path.parent, os.W_OK):
        raise _cannot_write(path, errno.EACCES, "the folder is read-only")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise _cannot_write(path, errno.EACCES, "it is read-only, or not an ordinary file")


def check_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that would replace an input, by whatever name or link it is reached."""
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is an input, and would be overwritten.", "Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` once it is safely on the disk."""
    check_writable(path)
    try:
        with drafting(path.resolve()) as stream:
            yield stream
    except OSError as error:
        raise _cannot_write(path, error.errno, error.strerror) from error


def save_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as stream:
        stream.write(text.encode(encoding))
