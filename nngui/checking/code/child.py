"""The process in which a user's code runs: `python -m nngui.checking.code.child FOLDER`."""

import io
import pickle
import sys
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType

from nngui.checking.case import Case
from nngui.checking.code import legacy
from nngui.checking.code.calling import Code
from nngui.checking.code.conventions import try_out
from nngui.checking.code.definitions import Loader, Unavailable
from nngui.checking.code.forms import FORMS
from nngui.checking.code.protocol import Outcome
from nngui.checking.code.sources import python_2
from nngui.errors import InputError, listed

_PYTHON_2_NAMES = {"xrange", "raw_input", "unicode", "long", "iteritems", "itervalues", "has_key"}


class _FirstLines(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() < 2000:
            super().write(text[:2000])
        return len(text)


def examine(path: Path, editor: Case) -> Outcome:
    outcome, loader, printed = Outcome(), Loader(), _FirstLines()
    usage = ""
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(action="ignore"),
        ):
            code = Code(vars(loader.load(path)), loader.unset)
            legacy.restore_after_loading()
            form = _form_of(code)
            if form is None:
                raise _no_form(path, loader)
            outcome.form, usage = form.TITLE, form.USAGE
            try_out(form.readings(code, editor), outcome)
        if code.changed:
            outcome.notes.append(
                f"{listed(sorted(code.changed))} changes its arguments. The check passed it "
                "copies, but in training that would corrupt the weights or the data."
            )
    except BaseException as error:
        outcome.error = _explained(error, loader, usage)
    outcome.skipped, outcome.printed, outcome.files = (
        loader.skipped,
        printed.getvalue(),
        loader.files,
    )
    return outcome


def _form_of(code: Code) -> ModuleType | None:
    for form in FORMS:
        found = form.find(code) if hasattr(form, "find") else code.find(form.NAME)
        if found is not None and not isinstance(found, Unavailable):
            return form
    return None


def _no_form(path: Path, loader: Loader) -> Exception:
    names = [form.NAME for form in FORMS]
    broken = [text for text in loader.texts.values() if any(f" {name}" in text for name in names)]
    if broken and loader.faults:
        return next(
            (each for each in loader.faults if isinstance(each, InputError)), loader.faults[-1]
        )
    return InputError(
        f"{path.name} defines none of {listed(names, conjunction='or')}.",
        "Write one of them, or start with New from template.",
    )


def _explained(error: BaseException, loader: Loader, usage: str) -> InputError:
    """With the user's own file and line, and none of nngui's."""
    if isinstance(error, InputError):
        return error
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if each.filename in loader.texts
    ]
    what = f"{type(error).__name__}: {error}"[:400]
    if not frames:
        return InputError(
            f"The code cannot be called as its form asks. {what.rstrip('. ')}.",
            usage and f"nngui calls {usage}. Any other parameter needs a default.",
        )
    last = frames[0 if isinstance(error, ImportError) else -1]
    where = f"{last.filename}, line {last.lineno}"
    if getattr(error, "name", None) in _PYTHON_2_NAMES:
        return python_2(where)
    if isinstance(error, SystemExit):
        what = "the code exits instead of returning a gradient"
    line = loader.texts[last.filename].split("\n")[(last.lineno or 1) - 1].strip()[:120]
    return InputError(
        f"{where}: {what.rstrip('. ')}.", f"{_hint(error, loader)}The line is: {line}"
    )


def _hint(error: BaseException, loader: Loader) -> str:
    if isinstance(error, ModuleNotFoundError):
        return "Put that module beside the file, or install it where nngui is. "
    if not isinstance(error, NameError):
        return ""
    if source := loader.unset.get(str(error.name)):
        return f"Set it in the function, since the script that sets it is skipped ({source}). "
    stars = [line for line in loader.skipped if "import *" in line]
    return f"The name may come from an import that failed ({stars[0]}). " if stars else ""


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    legacy.restore_before_loading()
    result = examine(*pickle.loads((folder / "question").read_bytes()))
    (folder / "answer.part").write_bytes(pickle.dumps(result))
    (folder / "answer.part").rename(folder / "answer")
