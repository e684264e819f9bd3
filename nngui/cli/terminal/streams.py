"""Standard output and standard error, which may have no reader.

`head` leaves once it has seen enough, and a terminal can be closed. What a command does, and its
exit status, must not depend on that. So all printing goes through here, where it is dropped.
"""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from nngui.errors import InputError

# A closed pipe is EINVAL on Windows, and a closed terminal is EIO, or ENXIO on macOS.
_NO_READER = {errno.EPIPE, errno.EINVAL, errno.EIO, errno.ENXIO, errno.EBADF, errno.ECONNRESET}


def say(*lines: object) -> None:
    """Print results, a line each, on standard output."""
    with standard_output() as stream:
        print(*lines, sep="\n", file=stream)


def warn(*lines: object, end: str = "\n") -> None:
    """Print on standard error. If even that fails, there is nobody left to tell."""
    if sys.stderr is not None:
        try:
            print(*lines, sep="\n", end=end, file=sys.stderr, flush=True)
        except OSError:
            _discard_the_rest(sys.stderr)


@contextmanager
def standard_output() -> Iterator[TextIO]:
    """The block ends quietly as soon as the reader has left. A full disk is an error."""
    stream = sys.stdout or io.StringIO()  # It is None if it was closed from the start.
    try:
        yield stream
        stream.flush()
    except OSError as error:
        reader_left = error.errno in _NO_READER and not _is_a_file(stream)
        _discard_the_rest(stream)
        if not reader_left:
            raise InputError(
                f"Cannot write to standard output: {error.strerror or error}.",
                "Send it somewhere else.",
            ) from error


@contextmanager
def standard_streams() -> Iterator[None]:
    """For the length of a command: both are UTF-8, and nothing is left in them to fail at exit."""
    streams = [each for each in (sys.stdout, sys.stderr) if each is not None]
    for stream in streams:
        if isinstance(stream, io.TextIOWrapper):
            with suppress(OSError):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        for stream in streams:  # argparse and warnings print by themselves.
            try:
                stream.flush()
            except OSError:
                _discard_the_rest(stream)


def _is_a_file(stream: TextIO) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:
        return False


def _discard_the_rest(stream: TextIO) -> None:
    """Python would otherwise try again as it exits, and change the exit status to 120."""
    with suppress(OSError):
        descriptor = stream.fileno()
        nowhere = os.open(os.devnull, os.O_WRONLY)
        if nowhere != descriptor:
            os.dup2(nowhere, descriptor)
            os.close(nowhere)
