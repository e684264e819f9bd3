"""Temporary files that do not outlive their writer for good, however it ends.

On Linux a draft has no name until it is complete, so it vanishes with its process. Elsewhere it
has one. Its writer then holds a lock on it, which the system lets go when the process dies, and
the next writer in that folder removes every draft that nobody holds.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time
from typing import BinaryIO
from uuid import uuid4

if sys.platform != "win32":
    import fcntl

_DRAFT_NAME = re.compile(r"\.nngui-(?P<locking>draft-)?[0-9a-f]{12}\.tmp")
"""Version 0.1.0 left out `draft-`, and took no lock."""
_FORSAKEN_AFTER = 600
"""Seconds without a write, for a draft of which no lock can tell whether its writer lives."""
_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def drafting(target: Path) -> Iterator[BinaryIO]:
    """A stream to a draft beside `target`, which takes its place unless the block raises."""
    remove_dead_drafts(target.parent)
    name = target.with_name(f".nngui-draft-{uuid4().hex[:12]}.tmp")
    try:
        if unnamed := _open_unnamed(target.parent):
            with unnamed:
                _claim(unnamed, _OPEN_FILES / str(unnamed.fileno()), target)
                yield unnamed
                _sync(unnamed)
                if _give_name(unnamed, name):
                    _move(unnamed, name, target)
                else:
                    unnamed.seek(0)
                    with _named_draft(name, target) as copy:
                        shutil.copyfileobj(unnamed, copy)
        else:
            with _named_draft(name, target) as stream:
                yield stream
    finally:
        with suppress(OSError):
            name.unlink()


@contextmanager
def _named_draft(name: Path, target: Path) -> Iterator[BinaryIO]:
    with name.open("xb") as stream:
        _claim(stream, name, target)
        yield stream
        _sync(stream)
        _move(stream, name, target)


def _open_unnamed(folder: Path) -> BinaryIO | None:
    """None where the system or the disk has no files without a name."""
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "r+b")
    return None


def _give_name(unnamed: BinaryIO, name: Path) -> bool:
    """False where links are not allowed."""
    try:  # Only with a `src_dir_fd`, unused otherwise, does Python follow the link to the file.
        os.link(_OPEN_FILES / str(unnamed.fileno()), name, src_dir_fd=unnamed.fileno())
    except OSError:
        return False
    return True


def _claim(stream: BinaryIO, draft: Path, target: Path) -> None:
    """Before its first byte, a draft is locked, and made as private as the file it replaces."""
    if sys.platform != "win32":  # Windows needs no lock, since it never removes an open file.
        with suppress(OSError):  # Some network disks have no locks.
            fcntl.flock(stream, fcntl.LOCK_EX)
    if target.exists():
        shutil.copymode(target, draft)


def _sync(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())


def _move(stream: BinaryIO, name: Path, target: Path) -> None:
    """While it is still open and locked, if the system allows. Windows does not."""
    try:
        name.replace(target)
    except OSError:
        os.utime(name)  # Once it is closed, only its age protects it.
        stream.close()
        name.replace(target)


def remove_dead_drafts(folder: Path) -> None:
    """Remove what killed writers have left. Failing to is no reason not to save."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if named := _DRAFT_NAME.fullmatch(entry.name):
                with suppress(OSError):
                    draft = Path(entry.path)
                    if entry.is_file(follow_symlinks=False) and _is_dead(draft, named["locking"]):
                        draft.unlink()


def _is_dead(draft: Path, locking: str | None) -> bool:
    status = draft.stat()
    forsaken = time() - status.st_mtime > _FORSAKEN_AFTER
    if sys.platform == "win32":
        return forsaken
    with draft.open("rb") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            return forsaken
    # The writer of an empty draft may be just about to lock it.
    return forsaken or bool(locking and status.st_size)
