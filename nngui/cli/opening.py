"""From the arguments to a `Setup`: the data, the settings and any weights to start from."""

from argparse import Namespace
from pathlib import Path

from nngui.analysis.checks import harmless_because
from nngui.checking.bugs import BUGS
from nngui.cli.arguments import changes
from nngui.cli.terminal.printing import print_notes
from nngui.cli.terminal.progress import StatusLine
from nngui.data.formats.source import Source
from nngui.files.weights import load_weights
from nngui.workspace.archive import load_experiment
from nngui.workspace.opening import kind_of
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup, origin_of


def saved_run(arguments: Namespace) -> Run | None:
    """The current run of DATA, if that is an experiment."""
    is_experiment = kind_of(origin_of(arguments.data)) == "experiment"
    return load_experiment(Path(arguments.data))[0] if is_experiment else None


def open_setup(arguments: Namespace, run: Run | None = None) -> Setup:
    """Read all that the arguments name. `run` is their `saved_run`, if that is loaded already."""
    run = run or saved_run(arguments)
    model = load_weights(arguments.weights) if arguments.weights else None
    with StatusLine() as line:
        if run and not model:
            setup = run.setup.edited(changes(arguments), line.progress)
        else:
            origin = run.setup.origin if run else origin_of(arguments.data)
            setup = Setup.open(origin, changes(arguments), model, line.progress)
        if arguments.test:
            setup = setup.with_test(Source.of(arguments.test), line.progress)
    print_notes(model.notes if model else [])
    if bug := setup.experiment.training.bug:
        print_notes(
            [f"A bug is planted. {BUGS[bug].story} {harmless_because(setup.plan, bug)}".strip()]
        )
    return setup
