"""A live database as triples."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, overload

from sqlalchemy import Select, func, select

from krpds.store.live.server import SECONDS, Sql, is_storable
from krpds.store.live.store import LiveStore
from krpds.store.schema import Relation
from krpds.store.view import Edges, Ends, TripleView
from krpds.triple import Triple

_PAGE = 200


class Paged(Sequence[Triple]):
    """A list that is fetched as it is read."""

    def __init__(self, size: int, page: Callable[[int], list[Triple]]) -> None:
        self._size, self._page = size, page
        self._read: list[Triple] = []

    def __len__(self) -> int:
        return self._size

    @overload
    def __getitem__(self, index: int) -> Triple: ...
    @overload
    def __getitem__(self, index: slice) -> list[Triple]: ...
    def __getitem__(self, index: int | slice) -> Triple | list[Triple]:
        places = range(self._size)[index]
        last = places if isinstance(places, int) else max(places, default=-1)
        while len(self._read) <= last and (page := self._page(len(self._read))):
            self._read += page
        return self._read[places] if isinstance(places, int) else [self._read[place] for place in places]


class LiveView(TripleView):
    """The relations' names, sizes and samples are the index's."""

    def __init__(self, store: LiveStore, index: TripleView) -> None:
        vars(self).update(vars(index))
        self._live, records = store, sum(kind.rows for kind in store.schema.kinds.values())
        self.outgoing = self._kept(self._own)
        self.incoming = self._kept(self._reaching)
        self.between = self._kept(self._joining)
        self.entities = Ends(self.outgoing, store.labelled, self._every_label, lambda: records)
        self.values = Ends(self.incoming, self.incoming, index.values.__iter__, index.values.__len__)
        stated = (relation for relation, stretch in store.stretches.items() if stretch.stated)
        self.size = max(index.size, sum(relation.filled for relation in stated))

    def _kept(self, find: Callable[..., Any]) -> Any:
        return lambda *ends: self._live.kept((find, ends), partial(find, *ends))

    def _every_label(self) -> Iterator[str]:
        return (record.label for record in self._live.every())

    def _is_stated(self, relation: Relation) -> bool:
        return self._live.stretches[relation].stated

    def _own(self, head: str) -> Edges:
        store = self._live
        record = store.labelled(head)
        return {
            relation.name: [Triple(head, relation.name, cell.text, cell.source) for cell in cells]
            for relation in (store.schema.kinds[record.kind].relations if record else ())
            if record and self._is_stated(relation) and (cells := store.cells(record.id, relation))
        }

    def _joining(self, head: str, tail: str) -> tuple[Triple, ...]:
        return tuple(
            triple for group in self.outgoing(head).values() for triple in group if triple.tail == tail
        )

    def _reaching(self, tail: str) -> Edges:
        store, record = self._live, self._live.labelled(tail)
        links = [hop.relation for hop in store.schema.hops(record.kind) if hop.inverse] if record else []
        parts: dict[str, list[tuple[int, Select[Any]]]] = {}
        for relation in filter(self._is_stated, dict.fromkeys([*links, *store.holders(tail)])):
            facts = store.relation_of(relation).c
            if record and relation in links:
                test: Sql = facts.target.in_([record.id])
            else:
                test = facts.text.in_([tail] * is_storable(tail)) & facts.target.is_(None)
            if size := store.execute(select(func.count()).where(test), SECONDS)[0][0]:
                heads = select(facts.record, facts.source).where(test).order_by(facts.record, facts.id)
                parts.setdefault(relation.name, []).append((size, heads))

        def page(name: str, start: int) -> list[Triple]:
            for size, heads in parts[name]:
                if start < size:
                    with store.reading():
                        found = store.execute(heads.offset(start).limit(_PAGE), SECONDS)
                        return [Triple(store.record(n).label, name, tail, source) for n, source in found]
                start -= size
            return []

        return {name: Paged(sum(size for size, _ in own), partial(page, name)) for name, own in parts.items()}


class GlimpseView(LiveView):
    """What the selector explores: the database's facts of the names in play, and the index's of the rest."""

    def __init__(self, store: LiveStore, index: TripleView, live: LiveView) -> None:
        vars(self).update(vars(live))

        def view(*names: str) -> TripleView:
            with store.fetched() as fetched:
                return index if fetched.in_play.isdisjoint(names) else live

        def is_record(label: str) -> bool:
            with store.fetched() as fetched:
                return label in fetched.by_label or label in view(label).entities

        ways: Any = (
            lambda head: view(head).outgoing(head),
            lambda tail: view(tail).incoming(tail),
            lambda head, tail: view(head).between(head, tail),
        )
        self.outgoing, self.incoming, self.between = ways
        self.entities = Ends(self.outgoing, is_record, self._every_label, index.entities.__len__)
