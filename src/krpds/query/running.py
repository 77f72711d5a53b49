"""Run a query on a store."""

import sqlite3
import time
from collections.abc import Sequence
from datetime import date
from typing import Any

from sqlalchemy import ClauseElement, Select, func, select

from krpds.errors import KrpdsError
from krpds.query.columns import columns_of, shape_of, tidy
from krpds.query.compiler import Compiler, Doubt, Operands
from krpds.query.compiler_links import aggregated, check_figure, edge_of, reached_from, records_of
from krpds.query.compiler_rows import Groups, Listing, computed, matching, one_records_values, record_listing
from krpds.query.compiler_values import Scalar, number_test
from krpds.query.result import MAX_ROWS, Column, Entry, Result, Row
from krpds.query.trails import ends_in_records
from krpds.query.tree import Query, conditions
from krpds.query.walking import SECONDS, Reached, Walker
from krpds.store.database import TooSlow
from krpds.store.records import Store

_FEW = 20  # records, whose ids are quicker to bind than their conditions are to compile again
_TOO_DEEP = ("parser stack overflow", "Expression tree is too large", "Recursion limit")
_MOST_HOLDERS = 4  # of the least or the most


def run(query: Query, store: Store, today: date, seconds: float = SECONDS) -> Result:
    """An invalid query, or one that takes longer than `seconds`, raises a one-line `KrpdsError`."""
    with store.reading():
        return _Runner(store, today, seconds).run(query)


class _Runner:
    def __init__(self, store: Store, today: date, seconds: float) -> None:
        self._store, self._seconds = store, seconds * store.slowness
        self._deadline = time.monotonic() + self._seconds
        self._compiler = Compiler(store, today, self._execute, self._operands)
        self._walker = Walker(store)
        self._inner: dict[Query, Result] = {}

    def run(self, query: Query) -> Result:
        matched = matching(self._compiler, query)
        columns, shape = columns_of(query, self._store.schema), shape_of(query)
        if shape == "figures":
            result = self._figures(query, columns, matched)
        elif shape == "distinct":
            result = self._distinct(query, columns, matched)
        else:
            result = self._listed(query, columns, matched, grouped=shape == "groups")
        if any(condition.op == "open" for condition in conditions(query.where)):
            possible = matching(self._compiler, query, Doubt(met=True))
            result.unreadable = self._count(possible) - result.matched
        if query.test:
            self._judge(query, result, matched)
        elif query.test is not None:
            found = result.matched if shape == "figures" else result.total
            result.verdict = None if result.unreadable and not found else found > 0
        result.inner = self._inner
        return result

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TooSlow(f"the query took more than {self._seconds:g} seconds")
        return left / self._store.slowness

    def _execute(self, statement: ClauseElement) -> Sequence[Any]:
        try:
            return self._store.execute(statement, self._time_left())
        except sqlite3.OperationalError as error:
            if not str(error).startswith(_TOO_DEEP):
                raise
            raise KrpdsError("the query follows too many links, one inside another") from None

    def _count(self, rows: Select[Any]) -> int:
        return int(self._execute(select(func.count()).select_from(rows.subquery()))[0][0])

    def _met(self, query: Query, matched: Select[Any]) -> int:
        alone = self._compiler.by_facts_alone(query)
        return self._count(alone[0].origins(alone[1]) if alone else matched)

    def _ordered(self, query: Query, listing: Listing) -> tuple[Select[Any], int | None]:
        """The rows in order; and the limit, unless it is now a condition that keeps the ties."""
        rows, record, place, rank = listing
        if rank is None or query.order is None:
            return rows.order_by(record, place) if rank is None else rows.order_by(rank), query.limit
        descending = query.order.descending
        ranked = rank.desc() if descending else rank
        if query.limit:
            nth = rows.add_columns(rank.label("rank")).order_by(ranked).limit(1).offset(query.limit - 1)
            for *_, last in self._execute(nth):
                rows = rows.where(rank >= last if descending else rank <= last)
        return rows.order_by(ranked, record, place), None

    def _kept(self, query: Query, matched: Select[Any]) -> Select[Any]:
        """The ids of the records that an order and a limit leave."""
        if not (query.order or query.limit):
            return matched
        rows, limit = self._ordered(query, record_listing(self._compiler, query, matched))
        kept = (rows.limit(limit) if limit else rows.order_by(None)).subquery()
        return select(kept.c.id).correlate(None)

    def _listed(
        self, query: Query, columns: tuple[Column, ...], matched: Select[Any], grouped: bool
    ) -> Result:
        met, own = None, None
        if grouped or query.order:
            met = self._met(query, matched) if query.where else self._store.size(query.kind)
        if grouped and met == 1 and not self._store.is_live:
            own = one_records_values(self._compiler, query, self._execute(matched)[0][0])
        groups = Groups(self._compiler, query, matched) if grouped and not own else None
        listing = own or (groups.listing() if groups else record_listing(self._compiler, query, matched))
        rows, limit = self._ordered(query, listing)
        wanted = MAX_ROWS if limit is None else max(0, min(MAX_ROWS, limit - query.offset))
        page = self._execute(rows.limit(wanted).offset(query.offset))
        if len(page) < wanted and (page or not query.offset):
            whole = query.offset + len(page)
        else:
            whole = self._count(rows.order_by(None))
        met, lacking = whole if met is None else met, int(bool(own) and not whole)
        if groups and (placed := groups.placed()) is not None:
            lacking = met - (placed if isinstance(placed, int) else self._count(placed))
        elif query.order and not grouped:
            lacking = met - (self._count(listing.rows) if query.limit else whole)
        total = min(whole, limit or whole)

        def fetch(place: int) -> Row:
            for column in columns if not place else ():
                if column.trail and not column.aggregate:
                    self._walker.prepare([found[0] for found in page], column.trail[0])
            return self._row(query, columns, page[place], grouped)

        return Result(query, columns, total, len(page), fetch, self._walker, met, lacking)

    def _row(self, query: Query, columns: Sequence[Column], found: Sequence[Any], grouped: bool) -> Row:
        record = self._store.record(found[0])
        figures = dict(zip(computed(query), found[2:], strict=False))
        shared = columns[0].trail if grouped else ()
        if query.per:
            periods = (Entry(figure=tidy(figures[c.figure], c) if c.aggregate else found[1]) for c in columns)
            return Row(None, tuple(periods))
        starts = self._walker.only(record, shared, found[1]) if shared else [Reached.itself(record)]
        entries = tuple(
            Entry(figure=tidy(figures[column.figure], column))
            if column.aggregate
            else Entry(self._walker.onward(starts, column.trail[len(shared) :]))
            for column in columns
        )
        return Row(None if shared else record, entries)

    def _distinct(self, query: Query, columns: tuple[Column, ...], matched: Select[Any]) -> Result:
        """Several paths together. A row's cells may be lists, so they are compared as they are fetched."""
        ordered, _ = self._ordered(
            query.model_copy(update={"limit": None}), record_listing(self._compiler, query, matched)
        )
        seen: dict[object, Row] = {}
        for found in self._execute(ordered):
            self._time_left()
            entries = self._row(query, columns, found, grouped=False).entries
            identity = tuple(frozenset(value.identity for value in entry.values) for entry in entries)
            if any(identity):
                seen.setdefault(identity, Row(None, entries))
        rows = list(seen.values())[: query.limit]
        page = rows[query.offset : query.offset + MAX_ROWS]
        return Result(
            query, columns, len(rows), len(page), page.__getitem__, self._walker, self._count(matched)
        )

    def _figures(self, query: Query, columns: tuple[Column, ...], matched: Select[Any]) -> Result:
        met, kept = self._met(query, matched), self._kept(query, matched)
        size = met if kept is matched else self._count(kept)
        of_all = kept is matched and not query.where
        row = Row(None, tuple(self._figure(column, kept, size, of_all) for column in columns))
        return Result(query, columns, 1, 0 if query.offset else 1, lambda _: row, self._walker, met)

    def _figure(self, column: Column, records: Select[Any], size: int, of_all: bool) -> Entry:
        trail, function = column.trail, column.aggregate or "count"
        check_figure(trail, function)
        if not trail:
            return Entry(figure=size)
        owners, edge = reached_from(self._store, trail[:-1], records), edge_of(self._store, trail[-1])
        own = of_all and not (trail[1:] or edge.way.inverse)  # then all the relation's facts count
        held = [*[edge.origin.in_(owners)] * (not own), edge.identity.is_not(None)]
        holding = func.count(edge.origin.distinct()) if edge.way.to_many else func.count()
        statement = select(aggregated(edge, function), holding).where(*held)
        ((figure, filled),) = self._execute(statement)
        lacking = 0 if edge.way.inverse else (self._count(owners.distinct()) if trail[1:] else size) - filled
        holders: list[Reached] = []
        if function in ("least", "most") and figure is not None:
            equal = edge.value == figure if isinstance(figure, str) else number_test(edge.value, "=", figure)
            first = edge.origins(*held, equal).distinct().order_by(edge.origin).limit(_MOST_HOLDERS)
            for (owner,) in self._execute(first):
                values = self._walker.along(self._store.record(owner), trail[-1:])
                holders += [value for value in values if value.identity == figure][:1]
        return Entry(holders, tidy(figure, column), lacking)

    def _judge(self, query: Query, result: Result, matched: Select[Any]) -> None:
        """Yes if every record surely passes; no if one surely fails."""
        records = records_of(self._store, [query.kind])
        few = result.size == result.total <= _FEW
        kept = [record.id for record in result.records] if few else self._kept(query, matched)

        own = all(len(condition.path) == 1 for condition in conditions(query.test or ()))
        compiler = self._compiler.within(kept) if own else self._compiler

        def passing(doubt: Doubt) -> int:
            test = compiler.all_of(query.test or (), [query.kind], records.c.id, doubt)
            return self._count(select(records.c.id).where(records.c.id.in_(kept), test))

        result.passed = passing(Doubt(met=False, if_empty=True))
        if result.total and result.passed == result.total:
            result.verdict = True
        elif result.total and passing(Doubt(met=True, if_empty=True)) < result.total:
            result.verdict = False

    def _operands(self, query: Query) -> Operands:
        if query not in self._inner:
            self._inner[query] = self.run(query)
        result = self._inner[query]
        places = [place for place, column in enumerate(result.columns) if column.selected]
        if places[1:] or query.test is not None:
            raise KrpdsError("a query that stands as a value must select one thing, and have no `test`")
        column = result.columns[places[0]]
        of_records = ends_in_records(column.trail) and not column.aggregate
        if result.total - query.offset > MAX_ROWS:
            if not of_records or query.offset or query.group is not None or (query.distinct and query.limit):
                raise KrpdsError(f"a query that stands as a value may give {MAX_ROWS:,} values at most")
            kept = self._kept(query, matching(self._compiler, query))
            return Operands(records=reached_from(self._store, column.trail, kept))
        entries = [row.entries[places[0]] for row in result.rows]
        stored = [] if column.aggregate else [value for entry in entries for value in entry.values]
        if of_records:
            return Operands(records=sorted({value.record.id for value in stored if value.record}))
        typed = bool(column.trail) and column.trail[-1].type in ("number", "date", "yes-no")
        values: list[Scalar | None] = [entry.figure for entry in entries]
        values += [value.date or value.number if typed else value.text for value in stored]
        unit = "" if column.aggregate == "count" else column.trail[-1].relation.unit
        return Operands([value for value in dict.fromkeys(values) if value is not None], unit)
