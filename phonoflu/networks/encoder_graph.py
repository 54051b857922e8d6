"""Whisper's encoder as an ONNX graph, built from the publisher's weights.

The graph takes `log_mel`, shaped (1, 80, 2 n) for any n up to 1500, and gives each layer's output, (1, n, width).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
WEIGHT_STEPS = 63  # with 127, sums overflow on x86 processors without VNNI, and results would differ between machines


class Graph:
    """With `int8`, the matrix products that bear it run in 8 bits."""

    def __init__(self, weights: Mapping[str, np.ndarray], *, int8: bool = True) -> None:
        self.weights, self.int8 = weights, int8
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

    def linear(self, x: str, *names: str, by_frame: bool = False, exact: bool = False) -> str:
        """The named linear maps, side by side. See `product`."""
        weight, bias = map(np.concatenate, zip(*map(self.parameters, names), strict=True))
        if self.int8 and not (by_frame or exact):
            return self.add("DynamicQuantizeMatMul", x, *in_steps(weight, WEIGHT_STEPS), "", bias, domain=RUNTIME)
        return self.add("Add", self.product(x, weight, exact=exact), bias)

    def product(self, x: str, weight: np.ndarray, *, exact: bool = False) -> str:
        """Each frame is scaled by itself, so that the few with huge activations don't cost the others their 8 bits."""
        if exact or not self.int8:
            return self.add("MatMul", x, weight.T)
        size = self.add("Add", self.add("ReduceMax", self.add("Abs", x), axes=[-1]), np.array(1e-9, np.float32))
        y = self.add("DynamicQuantizeMatMul", self.add("Div", x, size), *in_steps(weight, WEIGHT_STEPS), domain=RUNTIME)
        return self.add("Mul", y, size)

    def norm(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, *self.parameters(name))

    def frames(self, x: str) -> str:
        """From the spectrogram to the input of the first layer."""
        for name, stride in (("conv1", 1), ("conv2", 2)):
            x = self.add("Conv", x, *self.parameters(name), pads=[1, 1], strides=[stride])
            x = self.add("Gelu", x, domain=RUNTIME)
        x = self.add("Transpose", x, perm=[0, 2, 1])
        length = self.add("Shape", x, start=1, end=2)
        return self.add("Add", x, self.add("Slice", self.weights["embed_positions.weight"], np.zeros(1, "i8"), length))

    def layer(self, x: str, number: int, heads: int, *, calm: bool = False) -> str:
        """A `calm` layer has no huge activations before its last product. The first layer's attention needs floats."""
        name = f"layers.{number}"
        y = self.linear(self.norm(x, f"{name}.self_attn_layer_norm"), *(f"{name}.self_attn.{a}_proj" for a in "qkv"))
        y = self.add("MultiHeadAttention", *self.add("Split", y, outputs=3, axis=2), num_heads=heads, domain=RUNTIME)
        x = self.add("Add", x, self.linear(y, f"{name}.self_attn.out_proj", exact=number == 0))
        y = self.add("Gelu", self.linear(self.norm(x, f"{name}.final_layer_norm"), f"{name}.fc1"), domain=RUNTIME)
        return self.add("Add", x, self.linear(y, f"{name}.fc2", by_frame=not calm))

    def serialised(self, inputs: Mapping[str, int], outputs: Sequence[str]) -> bytes:
        """`inputs` has the type of each."""
        sources = [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(
            helper.make_graph(self.nodes, "network", sources, results), opset_imports=operators, ir_version=8
        )
        while self.constants:  # moved one by one, so that the weights are not held twice
            model.graph.initializer.append(self.constants.pop())
        return model.SerializeToString()


def in_steps(weight: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """The transposed matrix in whole steps, and the size of a step in each of its columns."""
    step = np.maximum(np.maximum(weight.max(axis=1), -weight.min(axis=1)), 1e-12) / steps
    scaled = weight / step[:, None]
    return np.rint(scaled, out=scaled).astype("i1").T, step


def build_graph(weights: Mapping[str, np.ndarray], heads: int, layers: int, calm_layers: int, *, int8: bool) -> bytes:
    graph = Graph(weights, int8=int8)
    ends = [graph.frames("log_mel")]
    for number in range(layers):
        ends.append(graph.layer(ends[-1], number, heads, calm=number < calm_layers))
    return graph.serialised({"log_mel": TensorProto.FLOAT}, ends[1:])
