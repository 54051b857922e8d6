"""Whisper's encoder as an ONNX graph, built from the publisher's weights.

The graph takes `log_mel`, shaped (1, 80, 2 n) for any n up to 1500, and gives each layer's output, (1, n, width).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
WEIGHT_STEPS = 63  # with 127, sums overflow on x86 processors without VNNI, and results would differ between machines


class Graph:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, outputs: int = 1, **attributes: Any) -> Any:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"node{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(operator, names, results, **attributes))
        return results if outputs > 1 else results[0]

    def _constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        weight = self.weights[f"{name}.weight"]
        return weight, self.weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))

    def linear(self, x: str, *names: str, int8: bool) -> str:
        """The named linear maps, side by side."""
        weight, bias = map(np.concatenate, zip(*map(self.parameters, names), strict=True))
        if not int8:
            return self.add("Add", self.add("MatMul", x, weight.T), bias)
        step = np.abs(weight).max(axis=1) / WEIGHT_STEPS
        return self.add(
            "DynamicQuantizeMatMul", x, np.rint(weight.T / step).astype("i1"), step, "", bias, domain=RUNTIME
        )

    def frames(self, x: str) -> str:
        """From the spectrogram to the input of the first layer."""
        for name, stride in (("conv1", 1), ("conv2", 2)):
            x = self.add("Conv", x, *self.parameters(name), pads=[1, 1], strides=[stride])
            x = self.add("Gelu", x, domain=RUNTIME)
        x = self.add("Transpose", x, perm=[0, 2, 1])
        length = self.add("Shape", x, start=1, end=2)
        return self.add("Add", x, self.add("Slice", self.weights["embed_positions.weight"], np.zeros(1, "i8"), length))

    def layer(self, x: str, number: int, heads: int, int8: bool, calm: bool) -> str:
        name = f"layers.{number}"
        y = self.add("LayerNormalization", x, *self.parameters(f"{name}.self_attn_layer_norm"))
        y = self.linear(y, *(f"{name}.self_attn.{part}_proj" for part in "qkv"), int8=int8)
        y = self.add("MultiHeadAttention", *self.add("Split", y, outputs=3, axis=2), num_heads=heads, domain=RUNTIME)
        x = self.add("Add", x, self.linear(y, f"{name}.self_attn.out_proj", int8=False))
        y = self.add("LayerNormalization", x, *self.parameters(f"{name}.final_layer_norm"))
        y = self.add("Gelu", self.linear(y, f"{name}.fc1", int8=int8), domain=RUNTIME)
        return self.add("Add", x, self.linear(y, f"{name}.fc2", int8=int8 and calm))


def build_graph(weights: Mapping[str, np.ndarray], heads: int, layers: int, calm_layers: int, *, int8: bool) -> bytes:
    """The serialised graph. With `int8`, the matrix products that bear it run in 8 bits, which saves a third.

    After the `calm_layers`, a few huge activations leave no 8-bit resolution for the others in a layer's last product.
    """
    graph = Graph(weights)
    x = graph.frames("log_mel")
    ends = ["log_mel"]
    for number in range(layers):
        ends.append(x := graph.layer(x, number, heads, int8, calm=number < calm_layers))
    source, *outputs = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None]) for name in ends)
    body = helper.make_graph(graph.nodes, "whisper encoder", [source], outputs, graph.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    return helper.make_model(body, opset_imports=operators, ir_version=8).SerializeToString()
