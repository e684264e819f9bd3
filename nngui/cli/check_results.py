"""What `nngui check` prints, as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nngui.analysis.file_check import FileCheck, grounds, overall_difference
from nngui.checking.program.tracer.findings import ERROR, Findings, Place
from nngui.cli.terminal.printing import print_table
from nngui.cli.terminal.streams import say, warn

if TYPE_CHECKING:
    from nngui.checking.report import Report

Json = dict[str, Any]


def report_as_json(report: Report) -> Json:
    return {
        "verdict": report.verdict,
        "relative_difference": report.relative_difference(),
        "parameters": report.parameters,
        "checked": report.checked,
        "skipped": report.skipped,
        "seconds": report.seconds,
        "blocks": _blocks_of_report(report),
        "diagnosis": report.explanation,
        "causes": report.diagnosis.names if report.diagnosis else (),
        "summary": report.summary,
        "details": [],
        "fresh_weights": report.refreshed,
        "fault": None,
        "cost": f"the {report.case.cost.name} cost",
    }


def file_as_json(check: FileCheck) -> Json:
    """The same keys as for nngui's own backprop, and `error` if the code could not be run."""
    findings = check.findings
    result = report_as_json(check.report) if check.report else _findings_as_json(findings)
    result |= {"details": findings.notes, "fault": _place_as_json(findings.fault)}
    if findings.verdict == ERROR:
        result["error"] = _refusal(findings)
    return result


def print_report(report: Report, details: Sequence[str] = ()) -> None:
    say(
        f"{report.verdict.upper()}  {report.summary}",
        *filter(None, [report.explanation, *details]),
        f"Relative difference {report.relative_difference():.1e}. {report.coverage}",
    )
    _print_blocks(_blocks_of_report(report))


def print_file_check(check: FileCheck) -> None:
    """Code that could not be run is bad input, so that goes to standard error."""
    findings, source = check.findings, _source_lines(check)
    if findings.verdict == ERROR:
        if check.line_at(findings.fault) in _refusal(findings):  # It is quoted there already.
            source = []
        warn(*findings.notes, f"nngui: {_refusal(findings)}", *source)
    elif check.report:
        print_report(check.report, [*source, *findings.notes])
    else:
        lines = [findings.diagnosis, *source, grounds(findings), *findings.notes]
        say(f"{findings.verdict.upper()}  {findings.summary}", *filter(None, lines))
        _print_blocks(_blocks_of_findings(findings))


def _findings_as_json(findings: Findings) -> Json:
    return {
        "verdict": findings.verdict,
        "relative_difference": overall_difference(findings),
        "parameters": findings.parameters,
        "checked": findings.checked,
        "skipped": 0,
        "seconds": findings.seconds,
        "blocks": _blocks_of_findings(findings),
        "diagnosis": findings.diagnosis or None,
        "causes": [findings.cause.value] if findings.cause else [],
        "summary": findings.summary,
        "fresh_weights": False,
        "cost": findings.cost or None,
    }


def _place_as_json(place: Place | None) -> Json | None:
    if place is None:
        return None
    return {"file": place.file, "line": place.line} | ({"cell": place.cell} if place.cell else {})


def _refusal(findings: Findings) -> str:
    return f"{findings.summary} {findings.diagnosis}".strip()


def _source_lines(check: FileCheck) -> list[str]:
    """The last line that was still right, and the faulty one, each after its place."""
    places = {check.findings.last_right: "right", check.findings.fault: "fault"}
    shown = [
        (f"{label}  {place.words()}:", text)
        for place, label in places.items()
        if place and (text := check.line_at(place))
    ]
    width = max((len(where) for where, _ in shown), default=0)
    return [f"  {where:{width}}  {text[:200]}" for where, text in shown]


def _block(name: str, verdict: str, difference: float, checked: int) -> Json:
    return {"name": name, "verdict": verdict, "relative_difference": difference, "checked": checked}


def _blocks_of_report(report: Report) -> list[Json]:
    """The result for each of W1, b1, W2 and so on."""
    return [
        _block(
            each.block.name,
            each.verdict,
            report.relative_difference(each.block.name),
            int(each.judged.sum()),
        )
        for each in report.blocks
    ]


def _blocks_of_findings(findings: Findings) -> list[Json]:
    return [
        _block(each.name, each.verdict, each.relative_difference, each.checked)
        for each in findings.blocks
    ]


def _print_blocks(blocks: list[Json]) -> None:
    rows = [
        (each["name"], each["verdict"], f"{each['relative_difference']:.1e}", each["checked"])
        for each in blocks
    ]
    if rows:
        say("")
        print_table([("block", "verdict", "difference", "checked"), *rows])
