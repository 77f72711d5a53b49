"""The knowledge module (eq. 3-13): TransD, the whole graph, and one output per triple.

The settings `residual`, `flow` and `words` are additions to the paper, and are off unless asked for.

Axes: B batch, P triples said, H hops, R relations, N entities, E triples of the graph, D TransD's width.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from krpds.linking.inputs import Inputs
from krpds.reasoning.matrices import matrices
from krpds.research.networks.layers import BiGRU, attend, padded, pool
from krpds.research.networks.traversal import EPSILON, Edges, traverse
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser
from krpds.store import Graph, Triple

_START_LOGIT = 6.4  # what a row of W_l starts by giving its head's own vector
_LEAST_FLOW = 1e-3  # less than this adds next to nothing to a logit
_MESSAGE_TOKENS = 32


class Known(NamedTuple):
    sequence: Tensor  # [B, H, R + 1], R of eq. 6; the last column is "stay"
    reached: Tensor  # [B, N], e_H
    attended: Tensor  # [B, D], h_MHA
    logits: Tensor  # [B, E], l of eq. 13


class KnowledgeModule(nn.Module):
    ends: Tensor
    entity_vectors: Tensor
    relation_vectors: Tensor

    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, graph: Graph) -> None:
        super().__init__()
        self.settings, self.tokeniser = settings, tokeniser
        self.triples = sorted(graph)  # so that the order of a file's rows does not matter
        self.rows = {triple.bare: row for row, triple in enumerate(self.triples)}
        whole = matrices(self.rows)
        self.entities, self.relations = whole.entities, whole.relation_columns
        columns = [torch.tensor(column).long() for column in (whole.heads, whole.relations, whole.tails)]
        width, hidden = settings.transd_width, settings.gru_width
        self.register_buffer("ends", torch.stack(columns), persistent=False)  # [3, E]: M_h, M_r and M_t
        self.register_buffer("entity_vectors", torch.zeros(len(self.entities), width))
        self.register_buffer("relation_vectors", torch.zeros(len(self.relations), width))
        self.earlier_relations = BiGRU(width, hidden)
        self.relation_layer = nn.Linear(2 * hidden, settings.hops * (len(self.relations) + settings.stay))
        self.earlier_triples = BiGRU(3 * width, hidden)
        self.no_triple = nn.Parameter(torch.zeros(1, 1, 2 * hidden))
        self.attention = nn.MultiheadAttention(
            width, settings.heads, kdim=2 * hidden, vdim=2 * hidden, batch_first=True
        )
        self.triple_layer = nn.Linear(width, len(self.triples))
        nn.init.constant_(self.triple_layer.bias, -math.log(len(self.triples)))  # about one triple a turn
        if settings.words:
            self.words = nn.Embedding(len(tokeniser), width)
            self.message = BiGRU(width, hidden)

    def set_vectors(self, entities: dict[str, Tensor], relations: dict[str, Tensor]) -> None:
        """Take TransD's unit vectors, scaled so that their elements are of the size that a GRU expects."""
        scale = self.settings.transd_width**0.5
        self.entity_vectors.copy_(torch.stack([entities[name] for name in self.entities]) * scale)
        self.relation_vectors.copy_(torch.stack([relations[name] for name in self.relations]) * scale)

    @torch.no_grad()
    def start_from_transd(self) -> None:
        """Start each row of W_l at its head's and its relation's vectors, so like triples score alike."""
        vectors = self.entity_vectors[self.ends[0]] + self.relation_vectors[self.ends[1]]
        self.triple_layer.weight.copy_(_START_LOGIT / self.settings.transd_width * vectors)

    def forward(self, batch: Sequence[Inputs]) -> Known:
        with torch.autocast(self.ends.device.type, enabled=False):  # bf16 would drop the weaker walks
            rows = [[self.rows[t.bare] for t in inputs.said[-self.settings.history :]] for inputs in batch]
            said, mask = padded(rows, 0, self.ends.device)  # [B, P]
            heads, tails = self.entity_vectors[self.ends[::2, said]]  # [B, P, D] each
            relations = self.relation_vectors[self.ends[1, said]]

            summary = self.earlier_relations(relations, mask)[1]  # eq. 3-5
            if self.settings.words:
                summary = summary + self._read_messages(batch)
            hops = self.relation_layer(summary).view(len(batch), self.settings.hops, -1)  # eq. 6
            sequence = hops.softmax(-1)
            sequence = sequence if self.settings.stay else pad(sequence, (0, 1))
            edges = self._edges(len(batch))
            before = traverse(self._starts(batch), sequence[:, :-1], edges)  # eq. 7-8, but for the last hop
            reached = traverse(before, sequence[:, -1:], edges)

            states = self.earlier_triples(torch.cat([heads, relations, tails], -1), mask)[0]  # eq. 9-11
            values, top = reached.topk(min(self.settings.top_k, reached.shape[1]), 1)
            entities = self.entity_vectors[top]
            attended = attend(self.attention, entities, values, states, mask, self.no_triple)  # eq. 12
            if self.settings.residual:
                attended = attended + pool(values, entities)

            logits = self.triple_layer(attended)
            if self.settings.flow:
                flow = before.gather(1, edges.heads) * sequence[:, -1].gather(1, edges.relations)
                logits = logits + (flow / _LEAST_FLOW).log1p()
            return Known(sequence, reached, attended, logits)

    def loss(self, logits: Tensor, sequence: Tensor, gold: Sequence[Sequence[Triple]]) -> Tensor:
        """L_triplet of eq. 13."""
        labels = torch.zeros_like(logits)
        for label, triples in zip(labels, gold, strict=True):
            label[[self.rows[triple.bare] for triple in triples]] = 1
        loss = binary_cross_entropy_with_logits(logits, labels)
        loss = loss * len(self.triples) if self.settings.triple_sum else loss
        return loss + self._relation_loss(sequence[:, -1], gold) if self.settings.flow else loss

    def _relation_loss(self, last_hop: Tensor, gold: Sequence[Sequence[Triple]]) -> Tensor:
        """The mean negative log of the weight that the last hop gives to a turn's gold relations."""
        labels = torch.zeros_like(last_hop)
        for label, triples in zip(labels, gold, strict=True):
            label[[self.relations[triple.relation] for triple in triples]] = 1
        return -((last_hop * labels).sum(1)[labels.any(1)] + EPSILON).log().sum() / len(gold)

    def _read_messages(self, batch: Sequence[Inputs]) -> Tensor:
        rows = [self.tokeniser.encode(inputs.texts[-1])[-_MESSAGE_TOKENS:] for inputs in batch]
        ids, mask = padded(rows, 0, self.ends.device)
        summary: Tensor = self.message(self.words(ids), mask)[1]
        return summary

    def _starts(self, batch: Sequence[Inputs]) -> Tensor:
        starts = torch.zeros(len(batch), len(self.entities))
        for row, inputs in zip(starts, batch, strict=True):
            row[[self.entities[name] for name in inputs.starts]] = torch.tensor([*inputs.starts.values()])
        return starts.to(self.ends.device)

    def _edges(self, count: int) -> Edges:
        heads, relations, tails = self.ends[:, None].expand(-1, count, -1)
        return Edges(heads, relations, tails, self.entity_vectors.new_ones(1, 1))
