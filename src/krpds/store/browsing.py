"""Look through a store a page at a time: a kind as a table, one record, and the values that hold a text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from krpds.errors import KrpdsError
from krpds.store.records import Record, Store
from krpds.store.schema import Hop, Kind, Relation
from krpds.text.keys import key

_SECONDS = 10.0
_MOST_WORDS = 8
_CELL_VALUES = 11


@dataclass(frozen=True)
class Value:
    text: str  # as stored; of a record, its label
    is_record: bool
    source: str


@dataclass(frozen=True)
class TableRow:
    record: str  # its label
    source: str
    cells: list[list[Value]]  # for each of the kind's relations, its first values


@dataclass(frozen=True)
class TablePage:
    columns: list[str]
    rows: list[TableRow]
    total: int


@dataclass(frozen=True)
class Values:
    """Some of the `total` values of one record along `step`, which is spelt as in a query's path."""

    step: str
    relation: str
    from_kind: str | None  # of a link that is followed backwards
    values: list[Value]
    total: int


@dataclass(frozen=True)
class Match:
    """A record, and the value that matched unless its name did."""

    record: str
    kind: str
    relation: str | None = None
    text: str | None = None


def table_page(
    store: Store, kind: str, words: str, sort: str | None, descending: bool, offset: int, limit: int
) -> TablePage:
    """The records that hold each of `words` in their name or some cell. Empty cells sort last."""
    store.schema.follow(kind, ())
    relations = store.schema.kinds[kind].relations
    where, values = _holding(store, store.schema.kinds[kind], words)
    order = _order(store, kind, sort, descending)
    ((total,),) = store.database.rows_within(_SECONDS, f"SELECT count(*) FROM records WHERE {where}", values)
    sql = f"SELECT id, label, source FROM records WHERE {where} ORDER BY {order} LIMIT ? OFFSET ?"
    rows = [
        TableRow(label, source, [_values(store, number, Hop(r), 0, _CELL_VALUES) for r in relations])
        for number, label, source in store.database.rows_within(_SECONDS, sql, [*values, limit, offset])
    ]
    return TablePage([relation.name for relation in relations], rows, total)


def _holding(store: Store, kind: Kind, words: str) -> tuple[str, list[object]]:
    stretches = [store.stretches[relation].ids for relation in kind.relations] or [range(0)]
    own = f"id >= {stretches[0].start} AND id < {stretches[-1].stop}"
    where, values = [f"kind = {store.kind_number(kind)}"], list[object]()
    for word in words.split()[:_MOST_WORDS]:
        test, sought = _holds(word)
        where.append(f"(instr(key, ?) OR id IN (SELECT record FROM facts WHERE {own} AND {test}))")
        values += [sought, sought]
    return " AND ".join(where), values


def _holds(word: str) -> tuple[str, str]:
    """A sign such as `£` has no key, and is sought as it is."""
    return ("instr(facts.key, ?)", key(word)) if key(word) else ("instr(facts.text, ?)", word)


def _order(store: Store, kind: str, sort: str | None, descending: bool) -> str:
    """An empty `sort` is the record's name."""
    if sort is None:
        return "id"
    field = cell = "key"
    if sort:
        ((relation, inverse),) = store.schema.follow(kind, (sort,))
        if inverse:
            raise KrpdsError("a table is sorted by one of its own columns")
        field = relation.type if relation.type in ("number", "date") else "key"
        own = f"record = records.id AND relation = {store.stretches[relation].number}"
        cell = f"(SELECT facts.{field} FROM facts WHERE {own} ORDER BY facts.id)"
    terms = [f"CAST({cell} AS REAL)", cell] if field == "key" else [cell]  # "9" comes before "10"
    return "".join(f"{term} {'DESC' if descending else 'ASC'} NULLS LAST, " for term in terms) + "id"


def record_values(store: Store, record: Record, step: str | None, offset: int, limit: int) -> list[Values]:
    """A page of each relation that the record fills and each link that reaches it, or of `step` alone."""
    filled, found = store.hops_of(record.id), []
    for hop in store.schema.hops(record.kind):
        if hop in filled and step in (None, hop.step):
            ((total,),) = store.database.rows(
                f"SELECT count(*) FROM facts WHERE {_along(store, hop)}", [record.id]
            )
            values = _values(store, record.id, hop, offset, limit)
            origin = hop.relation.kind if hop.inverse else None
            found.append(Values(hop.step, hop.relation.name, origin, values, total))
    return found


def _along(store: Store, hop: Hop) -> str:
    end = "target" if hop.inverse else "record"
    return f"{end} = ? AND relation = {store.stretches[hop.relation].number}"


def _values(store: Store, record_id: int, hop: Hop, offset: int, limit: int) -> list[Value]:
    text = "(SELECT label FROM records WHERE id = record)" if hop.inverse else "text"
    sql = f"SELECT {text}, target, source FROM facts WHERE {_along(store, hop)} ORDER BY id LIMIT ? OFFSET ?"
    rows = store.database.rows(sql, [record_id, limit, offset])
    return [Value(text, target is not None, source) for text, target, source in rows]


def matches(store: Store, words: str, named: Sequence[str], most: int) -> list[Match]:
    """Records whose names hold `words`, then those with such a value, then the rest of `named`."""
    by_name = [Match(record.label, record.kind) for record in filter(None, map(store.labelled, named))]
    sought = key(words)
    found = {match.record: match for match in by_name if sought and sought in key(match.record)}
    for match in [*_by_value(store, words, most + len(found)), *by_name]:
        found.setdefault(match.record, match)
    return list(found.values())[:most]


def _by_value(store: Store, words: str, most: int) -> list[Match]:
    held = [_holds(word) for word in words.split()[:_MOST_WORDS]]
    if not held:
        return []
    relations: dict[int, Relation] = {s.number: relation for relation, s in store.stretches.items()}
    tests = " AND ".join(test for test, _ in held)
    first = f"SELECT min(id), record, relation, text FROM facts WHERE {tests} GROUP BY +record LIMIT ?"
    rows = store.database.rows_within(_SECONDS, first, [*(sought for _, sought in held), most])
    return [
        Match(store.record(record).label, relations[number].kind, relations[number].name, text)
        for _, record, number, text in rows
    ]


def kind_origins(store: Store, kind: str) -> list[str]:
    """How the sources of a kind's records begin: `inns.csv:`, or `book.xlsx:Staff:`."""
    sql = "SELECT DISTINCT rtrim(source, '#0123456789') FROM records WHERE kind = ? LIMIT 100"
    number, database = store.kind_number(kind), store.database
    found = database.kept(f"origins {number}", lambda: json.dumps(database.rows(sql, [number])).encode())
    return [origin for (origin,) in json.loads(found) if origin]
