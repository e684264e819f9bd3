"""Checking a file of the user's code. The window and the command line both start here.

There are two ways. A file in one of the named forms has its functions called on a small network.
Any other Python program is traced: it runs as far as its first training steps.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from nngui.analysis.file_check import FileCheck
from nngui.analysis.listing import read_listing
from nngui.checking.code.forms import own
from nngui.checking.code.recognising import defines_a_form
from nngui.checking.code.sources import read_pieces
from nngui.checking.program.launch import check_program
from nngui.checking.program.tracer.findings import ERROR, FAIL, PASS, Findings
from nngui.errors import InputError, Progress, reading, unwatched

if TYPE_CHECKING:
    from nngui.checking.code.run import CodeCheck
    from nngui.checking.report import Report
    from nngui.training.records.snapshot import Snapshot

CODE_SUFFIXES = (".py", ".ipynb", ".m")
_TEMPLATE_PARAMETERS = ["weights", "biases", "x", "y"]


def is_code(path: Path) -> bool:
    return path.suffix.lower() in CODE_SUFFIXES


def check_file(
    path: Path,
    editor: Callable[[], Snapshot],
    seconds: float,
    python: Path | None = None,
    progress: Progress = unwatched,
) -> FileCheck:
    """Check a .py, .ipynb or .m file in the way that suits it.

    `editor` gives nngui's own network and settings, and is called only for a named form.
    `seconds` and `python` are the time limit and the interpreter of a traced program.
    """
    try:
        with reading(path.name, "code"):
            path.open("rb").close()
        is_named = defines_a_form(path)
    except InputError as error:
        return _with_source(path, Findings(ERROR, error.what, error.remedy))
    if not is_named:
        return _with_source(path, check_program(path, python, seconds, progress), traced=True)

    from nngui.analysis.checks import check_users_code  # Tracing need not wait for this import.

    code = check_users_code(path, editor(), progress)
    named = _findings_of(code)
    if named.verdict not in (FAIL, ERROR) or not code.outcome.has_script or _is_template(code):
        return _with_source(path, named, code.report)

    traced = check_program(path, python, seconds, progress)
    files = [*traced.files, *named.files]
    if traced.verdict not in (PASS, FAIL):
        note = f"The script was run too, but not judged. {traced.summary} {traced.diagnosis}"
        named = replace(named, notes=[note.strip(), *named.notes], files=files)
        return _with_source(path, named, code.report, traced=True)
    return _with_source(path, replace(traced, files=files), traced=True)


def _is_template(code: CodeCheck) -> bool:
    """Whether it is the template's `gradients()`, which is meant for the network in the editor.

    A program may have a function of that name for its own ends, which nngui then fails to call.
    """
    if code.report:
        return code.outcome.form == own.TITLE
    return any(
        [each.arg for each in statement.args.args[:4]] == _TEMPLATE_PARAMETERS
        for piece in read_pieces(code.path)
        for statement in piece.statements
        if isinstance(statement, ast.FunctionDef) and statement.name == own.NAME
    )


def _findings_of(code: CodeCheck) -> Findings:
    """The outcome for a named form, in the terms that a traced program's comes in."""
    if report := code.report:
        findings = Findings(report.verdict, report.summary, report.explanation or "")
        findings.cost, findings.seconds = f"the {report.case.cost.name} cost", report.seconds
    else:
        error = code.outcome.error or InputError("The code could not be run.")
        findings = Findings(ERROR, error.what, error.remedy)
    files = [str(each) for each in code.outcome.files]
    return replace(findings, fault=code.fault, notes=code.details, files=files)


def _with_source(
    path: Path, findings: Findings, report: Report | None = None, traced: bool = False
) -> FileCheck:
    faulty = [findings.fault.file] if findings.fault else []
    files = dict.fromkeys(Path(each).resolve() for each in (str(path), *findings.files, *faulty))
    return FileCheck(path, findings, report, tuple(map(read_listing, files)), traced)
