"""Read the question, and match each of its tokens against each cue.

Axes: B batch, T tokens (two more stand for this message and the one before), Q cues, D width.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from krpds.reasoning.batch import Batch
from krpds.reasoning.features import CUE_FEATURES, TURN_FEATURES
from krpds.reasoning.question import TOKEN_FEATURES
from krpds.reasoning.scene import PAIR_FEATURES
from krpds.reasoning.settings import SelectorSettings
from krpds.research.networks.layers import MASKED, NameProjection, mlp, pool

WEIGHTINGS = 4  # learned notions of how much a token matters
ROLE_WIDTH = 32
_SIMILARITIES = 8


class Matches(NamedTuple):
    question: Tensor  # [B, D]
    roles: Tensor  # [B, T, ROLE_WIDTH], each token in its context
    weights: Tensor  # [B, T, WEIGHTINGS]
    match: Tensor  # [B, Q, T] in 0..1: this token speaks of this cue
    identity: Tensor  # [B, Q, D], what each cue is
    evidence: Tensor  # [B, Q, D], how the question bears on it
    is_relation: Tensor  # [B, Q]


class Matcher(nn.Module):
    def __init__(self, settings: SelectorSettings) -> None:
        super().__init__()
        source, width = settings.encoder_width, settings.width
        self.drop = nn.Dropout(settings.dropout)
        self.state_in = nn.Linear(source, width)
        self.embedding_in = nn.Linear(source, width, bias=False)
        self.token_in = nn.Linear(TOKEN_FEATURES, width)
        self.whole_kinds = nn.Parameter(torch.randn(2, width))
        self.turn_in = mlp(TURN_FEATURES, width, width)
        self.neighbours = nn.Conv1d(width, width, 3, padding=1)
        self.context = nn.TransformerEncoderLayer(width, 4, 2 * width, 0.0, batch_first=True, norm_first=True)
        self.norm = nn.LayerNorm(width)
        self.token_out = nn.Linear(width, 1 + WEIGHTINGS + ROLE_WIDTH)
        self.meaning_in = nn.Linear(source, width)
        self.profile_in = nn.Linear(source, width, bias=False)
        self.name_in = NameProjection(source, settings.transd_width, width)
        self.cue_out = nn.Sequential(
            nn.LayerNorm(width), nn.Dropout(settings.dropout), mlp(width, width, width)
        )
        self.cue_in = nn.Linear(CUE_FEATURES, width)
        # One projection for both sides keeps the encoder's sense of likeness for words never trained on.
        self.metric = nn.Linear(source, 128, bias=False)
        nn.init.orthogonal_(self.metric.weight)
        self.query = nn.Linear(width, width)
        self.pair = mlp(_SIMILARITIES + PAIR_FEATURES + 3, 16, 1)
        self.summary_in = nn.Linear(2 * _SIMILARITIES + 4 + WEIGHTINGS + ROLE_WIDTH, width)
        self.evidence = mlp(3 * width, width, width)

    def forward(self, batch: Batch[Tensor]) -> Matches:
        states = normalize(torch.cat([batch.wholes, batch.states], 1), dim=-1)
        embeddings = nn.functional.pad(normalize(batch.embeddings, dim=-1), (0, 0, 2, 0))
        turn = self.turn_in(batch.turn)
        tokens = self._read(batch, states, embeddings, turn)
        attention, weights, roles = self.token_out(tokens).split([1, WEIGHTINGS, ROLE_WIDTH], -1)
        question = pool(attention[..., 0].masked_fill(~batch.token_mask, MASKED).softmax(1), tokens) + turn
        weights = weights.sigmoid() * batch.token_mask[..., None]

        scale = states.shape[-1] ** 0.5
        distinct = self.meaning_in(batch.cue_meanings * scale) + self.profile_in(batch.cue_profiles * scale)
        identity = self.cue_out(distinct + self.name_in(batch.cue_names))[batch.cue_rows]
        if self.training:  # now and then a cue is known only by its likeness to the words, as on a new graph
            identity = identity * (torch.rand_like(identity[..., :1]) > 0.2)
        is_relation = batch.cue_features[..., 0] > 0
        similar = self._similarities(batch, states, embeddings, tokens, identity, is_relation)
        kinds = batch.cue_features[:, :, None, :3].expand(-1, -1, states.shape[1], -1)
        logits = self.pair(torch.cat([similar, batch.pairs.transpose(1, 2), kinds], -1))[..., 0]
        logits = logits + 2 * similar[..., -1] - 1
        match = logits.sigmoid() * (batch.token_mask[:, None] & (batch.cue_rows > 0)[..., None])

        best = match[..., 1:].amax(2, keepdim=True)
        lead = best - (best * is_relation[..., None]).amax(1, keepdim=True)
        peak = similar[:, :, 2:].masked_fill(~batch.token_mask[:, None, 2:, None], -9).amax(2)
        role = match @ roles / (match.sum(2, keepdim=True) + 0.1)
        summary = [similar[:, :, 1], peak, match[..., :2], best, lead, (match @ weights).log1p(), role]
        seen = self.summary_in(torch.cat(summary, -1)) + self.cue_in(batch.cue_features)
        evidence = self.evidence(
            torch.cat([seen + turn[:, None], identity, identity * question[:, None]], -1)
        )
        return Matches(question, roles, weights, match, identity, evidence + seen, is_relation)

    def _read(self, batch: Batch[Tensor], states: Tensor, embeddings: Tensor, turn: Tensor) -> Tensor:
        scale = states.shape[-1] ** 0.5
        flags = torch.cat(
            [self.whole_kinds.expand(len(states), -1, -1), 2 * self.token_in(batch.token_features)], 1
        )
        tokens = self.drop(self.state_in(states * scale) + self.embedding_in(embeddings * scale)) + flags
        tokens = tokens * batch.token_mask[..., None]
        tokens = tokens + self.neighbours(tokens.transpose(1, 2)).transpose(1, 2).relu() + turn[:, None]
        read: Tensor = self.norm(self.context(tokens, src_key_padding_mask=~batch.token_mask))
        return read

    def _similarities(
        self,
        batch: Batch[Tensor],
        states: Tensor,
        embeddings: Tensor,
        tokens: Tensor,
        identity: Tensor,
        is_relation: Tensor,
    ) -> Tensor:
        """[B, Q, T, _SIMILARITIES]"""
        rows = batch.cue_rows
        meaning = batch.cue_meanings[rows] @ states.transpose(-1, -2)
        profile = batch.cue_profiles[rows] @ states.transpose(-1, -2)
        spelling = batch.cue_names[:, : states.shape[-1]][rows] @ embeddings.transpose(-1, -2)
        learned = normalize(self.metric(batch.cue_meanings), dim=-1)[rows] @ normalize(
            self.metric(states), dim=-1
        ).transpose(-1, -2)
        associated = identity @ self.query(tokens).transpose(-1, -2) / identity.shape[-1]
        leads = [
            cosine - cosine.masked_fill(~is_relation[..., None], -1).amax(1, keepdim=True)
            for cosine in (meaning, learned)
        ]
        overall = meaning[..., 1:2].expand_as(meaning)
        return torch.stack(
            [*(3 * c for c in (meaning, profile, spelling, overall, *leads, learned)), associated], -1
        )
