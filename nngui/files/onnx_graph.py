"""The network as an ONNX graph, with the filling of gaps and the scaling included."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from nngui.core.activations import LEAK
from nngui.data.encoding.encoding import Encoding
from nngui.errors import InputError, listed
from nngui.files.atomic import replacing
from nngui.training.plan import Plan
from nngui.training.records.snapshot import Snapshot

_OPERATORS: dict[str, tuple[str, dict[str, Any]]] = {
    "sigmoid": ("Sigmoid", {}),
    "tanh": ("Tanh", {}),
    "relu": ("Relu", {}),
    "leaky_relu": ("LeakyRelu", {"alpha": LEAK}),
    "linear": ("Identity", {}),
    "softmax": ("Softmax", {"axis": 1}),
}


def check_onnx(plan: Plan) -> None:
    if find_spec("onnx") is None:
        raise InputError(
            "Exporting to ONNX needs the onnx package.", 'In nngui\'s folder: pip install ".[onnx]"'
        )


class _Graph:
    """The nodes and constants of an ONNX graph, as it is being built."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.precision: type = np.float32
        """That of the constants that are added from now on."""

    def node(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Inputs are the names of other nodes, or else constants."""
        from onnx import helper

        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = output or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        from onnx import numpy_helper

        array, name = np.asarray(value), f"constant{len(self.constants)}"
        array = array.astype({"f": self.precision, "i": np.int64}.get(array.dtype.kind, object))
        self.constants.append(numpy_helper.from_array(array, name))
        return name


def _too_fine(encoding: Encoding) -> list[str]:
    """The columns whose differences float32 would round away, such as Unix times."""
    names = [*encoding.input_names, *encoding.output_names]
    offsets = np.abs([*encoding.input_offset, *encoding.output_offset])
    scales = np.array([*encoding.input_scale, *encoding.output_scale])
    fine = (offsets > 1000 * scales) | (np.abs(np.log10(scales)) > 30)
    return [names[i] for i in np.flatnonzero(fine)]


def onnx_caveats(encoding: Encoding) -> list[str]:
    caveats = []
    if names := [f"“{name}”" for name in _too_fine(encoding)]:
        caveats.append(f"Its input is float64, since float32 is too coarse for {listed(names)}.")
    if names := list(dict.fromkeys(f"“{each.column}”" for each in encoding.inputs if each.levels)):
        caveats.append(f"ONNX takes only numbers: give {listed(names)} one-hot, as in input_names.")
    return caveats


def _inputs(graph: _Graph, encoding: Encoding, number: int) -> str:
    """From the user's units, in the type `number`, to the network's scaled float32."""
    from onnx import TensorProto

    node, fill = graph.node, np.concatenate([each.fill for each in encoding.inputs])
    codes = [each.missing_code or np.nan for each in encoding.inputs for _ in each.units]
    no_number = node("Or", node("IsNaN", "input"), node("IsInf", "input"))
    x = node("Where", node("Or", no_number, node("Equal", "input", codes)), fill, "input")
    derived = {
        "squares": lambda: node("Mul", x, x),
        "product": lambda: node("Mul", *(node("Gather", x, [j], axis=1) for j in (0, 1))),
        "sines": lambda: node("Sin", node("Mul", x, 2 * np.pi)),
    }
    every = node("Concat", x, *(derived[name]() for name in encoding.derived), axis=1)
    if (knee := encoding.input_knee).any():
        compressed = _in_float32(
            graph, "Asinh", node("Div", every, np.where(knee, knee, 1)), number
        )
        every = node("Where", node("Greater", np.sign(knee), 0.0), compressed, every)
    scaled = node("Div", node("Sub", every, encoding.input_offset), encoding.input_scale)
    return node("Cast", scaled, to=TensorProto.FLOAT)


def _numbers(graph: _Graph, encoding: Encoding, a: str, number: int) -> None:
    """From the output layer to the prediction, in the user's units."""
    node = graph.node
    y = node(
        "Add",
        node("Mul", node("Cast", a, to=number), encoding.output_scale),
        encoding.output_offset,
    )
    if (knee := encoding.output_knee).any():
        uncompressed = node("Mul", _in_float32(graph, "Sinh", y, number), knee)
        y = node("Where", node("Greater", np.sign(knee), 0.0), uncompressed, y)
    node("Identity", y, output="prediction")


def _in_float32(graph: _Graph, operator: str, x: str, number: int) -> str:
    """ONNX Runtime lacks some operators for float64."""
    from onnx import TensorProto

    return graph.node(
        "Cast", graph.node(operator, graph.node("Cast", x, to=TensorProto.FLOAT)), to=number
    )


def export_onnx(path: Path, snapshot: Snapshot) -> None:
    check_onnx(snapshot.plan)
    from onnx import TensorProto, helper

    network, encoding, graph = snapshot.network, snapshot.dataset.encoding, _Graph()
    number, precision = (
        (TensorProto.DOUBLE, np.float64) if _too_fine(encoding) else (TensorProto.FLOAT, np.float32)
    )
    graph.precision = precision
    node, a = graph.node, _inputs(graph, encoding, number)
    graph.precision = np.float32
    for l, g in network.g.items():
        operator, attributes = _OPERATORS[g.name]
        a = node(
            operator, node("Gemm", a, network.W[l], network.b[l][:, 0], transB=1), **attributes
        )

    describe = helper.make_tensor_value_info
    if not encoding.classes:
        graph.precision = precision
        _numbers(graph, encoding, a, number)
        outputs = [describe("prediction", number, ["rows", network.sizes[-1]])]
    else:
        binary = network.sizes[-1] == 1
        both = node(
            "Concat", *([node("Sub", 1.0, a)] if binary else []), a, axis=1, output="probabilities"
        )
        threshold = snapshot.plan.threshold
        lead = node("Sub", both, [1 - threshold, threshold]) if binary else both
        node(
            "Gather",
            encoding.classes,
            node("ArgMax", lead, axis=1, keepdims=0),
            output="prediction",
        )
        outputs = [
            describe("prediction", TensorProto.STRING, ["rows"]),
            describe("probabilities", TensorProto.FLOAT, ["rows", len(encoding.classes)]),
        ]
    names = [unit for each in encoding.inputs for unit in each.units]
    whole = helper.make_graph(
        graph.nodes,
        "nngui",
        [describe("input", number, ["rows", len(names)])],
        outputs,
        graph.constants,
    )
    model = helper.make_model(
        whole, producer_name="nngui", ir_version=8, opset_imports=[helper.make_opsetid("", 17)]
    )
    about = {"input_names": names, "classes": encoding.classes, "planted_bugs": snapshot.bugs}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in about.items()})
    with replacing(path) as stream:
        stream.write(model.SerializeToString())
