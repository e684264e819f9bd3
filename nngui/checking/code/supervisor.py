"""The process that stands between nngui and a user's code: `python supervisor.py FOLDER`.

A killed nngui can clear nothing up, and code that is stuck in a C call cannot notice that it is
alone. So this third process, which runs none of the user's code, waits on a pipe from nngui. The
first line is the command to run. At the next line, or when the pipe closes because nngui has
died, it kills every process below it and removes the folder.

It imports only the standard library, so that it starts quickly.
"""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

STATUS_FILE = "status"

if sys.platform == "win32":

    class Family:
        """The processes below this one. Windows keeps count of them in a "job"."""

        # JobObjectBasicProcessIdList and JobObjectExtendedLimitInformation.
        _PROCESS_LIST, _LIMITS = 3, 9
        _KILL_ON_JOB_CLOSE = 0x2000

        def __init__(self) -> None:
            self._windows = ctypes.WinDLL("kernel32")
            self._windows.CreateJobObjectW.restype = ctypes.c_void_p
            self._job = ctypes.c_void_p(self._windows.CreateJobObjectW(None, None))
            limits = (ctypes.c_uint32 * 36)()
            limits[4] = self._KILL_ON_JOB_CLOSE  # In case this process is killed too.
            self._windows.SetInformationJobObject(
                self._job, self._LIMITS, limits, ctypes.sizeof(limits)
            )
            this_process = ctypes.c_void_p(-1)
            self._windows.AssignProcessToJobObject(self._job, this_process)

        def start(self, command: list[str], folder: Path) -> subprocess.Popen[bytes]:
            return subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL)

        def members(self) -> set[int]:
            class Listing(ctypes.Structure):
                _fields_ = (
                    ("assigned", ctypes.c_uint32),
                    ("listed", ctypes.c_uint32),
                    ("ids", ctypes.c_size_t * 65536),
                )

            found = Listing()
            self._windows.QueryInformationJobObject(
                self._job, self._PROCESS_LIST, ctypes.byref(found), ctypes.sizeof(found), None
            )
            return set(found.ids[: found.listed]) - {os.getpid()}

        def kill(self, member: int) -> None:
            os.kill(member, signal.SIGTERM)  # On Windows, that cannot be caught.

else:

    class Family:
        """The processes below this one: its children, theirs, and so on."""

        # Linux's PR_SET_PDEATHSIG and PR_SET_CHILD_SUBREAPER.
        _SIGNAL_WHEN_PARENT_DIES, _ADOPT_ORPHANS = 1, 36

        def __init__(self) -> None:
            self._ask_linux(self._ADOPT_ORPHANS, 1)
            # At logout every process is told to end, and this one has to be the last.
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
                signal.signal(number, lambda number, frame: None)

        def start(self, command: list[str], folder: Path) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                process_group=0,
                preexec_fn=lambda: self._ask_linux(self._SIGNAL_WHEN_PARENT_DIES, signal.SIGKILL),
            )

        def members(self) -> set[int]:
            parents, family = self._parents(), {os.getpid()}
            while children := {each for each in parents.keys() - family if parents[each] in family}:
                family |= children
            return family - {os.getpid()}

        def kill(self, member: int) -> None:
            """With any group that it leads, which holds the orphans that only Linux hands over."""
            with suppress(OSError):
                os.killpg(member, signal.SIGKILL)
            os.kill(member, signal.SIGKILL)

        @staticmethod
        def _ask_linux(option: int, value: int) -> None:
            if sys.platform == "linux":
                ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))

        @staticmethod
        def _parents() -> dict[int, int]:
            """The parent of every process on the computer."""
            parents = {}
            if sys.platform == "linux":
                for folder in Path("/proc").glob("[0-9]*"):
                    with suppress(OSError, IndexError):  # It has just ended.
                        after_name = (folder / "stat").read_bytes().rpartition(b")")[2]
                        parents[int(folder.name)] = int(after_name.split()[1])
                return parents
            command = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="]
            with suppress(OSError), subprocess.Popen(command, stdout=subprocess.PIPE) as ps:
                numbers = [int(word) for word in ps.communicate()[0].split()]
                parents = dict(zip(numbers[::2], numbers[1::2], strict=True))
                parents.pop(ps.pid, None)
            return parents


def supervise(folder: Path) -> None:
    """Run the command that nngui sends, for as long as nngui wants it."""
    family = Family()
    if not (command := sys.stdin.buffer.readline().strip()):
        return
    (work := folder / "work").mkdir()
    child = family.start(json.loads(command), work)

    def outlast_the_child() -> None:
        status = child.wait()
        _kill_all(family, child.pid)
        (folder / STATUS_FILE).write_text(str(status))

    waiter = threading.Thread(target=outlast_the_child)
    waiter.start()
    try:
        sys.stdin.buffer.readline()
    finally:
        if waiter.is_alive():  # Once the child has ended, its number may pass to a stranger.
            _kill_all(family, child.pid)
        waiter.join()


def _kill_all(family: Family, child: int) -> None:
    """Again and again, since one may start another just before it is killed."""
    killed: set[int] = set()
    while alive := (family.members() | {child}) - killed:
        for member in alive:
            with suppress(OSError):  # It has ended already.
                family.kill(member)
        killed |= alive


if __name__ == "__main__":
    try:
        supervise(Path(sys.argv[1]))
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
