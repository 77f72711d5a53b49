"""The tables of an SQL query as a tree of records, in which a column is reached by a path."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from krpds.query.tree import MAX_HOPS
from krpds.research.corpora.sql.catalogue import Catalogue
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.store.schema import Hop, Kind, Relation

Route = tuple[Hop, ...]


@dataclass(eq=False)
class Node:
    """A record that the query ranges over."""

    kind: Kind
    ways: list[tuple[Hop, "Node"]] = field(default_factory=list)
    absent: bool = False  # under NOT IN or EXCEPT
    merged: "Node | None" = None

    @property
    def last(self) -> "Node":
        return self if self.merged is None else self.merged.last

    def attach(self, relation: Relation, target: "Node") -> None:
        self.ways.append((Hop(relation), target))
        target.ways.append((Hop(relation, inverse=True), self))

    def absorb(self, other: "Node") -> None:
        """Make the two one record, and so too whatever both lead to by the same single link."""
        if other is self:
            return
        other.merged = self
        for hop, target in other.ways:
            twin = next((node for way, node in self.last.ways if way == hop and not hop.to_many), None)
            if twin is None:
                self.last.ways.append((hop, target))
            else:
                twin.last.absorb(target.last)

    def routes(self) -> dict["Node", Route]:
        """The way to every node, the nearest first."""
        routes: dict[Node, Route] = {self.last: ()}
        queue = [self.last]
        for node in queue:
            for hop, target in node.ways:
                if target.last not in routes:
                    routes[target.last] = (*routes[node], hop)
                    queue.append(target.last)
        return routes


class Column(NamedTuple):
    node: Node
    relation: Relation | None = None  # none for the record itself

    @property
    def last(self) -> "Column":
        return Column(self.node.last, self.relation)

    def route(self, root: Node) -> Route:
        way = root.routes().get(self.node.last)
        if way is None:
            raise Unusable("tables that no link joins")
        route = way if self.relation is None else (*way, Hop(self.relation))
        if len(route) > MAX_HOPS:
            raise Unusable("a long path")
        return route


class Scope:
    """The tables of one SELECT."""

    def __init__(self, select: exp.Select, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.nodes: list[Node] = []
        self._columns: dict[str, dict[str, Column]] = {}
        start = next((part for part in select.args.values() if isinstance(part, exp.From)), None)
        if start is None:
            raise Unusable("no table")
        for source in (start, *select.args.get("joins", ())):
            if not isinstance(source.this, exp.Table) or source.args.get("side"):
                raise Unusable("a derived table or an outer join")
            self._add(source.this.name, source.this.alias_or_name.casefold())

    def _add(self, table: str, alias: str) -> None:
        kinds = self.catalogue.schema.kinds
        if bridge := self.catalogue.bridge(table):
            ends = Node(kinds[bridge.relation.kind]), Node(kinds[bridge.relation.targets[0]])
            ends[0].attach(bridge.relation, ends[1])
            self.nodes += ends
            self._columns[alias] = {
                heading: Column(node, key)
                for node, (heading, key) in zip(ends, bridge.ends.items(), strict=True)
            }
        else:
            self.nodes.append(node := Node(self.catalogue.kind(table)))
            relations = self.catalogue.relations(table)
            self._columns[alias] = {heading: Column(node, one) for heading, one in relations.items()}

    def column(self, part: exp.Expr) -> Column:
        """As the SQL names it: a link is not yet followed."""
        part = part.unnest()
        if isinstance(part, exp.Star):
            return Column(self.nodes[0])
        if not isinstance(part, exp.Column):
            raise Unsupported("arithmetic")
        for alias, columns in self._columns.items():
            if part.table.casefold() in ("", alias):
                if part.is_star:
                    return Column(next(iter(columns.values())).node)
                if part.name.casefold() in columns:
                    return columns[part.name.casefold()]
        raise Unusable("an unknown column")

    def value(self, column: Column) -> Column:
        """Where the column's values are kept: a link's are in the record that it leads to."""
        for _ in range(MAX_HOPS):
            if column.relation is None or column.relation.type != "link":
                break
            column = self._follow(column.node.last, column.relation)
        return column.last

    def join(self, left: Column, right: Column) -> bool:
        """False unless both columns stand for records of one kind."""
        for one in self._records(left):
            for other in self._records(right):
                if one.kind is other.kind:
                    one.last.absorb(other.last)
                    return True
        return False

    def _records(self, column: Column) -> Iterator[Node]:
        for _ in range(MAX_HOPS):
            if column.relation is None or self.catalogue.identifies(column.relation):
                yield column.node.last
            if column.relation is None or column.relation.type != "link":
                return
            column = self._follow(column.node.last, column.relation)

    def _follow(self, node: Node, link: Relation) -> Column:
        target = next((end.last for hop, end in node.ways if hop == Hop(link)), None)
        if target is None:
            node.attach(link, target := Node(self.catalogue.schema.kinds[link.targets[0]]))
        return Column(target, self.catalogue.target(link))
