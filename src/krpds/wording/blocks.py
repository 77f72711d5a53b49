"""Pre-norm BART layers, with the weights' names and order of transformers' MBart.

They are written out so that a turn need not import transformers, which takes seconds, and so that several
replies can read one memory without a copy each.

Axes: B replies, T reply tokens, M memory tokens, H heads, W width.
"""

from torch import Tensor, cat, nn
from torch.nn.functional import dropout, gelu, scaled_dot_product_attention

KeysValues = tuple[Tensor, Tensor]  # [B, H, T or M, W / H] each
Cache = dict["Attention", KeysValues]


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.k_proj, self.v_proj = nn.Linear(width, width), nn.Linear(width, width)
        self.q_proj, self.out_proj = nn.Linear(width, width), nn.Linear(width, width)

    def read(self, states: Tensor) -> KeysValues:
        return self._split(self.k_proj(states)), self._split(self.v_proj(states))

    def forward(self, states: Tensor, read: KeysValues, mask: Tensor | None, causal: bool = False) -> Tensor:
        """If `read` is of one text only, every row of `states` attends to it."""
        queries = self._split(self.q_proj(states).view(len(read[0]), -1, states.shape[-1]))
        attended = scaled_dot_product_attention(queries, *read, mask, is_causal=causal)
        output: Tensor = self.out_proj(attended.transpose(1, 2).reshape(states.shape))
        return output

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2)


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

    def encode(self, states: Tensor, mask: Tensor | None) -> Tensor:
        normed = self.self_attn_layer_norm(states)
        return self._feed(self._plus(states, self.self_attn(normed, self.self_attn.read(normed), mask)))

    def decode(self, states: Tensor, memory: Tensor, mask: Tensor | None, cache: Cache) -> Tensor:
        """`mask` is over the memory. Once `cache` holds earlier steps, give one step at a time."""
        own, across = self.self_attn, self.encoder_attn
        normed = self.self_attn_layer_norm(states)
        keys, values = own.read(normed)
        if first := own not in cache:
            cache[own], cache[across] = (keys, values), across.read(memory)
        else:
            cache[own] = cat([cache[own][0], keys], 2), cat([cache[own][1], values], 2)
        states = self._plus(states, own(normed, cache[own], None, causal=first))
        return self._feed(
            self._plus(states, across(self.encoder_attn_layer_norm(states), cache[across], mask))
        )

    def _feed(self, states: Tensor) -> Tensor:
        return self._plus(states, self.fc2(gelu(self.fc1(self.final_layer_norm(states)))))

    def _plus(self, states: Tensor, change: Tensor) -> Tensor:
        return states + (dropout(change, self._drop) if self.training else change)
