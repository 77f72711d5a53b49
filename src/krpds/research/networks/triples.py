"""Entity-aware triple prediction (eq. 9-13): score each candidate triple, and "none".

Axes: B batch, T tokens, Q cues, C options, P facts said, H hops, D width.
"""

import torch
from torch import Tensor, nn

from krpds.reasoning.batch import Batch
from krpds.reasoning.features import AGE_FEATURES, WALK_FEATURES
from krpds.reasoning.neighbourhood import HOPS
from krpds.reasoning.selector import ACTS, Prediction
from krpds.reasoning.settings import SelectorSettings
from krpds.research.networks.layers import MASKED, BiGRU, NameProjection, attend, mlp, pick, pool
from krpds.research.networks.matching import ROLE_WIDTH, WEIGHTINGS, Matches
from krpds.research.networks.relations import Reasoned

_COVERAGE = (HOPS + 3) * WEIGHTINGS + ROLE_WIDTH


class TriplePredictor(nn.Module):
    def __init__(self, settings: SelectorSettings) -> None:
        super().__init__()
        width, wide = settings.width, settings.option_width
        self.settings = settings
        self.name_in = NameProjection(settings.encoder_width, settings.transd_width, width)
        self.earlier = BiGRU(3 * width + AGE_FEATURES, width // 2)
        self.no_triple = nn.Parameter(torch.zeros(1, 1, width))  # what an empty history offers to attend to
        self.attention = nn.MultiheadAttention(width, settings.heads, batch_first=True)
        self.last_in = nn.Linear(2 * width, wide, bias=False)
        self.cue_in = nn.ModuleList(nn.Linear(width, wide, bias=False) for _ in range(HOPS))
        self.start_in = nn.Linear(width, wide, bias=False)
        self.question_in = nn.Linear(width, wide)
        self.option_in = nn.Linear(WALK_FEATURES + _COVERAGE + HOPS + 2, wide)
        self.option = nn.Sequential(nn.ReLU(), nn.Linear(wide, wide), nn.ReLU())
        self.rank = nn.Linear(wide, 1)
        self.rival_in = nn.Linear(wide + width, 32)
        self.own_in = nn.Linear(wide, 32)
        self.rank_in = nn.Linear(3, 32)
        self.stated = nn.Linear(32, 1)
        self.act = mlp(wide + 3 * width + 3, 2 * wide, len(ACTS), settings.dropout)

    def forward(
        self, batch: Batch[Tensor], matches: Matches, reasoned: Reasoned, values: Tensor, vectors: Tensor
    ) -> Prediction[Tensor]:
        """`values` [B, K] and `vectors` are those of the entities that the traversal reached most."""
        options = self._options(batch, matches, reasoned, self._attended(batch, matches, values, vectors))
        paths = reasoned.walk_log_probs.sum(-1)
        logits = self.rank(options)[..., 0] + (
            paths.clamp(min=-30) / 2 if self.settings.reasoning_path else 0
        )
        ranks = logits.masked_fill(~batch.walk_mask, MASKED).log_softmax(1)
        chances = ranks.exp().detach() * batch.walk_mask
        best = pool(chances, options)

        # Whether an option is stated depends on the best one: as its fellow, or as its rival.
        leader = chances.argmax(1, keepdim=True)
        alike = [
            (column == column.gather(1, leader)).float()
            for column in (batch.walk_starts, batch.walk_hops[..., 0])
        ]
        standing = torch.stack([ranks.detach().clamp(min=-15) / 5, *alike], -1)
        rival = self.rival_in(torch.cat([best, matches.question], -1))[:, None]
        stated = self.stated((self.own_in(options) + rival + self.rank_in(standing)).relu())[..., 0]

        subject = pool(reasoned.start_log_probs.exp().detach() * batch.start_mask, reasoned.starts)
        asked = reasoned.cues.masked_fill(~matches.is_relation[..., None], -3).amax(1)
        sureness = [
            (chances * stated).sum(1) / 5,
            chances.amax(1),
            (chances * paths.clamp(min=-15)).sum(1) / 5,
        ]
        acts = self.act(torch.cat([best, matches.question, subject, asked, torch.stack(sureness, -1)], -1))
        return Prediction(acts.log_softmax(1), ranks, stated, reasoned.start_log_probs, paths)

    def _attended(self, batch: Batch[Tensor], matches: Matches, values: Tensor, vectors: Tensor) -> Tensor:
        """h_MHA of eq. 12: the entities that the traversal reached attend to the earlier triples."""
        ends = self.name_in(batch.said_names).flatten(2)
        said = torch.cat([ends, pick(matches.identity, batch.said_cues), batch.said_ages], -1)
        mask = batch.said_mask & torch.tensor(self.settings.history)
        entities = self.name_in(vectors)
        return attend(self.attention, entities, values, self.earlier(said, mask)[0], mask, self.no_triple)

    def _options(
        self, batch: Batch[Tensor], matches: Matches, reasoned: Reasoned, attended: Tensor
    ) -> Tensor:
        hops = batch.walk_hops // 2  # [B, C, H] cues
        last = hops.gather(2, ((hops > 0).sum(2, keepdim=True) - 1).clamp(min=0))[..., 0]
        arrival = reasoned.reached.gather(1, batch.walk_ends)[..., None]
        path = torch.cat([reasoned.walk_log_probs.clamp(min=-15), (arrival + 1e-6).log()], -1) / 5
        if not self.settings.reasoning_path:
            path, attended = torch.zeros_like(path), torch.zeros_like(attended)
        numbers = torch.cat([batch.walk_features, _coverage(batch, matches, hops), path], -1)
        lasts = self.last_in(torch.cat([reasoned.cues, matches.identity * attended[:, None]], -1))
        starts = self.start_in(reasoned.starts) + self.question_in(matches.question)[:, None]
        options = self.option_in(numbers) + pick(lasts, last) + pick(starts, batch.walk_starts)
        others = (hops[..., 0] * (hops[..., 1] > 0), hops[..., 1] * (hops[..., 2] > 0), batch.walk_sentences)
        for project, cues in zip(self.cue_in, others, strict=True):
            options = options + pick(project(reasoned.cues), cues)
        scored: Tensor = self.option(options)
        return scored


def _coverage(batch: Batch[Tensor], matches: Matches, hops: Tensor) -> Tensor:
    """How much of the question a walk leaves unexplained, and what each of its parts alone explains."""
    misses = 1 - matches.match  # [B, Q, T]
    first, second, third, sentence = (pick(misses, cues) for cues in (*hops.unbind(-1), batch.walk_sentences))
    start = pick(pick(misses, batch.start_cues), batch.walk_starts)
    near, far = start * first, second * third * sentence
    left = near * far  # [B, C, T]
    elsewhere = (matches.match * matches.is_relation[..., None]).amax(1)[..., None] * matches.weights
    gains = [start * far - left, near * third * sentence - left, near * second * sentence - left]
    gains.append(near * second * third - left)
    amounts = [left @ matches.weights, left @ elsewhere, *(gain @ matches.weights for gain in gains)]
    role = left @ (matches.roles * matches.weights[..., :1]) / (amounts[0][..., :1] + 0.5)
    return torch.cat([torch.cat(amounts, -1).clamp(min=0).log1p(), role], -1)
