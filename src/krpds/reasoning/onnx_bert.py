"""A BERT's layers on ONNX Runtime, built from its safetensors file.

On one short text this takes half the time of torch, and a text's states do not depend on what shares its
batch. The fused operators are those of ONNX Runtime's docs/ContribOperators.md.

Axes: B texts, T tokens, W width.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors import safe_open

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is on by default, and read when the library loads
import onnxruntime

Floats = NDArray[np.float32]
_FUSED = "com.microsoft"


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    positions = config.get("position_embedding_type", "absolute")
    kind = config.get("architectures"), config.get("hidden_act"), positions
    return kind == (["BertModel"], "gelu", "absolute")


class OnnxBert:
    def __init__(self, folder: Path, config: Mapping[str, Any], int8: bool = False) -> None:
        """`int8` is for the benchmark: its states are coarser, and do depend on the batch."""
        with safe_open(folder / "model.safetensors", "pt") as file:  # mapped, so unused rows take no memory
            weights = {name: file.get_tensor(name).float().numpy() for name in file.offset_keys()}
        self.embeddings: Floats = weights["embeddings.word_embeddings.weight"]
        self._positions: Floats = weights["embeddings.position_embeddings.weight"]
        self._segment: Floats = weights["embeddings.token_type_embeddings.weight"][0]
        self._session = _Builder(weights, config, int8).session()

    def __call__(self, ids: NDArray[np.int64]) -> Floats:
        """[B, T] ids, with no padding, give [B, T, W]."""
        embedded = self.embeddings[ids] + self._segment + self._positions[: ids.shape[1]]
        states: Floats = self._session.run(None, {"embedded": embedded})[0]
        return states


class _Builder:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Mapping[str, Floats], config: Mapping[str, Any], int8: bool) -> None:
        self._weights, self._config, self._int8 = weights, config, int8
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def session(self) -> onnxruntime.InferenceSession:
        scale, shift = self._stored("embeddings.LayerNorm.weight"), self._stored("embeddings.LayerNorm.bias")
        epsilon = self._config["layer_norm_eps"]
        states = self._node("LayerNormalization", "embedded", scale, shift, epsilon=epsilon)
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        ends = [[helper.make_tensor_value_info(end, TensorProto.FLOAT, None)] for end in ("embedded", states)]
        graph = helper.make_graph(self._nodes, "bert", *ends, map(_by_reference, self._constants.items()))
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()  # so that OMP_NUM_THREADS rules both
        options.add_session_config_entry("session.force_spinning_stop", "1")  # torch needs the cores next
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in self._constants.values()]
        options.add_external_initializers(list(self._constants), values)
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def _layer(self, states: str, layer: str) -> str:
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        biases = self._constant(np.concatenate([self._weights[f"{part}.bias"] for part in parts]))
        projected, heads = [self._times(states, part) for part in parts], self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *projected, biases, domain=_FUSED, num_heads=heads)
        states = self._added(attended, states, f"{layer}.attention.output")
        widen = f"{layer}.intermediate.dense"
        wide = self._node(
            "BiasGelu", self._times(states, widen), self._stored(f"{widen}.bias"), domain=_FUSED
        )
        return self._added(wide, states, f"{layer}.output")

    def _added(self, change: str, states: str, part: str) -> str:
        """LayerNorm(states + dense(change))"""
        stored = [
            self._stored(f"{part}.{name}") for name in ("LayerNorm.weight", "LayerNorm.bias", "dense.bias")
        ]
        inputs = self._times(change, f"{part}.dense"), states, *stored
        epsilon = self._config["layer_norm_eps"]
        return self._node("SkipLayerNormalization", *inputs, domain=_FUSED, epsilon=epsilon)

    def _times(self, states: str, linear: str) -> str:
        weight = self._weights[f"{linear}.weight"]
        if not self._int8:
            return self._node("FusedMatMul", states, self._constant(weight), domain=_FUSED, transB=1)
        scale = np.abs(weight).max(1) / 63  # seven bits, as sums of eight overflow on AVX2
        steps = self._constant(np.round(weight.T / scale).astype(np.int8, order="C"))
        return self._node("DynamicQuantizeMatMul", states, steps, self._constant(scale), domain=_FUSED)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _stored(self, name: str) -> str:
        return self._constant(self._weights[name])

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = array
        return name


def _by_reference(constant: tuple[str, NDArray[Any]]) -> TensorProto:
    """A tensor whose content the session is handed apart, which spares three copies of the weights."""
    name, array = constant
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="memory")
    return tensor
