"""Rows that are nearly copies, such as several readings of one specimen, with no column to say so.

Like `copies`, each search gives every row the position of the first in its family. It gives None
where the rows seem independent.
"""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.schema.duplicates import linked

_MOST_ROWS_COMPARED = 20_000
_MOST_NEAR_COPIES = 40
_LOOKED_AT = 5000


def huddles(measurements: Sequence[Array], rows: Array) -> Array | None:
    """Small families with empty space around them, wherever they stand in the file."""
    if len(rows) > _MOST_ROWS_COMPARED or (x := _points(measurements, rows)) is None:
        return None
    known = ~np.isnan(x) * 1.0
    x, has_gaps = np.nan_to_num(x), not known.all()
    squares = x * x

    def distances_from(some: Array | slice) -> Array:
        """To every row: the mean squared difference, in the measurements that both have."""
        twice = 2 * x[some] @ x.T
        if not has_gaps:
            return (squares[some].sum(axis=1)[:, None] + squares.sum(axis=1) - twice) / x.shape[1]
        total, shared = squares[some] @ known.T + known[some] @ squares.T, known[some] @ known.T
        return np.where(shared >= 3, (total - twice) / np.maximum(shared, 1), np.inf)

    if (reach := _empty_shell(distances_from(spread_rows(len(x), 150)))) is None:
        return None
    pairs = []
    for start in range(0, len(x), 500):
        pairs.append(np.argwhere(distances_from(slice(start, start + 500)) < reach))
        pairs[-1][:, 0] += start
        if len(pairs[-1]) > 500 * 4 * _MOST_NEAR_COPIES:
            return None
    return _if_small(linked(len(x), *np.concatenate(pairs).T))


def runs(measurements: Sequence[Array], target: Array, rows: Array, classes: int) -> Array | None:
    """Families whose rows stand together in the file, even if they overlap others in space."""
    if (x := _points(measurements, rows[:_LOOKED_AT])) is None:
        return None
    # Rows a little apart are the yardstick, so that a file that is merely sorted has no runs.
    apart = int(np.clip(len(rows) / (5 * classes), 8, _MOST_NEAR_COPIES))
    close = _close_to_next(x, apart)
    # Chance gives a quarter, and runs of two give five eighths.
    beyond_chance = close.mean() > 0.25 + max(1 / 3, 2 / np.sqrt(len(x)))
    y = target[rows[:_LOOKED_AT], None].astype(np.float64)
    if not beyond_chance or not _steps(y, 1)[close].mean() < 0.5 * _steps(y, apart).mean():
        return None
    if len(rows) > len(x) and (x := _points(measurements, rows)) is not None:
        close = _close_to_next(x, apart)
    starts = np.where(np.append(False, close), 0, np.arange(len(close) + 1))
    return _if_small(np.maximum.accumulate(starts)) if len(starts) == len(rows) else None


def _close_to_next(x: Array, apart: int) -> Array:
    """Whether each row is as close to the next as a quarter of the rows `apart` are.

    Measurements that go together count once, or cars listed by their size would be near copies.
    """
    x = np.nan_to_num(x)
    spreads, directions = np.linalg.eigh(np.cov(x[:_LOOKED_AT].T))
    x = x @ (directions / np.sqrt(spreads + 0.02 * spreads.mean()))
    return _steps(x, 1) < np.quantile(_steps(x, apart), 0.25)


def _points(measurements: Sequence[Array], rows: Array) -> Array | None:
    """(rows, measurements) on one scale. In fewer than three, rows are close by chance."""
    if len(measurements) < 3 or len(rows) < 30:
        return None
    x = np.array([each[rows] for each in measurements[:: 1 + len(measurements) // 60]], float).T
    sample = np.sort(x[spread_rows(len(x))], axis=0)  # Gaps go last.
    known = np.count_nonzero(~np.isnan(sample), axis=0)
    low, middle, high = np.take_along_axis(
        sample, np.outer([0.05, 0.5, 0.95], known).astype(int), 0
    )
    usable = high > low
    x = (x[:, usable] - middle[usable]) / (high - low)[usable]
    return x.clip(-20, 20) if usable.sum() >= 3 else None


def _steps(x: Array, apart: int) -> Array:
    return np.abs(x[apart:] - x[:-apart]).sum(axis=1)


def _if_small(first: Array) -> Array | None:
    return first if np.bincount(first).max() <= max(len(first) / 10, 8) else None


def _empty_shell(distances: Array) -> float | None:
    """A squared distance that many neighbours lie within, and hardly any lie just beyond.

    Independent rows have no such distance: half as far again, they have many more neighbours.
    """
    most = min(_MOST_NEAR_COPIES, distances.shape[1] - 1)
    nearest = np.partition(distances, most, axis=1)[:, : most + 1]
    horizon = np.sort(nearest[:, -1])[
        len(nearest) // 4
    ]  # Past it, not every neighbour has been seen.
    ordered = np.sort(nearest[(nearest > 1e-12) & (nearest < np.inf)])
    within = np.arange(1, len(ordered) + 1)
    growth = np.searchsorted(ordered, 1.5**2 * ordered) / within
    growth[(within < max(30, 0.3 * len(distances))) | (1.5**2 * ordered > horizon)] = np.inf
    if not len(growth) or growth.min() > 1.15:
        return None
    return float(1.5 * ordered[growth.argmin()])
