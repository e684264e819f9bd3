"""All the settings of one experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from nngui.checking.settings import CheckSettings
from nngui.data.settings import DataSettings, ReadSettings
from nngui.errors import InputError
from nngui.settings import Invalidates
from nngui.training.settings import NetworkSettings, PredictionSettings, TrainingSettings

Changes = Mapping[str, Any]
"""New values for some settings, by name."""


@dataclass(frozen=True)
class Experiment:
    """Every setting, in groups. A `Setup` owns one, and a change gives a new one.

    Names are unique across the groups, so a setting can be reached by its name alone.
    """

    reading: ReadSettings = field(default_factory=ReadSettings)
    data: DataSettings = field(default_factory=DataSettings)
    network: NetworkSettings = field(default_factory=NetworkSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    prediction: PredictionSettings = field(default_factory=PredictionSettings)
    check: CheckSettings = field(default_factory=CheckSettings)

    def __getitem__(self, name: str) -> Any:
        return getattr(getattr(self, GROUP_OF[name]), name)

    def changed(self, changes: Changes) -> "Experiment":
        grouped: dict[str, dict[str, Any]] = {}
        for name, value in changes.items():
            if name not in SPECS:
                raise InputError(f"There is no setting called “{name}”.")
            grouped.setdefault(GROUP_OF[name], {})[name] = value
        groups = {group: replace(getattr(self, group), **new) for group, new in grouped.items()}
        return replace(self, **groups)

    def values(self, *groups: str) -> dict[str, Any]:
        """The settings of some groups, or of all, as plain data that `changed` takes."""
        return {name: self[name] for name in SPECS if not groups or GROUP_OF[name] in groups}

    def differences(self, other: "Experiment") -> dict[str, Any]:
        """This experiment's value for each setting where the other has another."""
        return {name: self[name] for name in SPECS if self[name] != other[name]}


_GROUPS = {group.name: getattr(Experiment(), group.name).specs() for group in fields(Experiment)}
GROUP_OF = {name: group for group, specs in _GROUPS.items() for name in specs}
SPECS = {name: spec for specs in _GROUPS.values() for name, spec in specs.items()}


def invalidated_by(names: Iterable[str]) -> Invalidates:
    """All that a change of these settings invalidates."""
    invalid = Invalidates.NOTHING
    for name in names:
        invalid |= SPECS[name].invalidates
    return invalid
