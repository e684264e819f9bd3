"""One running Octave, which is sent a line for each call and prints what came of it.

It is started by the child process, so the supervisor ends it along with that.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from nngui.core.arrays import Array
from nngui.errors import InputError

_OPTIONS = ("--norc", "--quiet", "--no-history", "--no-window-system", "--no-line-editing")
_SETUP = 'warning("off", "all"); crash_dumps_octave_core(false); more off;'
_MARK = "@nngui "
_UNPARSED = re.compile(r"near line (\d+)[^\t]*? file ([^\t]+\.m)")


class OctaveError(Exception):
    """An error in Octave, with the file name and line of each call that led to it, last first."""

    def __init__(self, message: str, frames: list[tuple[str, int]]) -> None:
        super().__init__(message)
        self.frames = frames


class Octave:
    """Calls the functions whose files are in `folder`."""

    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self._commands, self._replies, self._folder = process.stdin, process.stdout, folder
        self.run(_SETUP)

    def run(self, command: str) -> None:
        with suppress(OSError):  # If Octave has ended, the lack of a reply says so.
            self._commands.write(f"{command}\n")
            self._commands.flush()

    def define(self, name: str, text: str) -> None:
        """Give Octave a function's file, in the place of any that it has by that name."""
        (self._folder / f"{name}.m").write_text(text, "utf-8")

    def forget(self, name: str) -> None:
        """Have it read a function's file again."""
        self.run(f"clear -f {name}; rehash;")

    def call(self, name: str, *arguments: ArrayLike) -> list[Array]:
        """All that the function returns, as matrices. What it prints is printed here."""
        self.run(f"nngui_call({', '.join([repr(name), *map(_literal, arguments)])});")
        values, frames, error = [], [], None
        for kind, rest in self._reply():
            if kind == "value":
                rows, *numbers = rest.split()
                values.append(np.array(numbers, float).reshape(int(rows), -1, order="F"))
            elif kind == "frame":
                line, _, file = rest.partition(" ")
                frames.append((Path(file).name, int(line)))
            else:
                error = rest
        if error is None:
            return values
        if unparsed := _UNPARSED.search(error):  # A file that does not parse is in no frame.
            frames.insert(0, (Path(unparsed[2]).name, int(unparsed[1])))
            reasons = [each.strip() for each in error.split("\t")[1:] if each.strip()]
            error = reasons[0] if reasons else error[: unparsed.start()]
        raise OctaveError(" ".join(error.split()), frames)

    def _reply(self) -> Iterator[tuple[str, str]]:
        while line := self._replies.readline():
            if line.startswith(_MARK):
                kind, _, rest = line.removeprefix(_MARK).rstrip("\n").partition(" ")
                if kind == "done":
                    return
                yield kind, rest
            elif line.strip():
                print(line, end="")
        raise InputError(
            "Octave ended before the code returned a gradient.",
            "See whether Octave starts by itself, and whether the code runs there.",
        )


@contextmanager
def running(program: str, folder: Path) -> Iterator[Octave]:
    """Octave at work in `folder`, which is where it leaves whatever it writes."""
    shutil.copy(Path(__file__).with_name("nngui_call.m"), folder)
    try:
        process = subprocess.Popen(
            [program, *_OPTIONS],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise InputError(
            f"Cannot start {program}: {error.strerror}.", "Install Octave again."
        ) from error
    try:
        yield Octave(process, folder)
    finally:
        process.kill()
        process.wait()


def _literal(value: ArrayLike) -> str:
    """A number or a matrix as Octave code. A vector becomes a column, as in the course."""
    matrix = np.atleast_1d(np.asarray(value, float))
    rows = matrix.reshape(len(matrix), -1).tolist()
    return f"[{';'.join(','.join(map(repr, row)) for row in rows)}]"
