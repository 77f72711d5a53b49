"""Train TransD on a graph's triples, with a margin loss over filtered Bernoulli negatives."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from krpds.errors import KrpdsError
from krpds.research.paper.transd import TransD
from krpds.research.training.loop import FitSettings, fit, training_device

_DRAWS = 12  # a negative that is still a true triple after this many draws is left out of the loss
Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class TransDSettings:
    width: int = 200
    margin: float = 4.0
    negatives: int = 25
    batch_size: int = 512
    epochs: int = 30
    learning_rate: float = 5e-3
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.width, self.negatives, self.batch_size, self.epochs) < 1:
            raise KrpdsError("TransD: width, negatives, batch_size and epochs must be at least 1")
        if self.seed < 0:
            raise KrpdsError("TransD: seed must be 0 or more")


@dataclass(frozen=True)
class TransDVectors:
    """Row i of each table of unit vectors belongs to name i."""

    entities: tuple[str, ...]
    relations: tuple[str, ...]
    entity_vectors: Tensor
    relation_vectors: Tensor
    model: TransD


class Negatives(NamedTuple):
    entities: Ids  # [B, K]
    as_head: Mask
    false: Mask


class NegativeSampler:
    """Replaces the head with probability tph / (tph + hpt) (Wang et al., AAAI 2014), and never by a truth.

    tph is a relation's tails per head, and hpt its heads per tail.
    """

    def __init__(self, triples: Ids, entities: int, relations: int) -> None:
        self._shape = (entities, relations, entities)
        self._true = np.unique(np.ravel_multi_index(tuple(triples.T), self._shape))
        heads, tails = (
            np.bincount(np.unique(triples[:, [1, end]], axis=0)[:, 0], minlength=relations) for end in (0, 2)
        )
        self.head_chance = tails / np.maximum(heads + tails, 1)  # the count of triples cancels out

    def sample(self, triples: Ids, count: int, random: np.random.Generator) -> Negatives:
        heads, relations, tails = np.repeat(triples, count, axis=0).T
        as_head = random.random(len(relations)) < self.head_chance[relations]
        others, true = np.zeros_like(heads), np.ones_like(as_head)
        for _ in range(_DRAWS):
            at = np.flatnonzero(true)
            others[at] = drawn = random.integers(self._shape[0], size=len(at))
            made = (
                np.where(as_head[at], drawn, heads[at]),
                relations[at],
                np.where(as_head[at], tails[at], drawn),
            )
            codes = np.ravel_multi_index(made, self._shape)
            true[at] = self._true.take(np.searchsorted(self._true, codes), mode="clip") == codes
        return Negatives(others.reshape(-1, count), as_head.reshape(-1, count), ~true.reshape(-1, count))


class _Batch(NamedTuple):
    rows: Ids
    seed: tuple[int, int, int]  # so that a resumed run draws the same negatives


def triple_ids(triples: Iterable[Sequence[str]], entities: Sequence[str], relations: Sequence[str]) -> Ids:
    entity, relation = ({name: row for row, name in enumerate(names)} for names in (entities, relations))
    return np.array([(entity[t[0]], relation[t[1]], entity[t[2]]) for t in triples], np.int64).reshape(-1, 3)


def train_transd(
    triples: Iterable[Sequence[str]],
    settings: TransDSettings,
    checkpoint: Path,
    held_out: Iterable[Sequence[str]] = (),
) -> TransDVectors:
    """Resumes from `checkpoint`, and leaves it to the caller. `held_out` triples give only their names."""
    known = sorted({(triple[0], triple[1], triple[2]) for triple in triples})
    if not known:
        raise KrpdsError("TransD: there is nothing to train on")
    named = [*known, *held_out]
    entities = tuple(sorted({triple[end] for triple in named for end in (0, 2)}))
    relations = tuple(sorted({triple[1] for triple in named}))
    ids = triple_ids(known, entities, relations)
    sampler = NegativeSampler(ids, len(entities), len(relations))
    torch.manual_seed(settings.seed)
    model = TransD(len(entities), len(relations), settings.width)

    def batches(epoch: int) -> list[_Batch]:
        order = np.random.default_rng((settings.seed, epoch)).permutation(len(ids))
        starts = range(0, len(ids), settings.batch_size)
        return [_Batch(order[at : at + settings.batch_size], (settings.seed, epoch, at + 1)) for at in starts]

    def loss(batch: _Batch) -> Tensor:
        """The mean of max(0, margin + d(true) − d(false))."""
        drawn = sampler.sample(ids[batch.rows], settings.negatives, np.random.default_rng(batch.seed))
        true, others, as_head, false = (
            torch.from_numpy(array).to(training_device()) for array in (ids[batch.rows], *drawn)
        )
        shortfall: Tensor = settings.margin + model(true)[:, None] - model.replaced(true, others, as_head)
        return (shortfall.relu() * false).sum() / false.sum().clamp(min=1)

    steps = FitSettings(
        settings.epochs, settings.learning_rate, warmup_steps=0, weight_decay=0.0, seed=settings.seed
    )
    data_id = hashlib.sha256(json.dumps([known, entities, asdict(settings)]).encode()).hexdigest()
    fit(model, batches, loss, steps, checkpoint, "TransD", data_id=data_id)
    entity_vectors, relation_vectors = (
        normalize(table.detach()) for table in (model.entities, model.relations)
    )
    return TransDVectors(entities, relations, entity_vectors, relation_vectors, model)
