"""Loading the exercise into Octave, and calling its functions as if they were Python's.

Octave runs copies of the files, in an empty folder, so the user's own is left as it was.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nngui.checking.code import shapes
from nngui.checking.code.calling import Code
from nngui.checking.code.forms.machine_learning import NAME
from nngui.checking.code.octave.exercise import MFile
from nngui.checking.code.octave.process import Octave, OctaveError
from nngui.checking.code.protocol import CodeError
from nngui.checking.program.tracer.findings import Place

_STANDARD = {
    "sigmoid": "function g = sigmoid(z)\n  g = 1 ./ (1 + exp(-z));\nend\n",
    "sigmoidGradient": "function g = sigmoidGradient(z)\n  g = 1 ./ (2 + 2 * cosh(z));\nend\n",
}
# These would wait for a key or need a screen. Each is replaced by a function that does nothing.
_SILENCED = re.compile(
    r"pause|keyboard|input|kbhit|dbstop|menu|yes_or_no|wait(bar|for\w*)|uiwait|ginput|clc|beep"
    r"|displayData|figure|(sub)?plot3?|plotyy|semilog[xy]|loglog|scatter3?|bar|hist|stem|stairs"
    r"|image(sc)?|imshow|contourf?|surf|mesh|colou?r(map|bar)|hold|grid|box|axis|axes|[xyz]lim"
    r"|[xyz]label|title|legend|text|line|drawnow|refresh|close|cl[af]|gc[af]|set|print|saveas"
)
_DOES_NOTHING = "function varargout = {name}(varargin)\n  varargout = cell(1, nargout);\nend\n"
_REFUSES = (
    'function {name}(varargin)\n  error("the code exits instead of returning a gradient");\nend\n'
)
# .+ and .- mean the same as + and -. The course's Octave took them, and they are being withdrawn.
_DOTTED_SUM = re.compile(r"(?<!\.)\.([+-]=?)")
_SHAPE = re.compile(r"\b(\d+)x(\d+)\b")


class OctaveCode(Code):
    """The user's Octave functions, under the names that the course gives them."""

    def __init__(self, octave: Octave, files: dict[str, MFile]) -> None:
        self._octave, self._files = octave, files
        used = {name for file in files.values() for name in file.uses}
        self.supplied = sorted((used & _STANDARD.keys()) - files.keys())
        """The standard neighbours that are missing."""
        texts = {name: _DOTTED_SUM.sub(r"\1 ", file.text) for name, file in files.items()}
        texts |= {name: _STANDARD[name] for name in self.supplied}
        for name in used & {"exit", "quit"}:
            texts[name] = _REFUSES.format(name=name)
        for name in filter(_SILENCED.fullmatch, used):
            texts[name] = _DOES_NOTHING.format(name=name)
        for name, text in texts.items():
            octave.define(name, text)
        octave.forget(NAME)
        # So that `load` finds the user's data. Its functions come after the copies.
        folder = str(files[NAME].path.parent).replace("'", "''")
        octave.run(f"addpath('{folder}', '-end');")
        super().__init__({name: self._function(name) for name in files.keys() & {NAME, *_STANDARD}})

    def parameters(self, function: Callable[..., Any]) -> list[str]:
        return self._files[function.__name__].parameters

    def place(self, function: Callable[..., Any]) -> Place:
        file = self._files[function.__name__]
        return Place(str(file.path), file.result_line)

    def substitute(self, function: Callable[..., Any], right: Callable[..., Any]) -> None:
        self._octave.define(function.__name__, _STANDARD[function.__name__])
        self._octave.forget(function.__name__)

    def _function(self, name: str) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            try:
                results = self._octave.call(name, *arguments)
            except OctaveError as error:
                raise self._explained(error, name) from None
            return results[0] if len(results) == 1 else tuple(results)

        function.__name__ = name
        return function

    def _explained(self, error: OctaveError, called: str) -> CodeError:
        """With the user's own file and line, in the place of the copy's."""
        frames = [
            (self._files[Path(name).stem], line)
            for name, line in error.frames
            if Path(name).stem in self._files and line > 0
        ]
        # Octave's own "near line" may be a line of nngui's call.
        what = re.sub(r" near line \d+.*", "", str(error)).rstrip(". ")[:400]
        if not frames:
            file = self._files[called]
            remedy = "It should be a function with the course's parameters, and set its results."
            return CodeError(f"{file.path.name}: {what}.", remedy, None, 0)
        (file, number), hint = frames[0], ""
        if len(found := _SHAPE.findall(what)) == 2:
            left, right = ((int(rows), int(columns)) for rows, columns in found)
            hint = f"{_shape_hint(what, left, right)} "
            what = f"the shapes {left[0]}x{left[1]} and {right[0]}x{right[1]} do not fit"
        lines = file.text.rstrip().split("\n")
        place = Place(str(file.path), min(number, len(lines)))
        remedy = f"{hint}The line is: {lines[place.line - 1].strip()[:120]}"
        return CodeError(f"{place.words()}: {what}.", remedy, place, frames[-1][1])


def _shape_hint(message: str, left: shapes.Shape, right: shapes.Shape) -> str:
    """Only Octave's message says which operation it was."""
    if message.startswith("operator /"):
        return "Between matrices, / solves equations. Write ./ to divide element by element."
    kind = shapes.PRODUCT if message.startswith("operator *") else shapes.ELEMENTWISE
    joined = message.startswith(("vertical", "horizontal"))
    return shapes.hint(shapes.JOINED if joined else kind, left, right, shapes.OCTAVE)
