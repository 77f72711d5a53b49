"""A column's common values in other words than the stored ones: Canadian, Londn, Swiss, 北京 for Beijing."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Prefix

from krpds.store.records import Store
from krpds.store.schema import Relation
from krpds.text.keys import has_han, key

_MOST_VALUES = 400  # of one column
_MOST_IN_ALL = 4000
_LONGEST = 24  # characters
_SHORTLIST = 3  # values for each phrase that take an encoder pass
_WORTH_A_PASS = 0.2  # cosines: of input embeddings, and then of the encoder's vectors
_SAME = 0.87
_SEXES = (
    frozenset("m male males man men boy boys 男 男性 男生 男人 男孩".split()),
    frozenset("f female females woman women girl girls ladies 女 女性 女生 女人 女孩".split()),
)
_MOST_SEXES = 4

Vector = NDArray[np.float32]


class Meanings(Protocol):
    def word_vector(self, text: str) -> Vector: ...

    def vectors(self, texts: Sequence[str]) -> Vector: ...


class Categories:
    def __init__(self, store: Store, meanings: Meanings) -> None:
        self._store, self._meanings = store, meanings

    def spelt_like(self, phrase: str) -> Iterator[tuple[Relation, str]]:
        """With another ending, one slip or both; or a word for a sex."""
        typed = key(phrase)
        spellings = {typed, typed.removesuffix("s")}
        yield from self._sexes.get(typed, ())
        for form, value in self._by_start.get(typed[:3], ()):
            shared = Prefix.similarity(form, typed)
            derived = shared >= max(4, len(form) - 2) and len(typed) - shared <= 4
            misspelt = len(form) > 4 and any(OSA.distance(form, w, score_cutoff=1) == 1 for w in spellings)
            if typed != form and (misspelt or derived):
                yield from ((relation, value) for relation in self._holders[value])

    def meaning_the_same(self, phrases: Sequence[str]) -> Iterator[tuple[int, Relation, str]]:
        """Each phrase's place, with the one value that it means. Chinese names are too alike for that."""
        values = self._repeated
        if not (phrases and values):
            return
        rough = np.stack([self._meanings.word_vector(phrase) for phrase in phrases]) @ self._rough.T
        pairs = [
            (place, values[other])
            for place, row in enumerate(rough)
            for other in np.argsort(-row)[:_SHORTLIST].tolist()
            if row[other] >= _WORTH_A_PASS and not (has_han(phrases[place]) and has_han(values[other]))
        ]
        if not pairs:
            return
        vectors = self._meanings.vectors([text for place, value in pairs for text in (phrases[place], value)])
        likeness = (vectors[::2] * vectors[1::2]).sum(1).tolist()
        best = {
            place: value
            for like, (place, value) in sorted(zip(likeness, pairs, strict=True))
            if like >= _SAME
        }
        yield from ((place, r, value) for place, value in best.items() for r in self._holders[value])

    @cached_property
    def _holders(self) -> dict[str, list[Relation]]:
        holders: dict[str, list[Relation]] = {}
        kinds = self._store.schema.kinds.values()
        for relation in sorted((r for kind in kinds for r in kind.relations), key=lambda r: r.distinct):
            if relation.type in ("text", "link") and len(holders) < _MOST_IN_ALL:
                whole = len(relation.samples) < relation.distinct <= _MOST_VALUES and _repeats(relation)
                for value in self._store.distinct(relation) if whole else relation.samples:
                    if 2 - has_han(value) <= len(form := key(value)) <= _LONGEST and form.isalpha():
                        holders.setdefault(value, []).append(relation)
        return holders

    @cached_property
    def _sexes(self) -> dict[str, list[tuple[Relation, str]]]:
        """A column of M and F holds what is meant by "women" or 男生."""
        found: dict[str, list[tuple[Relation, str]]] = {}
        for relation in (r for kind in self._store.schema.kinds.values() for r in kind.relations):
            few = relation.samples if relation.type == "text" and relation.distinct <= _MOST_SEXES else ()
            if all(values := [[value for value in few if key(value) in words] for words in _SEXES]):
                for words, (value, *_) in zip(_SEXES, values, strict=True):
                    for word in words - {key(value), "m", "f"}:
                        found.setdefault(word, []).append((relation, value))
        return found

    @cached_property
    def _by_start(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for value in self._holders:
            if len(form := key(value)) >= 4:
                found.setdefault(form[:3], []).append((form, value))
        return found

    @cached_property
    def _repeated(self) -> list[str]:
        return [value for value, holders in self._holders.items() if any(map(_repeats, holders))]

    @cached_property
    def _rough(self) -> Vector:
        return np.stack([self._meanings.word_vector(value) for value in self._repeated])


def _repeats(relation: Relation) -> bool:
    return relation.distinct < relation.filled or relation.many
