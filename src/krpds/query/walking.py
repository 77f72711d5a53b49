"""The stored facts along a path from one record: what a result's cells hold, and what a reply quotes."""

import time
from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import select

from krpds.errors import KrpdsError
from krpds.plan import Step
from krpds.query.compiler_links import edge_of
from krpds.query.trails import Trail, Way
from krpds.store.records import Record, Store
from krpds.text.keys import key
from krpds.triple import Triple

SECONDS = 10.0
_AT_ONCE = 1000


class Reached(NamedTuple):
    """A value or a record at the end of a path, with the stored facts that lead to it."""

    text: str  # as stored; a record's label
    steps: tuple[Step, ...] = ()
    record: Record | None = None
    number: float | None = None
    date: str | None = None

    @classmethod
    def itself(cls, record: Record) -> "Reached":
        return cls(record.label, (), record)

    @property
    def shown(self) -> str:
        return self.record.name if self.record else self.text

    @property
    def identity(self) -> str | float:
        """As `Edge.identity` has it."""
        if self.record:
            return f"#{self.record.id}"
        return self.date or (key(self.text) if self.number is None else self.number)


class Walker:
    """It remembers each step, and stops with an error once its steps have taken `SECONDS` in all."""

    def __init__(self, store: Store) -> None:
        self.store, self.schema, self.size = store, store.schema, store.size
        self._known: dict[tuple[int, Way], list[Reached]] = {}
        self._by_identity: dict[tuple[int, Trail], dict[object, list[Reached]]] = {}
        self._record = cache(store.record)
        self._seconds = 0.0

    def along(self, start: Record, trail: Trail, name: str = "") -> list[Reached]:
        """With a `name`, records at the end that cannot have it may be passed over."""
        if not (name and trail and trail[-1].type == "link" and trail[-1].relation.many) or trail[-1].inverse:
            return self.onward([Reached.itself(start)], trail)
        return [
            end._replace(steps=here.steps + end.steps)
            for here in self.along(start, trail[:-1])
            if here.record
            for end in self._forward(here.record, trail[-1], key(name))
        ]

    def only(self, start: Record, trail: Trail, identity: object) -> list[Reached]:
        """The one value at a trail's end that has this identity. A hub's other links are not read."""
        way = trail[0]
        if (
            len(trail) == 1
            and way.type == "link"
            and way.relation.many
            and not way.inverse
            and str(identity)[1:].isdecimal()
        ):
            linked = self._forward(start, way, target=int(str(identity)[1:]))
            if found := [value for value in linked if value.identity == identity]:
                return found[:1]
        if (start.id, trail) not in self._by_identity:
            values = reversed(self.along(start, trail))
            self._by_identity[start.id, trail] = {value.identity: [value] for value in values}
        known = self._by_identity[start.id, trail]
        return known.get(identity) or known.get(key(str(identity)), [])  # a live database's keys are looser

    def onward(self, starts: Sequence[Reached], trail: Trail) -> list[Reached]:
        """A record that several chains lead to is reached once, by the first of them."""
        reached = list(starts)
        for way in trail:
            began, ends = time.monotonic(), dict[object, Reached]()
            self.prepare([here.record.id for here in reached if here.record], way)
            for here in reached:
                for end in self._step(here.record, way) if here.record else ():
                    place = end.record.id if end.record else end.steps[0]
                    if place not in ends:
                        ends[place] = end._replace(steps=here.steps + end.steps) if here.steps else end
            reached = list(ends.values())
            self._seconds += time.monotonic() - began
            if self._seconds > (limit := SECONDS * self.store.slowness):
                raise KrpdsError(f"the query took more than {limit:g} seconds")
        return reached

    def prepare(self, ids: Sequence[int], way: Way) -> None:
        """Follow a link backwards from many records in one statement."""
        waiting = [number for number in ids if (number, way) not in self._known] if way.inverse else []
        for start in range(0, len(waiting), _AT_ONCE):
            batch, edge = waiting[start : start + _AT_ONCE], edge_of(self.store, way)
            links = select(edge.origin, edge.end, edge.table.c.source).where(edge.origin.in_(batch))
            self._known |= {(number, way): [] for number in batch}
            for origin, end, source in sorted(self.store.execute(links, SECONDS), key=itemgetter(1)):
                head = self._record(end)
                step = Step(Triple(head.label, way.relation.name, self._record(origin).label, source), True)
                self._known[origin, way].append(Reached(head.label, (step,), head))

    def _step(self, record: Record, way: Way) -> list[Reached]:
        if (record.id, way) not in self._known:
            self._known[record.id, way] = self._forward(record, way)
        return self._known[record.id, way]

    def _forward(
        self, record: Record, way: Way, wanted: str = "", target: int | None = None
    ) -> list[Reached]:
        return [
            Reached(
                cell.text,
                (Step(Triple(record.label, relation.name, cell.text, cell.source)),),
                None if cell.target is None else self._record(cell.target),
                cell.number if relation.type in ("number", "yes-no") else None,
                cell.date if relation.type == "date" else None,
            )
            for relation, _ in way.hops
            if relation.kind == record.kind
            for cell in self.store.cells(record.id, relation, target)
            if not wanted or wanted in key(cell.text)
        ]
