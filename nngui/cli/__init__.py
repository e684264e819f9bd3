"""The command line: arguments in, results out. With no subcommand it opens the window.

Each subcommand is a module of that name, with a function `run` that gives the exit status.
`terminal` holds printing and signals, and `outputs` the files that a command writes.
"""

import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from nngui.cli.arguments import parse
from nngui.cli.statuses import BAD_INPUT, stopped_by
from nngui.cli.terminal.printing import print_refusal_as_json
from nngui.cli.terminal.signals import (
    catching_signals,
    keeping_handlers,
    raise_if_stopped,
    stop_signal,
)
from nngui.cli.terminal.streams import standard_streams, warn
from nngui.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and give its exit status. Signal handlers are left as they were found."""
    with standard_streams(), keeping_handlers():
        arguments = parse(sys.argv[1:] if argv is None else argv)
        try:
            if arguments.command == "window":  # It handles signals in its own way.
                return _run(arguments)
            with catching_signals():
                status = _run(arguments)
                # A file that could not be written matters more than why the run stopped.
                if (number := stop_signal()) and status != BAD_INPUT:
                    return stopped_by(number)
                return status
        except KeyboardInterrupt as interrupt:
            return stopped_by(getattr(interrupt, "number", signal.SIGINT))


def _run(arguments: Namespace) -> int:
    """Whatever the user can put right becomes a message, and never a traceback."""
    try:
        status: int = import_module(f"nngui.cli.{arguments.command}").run(arguments)
        return status
    except InputError as error:
        problem = str(error)
    except MemoryError:
        problem = "There is not enough memory. Use fewer rows or classes, or a smaller network."
    except OSError as error:
        problem = f"{error.strerror or error}."
    raise_if_stopped()  # An interrupted reader may have blamed the file.
    warn(f"nngui: {problem}")
    if getattr(arguments, "json", False):
        print_refusal_as_json(problem)
    return BAD_INPUT
