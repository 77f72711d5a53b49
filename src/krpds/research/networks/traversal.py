"""Differentiable graph traversal (eq. 7-8).

Axes: B batch, N entities, R relations, E triples, H hops.
"""

from typing import NamedTuple

import torch
from torch import Tensor

EPSILON = 1e-6


class Edges(NamedTuple):
    """The columns of the 1s in M_h, M_r and M_t, each [B, E], and which rows are not padding."""

    heads: Tensor
    relations: Tensor
    tails: Tensor
    present: Tensor


def reason(entities: Tensor, relations: Tensor, edges: Edges, stay: Tensor | None = None) -> Tensor:
    """One hop: M_t^T (M_h e * M_r r) / (its 2-norm + epsilon).

    `entities` is [B, N] and `relations` [B, R]. `stay` [B, 1] weighs a relation from each entity to itself.
    """
    flow = entities.gather(1, edges.heads) * relations.gather(1, edges.relations) * edges.present
    reached = torch.zeros_like(entities).scatter_add(1, edges.tails, flow)
    if stay is not None:
        reached = reached + stay * entities
    normalised: Tensor = reached / (torch.linalg.vector_norm(reached, dim=1, keepdim=True) + EPSILON)
    return normalised


def traverse(start: Tensor, sequence: Tensor, edges: Edges) -> Tensor:
    """Follow `sequence` [B, H, R + 1], whose last relation is "stay", from `start` [B, N]."""
    entities = start
    for relations in sequence.unbind(1):
        entities = reason(entities, relations[:, :-1], edges, stay=relations[:, -1:])
    return entities
