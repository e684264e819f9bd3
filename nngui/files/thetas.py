"""The course's Theta matrices in a .mat. Each is [b | W], for a layer of sigmoid units."""

from collections.abc import Mapping
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np

from nngui.core.arrays import Array
from nngui.data.encoding.encoding import Encoding, Field
from nngui.data.table import Picture
from nngui.errors import InputError, listed
from nngui.files.atomic import replacing
from nngui.files.saved import Saved, checked_network, numbered
from nngui.training.model import Model
from nngui.training.plan import Plan
from nngui.training.snapshot import Snapshot


def check_thetas(plan: Plan) -> None:
    if others := sorted(set(plan.activations) - {"sigmoid"}):
        raise InputError(
            f"Theta matrices describe sigmoid layers only, and this network has {listed(others)}.",
            "Use the sigmoid activation and, for classes, the logistic cost.",
        )


def export_thetas(path: Path, snapshot: Snapshot) -> None:
    from scipy.io import savemat

    check_thetas(snapshot.plan)
    network, encoding = snapshot.network.copy(np.float64), snapshot.dataset.encoding
    # W (x - offset) / scale + b  is  (W / scale) x + (b - (W / scale) offset).
    network.W[1] /= encoding.input_scale
    network.b[1][:, 0] -= network.W[1] @ encoding.input_offset
    thetas, classes = [np.hstack([network.b[l], network.W[l]]) for l in network.W], encoding.classes
    if len(thetas[-1]) > 1 and classes == tuple(map(str, range(len(classes)))):
        thetas[-1] = np.roll(thetas[-1], -1, axis=0)  # The course puts 0 last.
        classes = (*classes[1:], "0")
    texts = {"classes": classes, "input_names": encoding.input_names, "planted_bugs": snapshot.bugs}
    variables: dict[str, Any] = {f"Theta{l}": theta for l, theta in enumerate(thetas, start=1)}
    variables |= {name: np.array(values, object) for name, values in texts.items() if values}
    variables["threshold"] = snapshot.plan.threshold
    if encoding.picture:
        variables["pixels_by_column"] = float(encoding.picture.by_column)
    with replacing(path) as stream:
        savemat(stream, variables)  # type: ignore[arg-type]


def from_thetas(name: str, arrays: Mapping[str, Array]) -> Saved:
    """What the file does not say is as in the course: the classes are 1 to K, and 0 means K."""
    thetas = numbered(arrays, "Theta")
    weights, biases = [theta[:, 1:] for theta in thetas], [theta[:, 0] for theta in thetas]
    network = checked_network(name, weights, biases, ("sigmoid",) * len(thetas))
    inputs, K = network.sizes[0], network.sizes[-1]

    def texts(key: str) -> tuple[str, ...]:
        return tuple(str(np.asarray(each).item()) for each in np.ravel(arrays.get(key, ())))

    def number(key: str, usual: float) -> float:
        return float(np.asarray(arrays.get(key, usual)).item())

    classes = texts("classes")
    if len(set(classes)) != max(K, 2) or len(classes) != max(K, 2):
        classes = tuple(map(str, range(1, K + 1))) if K > 1 else ("0", "1")
    either = {"0", str(K)}  # The course's data has K for 0, and other data has 0 itself.
    aliases = dict.fromkeys(either - set(classes), classes[-1]) if classes[-1] in either else {}
    side = isqrt(inputs)
    picture = Picture(side, side, by_column=bool(number("pixels_by_column", 1)))
    encoding = Encoding(
        tuple(Field(f"input {i}") for i in range(1, inputs + 1)),
        np.zeros(inputs),
        np.ones(inputs),
        (Field("class", "category"),),
        np.zeros(K),
        np.ones(K),
        classes=classes,
        aliases=aliases if K > 1 else {},
        picture=picture if inputs >= 64 and side * side == inputs else None,
    )
    settings = {"cost": "logistic", "l2": 0, "scale": "none", "precision": "float64"}
    model = Model(network, encoding, number("threshold", 0.5))
    return Saved(name, model, settings, bugs=texts("planted_bugs"))
