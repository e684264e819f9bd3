"""Wild values: far-off numbers that nothing else in their rows bears out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from nngui.data.column import Array
from nngui.data.schema.far_values import FAR, MOST_WILD, far_off
from nngui.data.schema.kinds import Profile
from nngui.data.schema.roles import Schema


@dataclass(frozen=True, eq=False)
class Wild:
    """The wild values of one column."""

    profile: Profile
    rows: Array


def find_wild(schema: Schema, real: Collection[str]) -> list[Wild]:
    """Those of every column that is used, but for the `real` ones."""
    far = _far_pixels(schema.inputs) if schema.picture else {}
    for each in schema.targets if schema.picture else (*schema.inputs, *schema.targets):
        if each.kind == "number" and _may_be_far(each):
            far[each] = far_off(each.numbers)
    found = []
    for each, flags in far.items():
        rows, is_target = np.flatnonzero(flags), each in schema.targets
        a_class = is_target and schema.task == "classification" and len(rows) > 2
        witnesses = schema.inputs[:100] if is_target else schema.targets
        if len(rows) and not (each.name in real or a_class or _borne_out(rows, witnesses)):
            found.append(Wild(each, rows))
    return found


def rows_with_rare_codes(schema: Schema) -> Array:
    """The rows with a code such as 9999 in an input, if they are few enough to do without.

    Unlike -999, it could be a real value, which a gap would misread.
    """
    coded = [each.written == code for each in schema.inputs if (code := each.missing_code or 0) > 0]
    rows = np.logical_or.reduce(coded) if coded else np.zeros(1, bool)
    return np.flatnonzero(rows & (rows.mean() <= 0.05))


def _far_pixels(pixels: Sequence[Profile]) -> dict[Profile, Array]:
    """A corner is nearly always blank, so a pixel is judged against all the pixels."""
    peaks = {each: max(map(abs, each.extremes)) for each in pixels if each.kind == "number"}
    limit = FAR * np.quantile(np.nan_to_num(list(peaks.values())), 0.9)
    return {each: np.abs(each.numbers) > limit for each, peak in peaks.items() if peak > limit > 0}


def _may_be_far(profile: Profile) -> bool:
    """A quick look at the sample and the extremes, which clears most columns."""
    if len(sample := profile.sample) < 9:
        return False
    middle = np.median(sample)
    usual = np.sort(np.abs(sample - middle))[-4 - int(2 * MOST_WILD * len(sample))]
    return bool(max(abs(end - middle) for end in profile.extremes) > FAR * usual)


def _borne_out(rows: Array, witnesses: Sequence[Profile]) -> bool:
    """Whether another column sets these rows apart too, as price does the largest houses."""
    for each in witnesses:
        if each.kind == "number" and len(each.sample):
            low, high = np.quantile(each.sample, [0.05, 0.95])
            sorts = [
                each.numbers < low,
                each.numbers <= low,
                each.numbers > high,
                each.numbers >= high,
            ]
        elif each.kind == "category":
            index = each.column.labels.index
            sorts = [index == np.bincount(index[rows] + 1).argmax() - 1]
        else:
            continue
        for flags in sorts:
            here, anywhere = flags[rows].mean(), flags.mean()
            # Chernoff's bound on the chance that so many would be of this sort, as a logarithm.
            if here > max(0.7, anywhere) and len(rows) > 1:
                surprise = here * np.log(here / anywhere)
                surprise += (1 - here) * np.log(max(1 - here, 1e-9) / (1 - anywhere))
                if len(rows) * surprise > np.log(500 * len(witnesses)):
                    return True
    return False
