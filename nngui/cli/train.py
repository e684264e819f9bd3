"""nngui train: train, or repeat a saved experiment."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from nngui.cli.arguments import changes
from nngui.cli.opening import open_setup, saved_run
from nngui.cli.outputs.clashes import check_no_cherished_runs, check_outputs, is_same_kind_of_model
from nngui.cli.outputs.rescue import rescue
from nngui.cli.outputs.saving import Saving, experiment_output, export_output, save_outputs
from nngui.cli.scores import print_scores
from nngui.cli.statuses import BAD_INPUT, DONE, FAILED
from nngui.cli.terminal.printing import print_json, print_notes
from nngui.cli.terminal.progress import train_with_progress
from nngui.cli.terminal.signals import postponing_stop
from nngui.cli.terminal.streams import say, warn
from nngui.errors import listed
from nngui.files.exports import export_for
from nngui.training.records.snapshot import Snapshot
from nngui.training.records.state import Stop
from nngui.training.trainer import Trainer
from nngui.workspace.replay import Replay
from nngui.workspace.runs import Run
from nngui.workspace.setup import Setup


def run(arguments: Namespace) -> int:
    """Refuse what cannot work, train, write the files, and only then print."""
    _check_outputs(arguments)
    saved = saved_run(arguments)
    setup = open_setup(arguments, saved)
    # Only reading shows every file that the rows come from, such as the labels of IDX images.
    check_outputs([arguments.out, arguments.save], setup.data_files)
    if arguments.out:
        export_for(arguments.out).check(setup.plan)
    _print_notes(arguments, setup)

    replay = _replay(arguments, saved, setup)
    trainer = replay.trainer if replay else setup.trainer()
    with postponing_stop():  # From here on, a signal ends the training and nothing else.
        train_with_progress(trainer, replay.run if replay else trainer.run)
        snapshot = trainer.snapshot()
        saving, problems = _save(arguments, setup, trainer, snapshot)
        try:
            _print_result(arguments, snapshot, saving)
        finally:  # Last, where they will be seen, and even if the scores cannot be printed.
            for line in problems:
                warn(line)
    if saving.failures:
        return BAD_INPUT
    return FAILED if snapshot.stopped == Stop.DIVERGED else DONE


def _check_outputs(arguments: Namespace) -> None:
    """No output may replace an input, except to train a model on in its own file."""
    out, save, weights = arguments.out, arguments.save, arguments.weights
    check_outputs([out, save], [Path(arguments.data), arguments.test])
    check_outputs([save], [weights])
    check_no_cherished_runs(save)
    if out and weights and not is_same_kind_of_model(weights, out):
        check_outputs([out], [weights])


def _print_notes(arguments: Namespace, setup: Setup) -> None:
    beside_score = () if arguments.json else setup.dataset.doubts
    print_notes(note for note in setup.dataset.notes if note not in beside_score)
    unused = [name for name in setup.experiment.training.inapplicable if name in changes(arguments)]
    print_notes(f"This optimiser has no use for {name}." for name in unused)


def _replay(arguments: Namespace, saved: Run | None, setup: Setup) -> Replay | None:
    """An experiment is repeated step by step, unless the options change it."""
    if not saved or changes(arguments) or arguments.weights:
        return None
    replay = Replay(replace(saved, setup=setup))
    print_notes(
        f"The saved run had {event}, which cannot be repeated." for event in replay.unrepeatable
    )
    return replay


def _save(
    arguments: Namespace, setup: Setup, trainer: Trainer, snapshot: Snapshot
) -> tuple[Saving, list[str]]:
    """What became of the outputs, and the lines that tell of any that were not written."""
    setup = replace(setup, experiment=trainer.experiment)  # A replay may have changed settings.
    outputs = [export_output(arguments.out, snapshot)] if arguments.out else []
    outputs += [experiment_output(arguments.save, setup, trainer)] if arguments.save else []
    saving = save_outputs(outputs, snapshot)
    problems = [*saving.withheld, *(f"nngui: {failure}" for failure in saving.failures)]
    if saving.needs_rescue:
        rescued = rescue(setup, trainer, snapshot)
        problems.append(
            f"The run was rescued to {listed(rescued)}."
            if rescued
            else "The run could not be written anywhere else either."
        )
    return saving, problems


def _print_result(arguments: Namespace, snapshot: Snapshot, saving: Saving) -> None:
    print_notes(caveat for output in saving.written for caveat in output.caveats)
    if arguments.json:
        print_json(snapshot.summary())
    else:
        print_scores(snapshot)
        say("")
    tell = warn if arguments.json else say  # Standard output holds the JSON and nothing else.
    if saving.written:
        tell(f"Saved {listed([output.path for output in saving.written])}.")
    elif not (arguments.out or arguments.save or arguments.json):
        tell("To keep the weights, add --out.")
    if snapshot.stopped == Stop.DIVERGED:
        warn(snapshot.outcome)
    else:
        tell(snapshot.outcome or f"Interrupted in epoch {snapshot.epoch + 1:,}.")
