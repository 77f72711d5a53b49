"""SQL that follows a trail: to the records that lead somewhere, and to a figure over where they lead.

A link is always crossed as a set (`IN`, or a join made distinct), so that it never multiplies a sum.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, FromClause, Numeric, Select, String, Subquery, cast, func, select
from sqlalchemy import union_all as sql_union

from krpds.errors import KrpdsError
from krpds.query.trails import Trail, Way
from krpds.query.tree import Function
from krpds.store.live.ids import Id
from krpds.store.records import Store
from krpds.store.schema import Kind, Relation

Column = ColumnElement[Any]
Test = ColumnElement[bool]

_SQL_FUNCTIONS: dict[str, Any] = {"sum": func.sum, "average": func.avg, "least": func.min, "most": func.max}
_TABLES: WeakKeyDictionary[Kind | Relation, FromClause] = WeakKeyDictionary()
_PLACES = 9  # sums are rounded to so many decimals, so that equal ones tie


class Edge(NamedTuple):
    """A way as a table, from `origin` to a value or to the record `end`."""

    way: Way
    table: FromClause
    origin: Column
    end: Column
    shift: int | None = None  # from a record's id to its fact's, where every record has exactly one

    @property
    def value(self) -> Column:
        """What is compared and ranked. It is NULL where a cell could not be read as its column's type."""
        if self.way.type in ("number", "yes-no"):
            return self.table.c.number
        return self.table.c.date if self.way.type == "date" else self.table.c.key

    @property
    def identity(self) -> Column:
        """What tells values apart: records by their ids, and not by names that they may share."""
        if self.way.type != "link":
            return self.value
        if isinstance(self.end.type, Id):
            return self.end.type.identity(self.end, self.table.c.key)
        return func.coalesce("#" + cast(self.end, String), self.table.c.key)

    def origins(self, *tests: Test) -> Select[Any]:
        return select(self.origin).where(*tests).correlate(None)


def _united(tables: Sequence[FromClause]) -> FromClause:
    return sql_union(*map(select, tables)).subquery() if tables[1:] else tables[0]


def _table(store: Store, part: Kind | Relation) -> FromClause:
    """Made once. No statement here has one table twice in a `FROM`, and none is correlated."""
    tables = {} if store.is_live else _TABLES  # a live store keeps its own, for a transaction
    if part not in tables:
        tables[part] = store.records_of(part.name) if isinstance(part, Kind) else store.relation_of(part)
    return tables[part]


def records_of(store: Store, kinds: Sequence[str]) -> FromClause:
    return _united([_table(store, store.schema.kinds[kind]) for kind in kinds])


def edge_of(store: Store, way: Way) -> Edge:
    table = _united([_table(store, hop.relation) for hop in way.hops])
    if not way.inverse:
        shift = None if way.hops[1:] else store.shift(way.relation)
        return Edge(way, table, table.c.record, table.c.target, shift)
    return Edge(way, table, table.c.target, table.c.record)


def present(edge: Edge) -> list[Test]:
    """A link to a name that no record has leads nowhere, and its NULL would spoil `NOT IN`."""
    return [edge.origin.is_not(None)] if edge.way.inverse else []


def leading_to(store: Store, trail: Trail, ends: Select[Any]) -> Select[Any]:
    """The records from which a trail of links leads to one of `ends`."""
    for way in reversed(trail):
        edge = edge_of(store, way)
        ends = edge.origins(edge.end.in_(ends), *present(edge))
    return ends


def reached_from(store: Store, trail: Trail, origins: Select[Any]) -> Select[Any]:
    """The records to which a trail of links leads from `origins`, some of them more than once."""
    for way in trail:
        edge = edge_of(store, way)
        origins = select(edge.end).where(edge.origin.in_(origins), edge.end.is_not(None)).correlate(None)
    return origins


def crossed(store: Store, members: Subquery, trail: Trail) -> Subquery:
    """`members` pairs each `part` with records, by `id`. These are its records at the end of some links."""
    for way in trail:
        edge = edge_of(store, way)
        pairs = select(members.c.part, edge.end.label("id")).join_from(
            members, edge.table, edge.origin == members.c.id
        )
        members = pairs.where(edge.end.is_not(None)).distinct().subquery()
    return members


def aggregated(edge: Edge, function: Function) -> Column:
    if function == "count":
        return func.count(edge.identity.distinct())
    figure: Column = _SQL_FUNCTIONS[function](edge.value)
    return func.round(cast(figure, Numeric(asdecimal=False)), _PLACES) if function == "sum" else figure


def check_figure(trail: Trail, function: Function) -> None:
    types = ("number", "yes-no", "date") if function in ("least", "most") else ("number", "yes-no")
    if function != "count" and not trail:
        raise KrpdsError(f"{function!r} needs a path to numbers")
    if function != "count" and trail[-1].type not in types:
        way = trail[-1]
        raise KrpdsError(
            f"{way.relation.name!r} is of type {way.type}, so {function!r} cannot be taken of it"
        )


def figure_by_part(store: Store, members: Subquery, trail: Trail, function: Function) -> Subquery:
    """The `figure` of each `part` that has any value at the trail's end."""
    if not trail:
        return select(members.c.part, func.count().label("figure")).group_by(members.c.part).subquery()
    owners, edge = crossed(store, members, trail[:-1]), edge_of(store, trail[-1])
    figures = select(owners.c.part, aggregated(edge, function).label("figure"))
    return (
        figures.join_from(owners, edge.table, edge.origin == owners.c.id).group_by(owners.c.part).subquery()
    )


def rank_by_part(store: Store, members: Subquery, trail: Trail, kinds: Sequence[str], last: bool) -> Subquery:
    """As `figure`, the first or `last` value of each `part`. Records are ranked by their names."""
    function: Function = "most" if last else "least"
    if trail and trail[-1].type != "link":
        return figure_by_part(store, members, trail, function)
    ends, records = crossed(store, members, trail), records_of(store, trail[-1].targets if trail else kinds)
    ranks = select(ends.c.part, _SQL_FUNCTIONS[function](records.c.key).label("figure"))
    return ranks.join_from(ends, records, records.c.id == ends.c.id).group_by(ends.c.part).subquery()
