"""Exported weights: the .npz that docs/file-formats.md describes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nngui import __version__
from nngui.core.arrays import Array
from nngui.data.formats.source import Source
from nngui.data.formats.variables import read_variables
from nngui.errors import InputError, listed, reading
from nngui.files.atomic import replacing
from nngui.files.encoding_format import pack_encoding, unpack_encoding
from nngui.files.loaded_model import LoadedModel, checked_network, numbered
from nngui.files.settings_format import pack_settings, pack_values, unpack_values
from nngui.files.thetas import from_thetas
from nngui.training.model import Model
from nngui.training.records.snapshot import Snapshot

FORMAT_VERSION = 2
_SCALING = ("input_offset", "input_scale", "output_offset", "output_scale")


def export_weights(path: Path, snapshot: Snapshot) -> None:
    about = {
        "written_by": f"nngui {__version__}",
        "data": snapshot.dataset.table.name,
        "epoch": snapshot.epoch,
        "planted_bugs": snapshot.bugs,
        "settings": pack_settings(snapshot.experiment.changed(snapshot.untried)),
        "decided": pack_values(snapshot.plan.decided()),
        "scores": snapshot.scores(),
    }
    arrays = model_arrays(snapshot.model(), about)
    if (marks := snapshot.dataset.marks_after_training()) is not None:
        arrays["trained_on"] = marks
    write_arrays(path, arrays)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as stream:
        np.savez(stream, allow_pickle=False, **arrays)


def model_arrays(model: Model, about: Mapping[str, Any]) -> dict[str, Array]:
    network, encoding = model.network, model.encoding
    arrays, described = pack_encoding(encoding)
    for l in network.W:
        arrays[f"W{l}"], arrays[f"b{l}"] = network.W[l], network.b[l][:, 0]
    return arrays | {
        "activations": np.array(network.activations),
        "input_names": np.array(encoding.input_names, str),
        "input_knee": encoding.input_knee,
        "output_knee": encoding.output_knee,
        "labels": encoding.labels,
        "threshold": np.array(model.threshold),
        "format_version": np.array(FORMAT_VERSION),
        "meta": np.array(json.dumps({**about, "encoding": described})),
    }


def holds_weights(names: Sequence[str]) -> bool:
    return "Theta1" in names or "W1" in names


def load_weights(path: Path) -> LoadedModel:
    source = Source.of(path)
    with reading(source.name, "a model"):
        return replace(unpack_model(source.name, read_variables(source)), path=path.absolute())


def unpack_model(name: str, arrays: Mapping[str, Array]) -> LoadedModel:
    """The model in the arrays of a .npz or a .mat. `name` is the file's, for messages."""
    if "Theta1" in arrays:
        return from_thetas(name, arrays)
    if "experiment" in arrays:
        raise InputError(
            f"{name} is a whole experiment, not a model.",
            "Open it in the window, and choose Export weights.",
        )
    if "W1" not in arrays or "meta" not in arrays:
        raise InputError(
            f"{name} is not a model: it holds {listed(list(arrays)) or 'nothing'}.",
            "Choose a .npz that nngui exported, or a .mat with Theta1, Theta2, …",
        )
    check_version(name, int(arrays["format_version"]), FORMAT_VERSION)
    meta = json.loads(str(arrays["meta"]))
    activations = tuple(arrays["activations"].tolist())
    network = checked_network(name, numbered(arrays, "W"), numbered(arrays, "b"), activations)
    encoding = unpack_encoding(arrays, meta["encoding"])
    units = (len(encoding.input_names), len(encoding.output_names))
    lengths = tuple(len(arrays[key]) for key in _SCALING)
    if units != (network.sizes[0], network.sizes[-1]) or not lengths[::2] == lengths[1::2] == units:
        raise ValueError("its weights do not fit its inputs and outputs")
    return LoadedModel(
        name=name,
        model=Model(network=network, encoding=encoding, threshold=float(arrays["threshold"])),
        settings=unpack_values(meta["settings"]),
        data=str(meta["data"]),
        bugs=tuple(meta["planted_bugs"]),
        trained_on=arrays.get("trained_on"),
    )


def check_version(name: str, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{name} was saved by a newer nngui, in format {found}; this one reads up to {known}.",
            "Upgrade nngui to open it.",
        )
