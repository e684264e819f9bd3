"""The tracer's process: it reads its question, runs the program, and writes what it found."""

from __future__ import annotations

import json
import os
import sys
import traceback
import warnings
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NoReturn

from .findings import INCONCLUSIVE, Findings
from .recording.hooks import Hooks
from .running import stand_ins
from .running.overlay import Overlay
from .running.program import Program
from .running.trouble import explain_error, explain_no_training
from .watch import Watch


def main(folder: Path) -> NoReturn:
    question = json.loads((folder / "question").read_bytes())
    hooks, rename = Hooks(), os.replace
    program = Program(Path(question["path"]), hooks)

    def write(findings: Findings | None, name: str = "so-far") -> None:
        plain = findings and asdict(replace(findings, files=program.files))
        (folder / "part").write_text(json.dumps(plain))
        rename(folder / "part", folder / name)

    def finish(findings: Findings | None) -> NoReturn:
        write(findings, "answer")
        os._exit(0)

    def give_up(error: Exception) -> NoReturn:
        """A fault of nngui's own must not pass for one of the program's."""
        notes = traceback.format_exc().splitlines()[-12:]
        what = f"nngui could not follow this program ({type(error).__name__}: {error})."
        finish(Findings(INCONCLUSIVE, what, "Try it with a smaller network.", notes=notes))

    _limit_memory(question["memory"])
    warnings.simplefilter("ignore")
    stand_ins.install()
    Overlay(folder).install()
    hooks.give_up = give_up
    watch = Watch(hooks, question["whole"], write, finish)
    program.run()
    try:
        findings = watch.program_ended()
    except Exception as error:
        give_up(error)
    # A notebook's errors may be beside the point, and cutting a loop short may have caused one.
    last_try = question["whole"] or not (watch.cut_short or program.path.suffix == ".ipynb")
    if findings is None and program.errors and last_try:
        findings = explain_error(program, hooks)
    if findings is None and question["whole"]:
        findings = explain_no_training(program)
    finish(findings)


def _limit_memory(most: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
