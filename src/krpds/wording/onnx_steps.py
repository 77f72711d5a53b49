"""The decoder's layers on ONNX Runtime, a token at a time, for several replies that share one memory.

Axes: B replies, T reply tokens so far, M memory tokens, H heads, W width.
"""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from krpds.reasoning.onnx_graph import Floats, OnnxGraph
from krpds.wording.blocks import Attention, Block


class OnnxSteps:
    """Holds a copy of the weights as they are when it is made."""

    def __init__(self, blocks: Iterable[nn.Module]) -> None:
        self._blocks = [block for block in blocks if isinstance(block, Block)]
        graph, states = _Step(), "states"
        for block in self._blocks:
            states = graph.layer(block, states)
        self._past, self._read = graph.past, graph.read
        outputs = [states, *(f"next_{name}" for name in graph.past)]
        self._session = graph.session(["states", *graph.past, *graph.read], outputs)

    def begin(self, memory: Tensor, replies: int) -> Callable[[Tensor], Tensor]:
        """For an unpadded memory [1, M, W], a function from each step's input [B, 1, W] to its output."""
        read = [part for block in self._blocks for part in block.encoder_attn.keys_and_values(memory)]
        given = {name: _array(part) for name, part in zip(self._read, read, strict=True)}
        _, heads, _, width = read[0].shape
        given |= dict.fromkeys(self._past, np.zeros((replies, heads, 0, width), np.float32))

        def step(states: Tensor) -> Tensor:
            output, *past = self._session.run(None, {**given, "states": _array(states)})
            given.update(zip(self._past, past, strict=True))
            return torch.from_numpy(output)

        return step


class _Step(OnnxGraph):
    def __init__(self) -> None:
        super().__init__()
        self.past: list[str] = []  # each layer's own keys and values, [B, H, T, W / H]
        self.read: list[str] = []  # and those of the memory, [1, H, M, W / H]

    def layer(self, block: Block, states: str) -> str:
        states = self.node(
            "Add", states, self._own(block.self_attn, self._norm(block.self_attn_layer_norm, states))
        )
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
