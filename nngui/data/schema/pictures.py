"""Tables whose columns are the pixels of an image."""

from collections.abc import Sequence
from math import isqrt

import numpy as np

from nngui.data.column import spread_rows
from nngui.data.schema.kinds import Profile
from nngui.data.table import Picture, Table


def guess_picture(table: Table, pixels: Sequence[Profile]) -> Picture | None:
    """Columns are pixels if they fill a square, share a range, and go with their neighbours."""
    if table.picture and table.picture.height * table.picture.width == len(pixels):
        return table.picture
    side = isqrt(len(pixels))
    if side < 8 or side * side != len(pixels) or any(each.kind != "number" for each in pixels):
        return None
    rows = spread_rows(len(table), 300)
    values = np.nan_to_num(np.array([each.written[rows] for each in pixels], np.float64))
    values = values.clip(*np.quantile(values, [0.0005, 0.9995]))  # One wild cell changes nothing.
    ranges = np.ptp(values, axis=1)
    if not 0 < 0.5 * ranges.max() <= np.quantile(ranges, 0.75):
        return None
    values = (values - values.mean(axis=1, keepdims=True)) / ranges.max()
    alike = min(np.vdot(values[gap:], values[:-gap]) for gap in (1, side)) / np.vdot(values, values)
    return Picture(side, side, table.by_column) if alike > 0.2 else None


def label_beside_pixels(table: Table, columns: Sequence[Profile]) -> Profile | None:
    """In a table of images, the label is whichever end column varies like one."""
    if len(columns) < 65:
        return None
    ends = [(columns[-1], columns[:-1]), (columns[0], columns[1:])]
    ends.sort(key=lambda end: -_evenness(end[0]))
    return ends[0][0] if guess_picture(table, ends[0][1]) else None


def _evenness(profile: Profile) -> float:
    """A corner pixel is nearly always blank, or else takes a great many values."""
    if profile.kind != "number":
        return 1.0
    if not profile.whole or not 0 < profile.distinct <= 100:
        return 0.0
    return float(1 - np.unique(profile.sample, return_counts=True)[1].max() / len(profile.sample))
