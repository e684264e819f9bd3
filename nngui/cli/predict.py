"""nngui predict: apply exported weights to a file."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from nngui.cli.arguments import changes
from nngui.cli.outputs.clashes import check_outputs
from nngui.cli.statuses import DONE
from nngui.cli.terminal.printing import print_notes
from nngui.cli.terminal.progress import StatusLine
from nngui.cli.terminal.streams import standard_output, warn
from nngui.errors import counted
from nngui.files.predictions import save_predictions, write_predictions
from nngui.files.weights import load_weights
from nngui.training.experiment import Experiment
from nngui.workspace.setup import origin_of, read_origin


def run(arguments: Namespace) -> int:
    """Write the predictions as CSV, to --out or else to standard output."""
    check_outputs([arguments.out], [Path(arguments.data), arguments.weights])
    loaded, experiment = load_weights(arguments.weights), Experiment().changed(changes(arguments))
    model = loaded.model
    if "threshold" in arguments:
        model = replace(model, threshold=experiment.prediction.threshold)
    with StatusLine() as line:
        table = read_origin(origin_of(arguments.data), experiment.reading, loaded, line.progress)
        check_outputs([arguments.out], table.files)  # IDX images bring their labels with them.
        predictions = model.apply(table, experiment.data, line.progress)
    print_notes([*loaded.notes, *predictions.notes])
    if arguments.out:
        save_predictions(arguments.out, predictions, loaded.bugs)
        warn(f"Saved {counted(len(table), 'prediction')} to {arguments.out}.")
    else:
        with standard_output() as stream:
            write_predictions(stream, predictions, loaded.bugs)
    return DONE
