"""What came of checking a file of the user's code, whichever way it was checked."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nngui.analysis.listing import Listing
from nngui.checking.program.tracer.findings import ERROR, Findings, Place
from nngui.checking.verdict import relative_difference
from nngui.errors import counted

if TYPE_CHECKING:
    from nngui.checking.report import Report


@dataclass(frozen=True, eq=False)
class FileCheck:
    """Made by `check_file`, and read by the window and the command line."""

    path: Path
    findings: Findings
    """The verdict, its words and its place. Only a traced program has blocks and marks here."""
    report: Report | None
    """The evidence on a named form, if that is what the verdict rests on."""
    listings: tuple[Listing, ...]
    """The user's files as they were checked, the chosen one first."""
    traced: bool
    """The program itself was run, whether or not that gave the verdict."""

    def line_at(self, place: Place | None) -> str:
        """The source at a place, or nothing if there is none."""
        found = (each.lines[place] for each in self.listings if place and place in each.lines)
        return next(found, "").strip()

    @property
    def verdict_name(self) -> str:
        verdict = self.findings.verdict
        return "Cannot run" if verdict == ERROR else verdict.capitalize()


def overall_difference(findings: Findings) -> float | None:
    """The relative difference over the slopes that a traced program's blocks keep as evidence."""
    true = [slope for each in findings.blocks for slope in each.true]
    claimed = [slope for each in findings.blocks for slope in each.claimed]
    with np.errstate(all="ignore"):
        return relative_difference(np.array(true), np.array(claimed)) if true else None


def grounds(findings: Findings) -> str:
    """What a traced program was judged against, and how many of its weights were checked."""
    sentences = [f"Judged against {findings.cost}."] if findings.cost else []
    if findings.blocks:
        share = "all" if findings.checked == findings.parameters else f"{findings.checked:,} of"
        sentences.append(f"Checked {share} {counted(findings.parameters, 'weight')}.")
    return " ".join(sentences)
