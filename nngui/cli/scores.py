"""The scores of a trained network, as `nngui train` prints them."""

from dataclasses import replace

from nngui.analysis.baselines import trivial_baseline
from nngui.cli.terminal.printing import print_doubts, print_table
from nngui.cli.terminal.streams import say
from nngui.data.datasets.describing import headline, split_summary
from nngui.errors import listed
from nngui.training.metrics import evaluate, score_text, scores_by_target
from nngui.training.records.snapshot import Snapshot
from nngui.workspace.setup import describe


def print_scores(snapshot: Snapshot) -> None:
    """What was trained on what, how well it does, and what to compare that with."""
    dataset = snapshot.dataset
    say(headline(dataset), split_summary(dataset))
    if ignored := [f"“{name}”" for name in dataset.schema.ignored]:
        say(f"Ignored: {listed(ignored, 8)}. nngui inspect says why.")
    say(f"A {describe(snapshot.plan.sizes)} network, trained for {snapshot.seconds:.2f} s.", "")
    print_table(_score_table(snapshot))
    print_doubts(dataset.doubts)
    if len(held_out := dataset.validation):
        plan = replace(snapshot.plan, threshold=0.5)
        text = score_text(evaluate(trivial_baseline(dataset), held_out, plan).score, dataset)
        say("", f"Always giving the same answer would score {text} on the validation rows.")


def _score_table(snapshot: Snapshot) -> list[tuple[str, ...]]:
    """A row for each part of the split. Where there are several targets, each has a column."""
    dataset, scores = snapshot.dataset, snapshot.scores()
    titles, rows = [dataset.score_name], []
    for label, part, cost, score in (
        ("training", dataset.training, scores["train_cost"], scores["train_score"]),
        ("validation", dataset.validation, scores["validation_cost"], scores["validation_score"]),
        ("test", dataset.test, scores["test_cost"], scores["test_score"]),
    ):
        if len(part):
            by_target = scores_by_target(snapshot.network, dataset, part)
            titles = [f"R² of {name}" for name in by_target] or titles
            figures = [score_text(each, dataset) for each in by_target.values() or [score]]
            rows.append((label, f"{len(part):,}", "–" if cost is None else f"{cost:.4g}", *figures))
    return [("", "rows", "cost", *titles), *rows]
