"""What the window remembers between sittings: its layout, its look, and recent choices."""

from pathlib import Path

from PySide6.QtCore import QSettings


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "nngui", "nngui")


def recent_files() -> list[Path]:
    return _paths("recent")


def note_recent(path: Path) -> None:
    _put_first("recent", path.resolve())


def chosen_python() -> Path | None:
    """The interpreter for users' programs. It is no setting, so that no file can choose it."""
    name = preferences().value("python", "", str)
    return Path(str(name)) if name else None


def recent_pythons() -> list[Path]:
    return _paths("pythons")


def note_python(python: Path | None) -> None:
    preferences().setValue("python", str(python or ""))
    if python:
        _put_first("pythons", python)


def _paths(key: str) -> list[Path]:
    names = preferences().value(key, [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []


def _put_first(key: str, path: Path) -> None:
    paths = dict.fromkeys([path, *_paths(key)])
    preferences().setValue(key, [str(each) for each in paths][:10])
