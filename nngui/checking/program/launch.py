"""Checking a whole program: nngui's end, which starts the tracer and waits for its findings."""

import json
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from time import monotonic, sleep

from nngui.checking.code.supervised import supervised
from nngui.checking.program.tracer.findings import ERROR, INCONCLUSIVE, Findings
from nngui.errors import Progress, unwatched
from nngui.machine import usable_memory

_START = Path(__file__).parent / "tracer" / "start.py"


def check_program(
    path: Path, python: Path | None = None, seconds: float = 60, progress: Progress = unwatched
) -> Findings:
    """Run a script or notebook as far as its first training steps, and judge them.

    `python` is the interpreter that has the program's packages, if nngui's own does not.
    """
    started = monotonic()
    interpreter = shutil.which(python or sys.executable)
    if interpreter is None:
        remedy = "Choose the python program of the environment that your code runs in."
        return Findings(ERROR, f"{python} is not a program that can be run.", remedy)

    def watch(whole: bool) -> Findings | None:
        # Not resolved: a virtual environment's python is a link, and is known by where it lies.
        command = [str(Path(interpreter).absolute()), "-B", str(_START)]
        return _watch(command, path.resolve(), whole, started, seconds, progress)

    findings = watch(whole=False) or watch(whole=True)
    assert findings is not None
    files = findings.files or [str(path.resolve())]
    return replace(findings, files=files, seconds=monotonic() - started)


def _watch(
    command: list[str], path: Path, whole: bool, started: float, seconds: float, progress: Progress
) -> Findings | None:
    """None if no loop's body holds a whole step. Then the `whole` run has to be recorded."""
    environment = {**os.environ, "MPLBACKEND": "Agg", "PYTHONHASHSEED": "0"}
    with supervised(environment) as child:
        answer, so_far = child.folder / "answer", child.folder / "so-far"
        question = {"path": str(path), "whole": whole, "memory": usable_memory() // 2}
        (child.folder / "question").write_text(json.dumps(question))
        child.start([*command, str(child.folder)])
        while (status := child.status()) is None and not answer.exists():
            if (share := (monotonic() - started) / seconds) >= 1:
                break
            progress(share)
            sleep(0.01)
        for file in (answer, so_far):
            if file.exists():
                plain = json.loads(file.read_bytes())
                return plain and Findings.from_json(plain)
    if status is None:
        return Findings(
            INCONCLUSIVE,
            f"{path.name} had not finished a training step after {seconds:g} s, and was stopped.",
            "Raise the time limit, or let it load less data.",
        )
    return Findings(
        ERROR,
        f"{path.name} ended its process (exit status {status}) before a training step.",
        f"See whether it runs by itself under {command[0]}.",
    )
