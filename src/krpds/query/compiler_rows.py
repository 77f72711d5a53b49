"""SQL for a query's rows: one for each record, or one for each group."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, FromClause, Select, Subquery, func, literal_column, select

from krpds.errors import KrpdsError
from krpds.query.compiler import Compiler, Doubt
from krpds.query.compiler_links import (
    Column,
    Edge,
    aggregated,
    check_figure,
    crossed,
    edge_of,
    figure_by_part,
    rank_by_part,
    records_of,
)
from krpds.query.trails import Trail, kinds_at_end
from krpds.query.tree import Condition, Figure, Order, Query

_PERIODS = {"year": 4, "month": 7}  # characters of an ISO date


class Listing(NamedTuple):
    """A statement that is not yet ordered or cut. Each row has a record's id, a part, and then the figures.

    A group's record is its first member, and its part is the value that the members share.
    """

    rows: Select[Any]
    record: Column  # or what is in the same order
    place: Column  # in stored order, among the groups of one first member
    rank: Column | None


def matching(compiler: Compiler, query: Query, doubt: Doubt | None = None) -> Select[Any]:
    """The ids of the records that meet `where`."""
    compiler.store.schema.follow(query.kind, ())
    records = records_of(compiler.store, [query.kind])
    test = compiler.all_of(query.where, [query.kind], records.c.id, doubt or Doubt())
    return select(records.c.id).where(test).correlate(None)


def computed(query: Query) -> list[Figure]:
    """The figures that a row has: those selected, then those that are only ranked or compared."""
    others: list[Order | Condition] = [*([query.order] if query.order else []), *query.having]
    used = [Figure(aggregate=other.aggregate, path=other.path) for other in others if other.aggregate]
    return list(dict.fromkeys([*query.figures, *used]))


def record_listing(compiler: Compiler, query: Query, matched: Select[Any]) -> Listing:
    record, order, kinds = matched.selected_columns[0], query.order, [query.kind]
    if order is None:
        if not (alone := compiler.by_facts_alone(query)):
            return Listing(matched, record, record, None)
        edge, test = alone
        first = edge.table.c.id if compiler.store.stretches[edge.way.relation].in_order else edge.origin
        return Listing(select(edge.origin.label("id")).where(test).correlate(None), first, first, None)
    trail = compiler.trail(kinds, order.path)
    if not order.aggregate and len(trail) == 1 and not trail[0].to_many and trail[0].type != "link":
        edge = edge_of(compiler.store, trail[0])
        if query.where:
            ranked = matched.join(edge.table, edge.origin == record)
        else:
            ranked, record = select(edge.origin.label("id")).correlate(None), edge.origin
        return Listing(ranked.where(edge.value.is_not(None)), record, record, edge.value)
    if order.aggregate and not trail:
        raise KrpdsError("ranking records by a figure needs a path, or a `group`")
    members = matched.add_columns(record.label("part")).subquery()
    compiler.check_fan_out(members, trail)
    ranks = _ranks(compiler, members, trail, kinds, order)
    rank = func.coalesce(ranks.c.figure, 0) if order.aggregate == "count" else ranks.c.figure
    rows = matched.outerjoin(ranks, ranks.c.part == record).where(rank.is_not(None))
    return Listing(rows.add_columns(record.label("part"), rank.label("figure")), record, record, rank)


def one_records_values(compiler: Compiler, query: Query, record: int) -> Listing | None:
    """The groups of a single record are its own facts, if none repeats. A hub's need not all be read."""
    store = compiler.store
    if computed(query) or query.order or query.having or query.per:
        return None
    trail = compiler.trail([query.kind], query.paths[0] if query.group is None else query.group)
    if len(trail) != 1 or trail[0].inverse or trail[0].type not in ("link", "text"):
        return None
    edge = edge_of(store, trail[0])
    rows = select(edge.origin.label("first"), edge.identity.label("part")).where(edge.origin == record)
    first = edge.table.c.id
    return Listing(rows, first, first, None) if store.stretches[edge.way.relation].each_once else None


def _ranks(
    compiler: Compiler, members: Subquery, trail: Trail, kinds: Sequence[str], order: Order
) -> Subquery:
    if order.aggregate is None:
        return rank_by_part(compiler.store, members, trail, kinds, order.descending)
    check_figure(trail, order.aggregate)
    return figure_by_part(compiler.store, members, trail, order.aggregate)


class Groups:
    """The groups of a query: by `group`, or by all that it selects if that is to be `distinct`."""

    def __init__(self, compiler: Compiler, query: Query, matched: Select[Any]) -> None:
        self._compiler, self._query, self._kinds = compiler, query, [query.kind]
        self._path = query.paths[0] if query.group is None else query.group
        self._trail = compiler.trail(self._kinds, self._path)
        self._to_many = any(way.to_many for way in self._trail)
        self._members, self._ends = self._paired(matched)
        self._own = {figure: edge for figure in computed(query) if (edge := self._own_column(figure))}
        self._groups = self._gathered()
        self._joined: FromClause = self._groups

    def _own_column(self, figure: Figure) -> Edge | None:
        """A column in which every member has one cell is read in the pass that makes the groups."""
        members, trail, _ = self._from(figure.path, itself=False)
        check_figure(trail, figure.aggregate)
        if members is not self._members or len(trail) != 1:
            return None
        edge = edge_of(self._compiler.store, trail[0])
        return None if edge.shift is None else edge

    def _gathered(self) -> Subquery:
        members = self._members
        place = func.min(members.c.place) if self._to_many else literal_column("0")
        figures = [
            aggregated(edge, figure.aggregate).label(f"own_{number}")
            for number, (figure, edge) in enumerate(self._own.items())
        ]
        groups = select(
            members.c.part,
            func.min(members.c.id).label("first"),
            place.label("place"),
            func.count().label("size"),
            *figures,
        ).select_from(members)
        for edge in {edge.way: edge for edge in self._own.values()}.values():
            groups = groups.join(edge.table, edge.table.c.id == members.c.id + edge.shift)
        return groups.group_by(members.c.part).subquery()

    def placed(self) -> Select[Any] | int | None:
        """The records that are in any group, or their number where the schema has it. None if all are."""
        if not self._trail:
            return None
        (way, *rest), members = self._trail, select(self._members.c.id)
        if not (rest or way.inverse or self._query.where or self._compiler.store.is_live) and way.type in (
            "text",
            "link",
        ):
            return way.relation.filled
        return members.distinct() if self._to_many else members

    def listing(self) -> Listing:
        query, groups = self._query, self._groups
        figures = {(figure.aggregate, figure.path): self._figure(figure) for figure in computed(query)}
        tests = []
        for condition in query.having:
            if condition.aggregate is None:
                raise KrpdsError("a condition in `having` needs an `aggregate`")
            trail = self._compiler.trail(self._kinds, condition.path)
            figure = figures[condition.aggregate, condition.path]
            tests.append(self._compiler.figure_test(figure, condition, trail))
        rank: ColumnElement[Any] | None = groups.c.part if query.per else None
        if order := query.order:
            rank = figures[order.aggregate, order.path] if order.aggregate else self._rank(order)
            tests.append(rank.is_not(None))
        labelled = [figure.label(f"figure_{place}") for place, figure in enumerate(figures.values())]
        rows = select(groups.c.first, groups.c.part, *labelled).select_from(self._joined).where(*tests)
        return Listing(rows, groups.c.first, groups.c.place, rank)

    def _paired(self, matched: Select[Any]) -> tuple[Subquery, Subquery]:
        """Each group's members; and, where it is a link's, the record that it stands for."""
        store, record = self._compiler.store, matched.selected_columns[0]
        records = matched.add_columns(record.label("part")).subquery()
        if not self._trail:
            return records, records
        self._compiler.check_fan_out(records, self._trail)
        owners, edge = crossed(store, records, self._trail[:-1]), edge_of(store, self._trail[-1])
        part = edge.identity
        placed: ColumnElement[bool] = part.is_not(None)
        if per := self._query.per:
            if edge.way.type != "date":
                raise KrpdsError(
                    f"{edge.way.relation.name!r} holds no dates, so it cannot be grouped per {per}"
                )
            part = func.substr(edge.value, 1, _PERIODS[per])
            placed = (func.length(edge.value) >= _PERIODS[per]) & ~edge.value.startswith("--")
        columns = part.label("part"), edge.end.label("target"), edge.table.c.id
        if self._query.where or self._trail[1:] or edge.way.inverse:
            joined = select(*columns, owners.c.part.label("member"))
            joined = joined.join_from(owners, edge.table, edge.origin == owners.c.id)
        else:
            member = edge.origin if edge.shift is None else edge.table.c.id - edge.shift
            joined = select(*columns, member.label("member"))
            if known := store.every_key(edge.way.relation):  # the index then gives the groups, unsorted
                placed = part.in_(known)
        pairs = joined.where(placed).subquery().c
        members = select(pairs.part, pairs.member.label("id"))
        ends = select(pairs.part, pairs.target.label("id")).distinct().subquery()
        if not self._to_many:  # no pair comes twice, and no two groups have the same first member
            return members.subquery(), ends
        place = func.row_number().over(order_by=(pairs.member, func.min(pairs.id), pairs.part))
        return members.add_columns(place.label("place")).group_by(pairs.part, pairs.member).subquery(), ends

    def _from(self, path: tuple[str, ...], itself: bool) -> tuple[Subquery, Trail, Sequence[str]]:
        """A path through the group's link starts from the group's own record, and not from its members."""
        trail, size = self._compiler.trail(self._kinds, path), len(self._path)
        linked = bool(self._trail) and self._trail[-1].type == "link"
        if linked and trail[:size] == self._trail and (itself or len(trail) > size):
            return self._ends, trail[size:], kinds_at_end(self._trail, self._kinds)
        return self._members, trail, self._kinds

    def _figure(self, figure: Figure) -> Column:
        if figure in self._own:
            return self._groups.c[f"own_{list(self._own).index(figure)}"]
        members, trail, _ = self._from(figure.path, itself=False)
        if not trail:
            return self._groups.c.size
        self._check_fan_out(members, trail)
        column = self._join(figure_by_part(self._compiler.store, members, trail, figure.aggregate))
        return func.coalesce(column, 0) if figure.aggregate == "count" else column

    def _rank(self, order: Order) -> Column:
        members, trail, kinds = self._from(order.path or self._path, itself=True)
        if trail and trail == self._trail and trail[-1].type != "link":
            return self._groups.c.part
        self._check_fan_out(members, trail)
        return self._join(rank_by_part(self._compiler.store, members, trail, kinds, order.descending))

    def _check_fan_out(self, members: Subquery, trail: Trail) -> None:
        shared = members is self._members and self._to_many
        self._compiler.check_fan_out(members, trail, shared)

    def _join(self, figures: Subquery) -> Column:
        self._joined = self._joined.outerjoin(figures, figures.c.part == self._groups.c.part)
        return figures.c.figure
