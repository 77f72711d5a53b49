"""A BERT on ONNX Runtime, built from its safetensors file. Axes: B texts, T tokens, W width."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open

from krpds.reasoning.onnx_graph import Floats, OnnxGraph


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    positions = config.get("position_embedding_type", "absolute")
    kind = config.get("architectures"), config.get("hidden_act"), positions
    return kind == (["BertModel"], "gelu", "absolute")


class OnnxBert:
    def __init__(self, folder: Path, config: Mapping[str, Any], int8: bool = False) -> None:
        """`int8` is for the benchmark: its states are coarser, and depend on the batch."""
        with safe_open(folder / "model.safetensors", "pt") as file:  # mapped, so unused rows are never read
            weights = {name: file.get_tensor(name).float().numpy() for name in list(file.keys())}
        self.embeddings: Floats = weights["embeddings.word_embeddings.weight"]
        self._positions: Floats = weights["embeddings.position_embeddings.weight"]
        self._segment: Floats = weights["embeddings.token_type_embeddings.weight"][0]
        graph = _Layers(weights, config, int8)
        self._session = graph.session(["embedded"], [graph.states("embedded")])

    def __call__(self, batches: Sequence[NDArray[np.int64]]) -> list[Floats]:
        """Each batch of [B, T] ids, with no padding, gives [B, T, W]. Batches run side by side."""
        threads = min(len(batches), torch.get_num_threads())  # so that OMP_NUM_THREADS rules both
        if threads < 2:
            return list(map(self._states, batches))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(self._states, batches))

    def _states(self, ids: NDArray[np.int64]) -> Floats:
        embedded = self.embeddings[ids] + self._segment + self._positions[: ids.shape[1]]
        states: Floats = self._session.run(None, {"embedded": embedded})[0]
        return states


class _Layers(OnnxGraph):
    def __init__(self, weights: Mapping[str, Floats], config: Mapping[str, Any], int8: bool) -> None:
        super().__init__()
        self._weights, self._config, self._int8 = weights, config, int8

    def states(self, embedded: str) -> str:
        norm = (self._weights[f"embeddings.LayerNorm.{name}"] for name in ("weight", "bias"))
        states = self.node("LayerNormalization", embedded, *norm, epsilon=self._config["layer_norm_eps"])
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        return states

    def _layer(self, states: str, layer: str) -> str:
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        biases = np.concatenate([self._weights[f"{part}.bias"] for part in parts])
        projected, heads = [self._dense(states, part) for part in parts], self._config["num_attention_heads"]
        attended = self.fused("MultiHeadAttention", *projected, biases, num_heads=heads)
        states = self._added(attended, states, f"{layer}.attention.output")
        widen = f"{layer}.intermediate.dense"
        wide = self.fused("BiasGelu", self._dense(states, widen), self._weights[f"{widen}.bias"])
        return self._added(wide, states, f"{layer}.output")

    def _added(self, change: str, states: str, part: str) -> str:
        """LayerNorm(states + dense(change))"""
        stored = (self._weights[f"{part}.{n}"] for n in ("LayerNorm.weight", "LayerNorm.bias", "dense.bias"))
        change, epsilon = self._dense(change, f"{part}.dense"), self._config["layer_norm_eps"]
        return self.fused("SkipLayerNormalization", change, states, *stored, epsilon=epsilon)

    def _dense(self, states: str, linear: str) -> str:
        """Without the bias, which the next operator adds."""
        weight = self._weights[f"{linear}.weight"]
        if not self._int8:
            return self.times(states, weight)
        scale = np.abs(weight).max(1) / 63  # seven bits, as sums of eight overflow on AVX2
        steps = np.round(weight.T / scale).astype(np.int8, order="C")
        return self.fused("DynamicQuantizeMatMul", states, steps, scale)
