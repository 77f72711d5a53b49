"""`PointerBart.decode` on ONNX Runtime, a token at a time, for several replies that share one memory.

A step is so small that torch would spend it on calls, and on waking its threads.

Axes: B replies, T reply tokens so far, M memory tokens, H heads, W width, V tokens that may be written.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from krpds.reasoning.onnx_graph import Floats, OnnxGraph
from krpds.wording.decoder.bart import FOCUS_SCALE, Fed, Memory, PointerBart
from krpds.wording.decoder.blocks import Attention, Block


class Stepped(NamedTuple):
    states: Floats  # [B, W]
    scores: Floats  # [B, V] log-probabilities


class OnnxSteps:
    """Holds a copy of the weights as they are when it is made."""

    def __init__(self, model: PointerBart) -> None:
        self._blocks = [block for block in model.decoder if isinstance(block, Block)]
        tables = model.tokens, model.facts_left, model.reply_positions
        self._tokens, self._facts_left, self._positions = (_array(table.weight) for table in tables)
        graph = _Step()
        outputs = graph.step(model, self._blocks)
        self._past, self._read = graph.past, graph.read
        outputs += [f"next_{name}" for name in graph.past]
        self._session = graph.session(["embedded", "pointed", *graph.past, *graph.read], outputs)

    def begin(self, memory: Memory, replies: int) -> Callable[[Sequence[Fed]], Stepped]:
        """For the memory of one source, a function that takes each reply one step on."""
        read = [part for block in self._blocks for part in block.encoder_attn.keys_and_values(memory.states)]
        given = {name: _array(part) for name, part in zip(self._read, read, strict=True)}
        _, heads, _, width = read[0].shape
        given |= dict.fromkeys(self._past, np.zeros((replies, heads, 0, width), np.float32))
        rows = _array(memory.states[0])

        def step(fed: Sequence[Fed]) -> Stepped:
            token, left, fact_row, quoted_row = np.array(fed).T[..., None]  # [B, 1] each
            position = self._positions[given[self._past[0]].shape[2]]
            given["embedded"] = self._tokens[token] + self._facts_left.take(left, 0, mode="clip") + position
            quoted = rows[memory.passage_at + quoted_row] * (quoted_row >= 0)[..., None]
            given["pointed"] = np.concatenate([rows[memory.triples_at + fact_row], quoted], -1)
            states, scores, *past = self._session.run(None, given)
            given.update(zip(self._past, past, strict=True))
            return Stepped(states[:, 0], scores[:, 0])

        return step


class _Step(OnnxGraph):
    def __init__(self) -> None:
        super().__init__()
        self.past: list[str] = []  # each layer's own keys and values, [B, H, T, W / H]
        self.read: list[str] = []  # and those of the memory, [1, H, M, W / H]

    def step(self, model: PointerBart, blocks: Sequence[Block]) -> list[str]:
        focus = self.node("Mul", self._linear(model.focus, "pointed"), np.array([FOCUS_SCALE], np.float32))
        states = self._norm(model.reply_norm, self.node("Add", "embedded", focus))
        for block in blocks:
            states = self._layer(block, states)
        states, bias = self._norm(model.output_norm, states), _array(model.output_bias)
        logits = self.node("Add", self.times(states, _array(model.tokens.weight[: len(bias)])), bias)
        return [states, self.node("LogSoftmax", logits)]

    def _layer(self, block: Block, states: str) -> str:
        normed = self._norm(block.self_attn_layer_norm, states)
        states = self.node("Add", states, self._own(block.self_attn, normed))
        normed = self._norm(block.encoder_attn_layer_norm, states)
        states = self.node("Add", states, self._across(block.encoder_attn, normed))
        wide = self.fused("Gelu", self._linear(block.fc1, self._norm(block.final_layer_norm, states)))
        return self.node("Add", states, self._linear(block.fc2, wide))

    def _own(self, attention: Attention, states: str) -> str:
        past = [f"{kind}{len(self.past)}" for kind in ("keys", "values")]
        self.past += past
        projected = [
            self._linear(part, states) for part in (attention.q_proj, attention.k_proj, attention.v_proj)
        ]
        inputs, grown = [*projected, "", "", "", *past], [f"next_{name}" for name in past]  # no bias or masks
        attended = self.fused("MultiHeadAttention", *inputs, also=grown, num_heads=attention.heads)
        return self._linear(attention.out_proj, attended)

    def _across(self, attention: Attention, states: str) -> str:
        """The B replies ask as B tokens of one text."""
        read = [f"memory_{kind}{len(self.read)}" for kind in ("keys", "values")]
        self.read += read
        queries = self.node("Transpose", self._linear(attention.q_proj, states), perm=[1, 0, 2])
        attended = self.fused("MultiHeadAttention", queries, *read, num_heads=attention.heads)
        return self._linear(attention.out_proj, self.node("Transpose", attended, perm=[1, 0, 2]))

    def _linear(self, linear: nn.Linear, states: str) -> str:
        return self.node("Add", self.times(states, _array(linear.weight)), _array(linear.bias))

    def _norm(self, norm: nn.LayerNorm, states: str) -> str:
        return self.node(
            "LayerNormalization", states, _array(norm.weight), _array(norm.bias), epsilon=norm.eps
        )


def _array(tensor: Tensor) -> Floats:
    return np.ascontiguousarray(tensor.detach().numpy())
