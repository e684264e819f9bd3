"""Running a program that cannot outlive nngui. This is nngui's end, and `supervisor` the other."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from nngui.checking.code import supervisor

_SECONDS_TO_CLEAR_UP = 10


@dataclass(frozen=True)
class Supervised:
    """One program, and a private folder for the files that go to it and come back."""

    folder: Path
    _supervisor: subprocess.Popen[bytes]
    _lifeline: IO[bytes]

    def start(self, command: Sequence[str]) -> None:
        """It works in an empty folder, so that it cannot overwrite the user's files by mistake."""
        with suppress(OSError):  # If the supervisor has died, `status` says so.
            self._lifeline.write(json.dumps(command).encode() + b"\n")
            self._lifeline.flush()

    def status(self) -> int | None:
        """The program's exit status, or None while it runs."""
        try:
            return int((self.folder / supervisor.STATUS_FILE).read_text())
        except (OSError, ValueError):
            return self._supervisor.poll()


@contextmanager
def supervised(environment: Mapping[str, str]) -> Iterator[Supervised]:
    """When the block ends, or nngui does, so do the program, all that it started and the folder."""
    with tempfile.TemporaryDirectory(prefix="nngui-", ignore_cleanup_errors=True) as folder:
        # Away from the terminal, so that what ends nngui there does not end the supervisor too.
        process = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__, folder],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert process.stdin is not None
        try:
            yield Supervised(Path(folder), process, process.stdin)
        finally:
            # Closing alone would not do, if a fork of this process held the pipe open.
            with suppress(OSError), process.stdin:
                process.stdin.write(b"\n")
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_CLEAR_UP)
            process.kill()
            process.wait()
