"""What the graph holds on one entity or relation, read once and kept ready for comparison."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from krpds.store import Graph, Triple
from krpds.store.names import without_qualifier
from krpds.text.clauses import ITEM_END
from krpds.text.keys import key, relation_words
from krpds.text.passages import sentences
from krpds.values.contacts import street_key
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.agreement import agrees, contains, fit
from krpds.verification.cues import CUED, Words, cue, name_words, words_of

_NUMBERED = re.compile(r"(?=.*\d).*[^\W\d]")
_MAX_LIST = 300  # values read for a relation of an entity; later ones are still looked up whole
_MAX_VALUES = 1500  # read for one entity, however many lists it has
_MAX_LENGTH = 20_000
_SAMPLE = 24
_MIN_QUOTE = 10
_LABEL_REACH = 40
_FOLLOWS = re.compile(r" (?:for|in|on|at|per|during)\b|\s?[(（]")


Role = tuple[str, bool]  # a relation, and whether a name is its value rather than its owner


class Stored(NamedTuple):
    """A figure in a stored value."""

    triple: Triple
    figure: Figure
    label: Words  # the words that tell it from others of its kind, such as "adults" or 旺季
    first: bool  # of its kind in the value


class Shape(NamedTuple):
    """What a relation's values look like."""

    figures: tuple[Figure, ...]
    named: bool  # mostly words rather than figures
    capitalised: bool
    longest: int
    kin: frozenset[Role]  # that its values commonly have


class Match(NamedTuple):
    """How a figure stands to the stored figures of one relation of an entity."""

    fit: float
    agreeing: list[Stored]
    own: Words  # the labels of those that agree
    theirs: Words  # and of the others of its kind


class Sheet:
    """The values of one entity. Each view of them is made when first needed: most checks read no figure."""

    def __init__(self, graph: Graph, entity: str) -> None:
        self._graph = graph
        edges, most = graph.outgoing(entity), _MAX_LIST
        while most > 1 and sum(min(len(triples), most) for triples in edges.values()) > _MAX_VALUES:
            most //= 2
        self.cut = {relation for relation, triples in edges.items() if len(triples) > most}
        self._values = [(t.tail[:_MAX_LENGTH], t) for triples in edges.values() for t in triples[:most]]

    @cached_property
    def keys(self) -> list[tuple[str, Triple]]:
        return [(street_key(value), triple) for value, triple in self._values]

    @cached_property
    def figures(self) -> dict[str, list[Stored]]:
        """By relation."""
        found: dict[str, list[Stored]] = {}
        for value, triple in self._values:
            figures, kinds = () if self._is_plain_name(value) else _figures_of(value), set()
            for figure, label in zip(figures, labels(value, figures), strict=True):
                stored = Stored(triple, figure, label, figure.kind not in kinds)
                found.setdefault(triple.relation, []).append(stored)
                kinds.add(figure.kind)
        return found

    def quotes_in(self, text: str) -> list[tuple[str, Triple]]:
        """The long values, and the sentences of passages, that a text has word for word."""
        return [(q, triple) for q, triple in self._pieces if q in text and self._is_quotable(triple)]

    @cached_property
    def _pieces(self) -> list[tuple[str, Triple]]:
        found: list[tuple[str, Triple]] = []
        for value, triple in self._values:
            if len(value) >= _MIN_QUOTE and not self._is_plain_name(value):
                pieces = {value, *(value[start:end] for start, end in sentences(value))}
                quotes = sorted({piece.rstrip("。. ") for piece in pieces}, key=lambda q: (-len(q), q))
                found += [(quote, triple) for quote in quotes if len(quote) >= _MIN_QUOTE]
        return found

    def _is_plain_name(self, value: str) -> bool:
        return value in self._graph.entities and not any(map(str.isdigit, value))

    def _is_quotable(self, triple: Triple) -> bool:
        value = triple.tail[:_MAX_LENGTH]
        figures, passage = _figures_of(value), triple.relation in self._graph.passage_relations
        return is_wordy(value, figures) and (bool(figures) or len(value) > 2 * _MIN_QUOTE or passage)


@lru_cache(maxsize=1024)
def _figures_of(value: str) -> Sequence[Figure]:
    return read_figures(value)


def labels(text: str, figures: Sequence[Figure]) -> list[Words]:
    """For each figure, the words that go with it and not with its neighbours of the same kind."""
    found: list[Words] = [frozenset()] * len(figures)
    for kind in {figure.kind for figure in figures}:
        places = [place for place, figure in enumerate(figures) if figure.kind == kind]
        ends = [0, *(figures[place].end for place in places)]
        starts = [*(figures[place].start for place in places), len(text)]
        for number, place in enumerate(places):
            before = text[max(ends[number], starts[number] - _LABEL_REACH) : starts[number]]
            after = text[ends[number + 1] : min(starts[number + 1], ends[number + 1] + _LABEL_REACH)]
            *earlier, before = ITEM_END.split(before)
            after, *later = ITEM_END.split(after)
            if number and not earlier and _FOLLOWS.match(before):
                before = ""
            if number + 1 < len(places) and not later and not _FOLLOWS.match(after):
                after = ""
            found[place] = words_of(before) | words_of(after)
    return found


class Sheets:
    """Reads an entity or a relation when it first comes up, so a check costs the same on any graph."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.of = lru_cache(maxsize=2048)(partial(Sheet, graph))
        self.match = lru_cache(maxsize=4096)(self._match)
        self.addresses = lru_cache(maxsize=2048)(self._addresses)
        self.attributes = lru_cache(maxsize=2048)(self._attributes)
        self.shape = lru_cache(maxsize=2048)(self._shape)
        self.relations_cued = lru_cache(maxsize=2048)(self._relations_cued)
        forms = {form for relation in graph.relations for form in (relation, without_qualifier(relation))}
        self.relation_keys = {key(relation_words(form)) for form in forms}
        self.numbered_relations = [name for name in graph.relations if _NUMBERED.match(name)][:200]  # 4S店
        self._qualified: dict[str, list[str]] = {}
        for name in graph.entities:
            if (bare := without_qualifier(name)) != name and bare in graph.entities:
                self._qualified.setdefault(bare, []).append(name)
        self._by_word: dict[str, list[str]] = {}
        for relation in graph.relations.keys() - graph.passage_relations:
            for word in name_words(relation):
                self._by_word.setdefault(word, []).append(relation)

    def with_namesakes(self, names: Sequence[str]) -> list[str]:
        """To say "Mercury" may be to mean "Mercury (planet)", even where the graph has both."""
        return [other for name in names for other in (name, *self._qualified.get(name, ())[:3])]

    def roles(self, name: str) -> set[Role]:
        return {(r, False) for r in self.attributes(name)} | {(r, True) for r in self.graph.incoming(name)}

    def _attributes(self, name: str) -> frozenset[str]:
        """An entity's relations, but for its passages."""
        return frozenset(self.graph.outgoing(name)) - self.graph.passage_relations

    def _relations_cued(self, words: Words) -> dict[str, float]:
        """The relations of the whole graph that these words name, best first."""
        cues = {r: cue(r, words) for word in words for r in self._by_word.get(word, ())}
        return {r: cues[r] for r in sorted(cues, key=lambda r: (-cues[r], r)) if cues[r] >= CUED}

    def _match(self, entity: str, relation: str, figure: Figure, end: str) -> Match:
        """Given an `unplaced` figure, it is worked out once however often a draft repeats that."""
        stored = self.of(entity).figures.get(relation, [])
        agreeing: list[Stored] = []
        others: list[Stored] = []
        for item in stored:
            if agrees(figure, item.figure, end):
                agreeing.append(item)
            elif item.figure.kind == figure.kind:
                others.append(item)
        if agreeing and figure.kind == "time":
            others = [item for item in others if item.figure.is_range == agreeing[0].figure.is_range]
        own, theirs = (frozenset().union(*(item.label for item in items)) for items in (agreeing, others))
        form = max((fit(figure, item.figure) for item in stored), default=0.0)
        return Match(form, agreeing, own, theirs - name_words(relation))

    def _addresses(self, entity: str, parts: tuple[str, ...]) -> dict[str, Triple]:
        """For each relation, the first of the entity's values that has all the parts of an address."""
        keys = reversed(self.of(entity).keys)
        return {t.relation: t for text, t in keys if all(contains(text, part) for part in parts)}

    def _shape(self, relation: str) -> Shape:
        triples = self.graph.relations[relation]
        values = [triple.tail[:200] for triple in triples[:: max(1, len(triples) // _SAMPLE)]]
        figures = [read_figures(value) for value in values]
        named = sum(
            2 * _letters(v, f) > len(key(v)) or _is_address(f) for v, f in zip(values, figures, strict=True)
        )
        kin = Counter(role for value in values for role in self.roles(value))
        return Shape(
            tuple(figure for found in figures for figure in found[:3]),
            2 * named > len(values),
            2 * sum(not value[:1].islower() for value in values) > len(values),
            max(map(len, values)),
            frozenset(role for role, count in kin.items() if 3 * count >= len(values)),
        )


def _is_address(figures: Sequence[Figure]) -> bool:
    return any(figure.kind == "address" for figure in figures)


def _letters(text: str, figures: Sequence[Figure]) -> int:
    return len(key(text)) - sum(len(key(text[figure.start : figure.end])) for figure in figures)


def is_wordy(value: str, figures: Sequence[Figure]) -> bool:
    """Whether a value is more than one bare figure."""
    return len(figures) != 1 or _letters(value, figures) > 1
