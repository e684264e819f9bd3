"""The column that says which rows belong together, as the visits of one patient do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nngui.data.cells import is_missing, name_words
from nngui.data.column import Array, Column
from nngui.data.parsing.names import named_like_identifier
from nngui.data.schema.kinds import Profile
from nngui.data.settings import NO_GROUP
from nngui.data.table import Table
from nngui.errors import InputError

_INDIVIDUAL = re.compile(
    r"(patient|subject|subj|participant|person|individual|user|customer|client|student|speaker"
    r"|writer|specimen|sample|animal|mouse|rat|donor|case) ?(id|no|nr|number|code|name|#)?"
)
_LOOKED_AT = 4000
_MOST_COLUMNS = 100
_MOST_RESPELLED = 20_000
"""Among more labels than this, merging spellings such as `p01` and `P01` takes too long."""


@dataclass(frozen=True, eq=False)
class Groups:
    profile: Profile
    of_individuals: bool
    """Chosen or named as people or specimens. Other groups may be series, such as shops' sales."""
    only_identifies: bool
    """It is no measurement, and so no input."""
    binding: bool = True
    """If not, its rows are only of one kind, as one product's orders are, and may be parted."""

    @property
    def numbers(self) -> Array:
        return group_numbers(self.profile)


def group_numbers(profile: Profile) -> Array:
    """A number from 0 for each row, the same for rows of one value, and -1 for a gap."""
    column = profile.column
    if len(column.texts) > _MOST_RESPELLED and column.codes is not None:
        gaps = [i for i, text in enumerate(column.texts) if len(text) < 8 and is_missing(text)]
        return np.where(np.isin(column.codes, gaps), -1, column.codes)
    if profile.kind != "number" or column.texts:
        return column.labels.index
    numbers = np.unique(profile.numbers, return_inverse=True)[1]
    numbers[profile.absent] = -1
    return numbers


def find_groups(
    table: Table,
    profiles: Sequence[Profile],
    inputs: Sequence[Profile],
    targets: Sequence[Profile],
    chosen: str | None,
    pixels: bool,
    insisted: Sequence[Profile] = (),
) -> Groups | None:
    """The chosen column; else one whose rows are too alike for chance, or that is named so.

    A column that is `insisted` on as an input binds its rows only if it names individuals.
    """
    if chosen == NO_GROUP:
        return None
    if chosen is not None:
        if (profile := profiles[table.names.index(table.find(chosen).name)]) in targets:
            raise InputError(f"“{profile.name}” cannot be both the target and the group.")
        return Groups(profile, of_individuals=True, only_identifies=True)
    rows = np.random.default_rng(0).permutation(min(len(table), _LOOKED_AT))
    found = []
    for each in profiles:
        individual = _INDIVIDUAL.fullmatch(name_words(each.name)) is not None
        could_name = each.whole or each.kind != "number"
        named = could_name and (individual or named_like_identifier(each.name))
        one_of_many = len(profiles) > _MOST_COLUMNS and each.kind == "number"
        if each in targets or each.kind == "date" or (one_of_many and not named):
            continue
        alike = not pixels and _rows_are_alike(each, inputs, targets, rows)
        if not (named or alike) or len(each.column.texts) == len(table):
            continue
        sizes = np.bincount(group_numbers(each) + 1)[1:]
        count, shared = np.count_nonzero(sizes), sizes[sizes > 1].sum() / len(table)
        fewest = 5 if named and _coded(each) and (individual or alike) else 20
        classes = targets[0].distinct if targets[0].like_classes else 0
        if count >= max(fewest, 2 * classes) and shared > (0 if named else 0.5):
            kinds_of_row = count <= 100 and len(table) >= 15 * count and not alike
            binding = individual or not (kinds_of_row or each in insisted)
            groups = Groups(each, individual, binding and (named or each.kind != "number"), binding)
            found.append(((binding, alike and shared > 0.5, individual, named, -count), groups))
    return max(found, key=lambda each: each[0])[1] if found else None


def _coded(profile: Profile) -> bool:
    """Whether its values look like 17 or P017, rather than like words."""
    return all(re.search(r"\d", text) for text in profile.column.texts[:5])


def _rows_are_alike(
    profile: Profile, inputs: Sequence[Profile], targets: Sequence[Profile], rows: Array
) -> bool:
    """Whether rows of one value are far more alike than rows of neighbouring values.

    A measurement such as age fails, since 41 is much like 42. Patient 41 is nothing like 42.
    """
    keys = _codes(profile, rows)
    order = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
    rows, same = rows[order], np.diff(keys[order]) == 0
    if same.sum() < 15 or (~same).sum() < 4:
        return False

    def likeness(other: Profile) -> float:
        """The difference within a value, as a share of that between values."""
        values = _codes(other, rows)
        steps, by_chance = np.diff(values), values - np.random.default_rng(0).permutation(values)
        within, between, usual = (
            np.nan_to_num(np.abs(each) if other.kind == "number" else each != 0).mean()
            for each in (steps[same], steps[~same], by_chance)
        )
        return float(within / between) if between > 0.5 * usual else 1.0

    if (of_target := min(map(likeness, targets))) > 0.5:
        return False
    others = [each for each in inputs if each is not profile][:30]
    of_inputs = np.array([likeness(each) for each in others])
    if not of_inputs.any():  # These are plain copies, or there is nothing else to learn from.
        return False
    # A word that settles the target may be a mere lookup, as a product's name is for its shelf.
    signs = of_target < 0.03, _coded(profile), bool(np.median(of_inputs) < 0.5)
    return sum(signs) >= 2


def _codes(profile: Profile, rows: Array) -> Array:
    """Ranks, which no wild value can sway, or a number for each distinct text. NaN for a gap."""
    if profile.kind == "number":
        numbers = profile.numbers[rows]
        return np.where(np.isnan(numbers), np.nan, np.searchsorted(np.sort(numbers), numbers))
    if profile.kind == "category":
        return np.where((index := profile.column.labels.index[rows]) < 0, np.nan, index)
    few = Column.of_cells("", map(profile.column.text, rows))
    return np.where(few.unfilled, np.nan, few.distinct[1])
