"""nngui, with no subcommand: open the window."""

from argparse import Namespace
from pathlib import Path

from nngui.analysis.users_code import is_code
from nngui.cli.arguments import changes
from nngui.training.experiment import Experiment
from nngui.ui.app import open_window


def run(arguments: Namespace) -> int:
    Experiment().changed(changes(arguments))  # A bad option is refused before a window opens.
    file, code = arguments.data, arguments.code
    if file and not code and is_code(Path(file)):
        code, file = Path(file), None
    return open_window(
        file, changes(arguments), arguments.weights, arguments.test, code, arguments.python
    )
