"""The .m files that make up the exercise: the cost function, and the neighbours that it uses."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nngui.checking.code.calling import spelled
from nngui.checking.code.forms.machine_learning import NAME, takes_the_courses_parameters
from nngui.errors import InputError, reading

_BLOCK_COMMENT = re.compile(r"^[ \t]*[%#]\{\s*?$.*?^[ \t]*[%#]\}", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"^[ \t]*[%#].*|[%#][^'\"\n]*$|\.\.\..*", re.MULTILINE)
_HEADER = re.compile(
    r"\bfunction\b\s*(?:(?P<outputs>\[[^\]]*\]|\w+)\s*=)?\s*(?P<name>\w+)\s*"
    r"(?:\((?P<parameters>[^)]*)\))?"
)


def is_octave(path: Path) -> bool:
    return path.suffix.lower() == ".m"


@dataclass(frozen=True)
class MFile:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "MFile":
        """Comments come in every encoding, and the code itself is ASCII."""
        with reading(path.name, "Octave code"):
            return cls(path, path.read_text("utf-8-sig", errors="replace"))

    @cached_property
    def code(self) -> str:
        """The text without its comments, on the same lines."""
        text = _BLOCK_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), self.text)
        return _COMMENT.sub("", text)

    @property
    def header(self) -> re.Match[str] | None:
        """The `function` line that the file begins with. A script has none."""
        return _HEADER.match(self.code.lstrip())

    @property
    def parameters(self) -> list[str]:
        listed = (self.header and self.header["parameters"]) or ""
        return [each.split("=")[0].strip() for each in listed.split(",") if each.strip()]

    @property
    def uses(self) -> set[str]:
        """Every word that may name a function in another file."""
        own = {found["name"] for found in _HEADER.finditer(self.code)}
        return set(re.findall(r"[A-Za-z]\w*", self.code)) - own

    @property
    def result_line(self) -> int:
        """The last line that assigns to the function's result, or else the first line of code."""
        names = re.findall(r"\w+", (self.header and self.header["outputs"]) or "")
        assigns = re.compile(rf"\b({'|'.join(names)})\b\s*(\(.*\))?\s*[-+*/.]*=(?!=)")
        lines = {n: line for n, line in enumerate(self.code.split("\n"), start=1) if line.strip()}
        found = [number for number, line in lines.items() if names and assigns.search(line)]
        return max(found, default=min(lines, default=1))


def read_exercise(chosen: Path) -> dict[str, MFile]:
    """Each file under the name by which it is called, with the cost function first."""
    files = {NAME: _cost_function(chosen)}
    # Those in the folder itself come last, and so take the place of any in a folder below it.
    nearby = [*sorted(chosen.parent.glob("*/*.m")), *chosen.parent.glob("*.m")]
    neighbours = {path.stem: path for path in nearby if path.is_file()}
    waiting = [files[NAME]]
    while waiting:
        for name in sorted((waiting.pop().uses & neighbours.keys()) - files.keys()):
            files[name] = MFile.read(neighbours[name])
            waiting.append(files[name])
    return files


def _cost_function(chosen: Path) -> MFile:
    """The chosen file itself if it is one, under whatever name, or else the one beside it."""
    file, course = MFile.read(chosen), NAME.lower()
    names = [chosen.stem, file.header["name"]] if file.header else []
    if spelled(course, names) or takes_the_courses_parameters(file.parameters):
        return file
    beside = {path.stem: path for path in sorted(chosen.parent.glob("*.[mM]"))}
    if not (found := spelled(course, beside)):
        raise InputError(
            f"{chosen.name} is not {NAME}.m, and there is none beside it.",
            f"In Octave, nngui checks the {NAME}.m of Andrew Ng's course. Choose that file.",
        )
    return MFile.read(beside[NAME if NAME in found else found[0]])
