"""The graph: its triples, indexed from both ends."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Self

from krpds.readers import StrPath, read_files
from krpds.readers.flatten import flatten_tables
from krpds.readers.reading import Options
from krpds.readers.strings import read_strings
from krpds.store.collector import collector_paused
from krpds.text.keys import key
from krpds.text.passages import holds_passages
from krpds.triple import Triple

Edges = Mapping[str, Sequence[Triple]]  # by relation, in the order read

_ALIAS_RELATIONS = frozenset(
    key(name)
    for name in (
        "alias|aliases|aka|also known as|also called|known as|other name|other names|nickname|nicknames|"
        "alt name|alt names|alt label|alternate name|alternate names|alternative name|alternative names|"
        "alternative label|short name|abbreviation|acronym|synonym|synonyms|former name|"
        "别名|别称|又名|又称|又叫|简称|俗称|俗名|昵称|曾用名|旧称|其他名称|其它名称"
    ).split("|")
)
_PASSAGE_SAMPLE = 200


def is_alias_relation(relation: str) -> bool:
    return key(relation) in _ALIAS_RELATIONS


class Graph:
    """A set of facts. Make one with `Graph.load` or `Graph.from_triples`; it never changes."""

    def __init__(self, triples: Iterable[Triple], notes: Sequence[str] = (), warnings: Sequence[str] = ()):
        self.notes = tuple(notes)  # what was assumed on loading, a line a file or sheet
        self.warnings = tuple(warnings)  # what only the reader could see, such as rows that share a name
        self._triples: list[Triple] = []
        self._outgoing: dict[str, dict[str, list[Triple]]] = {}
        self._incoming: dict[str, dict[str, list[Triple]]] = {}
        self._by_relation: dict[str, list[Triple]] = {}
        seen = set()
        for triple in triples:
            if triple.bare in seen:
                continue
            seen.add(triple.bare)
            self._triples.append(triple)
            self._outgoing.setdefault(triple.head, {}).setdefault(triple.relation, []).append(triple)
            self._incoming.setdefault(triple.tail, {}).setdefault(triple.relation, []).append(triple)
            self._by_relation.setdefault(triple.relation, []).append(triple)

    @classmethod
    def load(
        cls,
        *paths: StrPath | Iterable[StrPath],
        layout: str | None = None,
        entity_column: str | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Read one graph from one or more files; `notes` then says what was assumed about each.

        `layout` is "triples" or "table", and `entity_column` heads the column that names a table's rows.
        """
        with collector_paused():
            reading = read_files(paths, Options(layout, entity_column, encoding))
            flatten_tables(reading)
            return cls(reading.triples, reading.notes, reading.warnings)

    @classmethod
    def from_triples(cls, triples: Iterable[Sequence[str]]) -> Self:
        """Make a graph from `(head, relation, tail)` strings."""
        with collector_paused():
            return cls(read_strings(triples))

    def __len__(self) -> int:
        return len(self._triples)

    def __iter__(self) -> Iterator[Triple]:
        return iter(self._triples)

    @property
    def entities(self) -> Mapping[str, Edges]:
        """Everything that has facts of its own, with those facts."""
        return self._outgoing

    @property
    def values(self) -> Mapping[str, Edges]:
        """Every tail, with the facts that end in it."""
        return self._incoming

    @property
    def relations(self) -> Edges:
        return self._by_relation

    def outgoing(self, name: str) -> Edges:
        return self._outgoing.get(name, {})

    def incoming(self, name: str) -> Edges:
        return self._incoming.get(name, {})

    def between(self, head: str, tail: str) -> list[Triple]:
        """The facts from `head` to `tail`, found from whichever end has fewer."""
        outgoing, incoming = self.outgoing(head), self.incoming(tail)
        return [
            triple
            for relation, ending in incoming.items()
            for triple in min(outgoing.get(relation, ()), ending, key=len)
            if triple.head == head and triple.tail == tail
        ]

    def sample_values(self, relation: str, count: int) -> list[str]:
        """Values spread evenly over a relation, whatever the order of the rows."""
        tails = self._sorted_tails[relation]
        return tails[:: max(1, len(tails) // count)][:count]

    @cached_property
    def _sorted_tails(self) -> dict[str, list[str]]:
        return {
            relation: sorted({t.tail for t in triples}) for relation, triples in self._by_relation.items()
        }

    @cached_property
    def passage_relations(self) -> frozenset[str]:
        return frozenset(
            r for r in self._by_relation if holds_passages(self.sample_values(r, _PASSAGE_SAMPLE))
        )

    @cached_property
    def alias_relations(self) -> frozenset[str]:
        return frozenset(filter(is_alias_relation, self._by_relation))


def one_hop(graph: Graph, origin: str, relation: str, inverse: bool) -> Sequence[Triple]:
    """The facts of one relation that begin in `origin`, or with `inverse` that end in it."""
    return (graph.incoming(origin) if inverse else graph.outgoing(origin)).get(relation, ())
