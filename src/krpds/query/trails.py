"""A query's path, resolved against the schema."""

from collections.abc import Sequence
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.store.schema import Hop, Relation, Schema, Type


class Way(NamedTuple):
    """One step of a path. Where a link leads to several kinds, the next step has a hop from each."""

    hops: tuple[Hop, ...]

    @property
    def relation(self) -> Relation:
        return self.hops[0].relation

    @property
    def inverse(self) -> bool:
        return self.hops[0].inverse

    @property
    def type(self) -> Type:
        return self.relation.type

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(kind for hop in self.hops for kind in hop.targets))

    @property
    def to_many(self) -> bool:
        return any(hop.to_many for hop in self.hops)


Trail = tuple[Way, ...]


def trail_of(schema: Schema, kinds: Sequence[str], path: Sequence[str]) -> Trail:
    """The ways that a path takes from records of these kinds."""
    ways: list[Way] = []
    for step in path:
        if ways and not (kinds := ways[-1].targets):
            raise KrpdsError(f"{ways[-1].relation.name!r} is no link, so a path cannot go on to {step!r}")
        hops: list[Hop] = []
        faults = []
        for kind in kinds:
            try:
                hops += schema.follow(kind, (step,))
            except KrpdsError as fault:
                faults.append(fault)
        if not hops:
            raise faults[0]
        first = hops[0].relation
        alike = (hop for hop in hops if (hop.relation.type, hop.relation.unit) == (first.type, first.unit))
        ways.append(Way(tuple(dict.fromkeys(alike))))
    return tuple(ways)


def ends_in_records(trail: Trail) -> bool:
    return not trail or trail[-1].type == "link"


def kinds_at_end(trail: Trail, kinds: Sequence[str]) -> Sequence[str]:
    return trail[-1].targets if trail else kinds
