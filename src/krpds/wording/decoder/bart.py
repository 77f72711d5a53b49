"""A small pre-norm BART over the joined memory [h_C; h_T; h_K] of eq. 14, with a pointer for spans.

Axes: B replies, M memory tokens, T reply tokens, N spans, K places to cut, W width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear
from torch.nn.utils.rnn import pad_sequence

from krpds.wording.decoder.blocks import Block
from krpds.wording.decoder.source import MARK_COLUMNS, MARK_VALUES, POSITIONS, Rows, Source
from krpds.wording.decoder.vocabulary import Vocabulary

MAX_REPLY_TOKENS = 64
MAX_SPELLED_TOKENS = 150  # without copying, each character of a value is a token
FOCUS_SCALE = 0.05  # down to the size of the embeddings, which the normalised memory would drown
_MAX_LAYERS, _MAX_WIDTH = 48, 8192
_PARTS = 3
_LEFT = 4  # facts still to state: none, one, two, more
_LENGTH_STEP, _LENGTHS, _CLAUSES = 4, 24, 8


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


class Memory(NamedTuple):
    states: Tensor  # [B, M, W]
    mask: Tensor  # [B, M], true for a real token
    passage_at: int  # where h_T begins
    triples_at: int  # where h_K begins


class Fed(NamedTuple):
    """One step of the decoder's input."""

    token: int
    facts_left: int
    fact_row: int  # the marker of the fact that pointers are now about
    quoted_row: int = -1  # the last character of the span that `token` stands for


class PointerBart(nn.Module):
    def __init__(self, settings: BartSettings, vocabulary: Vocabulary, copying: bool = True):
        super().__init__()
        self.settings, self.copying = settings, copying
        width = settings.width
        shape = width, settings.heads, settings.feed_forward, settings.dropout
        self.tokens = nn.Embedding(len(vocabulary.ids), width)
        self.positions = nn.Embedding(_PARTS * POSITIONS, width)
        self.marks = nn.EmbeddingBag(_PARTS * MARK_COLUMNS * MARK_VALUES, width, mode="sum")
        # Neighbouring characters make words; attention alone takes long to find that out.
        self.neighbours = nn.Parameter(torch.empty(2, width))
        self.encoder = nn.ModuleList(Block(*shape, False) for _ in range(settings.encoder_layers))
        self.decoder = nn.ModuleList(Block(*shape, True) for _ in range(settings.decoder_layers))
        self.reply_positions = nn.Embedding(MAX_REPLY_TOKENS if copying else MAX_SPELLED_TOKENS, width)
        self.facts_left = nn.Embedding(_LEFT, width)
        self.focus = nn.Linear(2 * width, width)
        self.source_norm, self.memory_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.reply_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.output_bias = nn.Parameter(torch.zeros(len(vocabulary.outputs)))
        self.start_layer, self.start_score = nn.Linear(3 * width, width), nn.Linear(width, 1)
        self.end_layer, self.end_score = nn.Linear(3 * width, width), nn.Linear(width, 1)
        self.span_lengths, self.span_clauses = nn.Embedding(_LENGTHS, width), nn.Embedding(_CLAUSES, width)
        for name, parameter in self.named_parameters():
            if parameter.ndim > 1:
                wide = name.startswith(("tokens", "span_"))
                nn.init.normal_(parameter, std=0.5 if name == "neighbours" else 0.05 if wide else 0.025)
            elif name.endswith("bias"):
                nn.init.zeros_(parameter)

    def encode(self, sources: Sequence[Source]) -> Memory:
        parts = [s.context for s in sources], [s.passage for s in sources], [s.triples for s in sources]
        states, masks = zip(*(self._encode_part(rows, part) for part, rows in enumerate(parts)), strict=True)
        context, passage, _ = (mask.shape[1] for mask in masks)
        return Memory(torch.cat(states, 1), torch.cat(masks, 1), context, context + passage)

    def _encode_part(self, each: Sequence[Rows], part: int) -> tuple[Tensor, Tensor]:
        device = self.output_bias.device
        rows = pad_sequence([torch.from_numpy(rows) for rows in each], batch_first=True).long().to(device)
        mask = rows[..., 0] != 0
        if not rows.shape[1]:
            return torch.zeros(len(each), 0, self.settings.width, device=device), mask
        columns = (part * MARK_COLUMNS + torch.arange(MARK_COLUMNS, device=device)) * MARK_VALUES
        tokens = self.tokens(rows[..., 0]) * mask[..., None]
        padded = nn.functional.pad(tokens, (0, 0, 1, 1))
        states = tokens + padded[:, :-2] * self.neighbours[0] + padded[:, 2:] * self.neighbours[1]
        states = states + self.positions(rows[..., 1] + part * POSITIONS)
        states = self.source_norm(
            states + self.marks((rows[..., 2:] + columns).flatten(0, 1)).view_as(states)
        )
        attention = _attention_mask(mask)
        for layer in self.encoder:
            states = layer(states, attention)
        return self.memory_norm(states), mask

    def decode(self, fed: Tensor, memory: Memory) -> Tensor:
        """[B, T, 4] steps laid out as `Fed` give [B, T, W]. `OnnxSteps` takes them one by one."""
        token, left, fact_row, quoted_row = fed.unbind(-1)
        reply = torch.arange(len(fed), device=fed.device)[:, None]
        fact = memory.states[reply, memory.triples_at + fact_row]
        quoted = memory.states[reply, memory.passage_at + quoted_row] * (quoted_row >= 0)[..., None]
        states = self.tokens(token) + self.facts_left(left.clamp(max=_LEFT - 1))
        states = states + self.reply_positions.weight[: fed.shape[1]]
        states = self.reply_norm(states + FOCUS_SCALE * self.focus(torch.cat([fact, quoted], -1)))
        attention = _attention_mask(memory.mask)
        for layer in self.decoder:
            states = layer(states, attention, memory.states)
        output: Tensor = self.output_norm(states)
        return output

    def token_scores(self, states: Tensor) -> Tensor:
        return linear(states, self.tokens.weight[: len(self.output_bias)], self.output_bias)

    def start_scores(self, state: Tensor, memory: Memory, reply: Tensor, rows: Tensor) -> Tensor:
        """Score the passage's `rows` [N, K], padded with -1, for each `reply` [N] in `state` [N, W]."""
        places = memory.states[reply[:, None], memory.passage_at + rows]
        state = state[:, None].expand_as(places)
        scores: Tensor = self.start_score(
            gelu(self.start_layer(torch.cat([state, places, state * places], -1)))
        )
        return scores[..., 0].masked_fill(rows < 0, -torch.inf)

    def end_scores(self, state: Tensor, memory: Memory, reply: Tensor, start: Tensor, rows: Tensor) -> Tensor:
        """The same for the ends, in order, of spans that begin at the rows `start` [N]."""
        places = memory.states[reply[:, None], memory.passage_at + rows]
        first = memory.states[reply, memory.passage_at + start][:, None].expand_as(places)
        hidden = self.end_layer(torch.cat([state[:, None].expand_as(places), first, places], -1))
        lengths = ((rows - start[:, None]) // _LENGTH_STEP).clamp(0, _LENGTHS - 1)
        clauses = torch.arange(rows.shape[1], device=rows.device).clamp(max=_CLAUSES - 1)
        scores: Tensor = self.end_score(
            gelu(hidden + self.span_lengths(lengths) + self.span_clauses(clauses))
        )
        return scores[..., 0].masked_fill(rows < 0, -torch.inf)


def _attention_mask(mask: Tensor) -> Tensor | None:
    return None if mask.all() else torch.where(mask, 0.0, -1e9)[:, None, None]
