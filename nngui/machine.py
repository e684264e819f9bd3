"""What the computer has to work with."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

if sys.platform != "win32":
    import resource as process_limits

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    """Those that this process may use, which in a container can be few of the computer's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def physical_memory() -> int:
    """The computer's memory, in bytes."""
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its own size, and then the total.
        known = ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return status[1] if known else 8 * 1024**3
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@cache
def usable_memory() -> int:
    """The bytes that this process may use, which `ulimit` or a container can make fewer."""
    limits = [physical_memory()]
    if sys.platform != "win32":
        for kind in (process_limits.RLIMIT_AS, process_limits.RLIMIT_DATA):
            limits.append(process_limits.getrlimit(kind)[0])
        for name in _CONTAINER_LIMITS:
            with suppress(OSError, ValueError):  # There is no such file, or it says "max".
                limits.append(int(Path(name).read_text()))
    return min(each for each in limits if each > 0)  # No limit is -1.
