"""wav2vec 2.0 as an ONNX graph, built from the publisher's weights.

The graph takes `patches`, shaped (1, n, 10): the samples under each step of the first convolution, less their mean.
It gives each transformer layer's output, (1, frames, width), and then the letters' log-probabilities.
"""

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto

from phonoflu.networks.encoder_graph import RUNTIME, Graph

CONVOLUTIONS, HEADS, POSITION_GROUPS = 7, 12, 16
_END = 2**62


class _Wav2Vec2(Graph):
    def dense(self, x: str, *names: str) -> str:
        return self.linear(x, *names, by_frame=True)

    def gelu(self, x: str) -> str:
        return self.add("Gelu", x, domain=RUNTIME)

    def first_convolution(self, patches: str) -> str:
        """Its channels are standardised over time. Their variances follow from the patches' small covariance."""
        weight = self.weights["feature_extractor.conv_layers.0.conv.weight"][:, 0].T
        scale, shift = self.parameters("feature_extractor.conv_layers.0.layer_norm")
        products = self.add("MatMul", self.add("Transpose", patches, perm=[0, 2, 1]), patches)
        count = self.add("Cast", self.add("Shape", patches, start=1, end=2), to=TensorProto.FLOAT)
        terms = self.add("Mul", self.add("MatMul", self.add("Div", products, count), weight), weight)
        variance = self.add("Add", self.add("ReduceSum", terms, np.ones(1, "i8")), np.array(1e-5, "f4"))
        scaled = self.add("Div", weight * scale, self.add("Sqrt", variance))
        return self.gelu(self.add("Add", self.add("MatMul", patches, scaled), shift))

    def convolution(self, x: str, number: int) -> str:
        """With a stride of 2, as a matrix product over its taps side by side."""
        weight = self.weights[f"feature_extractor.conv_layers.{number}.conv.weight"]
        size = weight.shape[2]
        taps = (self.add("Slice", x, *np.array([[t], [t - size + 1 or _END], [1], [2]], "i8")) for t in range(size))
        return self.gelu(self.product(self.add("Concat", *taps, axis=2), np.hstack(list(weight.transpose(2, 0, 1)))))

    def frames(self, x: str) -> str:
        x = self.first_convolution(x)
        for number in range(1, CONVOLUTIONS):
            x = self.convolution(x, number)
        x = self.linear(self.norm(x, "feature_projection.layer_norm"), "feature_projection.projection", exact=True)
        direction, size, bias = (
            self.weights[f"encoder.pos_conv_embed.conv.{name}"] for name in ("weight_v", "weight_g", "bias")
        )
        weight, half = direction * size / np.linalg.norm(direction, axis=(0, 1)), direction.shape[2] // 2
        y = self.add("Transpose", x, perm=[0, 2, 1])
        y = self.gelu(self.add("Conv", y, weight, bias, pads=[half, half - 1], group=POSITION_GROUPS))
        return self.norm(self.add("Add", x, self.add("Transpose", y, perm=[0, 2, 1])), "encoder.layer_norm")

    def transformer(self, x: str, name: str) -> str:
        y = self.dense(x, *(f"{name}.attention.{part}_proj" for part in "qkv"))
        y = self.add("MultiHeadAttention", *self.add("Split", y, outputs=3, axis=2), num_heads=HEADS, domain=RUNTIME)
        x = self.norm(self.add("Add", x, self.dense(y, f"{name}.attention.out_proj")), f"{name}.layer_norm")
        y = self.gelu(self.dense(x, f"{name}.feed_forward.intermediate_dense"))
        y = self.dense(y, f"{name}.feed_forward.output_dense")
        return self.norm(self.add("Add", x, y), f"{name}.final_layer_norm")


def build_graph(weights: Mapping[str, np.ndarray], layers: int, *, int8: bool) -> bytes:
    """The serialised graph. With `int8` it is twice as fast, and differs about as much as for a delay of 2 ms."""
    graph = _Wav2Vec2({name.removeprefix("wav2vec2."): weight for name, weight in weights.items()}, int8=int8)
    x, ends = graph.frames("patches"), []
    for number in range(layers):
        ends.append(x := graph.transformer(x, f"encoder.layers.{number}"))
    ends.append(graph.add("LogSoftmax", graph.linear(x, "lm_head", exact=True)))
    return graph.serialised({"patches": TensorProto.FLOAT}, ends)
