"""The usual sentence encoder on ONNX Runtime, in int8. `research/networks/encoder.py` writes its graph.

Axes: B texts, T tokens, W width.
"""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from krpds.cache import cache_folder
from krpds.errors import KrpdsError
from krpds.reasoning.pieces import Pieces, prepare_pieces
from krpds.reasoning.runtime import SHIPPED_GRAPHS, Array, Floats, Session
from krpds.storage import write_atomically

GRAPH = SHIPPED_GRAPHS / "encoder.onnx"
SHAPE: dict[str, Any] = {
    "architectures": ["BertModel"],
    "hidden_act": "gelu",
    "hidden_size": 384,
    "intermediate_size": 1536,
    "layer_norm_eps": 1e-12,
    "num_attention_heads": 12,
    "num_hidden_layers": 12,
    "position_embedding_type": "absolute",
    "vocab_size": 250037,
}
_VERSION = 1  # of the prepared file
_WORDS = "embeddings.word_embeddings.weight"
_IN_GRAPH = ("encoder.", "embeddings.LayerNorm.")


def has_usual_shape(folder: Path) -> bool:
    config = json.loads((folder / "config.json").read_bytes())
    return all(config.get(key) == value for key, value in SHAPE.items())


class OnnxBert:
    def __init__(self, folder: Path) -> None:
        self._file = safe_open(folder / "model.safetensors", "numpy")  # mapped: unused rows are never read
        words = self._file.get_slice(_WORDS)
        self._row = lru_cache(8192)(lambda number: words[number : number + 1])
        prepared = _prepared(folder)
        self.tokens = Pieces(prepared).tokens
        self._positions = prepared["positions"]
        self._session = Session(GRAPH, graph_weights(prepared))

    def embeddings(self, ids: Sequence[int]) -> Floats:
        return np.array(list(map(self._row, ids)), np.float32).reshape(len(ids), SHAPE["hidden_size"])

    def __call__(self, batches: Sequence[Array]) -> list[Floats]:
        """Each batch of [B, T] ids, with no padding, gives [B, T, W]. Batches run side by side."""
        threads = min(len(batches), _threads())
        if threads < 2:
            return list(map(self._states, batches))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(self._states, batches))

    def _states(self, ids: Array) -> Floats:
        words = self.embeddings(ids.ravel().tolist()).reshape(*ids.shape, -1)
        return self._session({"embedded": words + self._positions[: ids.shape[1]]})["states"]


def _threads() -> int:
    given = os.environ.get("OMP_NUM_THREADS", "")
    return int(given) if given.isdecimal() else min(os.cpu_count() or 1, 8)


def graph_weights(prepared: Mapping[str, Array]) -> dict[str, Array]:
    return {name: prepared[name] for name in sorted(prepared) if name.startswith(_IN_GRAPH)}


def prepare(folder: Path) -> dict[str, Array]:
    """The tokenizer's arrays, and the weights with each matrix as whole steps and a scale for each column."""
    prepared = prepare_pieces((folder / "tokenizer.json").read_bytes())
    with safe_open(folder / "model.safetensors", "numpy") as file:
        weights = {name: file.get_tensor(name).astype("f4") for name in list(file.keys()) if name != _WORDS}
    segment = weights["embeddings.token_type_embeddings.weight"][0]
    prepared["positions"] = weights["embeddings.position_embeddings.weight"] + segment
    _smooth(weights)
    for name, weight in graph_weights(weights).items():
        if weight.ndim == 1:
            prepared[name] = weight
        else:
            scale = np.abs(weight).max(1) / 63  # seven bits, as sums of eight overflow on AVX2
            prepared[name] = np.round(weight.T / scale).astype(np.int8, order="C")
            prepared[f"{name}.scale"] = scale
    return prepared


def _smooth(weights: dict[str, Array]) -> None:
    """Move part of each norm's large columns into the matrices after it (SmoothQuant, Xiao et al., 2023)."""
    before = "embeddings"
    for layer in (f"encoder.layer.{number}" for number in range(SHAPE["num_hidden_layers"])):
        attending = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        widening = [f"{layer}.intermediate.dense"]
        for norm, linears in ((before, attending), (f"{layer}.attention.output", widening)):
            largest = np.max([np.abs(weights[f"{linear}.weight"]).max(0) for linear in linears], 0)
            factors = np.sqrt(largest / (np.abs(weights[f"{norm}.LayerNorm.weight"]) + 1e-3))
            weights[f"{linears[0]}.smoothing"] = factors
            for linear in linears:
                weights[f"{linear}.weight"] /= factors
        before = f"{layer}.output"


def _prepared(folder: Path) -> dict[str, Array]:
    """From the user's cache, if that has it whole and for these very files."""
    if (cache := cache_folder()) is None:
        return prepare(folder)
    files = [(folder / name).stat() for name in ("model.safetensors", "tokenizer.json")]
    stamp = np.array([_VERSION, *(part for file in files for part in (file.st_size, file.st_mtime_ns))])
    path = cache / f"encoder-{hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]}.npz"
    damage = OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile  # an archive has check sums
    with suppress(*damage), path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        if np.array_equal(stored["stamp"], stamp):
            return dict(stored)
    prepared, content = prepare(folder), io.BytesIO()
    np.savez(content, stamp=stamp, **prepared)  # type: ignore[arg-type]
    with suppress(KrpdsError):  # a full disk only makes the next start slower
        write_atomically(path, content.getvalue())
    return prepared
