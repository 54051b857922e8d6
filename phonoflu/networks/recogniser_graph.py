"""The whole of a Whisper as two ONNX graphs, built from the publisher's weights, with 8-bit matrix products.

The listener takes `log_mel`, (1, bands, 2 frames), and gives what each layer of the decoder attends to:
keys, (heads, frames, 64), and values, (heads, 64, frames).

The decoder takes those as `heard.N`, and new `tokens` with their `positions`. The keys and values of earlier tokens lie
in slots, `said.N`, (heads, slots, 64). `mask`, (tokens, slots + tokens), is 0 where a token follows another and else
very low, so that one call continues several texts. For the tokens at the indices `last` it gives the next token's
logits and the alignment heads' attention, (heads, last, frames). Then come the keys and values of all new tokens.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from onnx import TensorProto

from phonoflu.networks.encoder_graph import RUNTIME, Graph, in_steps
from phonoflu.networks.recogniser_files import Shape


class _Graph(Graph):
    def linear(self, x: str, *names: str, **_: bool) -> str:
        """A larger Whisper may have huge activations anywhere."""
        return super().linear(x, *names, by_frame=True)

    def by_head(self, x: str, heads: int, order: Sequence[int] = (1, 0, 2)) -> str:
        """From (frames, width) to (frames, heads, 64), with the axes in this order."""
        return self.add("Transpose", self.add("Reshape", x, np.array([0, heads, -1], "i8")), perm=order)

    def joined(self, x: str, order: Sequence[int] = (1, 0, 2)) -> str:
        return self.add("Reshape", self.add("Transpose", x, perm=order), np.array([0, -1], "i8"))


def build_listener(encoder: Mapping[str, np.ndarray], decoder: Mapping[str, np.ndarray], shape: Shape) -> bytes:
    graph = _Graph(encoder)
    x = graph.frames("log_mel")
    for number in range(shape.encoder_layers):
        x = graph.layer(x, number, shape.encoder_attention_heads)
    x = graph.add("Squeeze", graph.norm(x, "layer_norm"), np.zeros(1, "i8"))
    graph.weights = decoder
    heard = [
        graph.by_head(
            graph.linear(x, f"layers.{number}.encoder_attn.{part}_proj"), shape.decoder_attention_heads, order
        )
        for number in range(shape.decoder_layers)
        for part, order in (("k", (1, 0, 2)), ("v", (1, 2, 0)))
    ]
    return graph.serialised({"log_mel": TensorProto.FLOAT}, heard)


def build_decoder(weights: Mapping[str, np.ndarray], shape: Shape, alignment_heads: Sequence[tuple[int, int]]) -> bytes:
    graph, heads = _Graph(weights), shape.decoder_attention_heads
    table, step = in_steps(weights["embed_tokens.weight"], 127)
    x = graph.add("Cast", graph.add("Gather", table.T, "tokens"), to=TensorProto.FLOAT)
    x = graph.add("Mul", x, graph.add("Gather", step[:, None], "tokens"))
    x = graph.add("Add", x, graph.add("Gather", weights["embed_positions.weight"], "positions"))
    scale = (shape.d_model // heads) ** -0.5
    said, attention = [], []
    for number in range(shape.decoder_layers):
        name = f"layers.{number}"
        keys, values = 2 * number, 2 * number + 1

        y = graph.linear(
            graph.norm(x, f"{name}.self_attn_layer_norm"), *(f"{name}.self_attn.{part}_proj" for part in "qkv")
        )
        query, *new = (graph.by_head(part, heads) for part in graph.add("Split", y, outputs=3, axis=1))
        said += new
        scores = [
            graph.add("FusedMatMul", query, each, transB=1, alpha=scale, domain=RUNTIME)
            for each in (f"said.{keys}", new[0])
        ]
        shares = graph.add("Softmax", graph.add("Add", graph.add("Concat", *scores, axis=2), "mask"))
        sizes = graph.add("Concat", *(graph.add("Shape", each, start=2) for each in scores), axis=0)
        of_earlier, of_new = graph.add("Split", shares, sizes, outputs=2, axis=2)
        y = graph.add("Add", graph.add("MatMul", of_earlier, f"said.{values}"), graph.add("MatMul", of_new, new[1]))
        x = graph.add("Add", x, graph.linear(graph.joined(y), f"{name}.self_attn.out_proj"))

        # What was heard is the left factor of both products: the runtime would copy a right one at every step.
        y = graph.linear(graph.norm(x, f"{name}.encoder_attn_layer_norm"), f"{name}.encoder_attn.q_proj")
        y = graph.add("FusedMatMul", f"heard.{keys}", graph.by_head(y, heads), transB=1, alpha=scale, domain=RUNTIME)
        shares = graph.add("Softmax", graph.add("Transpose", y, perm=[0, 2, 1]))
        if aligned := [head for layer, head in alignment_heads if layer == number]:
            attention.append(graph.add("Gather", graph.add("Gather", shares, np.array(aligned, "i8")), "last", axis=1))
        y = graph.add("FusedMatMul", f"heard.{values}", shares, transB=1, domain=RUNTIME)
        x = graph.add("Add", x, graph.linear(graph.joined(y, (2, 0, 1)), f"{name}.encoder_attn.out_proj"))

        y = graph.add("Gelu", graph.linear(graph.norm(x, f"{name}.final_layer_norm"), f"{name}.fc1"), domain=RUNTIME)
        x = graph.add("Add", x, graph.linear(y, f"{name}.fc2"))
    logits = graph.linear(graph.norm(graph.add("Gather", x, "last"), "layer_norm"), "embed_tokens")
    arrays = ["mask", *(f"{kind}.{number}" for kind in ("heard", "said") for number in range(len(said)))]
    inputs = dict.fromkeys(("tokens", "positions", "last"), TensorProto.INT64) | dict.fromkeys(
        arrays, TensorProto.FLOAT
    )
    return graph.serialised(inputs, [logits, graph.add("Concat", *attention, axis=0), *said])
