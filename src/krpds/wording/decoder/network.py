"""The trained BART, on ONNX Runtime. `research/networks/bart.py` defines it.

Axes: B replies, T reply tokens so far, M memory tokens, H heads, W width, V tokens that may be written.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from krpds.reasoning.runtime import Array, Floats, Graphs, Layout
from krpds.wording.decoder.source import Source

PART = "decoder"
MAX_REPLY_TOKENS = 64
MAX_SPELLED_TOKENS = 150  # without copying, each character of a value is a token
_MAX_LAYERS, _MAX_WIDTH = 48, 8192


@dataclass(frozen=True)
class BartSettings:
    width: int = 192
    heads: int = 4
    feed_forward: int = 768
    encoder_layers: int = 2
    decoder_layers: int = 3
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if self.heads < 1 or self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        if not all(1 <= layers <= _MAX_LAYERS for layers in (self.encoder_layers, self.decoder_layers)):
            raise ValueError(f"there must be 1 to {_MAX_LAYERS} layers on each side")
        if not all(1 <= width <= _MAX_WIDTH for width in (self.width, self.feed_forward)):
            raise ValueError(f"width and feed_forward must be 1 to {_MAX_WIDTH}")

    @property
    def layout(self) -> Layout:
        fixed = self.width, self.heads, self.feed_forward, self.encoder_layers, self.decoder_layers
        return Layout(PART, ("read", "step", "start", "end"), fixed, ("tokens.weight", "output_bias"))

    def cached(self, whose: str) -> list[str]:
        """The names of each layer's keys [B, H, W / H, T] and values [B, H, T, W / H]."""
        return [f"{whose}_{kind}{n}" for n in range(self.decoder_layers) for kind in ("keys", "values")]


class Fed(NamedTuple):
    """One step of the decoder's input."""

    token: int
    facts_left: int
    fact_row: int  # the marker of the fact that pointers are now about
    quoted_row: int = -1  # the last character of the span that `token` stands for


class Bart:
    def __init__(self, folder: Path, settings: BartSettings, weights: Mapping[str, Array]) -> None:
        self.settings, self.graphs = settings, Graphs(folder, settings.layout, weights)
        self.written = np.ascontiguousarray(weights["tokens.weight"][: len(weights["output_bias"])].T)


class Steps:
    """Several replies to one source, a token at a time. Those that are alike so far are computed once."""

    def __init__(self, bart: Bart, source: Source) -> None:
        self._run, settings = bart.graphs.run, bart.settings
        parts = [
            self._run("read", {"rows": rows[None].astype(np.int64), "part": np.array(part)})
            for part, rows in enumerate((source.context, source.passage, source.triples))
            if len(rows)
        ]
        self._memory = {"memory": np.concatenate([part["states"] for part in parts], 1)}
        self._memory["passage_at"] = np.array(len(source.context))
        self._memory["triples_at"] = np.array(len(source.context) + len(source.passage))
        self._given = self._memory | {"written": bart.written}
        self._past = settings.cached("past")
        for number, (name, past) in enumerate(zip(settings.cached("memory"), self._past, strict=True)):
            axis = 2 if number % 2 else 3
            self._given[name] = np.concatenate([part[name] for part in parts], axis)
            self._given[past] = self._given[name].take([], axis)
        self._rows: dict[int, int] = {}  # of each reply, in the last step
        self._taken = 0

    def take(self, fed: Mapping[int, Fed]) -> Floats:
        """[B, V] log-probabilities of the next token, for each reply that goes on, by its number."""
        distinct: dict[tuple[int, ...], int] = {}
        self._rows = {
            number: distinct.setdefault((self._rows.get(number, 0), *step), len(distinct))
            for number, step in fed.items()
        }
        steps = np.array(list(distinct), np.int64)
        self._given |= {"earlier": steps[:, 0], "fed": steps[None, :, 1:], "place": np.array([self._taken])}
        self._states, scores, *past = self._run("step", self._given).values()
        self._given.update(zip(self._past, past, strict=True))
        self._taken += 1
        chosen: Floats = scores[list(self._rows.values())]
        return chosen

    def starts(self, number: int, rows: Sequence[int]) -> Floats:
        """[1, rows] log-probabilities that a reply's span starts at each of the passage's `rows`."""
        return self._point("start", number, rows)

    def ends(self, number: int, start: int, rows: Sequence[int]) -> Floats:
        return self._point("end", number, rows, start=np.array([start], np.int64))

    def _point(self, graph: str, number: int, rows: Sequence[int], **more: Array) -> Floats:
        given = {"state": self._states[self._rows[number], None], "rows": np.array([rows], np.int64)}
        return self._run(graph, self._memory | given | more)["scores"]
