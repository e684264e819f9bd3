"""Edits to the roles and kinds of columns, as changes of settings."""

from enum import StrEnum

from nngui.data.settings import NO_GROUP
from nngui.training.experiment import Changes
from nngui.workspace.setup import Setup


class Role(StrEnum):
    """What the user can make of a column."""

    INPUT = "input"
    IGNORED = "ignored"
    TARGET = "target"
    ANOTHER_TARGET = "another target"
    """A target beside the present ones."""


def _without(setup: Setup, setting: str, name: str) -> list[str]:
    table = setup.dataset.table
    return [each for each in setup.experiment[setting] if table.find(each).name != name]


def _targets(setup: Setup) -> list[str]:
    return [each.name for each in setup.dataset.schema.targets]


def with_role(setup: Setup, name: str, role: str) -> Changes:
    """Give a column a `Role`."""
    role = Role(role)
    changes: dict[str, object] = {key: _without(setup, key, name) for key in ("ignore", "use")}
    # The other targets are written down, so that a guess does not move when the columns change.
    others = [each for each in _targets(setup) if each != name]
    if role in (Role.INPUT, Role.IGNORED):
        key = "use" if role is Role.INPUT else "ignore"
        changes |= {"target": others, key: [*_without(setup, key, name), name]}
    else:
        changes["target"] = [name] if role is Role.TARGET else [*others, name]
        if setup.experiment.data.group == name:
            changes["group"] = None
    return changes if changes["target"] == _targets(setup) else changes | {"task": None}


def with_kind(setup: Setup, name: str, kind: str) -> Changes:
    table = setup.dataset.table
    kinds = [
        each
        for each in setup.experiment.data.kind
        if table.find(each.rpartition("=")[0]).name != name
    ]
    changes: dict[str, object] = {"kind": [*kinds, f"{name}={kind}"], "target": _targets(setup)}
    if name in _targets(setup):
        changes["task"] = "regression" if kind == "number" else None
    return changes


def with_group(setup: Setup, name: str, together: bool) -> Changes:
    return {"group": name if together else NO_GROUP, "target": _targets(setup)}


def with_real(setup: Setup, name: str, real: bool) -> Changes:
    """Whether to take every number of a column as it is written."""
    return {"real": [*_without(setup, "real", name), *[name] * real]}
