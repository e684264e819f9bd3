"""nngui sweep: train over the values of one setting."""

from argparse import Namespace
from collections.abc import Sequence
from statistics import mean
from typing import Any

from nngui.cli.opening import open_setup
from nngui.cli.statuses import DONE
from nngui.cli.terminal.printing import print_doubts, print_json, print_notes, print_table
from nngui.cli.terminal.progress import StatusLine
from nngui.cli.terminal.signals import postponing_stop
from nngui.errors import InputError
from nngui.training.metrics import score_text
from nngui.workspace.sweep import Sweep, scores_by_value
from nngui.workspace.trials import Trial


def run(arguments: Namespace) -> int:
    """Train once for each value and seed. A run that fails is reported, and the rest go on."""
    if arguments.jobs is not None and arguments.jobs < 1:
        raise InputError("--jobs must be at least 1.")
    name, _, values = (arguments.vary or "").partition("=")
    sweep = Sweep.plan(open_setup(arguments), name or None, values.split(","), arguments.seeds)
    print_notes(sweep.setup.dataset.notes)
    trials = _train(sweep, arguments.jobs)
    print_notes(
        f"{sweep.label(each.value)}, seed {each.seed}: {each.error}"
        for each in trials
        if each.error
    )
    if arguments.json:
        print_json({"setting": sweep.name, "runs": _as_json(trials)})
    else:
        print_table(_score_table(sweep, trials, heading=name))
        print_doubts(sweep.setup.dataset.doubts)
    return DONE


def _train(sweep: Sweep, jobs: int | None) -> list[Trial]:
    """The trials with their results, in the order planned, whichever finished first."""
    finished: dict[tuple[object, int], Trial] = {}

    def keep(trial: Trial) -> None:
        finished[trial.value, trial.seed] = trial

    # A signal takes effect in `progress`, and so never while a worker is half started.
    with postponing_stop(), StatusLine() as line:
        sweep.run(keep, jobs, line.progress)
    return [finished[each.value, each.seed] for each in sweep.trials]


def _as_json(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """A run that failed has the same keys as the others, with null for each."""
    blank = dict.fromkeys(next((each.result for each in trials if each.result), {}))
    return [
        {
            "value": each.value,
            "seed": each.seed,
            **(each.result or blank),
            "error": each.error or None,
        }
        for each in trials
    ]


def _score_table(sweep: Sweep, trials: Sequence[Trial], heading: str) -> list[tuple[str, ...]]:
    """A row for each value, with its scores over the seeds."""
    dataset = sweep.setup.dataset
    mean_score = "mean accuracy" if dataset.classes else "mean R²"
    rows: list[tuple[str, ...]] = [(heading, mean_score, "lowest", "highest", "runs")]
    for value, scores in scores_by_value(trials).items():
        figures = (mean(scores), min(scores), max(scores)) if scores else (None,) * 3
        texts = (score_text(each, dataset) for each in figures)
        rows.append((sweep.label(value), *texts, str(len(scores))))
    return rows
