"""Read an SQL query into flat parts: what it selects, its conditions, its group and its order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from krpds.query.frame import Comparison, Quality, Records
from krpds.query.tree import Function
from krpds.research.corpora.sql.catalogue import Catalogue
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.research.corpora.sql.joins import Column, Node, Scope

Op = Comparison | Quality
Recall = Callable[[exp.Expr], Records | None]  # the records, if a subquery restates an earlier turn

_FUNCTIONS: dict[type, Function] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "average",
    exp.Min: "least",
    exp.Max: "most",
}
_OPS: dict[type, Op] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.Like: "contains",
    exp.Is: "empty",
}
_OPPOSITES: dict[Op, Op] = {"=": "!=", "<": ">=", ">": "<=", "contains": "lacks", "empty": "filled"}
_OPPOSITES |= {opposite: op for op, opposite in _OPPOSITES.items()}


class Item(NamedTuple):
    """A column, or a figure over it. A count of rows has no column."""

    column: Column | None
    function: Function | None = None


@dataclass(frozen=True)
class Term:
    item: Item
    op: Op
    value: str | Records | None = None
    alternative: bool = False
    named_by: Column | None = None  # `value` names the record whose own value is compared with


@dataclass
class Statement:
    scope: Scope
    items: list[Item]
    terms: list[Term] = field(default_factory=list)
    group: list[Column] = field(default_factory=list)
    order: Item | None = None
    descending: bool = False
    limit: int | None = None

    @property
    def is_plain(self) -> bool:
        return not (self.group or self.limit or any(item.function for item in self.items))

    @property
    def first(self) -> Column:
        if self.items[0].column is None:
            raise Unusable("a count in a condition")
        return self.items[0].column


class StatementReader:
    def __init__(self, catalogue: Catalogue, recall: Recall = lambda _: None) -> None:
        self.catalogue, self.recall = catalogue, recall

    def read(self, query: exp.Expr) -> Statement:
        query = query.unnest()
        if isinstance(query, exp.SetOperation):
            return self._combined(query)
        if not isinstance(query, exp.Select):
            raise Unusable("not a query")
        scope = Scope(query, self.catalogue)
        statement = Statement(scope, [_item(part.unalias(), scope) for part in query.expressions])
        if group := query.args.get("group"):
            statement.group = [scope.column(part) for part in group.expressions]
        if order := query.args.get("order"):
            if len(order.expressions) > 1:
                raise Unsupported("two orders")
            statement.order = _item(order.expressions[0].this, scope)
            statement.descending = bool(order.expressions[0].args.get("desc"))
        if limit := query.args.get("limit"):
            statement.limit = int(limit.expression.name)
        conditions = [join.args["on"] for join in query.args.get("joins", ()) if join.args.get("on")]
        conditions += [query.args[part].this for part in ("where", "having") if query.args.get(part)]
        for condition in conditions:
            for part in _parts(condition, exp.And):
                self._add_any(list(_parts(part, exp.Or)), statement)
        return statement

    def _add_any(self, choices: list[exp.Expr], statement: Statement) -> None:
        for place, choice in enumerate(choices):
            terms = self._terms(choice, statement)
            if len(choices) > 1 and sum(not term.alternative for term in terms) != 1:
                raise Unsupported("nested conditions")
            statement.terms += [replace(term, alternative=term.alternative or place > 0) for term in terms]

    def _terms(self, part: exp.Expr, statement: Statement) -> list[Term]:
        if isinstance(part, exp.Boolean):
            return []
        negated = isinstance(part, exp.Not) or bool(part.args.get("negate"))
        part = part.this.unnest() if isinstance(part, exp.Not) else part
        if not isinstance(part, (exp.In, exp.Between, *_OPS)):
            raise Unsupported("nested conditions")
        item = _item(part.this, statement.scope)
        if isinstance(part, exp.In) and part.args.get("query"):
            return self._among(item, part.args["query"], statement, negated)
        if isinstance(part, exp.In):
            return [
                Term(item, "!=" if negated else "=", _literal(value), alternative=place > 0 and not negated)
                for place, value in enumerate(part.expressions)
            ]
        if isinstance(part, exp.Between):
            low, high = _literal(part.args["low"]), _literal(part.args["high"])
            if negated:
                return [Term(item, "<", low), Term(item, ">", high, alternative=True)]
            return [Term(item, ">=", low), Term(item, "<=", high)]
        op = _OPPOSITES[_OPS[type(part)]] if negated else _OPS[type(part)]
        other = part.expression
        if isinstance(other, exp.Subquery):
            return self._compared(item, op, other, statement)
        if isinstance(other, exp.Column):
            if op != "=":
                raise Unsupported("two columns compared")
            if item.column is None or not statement.scope.join(item.column, statement.scope.column(other)):
                raise Unusable("a join that is no link")
            return []
        return [Term(item, op, None if isinstance(other, exp.Null) else _literal(other))]

    def _compared(self, item: Item, op: Op, query: exp.Expr, statement: Statement) -> list[Term]:
        """A comparison with a subquery: above the average, the greatest, or more than a named record's."""
        inner = self.read(query)
        function = inner.items[0].function
        if op in ("=", "!=") and function is None:
            return self._among(item, query, statement, op == "!=")
        if item.function or item.column is None or item.column.relation is not inner.first.relation:
            raise Unsupported("a comparison with another figure")
        if function == "average" and op in ("<", "<=", ">", ">=") and not inner.terms:
            return [Term(item, "high" if ">" in op else "low")]
        if function in ("least", "most") and op == "=" and not inner.terms and statement.order is None:
            statement.order, statement.descending, statement.limit = item, function == "most", 1
            return []
        if op != "=" and len(inner.terms) == 1 and (term := inner.terms[0]).op == "=" and term.item.column:
            named = inner.scope.value(term.item.column)
            if named.node is inner.first.node.last and self.catalogue.is_name(named.relation):
                return [Term(item, op, term.value, named_by=named)]
        raise Unsupported("a comparison with another figure")

    def _among(self, item: Item, query: exp.Expr, statement: Statement, negated: bool) -> list[Term]:
        if item.column is None or item.function:
            raise Unsupported("a comparison with another figure")
        if records := self.recall(query):
            return [
                Term(Item(Column(statement.scope.value(item.column).node)), "!=" if negated else "=", records)
            ]
        inner = self.read(query)
        if inner.is_plain:
            return _joined(statement, item.column, inner, negated)
        ranks = inner.limit == 1 and inner.order and not (inner.order.function or inner.group)
        if negated or not ranks or statement.order or statement.terms or not statement.is_plain:
            raise Unusable("a ranking inside a query")
        terms = _joined(statement, item.column, inner, negated=False)
        statement.order, statement.descending, statement.limit = inner.order, inner.descending, 1
        return terms

    def _combined(self, query: exp.SetOperation) -> Statement:
        left, right = self.read(query.left), self.read(query.right)
        if not (left.is_plain and right.is_plain):
            raise Unsupported("figures on the sides of a set operation")
        if not isinstance(query, exp.Union):
            left.terms += _joined(left, left.first, right, isinstance(query, exp.Except))
            return left
        if left.first.relation is not right.first.relation or not len(left.terms) == len(right.terms) == 1:
            raise Unsupported("a union of different things")
        left.first.node.last.absorb(right.first.node.last)
        left.terms.append(replace(right.terms[0], alternative=True))
        return left


def _joined(outer: Statement, column: Column, inner: Statement, negated: bool) -> list[Term]:
    """Make the subquery's records those of `column`, and give its conditions."""
    before: set[Node] = set(column.node.routes())
    if not outer.scope.join(column, inner.first):
        shared = [item.column for item in outer.items if item.column and item.column.node is column.node]
        if column.relation is not inner.first.relation or not any(
            one.relation and one.relation.role for one in shared
        ):
            raise Unsupported("values that two sets share")
        column.node.last.absorb(inner.first.node.last)
    if not negated:
        return inner.terms
    routes = column.node.routes()
    added = [node for node in routes if node not in {one.last for one in before}]
    reaches_many = any(hop.to_many for node in added for hop in routes[node])
    if not inner.terms and reaches_many:
        for node in added:
            node.absent = True
        return []
    if len(inner.terms) != 1 or inner.terms[0].op not in (("=", "contains") if reaches_many else _OPPOSITES):
        raise Unusable("a negated subquery")
    return [replace(inner.terms[0], op=_OPPOSITES[inner.terms[0].op])]


def _parts(part: exp.Expr, joiner: type[exp.Connector]) -> Iterator[exp.Expr]:
    part = part.unnest()
    if isinstance(part, joiner):
        yield from _parts(part.left, joiner)
        yield from _parts(part.right, joiner)
    else:
        yield part


def _item(part: exp.Expr, scope: Scope) -> Item:
    function = _FUNCTIONS.get(type(part))
    if function is None:
        return Item(scope.column(part))
    inside = part.this
    if isinstance(inside, exp.Distinct):
        return Item(scope.column(inside.expressions[0]), function)
    if function != "count":
        return Item(scope.column(inside), function)
    return Item(None, function)


def _literal(part: exp.Expr) -> str:
    if isinstance(part, exp.Neg):
        return f"-{_literal(part.this)}"
    if not isinstance(part, exp.Literal):
        raise Unsupported("arithmetic")
    return str(part.this).strip()


def parse_sql(sql: str, dialect: str) -> exp.Expr:
    try:
        return parse_one(sql, dialect=dialect)
    except SqlglotError as error:
        raise Unusable("not SQL") from error
