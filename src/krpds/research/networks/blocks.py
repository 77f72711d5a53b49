"""Pre-norm BART layers, with the names and order of the weights in transformers' MBart.

They are written out so that a single step can be exported.

Axes: B replies, T reply tokens, M memory tokens, H heads, W width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, scaled_dot_product_attention


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self._head_width = heads, width // heads
        self.k_proj, self.v_proj = nn.Linear(width, width), nn.Linear(width, width)
        self.q_proj, self.out_proj = nn.Linear(width, width), nn.Linear(width, width)

    def keys_and_values(self, memory: Tensor) -> tuple[Tensor, Tensor]:
        """[B, H, M, W / H] each."""
        return self._split(self.k_proj(memory)), self._split(self.v_proj(memory))

    def read(self, states: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """`forward` for [B, W], where the B replies share the keys [1, H, W / H, M] and values."""
        queries = self.q_proj(states).view(1, -1, self.heads, self._head_width).transpose(1, 2)
        return self._out(self._attended(queries, keys, values).transpose(1, 2))

    def step(self, states: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`forward` for each reply's next token [B, W]; and its keys [B, H, W / H, T] and values, grown."""
        across, down = (-1, self.heads, 1, self._head_width), (-1, self.heads, self._head_width, 1)
        keys = torch.cat([keys, self.k_proj(states).view(down)], 3)
        values = torch.cat([values, self.v_proj(states).view(across)], 2)
        return self._out(self._attended(self.q_proj(states).view(across), keys, values)), keys, values

    def _attended(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        attended: Tensor = (queries @ keys * self._head_width**-0.5).softmax(-1) @ values
        return attended

    def _out(self, attended: Tensor) -> Tensor:
        output: Tensor = self.out_proj(attended.reshape(-1, self.out_proj.in_features))
        return output

    def forward(self, states: Tensor, memory: Tensor, mask: Tensor | None, causal: bool = False) -> Tensor:
        queries = self._split(self.q_proj(states))
        attended = scaled_dot_product_attention(
            queries, *self.keys_and_values(memory), mask, is_causal=causal
        )
        output: Tensor = self.out_proj(attended.transpose(1, 2).flatten(2))
        return output

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, self._head_width).transpose(1, 2)


class Block(nn.Module):
    """An encoder's layer, or with `decoding` a decoder's."""

    def __init__(self, width: int, heads: int, feed_forward: int, drop: float, decoding: bool) -> None:
        super().__init__()
        self._drop = drop
        self.self_attn, self.self_attn_layer_norm = Attention(width, heads), nn.LayerNorm(width)
        if decoding:
            self.encoder_attn, self.encoder_attn_layer_norm = Attention(width, heads), nn.LayerNorm(width)
        self.fc1, self.fc2 = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.final_layer_norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, mask: Tensor | None, memory: Tensor | None = None) -> Tensor:
        """`mask` is over the `memory` that a decoder reads, or else over `states`."""
        normed = self.self_attn_layer_norm(states)
        if memory is None:
            states = self._plus(states, self.self_attn(normed, normed, mask))
        else:
            states = self._plus(states, self.self_attn(normed, normed, None, causal=True))
            states = self._plus(states, self.encoder_attn(self.encoder_attn_layer_norm(states), memory, mask))
        return self._fed(states)

    def step(self, states: Tensor, past: Sequence[Tensor], memory: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """A decoder's `forward` for one token [B, W], from keys and values. It gives its own too, grown."""
        change, *grown = self.self_attn.step(self.self_attn_layer_norm(states), *past)
        states = states + change
        states = states + self.encoder_attn.read(self.encoder_attn_layer_norm(states), *memory)
        return self._fed(states), *grown

    def _fed(self, states: Tensor) -> Tensor:
        return self._plus(states, self.fc2(gelu(self.fc1(self.final_layer_norm(states)))))

    def _plus(self, states: Tensor, change: Tensor) -> Tensor:
        return states + dropout(change, self._drop, self.training)
