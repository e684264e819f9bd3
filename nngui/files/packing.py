"""Tables, data sets and trainer states as JSON with numbered arrays, and back.

The keys here are a file format. They stay as they are when a field in the code is renamed.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from nngui.core.arrays import Array
from nngui.data.cells import Notation
from nngui.data.column import Column
from nngui.data.datasets.dataset import Dataset, build_dataset
from nngui.data.datasets.reopening import match_table
from nngui.data.datasets.separate_test import labelled_part
from nngui.data.encoding.encoding import Encoding
from nngui.data.schema.groups import Groups
from nngui.data.schema.kinds import Profile
from nngui.data.schema.roles import Schema
from nngui.data.schema.split import Split
from nngui.data.settings import DataSettings
from nngui.data.table import Table
from nngui.files.encoding_format import Json, pack_picture, unpack_picture
from nngui.training.records.history import History
from nngui.training.records.state import Change, State, Stop
from nngui.training.records.timeline import Moment, Timeline
from nngui.training.stopping import Best

_COUNTS = (
    "position",
    "epoch",
    "steps",
    "updates",
    "averaged",
    "examples",
    "seconds",
    "counted_from",
    "start_cost",
)
_VECTORS = ("weights", "initial", "finite", "average", "order", "outputs")
_BEST = ("cost", "epoch", "averaged", "bar", "progress_epoch")


class Arrays:
    """The arrays of one file. JSON refers to them by name."""

    def __init__(self, content: Mapping[str, Array] | None = None) -> None:
        self.content = dict(content or {})

    def put(self, array: Array | None) -> str | None:
        if array is None:
            return None
        self.content[name := f"array{len(self.content)}"] = array
        return name

    def get(self, name: str | None) -> Any:
        return None if name is None else self.content[name]


def pack_table(table: Table, arrays: Arrays) -> Json:
    def column(each: Column) -> Json:
        packed = {
            "name": each.name,
            "values": arrays.put(each.values),
            "decimal": each.decimal,
            "declared": each.declared,
        }
        if each.codes is not None:
            joined = np.frombuffer("".join(each.texts).encode(errors="surrogatepass"), np.uint8)
            lengths = np.fromiter(map(len, each.texts), np.int64)
            packed |= {
                "codes": arrays.put(each.codes),
                "texts": arrays.put(joined),
                "lengths": arrays.put(lengths),
            }
        return packed

    return {
        "name": table.name,
        "columns": [column(each) for each in table.columns],
        "named": table.named,
        "spacers": table.spacers,
        "lines": arrays.put(table.lines),
        "notes": table.notes,
        "read_as": dict(table.read_as),
        "targets": table.targets,
        "usual_target": table.usual_target,
        "asides": table.asides,
        "decimal_shown": table.decimal_shown,
        "parts": arrays.put(table.parts),
        "picture": pack_picture(table.picture),
        "by_column": table.by_column,
    }


def unpack_table(packed: Json, arrays: Arrays) -> Table:
    def column(each: Json) -> Column:
        plain = Column(
            each["name"],
            arrays.get(each["values"]),
            decimal=each["decimal"],
            declared=each["declared"],
        )
        if "codes" not in each:
            return plain
        joined = arrays.get(each["texts"]).tobytes().decode(errors="surrogatepass")
        ends = pairwise([0, *np.cumsum(arrays.get(each["lengths"])).tolist()])
        return replace(
            plain, codes=arrays.get(each["codes"]), texts=tuple(joined[a:b] for a, b in ends)
        )

    return Table(
        packed["name"],
        tuple(map(column, packed["columns"])),
        packed["named"],
        arrays.get(packed["lines"]),
        tuple(packed["notes"]),
        packed["read_as"],
        targets=tuple(packed["targets"]),
        parts=arrays.get(packed["parts"]),
        picture=unpack_picture(packed["picture"]),
        by_column=packed["by_column"],
        spacers=tuple(packed.get("spacers", ())),
        usual_target=packed["usual_target"],
        asides=tuple(packed["asides"]),
        decimal_shown=packed["decimal_shown"],
    )


def pack_decisions(dataset: Dataset, arrays: Arrays) -> Json:
    """All that was guessed or drawn, so that no later version's guesses can change the data."""
    schema, split, groups = dataset.schema, dataset.split, dataset.schema.groups
    return {
        "kinds": [
            (
                each.kind,
                each.missing_code,
                each.notation.unit,
                each.notation.decimal,
                each.notation.plain,
            )
            for each in schema.profiles
        ],
        "targets": [each.name for each in schema.targets],
        "ignored": schema.ignored,
        "identifiers": schema.identifiers,
        "task": schema.task,
        "target_guessed": schema.target_guessed,
        "groups": groups
        and (groups.profile.name, groups.of_individuals, groups.only_identifies, groups.binding),
        "rows": [arrays.put(rows) for rows in (split.training, split.validation, split.test)],
        "spare_rows": arrays.put(split.spare),
        "split": (split.method, split.description),
        "split_doubts": split.doubts,
        "precision": dataset.training.x.dtype.name,
        "notes": dataset.table_notes,
        "trained_before": arrays.put(dataset.trained_before),
        "test_rows": arrays.put(dataset.test.rows),
        "test_notes": dataset.test_notes,
        "test_doubts": dataset.test_doubts,
    }


def unpack_dataset(
    packed: Json, arrays: Arrays, table: Table, encoding: Encoding, matched_by: DataSettings | None
) -> Dataset:
    """`matched_by` is for an encoding that came from another table, with opened weights."""
    profiles = {
        each.name: Profile(each, kind, Notation(decimal, unit, plain), code)
        for each, (kind, code, unit, decimal, plain) in zip(
            table.columns, packed["kinds"], strict=True
        )
    }
    groups = packed["groups"]
    schema = Schema(
        tuple(profiles.values()),
        tuple(profiles[name] for name in packed["targets"]),
        packed["ignored"],
        tuple(packed["identifiers"]),
        packed["task"],
        packed["target_guessed"],
        encoding.picture,
        groups and Groups(profiles[groups[0]], *groups[1:]),
    )
    training, validation, test = map(arrays.get, packed["rows"])
    method, description = packed["split"]
    spare, doubts = arrays.get(packed["spare_rows"]), tuple(packed["split_doubts"])
    seen = table
    if matched_by:
        roles = replace(matched_by, target=packed["targets"], ignore=tuple(schema.ignored))
        seen = match_table(table, encoding, roles).table
    return build_dataset(
        table,
        seen,
        schema,
        encoding,
        Split(training, validation, test, method, description, spare, doubts),
        packed["precision"],
        tuple(packed["notes"]),
        arrays.get(packed["trained_before"]),
    )


def unpack_test_rows(
    packed: Json, arrays: Arrays, dataset: Dataset, table: Table, dates: str | None
) -> Dataset:
    seen = match_table(table, dataset.encoding, DataSettings(dates=dates)).table
    test = labelled_part(dataset, table, seen)
    return replace(
        dataset,
        test=test.take(np.isin(test.rows, arrays.get(packed["test_rows"]))),
        test_notes=tuple(packed["test_notes"]),
        test_doubts=tuple(packed["test_doubts"]),
    )


def pack_state(state: State, arrays: Arrays) -> Json:
    history = state.history
    return {
        **{name: getattr(state, name) for name in _COUNTS},
        **{name: arrays.put(getattr(state, name)) for name in _VECTORS},
        "best": {name: getattr(state.best, name) for name in _BEST}
        | {"weights": arrays.put(state.best.weights)},
        "memory": [arrays.put(each) for each in state.memory],
        "random": [each.bit_generator.state for each in (state.shuffle, state.dropout)],
        "stopped": state.stopped,
        "history": [arrays.put(history.table()), history.length, history.stride, history.seen],
        "moments": [(each.epoch, arrays.put(each.weights)) for each in state.timeline.moments],
        "moment_stride": state.timeline.stride,
        "changes": state.changes,
        "inherited_bugs": state.inherited_bugs,
        "pretrained": state.pretrained,
        "rehearsal": state.rehearsal and pack_state(state.rehearsal, arrays),
    }


def unpack_state(packed: Json, arrays: Arrays) -> State:
    shuffle, dropout = generators = [np.random.default_rng() for _ in range(2)]
    for generator, saved in zip(generators, packed["random"], strict=True):
        generator.bit_generator.state = saved
    rows, length, stride, seen = packed["history"]
    history = History(length=length, stride=stride, seen=seen)
    history.rows[: len(arrays.get(rows))] = arrays.get(rows)
    moments = tuple(Moment(epoch, arrays.get(name)) for epoch, name in packed["moments"])
    return State(
        **{name: packed[name] for name in _COUNTS},
        **{name: arrays.get(packed[name]) for name in _VECTORS},
        best=Best(
            arrays.get(packed["best"]["weights"]), **{name: packed["best"][name] for name in _BEST}
        ),
        memory=[arrays.get(name) for name in packed["memory"]],
        shuffle=shuffle,
        dropout=dropout,
        stopped=packed["stopped"] and Stop(packed["stopped"]),
        history=history,
        timeline=Timeline(moments, packed["moment_stride"]),
        changes=tuple(Change(*each) for each in packed["changes"]),
        inherited_bugs=tuple(packed.get("inherited_bugs", ())),
        pretrained=packed["pretrained"],
        rehearsal=packed["rehearsal"] and unpack_state(packed["rehearsal"], arrays),
    )
