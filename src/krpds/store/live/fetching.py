"""The rows that one transaction has read. What is asked for is fetched with others that may be asked next."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Select, func, select

from krpds.errors import KrpdsError
from krpds.store.database import Row
from krpds.store.live.ids import TABLES, Id
from krpds.store.live.labels import MOST_TOLD_APART, by_key, labels_of
from krpds.store.live.layout import Layout, Naming
from krpds.store.live.rows import Rows, keying_of
from krpds.store.live.selects import Selects
from krpds.store.live.server import SECONDS, Reading, Sql, is_storable
from krpds.store.records import Cell, Record
from krpds.store.schema import Relation

MOST_NAMESAKES = 500
_AT_ONCE = 500
_MOST_LINKS = 5_000  # of records that were not asked for


class _Row(NamedTuple):
    name: str
    texts: Sequence[str | None]  # for each field


class Fetched:
    def __init__(self, reading: Reading, layout: Layout, selects: Selects) -> None:
        self._reading, self._layout, self._selects = reading, layout, selects
        self._namings = {source.number: naming for source, naming in layout.namings.items()}
        self._rows: dict[int, _Row] = {}
        self._seen: dict[int, dict[int, None]] = {number: {} for number in self._namings}  # ids, by table
        self._records: dict[int, Record] = {}
        self._namesakes: dict[
            tuple[str, str], tuple[list[int], int]
        ] = {}  # with the most that were asked for
        self._links: dict[tuple[Relation, int], list[Row]] = {}
        self.by_label: dict[str, Record] = {}
        self.in_play: set[str] = set()  # the names whose facts the selector gets from the database

    def rows(self, statement: Select[Any], seconds: float = SECONDS) -> list[Row]:
        found = self._reading.rows(statement, seconds)
        for place, column in enumerate(statement.selected_columns):
            if isinstance(column.type, Id) and column.type.read_as == "id":
                self._expect(row[place] for row in found if row[place] is not None)
        return found

    def record(self, record_id: int) -> Record | None:
        if record_id not in self._records and self._row(record_id):
            ids = [n for n in self._beside(record_id, self._records) if n in self._rows]
            self._label(self._namings[record_id % TABLES], ids)
        return self._records.get(record_id)

    def called(self, naming: Naming, names: Collection[str], most: int = MOST_NAMESAKES) -> list[Record]:
        self._find(naming, names, most)
        ids = [number for name in names for number in self._namesakes[naming.kind, name][0]]
        self._label(naming, ids)
        return [self._records[number] for number in ids]

    def cells(self, record_id: int, relation: Relation) -> list[Cell]:
        values = self._layout.values[relation]
        if self._namings[record_id % TABLES].kind != relation.kind or not (row := self._row(record_id)):
            return []
        if values.link:
            return [
                Cell(text if target is None else self.existing(target).label, None, None, target, source)
                for target, text, source in self._linked(record_id, relation)
            ]
        source = keying_of(values.source).source(record_id)
        read = values.read(row.texts[values.source.fields.index(values.field)])
        return [Cell(value.text, value.number, value.date, None, source) for value in read]

    def existing(self, record_id: int) -> Record:
        if not (record := self.record(record_id)):
            raise KrpdsError("the data changed while it was being read; ask again")
        return record

    def _expect(self, ids: Iterable[int]) -> None:
        for number in ids:
            self._seen.get(number % TABLES, {})[number] = None

    def _beside(self, record_id: int, done: Collection[int]) -> list[int]:
        """The record, and others of its table that the latest statements gave."""
        others = (n for n in reversed(self._seen[record_id % TABLES]) if n not in done and n != record_id)
        return [record_id, *islice(others, _AT_ONCE)]

    def _row(self, record_id: int) -> _Row | None:
        if record_id not in self._rows:
            naming, ids = self._namings[record_id % TABLES], self._beside(record_id, self._rows)
            rows, name = self._selects.named_rows(naming)
            self._keep(naming, self._reading.rows(_whole(rows, name).where(rows.among(ids))))
        return self._rows.get(record_id)

    def _keep(self, naming: Naming, found: Iterable[Row]) -> None:
        for number, name, *texts in found:
            self._rows[number] = _Row(name, texts)
            self._expect([number])
            self._layout.know(name, naming.kind)

    def _find(self, naming: Naming, names: Collection[str], most: int) -> None:
        def is_due(name: str) -> bool:
            ids, asked = self._namesakes.get((naming.kind, name), ([], 0))
            return len(ids) == asked < most

        found: dict[str, list[int]] = {name: [] for name in names if is_due(name)}
        scans = naming.is_scanned and not naming.source.is_whole and not naming.is_keyed
        for quick in (True, False)[: 1 + scans]:
            due = [name for name, ids in found.items() if not ids and is_storable(name)]
            for start in range(0, len(due), _AT_ONCE):
                rows, name = self._selects.named_rows(naming)
                test = self._selects.called(naming, rows, name, due[start : start + _AT_ONCE], quick)
                counted = func.row_number().over(partition_by=name, order_by=rows.id).label("nth")
                *columns, nth = _whole(rows, name).add_columns(counted).where(test).subquery().c
                read = self._reading.rows(select(*columns).where(nth <= most).order_by(nth))
                self._keep(naming, read)
                for number, text, *_ in read:
                    found.setdefault(text, []).append(number)
        self._namesakes |= {(naming.kind, name): (ids, most) for name, ids in found.items()}

    def _label(self, naming: Naming, ids: Iterable[int]) -> None:
        wanted: dict[str, list[int]] = {}
        for number in (number for number in ids if number not in self._records):
            wanted.setdefault(self._rows[number].name, []).append(number)
        if not naming.is_keyed:
            self._find(naming, wanted, MOST_TOLD_APART + 1)
        for name, own in wanted.items():
            namesakes = list(dict.fromkeys([*self._namesakes.get((naming.kind, name), ([], 0))[0], *own]))
            shared = len(self._layout.kinds_by_name[name]) > 1
            labels = labels_of(name, namesakes, naming, shared, self._shown)
            for number, label in zip(namesakes, labels, strict=True):
                if number not in self._records:
                    if label in self.by_label:
                        label = f"{name} ({naming.noun}, {by_key(number, naming)})"
                    source = keying_of(naming.source).source(number)
                    self._records[number] = Record(number, naming.kind, name, label, source)
                    self.by_label[label] = self._records[number]

    def _shown(self, record_id: int, relation: Relation) -> str:
        if not self._layout.values[relation].link:
            return next((cell.text for cell in self.cells(record_id, relation)), "")
        for target, text, _ in self._linked(record_id, relation):
            return row.name if target is not None and (row := self._row(target)) else text or ""
        return ""

    def _linked(self, record_id: int, relation: Relation) -> list[Row]:
        """The target, text and source of each link. A hub's are not read for its neighbour's sake."""
        if (relation, record_id) not in self._links:
            done = {number for own, number in self._links if own is relation}
            for ids in (self._beside(record_id, done), [record_id]):
                facts = self._selects.relation(relation, ids).c
                links = select(facts.record, facts.target, facts.text, facts.source).order_by(facts.id)
                found = self.rows(links.limit(_MOST_LINKS if ids[1:] else None))
                if len(found) < _MOST_LINKS or not ids[1:]:
                    break
            self._links |= {(relation, number): [] for number in ids}
            for number, *link in found:
                self._links[relation, number].append(tuple(link))
        return self._links[relation, record_id]


def _whole(rows: Rows, name: Sql) -> Select[Any]:
    columns = (rows.id, name, *map(rows.text, rows.source.fields))
    return select(*(column.label(f"c{n}") for n, column in enumerate(columns))).select_from(rows.joined)
