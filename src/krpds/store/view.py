"""The store as triples, with labels for records. What is fetched is cached, within bounds."""

import json
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import overload

from krpds.store.records import Store
from krpds.text.keys import key
from krpds.triple import Triple

Edges = Mapping[str, Sequence[Triple]]  # by relation, in the order read

_FEW = 256  # facts that are fetched together; a longer list is fetched as it is read
_CACHED = 16_384
_HUB = 2000  # facts
_TRIPLE = "label, relation, text, facts.source"
_JOINED = "facts CROSS JOIN records ON records.id = record"


class Facts(Sequence[Triple]):
    """A list that may be too long to fetch for the sake of its length or its start."""

    def __init__(self, view: "TripleView", size: int, ids: Callable[[int], Sequence[int]]) -> None:
        self._view, self._size, self._ids = view, size, ids  # `ids(n)` gives the first n, or more

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _start(self) -> list[Triple]:
        return self._view.fetch(self._ids(_FEW)[:_FEW])

    @cached_property
    def _all_ids(self) -> Sequence[int]:
        return self._ids(self._size)

    @overload
    def __getitem__(self, index: int) -> Triple: ...
    @overload
    def __getitem__(self, index: slice) -> list[Triple]: ...
    def __getitem__(self, index: int | slice) -> Triple | list[Triple]:
        if isinstance(index, int):
            place = range(self._size)[index]
            return self[place : place + 1][0]
        places = range(self._size)[index]
        if not places or max(places[0], places[-1]) < _FEW:
            return [self._start[place] for place in places]
        return self._view.fetch(self._all_ids[index])

    def __iter__(self) -> Iterator[Triple]:
        for start in range(0, self._size, _FEW):
            yield from self[start : start + _FEW]


class Ends(Mapping[str, Edges]):
    """Every record, or every value, with the facts at that end."""

    def __init__(
        self,
        edges: Callable[[str], Edges],
        has: Callable[[str], object],
        names: Callable[[], Iterator[str]],
        size: Callable[[], int],
    ) -> None:
        self._edges, self._has, self._names, self._size = edges, has, names, size

    def __getitem__(self, name: str) -> Edges:
        if name not in self:
            raise KeyError(name)
        return self._edges(name)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self._has(name))

    def __iter__(self) -> Iterator[str]:
        return self._names()

    def __len__(self) -> int:
        return self._size()


class TripleView:
    def __init__(self, store: Store) -> None:
        self._store, self._rows = store, store.database.rows
        stated = {relation: stretch for relation, stretch in store.stretches.items() if stretch.stated}
        self._names = {stretch.number: relation.name for relation, stretch in stated.items()}
        unstated = ", ".join(str(s.number) for s in store.stretches.values() if not s.stated)
        self._stated = f"relation NOT IN ({unstated})"
        self._ranges: dict[str, list[range]] = {}
        for relation, stretch in stated.items():
            self._ranges.setdefault(relation.name, []).append(stretch.ids)
        self.size = sum(len(stretch.ids) for stretch in stated.values())
        self._record = lru_cache(maxsize=4 * _CACHED)(self._find_record)
        self.outgoing = lru_cache(maxsize=_CACHED)(self._outgoing)
        self.incoming = lru_cache(maxsize=_CACHED)(self._incoming)
        self.between = lru_cache(maxsize=_CACHED)(self._between)
        self._distinct: dict[str, Sequence[int]] = {}
        records = sum(kind.rows for kind in store.schema.kinds.values())
        self.entities = Ends(self.outgoing, self._record, self._labels, lambda: records)
        self.values = Ends(self.incoming, self.incoming, self._tails, lambda: sum(1 for _ in self._tails()))

    def all(self) -> Facts:
        return Facts(self, self.size, lambda _: self._ids(f"{self._stated} ORDER BY place, id", []))

    @cached_property
    def relations(self) -> Edges:
        def listed(ranges: list[range]) -> Facts:
            def first(count: int) -> Sequence[int]:
                return ranges[0] if len(ranges) == 1 else array("q", islice(chain(*ranges), count))

            return Facts(self, sum(map(len, ranges)), first)

        return {name: listed(ranges) for name, ranges in self._ranges.items()}

    def fetch(self, ids: Sequence[int]) -> list[Triple]:
        sql = f"SELECT {_TRIPLE} FROM json_each(?) CROSS JOIN {_JOINED} WHERE facts.id = value"
        return self._triples(sql, [str(list(ids))])

    def sample_values(self, relation: str, count: int) -> list[str]:
        if relation not in self._distinct:
            within = " OR ".join(f"id BETWEEN {ids[0]} AND {ids[-1]}" for ids in self._ranges[relation][:500])
            self._distinct[relation] = array(
                "q",
                self._store.database.kept(
                    f"spread {relation}",
                    lambda: self._ids(f"{within} GROUP BY text ORDER BY text", []).tobytes(),
                ),
            )
        ids = self._distinct[relation]
        return [triple.tail for triple in self.fetch(ids[:: max(1, len(ids) // count)][:count])]

    def plain_values(self, skipped: frozenset[str], longest: int) -> Iterator[str]:
        """The values that are no records, of any relation but those skipped."""
        numbers = str([number for number, name in self._names.items() if name not in skipped])
        own = "target IS NULL AND +relation IN (SELECT value FROM json_each(?)) AND length(text) <= ?"
        sql = (
            f"SELECT text FROM facts WHERE {own} GROUP BY text HAVING text NOT IN (SELECT label FROM records)"
        )
        rows = self._store.database.stream(f"{sql} ORDER BY min(place), min(id)", [numbers, longest])
        return (text for (text,) in rows)

    def count_hubs(self) -> None:
        """Count the facts of each record or value that has very many, for an index to keep."""
        many = f"FROM facts GROUP BY 1 HAVING count(*) > {_HUB}"
        for (head,) in self._rows(f"SELECT label FROM records WHERE id IN (SELECT record {many})"):
            self._outgoing(head)
        tails = f"SELECT (SELECT text FROM facts WHERE key = form) FROM (SELECT key AS form {many})"
        for (tail,) in self._rows(tails):
            self._incoming(tail)

    def _labels(self) -> Iterator[str]:
        return (label for _, label in self._store.database.paged("SELECT id, label FROM records WHERE true"))

    def _tails(self) -> Iterator[str]:
        sql = f"SELECT text FROM facts WHERE {self._stated} GROUP BY text ORDER BY min(place), min(id)"
        return (text for (text,) in self._store.database.stream(sql))

    def _find_record(self, label: str) -> tuple[int, str] | None:
        """Its id, and its name's key."""
        return next(iter(self._rows("SELECT id, key FROM records WHERE label = ?", [label])), None)

    def _ending_in(self, tail: str) -> tuple[str, list[object]]:
        form, record = key(tail), self._record(tail)
        if record is None or record[1] == form:
            return "facts.key = ? AND text = ?", [form, tail]
        return "facts.key IN (?, ?) AND text = ?", [form, record[1], tail]

    def _outgoing(self, head: str) -> Edges:
        record = self._record(head)
        return self._edges("record = ?", [record[0]]) if record else {}

    def _incoming(self, tail: str) -> Edges:
        return self._edges(*self._ending_in(tail))

    def _between(self, head: str, tail: str) -> tuple[Triple, ...]:
        """In the order of the relations that end in the tail."""
        groups = self.outgoing(head).values()
        if all(isinstance(group, list) for group in groups):
            found = [triple for group in groups for triple in group if triple.tail == tail]
        elif not (ending := self.incoming(tail).values()) or all(isinstance(group, list) for group in ending):
            found = [triple for group in ending for triple in group if triple.head == head]
        else:
            own = f"record = (SELECT id FROM records WHERE label = ?) AND text = ? AND {self._stated}"
            found = self._triples(f"SELECT {_TRIPLE} FROM {_JOINED} WHERE {own}", [head, tail])
        if len(found) > 1:
            order = list(self.incoming(tail))
            found.sort(key=lambda triple: order.index(triple.relation))
        return tuple(found)

    def _edges(self, where: str, values: list[object]) -> Edges:
        where = f"{where} AND {self._stated}"
        rows = self._rows(
            f"SELECT {_TRIPLE}, place, facts.id FROM {_JOINED} WHERE {where} LIMIT {_FEW + 1}", values
        )
        if len(rows) > _FEW:
            return self._many_edges(where, values)
        edges: dict[str, list[Triple]] = {}
        for head, number, tail, source, _, _ in sorted(rows, key=lambda row: row[4:]):
            relation = self._names[number]
            edges.setdefault(relation, []).append(Triple(head, relation, tail, source))
        return edges

    def _many_edges(self, where: str, values: list[object]) -> Edges:
        sql = f"SELECT relation, count(*) FROM facts WHERE {where} GROUP BY 1 ORDER BY min(place), 1"
        sizes: dict[str, dict[int, int]] = {}
        counts = self._store.database.kept(
            f"edges {json.dumps([where, values])}", lambda: json.dumps(self._rows(sql, values)).encode()
        )
        for number, size in json.loads(counts):
            sizes.setdefault(self._names[number], {})[number] = size

        def listed(parts: dict[int, int]) -> Facts:
            own = f"{where} AND relation IN ({', '.join(map(str, parts))}) ORDER BY relation, id LIMIT ?"
            return Facts(self, sum(parts.values()), lambda count: self._ids(own, [*values, count]))

        return {relation: listed(parts) for relation, parts in sizes.items()}

    def _ids(self, where: str, values: list[object]) -> "array[int]":
        rows = self._store.database.stream(f"SELECT id FROM facts WHERE {where}", values)
        return array("q", (row[0] for row in rows))

    def _triples(self, sql: str, values: list[object]) -> list[Triple]:
        names = self._names
        return [Triple(head, names[n], tail, source) for head, n, tail, source in self._rows(sql, values)]
