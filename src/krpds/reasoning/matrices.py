"""The head, relation and tail matrices of eq. 8."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

R = TypeVar("R", bound=Hashable)


@dataclass(frozen=True)
class Matrices(Generic[R]):
    """Three sparse matrices with a row for each triple.

    Each row holds a single 1, so a matrix is stored as the column of that 1: `M_h[i, heads[i]] = 1`.
    """

    entities: dict[str, int]
    relation_columns: dict[R, int]
    heads: NDArray[np.int32]
    relations: NDArray[np.int32]
    tails: NDArray[np.int32]


def matrices(triples: Iterable[tuple[str, R, str]], first: Iterable[str] = ()) -> Matrices[R]:
    """The matrices of a whole graph, or of any part of it. The entities in `first` get the first columns."""
    entities = {name: column for column, name in enumerate(dict.fromkeys(first))}
    columns: dict[R, int] = {}
    rows = [
        (
            entities.setdefault(head, len(entities)),
            columns.setdefault(relation, len(columns)),
            entities.setdefault(tail, len(entities)),
        )
        for head, relation, tail in triples
    ]
    heads, relations, tails = np.array(rows, np.int32).reshape(-1, 3).T
    return Matrices(entities, columns, heads, relations, tails)
