"""The process in which a user's code runs: `python -m nngui.checking.code.child FOLDER`."""

import io
import pickle
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType

from nngui.checking.case import Case
from nngui.checking.code import legacy, sigmoids
from nngui.checking.code.calling import Code
from nngui.checking.code.conventions import try_out
from nngui.checking.code.definitions import Loader, Unavailable
from nngui.checking.code.explaining import explained
from nngui.checking.code.forms import FORMS, machine_learning
from nngui.checking.code.octave.exercise import is_octave, read_exercise
from nngui.checking.code.octave.installation import find_octave, not_installed
from nngui.checking.code.octave.loading import OctaveCode
from nngui.checking.code.octave.process import running
from nngui.checking.code.protocol import Outcome
from nngui.errors import InputError, listed


class _FirstLines(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() < 2000:
            super().write(text[:2000])
        return len(text)


def examine(path: Path, editor: Case) -> Outcome:
    """Load the user's code and call it. Whatever goes wrong becomes the outcome's error."""
    printed = _FirstLines()
    with (
        redirect_stdout(printed),
        redirect_stderr(printed),
        warnings.catch_warnings(action="ignore"),
    ):
        outcome = (_examine_octave if is_octave(path) else _examine_python)(path, editor)
    outcome.printed = printed.getvalue()
    return outcome


def _examine_python(path: Path, editor: Case) -> Outcome:
    outcome, loader = Outcome(), Loader()
    try:
        code = Code(vars(loader.load(path)), loader)
        legacy.restore_after_loading()
        form = _form_of(code)
        if form is None:
            raise _no_form(path, loader)
        outcome = _try_form(form, code, editor, loader)
        if code.changed:
            outcome.notes.append(
                f"{listed(sorted(code.changed))} changes its arguments. The check passed it "
                "copies, but in training that would corrupt the weights or the data."
            )
    except BaseException as error:
        outcome.fail(explained(error, loader))
    if old := [name for name, piece in loader.pieces.items() if piece.is_python_2]:
        outcome.notes.append(f"Read as Python 2, with its rules for division: {listed(old)}.")
    outcome.skipped, outcome.files = loader.skipped, loader.files
    outcome.has_script = loader.has_script
    return outcome


def _examine_octave(path: Path, editor: Case) -> Outcome:
    try:
        files = read_exercise(path)
        if (program := find_octave()) is None:
            raise not_installed()
        with running(program, Path.cwd()) as octave:
            code = OctaveCode(octave, files)
            outcome = _try_form(machine_learning, code, editor, Loader())
    except InputError as error:
        return Outcome(error=error)
    if (checked := files[machine_learning.NAME].path) != path:
        outcome.notes.append(f"{checked.name}, which is beside {path.name}, is what was checked.")
    outcome.notes += [
        f"{name}.m is missing, so nngui supplied the usual one." for name in code.supplied
    ]
    return outcome


def _try_form(form: ModuleType, code: Code, editor: Case, loader: Loader) -> Outcome:
    def attempt() -> Outcome:
        outcome = Outcome(form.TITLE)
        try:
            try_out(form.readings(code, editor), outcome)
        except BaseException as error:
            outcome.fail(explained(error, loader, form.USAGE))
        return outcome

    outcome = attempt()
    if form is machine_learning:
        sigmoids.blame(code, outcome, attempt)
    return outcome


def _form_of(code: Code) -> ModuleType | None:
    for form in FORMS:
        found = form.find(code) if hasattr(form, "find") else code.find(form.NAME)
        if found is not None and not isinstance(found, Unavailable):
            return form
    return None


def _no_form(path: Path, loader: Loader) -> Exception:
    names = [form.NAME for form in FORMS]
    broken = any(f" {name}" in piece.text for piece in loader.pieces.values() for name in names)
    if broken and loader.faults:
        return next(
            (each for each in loader.faults if isinstance(each, InputError)), loader.faults[-1]
        )
    return InputError(
        f"{path.name} defines none of {listed(names, conjunction='or')}.",
        "Write one of them, or start with New from template.",
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    legacy.restore_before_loading()
    result = examine(*pickle.loads((folder / "question").read_bytes()))
    (folder / "answer.part").write_bytes(pickle.dumps(result))
    (folder / "answer.part").rename(folder / "answer")
