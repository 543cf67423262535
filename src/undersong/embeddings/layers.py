"""The layers of a BERT-like transformer, as an ONNX graph that multiplies in 8-bit integers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

MAX_WEIGHT = 63
"""Seven bits: with eight, sums overflow on processors that lack VNNI."""
FUSED = "com.microsoft"


@dataclass(frozen=True)
class Family:
    """What a family of models calls the parts of a layer, and where its positions start."""

    attention: tuple[str, ...] = tuple(f"attention.self.{it}" for it in ("query", "key", "value"))
    mixing: str = "attention.output.dense"
    norm: str = "attention.output.LayerNorm"
    first_position: int = 0


FAMILIES = {
    "bert": Family(),
    "roberta": Family(first_position=2),
    "xlm-roberta": Family(first_position=2),
    "mpnet": Family(
        tuple(f"attention.attn.{it}" for it in "qkv"), "attention.attn.o", "attention.LayerNorm", 2
    ),
}


def build_layers(config: dict[str, Any], weight: Callable[[str], np.ndarray]) -> bytes:
    """From `embedded` (texts x pieces x width, with no padding) and attention's `bias`."""
    family, graph = FAMILIES[config["model_type"]], _Graph(weight, config["layer_norm_eps"])
    state = graph.norm("embedded", "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}."
        rounded = graph.rounded(state)
        asked = [graph.dense(rounded, layer + name) for name in family.attention]
        heads = config["num_attention_heads"]
        heard = graph.add(
            "MultiHeadAttention", *asked, "", "", "bias", domain=FUSED, num_heads=heads
        )
        mixed = graph.dense(graph.rounded(heard), layer + family.mixing)
        state = graph.norm(graph.add("Add", mixed, state), layer + family.norm)
        wide = graph.add("Gelu", graph.dense(graph.rounded(state), layer + "intermediate.dense"))
        narrow = graph.dense(graph.rounded(wide), layer + "output.dense")
        state = graph.norm(graph.add("Add", narrow, state), layer + "output.LayerNorm")
    return graph.serialised(["embedded", "bias"], state)


class _Graph:
    def __init__(self, weight: Callable[[str], np.ndarray], epsilon: float) -> None:
        self.weight, self.epsilon = weight, epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is an array, or the name that an earlier `add` returned."""
        names = [it if isinstance(it, str) else self._constant(it) for it in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def norm(self, values: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.add("LayerNormalization", values, scale, shift, epsilon=self.epsilon)

    def rounded(self, values: str) -> tuple[str, str]:
        """Bytes, and each piece's own scale: a shared one would make a text depend on its batch."""
        scale = self.add("ReduceMax", self.add("Abs", values), np.array([-1]))
        scaled = self.add("Div", values, scale)
        return self.add("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), scale

    def dense(self, rounded: tuple[str, str], name: str) -> str:
        (values, scale), matrix = rounded, self.weight(f"{name}.weight")
        steps = np.abs(matrix).max(axis=1).clip(1e-12) / MAX_WEIGHT
        whole = np.rint(matrix / steps[:, None]).astype(np.int8).T
        inputs = values, whole, np.float32(1 / 127), steps, np.uint8(128)
        product = self.add("MatMulIntegerToFloat", *inputs, domain=FUSED)
        return self.add("Add", self.add("Mul", product, scale), self.weight(f"{name}.bias"))

    def serialised(self, inputs: list[str], output: str) -> bytes:
        *given, result = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in [*inputs, output]
        )
        graph = helper.make_graph(self.nodes, "layers", given, [result], self.constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()
        )

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
