"""The sentence encoder: any model on transformers, and the graph that ONNX Runtime runs for the usual one.

Axes: B texts, T tokens, W width.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.utils import logging

from krpds.reasoning.onnx_bert import SHAPE
from krpds.reasoning.pieces import Tokens, limited
from krpds.reasoning.runtime import Array, Floats
from krpds.research.networks.saving import by_reference

# Tiny matrices are multiplied by other code that rounds otherwise, which would make a text's states,
# and so a reply's scores, depend on what else happened to need encoding.
_MIN_BATCH_TOKENS = 24
_FUSED = "com.microsoft"  # ONNX Runtime's docs/ContribOperators.md describes these operators


class TorchEncoder:
    def __init__(self, folder: Path) -> None:
        logging.disable_progress_bar()
        self._tokenizer = limited(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self._model = AutoModel.from_pretrained(folder, use_safetensors=True, dtype=torch.float32).eval()
        self._words: Floats = self._model.get_input_embeddings().weight.detach().numpy()

    def tokens(self, text: str) -> Tokens:
        encoding = self._tokenizer.encode(text)
        return Tokens(tuple(encoding.ids), tuple(encoding.offsets))

    def embeddings(self, ids: Sequence[int]) -> Floats:
        return self._words[list(ids)]

    def __call__(self, batches: Sequence[Array]) -> list[Floats]:
        return list(map(self._states, batches))

    @torch.inference_mode()
    def _states(self, ids: Array) -> Floats:
        """[B, T] ids, with no padding, give [B, T, W]."""
        enough = torch.from_numpy(ids).repeat(math.ceil(_MIN_BATCH_TOKENS / ids.size), 1)
        states: Floats = self._model(input_ids=enough).last_hidden_state[: len(ids)].numpy()
        return states


def encoder_graph(weights: Mapping[str, Array]) -> bytes:
    """From `embedded` [B, T, W] to `states`, for the weights that `onnx_bert.prepare` makes."""
    layers = _Layers()
    layers.nodes.append(helper.make_node("Identity", [layers.states("embedded")], ["states"]))
    ends = [[helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None)] for n in ("embedded", "states")]
    constants = [by_reference(name, weight) for name, weight in weights.items()]
    constants.append(onnx.numpy_helper.from_array(np.array(1 / 127, np.float32), "step"))
    constants.append(onnx.numpy_helper.from_array(np.array(128, np.uint8), "zero"))
    graph = helper.make_graph(layers.nodes, "encoder", ends[0], ends[1], constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    content: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
    return content


class _Layers:
    """A value is named by a string."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []

    def states(self, embedded: str) -> str:
        norm = (f"embeddings.LayerNorm.{name}" for name in ("weight", "bias"))
        states = self._node("LayerNormalization", embedded, *norm, epsilon=SHAPE["layer_norm_eps"])
        for number in range(SHAPE["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        return states

    def _layer(self, states: str, layer: str) -> str:
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        biases = self._node("Concat", *(f"{part}.bias" for part in parts), axis=0)
        smoothed = self._node("Mul", states, f"{parts[0]}.smoothing")
        projected, heads = self._dense(smoothed, *parts), SHAPE["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projected, biases, num_heads=heads, domain=_FUSED)
        states = self._added(attended, states, f"{layer}.attention.output")
        widen = f"{layer}.intermediate.dense"
        smoothed = self._node("Mul", states, f"{widen}.smoothing")
        wide = self._node("BiasGelu", *self._dense(smoothed, widen), f"{widen}.bias", domain=_FUSED)
        return self._added(wide, states, f"{layer}.output")

    def _added(self, change: str, states: str, part: str) -> str:
        """LayerNorm(states + dense(change))"""
        stored = (f"{part}.{name}" for name in ("LayerNorm.weight", "LayerNorm.bias", "dense.bias"))
        given = *self._dense(change, f"{part}.dense"), states, *stored
        return self._node("SkipLayerNormalization", *given, epsilon=SHAPE["layer_norm_eps"], domain=_FUSED)

    def _dense(self, states: str, *linears: str) -> list[str]:
        """Without the bias, which the next operator adds.

        Each token is scaled by its own largest value, so that its result does not depend on the batch.
        """
        largest = self._node("ReduceMax", self._node("Abs", states), axes=[-1])
        steps = self._node("QuantizeLinear", self._node("Div", states, largest), "step", "zero")
        given = ((steps, f"{linear}.weight", "step", f"{linear}.weight.scale", "zero") for linear in linears)
        products = [self._node("MatMulIntegerToFloat", *each, domain=_FUSED) for each in given]
        return [self._node("Mul", product, largest) for product in products]

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = str(len(self.nodes))
        self.nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output
