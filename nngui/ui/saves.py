"""Noticing that a file has been saved, however the editor goes about it."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

Stamp = tuple[int, int, int] | None


class SaveWatcher(QObject):
    """Qt forgets a file that is absent for a moment, so this watches each file's folder too."""

    saved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._stamps: dict[Path, Stamp] = {}
        self._watcher = QFileSystemWatcher(self)
        # An editor's save is several writes, and often a new file in place of the old.
        self._settling = QTimer(self, singleShot=True, interval=150)
        self._settling.timeout.connect(self._compare)
        self._watcher.fileChanged.connect(lambda: self._settling.start())
        self._watcher.directoryChanged.connect(self._notice_folder)

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._stamps.setdefault(path, _stamp(path))
        self._renew()

    def clear(self) -> None:
        self._stamps = {}
        self._renew()

    def _notice_folder(self) -> None:
        """A folder that never comes to rest must not put the comparison off for ever."""
        if not self._settling.isActive():
            self._settling.start()

    def _compare(self) -> None:
        """Most changes in a folder are to other files."""
        self._renew()
        before, self._stamps = self._stamps, {path: _stamp(path) for path in self._stamps}
        if self._stamps != before:
            self.saved.emit()

    def _renew(self) -> None:
        wanted = {str(path) for path in self._stamps if _stamp(path)}
        for path in self._stamps:  # The folder may be absent too.
            wanted.update([str(folder) for folder in path.parents if _stamp(folder)][:1])
        watched = {*self._watcher.files(), *self._watcher.directories()}
        for name in watched - wanted:
            self._watcher.removePath(name)
        for name in wanted - watched:
            self._watcher.addPath(name)


def _stamp(path: Path) -> Stamp:
    """What changes when a file is saved, or None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
