"""Tables, data sets and trainer states as JSON with numbered arrays, and back.

The keys here are a file format. They stay as they are when a field in the code is renamed or
moved, so every field is named, both ways, and the order within each list is spelled out.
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
from nngui.files.settings_format import key_of, pack_values, setting_of, unpack_values
from nngui.training.records.history import COLUMNS, History
from nngui.training.records.state import Change, Event, State, Stop
from nngui.training.records.timeline import Moment, Timeline
from nngui.training.stopping import Best

_HISTORY = ("epoch", "seconds", "train_cost", "train_score", "validation_cost", "validation_score")
_EVENTS = {
    "weights set by hand": Event.BY_HAND,
    "points painted or erased": Event.NEW_ROWS,
    "trained on": Event.TRAINED_ON,
}
_KEY_OF_EVENT = {event: key for key, event in _EVENTS.items()}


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
        "read_as": pack_values(table.read_as),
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
            name=each["name"],
            values=arrays.get(each["values"]),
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
        name=packed["name"],
        columns=tuple(map(column, packed["columns"])),
        named=packed["named"],
        lines=arrays.get(packed["lines"]),
        notes=tuple(packed["notes"]),
        read_as=unpack_values(packed["read_as"]),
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
        each.name: Profile(
            column=each,
            kind=kind,
            notation=Notation(decimal=decimal, unit=unit, plain=plain),
            missing_code=code,
        )
        for each, (kind, code, unit, decimal, plain) in zip(
            table.columns, packed["kinds"], strict=True
        )
    }
    schema = Schema(
        profiles=tuple(profiles.values()),
        targets=tuple(profiles[name] for name in packed["targets"]),
        ignored=packed["ignored"],
        identifiers=tuple(packed["identifiers"]),
        task=packed["task"],
        target_guessed=packed["target_guessed"],
        picture=encoding.picture,
        groups=_unpack_groups(packed["groups"], profiles),
    )
    training, validation, test = map(arrays.get, packed["rows"])
    method, description = packed["split"]
    split = Split(
        training=training,
        validation=validation,
        test=test,
        method=method,
        description=description,
        spare=arrays.get(packed["spare_rows"]),
        doubts=tuple(packed["split_doubts"]),
    )
    seen = table
    if matched_by:
        roles = replace(matched_by, target=packed["targets"], ignore=tuple(schema.ignored))
        seen = match_table(table, encoding, roles).table
    return build_dataset(
        table,
        seen,
        schema,
        encoding,
        split,
        packed["precision"],
        tuple(packed["notes"]),
        arrays.get(packed["trained_before"]),
    )


def _unpack_groups(packed: list[Any] | None, profiles: Mapping[str, Profile]) -> Groups | None:
    if not packed:
        return None
    name, of_individuals, only_identifies, *later = packed
    return Groups(
        profile=profiles[name],
        of_individuals=of_individuals,
        only_identifies=only_identifies,
        binding=later[0] if later else True,  # Earlier files end before it.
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
    return {
        "position": state.position,
        "epoch": state.epoch,
        "steps": state.steps,
        "updates": state.updates,
        "averaged": state.averaged,
        "examples": state.examples,
        "seconds": state.seconds,
        "counted_from": state.counted_from,
        "start_cost": state.start_cost,
        "weights": arrays.put(state.weights),
        "initial": arrays.put(state.initial),
        "finite": arrays.put(state.finite),
        "average": arrays.put(state.average),
        "order": arrays.put(state.order),
        "outputs": arrays.put(state.outputs),
        "best": _pack_best(state.best, arrays),
        "memory": [arrays.put(each) for each in state.memory],
        "random": [each.bit_generator.state for each in (state.shuffle, state.dropout)],
        "stopped": state.stopped,
        "history": _pack_history(state.history, arrays),
        "moments": [(each.epoch, arrays.put(each.weights)) for each in state.timeline.moments],
        "moment_stride": state.timeline.stride,
        "changes": [_pack_change(each) for each in state.changes],
        "inherited_bugs": state.inherited_bugs,
        "pretrained": state.pretrained,
        "rehearsal": state.rehearsal and pack_state(state.rehearsal, arrays),
    }


def unpack_state(packed: Json, arrays: Arrays) -> State:
    shuffle, dropout = generators = [np.random.default_rng() for _ in range(2)]
    for generator, saved in zip(generators, packed["random"], strict=True):
        generator.bit_generator.state = saved
    moments = (Moment(epoch=epoch, weights=arrays.get(name)) for epoch, name in packed["moments"])
    return State(
        position=packed["position"],
        epoch=packed["epoch"],
        steps=packed["steps"],
        updates=packed["updates"],
        averaged=packed["averaged"],
        examples=packed["examples"],
        seconds=packed["seconds"],
        counted_from=packed["counted_from"],
        start_cost=packed["start_cost"],
        weights=arrays.get(packed["weights"]),
        initial=arrays.get(packed["initial"]),
        finite=arrays.get(packed["finite"]),
        average=arrays.get(packed["average"]),
        order=arrays.get(packed["order"]),
        outputs=arrays.get(packed["outputs"]),
        best=_unpack_best(packed["best"], arrays),
        memory=[arrays.get(name) for name in packed["memory"]],
        shuffle=shuffle,
        dropout=dropout,
        stopped=packed["stopped"] and Stop(packed["stopped"]),
        history=_unpack_history(packed["history"], arrays),
        timeline=Timeline(moments=tuple(moments), stride=packed["moment_stride"]),
        changes=tuple(map(_unpack_change, packed["changes"])),
        inherited_bugs=tuple(packed.get("inherited_bugs", ())),
        pretrained=packed["pretrained"],
        rehearsal=packed["rehearsal"] and unpack_state(packed["rehearsal"], arrays),
    )


def _pack_best(best: Best, arrays: Arrays) -> Json:
    return {
        "cost": best.cost,
        "epoch": best.epoch,
        "averaged": best.averaged,
        "bar": best.bar,
        "progress_epoch": best.progress_epoch,
        "weights": arrays.put(best.weights),
    }


def _unpack_best(packed: Json, arrays: Arrays) -> Best:
    return Best(
        cost=packed["cost"],
        epoch=packed["epoch"],
        averaged=packed["averaged"],
        bar=packed["bar"],
        progress_epoch=packed["progress_epoch"],
        weights=arrays.get(packed["weights"]),
    )


def _pack_history(history: History, arrays: Arrays) -> list[Any]:
    table = history.table().take([COLUMNS.index(name) for name in _HISTORY], axis=1)
    return [arrays.put(table), history.length, history.stride, history.seen]


def _unpack_history(packed: list[Any], arrays: Arrays) -> History:
    name, length, stride, seen = packed
    history, table = History(length=length, stride=stride, seen=seen), arrays.get(name)
    history.rows[: len(table)] = table.take([_HISTORY.index(each) for each in COLUMNS], axis=1)
    return history


def _pack_change(change: Change) -> list[Any]:
    key = _KEY_OF_EVENT[change.name] if isinstance(change.name, Event) else key_of(change.name)
    return [change.step, change.epoch, key, change.old, change.new]


def _unpack_change(packed: list[Any]) -> Change:
    step, epoch, key, old, new = packed
    name = _EVENTS.get(key) or setting_of(key)
    return Change(step=step, epoch=epoch, name=name, old=old, new=new)
