"""Look through a live database a page at a time. The functions are those of `store.browsing`."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import and_, false, func, or_, select

from krpds.errors import KrpdsError
from krpds.store.browsing import Match, TablePage, TableRow, Value, Values
from krpds.store.live.matching import may_hold
from krpds.store.live.rows import Rows
from krpds.store.live.server import SECONDS, Sql
from krpds.store.live.store import LiveStore
from krpds.store.records import Record
from krpds.store.schema import Hop, Relation
from krpds.text.keys import key

_MOST_WORDS = 8
_CELL_VALUES = 11


def table_page(
    store: LiveStore, kind: str, words: str, sort: str | None, descending: bool, offset: int, limit: int
) -> TablePage:
    store.schema.follow(kind, ())
    relations, records = store.schema.kinds[kind].relations, store.records_of(kind)
    ids = select(records.c.id).where(*(records.c.id.in_(found) for found in _holding(store, kind, words)))
    ((total,),) = store.execute(select(func.count()).select_from(ids.subquery()), SECONDS)
    order: list[Sql] = [records.c.key] if sort == "" else []
    if sort:
        ((relation, inverse),) = store.schema.follow(kind, (sort,))
        if inverse:
            raise KrpdsError("a table is sorted by one of its own columns")
        ranks = _ranks(store, relation)
        ids, order = ids.outerjoin(ranks, ranks.c.record == records.c.id), [ranks.c.rank]
    order = [(term.desc() if descending else term.asc()).nulls_last() for term in order]
    page = store.execute(ids.order_by(*order, records.c.id).offset(offset).limit(limit), SECONDS)
    rows = [
        TableRow(record.label, record.source, [_own(store, record, r)[:_CELL_VALUES] for r in relations])
        for record in (store.record(number) for (number,) in page)
    ]
    return TablePage([relation.name for relation in relations], rows, total)


def _ranks(store: LiveStore, relation: Relation) -> Any:
    facts = store.relation_of(relation)
    rank, joined = facts.c[relation.type if relation.type in ("number", "date") else "key"], facts.select()
    if relation.type == "link":
        ends = store.records_of(relation.targets[0]).alias()
        rank, joined = ends.c.key, joined.join(ends, ends.c.id == facts.c.target)
    ranked = joined.with_only_columns(facts.c.record, func.min(rank).label("rank"))
    return ranked.group_by(facts.c.record).subquery()


def _holding(store: LiveStore, kind: str, words: str) -> list[Any]:
    """For each word, the ids of the records that hold it in their name, a cell, or a linked name."""
    found = []
    for word in words.split()[:_MOST_WORDS]:
        rows, name = store.selects.named_rows(store.layout.naming(kind))
        tests = [_holds(store, text, word) for text in (name, *_texts(store, rows, kind))]
        for relation in (r for r in store.schema.kinds[kind].relations if r.type == "link"):
            facts, ends = store.relation_of(relation).c, store.records_of(relation.targets[0]).c
            named = select(ends.id).where(_holds(store, ends.name, word)).correlate(None)
            tests.append(rows.id.in_(select(facts.record).where(facts.target.in_(named)).correlate(None)))
        found.append(select(rows.id).select_from(rows.joined).where(or_(*tests)))
    return found


def _texts(store: LiveStore, rows: Rows, kind: str) -> list[Sql]:
    own = (store.layout.values[relation] for relation in store.schema.kinds[kind].relations)
    return [rows.text(values.field) for values in own if not values.link]


def _holds(store: LiveStore, text: Sql, word: str) -> Sql:
    """A sign such as `£` has no key, and is sought as it is."""
    if key(word):
        return may_hold(store.server, text, word)
    return func.strpos(text, word) > 0 if word.isprintable() else false()


def _own(store: LiveStore, record: Record, relation: Relation) -> list[Value]:
    return [
        Value(cell.text, cell.target is not None, cell.source) for cell in store.cells(record.id, relation)
    ]


def record_values(
    store: LiveStore, record: Record, step: str | None, offset: int, limit: int
) -> list[Values]:
    hops = (hop for hop in store.schema.hops(record.kind) if step in (None, hop.step))
    return [found for hop in hops if (found := _along(store, record, hop, offset, limit)).total]


def _along(store: LiveStore, record: Record, hop: Hop, offset: int, limit: int) -> Values:
    relation = hop.relation
    if not hop.inverse:
        values = _own(store, record, relation)
        return Values(hop.step, relation.name, None, values[offset : offset + limit], len(values))
    facts = store.relation_of(relation).c
    reaching = facts.target.in_([record.id])
    ((total,),) = store.execute(select(func.count()).where(reaching), SECONDS)
    heads = select(facts.record, facts.source).where(reaching).order_by(facts.record)
    page = store.execute(heads.offset(offset).limit(limit), SECONDS) if total else []
    values = [Value(store.record(number).label, True, source) for number, source in page]
    return Values(hop.step, relation.name, relation.kind, values, total)


def matches(store: LiveStore, words: str, named: Sequence[str], most: int) -> list[Match]:
    by_name = [Match(record.label, record.kind) for record in filter(None, map(store.labelled, named))]
    found = {match.record: match for match in by_name if key(words) and key(words) in key(match.record)}
    sought = words.split()[:_MOST_WORDS]
    for kind in store.schema.kinds.values() if sought else ():
        rows, name = store.selects.named_rows(store.layout.naming(kind.name))
        texts = (name, *_texts(store, rows, kind.name))
        holding = or_(*(and_(*(_holds(store, text, word) for word in sought)) for text in texts))
        ids = select(rows.id).select_from(rows.joined).where(holding).order_by(rows.id).limit(most)
        for record in (
            store.record(n) for (n,) in (store.execute(ids, SECONDS) if len(found) < most else ())
        ):
            cells = (
                (r.name, c.text) for r in kind.relations if not r.targets for c in store.cells(record.id, r)
            )
            for relation, text in ((None, record.name), *cells):
                if all(key(word) in key(text) if key(word) else word in text for word in sought):
                    found.setdefault(
                        record.label, Match(record.label, kind.name, relation, relation and text)
                    )
    for match in by_name:
        found.setdefault(match.record, match)
    return list(found.values())[:most]


def kind_origins(store: LiveStore, kind: str) -> list[str]:
    return [f"{store.layout.naming(kind).source.origin}:"]
