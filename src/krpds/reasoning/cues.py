"""Cues: the relations, passage sentences and start entities that a question's words are matched against."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from krpds.store import Graph
from krpds.store.names import without_qualifier
from krpds.text.keys import has_han, key, relation_words
from krpds.text.tokens import units

RELATION, SENTENCE, ENTITY = range(3)
_FORMS = tuple(
    re.compile(pattern)
    for pattern in (
        r"\d",
        r"^[\d.,]+$",
        r"\d[:：]\d\d|\d\s?[ap]m",
        r"\d[\d -]{6,}\d",
        r"[$£€¥元]",
        r"@",
        r"www\.|://",
        r"\b(?:1[5-9]|20)\d\d(?!\d)",
    )
)
FORM_FEATURES = len(_FORMS) + 6
_PROFILE_VALUES = 3
_FORM_VALUES = 24


class Cue(NamedTuple):
    """Texts only, never an id: a cue means the same on any graph."""

    kind: int
    name: str  # as stored
    wording: str  # as words
    meaning: tuple[str, ...]  # encoded; for an entity, the relations that it has
    profile: tuple[str, ...]  # encoded; a relation's values, or the relations that lead to an entity
    form: tuple[float, ...] = (0.0,) * FORM_FEATURES

    @property
    def words(self) -> frozenset[str]:
        return units(self.wording)

    @property
    def characters(self) -> frozenset[str]:
        return frozenset(key(self.wording[:200])) if has_han(self.wording) else frozenset()


def relation_cue(graph: Graph, relation: str) -> Cue:
    values = graph.sample_values(relation, _FORM_VALUES)
    form = [_mean([pattern.search(value[:200]) is not None for value in values]) for pattern in _FORMS]
    form += [
        _mean([value in graph.entities for value in values]),
        _mean([min(math.log1p(len(value)) / 5, 1) for value in values]),
        float(len(values) <= 2 < len(graph.relations[relation])),
        len(values) / min(len(graph.relations[relation]), _FORM_VALUES),
        float(relation in graph.passage_relations),
        float(relation in graph.alias_relations),
    ]
    profile = values[:: max(1, len(values) // _PROFILE_VALUES)][:_PROFILE_VALUES]
    if relation in graph.passage_relations:
        profile = []
    words = relation_words(relation)
    return Cue(RELATION, relation, words, (words,), tuple(value[:40] for value in profile), tuple(form))


def sentence_cue(sentence: str) -> Cue:
    return Cue(SENTENCE, "", sentence[:300], (sentence[: 200 if sentence.isascii() else 80],), ())


def entity_cue(graph: Graph, name: str) -> Cue:
    has, reached_by = (
        tuple(map(relation_words, sorted(edges)[:12]))
        for edges in (graph.outgoing(name), graph.incoming(name))
    )
    return Cue(ENTITY, name, without_qualifier(name)[:60], has, reached_by)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)
