"""Knowing when to stop, for a run that trains on every row.

Its training cost cannot tell, since that goes on falling while the network learns the noise. So a
second run, the rehearsal, starts from the same weights with some of the rows held out. The real
run keeps its weights from the epoch in which the rehearsal did best. L-BFGS and CG keep no such
pace, so they stop when they fit their rows as closely as the rehearsal then did.
"""

from dataclasses import replace

import numpy as np

from nngui.data.datasets.dataset import Dataset
from nngui.training.stopping import FEWEST_JUDGES


def can_rehearse(dataset: Dataset) -> bool:
    enough = FEWEST_JUDGES <= len(dataset.split.spare) < len(dataset.training)
    return enough and not _is_truth_table(dataset)


def _is_truth_table(dataset: Dataset) -> bool:
    """With every combination of its inputs there once, there is nothing to generalise to."""
    x = dataset.training.x
    if not dataset.classes or x.shape[1] > 16 or len(x) != 2 ** x.shape[1]:
        return False
    return all(len(np.unique(each)) == 2 for each in x.T) and len(np.unique(x, axis=0)) == len(x)


def rehearsal_rows(dataset: Dataset) -> Dataset:
    """The same data set, with its spare rows held out."""
    part = dataset.training
    spare = np.isin(part.rows, dataset.split.spare)
    split = replace(dataset.split, spare=part.rows[:0])
    return replace(dataset, split=split, training=part.take(~spare), validation=part.take(spare))
