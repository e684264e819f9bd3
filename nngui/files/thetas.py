"""The course's Theta matrices in a .mat. Each is [b | W], for a layer of sigmoid units."""

import json
from collections.abc import Mapping
from math import isqrt
from pathlib import Path
from typing import Any

import numpy as np

from nngui.core.arrays import Array
from nngui.core.network import Network
from nngui.data.encoding.encoding import Encoding
from nngui.data.encoding.fields import Field
from nngui.data.table import Picture
from nngui.errors import InputError, listed
from nngui.files.atomic import replacing
from nngui.files.encoding_format import pack_encoding, unpack_encoding
from nngui.files.loaded_model import LoadedModel, checked_network, numbered
from nngui.training.model import Model
from nngui.training.plan import Plan
from nngui.training.records.snapshot import Snapshot


def check_thetas(plan: Plan) -> None:
    if others := sorted(set(plan.activations) - {"sigmoid"}):
        raise InputError(
            f"Theta matrices describe sigmoid layers only, and this network has {listed(others)}.",
            "Use the sigmoid activation and, for classes, the logistic cost.",
        )


def thetas_caveats(encoding: Encoding) -> list[str]:
    """What code that only multiplies by the matrices has to do by itself."""
    fields, caveats = encoding.inputs, []
    if bent := [f"“{each.column}”" for each in fields if each.knee]:
        caveats.append(f"put {listed(bent)} on a log scale, asinh(x / input_knee)")
    if any(each.levels for each in fields) or encoding.derived:
        caveats.append("make the columns that input_names lists")
    if coded := [
        f"{each.missing_code:g} in “{each.column}”" for each in fields if each.missing_code
    ]:
        caveats.append(f"take {listed(coded)} as a gap")
    caveats.append("fill any gap from input_fill")
    return [f"Theta matrices hold only the network. Outside nngui, first {'; '.join(caveats)}."]


def export_thetas(path: Path, snapshot: Snapshot) -> None:
    from scipy.io import savemat

    check_thetas(snapshot.plan)
    network, encoding = snapshot.network.copy(np.float64), snapshot.dataset.encoding
    # W (x - offset) / scale + b  is  (W / scale) x + (b - (W / scale) offset).
    network.W[1] /= encoding.input_scale
    network.b[1][:, 0] -= network.W[1] @ encoding.input_offset
    thetas, classes = [np.hstack([network.b[l], network.W[l]]) for l in network.W], encoding.classes
    if _counts_from_zero(classes):
        thetas[-1] = np.roll(thetas[-1], -1, axis=0)  # The course puts 0 last.
        classes = (*classes[1:], "0")
    texts = {"classes": classes, "input_names": encoding.input_names, "planted_bugs": snapshot.bugs}
    variables: dict[str, Any] = {f"Theta{l}": theta for l, theta in enumerate(thetas, start=1)}
    variables |= {name: np.array(values, object) for name, values in texts.items() if values}
    variables["threshold"] = snapshot.plan.threshold
    if encoding.picture:
        variables["pixels_by_column"] = float(encoding.picture.by_column)
    variables["input_fill"] = np.concatenate([each.fill for each in encoding.inputs])
    variables["input_knee"] = encoding.input_knee
    arrays, described = pack_encoding(encoding)
    described |= {name: array.tolist() for name, array in arrays.items()}
    variables["nngui_encoding"] = json.dumps(described)  # All ASCII, which Octave keeps whole.
    if (marks := snapshot.dataset.marks_after_training()) is not None:
        variables["nngui_trained_on"] = marks
    with replacing(path) as stream:
        savemat(stream, variables)  # type: ignore[arg-type]


def from_thetas(name: str, arrays: Mapping[str, Array]) -> LoadedModel:
    thetas = numbered(arrays, "Theta")
    weights, biases = [theta[:, 1:] for theta in thetas], [theta[:, 0] for theta in thetas]
    network = checked_network(name, weights, biases, ("sigmoid",) * len(thetas))
    settings = {"cost": "logistic", "l2": 0, "scale": "none", "precision": "float64"}
    encoding = _own_encoding(arrays, network)
    if encoding:  # Unfold the scaling, so that the network is again the one that was trained.
        network.b[1][:, 0] += network.W[1] @ encoding.input_offset
        network.W[1] *= encoding.input_scale
        if _counts_from_zero(encoding.classes):
            for values in (network.W[network.L], network.b[network.L]):
                values[:] = np.roll(values, 1, axis=0)
        del settings["scale"]
    model = Model(
        network, encoding or _course_encoding(arrays, network), _number(arrays, "threshold", 0.5)
    )
    marks = arrays.get("nngui_trained_on") if encoding else None
    trained_on = None if marks is None else marks.ravel().astype(np.uint32)
    return LoadedModel(
        name, model, settings, bugs=_texts(arrays, "planted_bugs"), trained_on=trained_on
    )


def _counts_from_zero(classes: tuple[str, ...]) -> bool:
    return len(classes) > 2 and classes == tuple(map(str, range(len(classes))))


def _texts(arrays: Mapping[str, Array], key: str) -> tuple[str, ...]:
    return tuple(str(np.asarray(each).item()) for each in np.ravel(arrays.get(key, ())))


def _number(arrays: Mapping[str, Array], key: str, usual: float) -> float:
    return float(np.asarray(arrays.get(key, usual)).item())


def _own_encoding(arrays: Mapping[str, Array], network: Network) -> Encoding | None:
    """The one that nngui exported with the matrices, unless they have been replaced since."""
    for text in _texts(arrays, "nngui_encoding"):
        encoding = unpack_encoding(described := json.loads(text), described)
        if (len(encoding.input_scale), len(encoding.output_scale)) == (
            network.sizes[0],
            network.sizes[-1],
        ):
            return encoding
    return None


def _course_encoding(arrays: Mapping[str, Array], network: Network) -> Encoding:
    """What the file does not say is as in the course: the classes are 1 to K, and 0 means K."""
    inputs, K = network.sizes[0], network.sizes[-1]
    classes, label_type = _texts(arrays, "classes"), "text"
    if len(set(classes)) != max(K, 2) or len(classes) != max(K, 2):
        classes = tuple(map(str, range(1, K + 1))) if K > 1 else ("0", "1")
        label_type = "int"
    either = {"0", str(K)}  # The course's data has K for 0, and other data has 0 itself.
    aliases = dict.fromkeys(either - set(classes), classes[-1]) if classes[-1] in either else {}
    side = isqrt(inputs)
    picture = Picture(side, side, by_column=bool(_number(arrays, "pixels_by_column", 1)))
    return Encoding(
        tuple(Field(f"input {i}") for i in range(1, inputs + 1)),
        np.zeros(inputs),
        np.ones(inputs),
        (Field("class", "category"),),
        np.zeros(K),
        np.ones(K),
        classes=classes,
        aliases=aliases if K > 1 else {},
        picture=picture if inputs >= 64 and side * side == inputs else None,
        label_type=label_type,
    )
