"""What the parser may point at: each kind and relation of a schema, described with no id of its own."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from krpds.linking.marks import is_sole_name
from krpds.query.paths import routes
from krpds.store.schema import Kind, Relation, Schema, Type
from krpds.text.abbreviations import spelt_out
from krpds.text.keys import has_han, relation_words
from krpds.text.tokens import FUNCTION_WORDS, stem, unit_spans

ITEM_FEATURES = 29
_FORMS = (
    r" of$",
    r" by$",
    r" (to|on|from|for|in|into|with|under|after|before)$",
    r"^\w+[^s]s\b",
    r"(er|or|nt)s?$",
)
_TYPES = get_args(Type)
_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class Item:
    kind: str
    relation: Relation | None  # none for the kind itself
    heading: str
    beside: str  # a link's target, or the heading of a kind's names; else a synonym, or some values
    values: str
    names: tuple[frozenset[str], ...]  # the stems of the heading and of each synonym
    words: frozenset[str]  # all of those, unstemmed
    characters: frozenset[str]
    features: NDArray[np.float16]

    @property
    def holder(self) -> Relation | str:
        return self.relation or self.kind


class Menu:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.items: list[Item] = []
        for kind in schema.kinds.values():
            self.items.append(_kind_item(kind, schema))
            self.items += [
                _relation_item(relation, kind, place)
                for place, relation in enumerate(kind.relations)
                if not is_sole_name(relation, schema)
            ]
        self.item = {item.holder: item for item in self.items}
        self.routes = lru_cache(64)(routes)


def _kind_item(kind: Kind, schema: Schema) -> Item:
    naming = [relation for relation in kind.relations if kind.has_names and relation.name in kind.named_by]
    headings = [relation.name for relation in naming if is_sole_name(relation, schema)]
    features = np.zeros(ITEM_FEATURES, np.float16)
    features[:4] = 1, kind.has_names, len(schema.kinds) == 1, min(math.log1p(kind.rows) / 6, 1)
    samples = [value for relation in naming for value in relation.samples[:_SAMPLES]]
    return _item(kind.name, None, [kind.name, *headings, *kind.names[1:]], "", samples, features)


def _relation_item(relation: Relation, kind: Kind, place: int) -> Item:
    features = np.zeros(ITEM_FEATURES, np.float16)
    features[4 + _TYPES.index(relation.type)] = 1
    features[10:24] = (
        relation.many,
        relation.role == "name",
        relation.role == "key",
        relation.role == "alias",
        relation.is_year,
        relation.is_hours,
        bool(relation.unit),
        relation.decimals > 0,
        relation.kind in relation.targets,
        relation.distinct >= relation.filled,
        2 * relation.distinct <= relation.filled,
        relation.filled < kind.rows,
        relation.least == 0,
        1 / (1 + place),
    )
    samples = relation.samples[:_SAMPLES]
    target = relation.targets[0] if relation.targets else ""
    return _item(kind.name, relation, [relation.name, *relation.synonyms], target, samples, features)


def _heading_forms(heading: str) -> list[bool]:
    """What tells the way that a link runs: "manager", "manager of", "manages", "managed by"."""
    return [re.search(form, heading) is not None for form in _FORMS]


def _item(
    kind: str,
    relation: Relation | None,
    names: list[str],
    target: str,
    samples: Sequence[str],
    features: NDArray[np.float16],
) -> Item:
    values = " ".join(value[:20] for value in samples)
    worded = [v for v in samples[:3] if len(v) <= 24 and not any(c.isdigit() or c in "@/" for c in v)]
    examples = ", ".join(worded) if worded[1:] and (not relation or relation.type == "text") else ""
    texts = [relation_words(name).lower()[:60] for name in names]
    keys = [
        [unit.key for unit in unit_spans(text)] for text in dict.fromkeys([*texts, *map(spelt_out, texts)])
    ]
    keys = [[word for word in words if word not in FUNCTION_WORDS] or words for words in keys]
    stems = tuple(frozenset(map(stem, words)) for words in keys if words)
    words = frozenset(word for words in keys for word in words)
    characters = frozenset(character for word in words if has_han(word) for character in word)
    heading = spelt_out(texts[0])
    features[24:] = _heading_forms(heading) if target else 0
    beside = relation_words(target).lower()[:60] or "".join(texts[1:2]) or examples or heading
    return Item(kind, relation, heading, beside, values, stems, words, characters, features)
