"""Builds an int8 ONNX graph of a BERT-family model straight from its weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper

from sie.features.pretrained import Pretrained
from sie.kernels.jit import Array

_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")  # Positions count on from the pad's id.
FAMILY = ("bert", "distilbert", "electra", *_AFTER_PADDING)
_ACTIVATIONS = {
    "gelu": "com.microsoft:Gelu",
    "gelu_new": "com.microsoft:FastGelu",
    "gelu_fast": "com.microsoft:FastGelu",
    "gelu_pytorch_tanh": "com.microsoft:FastGelu",
    "relu": "Relu",
}
# A layer's parts, as BERT and as DistilBERT name them.
_PARTS = {
    "query": ("attention.self.query", "attention.q_lin"),
    "key": ("attention.self.key", "attention.k_lin"),
    "value": ("attention.self.value", "attention.v_lin"),
    "attended": ("attention.output.dense", "attention.out_lin"),
    "attended_norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "expansion": ("intermediate.dense", "ffn.lin1"),
    "output": ("output.dense", "ffn.lin2"),
    "output_norm": ("output.LayerNorm", "output_layer_norm"),
}
_WEIGHT_LEVELS = 63  # With 8 bits, AVX2's sums of two products can overflow.
_EMBEDDING_LEVELS = 127
_SMOOTHING_RANGE = (1 / 4, 8)
_TINY = np.float32(1e-12)


class Bert:
    """A model's settings, under the names of either BERT or DistilBERT."""

    def __init__(self, model: Pretrained, config: dict[str, Any]) -> None:
        self.model, self.tensors = model, model.tensors()
        self.depth = config.get("num_hidden_layers") or config.get("n_layers") or 0
        self.heads = config.get("num_attention_heads") or config.get("n_heads") or 0
        self.epsilon = float(config.get("layer_norm_eps", 1e-12))
        self.activation = _ACTIVATIONS[config.get("hidden_act") or config.get("activation", "gelu")]
        padded = config["model_type"] in _AFTER_PADDING
        self.first_position = config.get("pad_token_id", 1) + 1 if padded else 0
        self.positions = config.get("max_position_embeddings", 512) - self.first_position
        if self.depth < 1 or self.heads < 1:
            raise model.refusal("Its config.json lacks the number of layers or heads.")

    @staticmethod
    def describes(config: dict[str, Any]) -> bool:
        return (
            config.get("model_type") in FAMILY
            and (config.get("hidden_act") or config.get("activation", "gelu")) in _ACTIVATIONS
            and config.get("position_embedding_type") in (None, "absolute")
            and not config.get("is_decoder")
        )

    def graph(self, layers: Sequence[int]) -> ModelProto:
        """From `input_ids` [1, pieces] to the joined states [1, pieces, width] after `layers`."""
        graph = _Graph()
        states = [self._embedded(graph)]
        for layer in range(max(layers)):
            states.append(self._layer(graph, layer, states[-1]))
        return graph.model(graph.add("Concat", *(states[layer] for layer in layers), axis=-1))

    def _tensor(self, *endings: str) -> Array:
        if not (name := self.tensors.named(*endings)):
            raise self.model.refusal(f"Its weights lack {endings[0]}. Download or save it again.")
        return self.tensors.read(name)

    def _affine(self, *parts: str) -> tuple[Array, Array]:
        """A weight and a bias. Older files call those of a layer norm gamma and beta."""
        weight, bias = (
            self._tensor(*(f"{part}.{name}" for part in parts for name in names))
            for names in (("weight", "gamma"), ("bias", "beta"))
        )
        return weight, bias

    def _embedded(self, graph: "_Graph") -> str:
        words, scale = _quantised(self._tensor("word_embeddings.weight"), _EMBEDDING_LEVELS)
        places = self._tensor("position_embeddings.weight")[self.first_position :]
        if self.tensors.named("token_type_embeddings.weight"):
            places = places + self._tensor("token_type_embeddings.weight")[0]
        rows = graph.add("Cast", graph.add("Gather", words, "input_ids"), to=TensorProto.FLOAT)
        rows = graph.add("Mul", rows, graph.add("Gather", scale[:, None], "input_ids"))
        length = graph.add("Shape", "input_ids", start=1)
        summed = graph.add("Add", rows, graph.add("Slice", places, np.zeros(1, np.int64), length))
        norm = self._affine("embeddings.LayerNorm")
        state = graph.add("LayerNormalization", summed, *norm, epsilon=self.epsilon)
        if self.tensors.named("embeddings_project.weight"):  # ELECTRA's embeddings may be narrow.
            return graph.linear(state, *self._affine("embeddings_project"))
        return state

    def _layer(self, graph: "_Graph", layer: int, state: str) -> str:
        def part(name: str) -> tuple[Array, Array]:
            return self._affine(*(f"layer.{layer}.{alias}" for alias in _PARTS[name]))

        def normed(change: str, state: str, name: str) -> str:
            operator = "com.microsoft:SkipLayerNormalization"
            return graph.add(operator, change, state, *part(name), epsilon=self.epsilon)

        weight, bias = map(np.concatenate, zip(*map(part, ("query", "key", "value")), strict=True))
        thirds = graph.split(graph.linear(state, weight, bias), 3)
        attended = graph.add("com.microsoft:MultiHeadAttention", *thirds, num_heads=self.heads)
        state = normed(graph.linear(attended, *part("attended")), state, "attended_norm")
        expanded = graph.add(self.activation, graph.linear(state, *part("expansion")))
        return normed(graph.linear(expanded, *part("output")), state, "output_norm")


class _Graph:
    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "pieces"])
        empty = helper.make_graph([], "encoder", [ids], [])
        self._model = helper.make_model(empty, opset_imports=opsets, ir_version=8)
        self._graph = self._model.graph

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        """Adds a node, and gives the name of its result. Arrays become constants."""
        domain, _, name = operator.rpartition(":")
        result = f"v{len(self._graph.node)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._graph.node.append(
            helper.make_node(name, names, [result], domain=domain, **attributes)
        )
        return result

    def _constant(self, value: Array) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def split(self, value: str, parts: int) -> list[str]:
        results = [f"{value}.{part}" for part in range(parts)]
        self._graph.node.append(helper.make_node("Split", [value], results, axis=-1))
        return results

    def linear(self, value: str, weight: Array, bias: Array) -> str:
        """`value @ weight.T + bias` in int8.

        A few channels and pieces have values so large that one scale for all would round the rest
        away. Such channels have small weights, so each is evened out by its weights' spread; and
        each piece is scaled by its own largest value.
        """
        spread = weight.std(axis=0) + _TINY
        smoothing = (np.median(spread) / spread).clip(*_SMOOTHING_RANGE)
        levels, scale = _quantised(weight * smoothing, _WEIGHT_LEVELS)
        value = self.add("Mul", value, 1 / smoothing)
        largest = self.add("ReduceMax", self.add("Abs", value), axes=[-1])
        largest = self.add("Max", largest, np.array(_TINY))
        value = self.add("Mul", value, self.add("Reciprocal", largest))
        value = self.add("com.microsoft:DynamicQuantizeMatMul", value, levels.T, scale)
        return self.add("Add", self.add("Mul", value, largest), bias)

    def model(self, result: str) -> ModelProto:
        self._graph.output.append(helper.make_tensor_value_info(result, TensorProto.FLOAT, None))
        return self._model


def _quantised(weight: Array, levels: int) -> tuple[Array, Array]:
    """int8 rows, and the scale of each. It overwrites `weight`, which may be most of memory."""
    scale = np.maximum(weight.max(axis=1), -weight.min(axis=1)) / np.float32(levels) + _TINY
    weight /= scale[:, None]
    return np.rint(weight, out=weight).astype(np.int8), scale
