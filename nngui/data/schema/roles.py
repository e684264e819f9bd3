"""The role of each column: the user's choices, and guesses for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nngui.data.limits import MAX_CLASSES
from nngui.data.schema.far_values import with_missing_codes
from nngui.data.schema.groups import Groups, find_groups
from nngui.data.schema.identifiers import Identifier, identifier_reason
from nngui.data.schema.kinds import KINDS, Profile, profile_columns
from nngui.data.schema.pictures import guess_picture, label_beside_pixels
from nngui.data.schema.targets import (
    guess_targets,
    holds_classes,
    names_one_target,
    numbered_targets,
    one_hot_set,
)
from nngui.data.settings import DataSettings
from nngui.data.table import Picture, Table
from nngui.errors import InputError, listed


@dataclass(frozen=True, eq=False)
class Schema:
    profiles: tuple[Profile, ...]
    targets: tuple[Profile, ...]
    """For classification there is one, or else a column of 0 and 1 for each class."""
    ignored: dict[str, str]
    """The reason why each ignored column is left out."""
    identifiers: tuple[str, ...]
    task: str
    target_guessed: bool = False
    picture: Picture | None = None
    groups: Groups | None = None

    @cached_property
    def inputs(self) -> list[Profile]:
        return [each for each in self.profiles if self.role(each) == "input"]

    def role(self, profile: Profile) -> str:
        if profile in self.targets:
            return "target"
        return "ignored" if profile.name in self.ignored else "input"


def chosen_kinds(table: Table, settings: DataSettings) -> dict[str, str]:
    kinds = {}
    for entry in settings.kind:
        wanted, _, kind = entry.rpartition("=")
        if kind not in KINDS:
            raise InputError(f"“{entry}” is not COLUMN=KIND.", f"The kinds are {listed(KINDS)}.")
        kinds[table.find(wanted).name] = kind
    return kinds


def real_columns(table: Table, settings: DataSettings) -> set[str]:
    """The columns whose every number is to be taken as it is written."""
    everything = settings.missing_codes == "none"
    return set(table.names) if everything else {table.find(each).name for each in settings.real}


def find_schema(table: Table, settings: DataSettings) -> Schema:
    profiles = profile_columns(table, chosen_kinds(table, settings))
    profiles = with_missing_codes(profiles, real_columns(table, settings))
    by_name = {each.name: each for each in profiles}

    def find(wanted: Sequence[str]) -> list[Profile]:
        return list(dict.fromkeys(by_name[table.find(each).name] for each in wanted))

    refused, insisted = find(settings.ignore), find(settings.use)
    targets = find(settings.target) or [
        each for each in find(table.targets) if each not in refused + insisted
    ]
    if both := [each.name for each in targets if each in refused]:
        raise InputError(f"“{both[0]}” cannot be both the target and ignored.")
    identifiers = {
        each.name: reason for each in profiles if (reason := identifier_reason(each, table))
    }
    grouping = find([settings.group] if settings.group else [])
    offered = [each for each in profiles if each not in refused]
    guessed = not targets
    if guessed:
        not_targets = [*insisted, *grouping, *find(table.asides)]
        targets = _guess_targets(table, offered, identifiers, not_targets)
    one_hot = one_hot_set(targets[0], profiles)
    if (
        guessed
        and one_hot
        and not (set(one_hot) & {*refused, *insisted} or names_one_target(one_hot))
    ):
        targets = one_hot

    others = [each for each in offered if each not in targets]
    picture = guess_picture(table, [each for each in others if each.name not in identifiers])
    related = (one_hot, numbered_targets(profiles), find(table.targets))
    siblings = [each for some in related if set(targets) <= set(some) for each in some]
    reasons = {
        **{each.name: _unusable(each) for each in others if not picture},
        **identifiers,
        **dict.fromkeys(table.asides, "the file says so"),
        **{each.name: "another target, which would give this one away" for each in siblings},
    }
    inputs = [each for each in others if not reasons.get(each.name)]
    groups = find_groups(
        table, profiles, inputs, targets, settings.group, picture is not None, insisted
    )
    if groups and groups.only_identifies and (len(inputs) > 1 or groups.profile not in inputs):
        name = groups.profile.name
        reasons[name] = identifiers[name] = "an identifier that rows share"
    ignored = dict.fromkeys((each.name for each in refused), "as you chose")
    for each in others:
        if (reason := reasons.get(each.name)) and each not in insisted:
            ignored[each.name] = reason
    if all(each.name in ignored for each in others):
        # With nothing else to go on, 1, 2, 3, ... is an input after all.
        counters = [each.name for each in others if ignored[each.name] is Identifier.ROW_NUMBER]
        if not counters:
            raise _no_inputs(table, ignored)
        del ignored[counters[0]], identifiers[counters[0]]

    if len(targets) > 1 and set(targets) == set(one_hot) and settings.task != "regression":
        task = "classification"
    else:
        task = _task(targets, settings.task, picture is not None)
    dates = [each.name for each in others if each.kind == "date"]  # They tell rows apart too.
    kept = tuple(name for name in identifiers or dates if name in ignored)
    return Schema(tuple(profiles), tuple(targets), ignored, kept, task, guessed, picture, groups)


def _unusable(profile: Profile) -> str | None:
    if profile.kind == "date":
        return "a date or time"
    if profile.kind != "text" and len(profile.absent) == len(profile.column):
        return "empty"
    return "the same in every row" if profile.kind != "text" and profile.constant else None


def _guess_targets(
    table: Table, offered: list[Profile], identifiers: dict[str, str], barred: list[Profile]
) -> list[Profile]:
    candidates = [each for each in offered if each.name not in identifiers]
    if label := label_beside_pixels(table, candidates):
        return [label]
    usable = [each for each in candidates if not _unusable(each) and each not in barred]
    if not usable:
        raise InputError(
            f"No column of {table.name} can be a target: none has numbers or categories that vary.",
            "Check the separator and the header row.",
        )
    return guess_targets(table, usable)


def _no_inputs(table: Table, ignored: dict[str, str]) -> InputError:
    if len(table.columns) == 1:
        return InputError(
            f"{table.name} has only one column, and a network needs inputs and a target.",
            "Separate the cells with commas, semicolons, tabs or spaces.",
        )
    why = listed([f"“{name}” is ignored ({reason})" for name, reason in ignored.items()], 3)
    return InputError(
        f"No column is left as an input{': ' if why else ''}{why}.",
        "Make a column an input (--use), or change its kind (--kind)." if why else "",
    )


def _task(targets: Sequence[Profile], chosen: str | None, images: bool) -> str:
    first = targets[0]
    labelled = holds_classes(first, images)
    task = chosen or ("classification" if labelled and len(targets) == 1 else "regression")
    if task == "regression":
        if wrong := [each.name for each in targets if each.kind != "number"]:
            raise InputError(
                f"“{wrong[0]}” does not hold numbers, so it cannot be a target of regression.",
                "For classes, choose it alone, with the task on auto.",
            )
        return task
    if len(targets) > 1:
        raise InputError("Classification has one target.", "Choose one column, or regression.")
    classes = len(first.column.labels.names)
    if classes > MAX_CLASSES or (first.kind in ("text", "date") and not chosen):
        raise InputError(
            f"“{first.name}” has {classes:,} different values, too many to be classes.",
            "Choose another target" + (", or regression." if first.kind == "number" else "."),
        )
    if classes < 2:
        raise InputError(f"“{first.name}” has only one class, so there is nothing to learn.")
    return task


def with_likely_target(table: Table, inputs: int, settings: DataSettings) -> Table:
    """Bare weights say nothing of a file. If it has a column to spare, guess that as for any."""
    if settings.target or table.targets or len(table.columns) - len(settings.ignore) <= inputs:
        return table
    try:
        targets = find_schema(table, settings).targets
    except InputError:
        return table
    return replace(table, targets=tuple(each.name for each in targets))
