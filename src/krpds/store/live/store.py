"""The store of a live database. All that gives a record or a cell asks the database; the rest, the index."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Select, Subquery, false, func, select

from krpds.store.database import Row
from krpds.store.live import matching
from krpds.store.live.fetching import MOST_NAMESAKES, Fetched
from krpds.store.live.index import Index
from krpds.store.live.labels import MOST_TOLD_APART
from krpds.store.live.selects import Absent, Loose, Selects
from krpds.store.live.server import SECONDS, Server, is_storable
from krpds.store.records import Cell, Record, Store
from krpds.store.schema import Hop, Kind, Relation
from krpds.text.keys import key

_PAGE = 500
_MOST_PRESENT = 500


class LiveStore(Store):
    is_live = True

    def __init__(self, server: Server, index: Index) -> None:
        vars(self).update(vars(index.store))
        self.server, self.layout, self._index = server, index.layout, index.store
        self.slowness = server.slowness
        self.selects = Selects(server, index.layout)
        self.learnt: dict[str, dict[Relation, str]] = {}  # by key: values that the index lacks

    def reading(self) -> AbstractContextManager[object]:
        return self.server.reading()

    @contextmanager
    def fetched(self) -> Iterator[Fetched]:
        with self.server.reading() as reading:
            yield reading.kept(self, lambda: Fetched(reading, self.layout, self.selects))

    def kept(self, name: object, make: Callable[[], Any]) -> Any:
        """Made once in a transaction."""
        with self.server.reading() as reading:
            return reading.kept((self, name), make)

    def record(self, record_id: int) -> Record:
        with self.fetched() as fetched:
            return fetched.existing(record_id)

    def labelled(self, label: str) -> Record | None:
        """Any text may be asked after, so only a name that has been seen is looked up."""
        names = [name for name in (label, *_bare(label)) if name in self.layout.kinds_by_name]
        if not names:
            return None
        with self.fetched() as fetched:
            if label not in fetched.by_label:
                self.called(names, MOST_NAMESAKES if label not in names else MOST_TOLD_APART + 1)
            return fetched.by_label.get(label)

    def called(self, names: Collection[str], most: int = MOST_NAMESAKES) -> list[Record]:
        """The records that now have these names, of the kinds in which each has been seen."""
        found, kinds = [], self.layout.kinds_by_name
        with self.fetched() as fetched:
            for naming in self.layout.namings.values():
                own = [name for name in names if naming.kind in kinds.get(name, ())]
                found += fetched.called(naming, own, most) if own else []
        return found

    def named(self, name: str) -> list[Record]:
        with self.fetched() as fetched:
            if found := self.called(self.spellings([name])):
                return found
            return [r for naming in self.layout.namings.values() for r in fetched.called(naming, [name])]

    def spellings(self, texts: Iterable[str]) -> list[str]:
        """The texts, and the index's names that differ from them only in case or spacing."""
        return list(
            dict.fromkeys(n for text in texts for n in (text, *(r.name for r in self._index.named(text))))
        )

    def every(self) -> Iterator[Record]:
        """All the records, a page to a transaction."""
        for kind in self.schema.kinds:
            page: list[Record] = []
            while True:
                with self.reading():
                    ids = self.records_of(kind).c.id
                    after = [ids > page[-1].id] if page else []
                    found = self.execute(select(ids).where(*after).order_by(ids).limit(_PAGE), SECONDS)
                    page = [self.record(number) for (number,) in found]
                yield from page
                if len(page) < _PAGE:
                    break

    def cells(self, record_id: int, relation: Relation, target: int | None = None) -> Sequence[Cell]:
        with self.fetched() as fetched:
            cells: list[Cell] = self.kept((record_id, relation), lambda: fetched.cells(record_id, relation))
        return cells if target is None else [cell for cell in cells if cell.target == target]

    def has_more_than(self, count: int, record_id: int, relation: Relation) -> bool:
        with self.reading():
            facts = self.selects.relation(relation, [record_id])
            return bool(self.execute(select(func.count()).select_from(facts), SECONDS)[0][0] > count)

    def hops_of(self, record_id: int) -> set[Hop]:
        """A hint for the parser. To be sure which links reach a record would take a search of each table."""
        with self.reading():
            record = self.record(record_id)
            hops = self.schema.hops(record.kind)
            own = {h for h in hops if not h.inverse and self.has_value(record_id, h.relation)}
        indexed = self._index.labelled(record.label)
        known = self._index.hops_of(indexed.id) if indexed else set(hops)
        reaching = (hop for hop in hops if hop.inverse)
        return own | {h for h in reaching if h in known or not self.layout.values[h.relation].source.is_whole}

    def has_value(self, record_id: int, relation: Relation) -> bool:
        if self.layout.values[relation].owner:
            return self.has_more_than(0, record_id, relation)
        return bool(self.cells(record_id, relation))

    def holders(self, text: str) -> Sequence[Relation]:
        return list(dict.fromkeys([*self._index.holders(text), *self.learnt.get(key(text), ())]))

    def size(self, kind: str) -> int:
        with self.reading():
            return int(self.execute(select(func.count()).select_from(self.records_of(kind)), SECONDS)[0][0])

    def present(self, relation: Relation) -> list[str]:
        with self.reading():
            text = self.relation_of(relation).c.text
            found = self.execute(select(text).distinct().limit(_MOST_PRESENT + 1), SECONDS)
        return [text for (text,) in found] if len(found) <= _MOST_PRESENT else []

    def records_of(self, kind: Kind | str) -> Subquery:
        naming = self.layout.naming(kind if isinstance(kind, str) else kind.name)
        records: Subquery = self.kept(naming.source, lambda: self.selects.records(naming))
        return records

    def relation_of(self, relation: Relation) -> Subquery:
        facts: Subquery = self.kept(relation, lambda: self.selects.relation(relation))
        return facts

    def has_key(self, columns: Any, texts: Sequence[str]) -> ColumnElement[bool]:
        if "text" in columns:
            if isinstance(columns.text.type, Absent):
                return false()
            exact = not isinstance(columns.key.type, Loose)
            return (
                super().has_key(columns, texts)
                if exact
                else matching.with_keys(self.server, columns.text, texts)
            )
        naming = next(n for s, n in self.layout.namings.items() if s.number == columns.id.type.keying.table)
        seen = all(naming.kind in self.layout.kinds_by_name.get(text, ()) for text in texts)
        if naming.source.is_whole or (naming.is_scanned and not (naming.is_keyed and seen)):
            return matching.with_keys(self.server, columns.name, texts)
        rows, name = self.selects.named_rows(naming)
        names = [*filter(is_storable, self.spellings(texts))]
        called = (
            select(rows.id).select_from(rows.joined).where(self.selects.called(naming, rows, name, names))
        )
        test: ColumnElement[bool] = columns.id.in_(called.correlate(None))
        return test

    def holds_words(self, column: ColumnElement[Any], words: str) -> ColumnElement[bool]:
        return false() if isinstance(column.type, Absent) else matching.with_words(self.server, column, words)

    def execute(self, statement: ClauseElement, seconds: float) -> list[Row]:
        assert isinstance(statement, Select)
        with self.fetched() as fetched:
            return fetched.rows(statement, seconds)


def _bare(label: str) -> list[str]:
    """The name that a label may qualify."""
    return [label.rpartition(" (")[0]] if label.endswith(")") else []
