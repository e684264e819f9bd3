"""The options, made from the statements of the settings."""

from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from nngui import __version__
from nngui.cli.terminal.printing import print_refusal_as_json
from nngui.data.samples import SAMPLES
from nngui.training.experiment import GROUP_OF, SPECS, Experiment

_TITLES = {
    "reading": "reading the file",
    "data": "columns and split",
    "network": "the network",
    "training": "training",
    "prediction": "predictions",
    "check": "the gradient check",
}
_SUBCOMMANDS = {
    "inspect": "show how a file is read",
    "train": "train a network and export its weights",
    "predict": "apply exported weights to a file, as CSV on standard output",
    "check": "check backprop against the numeric gradient",
    "sweep": "train over some values of one setting, on all cores",
}


class _Parser(ArgumentParser):
    wants_json = False

    def error(self, message: str) -> NoReturn:
        if self.wants_json:
            print_refusal_as_json(message)
        super().error(message)


def parse(argv: Sequence[str]) -> Namespace:
    command = argv[0] if argv and argv[0] in _SUBCOMMANDS else "window"
    parser = _parser(command)
    parser.wants_json = "--json" in argv
    arguments, extra = parser.parse_known_args(argv if command == "window" else argv[1:])
    if extra:
        meant = get_close_matches(argv[0], _SUBCOMMANDS, 1) if command == "window" else []
        remedy = f" Did you mean “nngui {meant[0]}”?" if meant else ""
        parser.error(f"unrecognized arguments: {' '.join(extra)}.{remedy}")
    arguments.command = command
    return arguments


def changes(arguments: Namespace) -> dict[str, Any]:
    """The settings that were given."""
    return {name: value for name, value in vars(arguments).items() if name in SPECS}


def _parser(command: str) -> _Parser:
    if command == "window":
        others = "".join(f"\n  {name:9}{text}" for name, text in _SUBCOMMANDS.items())
        parser = _Parser(
            "nngui",
            f"nngui [FILE] [options]\n       nngui {'|'.join(_SUBCOMMANDS)} --help",
            f"Open the window.\n\nsubcommands, which need no display:{others}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        parser.add_argument(
            "data", nargs="?", metavar="FILE", help="data, a sample, a model, an experiment or code"
        )
        parser.add_argument("--version", action="version", version=f"nngui {__version__}")
    else:
        model = "MODEL " if command == "predict" else ""
        data = "[DATA] [--code FILE]" if command == "check" else "DATA"
        parser = _Parser(
            f"nngui {command}", f"nngui {command} {model}{data} [options]", _SUBCOMMANDS[command]
        )
        if model:
            parser.add_argument("weights", type=Path, metavar="MODEL", help="a .npz or a .mat")
        parser.add_argument(
            "data",
            nargs="?" if command == "check" else None,
            metavar="DATA",
            help=f"a data file, an experiment, or one of {', '.join(SAMPLES)}",
        )

    if command == "predict":
        parser.add_argument("--out", type=Path, metavar="FILE", help="write the CSV here instead")
        _add_settings(
            parser, [*Experiment().values("reading"), "target", "ignore", "dates", "threshold"]
        )
        return parser
    parser.add_argument(
        "--weights",
        type=Path,
        metavar="FILE",
        help="start from a model .npz, or Theta1, … in a .mat",
    )
    parser.add_argument("--test", type=Path, metavar="FILE", help="a separate file of test rows")
    if command != "window":
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    if command in ("check", "window"):
        parser.add_argument(
            "--code", type=Path, metavar="FILE", help="check your own .py, .ipynb or .m file"
        )
        parser.add_argument(
            "--python", type=Path, metavar="PATH", help="the interpreter that runs your program"
        )
    if command == "train":
        from nngui.files.exports import EXPORTS  # Slow to import, and only train writes them.

        parser.add_argument(
            "--out",
            type=Path,
            metavar="M.npz",
            help="export by suffix: "
            + "; ".join(f"{suffix} ({each.title})" for suffix, each in EXPORTS.items()),
        )
        parser.add_argument(
            "--save", type=Path, metavar="E.nngui", help="save the whole experiment"
        )
    if command == "sweep":
        parser.add_argument(
            "--vary", metavar="NAME=A,B", help="an option, width or depth, with its values"
        )
        parser.add_argument("--seeds", type=int, default=1, metavar="N", help="runs for each value")
        parser.add_argument(
            "--jobs", type=int, metavar="N", help="worker processes; by default, one a core"
        )
    _add_settings(parser, list(SPECS), first="check" if command == "check" else "")
    return parser


def _add_settings(parser: ArgumentParser, names: Sequence[str], first: str = "") -> None:
    order = sorted(_TITLES, key=lambda group: group != first)
    groups = {group: parser.add_argument_group(_TITLES[group]) for group in order}
    defaults = Experiment()
    for name in names:
        spec = SPECS[name]
        repeated = spec.many and spec.type is str and not spec.choices
        kind = {int: "N", float: "X", str: "COL" if repeated or name == "group" else "NAME"}[
            spec.type
        ]
        if name == "kind":
            kind += "=KIND"
        forms = [
            *(spec.choices or [f"{kind},…" if spec.many and not repeated else kind]),
            *spec.words,
        ]
        default = "Repeatable." if repeated else f"Default: {spec.show(defaults[name])}."
        groups[GROUP_OF[name]].add_argument(
            f"--{name.replace('_', '-')}",
            action="append" if repeated else "store",
            default=SUPPRESS,
            metavar="|".join(forms),
            help=f"{spec.help} {default}".replace("%", "%%"),
        )
