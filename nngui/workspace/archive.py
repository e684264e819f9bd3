"""Experiment files: runs with their settings, data and state, in one zip of arrays and JSON."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nngui import __version__
from nngui.core.network import Network
from nngui.core.parameters import Parameters
from nngui.data.datasets.dataset import Dataset, empty_dataset
from nngui.data.formats.source import Source
from nngui.data.formats.variables import read_variables
from nngui.data.samples.drawing import Drawing
from nngui.data.table import Table
from nngui.errors import InputError, reading
from nngui.files.encoding_format import Json, pack_encoding, unpack_encoding
from nngui.files.loaded_model import LoadedModel
from nngui.files.packing import (
    Arrays,
    pack_decisions,
    pack_state,
    pack_table,
    unpack_dataset,
    unpack_state,
    unpack_table,
    unpack_test_rows,
)
from nngui.files.settings_format import pack_settings, unpack_settings
from nngui.files.upgrading import upgrade_from_1
from nngui.files.weights import check_version, write_arrays
from nngui.machine import physical_memory
from nngui.training.experiment import Experiment
from nngui.training.model import Model
from nngui.training.records.snapshot import Snapshot
from nngui.workspace.runs import UNNUMBERED, Run
from nngui.workspace.setup import Setup

FORMAT_VERSION = 2
MANIFEST = "experiment"
_HEADER = 256  # More bytes than stand before any array in the file.


def save_experiment(path: Path, runs: Sequence[Run]) -> None:
    """The first run is the current one. A table that runs share is stored once."""
    arrays = Arrays()
    tables = list(dict.fromkeys(table for run in runs for table in run.setup.tables))
    datasets = list({run.setup.prepared: run.setup for run in runs}.values())

    def pack_dataset(setup: Setup) -> Json:
        scaling, described = pack_encoding(setup.prepared.encoding)
        return pack_decisions(setup.prepared, arrays) | {
            "table": tables.index(setup.prepared.table),
            "test_table": None if setup.test is None else tables.index(setup.test),
            "encoding": described,
            "scaling": {name: arrays.put(array) for name, array in scaling.items()},
        }

    def pack_network(network: Network | None) -> Json | None:
        if network is None:
            return None
        return {
            "sizes": network.sizes,
            "activations": network.activations,
            "weights": arrays.put(network.parameters.flat),
        }

    def pack_run(run: Run) -> Json:
        setup, saved = run.setup, run.setup.saved
        return {
            "name": run.name,
            "pinned": run.pinned,
            "settings": pack_settings(setup.experiment),
            "sample": setup.origin if isinstance(setup.origin, str) else None,
            "dataset": [each.prepared for each in datasets].index(setup.prepared),
            "painted": setup.drawing.points,
            "erased": sorted(setup.drawing.erased),
            "opened": saved
            and {
                "name": saved.name,
                "bugs": saved.bugs,
                "network": pack_network(saved.model.network),
            },
            "start": pack_network(setup.start),
            "typed": setup.typed,
            "state": pack_state(run.state, arrays),
        }

    manifest = {
        "written_by": f"nngui {__version__}",
        "tables": [pack_table(each, arrays) for each in tables],
        "datasets": [pack_dataset(each) for each in datasets],
        "runs": [pack_run(each) for each in runs],
    }
    text = np.frombuffer(json.dumps(manifest, default=np.generic.item).encode(), np.uint8)
    content = {MANIFEST: text, "format_version": np.array(FORMAT_VERSION), **arrays.content}
    if (size := sum(each.nbytes + _HEADER for each in content.values())) > _most_bytes():
        raise InputError(
            f"{path.name} would take {size / 1e9:,.1f} GB, more than this computer could open "
            "again. Nothing was changed.",
            "Unpin some runs, or export their weights.",
        )
    write_arrays(path, content)


def _most_bytes() -> int:
    """The one limit on an experiment, for saving and for opening: it has to fit in memory."""
    return physical_memory()


def load_experiment(path: Path) -> list[Run]:
    source = Source.of(path)
    with reading(source.name, "an experiment"):
        arrays = Arrays(read_variables(source, _most_bytes()))
        if MANIFEST not in arrays.content:
            raise InputError(f"{source.name} is not an experiment that nngui saved.")
        check_version(source.name, int(arrays.get("format_version")), FORMAT_VERSION)
        manifest = json.loads(arrays.get(MANIFEST).tobytes())
        if int(arrays.get("format_version")) == 1:
            upgrade_from_1(manifest, arrays)
        tables = [unpack_table(each, arrays) for each in manifest["tables"]]
        datasets: dict[int, tuple[Dataset, Table | None]] = {}
        runs = []
        for packed in manifest["runs"]:
            experiment, index = unpack_settings(packed["settings"]), packed["dataset"]
            if index not in datasets:
                datasets[index] = _dataset(
                    manifest["datasets"][index], arrays, tables, experiment, bool(packed["opened"])
                )
            runs.append(_run(packed, arrays, experiment, *datasets[index]))
        return runs


class Glance(NamedTuple):
    """What can be said of an experiment file without reading its data."""

    data_name: str
    cherished: int
    """How many of its runs are named or pinned."""


def glance_at(path: Path) -> Glance:
    with reading(path.name, "an experiment"), np.load(path) as arrays:
        manifest = json.loads(arrays[MANIFEST].tobytes())
        dataset = manifest["datasets"][manifest["runs"][0]["dataset"]]
        return Glance(
            str(manifest["tables"][dataset["table"]]["name"]),
            sum(bool(run["name"] or run["pinned"]) for run in manifest["runs"]),
        )


def cherished_runs_in(path: Path) -> int:
    """How many named or pinned runs would go with this file, whatever it is, if it exists."""
    with suppress(InputError):
        return glance_at(path).cherished
    return 0


def _dataset(
    packed: Json, arrays: Arrays, tables: list[Table], experiment: Experiment, opened: bool
) -> tuple[Dataset, Table | None]:
    scaling = {name: arrays.get(key) for name, key in packed["scaling"].items()}
    table, encoding = tables[packed["table"]], unpack_encoding(scaling, packed["encoding"])
    if not table.columns:
        return empty_dataset(encoding, trained_before=arrays.get(packed["trained_before"])), None
    dataset = unpack_dataset(packed, arrays, table, encoding, experiment.data if opened else None)
    if packed["test_table"] is None:
        return dataset, None
    test = tables[packed["test_table"]]
    return unpack_test_rows(packed, arrays, dataset, test, experiment.data.dates), test


def _run(
    packed: Json, arrays: Arrays, experiment: Experiment, dataset: Dataset, test: Table | None
) -> Run:
    def network(each: Json) -> Network:
        return Network(
            Parameters(tuple(each["sizes"]), arrays.get(each["weights"])),
            tuple(each["activations"]),
        )

    opened = packed["opened"]
    saved = opened and LoadedModel(
        opened["name"],
        Model(network(opened["network"]), dataset.encoding),
        bugs=tuple(opened["bugs"]),
        trained_on=dataset.trained_before,
    )
    origin = packed["sample"] or (dataset.table if dataset.table.columns else None)
    drawing = Drawing(tuple(map(tuple, packed["painted"])), frozenset(packed["erased"]))
    state = unpack_state(packed["state"], arrays)
    setup = Setup(
        origin,
        experiment,
        dataset,
        saved,
        test,
        drawing,
        packed["start"] and network(packed["start"]),
        state.inherited_bugs,
        packed.get("typed", False),
    )
    snapshot = Snapshot.of(experiment, setup.dataset, setup.plan, state, at_rest=True)
    return Run(UNNUMBERED, setup, snapshot, state, packed["name"], packed["pinned"])
