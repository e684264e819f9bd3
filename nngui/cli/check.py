"""nngui check: backprop against the numeric gradient."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from nngui.analysis.checks import check_snapshot, check_users_code
from nngui.checking.report import Report
from nngui.checking.verdict import FAIL, PASS
from nngui.cli.arguments import changes
from nngui.cli.opening import open_setup
from nngui.cli.statuses import DONE, FAILED, INCONCLUSIVE
from nngui.cli.terminal.printing import print_json, print_table
from nngui.cli.terminal.progress import StatusLine, train_with_progress
from nngui.cli.terminal.streams import say, warn
from nngui.errors import InputError


def run(arguments: Namespace) -> int:
    """Check nngui's own backprop or the user's. The exit status is the verdict."""
    if arguments.code and "bug" in arguments:
        raise InputError("--bug is a mistake in nngui's backprop, so it cannot go with --code.")
    trainer, details = open_setup(arguments).trainer(), list[str]()
    if changes(arguments).get("epochs"):
        train_with_progress(trainer, trainer.run)
    with StatusLine() as line:
        if arguments.code:
            code = check_users_code(arguments.code, trainer.snapshot(), line.progress)
            report, details = code.report, code.details
        else:
            report = check_snapshot(trainer.snapshot(), progress=line.progress)
    if report is None:
        warn(*details)
        raise code.outcome.error or InputError("The code could not be run.")
    if arguments.json:
        print_json(_as_json(report, details))
    else:
        _print_report(report, details)
    return {PASS: DONE, FAIL: FAILED}.get(report.verdict, INCONCLUSIVE)


def _blocks(report: Report) -> list[dict[str, Any]]:
    """The result for each of W1, b1, W2 and so on."""
    return [
        {
            "name": each.block.name,
            "verdict": each.verdict,
            "relative_difference": report.relative_difference(each.block.name),
            "checked": int(each.judged.sum()),
        }
        for each in report.blocks
    ]


def _as_json(report: Report, details: Sequence[str]) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "relative_difference": report.relative_difference(),
        "parameters": report.parameters,
        "checked": report.checked,
        "skipped": report.skipped,
        "seconds": report.seconds,
        "blocks": _blocks(report),
        "diagnosis": report.explanation,
        "causes": report.diagnosis.names if report.diagnosis else (),
        "summary": report.summary,
        "details": details,
        "fresh_weights": report.refreshed,
    }


def _print_report(report: Report, details: Sequence[str]) -> None:
    say(
        f"{report.verdict.upper()}  {report.summary}",
        *filter(None, [report.explanation, *details]),
        f"Relative difference {report.relative_difference():.1e}. {report.coverage}",
        "",
    )
    rows = [
        (each["name"], each["verdict"], f"{each['relative_difference']:.1e}", each["checked"])
        for each in _blocks(report)
    ]
    print_table([("block", "verdict", "difference", "checked"), *rows])
