"""A query's filters as SQL. Nothing else turns a user's value into SQL, and here each is bound."""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, Select, Subquery, and_, false, func, literal_column, or_, select, true

from krpds.errors import KrpdsError
from krpds.query.compiler_links import (
    Column,
    Edge,
    Test,
    check_figure,
    crossed,
    edge_of,
    figure_by_part,
    leading_to,
    present,
    records_of,
)
from krpds.query.compiler_values import Scalar, as_number, value_test
from krpds.query.trails import Trail, Way, ends_in_records, trail_of
from krpds.query.tree import AllOf, AnyOf, Condition, Filter, Not, Query, Record, Some, as_text, options
from krpds.store.names import without_qualifier
from krpds.store.records import Store
from krpds.text.keys import key
from krpds.values.hours import is_open

_ZERO: Column = literal_column("0")
_MOST_PAIRS = 1_000_000
_CLOCK = r"(?:[01]\d|2[0-4]):[0-5]\d"
_MOMENT = re.compile(rf"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?: {_CLOCK})?|{_CLOCK}", re.ASCII)


class Operands(NamedTuple):
    """What a condition compares with: one value, or all that an inner query gave."""

    values: Sequence[Scalar] = ()
    unit: str = ""
    records: Sequence[int] | Select[Any] | None = None


class Doubt(NamedTuple):
    """How to take a condition that the data does not settle. `not` turns it round."""

    met: bool = False
    if_empty: bool = False  # an empty cell settles nothing, as unreadable hours never do


class Compiler:
    """`execute` runs a statement, and `operands` an inner query."""

    def __init__(
        self,
        store: Store,
        today: date,
        execute: Callable[[ClauseElement], Sequence[Any]],
        operands: Callable[[Query], Operands],
    ) -> None:
        self.store, self._today, self._execute, self._operands = store, today, execute, operands
        self._hours: dict[Way, Sequence[Any]] = {}
        self._records: Sequence[int] | Select[Any] | None = None

    def within(self, records: Sequence[int] | Select[Any]) -> "Compiler":
        """One for tests on these records alone, which need not read the opening hours of others."""
        compiler = copy(self)
        compiler._hours, compiler._records = {}, records
        return compiler

    def trail(self, kinds: Sequence[str], path: Sequence[str]) -> Trail:
        return trail_of(self.store.schema, kinds, path)

    def check_fan_out(self, members: Subquery, trail: Trail, shared: bool = False) -> None:
        """Refuse, in linear time, to pair each of many parts with each of many ends.

        `shared` says that a record may be a member of several parts, as any may be after a link.
        """
        for way in trail:
            if shared and way.to_many:
                edge = edge_of(self.store, way)
                parts = select(members.c.id, func.count().label("size")).group_by(members.c.id).subquery()
                sizes = select(func.sum(parts.c.size), func.count())
                ((pairs, links),) = self._execute(
                    sizes.join_from(parts, edge.table, edge.origin == parts.c.id)
                )
                if (pairs or 0) > _MOST_PAIRS + 2 * links:
                    raise KrpdsError(
                        f"following {way.relation.name!r} makes {int(pairs):,} pairs of records, "
                        "which is too many; add a condition"
                    )
            members, shared = (
                crossed(self.store, members, (way,)),
                shared or way.relation.many or not way.inverse,
            )

    def all_of(self, filters: Iterable[Filter], kinds: Sequence[str], record: Column, doubt: Doubt) -> Test:
        """Whether the record with this id, of one of these kinds, meets every filter."""
        return and_(true(), *(self._test(part, kinds, record, doubt) for part in filters))

    def figure_test(self, figure: Column, condition: Condition, trail: Trail) -> Test:
        op = "=" if condition.op == "!=" else condition.op
        if op == "empty":
            return figure == 0 if condition.aggregate == "count" else figure.is_(None)
        operands = self._given(condition)
        if op in ("contains", "open") or operands.records is not None:
            raise KrpdsError("a figure can only be compared with a number or a date")
        relation = None if condition.aggregate == "count" else trail[-1].relation
        tests = [value_test(figure, op, value, operands.unit, relation) for value in operands.values]
        return ~or_(*tests) if tests and condition.op == "!=" else or_(false(), *tests)

    def _test(self, part: Filter, kinds: Sequence[str], record: Column, doubt: Doubt) -> Test:
        match part:
            case AllOf():
                return self.all_of(part.all, kinds, record, doubt)
            case AnyOf():
                if not doubt.if_empty and (test := self._one_of(options(part), kinds, record)) is not None:
                    return test
                return or_(false(), *(self._test(option, kinds, record, doubt) for option in part.any))
            case Not():
                return ~self._test(part.negated, kinds, record, doubt._replace(met=not doubt.met))
            case Some():
                return self._some(part, kinds, record, doubt)
        trail = self.trail(kinds, part.path)
        if part.aggregate:
            return self._by_figure(part, trail, kinds, record, doubt)
        if part.op == "empty":
            return ~record.in_(self._filled(trail)) if trail else false()
        if part.op == "open":
            return self._open(part, trail, record, doubt)
        other = self._given(part)
        test = self._compared(part, other, trail, kinds, record)
        if doubt.met and doubt.if_empty:
            if not other.values and other.records is None:  # it is the other side's cell that is empty
                return true()
            test |= self._unsettled(trail, record, typed=part.op != "contains")
        return test

    def _one_of(self, equal: Sequence[Condition], kinds: Sequence[str], record: Column) -> Test | None:
        """A choice of names or texts as one `IN`, since an earlier answer may bring hundreds."""
        trail = self.trail(kinds, equal[0].path) if equal[1:] else None
        if trail is None or (trail and trail[-1].type not in ("link", "text")):
            return None
        values = [condition.value for condition in equal]
        if all(isinstance(value, Record) for value in values):
            operands = Operands(records=[self._id_of(v) for v in values if isinstance(v, Record)])
        elif all(isinstance(value, str) for value in values):
            operands = Operands([*map(as_text, values)])
        else:
            return None
        return self._compared(equal[0], operands, trail, kinds, record)

    def _id_of(self, record: Record) -> int:
        namesakes = map(self.store.named, (record.record, without_qualifier(record.record)))
        unindexed = (other for named in namesakes for other in named if other.label == record.record)
        if not (found := self.store.labelled(record.record) or next(unindexed, None)):
            raise KrpdsError(f"there is no record {record.record!r:.80}")
        return found.id

    def _some(self, part: Some, kinds: Sequence[str], record: Column, doubt: Doubt) -> Test:
        trail = self.trail(kinds, part.path)
        if not trail:
            return self.all_of(part.some, kinds, record, doubt)
        if not ends_in_records(trail):
            raise KrpdsError(f"'some' needs a path to records, and {part.path[-1]!r} is no link")
        edge = edge_of(self.store, trail[-1])
        inner = self.all_of(part.some, trail[-1].targets, edge.end, doubt)
        test = record.in_(self._through(trail, edge, edge.end.is_not(None), inner))
        return test | self._unsettled(trail, record) if doubt.met and doubt.if_empty else test

    def _through(self, trail: Trail, last: Edge, *tests: Test) -> Select[Any]:
        return leading_to(self.store, trail[:-1], last.origins(*tests, *present(last)))

    def _filled(self, trail: Trail, typed: bool = False) -> Select[Any]:
        edge = edge_of(self.store, trail[-1])
        readable = (
            [edge.value.is_not(None)] if typed and edge.way.type in ("number", "date", "yes-no") else []
        )
        return self._through(trail, edge, *readable)

    def _unsettled(self, trail: Trail, record: Column, typed: bool = False) -> Test:
        """Whether a cell on the trail is empty. That nothing links to a record is no empty cell."""
        if not trail:
            return false()
        test = ~record.in_(self._filled(trail, typed))
        inverses = [place for place, way in enumerate(trail, 1) if way.inverse]
        return test & record.in_(self._filled(trail[: inverses[-1]])) if inverses else test

    def _given(self, condition: Condition) -> Operands:
        value = condition.value
        if value is None:
            raise KrpdsError(f"a condition with {condition.op!r} needs a value")
        if isinstance(value, Record):
            return Operands(records=[self._id_of(value)])
        if not isinstance(value, Query):
            return Operands([value], condition.unit)
        operands = self._operands(value)
        if len(operands.values) > 1 and condition.op not in ("=", "!="):
            raise KrpdsError(
                f"{condition.op!r} compares with one value, and the inner query gives {len(operands.values)}"
            )
        return operands

    def _compared(
        self, condition: Condition, operands: Operands, trail: Trail, kinds: Sequence[str], record: Column
    ) -> Test:
        op = "=" if condition.op == "!=" else condition.op
        if not trail:
            named = self._named(op, operands, kinds, record)
            return ~named if condition.op == "!=" else named
        edge, test = self._fact_test(op, operands, trail)
        met = record.in_(self._through(trail, edge, test))
        return record.in_(self._filled(trail, typed=True)) & ~met if condition.op == "!=" else met

    def _fact_test(self, op: str, operands: Operands, trail: Trail) -> tuple[Edge, Test]:
        edge = edge_of(self.store, trail[-1])
        if not ends_in_records(trail):
            return edge, self._valued(op, operands, edge)
        own_text = operands.values and not edge.way.inverse
        if (
            own_text and op == "=" and not self.store.is_live
        ):  # a stored link has the key of its target's name
            test = self._worded(op, operands.values, edge.table.c)
            return edge, test | edge.end.in_(ids) if (ids := self._told_apart(operands.values)) else test
        test = self._named(op, operands, edge.way.targets, edge.end)
        if own_text:
            test |= edge.end.is_(None) & self._worded(op, operands.values, edge.table.c)
        return edge, test

    def by_facts_alone(self, query: Query) -> tuple[Edge, Test] | None:
        """Where `where` is one plain test of a column of single values, a fact stands for each match."""
        part = query.where[0] if len(query.where) == 1 else None
        if not isinstance(part, Condition) or part.aggregate or part.op in ("empty", "open", "!="):
            return None
        trail = self.trail([query.kind], part.path)
        if len(trail) != 1 or trail[0].to_many:
            return None
        return self._fact_test(part.op, self._given(part), trail)

    def _told_apart(self, values: Sequence[Scalar]) -> list[int]:
        labelled = (self.store.labelled(as_text(value)) for value in values)
        return [other.id for other in labelled if other and other.label != other.name]

    def _named(self, op: str, operands: Operands, kinds: Sequence[str], record: Column) -> Test:
        if op not in ("=", "contains") or (op == "contains" and operands.records is not None):
            raise KrpdsError(f"records cannot be compared by {op!r}; give the path to a number or a date")
        if operands.records is not None:
            return record.in_(operands.records)
        table = records_of(self.store, kinds)
        found = select(table.c.id).where(self._worded(op, operands.values, table.c)).correlate(None)
        told_apart = self._told_apart(operands.values)
        return record.in_(found) | record.in_(told_apart) if told_apart else record.in_(found)

    def _worded(self, op: str, values: Sequence[Scalar], columns: Any) -> Test:
        texts = [as_text(value) for value in values]
        if op == "=":
            return self.store.has_key(columns, texts)
        if not all(map(key, texts)):
            raise KrpdsError("'contains' needs words to look for")
        column = columns.text if "text" in columns else columns.name
        return or_(false(), *(self.store.holds_words(column, text) for text in texts))

    def _valued(self, op: str, operands: Operands, edge: Edge) -> Test:
        relation, values = edge.way.relation, operands.values
        if operands.records is not None:
            if op != "=":
                raise KrpdsError(f"{relation.name!r} cannot be compared by {op!r} with records")
            if not isinstance(operands.records, Select):
                return self.store.has_key(edge.table.c, [self.store.record(n).name for n in operands.records])
            if self.store.is_live:  # its kinds have keys of different types
                raise KrpdsError(f"{relation.name!r} is no link, and cannot be compared with so many records")
            table = records_of(self.store, list(self.store.schema.kinds))
            names = select(table.c.key).where(table.c.id.in_(operands.records)).correlate(None)
            return edge.table.c.key.in_(names)
        if op == "contains" or (values[1:] and relation.type in ("text", "passage")):
            return self._worded(op, values, edge.table.c)
        if values[1:] and relation.type == "date":
            return edge.value.in_([*map(as_text, values)])
        if values[1:]:
            numbers = [as_number(value, operands.unit, op, relation) for value in values]
            return edge.value.is_not(None) & edge.value.in_([n for n in numbers if n is not None])
        keys = partial(self.store.has_key, edge.table.c)
        return or_(
            false(), *(value_test(edge.value, op, one, operands.unit, relation, keys) for one in values)
        )

    def _by_figure(
        self, condition: Condition, trail: Trail, kinds: Sequence[str], record: Column, doubt: Doubt
    ) -> Test:
        if not trail or not condition.aggregate:
            raise KrpdsError("a figure in `where` needs a path; one on groups belongs in `having`")
        check_figure(trail, condition.aggregate)
        table = records_of(self.store, kinds)
        members = select(table.c.id.label("part"), table.c.id).subquery()
        self.check_fan_out(members, trail)
        figures = figure_by_part(self.store, members, trail, condition.aggregate)
        met = self.figure_test(figures.c.figure, condition, trail)
        test = record.in_(select(figures.c.part).where(met).correlate(None))
        lacking = ~record.in_(self._filled(trail, typed=True))
        if condition.aggregate == "count":
            return test | (lacking & self.figure_test(_ZERO, condition, trail))
        return test | lacking if condition.op == "empty" or (doubt.met and doubt.if_empty) else test

    def _open(self, condition: Condition, trail: Trail, record: Column, doubt: Doubt) -> Test:
        moment = condition.value
        if not trail or trail[-1].type not in ("text", "passage"):
            raise KrpdsError("'open' needs a path to opening hours")
        if not isinstance(moment, str) or not _MOMENT.fullmatch(moment):
            raise KrpdsError(
                f"'open' needs a moment such as 'Mon 17:00', 'Mon' or '17:00', not {moment!r:.40}"
            )
        edge = edge_of(self.store, trail[-1])
        text, sure = edge.table.c.text, not doubt.met
        if edge.way not in self._hours:
            few = [] if self._records is None else [edge.origin.in_(self._records)]
            self._hours[edge.way] = self._execute(select(text).where(*few).distinct())
        # In doubt it is "not surely closed", so that `not` finds those that are.
        wanted = [hours for (hours,) in self._hours[edge.way] if is_open(hours, moment, self._today) is sure]
        test = record.in_(self._through(trail, edge, text.in_(wanted)))
        return test if sure else ~test
