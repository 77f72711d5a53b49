"""The store: records and their typed cells, by id, by value and by the words that they hold."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from krpds.store.database import Database, Row
from krpds.store.schema import Hop, Kind, Relation, Schema
from krpds.store.search import WordIndex
from krpds.text.keys import key, keys

if TYPE_CHECKING:
    from sqlalchemy import ClauseElement, ColumnElement, Subquery

_RECORDS = "SELECT id, kind, name, label, source FROM records WHERE"


class Record(NamedTuple):
    id: int
    kind: str
    name: str
    label: str  # unique in the graph: the name, or the name and what tells it from its namesakes
    source: str


class Cell(NamedTuple):
    text: str  # as stored; of a link, its target's label
    number: float | None
    date: str | None
    target: int | None  # of a link, unless its value is no record
    source: str


class Stretch(NamedTuple):
    """Where a relation's facts lie."""

    number: int
    ids: range
    stated: bool  # false for the column that only repeats the records' names
    given_type: str  # by a schema file
    read_as: tuple[str, str] | None  # the table and heading that a schema file knows it by
    in_order: bool = False  # of their records
    each_once: bool = False  # no record has two values with one target, or one key
    shift: int | None = None  # from a record's id to its fact's, where every record has exactly one


class Store:
    """It never changes, and threads may share it. `live.store` has the one that does change."""

    is_live = False
    slowness = 1.0  # how much longer than their limits its queries may take

    def __init__(self, database: Database, schema: Schema, stretches: Mapping[Relation, Stretch]) -> None:
        self.database, self.schema, self.stretches = database, schema, stretches
        self._kinds = dict(enumerate(schema.kinds, 1))
        self._kind_numbers = {name: number for number, name in self._kinds.items()}
        self._relations = {stretch.number: relation for relation, stretch in stretches.items()}
        self.word_index = WordIndex(
            database,
            {s.number: s.ids for relation, s in stretches.items() if relation.type in ("text", "passage")},
            [number for number, name in self._kinds.items() if schema.kinds[name].has_names],
        )
        self._holding = lru_cache(maxsize=4096)(self._find_holders)
        self._hops = lru_cache(maxsize=16_384)(self._find_hops)
        self._containing = lru_cache(maxsize=4096)(self._find_containing)

    def record(self, record_id: int) -> Record:
        for row in self.database.rows(f"{_RECORDS} id = ?", [record_id]):
            return self._record(row)
        raise KeyError(record_id)

    def labelled(self, label: str) -> Record | None:
        return next(map(self._record, self.database.rows(f"{_RECORDS} label = ?", [label])), None)

    def named(self, name: str) -> list[Record]:
        """All the records of this name, in any case or spacing."""
        rows = self.database.rows(f"{_RECORDS} key = ? AND key != '' ORDER BY id", [key(name)])
        return list(map(self._record, rows))

    def records(self, kind: Kind | str | None = None) -> Iterator[Record]:
        """Those of a kind, or all, in stored order."""
        if kind is None:
            return map(self._record, self.database.paged(f"{_RECORDS} true"))
        return map(self._record, self.database.paged(f"{_RECORDS} kind = ?", [self.kind_number(kind)]))

    def cells(self, record_id: int, relation: Relation, target: int | None = None) -> Sequence[Cell]:
        """With a `target`, only the links to that record."""
        where = (
            "record = ? AND relation = ?" if target is None else "+record = ? AND relation = ? AND target = ?"
        )
        given = [record_id, self.stretches[relation].number, *[target] * (target is not None)]
        sql = f"SELECT {', '.join(Cell._fields)} FROM facts WHERE {where} ORDER BY id"
        return list(map(Cell._make, self.database.rows(sql, given)))

    def has_more_than(self, count: int, record_id: int, relation: Relation) -> bool:
        sql = "SELECT 1 FROM facts WHERE record = ? AND relation = ? LIMIT 1 OFFSET ?"
        return bool(list(self.database.rows(sql, [record_id, self.stretches[relation].number, count])))

    def hops_of(self, record_id: int) -> set[Hop]:
        """The relations that a record fills, and backwards the links that reach it."""
        return set(self._hops(record_id))

    def column(self, relation: Relation) -> Iterator[tuple[str, str]]:
        """Every value of a relation, after its record's label."""
        ids = self.stretches[relation].ids
        sql = "SELECT id, (SELECT label FROM records WHERE id = record), text FROM facts WHERE id < ?"
        return (row[1:] for row in self.database.paged(sql, [ids.stop], after=ids.start - 1))

    def distinct(self, relation: Relation) -> list[str]:
        ids = self.stretches[relation].ids
        sql = "SELECT DISTINCT text FROM facts WHERE id >= ? AND id < ?"

        def found() -> bytes:
            return json.dumps([text for (text,) in self.database.rows(sql, [ids.start, ids.stop])]).encode()

        return list(json.loads(self.database.kept(f"distinct {ids.start}", found)))

    def holders(self, text: str) -> Sequence[Relation]:
        """The relations that have exactly this value, in any case or spacing."""
        return self._holding(text)

    def containing(self, words: str) -> Mapping[Relation | str, int]:
        """The relations of text, and the kinds by their records' names, that hold these words.

        Each is counted, up to `search.MOST_COUNTED`.
        """
        return self._containing(words)

    def values_containing(self, relation: Relation | str, words: str, limit: int) -> list[str]:
        """A relation's values, or a kind's names, the commonest first."""
        number = -self.kind_number(relation) if isinstance(relation, str) else self.stretches[relation].number
        return self.word_index.texts(number, words, limit)

    def reading(self) -> AbstractContextManager[object]:
        """Within it, the data stands still."""
        return nullcontext()

    def size(self, kind: str) -> int:
        return self.schema.kinds[kind].rows

    def present(self, relation: Relation) -> Sequence[str] | None:
        """The values that a relation has now, where the schema's samples may be out of date."""
        return None

    def shift(self, relation: Relation) -> int | None:
        return None if self.is_live else self.stretches[relation].shift

    def every_key(self, relation: Relation) -> list[str]:
        """The keys of a relation of text, if its samples are all of its values."""
        whole = relation.type == "text" and relation.distinct == len(relation.samples) and not self.is_live
        return sorted(set(keys(relation.samples))) if whole else []

    # SQLAlchemy is slow to import, and only a query needs it.

    def records_of(self, kind: Kind | str) -> "Subquery":
        """A new selectable of `id`, `name`, `label` and `key`, which is the name's."""
        from krpds.store import sql

        return sql.records_of(self.kind_number(kind))

    def relation_of(self, relation: Relation) -> "Subquery":
        """A new selectable of a `Cell`'s fields, `record`, the text's `key`, and `id` for their order."""
        from krpds.store import sql

        return sql.relation_of(self.stretches[relation].number, self.stretches[relation].ids)

    def has_key(self, columns: Any, texts: Sequence[str]) -> "ColumnElement[bool]":
        """Whether a name or a cell, of one of those selectables, is one of these in any case or spacing."""
        forms = [*map(key, texts)]
        test: ColumnElement[bool] = columns.key == forms[0] if len(forms) == 1 else columns.key.in_(forms)
        return test

    def holds_words(self, column: "ColumnElement[Any]", words: str) -> "ColumnElement[bool]":
        from krpds.store import sql

        return sql.holds_words(column, words)

    def execute(self, statement: "ClauseElement", seconds: float) -> list[Row]:
        """Raises `TooSlow` when the time is up."""
        from krpds.store import sql

        return self.database.rows_within(seconds, *sql.compiled(statement))

    def kind_number(self, kind: Kind | str) -> int:
        return self._kind_numbers[kind if isinstance(kind, str) else kind.name]

    def _record(self, row: Row) -> Record:
        return Record(row[0], self._kinds[row[1]], *row[2:])

    def _find_holders(self, text: str) -> tuple[Relation, ...]:
        record = self.labelled(text)
        form = key(record.name if record else text)
        return self._relations_with("key", form) if form else ()

    def _find_hops(self, record_id: int) -> tuple[Hop, ...]:
        reaching = (Hop(relation, inverse=True) for relation in self._relations_with("target", record_id))
        return (*map(Hop, self._relations_with("record", record_id)), *reaching)

    def _relations_with(self, column: str, value: object) -> tuple[Relation, ...]:
        """It leaps from one relation to the next in the index, however many facts each has."""
        leap = f"(SELECT min(relation) FROM facts WHERE {column} = ?1 AND relation > n)"
        found = f"WITH RECURSIVE found(n) AS (SELECT 0 UNION ALL SELECT {leap} FROM found WHERE n NOT NULL)"
        rows = self.database.rows(f"{found} SELECT n FROM found WHERE n > 0", [value])
        return tuple(self._relations[number] for (number,) in rows)

    def _find_containing(self, words: str) -> Mapping[Relation | str, int]:
        counts = self.word_index.counts(words)
        return MappingProxyType(
            {self._relations[n] if n > 0 else self._kinds[-n]: count for n, count in counts}
        )
