"""Filtered link prediction: how high does the true head, or tail, rank among the false ones?"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor

from krpds.research.corpora.benchmarks import LinkBenchmark
from krpds.research.evaluation.running import signature, with_progress
from krpds.research.training.transd import Ids, TransDSettings, train_transd, triple_ids

_QUERIES_AT_ONCE = 512
# From the known ends [B], a relation and whether heads are sought, to every entity's distance [B, N].
Distances = Callable[[Tensor, int, bool], Tensor]


@dataclass(frozen=True)
class Ranking:
    """Fractions, as link prediction is reported. A tie scores what a random order of the tied would."""

    hits_at_1: float
    hits_at_3: float
    hits_at_10: float
    mrr: float
    queries: int


@dataclass(frozen=True)
class LinkResult:
    both: Ranking
    head: Ranking
    tail: Ranking
    signature: str = ""


def evaluate_transd(
    benchmark: LinkBenchmark,
    split: str,
    settings: TransDSettings,
    checkpoint: Path,
    limit: int | None = None,
) -> LinkResult:
    """Train on the train split, then rank the first `limit` triples of another."""
    every = [triple for triples in benchmark.splits.values() for triple in triples]
    trained = train_transd(benchmark.splits["train"], settings, checkpoint, held_out=every)
    asked, true = (
        triple_ids(triples, trained.entities, trained.relations)
        for triples in (benchmark.splits[split][:limit], every)
    )
    labels = {"data": f"{benchmark.name}/{split}", "ranks": "filtered", "limit": limit, **asdict(settings)}
    return rank_links(trained.model.to_every_entity, asked, true, signature(labels))


@torch.inference_mode()
def rank_links(distances: Distances, asked: Ids, true: Ids, label: str = "") -> LinkResult:
    """Rows are head, relation and tail ids. No triple of `true` counts against another."""
    head, tail = (_rivals(distances, asked, true, as_head) for as_head in (True, False))
    return LinkResult(_ranking(torch.cat([head, tail])), _ranking(head), _ranking(tail), label)


def _rivals(distances: Distances, asked: Ids, true: Ids, as_head: bool) -> Tensor:
    """For each query, how many false entities are nearer than the answer, and how many as near: [Q, 2]."""
    given, sought = (2, 0) if as_head else (0, 2)
    answers: dict[tuple[int, int], list[int]] = {}
    for triple in true.tolist():
        answers.setdefault((triple[given], triple[1]), []).append(triple[sought])
    batches = [
        batch
        for relation in sorted(set(asked[:, 1].tolist()))
        for batch in torch.from_numpy(asked[asked[:, 1] == relation]).split(_QUERIES_AT_ONCE)
    ]
    counts = []
    for batch in with_progress(batches, "ranking heads" if as_head else "ranking tails"):
        relation = int(batch[0, 1])
        distance = distances(batch[:, given], relation, as_head)
        false = torch.ones_like(distance, dtype=torch.bool)
        for row, triple in enumerate(batch.tolist()):
            false[row, [triple[sought], *answers.get((triple[given], relation), ())]] = False
        own = distance.gather(1, batch[:, sought, None])
        nearer, further = distance < own, distance > own  # so a NaN is a tie, and never a win
        counts.append(torch.stack([(nearer & false).sum(1), (~nearer & ~further & false).sum(1)], 1))
    return torch.cat(counts)


def _ranking(rivals: Tensor) -> Ranking:
    """The answer is equally likely at each rank from nearer + 1 to nearer + tied + 1."""
    nearer, places = rivals[:, 0], rivals[:, 1] + 1
    reciprocals = 1 / torch.arange(1, int((nearer + places).max()) + 1, dtype=torch.float64)
    harmonic = torch.cat([reciprocals.new_zeros(1), reciprocals.cumsum(0)])

    def hits(rank: int) -> float:
        return float(((rank - nearer).double() / places).clamp(0, 1).mean())

    mrr = float(((harmonic[nearer + places] - harmonic[nearer]) / places).mean())
    return Ranking(hits(1), hits(3), hits(10), mrr, len(rivals))
