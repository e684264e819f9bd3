"""nngui predict: apply exported weights to a file."""

import sys
from argparse import Namespace
from dataclasses import replace

from nngui.cli.arguments import changes
from nngui.cli.common import DONE, check_outputs
from nngui.cli.output import StatusLine, print_notes
from nngui.errors import counted
from nngui.files.predictions import save_predictions, write_predictions
from nngui.files.weights import load_weights
from nngui.training.experiment import Experiment
from nngui.workspace.setup import origin_of, read_origin


def run(arguments: Namespace) -> int:
    check_outputs(arguments, arguments.out)
    saved, experiment = load_weights(arguments.weights), Experiment().changed(changes(arguments))
    with StatusLine() as line:
        table = read_origin(origin_of(arguments.data), experiment.reading, saved, line.progress)
        model = saved.model
        if "threshold" in arguments:
            model = replace(model, threshold=experiment.prediction.threshold)
        predictions = model.apply(table, experiment.data, line.progress)
    print_notes([*saved.notes, *predictions.notes])
    if arguments.out:
        save_predictions(arguments.out, predictions, saved.bugs)
        print(f"Saved {counted(len(table), 'prediction')} to {arguments.out}.", file=sys.stderr)
    else:
        write_predictions(sys.stdout, predictions, saved.bugs)
    return DONE
