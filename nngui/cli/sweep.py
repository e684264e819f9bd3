"""nngui sweep: train over the values of one setting."""

from argparse import Namespace
from statistics import mean

from nngui.cli.common import (
    DONE,
    open_setup,
)
from nngui.cli.output import StatusLine, print_doubts, print_json, print_notes, print_table
from nngui.errors import InputError
from nngui.training.metrics import score_text
from nngui.workspace.sweep import Sweep, scores_by_value
from nngui.workspace.trials import Trial


def run(arguments: Namespace) -> int:
    if arguments.jobs is not None and arguments.jobs < 1:
        raise InputError("--jobs must be at least 1.")
    name, _, values = (arguments.vary or "").partition("=")
    planned = Sweep.plan(open_setup(arguments), name or None, values.split(","), arguments.seeds)
    print_notes(planned.setup.dataset.notes)
    finished: dict[tuple[object, int], Trial] = {}
    with StatusLine() as line:
        planned.run(
            lambda trial: finished.update({(trial.value, trial.seed): trial}),
            arguments.jobs,
            line.progress,
        )
    trials = [finished[each.value, each.seed] for each in planned.trials]
    print_notes(
        f"{planned.label(each.value)}, seed {each.seed}: {each.error}"
        for each in trials
        if each.error
    )

    if arguments.json:
        blank = dict.fromkeys(next((each.result for each in trials if each.result), {}))
        runs = [
            {
                "value": each.value,
                "seed": each.seed,
                **(each.result or blank),
                "error": each.error or None,
            }
            for each in trials
        ]
        print_json({"setting": planned.name, "runs": runs})
        return DONE
    dataset = planned.setup.dataset
    rows = [(name, f"mean {'accuracy' if dataset.classes else 'R²'}", "lowest", "highest", "runs")]
    for value, scores in scores_by_value(trials).items():
        figures = (mean(scores), min(scores), max(scores)) if scores else (None,) * 3
        average, low, high = (score_text(each, dataset) for each in figures)
        rows.append((planned.label(value), average, low, high, str(len(scores))))
    print_table(rows)
    print_doubts(dataset.doubts)
    return DONE
