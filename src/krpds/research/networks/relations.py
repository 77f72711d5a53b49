"""Predict where a walk starts and its relation sequence (eq. 3-6), and follow it (eq. 7-8).

Axes: B batch, Q cues, S starts, C options, N entities, H hops, D width.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from krpds.reasoning.batch import Batch
from krpds.reasoning.features import AGE_FEATURES, START_FEATURES
from krpds.reasoning.neighbourhood import HOPS
from krpds.reasoning.settings import SelectorSettings
from krpds.research.networks.layers import MASKED, BiGRU, mlp, pick
from krpds.research.networks.matching import Matches
from krpds.research.networks.traversal import Edges, traverse


class Reasoned(NamedTuple):
    cues: Tensor  # [B, Q, D], in the light of the earlier relations
    starts: Tensor  # [B, S, D]
    start_log_probs: Tensor  # [B, S]
    walk_log_probs: Tensor  # [B, C, 1 + H]: of each walk's start, and of each of its hops or stays
    reached: Tensor  # [B, N], e_H


class RelationSequence(nn.Module):
    def __init__(self, settings: SelectorSettings) -> None:
        super().__init__()
        width = settings.width
        self.uses_history = settings.history
        self.earlier = BiGRU(width + AGE_FEATURES, width // 2)
        self.cue = mlp(2 * width, width, width)
        self.norm = nn.LayerNorm(width)
        self.hops = nn.Linear(width, 2 * HOPS)  # W_r, applied to each relation's name and not to its id
        self.stay = mlp(2 * width, width, HOPS)
        self.start_in = nn.Linear(START_FEATURES + 2, width)
        self.start = mlp(3 * width, width, width)
        self.start_out = nn.Linear(width, 1)

    def forward(self, batch: Batch[Tensor], matches: Matches) -> Reasoned:
        said = torch.cat([pick(matches.identity, batch.said_cues), batch.said_ages], -1)
        _, earlier = self.earlier(said, batch.said_mask & torch.tensor(self.uses_history))
        expected = matches.identity * earlier[:, None]
        cues = self.norm(matches.evidence + self.cue(torch.cat([matches.evidence, expected], -1)))

        # Column 2q + 1 is the inverse of relation q, and the last column is "stay".
        logits = self.hops(cues).masked_fill(~matches.is_relation[..., None], MASKED)
        logits = logits.unflatten(-1, (HOPS, 2)).transpose(1, 2).flatten(2)
        stay = self.stay(torch.cat([matches.question, earlier], -1))
        sequence = torch.cat([logits, stay[..., None]], -1).log_softmax(-1)  # [B, H, 2Q + 1]
        columns = batch.walk_hops.masked_fill(batch.walk_hops == 0, sequence.shape[-1] - 1)
        hop_log_probs = sequence.gather(2, columns.transpose(-1, -2)).transpose(-1, -2)

        starts = self._starts(batch, matches, cues, hop_log_probs[..., 0].exp() * batch.walk_mask)
        start_log_probs = self.start_out(starts)[..., 0].masked_fill(~batch.start_mask, MASKED).log_softmax(1)
        first = nn.functional.pad(start_log_probs.exp(), (0, batch.entity_mask.shape[1] - starts.shape[1]))
        heads, relations, tails = batch.edges.unbind(-1)
        reached = traverse(first, sequence.exp(), Edges(heads, relations, tails, batch.edge_mask))
        walk_starts = start_log_probs.gather(1, batch.walk_starts)[..., None]
        return Reasoned(cues, starts, start_log_probs, torch.cat([walk_starts, hop_log_probs], -1), reached)

    def _starts(self, batch: Batch[Tensor], matches: Matches, cues: Tensor, first_hops: Tensor) -> Tensor:
        """Each start by its recency, its likeness to the words, and whether it has the relation asked for."""
        places = torch.arange(batch.start_mask.shape[1], device=first_hops.device)
        fits = (first_hops[..., None] * (batch.walk_starts[..., None] == places)).amax(1)
        features = self.start_in(
            torch.cat([batch.start_features, fits[..., None], (fits + 1e-4).log()[..., None] / 5], -1)
        )
        parts = [features, pick(cues, batch.start_cues), matches.question[:, None].expand_as(features)]
        starts: Tensor = features + self.start(torch.cat(parts, -1))
        return starts
