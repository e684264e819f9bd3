"""Settings as they are saved in weights and experiments, and back.

The keys on the left are a file format, and never change. When a setting is renamed in the code,
only its name on the right does. A new setting gets a new line.
"""

from typing import Any

from nngui.errors import InputError
from nngui.files.encoding_format import Json
from nngui.training.experiment import Changes, Experiment

SETTING_OF_KEY = {
    "encoding": "encoding",
    "separator": "separator",
    "header": "header",
    "decimal": "decimal",
    "sheet": "sheet",
    "x": "x",
    "y": "y",
    "size": "size",
    "noise": "noise",
    "target": "target",
    "ignore": "ignore",
    "use": "use",
    "kind": "kind",
    "derived": "derived",
    "task": "task",
    "scale": "scale",
    "validation": "validation",
    "split": "split",
    "group": "group",
    "split_seed": "split_seed",
    "training_rows": "training_rows",
    "dates": "dates",
    "missing_codes": "missing_codes",
    "real": "real",
    "hidden": "hidden",
    "activation": "activation",
    "cost": "cost",
    "init": "init",
    "init_range": "init_range",
    "optimizer": "optimizer",
    "learning_rate": "learning_rate",
    "decay": "decay",
    "batch_size": "batch_size",
    "l2": "l2",
    "l1": "l1",
    "dropout": "dropout",
    "epochs": "epochs",
    "patience": "patience",
    "seed": "seed",
    "precision": "precision",
    "threads": "threads",
    "bug": "bug",
    "threshold": "threshold",
    "epsilon": "epsilon",
    "difference": "difference",
    "rows": "rows",
    "time_limit": "time_limit",
}


def pack_settings(experiment: Experiment) -> Json:
    """Every setting, under the format's keys."""
    return pack_values(experiment.values())


def unpack_settings(packed: Json) -> Experiment:
    """A setting that is newer than the file keeps its default."""
    return Experiment().changed({setting_of(key): value for key, value in packed.items()})


def pack_values(values: Changes) -> Json:
    """The values of just some settings."""
    return {key_of(name): value for name, value in values.items()}


def unpack_values(packed: Json) -> dict[str, Any]:
    """The values by setting, less any that only a later nngui knows."""
    return {SETTING_OF_KEY[key]: value for key, value in packed.items() if key in SETTING_OF_KEY}


def key_of(setting: str) -> str:
    return {name: key for key, name in SETTING_OF_KEY.items()}[setting]


def setting_of(key: str) -> str:
    if key not in SETTING_OF_KEY:
        raise InputError(f"There is no setting called “{key}”.")
    return SETTING_OF_KEY[key]
