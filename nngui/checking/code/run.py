"""Checking a file of the user's code, in a child process with a time limit."""

import os
import pickle
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic, sleep

import numpy as np

from nngui.checking.case import Case
from nngui.checking.check import GAINS, check_gradient
from nngui.checking.code.octave.exercise import is_octave, read_exercise
from nngui.checking.code.protocol import Outcome, Trial
from nngui.checking.code.supervised import supervised
from nngui.checking.program.tracer.findings import Place
from nngui.checking.report import Report
from nngui.checking.settings import CheckSettings
from nngui.checking.verdict import FAIL, INCONCLUSIVE, PASS
from nngui.errors import InputError, Progress, unwatched


@dataclass(frozen=True, eq=False)
class CodeCheck:
    path: Path
    outcome: Outcome
    reports: dict[str, Report]
    """With the penalty off, for other parts, and with it on. Empty if the code could not run."""

    @property
    def report(self) -> Report | None:
        """The first that fails, or else the first that is inconclusive, or else the last."""
        reports = list(self.reports.values())
        worst = [
            each for verdict in (FAIL, INCONCLUSIVE) for each in reports if each.verdict == verdict
        ]
        return next(iter(worst or reports[-1:]), None)

    @property
    def fault(self) -> Place | None:
        """Where it goes wrong, if that is known: an error's line, or a wrong sigmoidGradient."""
        return self.outcome.fault

    @property
    def details(self) -> list[str]:
        outcome, lines = self.outcome, []
        if outcome.printed.strip():
            lines += ["It printed:", *(f"  {line}" for line in outcome.printed.splitlines()[:12])]
        if report := self.report:
            network = report.case.network
            layers = (
                f"{'-'.join(map(str, network.sizes))} network ({', '.join(network.activations)})"
            )
            lines.append(f"{self.path.name}: {outcome.form}.")
            lines.append(f"Checked on a fresh {layers} with the {report.case.cost.name} cost.")
            if outcome.conventions:
                lines.append(f"Conventions that matched: {', '.join(outcome.conventions)}.")
            if len(self.reports) > 1:
                tried = (f"{each.verdict} with {label}" for label, each in self.reports.items())
                lines.append(f"Verdicts: {'; '.join(tried)}.")
        lines += outcome.notes
        if outcome.skipped:
            lines += [
                "Skipped, so that the script itself does not run:",
                *(f"  {line}" for line in outcome.skipped),
            ]
        return lines


def check_code(
    path: Path, editor: Case, settings: CheckSettings, progress: Progress = unwatched
) -> CodeCheck:
    """`editor` is the case for `gradients()`. The other forms bring a network of their own."""
    check = _check_once(path, editor, settings, progress)
    rng = np.random.default_rng(0)
    for gain in GAINS[1:]:
        report = check.report
        if not report or report.verdict != INCONCLUSIVE:
            break
        if not np.array_equal(report.case.network.parameters.flat, editor.network.parameters.flat):
            break  # The form has weights of its own.
        editor = editor.refreshed(rng, gain)
        check = _check_once(path, editor, settings, progress)
    return check


def _check_once(path: Path, editor: Case, settings: CheckSettings, progress: Progress) -> CodeCheck:
    outcome = _run_child(path.resolve(), editor, settings.time_limit, progress)
    if is_octave(path):  # Listed here, so that they are known even if Octave had to be stopped.
        with suppress(InputError):
            files = [each.path for each in read_exercise(path.resolve()).values()]
            outcome.files = list(dict.fromkeys([*files, path.resolve()]))
    trials = [] if outcome.error else outcome.trials
    return CodeCheck(
        path, outcome, {each.label: _judge(each, settings, progress) for each in trials}
    )


def _judge(trial: Trial, settings: CheckSettings, progress: Progress) -> Report:
    report = check_gradient(
        trial.case, lambda _: trial.gradient, settings, progress=progress, foreign=True
    )
    if trial.culprit and trial.forward_fault:
        return replace(report, forward_fault=trial.culprit)
    if trial.culprit and report.diagnosis:
        return replace(report, diagnosis=replace(report.diagnosis, cause=trial.culprit))
    if trial.forward_fault:
        sound = report.verdict == PASS
        rest = (
            "The gradient itself is right."
            if sound
            else "Mend that first, and then the gradient can be judged."
        )
        return replace(report, forward_fault=f"{trial.forward_fault} {rest}")
    if trial.diagnosis and report.diagnosis and not report.diagnosis.names:
        return replace(report, diagnosis=trial.diagnosis)
    if trial.part and report.diagnosis:
        diagnosis = report.diagnosis.led_by(f"This shows with {trial.label}.")
        return replace(report, diagnosis=diagnosis)
    return report


def _run_child(path: Path, editor: Case, seconds: float, progress: Progress) -> Outcome:
    search = [str(Path(__file__).parents[3]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search), "MPLBACKEND": "Agg"}
    with supervised(environment) as child:
        (child.folder / "question").write_bytes(pickle.dumps((path, replace(editor, masks={}))))
        child.start([sys.executable, "-B", "-m", "nngui.checking.code.child", str(child.folder)])
        started, answer = monotonic(), child.folder / "answer"
        while (status := child.status()) is None and not answer.exists():
            if (share := (monotonic() - started) / seconds) >= 1:
                break
            progress(share)
            sleep(0.02)
        if answer.exists():
            return pickle.loads(answer.read_bytes())
    if status is None:
        error = InputError(
            f"{path.name} was still running after {seconds:g} s, and was stopped.",
            "Look for a loop that never ends, or raise the time limit.",
        )
    else:
        error = InputError(
            f"{path.name} ended its process (exit status {status}) before returning a gradient."
        )
    return Outcome(error=error)
