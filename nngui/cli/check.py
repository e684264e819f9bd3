"""nngui check: backprop against the numeric gradient.

What loads data and trains is imported only when it is needed, since a traced program needs neither.
"""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from nngui.analysis.users_code import check_file, is_code
from nngui.checking.program.tracer.findings import ERROR, FAIL, PASS
from nngui.cli.arguments import changes
from nngui.cli.check_results import file_as_json, print_file_check, print_report, report_as_json
from nngui.cli.statuses import BAD_INPUT, DONE, FAILED, INCONCLUSIVE
from nngui.cli.terminal.printing import print_json, print_notes
from nngui.cli.terminal.progress import StatusLine, train_with_progress
from nngui.errors import InputError
from nngui.training.experiment import Experiment

if TYPE_CHECKING:
    from nngui.training.records.snapshot import Snapshot

_USUAL_DATA = "spiral"  # As in the window, for whose network the template is written.


def run(arguments: Namespace) -> int:
    """Check nngui's own backprop or the user's. The exit status is the verdict."""
    if arguments.data and not arguments.code and is_code(Path(arguments.data)):
        arguments.data, arguments.code = None, Path(arguments.data)
    verdict = _check_code(arguments) if arguments.code else _check_own(arguments)
    return {PASS: DONE, FAIL: FAILED, ERROR: BAD_INPUT}.get(verdict, INCONCLUSIVE)


def _check_own(arguments: Namespace) -> str:
    from nngui.analysis.checks import check_snapshot

    if not arguments.data:
        raise InputError(
            "There is nothing to check.",
            "Give DATA for nngui's own backprop, or --code FILE for yours.",
        )
    if arguments.python:
        raise InputError("--python is the interpreter for your own program.", "Add --code FILE.")
    snapshot = _snapshot(arguments)
    with StatusLine() as line:
        report = check_snapshot(snapshot, progress=line.progress)
    if arguments.json:
        print_json(report_as_json(report))
    else:
        print_report(report)
    return report.verdict


def _check_code(arguments: Namespace) -> str:
    if "bug" in arguments:
        raise InputError("--bug is a mistake in nngui's backprop, so it cannot go with --code.")
    seconds = Experiment().changed(changes(arguments)).check.time_limit
    with StatusLine() as line:
        check = check_file(
            arguments.code, lambda: _snapshot(arguments), seconds, arguments.python, line.progress
        )
    if arguments.data and check.findings.blocks:
        print_notes([f"{check.path.name} ran on its own data, and not on {arguments.data}."])
    if arguments.python and check.report and not check.traced:
        print_notes(["--python was not used: a named form is called by nngui itself."])
    if arguments.json:
        print_json(file_as_json(check))
    if not arguments.json or check.findings.verdict == ERROR:
        print_file_check(check)
    return check.findings.verdict


def _snapshot(arguments: Namespace) -> Snapshot:
    """nngui's own network at its start or, with --epochs, after training."""
    from nngui.cli.opening import open_setup

    with_data = Namespace(**{**vars(arguments), "data": arguments.data or _USUAL_DATA})
    trainer = open_setup(with_data).trainer()
    if changes(arguments).get("epochs"):
        train_with_progress(trainer, trainer.run)
    return trainer.snapshot()
