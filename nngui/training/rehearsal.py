"""Knowing when to stop, for a run that trains on every row.

Its training cost cannot tell, since that goes on falling while the network learns the noise. So a
second run, the rehearsal, starts from the same weights with some of the rows held out. The real
run keeps its weights from the epoch in which the rehearsal did best.
"""

from dataclasses import replace

import numpy as np

from nngui.data.datasets.dataset import Dataset
from nngui.training.stopping import FEWEST_JUDGES


def can_rehearse(dataset: Dataset) -> bool:
    return FEWEST_JUDGES <= len(dataset.split.spare) < len(dataset.training)


def rehearsal_rows(dataset: Dataset) -> Dataset:
    """The same data set, with its spare rows held out."""
    part = dataset.training
    spare = np.isin(part.rows, dataset.split.spare)
    split = replace(dataset.split, spare=part.rows[:0])
    return replace(dataset, split=split, training=part.take(~spare), validation=part.take(spare))
