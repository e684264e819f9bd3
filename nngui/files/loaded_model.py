"""A model out of a file, whichever format that has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from nngui.core.activations import ACTIVATIONS
from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.core.parameters import Parameters
from nngui.errors import InputError, listed
from nngui.training.model import Model


@dataclass(frozen=True, eq=False)
class LoadedModel:
    """A model, and what its file says of how it was trained.

    The `Setup` that starts from it keeps it. A trainer copies its weights, so it never changes.
    """

    name: str
    model: Model
    settings: Mapping[str, Any] = field(default_factory=dict)
    data: str = ""
    """The name of the sample or file that it was trained on."""
    bugs: tuple[str, ...] = ()
    trained_on: Array | None = None
    """A mark of each row that trained it, if the file has them."""
    path: Path | None = None
    """The file that it was opened from, unless that was an experiment."""

    @property
    def notes(self) -> list[str]:
        note = f"{self.name} was trained with a planted bug: {listed(self.bugs)}."
        return [note] if self.bugs else []


def numbered(arrays: Mapping[str, Array], prefix: str) -> list[Array]:
    names = takewhile(arrays.__contains__, (f"{prefix}{l}" for l in count(1)))
    return [arrays[name] for name in names]


def checked_network(
    name: str, weights: Sequence[Array], biases: Sequence[Array], activations: tuple[str, ...]
) -> Network:
    for l, (W, b) in enumerate(zip(weights, biases, strict=True), start=1):
        if W.ndim != 2 or not W.size or b.shape != W.shape[:1]:
            raise InputError(f"Layer {l} of {name} is not a matrix with one bias for each row.")
        if l > 1 and W.shape[1] != len(weights[l - 2]):
            raise InputError(
                f"In {name}, layer {l} takes {W.shape[1]} inputs besides its bias, but layer "
                f"{l - 1} has {len(weights[l - 2])} units.",
                "Each matrix needs one row per unit.",
            )
        if not (np.isfinite(W).all() and np.isfinite(b).all()):
            raise InputError(f"Layer {l} of {name} holds NaN or infinity.")
    if len(activations) != len(weights) or not set(activations[:-1]) <= set(ACTIVATIONS):
        raise ValueError("its activations do not fit its layers")
    return Network(Parameters.from_layers(weights, biases), activations)
