"""Shares with 95% bootstrap intervals. Whole dialogues are resampled, as their turns are not independent."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000
Interval = tuple[float, float]


@dataclass(frozen=True)
class Share:
    count: int
    total: int
    percent: float | None  # None if there was nothing to count
    interval: Interval | None


def bootstrap(
    rows: Iterable[tuple[Hashable, Sequence[int]]], score: Callable[[Sequence[int]], float]
) -> Interval | None:
    """The interval of a score of summed counts. Each row is a dialogue's id and one turn's counts."""
    by_dialogue: dict[Hashable, list[Sequence[int]]] = {}
    for dialogue, counts in rows:
        by_dialogue.setdefault(dialogue, []).append(counts)
    if len(by_dialogue) < 2:
        return None
    sums = np.array([np.sum(turns, axis=0) for turns in by_dialogue.values()])
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.percentile([score(sums[drawn].sum(axis=0).tolist()) for drawn in draws], [2.5, 97.5])
    return float(low), float(high)


def share(outcomes: Iterable[tuple[Hashable, bool]]) -> Share:
    """How many outcomes are true. Each comes with the id of its dialogue."""
    rows = [(dialogue, (int(outcome), 1)) for dialogue, outcome in outcomes]
    count = sum(counts[0] for _, counts in rows)
    percent = 100 * count / len(rows) if rows else None
    return Share(count, len(rows), percent, bootstrap(rows, lambda sums: 100 * sums[0] / sums[1]))
