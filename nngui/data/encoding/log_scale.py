"""Which columns go on a log scale.

Scaled in the plain way, a column that spans many powers of ten has nearly all its rows squeezed
into one spot, where the network cannot tell them apart.
"""

from collections.abc import Sequence

import numpy as np

from nngui.data.column import Array, spread_rows
from nngui.data.encoding.fields import compress, uncompress
from nngui.data.schema.kinds import Profile


def input_knee(values: Array, targets: Sequence[Array], rows: Array) -> float:
    """An input's `Field.knee`, or 0. `targets` are those of a regression, as it will see them."""
    rows = rows[spread_rows(len(rows), 5000)]
    rows = rows[~np.isnan(values[rows])]
    x = values[rows].astype(np.float64)
    knee = _knee_if_wide(x)
    # Where the target grows in step with the column, the far rows mean what they say.
    for target in targets if knee else ():
        y = target[rows].astype(np.float64)
        if _link(x, y) > max(_link(compress(x, knee), y), 4 / np.sqrt(len(x))):
            return 0.0
    return knee


def target_knee(target: Profile, inputs: Sequence[Profile], rows: Array) -> float:
    """A target's `Field.knee`, or 0. It gets one only if the inputs multiply it, and closely.

    On a log scale the network learns the median and not the mean, which is wrong for a sum of
    amounts, and for a target such as insurance claims whose tail is mostly chance.
    """
    rows = rows[spread_rows(len(rows))]
    y = target.numbers[rows].astype(np.float64)
    if not (knee := _knee_if_wide(y)) or y.min() < 0 or y.max() > 1e100:
        return 0.0
    knee /= 10  # Its small values should be as exact as its large ones.
    columns = [np.ones(len(rows))]
    for each in inputs[:100]:
        if each.kind == "category":
            columns += [each.values[rows] == level for level in range(min(each.distinct, 20))]
        elif each.kind == "number" and len(each.sample):
            x = np.nan_to_num(each.numbers[rows].astype(np.float64), nan=np.median(each.sample))
            columns += [x, compress(x, _knee_if_wide(x) or 1)]
    if len(rows) < 5 * len(columns):
        return 0.0
    x = np.array(columns, np.float64).T
    x /= np.abs(x).max(axis=0) + 1e-300
    logs = compress(y, knee)
    plain_fit, log_fit = (x @ np.linalg.lstsq(x, wanted)[0] for wanted in (y, logs))
    errors = [np.abs(y - fit).mean() for fit in (plain_fit, uncompress(log_fit, knee))]
    return knee if errors[1] < 0.7 * errors[0] and np.std(logs - log_fit) < 0.75 else 0.0


def _knee_if_wide(x: Array) -> float:
    """About the smallest size that matters in the numbers, if they span many powers of ten."""
    sizes = np.abs(x[x != 0])
    if len(sizes) < 10:
        return 0.0
    small, quarter, middle, large, largest = np.quantile(sizes, [0.05, 0.25, 0.5, 0.99, 1])
    if large < 20 * middle and largest < 100 * middle and large < 1000 * small:
        return 0.0
    return float(f"{small if x.min() >= 0 else quarter:.2g}")


def _link(x: Array, y: Array) -> float:
    """The size of the correlation."""
    x, y = (np.divide(each, np.abs(each).max() or 1) for each in (x, y))
    return float(abs(np.corrcoef(x, y)[0, 1])) if x.std() and y.std() else 0.0
