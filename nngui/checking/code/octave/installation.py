"""Finding GNU Octave on this computer."""

import os
import re
import shutil
import sys
from pathlib import Path

from nngui.errors import InputError

# An installer often leaves the PATH alone, and a program started from the desktop gets a short one.
USUAL_PLACES = {
    "linux": ("/usr/bin", "/usr/local/bin", "/opt/octave*/bin", "/home/linuxbrew/.linuxbrew/bin"),
    "darwin": (
        "/opt/homebrew/bin",
        "/usr/local/bin",
        "/opt/local/bin",
        "/Applications/Octave*.app/Contents/Resources/usr/bin",
    ),
    "win32": (
        "$ProgramFiles/GNU Octave/Octave*/mingw*/bin",
        "$LOCALAPPDATA/Programs/GNU Octave/Octave*/mingw*/bin",
        "$SystemDrive/Octave/Octave*/mingw*/bin",
        "$SystemDrive/Octave/Octave*/bin",
    ),
}
_TO_INSTALL = {
    "linux": "Install your system's octave package, as with: sudo apt install octave",
    "darwin": "Install it with: brew install octave",
    "win32": "Install it from octave.org/download, or with: winget install GNU.Octave",
}


def find_octave(platform: str = sys.platform) -> str | None:
    """The program on the PATH, or else the newest in one of the usual places."""
    folders: list[str | None] = [None]
    for pattern in USUAL_PLACES.get(platform, USUAL_PLACES["linux"]):
        place = Path(os.path.expandvars(pattern))
        matches = Path(place.anchor).glob(str(place.relative_to(place.anchor)))
        folders += map(str, sorted(matches, key=_version, reverse=True))
    found = (shutil.which(name, path=each) for each in folders for name in ("octave-cli", "octave"))
    return next(filter(None, found), None)


def not_installed(platform: str = sys.platform) -> InputError:
    return InputError(
        "Checking a .m file needs GNU Octave, which is not on the PATH or in its usual places.",
        _TO_INSTALL.get(platform, _TO_INSTALL["linux"]),
    )


def _version(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(folder))]
