"""TransD (Ji et al., ACL 2015) in OpenKE's form, which is the one that the paper used.

    e⊥ = normalise(e + (e · e_p) r_p)
    d(h, r, t) = ‖h⊥ + normalise(r) − t⊥‖₁

Axes: B triples, K entities for each triple, N entities in all, D width.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize


class TransD(nn.Module):
    def __init__(self, entities: int, relations: int, width: int = 200) -> None:
        super().__init__()
        self.entities = _table(entities, width)  # e
        self.entity_projections = _table(entities, width)  # e_p
        self.relations = _table(relations, width)  # r
        self.relation_projections = _table(relations, width)  # r_p

    def project(self, entities: Tensor, relations: Tensor) -> Tensor:
        """e⊥ = normalise(e + (e · e_p) r_p): [B, K] and [B] -> [B, K, D]."""
        products = (self.entities * self.entity_projections).sum(-1, keepdim=True)  # [N, 1]
        directions = embedding(relations, self.relation_projections)[:, None]  # [B, 1, D]
        moved = torch.addcmul(embedding(entities, self.entities), embedding(entities, products), directions)
        length: Tensor = moved.norm(dim=-1, keepdim=True)
        return moved * length.clamp(min=1e-12).reciprocal()

    def translation(self, relations: Tensor) -> Tensor:
        """normalise(r): [B] -> [B, D]."""
        return normalize(embedding(relations, self.relations), dim=-1)

    def forward(self, triples: Tensor) -> Tensor:
        """d(h, r, t) for rows of head, relation and tail ids: [B, 3] -> [B]."""
        heads, tails = self.project(triples[:, ::2], triples[:, 1]).unbind(1)
        return (heads + self.translation(triples[:, 1]) - tails).abs().sum(-1)

    def replaced(self, triples: Tensor, others: Tensor, as_head: Tensor) -> Tensor:
        """d with each of `others` in place of the head or the tail: [B, 3], [B, K], [B, K] -> [B, K].

        The end that stays is projected once, and not K times.
        """
        ends = self.project(triples[:, ::2], triples[:, 1])  # [B, 2, D]
        step = self.translation(triples[:, 1])
        ideals = torch.stack([ends[:, 0] + step, ends[:, 1] - step], 1)  # the perfect tail, then head
        sides = torch.stack([~as_head, as_head], -1).to(ideals.dtype)  # [B, K, 2]
        return torch.baddbmm(self.project(others, triples[:, 1]), sides, ideals, alpha=-1).abs().sum(-1)

    def to_every_entity(self, known: Tensor, relation: int, as_head: bool) -> Tensor:
        """d with every entity as the head, or the tail, and `known` at the other end: [B] -> [B, N]."""
        every = torch.arange(len(self.entities), device=known.device)
        relations = known.new_tensor([relation])
        projected, step = self.project(every[None], relations)[0], self.translation(relations)
        return torch.cdist(projected[known] + (-step if as_head else step), projected, p=1)


def _table(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, width)))
