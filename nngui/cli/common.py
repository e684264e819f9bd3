"""What the subcommands share."""

import signal
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from nngui.analysis.checks import harmless_because
from nngui.checking.bugs import BUGS
from nngui.cli.arguments import changes
from nngui.cli.output import StatusLine, print_notes
from nngui.data.formats.source import Source
from nngui.errors import InputError
from nngui.files.atomic import check_writable
from nngui.files.weights import load_weights
from nngui.training.metrics import score_text
from nngui.training.trainer import Trainer
from nngui.workspace.archive import load_experiment
from nngui.workspace.opening import kind_of
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup, origin_of

DONE, FAILED, BAD_INPUT, INCONCLUSIVE = range(4)
INTERRUPTED = 130


def saved_run(arguments: Namespace) -> Run | None:
    """The current run of DATA, if that is an experiment."""
    is_experiment = kind_of(origin_of(arguments.data)) == "experiment"
    return load_experiment(Path(arguments.data))[0] if is_experiment else None


def open_setup(arguments: Namespace, run: Run | None = None) -> Setup:
    run = run or saved_run(arguments)
    saved = load_weights(arguments.weights) if arguments.weights else None
    with StatusLine() as line:
        if run and not saved:
            setup = run.setup.edited(changes(arguments), line.progress)
        else:
            origin = run.setup.origin if run else origin_of(arguments.data)
            setup = Setup.open(origin, changes(arguments), saved, line.progress)
        if arguments.test:
            setup = setup.with_test(Source.of(arguments.test), line.progress)
    print_notes(saved.notes if saved else [])
    if bug := setup.experiment.training.bug:
        print_notes(
            [f"A bug is planted. {BUGS[bug].story} {harmless_because(setup.plan, bug)}".strip()]
        )
    return setup


def check_outputs(arguments: Namespace, *paths: Path | None) -> None:
    inputs = [
        Path(arguments.data),
        arguments.weights if arguments.command == "predict" else arguments.test,
    ]
    outputs = [path for path in paths if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(f"{outputs[0]} is named for two outputs.", "Give each a name of its own.")
    for path in outputs:
        check_writable(path)
        if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
            raise InputError(
                f"{path} is an input, and would be overwritten.", "Choose another name."
            )


def run_with_progress(
    trainer: Trainer, run: Callable[[Callable[[], bool]], None] | None = None
) -> bool:
    """Train, and say whether the run finished. Ctrl+C keeps what it has learned."""
    interrupts: list[int] = []

    def proceed() -> bool:
        if line.due():
            snapshot = trainer.snapshot(at_rest=False)
            score = score_text(snapshot.headline[1], snapshot.dataset)
            cost, name = snapshot.latest[0].cost, snapshot.dataset.score_name
            line.show(f"Epoch {snapshot.epoch:,}   cost {cost:.4g}   {name} {score}")
        return not interrupts

    usual = signal.signal(signal.SIGINT, lambda number, frame: interrupts.append(number))
    try:
        with StatusLine() as line:
            (run or trainer.run)(proceed)
    finally:
        signal.signal(signal.SIGINT, usual)
    return not interrupts
