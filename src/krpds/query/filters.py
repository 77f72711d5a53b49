"""Turn a frame's clauses into a query's filters."""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any, cast

from krpds.errors import KrpdsError
from krpds.query.frame import Amount, Clause, Path, Period, Records
from krpds.query.paths import Route, end_of_term, ends_in, is_dated
from krpds.query.tree import AllOf, AnyOf, Condition, Figure, Filter, Function, Not, Op, Query, Record, Some
from krpds.store.records import Store
from krpds.store.schema import Relation

_ORDERING = ("<", "<=", ">", ">=")
_NEGATIVE = ("!=", "lacks", "empty")


class Unfit(KrpdsError):
    """The parts of a frame make no query together."""

    def __init__(self) -> None:
        super().__init__("these parts make no query")


class Filters:
    def __init__(self, kind: str, store: Store, today: date) -> None:
        self._kind, self._store, self._schema, self._today = kind, store, store.schema, today

    def of(self, clauses: Sequence[Clause]) -> tuple[Filter, ...]:
        """Conditions that go through the same link to many are about the same record there."""
        groups = self._alternatives(clauses)
        by_link: dict[Path, list[list[Clause]]] = {}
        for group in groups:
            by_link.setdefault(self._shared_link(group), []).append(group)
        filters: list[Filter] = []
        for link, sharing in by_link.items():
            equal = [group[0].path for group in sharing if group[0].op in ("=", "contains")]
            if link and sharing[1:] and len(set(equal)) == len(equal):
                inner = Filters(self._route(link)[-1].targets[0], self._store, self._today)
                moved = [replace(c, path=c.path[len(link) :]) for group in sharing for c in group]
                filters.append(Some(path=link, some=inner.of(moved)))
            else:
                filters += [_any([self._filter(clause) for clause in group]) for group in sharing]
        return tuple(part for one in filters for part in (one.all if isinstance(one, AllOf) else (one,)))

    def on_figure(self, clause: Clause, figure: Figure) -> Condition:
        if not isinstance(clause.value, Amount) or clause.op not in ("=", "!=", *_ORDERING):
            raise Unfit
        unit = "" if figure.aggregate == "count" else clause.value.unit
        value, op = _plain(clause.value.number), cast(Op, clause.op)
        return Condition(path=figure.path, aggregate=figure.aggregate, op=op, value=value, unit=unit)

    def _route(self, path: Path) -> Route:
        return self._schema.follow(self._kind, path)

    def _alternatives(self, clauses: Sequence[Clause]) -> list[list[Clause]]:
        """A record has one city, so "in York and Leeds" can only mean either."""
        groups: list[list[Clause]] = []
        for clause in clauses:
            single = clause.op == "=" and not any(hop.to_many for hop in self._route(clause.path))
            same = [group for group in groups if (group[0].path, group[0].op) == (clause.path, clause.op)]
            if clause.op in _NEGATIVE:
                groups.append([clause])
            elif same and (single or (clause.alternative and clause.op not in _ORDERING)):
                same[-1].append(clause)
            elif clause.alternative and groups:
                groups[-1].append(clause)
            else:
                groups.append([clause])
        return groups

    def _shared_link(self, group: list[Clause]) -> Path:
        first = group[0]
        route = self._route(first.path)
        size = next((place for place, hop in enumerate(route, 1) if hop.to_many and hop.targets), 0)
        link = first.path[:size]
        for clause in group:
            counts = isinstance(clause.value, Amount) and bool(ends_in(self._route(clause.path), self._kind))
            if clause.op in _NEGATIVE or counts or clause.path[:size] != link or clause.value is None:
                plain = clause.op not in _NEGATIVE and clause.value is None and len(clause.path) > size
                if not (plain and clause.path[:size] == link):
                    return ()
        return link

    def _filter(self, clause: Clause) -> Filter:
        path, op, value, route = clause.path, clause.op, clause.value, self._route(clause.path)
        if value is None:
            return self._quality(clause, route)
        if op == "closed":
            return _not(self._filter(replace(clause, op="open")))
        if op == "lacks" or (op == "!=" and (any(hop.inverse for hop in route) or isinstance(value, Period))):
            return _not(self._filter(replace(clause, op="contains" if op == "lacks" else "=")))
        if isinstance(value, Period):
            return self._dated(clause, value, route)
        if isinstance(value, Amount):
            counted: Function | None = "count" if ends_in(route, self._kind) else None
            unit = "" if counted else value.unit
            return Condition(
                path=path, op=cast(Op, op), value=_plain(value.number), unit=unit, aggregate=counted
            )
        if op == "same" or op in _ORDERING:
            return self._like_another(clause, route)
        values = self._values(value) if isinstance(value, Records) else [value]
        if not values:
            raise Unfit
        conditions: list[Filter] = [Condition(path=path, op=cast(Op, op), value=one) for one in values]
        return AllOf(all=tuple(conditions)) if op == "!=" else _any(conditions)

    def _values(self, records: Records) -> list[str | Record]:
        """A name stands for its records, unless it has others."""
        wanted, values = set(records.labels), []
        for record in filter(None, map(self._store.labelled, records.labels)):
            namesakes = [] if record.label == record.name else self._store.named(record.name)
            alone = all(other.label in wanted for other in namesakes if other.kind == record.kind)
            values.append(record.name if alone else Record(record=record.label))
        return list(dict.fromkeys(values))

    def _like_another(self, clause: Clause, route: Route) -> Filter:
        """Heavier than B, or by the same author as B."""
        value = clause.value
        if isinstance(value, Records):
            kinds = {record.kind for record in map(self._store.labelled, value.labels) if record}
            links = [
                hop for hop in self._schema.hops(self._kind) if kinds & {*hop.targets} and not hop.inverse
            ]
            paths = [()] if self._kind in kinds else [(hop.step,) for hop in links]
        else:
            holders = self._store.holders(str(value))
            paths = [(relation.name,) for relation in holders if relation.kind == self._kind]
        if not paths or not route:
            raise Unfit
        rival = Clause(paths[0], "=", value)
        inner = Query(kind=self._kind, where=self.of([rival]), select=(clause.path,))
        if clause.op != "same":
            return Condition(path=clause.path, op=cast(Op, clause.op), value=inner)
        return AllOf(all=(Condition(path=clause.path, value=inner), *self.of([replace(rival, op="!=")])))

    def _dated(self, clause: Clause, period: Period, route: Route) -> Filter:
        if not route or not is_dated(relation := route[-1].relation):
            raise Unfit
        path, op = clause.path, clause.op
        first, last = _ends(period, relation, exact=op == "=")
        if op == "during":
            if (end := end_of_term(relation, self._schema)) is None:
                raise Unfit
            ending = (*path[:-1], end.name)
            lasted = Condition(path=ending, op=">=", value=_ends(period, end, exact=False)[0])
            started = Condition(path=path, op="<=", value=last)
            return AllOf(all=(started, AnyOf(any=(lasted, Condition(path=ending, op="empty")))))
        if op == "=" and first != last:
            return AllOf(
                all=(Condition(path=path, op=">=", value=first), Condition(path=path, op="<=", value=last))
            )
        return Condition(path=path, op=cast(Op, op), value=last if op in (">", "<=") else first)

    def _quality(self, clause: Clause, route: Route) -> Filter:
        if not route:
            raise Unfit
        path, op, relation = clause.path, clause.op, route[-1].relation
        form = "link" if route[-1].targets else relation.type
        empty = Condition(path=path, op="empty")
        if op == "empty" or (form == "link" and op in ("zero", "false")):
            return empty
        if op == "filled" or (form == "link" and op in ("positive", "true")):
            return _not(empty)
        if form == "yes-no" and op in ("true", "false", "zero", "positive"):
            return Condition(path=path, value=op in ("true", "positive"))
        if form == "number" and op in ("true", "false", "zero", "positive"):
            return Condition(path=path, op=">" if op in ("true", "positive") else "=", value=0)
        if form == "number" and op in ("high", "low"):
            average = Query(kind=relation.kind, select=(Figure(aggregate="average", path=path[-1:]),))
            return Condition(path=path, op=">" if op == "high" else "<", value=average)
        if not is_dated(relation) or op not in ("past", "future", "current"):
            raise Unfit
        today = self._today.year if relation.is_year else self._today.isoformat()
        timely = Condition(path=path, op="<" if op == "past" else ">=", value=today)
        return AnyOf(any=(timely, empty)) if op == "current" else timely


def _any(filters: list[Filter]) -> Filter:
    parts = [part for one in filters for part in (one.any if isinstance(one, AnyOf) else (one,))]
    return AnyOf(any=tuple(parts)) if parts[1:] else parts[0]


def _not(negated: Filter) -> Not:
    fields: dict[str, Any] = {"negated": negated}
    return Not(**fields)


def _plain(number: float) -> int | float:
    return int(number) if float(number).is_integer() else number


def _ends(period: Period, relation: Relation, exact: bool) -> tuple[str | int, str | int]:
    """As short as they can be said: a whole year or month stands for its days."""
    first, last = period
    from_a_first = len(first) == len(last) == 10 and first.endswith("-01") and first[0] != "-"
    if from_a_first and int(last[8:]) == monthrange(int(last[:4]), int(last[5:7]))[1]:
        first, last = first[:7], last[:7]
    if len(first) == len(last) == 7 and first.endswith("-01") and last.endswith("-12") and first[0] != "-":
        first, last = first[:4], last[:4]
    if not relation.is_year:
        return first, last
    if first[0] == "-" or (exact and len(first) > 4):
        raise Unfit
    return int(first[:4]), int(last[:4])
