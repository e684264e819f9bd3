"""Leaving the user's files as they are, while the program works in its own folder.

Whatever it writes goes to a scratch folder, and it reads that back under the name that it used.
Removing, renaming and starting other programs do nothing. This prevents accidents: a library that
writes from C, without Python's `open`, gets past it.
"""

from __future__ import annotations

import builtins
import io
import os
import shutil
import subprocess
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Overlay:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._copies: dict[str, str] = {}
        """The stand-in for each file or folder that has been written or made."""

    def install(self) -> None:
        real_open, real_os_open, real_mkdir = io.open, os.open, os.mkdir

        def open_file(file: Any, mode: str = "r", *others: Any, **options: Any) -> Any:
            if isinstance(mode, str) and set(mode) & set("wax+"):
                self._redirect(file, keep="w" not in mode)
            return real_open(self._current(file), mode, *others, **options)

        def open_descriptor(path: Any, flags: int, *others: Any, **options: Any) -> int:
            if flags & _WRITING:
                self._redirect(path, keep=not flags & os.O_TRUNC)
            return real_os_open(self._current(path), flags, *others, **options)

        def make_folder(path: Any, *others: Any, **options: Any) -> None:
            if not os.path.exists(path):  # noqa: PTH110
                self._redirect(path, keep=False)
            real_mkdir(self._current(path), *others, **options)

        def rename(old: Any, new: Any, **options: Any) -> None:
            if _full(old) in self._copies:
                self._copies[_full(new)] = self._copies[_full(old)]

        vars(builtins).update(open=open_file)
        vars(io).update(open=open_file)
        vars(os).update(open=open_descriptor, mkdir=make_folder, rename=rename, replace=rename)
        vars(os).update(stat=self._reading(os.stat), listdir=self._reading(os.listdir))
        for name in ("remove", "unlink", "rmdir", "chmod", "utime", "truncate", "link", "symlink"):
            setattr(os, name, lambda *arguments, **options: None)
        vars(os).update(system=lambda command: 0)
        vars(shutil).update(rmtree=lambda *arguments, **options: None)
        subprocess.Popen._execute_child = _refuse_program  # type: ignore[attr-defined]
        # Up to Python 3.10, pathlib holds on to the functions that it found in `os`.
        if accessor := getattr(Path(), "_accessor", None):
            for name in ("mkdir", "rename", "replace", "stat", "unlink", "rmdir", "chmod"):
                setattr(accessor, name, getattr(os, name))
            accessor.open = open_descriptor if accessor.open is real_os_open else open_file

    def _reading(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda path=".", **options: function(self._current(path), **options)

    def _current(self, path: Any) -> Any:
        """A relative path that leads nowhere is tried from the folders above, as in an IDE."""
        if isinstance(path, int):
            return path
        if copy := self._copies.get(_full(path)):
            return copy
        name = os.fsdecode(path)
        if os.path.isabs(name) or os.access(name, os.F_OK):  # noqa: PTH117
            return path
        above = (os.path.join(*[".."] * up, name) for up in (1, 2, 3))  # noqa: PTH118
        return next((each for each in above if os.access(each, os.F_OK)), path)

    def _redirect(self, path: Any, keep: bool) -> None:
        """From now on the path stands for a scratch file, which may `keep` its content."""
        if isinstance(path, int) or (full := _full(path)) in self._copies:
            return
        if full.startswith((str(self._scratch), "/dev/")) or os.fsdecode(path) == os.devnull:
            return
        copy = str(self._scratch / sha256(os.fsencode(full)).hexdigest()[:24])
        if keep and os.path.isfile(full):  # noqa: PTH113
            shutil.copyfile(full, copy)
        self._copies[full] = copy


def _full(path: Any) -> str:
    return os.path.abspath(os.fsdecode(path))  # noqa: PTH100


def _refuse_program(*arguments: Any, **options: Any) -> None:
    raise FileNotFoundError("other programs are not started during a check")
