"""nngui train: train, or repeat a saved experiment."""

import sys
from argparse import Namespace
from dataclasses import replace

from nngui.analysis.baselines import trivial_baseline
from nngui.cli.arguments import changes
from nngui.cli.common import (
    DONE,
    FAILED,
    INTERRUPTED,
    check_outputs,
    open_setup,
    run_with_progress,
    saved_run,
)
from nngui.cli.output import print_doubts, print_json, print_notes, print_table
from nngui.data.datasets.describing import headline, split_summary
from nngui.errors import listed
from nngui.files.exports import export_for
from nngui.training.metrics import evaluate, score_text, scores_by_target
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import Stop
from nngui.workspace.archive import save_experiment
from nngui.workspace.replay import Replay
from nngui.workspace.runs import Run
from nngui.workspace.setup import describe


def run(arguments: Namespace) -> int:
    check_outputs(arguments, arguments.out, arguments.save)
    saved, given = saved_run(arguments), changes(arguments)
    setup = open_setup(arguments, saved)
    if arguments.out:
        export_for(arguments.out).check(setup.plan)
    unused = [name for name in setup.experiment.training.inapplicable if name in given]
    beside_score = () if arguments.json else setup.dataset.doubts
    print_notes(note for note in setup.dataset.notes if note not in beside_score)
    print_notes(f"This optimiser has no use for {name}." for name in unused)

    if saved and not given and not arguments.weights:
        replay = Replay(replace(saved, setup=setup))
        print_notes(
            f"The saved run had {event}, which cannot be repeated." for event in replay.unrepeatable
        )
        trainer = replay.trainer
        finished = run_with_progress(trainer, replay.run)
    else:
        finished = run_with_progress(trainer := setup.trainer())
    snapshot = trainer.snapshot()
    if arguments.out:
        export_for(arguments.out).write(arguments.out, snapshot)
        print_notes(export_for(arguments.out).caveats(snapshot.dataset.encoding))
    if arguments.save:
        save_experiment(
            arguments.save, [Run.of(1, replace(setup, experiment=trainer.experiment), trainer)]
        )

    diverged = snapshot.stopped == Stop.DIVERGED
    if arguments.json:
        print_json(snapshot.summary())
    else:
        _print_scores(snapshot)
        written = [str(path) for path in (arguments.out, arguments.save) if path]
        print(
            f"\nSaved {' and '.join(written)}." if written else "\nTo keep the weights, add --out."
        )
    outcome = snapshot.outcome or f"Interrupted in epoch {snapshot.epoch + 1:,}."
    print(outcome, file=sys.stderr if arguments.json or diverged else sys.stdout)
    return FAILED if diverged else DONE if finished else INTERRUPTED


def _print_scores(snapshot: Snapshot) -> None:
    dataset, scores = snapshot.dataset, snapshot.scores()
    print(headline(dataset), split_summary(dataset), sep="\n")
    if ignored := [f"“{name}”" for name in dataset.schema.ignored]:
        print(f"Ignored: {listed(ignored, 8)}. nngui inspect says why.")
    print(f"A {describe(snapshot.plan.sizes)} network, trained for {snapshot.seconds:.2f} s.\n")
    by_target = {
        name: scores_by_target(snapshot.network, dataset, part)
        for name, part in dataset.parts.items()
    }
    titles = [f"R² of {name}" for name in by_target["training"]] or [dataset.score_name]
    rows = [("", "rows", "cost", *titles)]
    for name, part in dataset.parts.items():
        cost, score = (scores[f"{name.removesuffix('ing')}_{key}"] for key in ("cost", "score"))
        figures = [score_text(each, dataset) for each in by_target[name].values() or [score]]
        rows.append((name, f"{len(part):,}", "–" if cost is None else f"{cost:.4g}", *figures))
    print_table(rows)
    print_doubts(dataset.doubts)
    if len(held_out := dataset.validation):
        trivial = evaluate(
            trivial_baseline(dataset), held_out, replace(snapshot.plan, threshold=0.5)
        )
        text = score_text(trivial.score, dataset)
        print(f"\nAlways giving the same answer would score {text} on the validation rows.")
