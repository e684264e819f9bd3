"""nngui check: backprop against the numeric gradient."""

import sys
from argparse import Namespace

from nngui.analysis.checks import check_snapshot, check_users_code
from nngui.checking.verdict import FAIL, PASS
from nngui.cli.arguments import changes
from nngui.cli.common import (
    DONE,
    FAILED,
    INCONCLUSIVE,
    open_setup,
    run_with_progress,
)
from nngui.cli.output import StatusLine, print_json, print_table
from nngui.errors import InputError


def run(arguments: Namespace) -> int:
    if arguments.code and "bug" in arguments:
        raise InputError("--bug is a mistake in nngui's backprop, so it cannot go with --code.")
    trainer, details = open_setup(arguments).trainer(), list[str]()
    if changes(arguments).get("epochs"):
        run_with_progress(trainer)
    with StatusLine() as line:
        if arguments.code:
            code = check_users_code(arguments.code, trainer.snapshot(), line.progress)
            report, details = code.report, code.details
        else:
            report = check_snapshot(trainer.snapshot(), progress=line.progress)
    if report is None:
        print(*details, sep="\n", file=sys.stderr)
        raise code.outcome.error or InputError("The code could not be run.")
    blocks = [
        {
            "name": each.block.name,
            "verdict": each.verdict,
            "relative_difference": report.relative_difference(each.block.name),
            "checked": int(each.judged.sum()),
        }
        for each in report.blocks
    ]
    if arguments.json:
        counts = {
            key: getattr(report, key) for key in ("parameters", "checked", "skipped", "seconds")
        }
        print_json(
            {
                "verdict": report.verdict,
                "relative_difference": report.relative_difference(),
                **counts,
                "blocks": blocks,
                "diagnosis": report.explanation,
                "causes": report.diagnosis.names if report.diagnosis else (),
                "summary": report.summary,
                "details": details,
                "fresh_weights": report.refreshed,
            }
        )
    else:
        print(f"{report.verdict.upper()}  {report.summary}")
        for text in filter(None, [report.explanation, *details]):
            print(text)
        print(f"Relative difference {report.relative_difference():.1e}. {report.coverage}\n")
        rows = [
            (b["name"], b["verdict"], f"{b['relative_difference']:.1e}", b["checked"])
            for b in blocks
        ]
        print_table([("block", "verdict", "difference", "checked"), *rows])
    return {PASS: DONE, FAIL: FAILED}.get(report.verdict, INCONCLUSIVE)
