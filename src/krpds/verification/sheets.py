"""A record's stored values, each with the figures that it gives."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from krpds.store import Graph, Triple
from krpds.store.inference.headings import singular, spoken
from krpds.store.names import without_qualifier
from krpds.store.records import Cell
from krpds.store.schema import Relation
from krpds.text.keys import key, relation_words
from krpds.values.figure import Figure
from krpds.values.measures import unit_parts
from krpds.values.reading import read_figures
from krpds.verification.agreement import fit
from krpds.verification.cues import Words, name_words, words_of

MOST_VALUES = 300  # of one relation of one record, that are compared by their normal forms
_MOST_STATED = 10
_MOST_CATEGORIES = 100
_NUMERAL = re.compile(r"\d+(?:[.,' \u00a0\u202f]\d+)*")
_ISO = re.compile(r"(\d{4})(?:-(\d\d))?(?:-(\d\d))?(?:[T ](\d\d):(\d\d))?")


class Held(NamedTuple):
    fact: Triple
    figures: tuple[Figure, ...]
    number: float | None


class Sheets:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.store, self.kinds = graph, graph.store, graph.store.schema.kinds
        self.relations = [r for r, stretch in self.store.stretches.items() if stretch.stated]
        self.kind_of = lru_cache(maxsize=4096)(self._kind_of)
        self.held = lru_cache(maxsize=4096)(self._held)
        self.forms = lru_cache(maxsize=None)(self._forms)
        self.of_kind = lru_cache(maxsize=None)(self._of_kind)
        self.nouns = lru_cache(maxsize=None)(self._nouns)

    def of(self, label: str) -> Sequence[Relation]:
        """The relations that a record's kind has, but for passages."""
        return self.of_kind(self.kind_of(label))

    def keys(self, label: str) -> Sequence[str]:
        """The columns that only tell a row with no name apart."""
        kind = self.kinds.get(self.kind_of(label))
        return kind.named_by if kind and kind.named_by[1:] and not kind.has_names else ()

    def facts(self, label: str, relation: Relation) -> list[Triple]:
        return list(self.graph.outgoing(label).get(relation.name, ())[:_MOST_STATED])

    def fit(self, said: Figure, relation: Relation) -> int:
        return max((fit(said, form) for form in self.forms(relation)), default=0)

    def holders(self, values: Iterable[str]) -> list[Relation]:
        return list(dict.fromkeys(r for value in values for r in self.store.holders(value)))

    def passages(self, label: str) -> list[Triple]:
        edges = self.graph.outgoing(label)
        return [t for name in edges if name in self.graph.passage_relations for t in edges[name][:8]]

    @cached_property
    def size(self) -> int:
        return len(self.graph.entities)

    @cached_property
    def words(self) -> Words:
        """Those of the names of all kinds and relations."""
        return frozenset().union(*map(name_words, self.relations), *map(self.nouns, self.kinds))

    @cached_property
    def phrases(self) -> list[str]:
        """The names of relations, as a sentence has them."""
        names = {relation_words(relation.name).lower().replace("-", " ") for relation in self.relations}
        return [name.removeprefix("has ") for name in names]

    @cached_property
    def numbered(self) -> re.Pattern[str]:
        """The names of relations that hold a digit, which is then no figure, and such words as "5G"."""
        whole = [form for r in self.relations for form in (r.name, without_qualifier(r.name))]
        flags = " ".join(r.name for r in self.relations if r.type == "yes-no")
        names = set(map(key, [*whole, *re.findall("[0-9A-Za-z]+", flags)]))
        mixed = sorted((n for n in names if re.search(r"\d", n) and not n.isdigit()), key=len, reverse=True)
        return re.compile(
            "|".join(r"(?<![\d.])" + r"\W{0,2}".join(map(re.escape, n)) for n in mixed) or "(?!)", re.I
        )

    @cached_property
    def categories(self) -> Mapping[str, str]:
        """Common values of one word, by the key of their singular."""
        values = (v for r in self.relations if r.type == "text" and not r.role for v in r.samples)
        return {key(singular(v.lower())): v for v in values if v.isascii() and v.isalpha() and len(v) > 3}

    @cached_property
    def grades(self) -> frozenset[str]:
        """Values such as "B" and "5A", which are too short for the linker to be sure of."""
        values = (v for r in self.relations if r.type == "text" and is_category(r) for v in r.samples)
        return frozenset(value for value in values if len(value) < 4 and value.isascii() and value.isupper())

    def _nouns(self, name: str) -> Words:
        """What the records of a kind are called."""
        kind = self.kinds[name]
        heading = kind.named_by if kind.has_names else ()
        return words_of(" ".join([spoken(name), *heading, *kind.synonyms]))

    def _of_kind(self, name: str) -> list[Relation]:
        return [r for r in self.relations if r.kind == name and r.name not in self.graph.passage_relations]

    def _kind_of(self, label: str) -> str:
        record = self.store.labelled(label)
        return record.kind if record else ""

    def _held(self, label: str, relation: Relation) -> list[Held]:
        facts = self.graph.outgoing(label).get(relation.name, ())
        typed = relation.type in ("number", "date", "yes-no") and 0 < len(facts) <= MOST_VALUES
        record = self.store.labelled(label) if typed else None
        cells = {cell.text: cell for cell in self.store.cells(record.id, relation)} if record else {}
        return [
            Held(fact, _figures(fact.tail, relation, cell), cell.number if cell else None)
            for fact in facts[:MOST_VALUES]
            for cell in [cells.get(fact.tail)]
        ]

    def _forms(self, relation: Relation) -> list[Figure]:
        """A figure of each sort that is common in a column."""
        if relation.type == "date":
            return [Figure("date", 0, 0, parts=("2000", "1", "1"))]
        found: dict[object, list[Figure]] = {}
        if relation.type == "number":
            found[""] = [as_figure(2000 if relation.is_year else 1, relation)] * len(relation.samples)
        for text in relation.samples if relation.type == "text" or relation.unit else ():
            for figure in _figures(text, relation, None):
                found.setdefault(figure.kind, []).append(figure)
        return [alike[0] for alike in found.values() if 4 * len(alike) >= len(relation.samples)]


def is_category(relation: Relation) -> bool:
    """Whether a column has so few values that a word which is one of them is no chance."""
    return relation.distinct <= _MOST_CATEGORIES


def as_figure(number: float, relation: Relation | None, length: int = 0) -> Figure:
    """A number in a column's unit."""
    times, (kind, unit, scale) = unit_parts(relation.unit if relation else "")
    figure = Figure(kind, 0, length, number * times, number * times, unit, scale, numeral=(0, length))
    return figure._replace(measured=not (relation and relation.is_year))


def _figures(text: str, relation: Relation, cell: Cell | None) -> tuple[Figure, ...]:
    """The column's own reading settles `03/04/2024` and `1.200`, and gives a bare number its unit."""
    if relation.type in ("link", "yes-no"):
        return ()
    if cell and (iso := _ISO.match(cell.date or "")):
        day = Figure("date", 0, len(text), parts=tuple((part or "").lstrip("0") for part in iso.groups()[:3]))
        return (day, *(figure for figure in read_figures(text) if figure.kind == "time"))
    figures = read_figures(text[:1000])
    if relation.type != "number":
        return tuple(figures)
    if cell and cell.number is not None and len(figures) < 2 and len(_NUMERAL.findall(text)) == 1:
        own = as_figure(cell.number, relation, len(text))
        if not figures or own.kind != "number" or figures[0].kind in ("number", "phone", "duration"):
            same = figures and figures[0].kind == own.kind != "number" and figures[0].unit != own.unit
            return tuple(figures) if same else (own,)
    bare = [figure for figure in figures if figure.kind == "number" and not figure.is_year]
    unit = as_figure(1, relation)
    return tuple(
        f._replace(kind=unit.kind, unit=unit.unit, scale=unit.scale) if f in bare else f for f in figures
    )
