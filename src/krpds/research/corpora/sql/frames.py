"""Choose the kind that an SQL query is about, and spell the query from there as a frame."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from krpds.query.frame import Clause, Frame, Path, Records
from krpds.query.paths import back, spelt
from krpds.research.corpora.sql.clauses import ClauseMaker
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.research.corpora.sql.joins import Column, Node
from krpds.research.corpora.sql.spans import Marker
from krpds.research.corpora.sql.statement import Item, Statement, Term
from krpds.store.schema import Hop, Relation
from krpds.text.keys import relation_words


def to_frame(statement: Statement, message: str, earlier: Sequence[Frame] = ()) -> Frame:
    """Raises `Unsupported` or `Unusable`. `earlier` has the frames of the conversation so far."""
    return _Framer(statement, message, earlier).frame()


class _Framer:
    def __init__(self, statement: Statement, message: str, earlier: Sequence[Frame]) -> None:
        self.statement, self.earlier = statement, earlier
        self.catalogue, self.marker = statement.scope.catalogue, Marker(message)
        carried = [clause for frame in reversed(earlier) for clause in frame.clauses]
        self.maker = ClauseMaker(self.catalogue, self.marker, carried)
        self.items = [self._stored(item) for item in statement.items]
        self.terms = [replace(term, item=self._stored(term.item)) for term in statement.terms]
        self.order = statement.order and self._stored(statement.order)
        self.shown = self._with_names(
            [item.column for item in self.items if item.column and not item.function]
        )
        every = [*self.items, *([self.order] if self.order else []), *(term.item for term in self.terms)]
        self.figures = list(dict.fromkeys(item for item in every if item.function))
        self.root = statement.scope.nodes[0].last
        self.hops: list[Hop] = []  # all that the frame's paths follow
        self.reached: list[Node] = []
        self.counted: Path | None = None  # the link that stands for a count, in a frame about the groups

    def frame(self) -> Frame:
        if len(set(self.items)) < len(self.items):
            raise Unusable("one column twice, in place of another")
        if self.statement.group and self.figures:
            frame = self._grouped(self._group())
        elif self.figures:
            if self.shown or self.order or any(term.item.function for term in self.terms):
                raise Unusable("a figure beside a column")
            frame = self._figured(None)
        else:
            frame = self._listed()
        clauses = tuple(self._clauses())
        if self.order and frame.order is None:
            frame = replace(frame, order=self._order(frame.group))
        limit = self.statement.limit
        said = self.marker.amount(limit) if limit and limit > 1 else None
        if limit and limit > 1 and not said and all(one.limit != limit for one in self.earlier):
            raise Unusable("a limit that is not in the message")
        named = any(isinstance(one.value, Records) and one.op == "=" for one in clauses)
        clauses += tuple(one for one in self._existence() if not (named and one.op == "filled"))
        kinds = [node.kind for node in self.root.routes()]
        return replace(
            frame,
            kind=self.root.kind.name,
            clauses=clauses,
            descending=self.statement.descending,
            limit=limit,
            limit_span=said[1] if said else None,
            cues=self.marker.cues((hop.relation for hop in self.hops if not hop.inverse), kinds),
        )

    def _stored(self, item: Item) -> Item:
        column = item.column and self.statement.scope.value(item.column)
        if column and item.column and item.column.relation and not column.relation:
            raise Unusable("a key that is not stored")
        return Item(column, item.function)

    def _with_names(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that make up a record's name give way to the record."""
        found = []
        for column in columns:
            own = {one.relation.name for one in columns if one.node is column.node and one.relation}
            whole = own.issuperset(column.node.kind.named_by)
            is_name = column.relation and self.catalogue.is_in_name(column.relation) and whole
            found.append(Column(column.node) if is_name else column)
        return list(dict.fromkeys(found))

    def _path(self, column: Column) -> Path:
        route = column.route(self.root)
        self.hops += route
        self.reached.append(column.node.last)
        return spelt(route)

    def _listed(self) -> Frame:
        owners = [column.node for column in self.shown if column.relation]
        named = [column.node for column in self.shown] + [node.last for node in self.statement.scope.nodes]
        self.root = min(owners or named, key=self._spread)
        paths = [self._path(column) for column in self.shown if not self._is_understood(column, bool(owners))]
        return Frame(select=tuple(sorted(paths, key=lambda path: len(path) > 1 or path[0].startswith("~"))))

    def _is_understood(self, column: Column, beside_others: bool) -> bool:
        """A name that is shown unasked: the row's own, or that of what the last turn was about."""
        recalled = beside_others and bool(self.earlier) and self.earlier[-1].kind == column.node.kind.name
        return column.relation is None and (column.node is self.root or recalled)

    def _spread(self, node: Node) -> int:
        """How many of the columns shown have several values for one such record."""
        routes = node.routes()
        return sum(any(hop.to_many for hop in routes.get(column.node, ())) for column in self.shown)

    def _figured(self, group: Node | None) -> Frame:
        functions = tuple(dict.fromkeys(item.function for item in self.figures if item.function))
        columns = list(dict.fromkeys(item.column for item in self.figures if item.column))
        if (
            "count" in functions
            and len(self.figures) > 1
            and (len(functions) > 1 or Item(None, "count") in self.figures)
        ):
            raise Unsupported("a count beside another figure")
        self.root = columns[0].node if columns else self._rows(group)
        if functions == ("count",) and len(columns) == 1 and self._is_record(columns[0]):
            columns = []
        elif functions != ("count",) and not all(_is_measure(column.relation) for column in columns):
            raise Unusable("a figure over text")
        return Frame(select=tuple(map(self._path, columns)), aggregates=functions)

    def _is_record(self, column: Column) -> bool:
        return column.relation is None or self.catalogue.identifies(column.relation)

    def _rows(self, group: Node | None) -> Node:
        """The records that `count(*)` counts: those of which the join has one to a row."""
        nodes = list(dict.fromkeys(node.last for node in self.statement.scope.nodes))
        finest = [
            node
            for node in nodes
            if not any(hop.inverse and not hop.relation.many and end.last in nodes for hop, end in node.ways)
        ]
        fixed = [
            term.item.column.node
            for term in self.terms
            if term.item.column and self._is_record(term.item.column)
        ]
        free = [node for node in finest if node is not group and node not in fixed] or finest
        if len(free) == 1:
            return free[0]
        places = {
            node: self.marker.mentions(relation_words(node.kind.name).removesuffix("s")) for node in free
        }
        said = {node: place for node, place in places.items() if place is not None}
        if not said or not self.terms:
            raise Unusable("a count of pairs")
        return min(said, key=said.__getitem__)

    def _group(self) -> Column:
        columns = self._with_names([self.statement.scope.value(column) for column in self.statement.group])
        for column in columns:
            if self._is_record(column) and self._decides(column.node, columns):
                return Column(column.node)
        if len(columns) > 1:
            raise Unusable("several groups")
        return columns[0]

    def _decides(self, node: Node, columns: Sequence[Column]) -> bool:
        routes = node.routes()
        return all(one.node in routes and not any(hop.to_many for hop in routes[one.node]) for one in columns)

    def _grouped(self, group: Column) -> Frame:
        frame = self._figured(group.node)
        ranked = [self.order, *(term.item for term in self.terms)]
        if len(self.figures) > 1 and any(item and item.function for item in ranked):
            raise Unsupported("groups ranked by one figure and shown with another")
        others = [column for column in self.shown if column != group]
        if group == Column(self.root):
            raise Unusable("groups of one record")
        if not others:
            return replace(frame, group=self._path(group))
        if group.relation or not self._decides(group.node, others):
            raise Unusable("a column beside a group")
        if len(self.shown) == 1 and self._is_record(others[0]):
            return replace(frame, group=self._path(others[0]))
        if frame == Frame(aggregates=("count",)) and not any(item.function for item in self.items):
            return self._about_groups(group.node)
        raise Unusable("a group's figure beside its other columns")

    def _about_groups(self, group: Node) -> Frame:
        """To show more of a group than its name, rank or filter its records by how many links they have."""
        rows = self.root
        if not self._decides(group, [term.item.column for term in self.terms if term.item.column]):
            raise Unusable("a filtered count beside other columns")
        frame = self._listed()
        self.counted = self._path(Column(rows))
        return frame

    def _order(self, group: Path | None) -> Path | Literal["figure"]:
        assert self.order is not None
        if self.order.function or self.order.column is None:
            return self.counted or "figure"
        path = self._path(self.order.column)
        if group is not None and path[: len(group)] != group:
            raise Unusable("a column beside a group")
        return path

    def _clauses(self) -> Iterator[Clause]:
        terms = list(self.terms)
        while terms:
            term = terms.pop(0)
            parts = self._name_parts(term, terms)
            if (
                len(parts) > 1
                and term.item.column
                and self.marker.mentions(" ".join(parts.values())) is not None
            ):
                terms = [one for one in terms if not self._name_parts(one, [term]).keys() >= parts.keys()]
                clause = self.maker.on_name(self._path(Column(term.item.column.node)), "=", parts)
            else:
                clause = self._clause(term)
            yield replace(clause, alternative=term.alternative)

    def _name_parts(self, term: Term, others: Sequence[Term]) -> dict[Relation, str]:
        """The parts of one name that are given together, such as a first and a last name."""
        parts: dict[Relation, str] = {}
        for one in (term, *others):
            column = one.item.column
            if column and column.relation and term.item.column and column.node is term.item.column.node:
                fits = one.op == "=" and not one.alternative and self.catalogue.is_in_name(column.relation)
                if fits and isinstance(one.value, str):
                    parts.setdefault(column.relation, one.value)
            if not parts:
                break
        return dict(sorted(parts.items(), key=lambda part: self.marker.mentions(part[1]) or 0))

    def _clause(self, term: Term) -> Clause:
        column, value = term.item.column, term.value
        if term.item.function == "count" and isinstance(value, str):
            return self.maker.on_count(self.counted or (), term.op, value, of_figure=not self.counted)
        if term.item.function and isinstance(value, str):
            return self.maker.on_figure(term.op, value)
        if column is None:
            raise Unusable("a count compared with nothing")
        if value is None or isinstance(value, Records):
            is_link = (
                term.op in ("empty", "filled") and column.node is not self.root and self._is_record(column)
            )
            return Clause(self._path(Column(column.node) if is_link else column), term.op, value)
        if term.named_by and term.named_by.relation:
            return self.maker.on_name(self._path(column), term.op, {term.named_by.relation: value})
        if column.relation is None:
            raise Unusable("a key that is not stored")
        clause = self.maker.on_value(self._path(Column(column.node)), column.relation, term.op, value)
        if clause.path[-1:] == (column.relation.name,):
            self._path(column)
        return clause

    def _existence(self) -> Iterator[Clause]:
        """A join that nothing else uses says only that there is such a record, or that there is none."""
        routes = self.root.routes()
        if any(node.last not in routes for node in self.statement.scope.nodes):
            raise Unusable("tables that no link joins")
        many = {node: route for node, route in routes.items() if route and route[-1].to_many}
        walked = {routes[node][:length] for node in self.reached for length in range(len(routes[node]) + 1)}
        for node, route in many.items():
            if route in walked:
                if node.absent:
                    raise Unusable("a negated join")
                continue
            goes_on = any(other[: len(route)] == route != other for other in many.values())
            if not goes_on and route[-2:-1] != back(route[-1:]):
                yield Clause(spelt(Column(node).route(self.root)), "empty" if node.absent else "filled")


def _is_measure(relation: Relation | None) -> bool:
    return relation is not None and relation.type in ("number", "date")
