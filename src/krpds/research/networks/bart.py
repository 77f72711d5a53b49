"""A small pre-norm BART over the joined memory [h_C; h_T; h_K] of eq. 14, with a pointer for spans.

Axes: B replies, M memory tokens, T reply tokens, N spans, K places to cut, W width.
"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear
from torch.nn.utils.rnn import pad_sequence

from krpds.errors import KrpdsError
from krpds.reasoning.runtime import Layout
from krpds.research.networks.blocks import Block
from krpds.research.networks.layers import pick
from krpds.research.networks.saving import Axis, Exportable, Traced, as_tensors, floats, indices
from krpds.wording.decoder.model import DecoderSettings, read_decoder
from krpds.wording.decoder.network import MAX_REPLY_TOKENS, MAX_SPELLED_TOKENS, PART, BartSettings
from krpds.wording.decoder.source import MARK_COLUMNS, MARK_VALUES, POSITIONS, Rows, Source
from krpds.wording.decoder.vocabulary import Vocabulary

FOCUS_SCALE = 0.05  # down to the size of the embeddings, which the normalised memory would drown
_PARTS = 3
_LEFT = 4  # facts still to state: none, one, two, more
_LENGTH_STEP, _LENGTHS, _CLAUSES = 4, 24, 8


class Memory(NamedTuple):
    states: Tensor  # [B, M, W]
    mask: Tensor  # [B, M], true for a real token
    passage_at: int | Tensor  # where h_T begins
    triples_at: int | Tensor  # where h_K begins


class PointerBart(Exportable):
    def __init__(self, settings: BartSettings, vocabulary: Vocabulary, copying: bool = True):
        super().__init__()
        self.settings, self.copying = settings, copying
        width = settings.width
        shape = width, settings.heads, settings.feed_forward, settings.dropout
        self.tokens = nn.Embedding(len(vocabulary.ids), width)
        self.positions = nn.Embedding(_PARTS * POSITIONS, width)
        self.marks = nn.Embedding(_PARTS * MARK_COLUMNS * MARK_VALUES, width)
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
        return self._read(rows, part, _attention_mask(mask)), mask

    def _read(self, rows: Tensor, part: int | Tensor, attention: Tensor | None) -> Tensor:
        device, mask = rows.device, rows[..., 0] != 0
        columns = (part * MARK_COLUMNS + torch.arange(MARK_COLUMNS, device=device)) * MARK_VALUES
        tokens = self.tokens(rows[..., 0]) * mask[..., None]
        padded = nn.functional.pad(tokens, (0, 0, 1, 1))
        states = tokens + padded[:, :-2] * self.neighbours[0] + padded[:, 2:] * self.neighbours[1]
        states = states + self.positions(rows[..., 1] + part * POSITIONS)
        states = self.source_norm(states + self.marks(rows[..., 2:] + columns).sum(2))
        for layer in self.encoder:
            states = layer(states, attention)
        read: Tensor = self.memory_norm(states)
        return read

    def decode(self, fed: Tensor, memory: Memory) -> Tensor:
        """[B, T, 4] steps laid out as `Fed` give [B, T, W]."""
        states = self._embedded(fed, memory, self.reply_positions.weight[: fed.shape[1]])
        attention = _attention_mask(memory.mask)
        for layer in self.decoder:
            states = layer(states, attention, memory.states)
        output: Tensor = self.output_norm(states)
        return output

    def _embedded(self, fed: Tensor, memory: Memory, positions: Tensor) -> Tensor:
        token, left, fact_row, quoted_row = fed.unbind(-1)
        fact = pick(memory.states, memory.triples_at + fact_row)
        quoted = pick(memory.states, memory.passage_at + quoted_row) * (quoted_row >= 0)[..., None]
        states = self.tokens(token) + self.facts_left(left.clamp(max=_LEFT - 1)) + positions
        embedded: Tensor = self.reply_norm(states + FOCUS_SCALE * self.focus(torch.cat([fact, quoted], -1)))
        return embedded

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

    @property
    def layout(self) -> Layout:
        return self.settings.layout

    def traced(self) -> dict[str, Traced]:
        """For one source, as `wording/decoder/network.py` runs them."""
        width, heads = self.settings.width, self.settings.heads
        blocks = [block for block in self.decoder if isinstance(block, Block)]
        past, shared = self.settings.cached("past"), self.settings.cached("memory")
        only = torch.zeros(1, dtype=torch.int64, device=self.output_bias.device)

        def memory_of(given: dict[str, Tensor]) -> Memory:
            return Memory(given["memory"], only, given["passage_at"], given["triples_at"])

        def read(rows: Tensor, part: Tensor) -> list[Tensor]:
            states = self._read(rows, part, None)
            pairs = (block.encoder_attn.keys_and_values(states) for block in blocks)
            return [states, *(each for keys, values in pairs for each in (keys.transpose(-1, -2), values))]

        def step(fed: Tensor, place: Tensor, earlier: Tensor, **given: Tensor) -> list[Tensor]:
            states, grown = self._embedded(fed, memory_of(given), self.reply_positions(place))[0], []
            for number, block in enumerate(blocks):
                own = [given[name].index_select(0, earlier) for name in past[2 * number :][:2]]
                states, *own = block.step(states, own, [given[name] for name in shared[2 * number :][:2]])
                grown += own
            states = self.output_norm(states)
            return [states, (states @ given["written"] + self.output_bias).log_softmax(-1), *grown]

        def start(state: Tensor, rows: Tensor, **given: Tensor) -> list[Tensor]:
            return [self.start_scores(state, memory_of(given), only, rows).log_softmax(-1)]

        def end(state: Tensor, rows: Tensor, start: Tensor, **given: Tensor) -> list[Tensor]:
            return [self.end_scores(state, memory_of(given), only, start, rows).log_softmax(-1)]

        tokens, replies, before, said, cuts = map(Axis, (9, 3, 5, 6, 7))
        memory = {"memory": floats(1, tokens, width), "passage_at": indices(), "triples_at": indices()}
        stepping = {"fed": indices(1, replies, 4), "place": indices(1), "earlier": indices(replies)}
        stepping["written"] = floats(width, Axis(len(self.output_bias)))
        for names, count, length in ((past, before, said), (shared, 1, tokens)):
            stepping |= dict.fromkeys(names[::2], floats(count, heads, width // heads, length))
            stepping |= dict.fromkeys(names[1::2], floats(count, heads, length, width // heads))
        reading = {"rows": indices(1, tokens, 2 + MARK_COLUMNS), "part": indices()}
        pointing = memory | {"state": floats(1, width), "rows": indices(1, cuts)}
        return {
            "read": Traced(read, reading, ["states", *shared]),
            "step": Traced(step, memory | stepping, ["states", "scores", *self.settings.cached("next")]),
            "start": Traced(start, pointing, ["scores"]),
            "end": Traced(end, pointing | {"start": indices(1)}, ["scores"]),
        }


def save_bart(model: PointerBart, settings: DecoderSettings, folder: Path) -> None:
    values = asdict(settings)
    if settings.copying:
        del values["copying"]  # not a choice to edit: the weights fix it
    model.save_as(folder, values)


def load_bart(folder: Path) -> tuple[PointerBart, DecoderSettings]:
    settings, weights = read_decoder(folder)
    try:
        with torch.random.fork_rng(devices=[]):
            model = PointerBart(settings.bart, settings.vocabulary, settings.copying)
        model.load_state_dict(as_tensors(weights))
    except RuntimeError as error:
        place = folder / f"{PART}.json"
        raise KrpdsError(f"{place}: the settings do not fit the weights in {PART}.safetensors") from error
    return model.eval(), settings


def _attention_mask(mask: Tensor) -> Tensor | None:
    return None if mask.all() else torch.where(mask, 0.0, -1e9)[:, None, None]
