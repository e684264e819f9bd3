"""The network as an ONNX graph, with the filling of gaps and the scaling included."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from nngui.core.activations import LEAK
from nngui.data.encoding.encoding import Encoding
from nngui.errors import InputError
from nngui.files.atomic import replacing
from nngui.training.plan import Plan
from nngui.training.snapshot import Snapshot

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
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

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
        array = array.astype({"f": np.float32, "i": np.int64}.get(array.dtype.kind, object))
        self.constants.append(numpy_helper.from_array(array, name))
        return name


def _inputs(graph: _Graph, encoding: Encoding) -> str:
    node, fill = graph.node, np.concatenate([each.fill for each in encoding.inputs])
    codes = [each.missing_code or np.nan for each in encoding.inputs for _ in each.units]
    x = node(
        "Where", node("Or", node("IsNaN", "input"), node("Equal", "input", codes)), fill, "input"
    )
    derived = {
        "squares": lambda: node("Mul", x, x),
        "product": lambda: node("ReduceProd", x, axes=[1]),
        "sines": lambda: node("Sin", node("Mul", x, 2 * np.pi)),
    }
    every = node("Concat", x, *(derived[name]() for name in encoding.derived), axis=1)
    return node("Div", node("Sub", every, encoding.input_offset), encoding.input_scale)


def export_onnx(path: Path, snapshot: Snapshot) -> None:
    check_onnx(snapshot.plan)
    from onnx import TensorProto, helper

    network, encoding, graph = snapshot.network, snapshot.dataset.encoding, _Graph()
    node, a = graph.node, _inputs(graph, encoding)
    for l, g in network.g.items():
        operator, attributes = _OPERATORS[g.name]
        a = node(
            operator, node("Gemm", a, network.W[l], network.b[l][:, 0], transB=1), **attributes
        )

    describe, number = helper.make_tensor_value_info, TensorProto.FLOAT
    if not encoding.classes:
        node(
            "Add",
            node("Mul", a, encoding.output_scale),
            encoding.output_offset,
            output="prediction",
        )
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
            describe("probabilities", number, ["rows", len(encoding.classes)]),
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
