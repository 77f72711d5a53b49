"""A small transformer over a message's tokens, its marks and the schema's items, on a frozen encoder.

Axes: B batch, T tokens, M marks, R = T + M rows, Q items, N all nodes, H heads, D width, W the encoder's.
"""

from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from krpds.errors import KrpdsError
from krpds.query.parser import choices
from krpds.query.parser.batch import Batch
from krpds.query.parser.inputs import ALL_ITEM_FEATURES, MARK_FEATURES, PAIR_FEATURES, TURN_FEATURES
from krpds.query.parser.network import PART, ParserSettings, read_parser
from krpds.query.parser.words import NEGATED, TOKEN_FEATURES
from krpds.reasoning.runtime import Layout
from krpds.research.networks.saving import Axis, Exportable, Traced, as_tensors, flags, floats, indices

MASKED = -1e4
_LIKENESSES = 7
_PAIRS = PAIR_FEATURES + _LIKENESSES
_REACH = 5  # tokens, beyond which all distances are alike
_KEY = 32


class Scores(NamedTuple):
    """Logits. `choices` says what each column means."""

    whole: Tensor  # [B, WHOLE]
    marks: Tensor  # [B, M, OF_MARK]
    items: Tensor  # [B, Q, OF_ITEM]
    unplaced: Tensor  # [B, T]
    cues: Tensor  # [B, T, 1 + Q]: the item that a token stands for, after "none"
    hops: Tensor  # [B, SLOTS + M + Q, OF_HOP, Q]: the parts of a route's score, for each thing that needs one
    likeness: Tensor  # [B, T, Q]: the cosine of a token's word and a heading


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm, self.mix, self.out = (
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.Linear(width, width),
        )
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, nodes: Tensor, bias: Tensor) -> Tensor:
        width = self.out.in_features
        query, key, value = (
            part.unflatten(-1, (self.heads, width // self.heads)).transpose(1, 2)
            for part in self.mix(self.norm(nodes)).split(width, -1)
        )
        weights = ((query * (width // self.heads) ** -0.5) @ key.transpose(-1, -2) + bias).softmax(-1)
        nodes = nodes + self.out((weights @ value).transpose(1, 2).flatten(2))
        fed: Tensor = nodes + self.feed(nodes)
        return fed


class ParserNetwork(Exportable):
    def __init__(self, settings: ParserSettings) -> None:
        super().__init__()
        self.settings = settings
        width, wide, heads = settings.width, settings.encoder_width, settings.heads
        self.meaning = nn.Linear(wide, width, bias=False)  # shared, so that a word and a heading start alike
        self.state_in, self.piece_in = nn.Linear(wide, width), nn.Linear(wide, width, bias=False)
        self.beside_in = nn.Linear(wide, width, bias=False)
        self.token_in = nn.Linear(TOKEN_FEATURES + _PAIRS, width)
        self.mark_in = nn.Linear(MARK_FEATURES + _PAIRS, width)
        self.item_in = nn.Linear(ALL_ITEM_FEATURES + 4 * _PAIRS, width)
        self.around = nn.Linear(3 * width, width, bias=False)
        self.turn_in = nn.Linear(TURN_FEATURES, choices.SLOTS * width)
        self.pair_bias = nn.Linear(_PAIRS, 2 * heads)
        self.distance_bias = nn.Embedding(4 * (2 * _REACH + 2), heads)
        self.schema_bias = nn.Linear(5, heads, bias=False)
        self.layers = nn.ModuleList(_Layer(width, heads) for _ in range(settings.layers))
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(settings.dropout)
        self.whole = _head(choices.SLOTS * width, width, choices.WHOLE)
        self.of_mark, self.of_item = (
            _head(width, width, choices.OF_MARK),
            _head(width, width, choices.OF_ITEM),
        )
        self.of_token = nn.Linear(width, 2 + _KEY)
        self.asking = nn.Linear(width, choices.OF_HOP * _KEY)
        self.offering = nn.Linear(width, (choices.OF_HOP + 1) * _KEY)
        self.pair_out = nn.Linear(_PAIRS, choices.OF_HOP + 1, bias=False)
        with torch.no_grad():  # half of the heads start out local, and the others start out following matches
            offsets = torch.arange(2 * _REACH + 2).sub(_REACH).repeat(4)[:, None]
            wanted = torch.arange(heads) - 1
            self.distance_bias.weight.copy_((3 - (offsets - wanted).abs()).clamp(min=0) * (wanted < 2) / 4)
            self.pair_bias.weight.uniform_(0, 0.5).mul_((wanted >= 2).repeat(2)[:, None])
            self.schema_bias.weight.uniform_(0, 0.5)

    def forward(self, batch: Batch[Tensor]) -> Scores:
        states, pieces, words, headings, besides, values = (
            functional.normalize(vectors, dim=-1)
            for vectors in (
                batch.states,
                batch.pieces,
                batch.words,
                batch.headings,
                batch.besides,
                batch.values,
            )
        )
        size, marks = states.shape[1], batch.marks.shape[1]
        places = torch.arange(size, device=states.device)
        inside = ((batch.ranges[..., :1] <= places) & (places <= batch.ranges[..., 1:])).float()  # [B, M, T]
        inside = inside / inside.sum(-1, keepdim=True).clamp(min=1)

        likeness = torch.stack(
            [
                words @ headings.transpose(-1, -2),
                states @ headings.transpose(-1, -2),
                words @ besides.transpose(-1, -2),
            ],
            -1,
        )
        likeness = likeness * (batch.token_mask[:, :, None] & batch.item_mask[:, None])[..., None]
        lead = (1 + 5 * (likeness - likeness.amax(2, keepdim=True))).clamp(min=0) * likeness
        likeness = torch.cat([2 * likeness, 2 * lead, 2 * (pieces @ values.transpose(-1, -2))[..., None]], -1)
        likeness = torch.cat([likeness, (inside @ likeness.flatten(2)).unflatten(-1, (-1, _LIKENESSES))], 1)
        pairs = torch.cat([batch.pairs, likeness], -1)  # [B, R, Q, _PAIRS]
        of_rows = pairs.amax(2)
        carried = (batch.ranges[..., 0] < 0)[..., None, None]
        of_items = [pairs[:, :size], pairs[:, size:] * ~carried, pairs[:, size:] * carried]
        of_items.append(2 * pairs[:, :size] * batch.tokens[..., NEGATED, None, None])

        scale = 8  # unit vectors are small for a linear layer
        tokens = self.state_in(scale * states) + self.piece_in(scale * pieces) + self.meaning(scale * words)
        tokens = self.dropout(tokens) + 2 * self.token_in(torch.cat([batch.tokens, of_rows[:, :size]], -1))
        before = (batch.ranges[..., :1] - 1 == places).float()
        after = ((batch.ranges[..., 1:] + 1 == places) & (places > 0)).float()
        marked = self.around(torch.cat([inside @ tokens, before @ tokens, after @ tokens], -1))
        marked = marked + self.piece_in(scale * batch.names)
        marked = marked + 2 * self.mark_in(torch.cat([batch.marks, of_rows[:, size:]], -1))
        items = (
            self.meaning(scale * headings) + self.beside_in(scale / 2 * besides) + self.piece_in(4 * values)
        )
        matched = torch.cat([batch.items, *(rows.amax(1) for rows in of_items)], -1)
        items = self.dropout(items) + 2 * self.item_in(matched)
        slots = self.turn_in(batch.turn).unflatten(-1, (choices.SLOTS, -1)) + tokens[:, :1]

        nodes = torch.cat([slots, tokens, marked, items], 1)
        bias = self._bias(batch, pairs, places)
        for layer in self.layers:
            nodes = layer(nodes, bias)
        slots, tokens, marked, items = self.norm(nodes).split([choices.SLOTS, size, marks, items.shape[1]], 1)
        scores = self._scores(batch, slots, tokens, marked, items, 3 * self.pair_out(pairs))
        return Scores(*scores, likeness[:, :size, :, 0] / 2)

    def _bias(self, batch: Batch[Tensor], pairs: Tensor, places: Tensor) -> Tensor:
        """[B, H, N, N], from distances in the message, matches, and the schema's own structure."""
        count, size = pairs.shape[0], places.shape[0]
        first = torch.cat([places.expand(count, -1), batch.ranges[..., 0]], 1)
        last = torch.cat([places.expand(count, -1), batch.ranges[..., 1]], 1)
        ahead = (first[:, None] - last[:, :, None]).clamp(0, _REACH)
        behind = (first[:, :, None] - last[:, None]).clamp(0, _REACH)
        apart = (first[:, None] < 0) | (first[:, :, None] < 0)
        is_mark = (torch.arange(first.shape[1], device=places.device) >= size).long()
        sort = (2 * is_mark[:, None] + is_mark) * (2 * _REACH + 2)
        rows = self.distance_bias(sort + (ahead - behind + _REACH).masked_fill(apart, 2 * _REACH + 1))
        to_items, to_rows = self.pair_bias(pairs).chunk(2, -1)
        own = torch.arange(pairs.shape[2], device=places.device)
        owner, target = batch.owners[..., :1] == own, batch.owners[..., 1:] == own
        siblings = batch.owners[:, :, None, 0] == batch.owners[:, None, :, 0]
        items = self.schema_bias(
            torch.stack(
                [owner, owner.transpose(-1, -2), target, target.transpose(-1, -2), siblings], -1
            ).float()
        )
        bias = torch.cat([torch.cat([rows, to_items], 2), torch.cat([to_rows.transpose(1, 2), items], 2)], 1)
        bias = functional.pad(4 * bias.permute(0, 3, 1, 2), (choices.SLOTS, 0, choices.SLOTS, 0))
        present = torch.cat([batch.token_mask, batch.mark_mask, batch.item_mask], 1)
        absent = functional.pad(~present, (choices.SLOTS, 0))
        return (bias + MASKED * absent[:, None, None]).contiguous()

    def _scores(
        self, batch: Batch[Tensor], slots: Tensor, tokens: Tensor, marks: Tensor, items: Tensor, pairs: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]:
        size = tokens.shape[1]
        offered = self.offering(items).unflatten(-1, (choices.OF_HOP + 1, _KEY)) * _KEY**-0.5
        asked = self.asking(torch.cat([slots, marks, items], 1)).unflatten(-1, (choices.OF_HOP, _KEY))
        hops = torch.einsum("bsok,bqok->bsoq", asked, offered[:, :, 1:])
        fitted = pairs[:, size:, :, 1:].transpose(-1, -2)
        hops = hops + functional.pad(fitted, (0, 0, 0, 0, choices.SLOTS, items.shape[1]))
        of_tokens = self.of_token(tokens)
        cues = of_tokens[..., 2:] @ offered[:, :, 0].transpose(-1, -2) + pairs[:, :size, :, 0]
        cues = torch.cat([of_tokens[..., 1:2], cues.masked_fill(~batch.item_mask[:, None], MASKED)], -1)
        whole = self.whole(slots.flatten(1))
        return whole, self.of_mark(marks), self.of_item(items), of_tokens[..., 0], cues, hops

    def save(self, folder: Path) -> None:
        self.save_as(folder, asdict(self.settings))

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, weights = read_parser(folder)
        place = str(folder / f"{PART}.json")
        try:
            network = cls(settings)
            network.load_state_dict(as_tensors(weights))
        except (TypeError, ValueError, RuntimeError) as error:
            raise KrpdsError(f"{place}: does not describe the weights in {PART}.safetensors") from error
        return network.eval()

    @property
    def layout(self) -> Layout:
        return self.settings.layout

    def traced(self) -> dict[str, Traced]:
        tokens, marks, rows, items = map(Axis, (7, 4, 11, 9))
        wide = self.settings.encoder_width
        batch = Batch(
            states=floats(1, tokens, wide),
            pieces=floats(1, tokens, wide),
            words=floats(1, tokens, wide),
            tokens=floats(1, tokens, TOKEN_FEATURES),
            token_mask=flags(1, tokens),
            turn=floats(1, TURN_FEATURES),
            marks=floats(1, marks, MARK_FEATURES),
            names=floats(1, marks, wide),
            ranges=indices(1, marks, 2),
            mark_mask=flags(1, marks),
            headings=floats(1, items, wide),
            besides=floats(1, items, wide),
            values=floats(1, items, wide),
            items=floats(1, items, ALL_ITEM_FEATURES),
            owners=indices(1, items, 2),
            item_mask=flags(1, items),
            pairs=floats(1, rows, items, PAIR_FEATURES),
        )
        outputs = [f"of_{name}" for name in Scores._fields]
        return {"scores": Traced(lambda **given: self(Batch(**given)), batch._asdict(), outputs)}


def _head(inputs: int, width: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, outputs))
