"""The kinds of record in a graph, and the relations of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from krpds.errors import KrpdsError
from krpds.store.inference.headings import words
from krpds.store.inference.vocabulary import TYPES

VERSION = 1  # of `Schema.to_dict`
_EXAMPLES = 5
_EXAMPLE_LENGTH = 200

Type = Literal["text", "number", "date", "yes-no", "link", "passage"]
Role = Literal["", "name", "key", "alias"]


@dataclass(frozen=True, eq=False)
class Relation:
    """A way from the records of one kind to values or to other records."""

    kind: str
    name: str  # unique within the kind
    type: Type
    unit: str = ""  # of a number, as `values.measures` spells it
    targets: tuple[str, ...] = ()  # of a link: the kinds that it leads to, the commonest first
    many: bool = False  # some record has several values
    role: Role = ""  # the column names or identifies its record
    is_year: bool = False  # a number that is a calendar year
    is_hours: bool = False  # text that gives opening hours
    decimals: int = 0  # of a number: the most that a cell has
    filled: int = 0  # records that have a value
    distinct: int = 0
    least: float | None = None  # of a number
    most: float | None = None
    samples: tuple[str, ...] = ()  # up to 40 distinct values as shown, the commonest first
    synonyms: tuple[str, ...] = ()
    value_synonyms: Mapping[str, str] = field(default_factory=dict)  # a user's word: the stored value

    @property
    def says_sort(self) -> bool:
        """Whether its values say what a record is, as a type or a category does."""
        return self.type == "text" and bool(TYPES.ends(words(self.name)))


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    rows: int
    relations: tuple[Relation, ...]
    key: tuple[str, ...] = ()
    named_by: tuple[str, ...] = ()  # the columns that make a record's name
    has_names: bool = True  # false where a row is only told apart, as "Kenya, 1982" or "order 5531" are
    synonyms: tuple[str, ...] = ()

    @property
    def sort(self) -> Relation | None:
        """A column in which all the records have one type, as "domain: hotel" says what they are."""
        shared = (r for r in self.relations if r.distinct == 1 and r.filled == self.rows > 1)
        return next((r for r in shared if r.says_sort), None)

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.synonyms, *(self.sort.samples if self.sort else ())


class Hop(NamedTuple):
    """A relation, followed forwards or backwards."""

    relation: Relation
    inverse: bool = False

    @property
    def step(self) -> str:
        """As a query's path spells it: `manager`, or `~hotels.manager`."""
        return f"~{self.relation.kind}.{self.relation.name}" if self.inverse else self.relation.name

    @property
    def targets(self) -> tuple[str, ...]:
        """The kinds that it leads to; none if it leads to values."""
        return (self.relation.kind,) if self.inverse else self.relation.targets

    @property
    def to_many(self) -> bool:
        return self.inverse or self.relation.many


@dataclass(frozen=True, eq=False)
class Schema:
    kinds: Mapping[str, Kind]

    def to_dict(self) -> dict[str, Any]:
        """As plain data for JSON, without what is empty or false of a relation."""
        return {"version": VERSION, "kinds": [_kind_data(kind) for kind in self.kinds.values()]}

    def hops(self, kind: str) -> tuple[Hop, ...]:
        """Every way out of a kind: its own relations, then the links that lead to it."""
        return self._hops[kind]

    def follow(self, kind: str, path: tuple[str, ...]) -> tuple[Hop, ...]:
        """The hops that a path spells. `~name` will do for an inverse, if only one kind has that link."""
        if kind not in self.kinds:
            raise KrpdsError(f"there is no kind {kind!r}; the kinds are {', '.join(self.kinds)}")
        hops: list[Hop] = []
        for step in path:
            here = hops[-1].targets if hops else (kind,)
            ways = [hop for name in here for hop in self.hops(name)]
            found = [hop for hop in ways if hop.step == step][:1] or list(
                dict.fromkeys(hop for hop in ways if hop.inverse and f"~{hop.relation.name}" == step)
            )
            if len(found) != 1:
                known = ", ".join(hop.step for hop in (found or ways)[:40]) or "none"
                place = repr(here[0]) if here else f"the value of {hops[-1].step!r}"
                raise KrpdsError(f"{place} has no single relation {step!r}; it has: {known}")
            hops += found
        return tuple(hops)

    @cached_property
    def _hops(self) -> dict[str, tuple[Hop, ...]]:
        hops = {name: [Hop(relation) for relation in kind.relations] for name, kind in self.kinds.items()}
        for kind in self.kinds.values():
            for relation in kind.relations:
                for target in relation.targets:
                    hops[target].append(Hop(relation, inverse=True))
        return {name: tuple(ways) for name, ways in hops.items()}


def _kind_data(kind: Kind) -> dict[str, Any]:
    data = {name: list(value) if isinstance(value, tuple) else value for name, value in vars(kind).items()}
    return {**data, "relations": list(map(_relation_data, kind.relations))}


def _relation_data(relation: Relation) -> dict[str, Any]:
    data = {
        **vars(relation),
        "samples": tuple(text[:_EXAMPLE_LENGTH] for text in relation.samples[:_EXAMPLES]),
    }
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in data.items()
        if name != "kind" and (value or (name in ("least", "most") and value is not None))
    }
