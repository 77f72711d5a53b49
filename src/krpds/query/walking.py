"""The stored facts along a path from one record: what a result's cells hold, and what a reply quotes."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from krpds.plan import Step
from krpds.query.compiler_links import edge_of
from krpds.query.trails import Trail, Way
from krpds.store.records import Record, Store
from krpds.text.keys import key
from krpds.triple import Triple

SECONDS = 10.0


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
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[tuple[int, Way], list[Reached]] = {}

    def along(self, start: Record, trail: Trail) -> list[Reached]:
        return self.onward([Reached.itself(start)], trail)

    def onward(self, starts: Sequence[Reached], trail: Trail) -> list[Reached]:
        """A record that several chains lead to is reached once, by the first of them."""
        reached = list(starts)
        for way in trail:
            ends: dict[object, Reached] = {}
            for here in reached:
                for end in self._step(here.record, way) if here.record else ():
                    place = end.record.id if end.record else end.steps[0]
                    ends.setdefault(place, end._replace(steps=here.steps + end.steps))
            reached = list(ends.values())
        return reached

    def _step(self, record: Record, way: Way) -> list[Reached]:
        if (record.id, way) not in self._known:
            follow = self._backward if way.inverse else self._forward
            self._known[record.id, way] = follow(record, way)
        return self._known[record.id, way]

    def _forward(self, record: Record, way: Way) -> list[Reached]:
        return [
            Reached(
                cell.text,
                (Step(Triple(record.label, relation.name, cell.text, cell.source)),),
                None if cell.target is None else self._store.record(cell.target),
                cell.number if relation.type in ("number", "yes-no") else None,
                cell.date if relation.type == "date" else None,
            )
            for relation, _ in way.hops
            if relation.kind == record.kind
            for cell in self._store.cells(record.id, relation)
        ]

    def _backward(self, record: Record, way: Way) -> list[Reached]:
        edge = edge_of(self._store, way)
        links = select(edge.end, edge.table.c.source).where(edge.origin == record.id).order_by(edge.end)
        heads = [(self._store.record(head), source) for head, source in self._store.execute(links, SECONDS)]
        return [
            Reached(
                head.label, (Step(Triple(head.label, way.relation.name, record.label, source), True),), head
            )
            for head, source in heads
        ]
