"""Browse a graph without a model: find entities by name, and list the facts around one."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import Any

from rapidfuzz import fuzz, process

from krpds.store.graph import Graph
from krpds.store.names import MAX_KEY_LENGTH, Names
from krpds.text.keys import has_han, key
from krpds.triple import Triple

_PREFIXED_SEEN = 2000  # these three bound a search's work whatever the graph's size
_NEAR_SEEN = 20_000
_NEAR_SCORED = 200
_NEAR_ENOUGH = 70  # percent


class EntityIndex:
    """Entities by name or alias, ignoring case, accents, spacing and script. Build it once for a graph."""

    def __init__(self, graph: Graph) -> None:
        names = Names(graph)
        self._graph = graph
        self._values = names.values
        self._names: dict[str, list[str]] = {}
        for table in (names.exact, names.aliases, names.short, names.codes):
            for form, named in table.items():
                self._names.setdefault(form, []).extend(named)
        self._sorted = sorted(self._names)
        self._holding: dict[str, list[str]] = {}  # the forms that hold a piece, shortest first
        for form in sorted(self._sorted, key=len):
            for piece in _pieces(form):
                self._holding.setdefault(piece, []).append(form)

    def search(self, query: str, limit: int = 10) -> list[str]:
        """Names, best first: those equal to the query, then those that begin with it or hold it.

        A value is found only by its whole text, and a misspelt name only if nothing else is.
        An empty query gives the first entities of the graph.
        """
        found: dict[str, None] = {}
        for name in self._matches(query.strip()):
            if len(found) >= limit:
                break
            found[name] = None
        return list(found)

    def _matches(self, query: str) -> Iterator[str]:
        if not query:
            yield from self._graph.entities
        elif query in self._graph.entities:
            yield query
        typed = key(query)
        if not 0 < len(typed) <= MAX_KEY_LENGTH:
            return
        yield from self._names.get(typed, ())
        for value in self._values.get(typed, ()):
            if not self._graph.incoming(value).keys() <= self._graph.alias_relations:
                yield value
        matched = typed in self._values
        rarest_first = sorted((self._holding.get(piece, []) for piece in _pieces(typed)), key=len)
        holding = (form for forms in rarest_first[:1] for form in forms if typed in form)
        for form in chain(self._beginning_with(typed), holding):
            matched = True
            yield from self._names[form]
        if not matched:
            for form in _near(typed, rarest_first):
                yield from self._names[form]

    def _beginning_with(self, typed: str) -> list[str]:
        first = bisect_left(self._sorted, typed)
        following = self._sorted[first : first + _PREFIXED_SEEN]
        return sorted(takewhile(lambda form: form.startswith(typed), following), key=len)


def _pieces(form: str) -> list[str]:
    """Pairs of characters, and single Chinese ones, which may be whole words."""
    pairs = [form[place : place + 2] for place in range(len(form) - 1)]
    return list(dict.fromkeys([*pairs, *filter(has_han, form)] if has_han(form) else pairs))


def _near(typed: str, rarest_first: Sequence[Sequence[str]]) -> list[str]:
    shared = Counter(islice(chain.from_iterable(rarest_first), _NEAR_SEEN))
    likely = [form for form, _ in shared.most_common(_NEAR_SCORED)]
    scored = process.extract(typed, likely, scorer=fuzz.ratio, score_cutoff=_NEAR_ENOUGH, limit=None)
    return [form for form, _, _ in scored]


@dataclass(frozen=True)
class Neighbourhood:
    """Some of the `total` facts that begin or end in `name`, each as stored; its own facts come first."""

    name: str
    facts: tuple[Triple, ...]
    total: int

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "facts": [fact._asdict() for fact in self.facts], "total": self.total}


def neighbourhood(graph: Graph, name: str, limit: int = 50) -> Neighbourhood:
    """Up to `limit` facts, shared out among the relations so that a long list cannot crowd out the rest.

    `name` is spelt as stored. If the graph lacks it, `total` is 0.
    """
    groups = [*graph.outgoing(name).values(), *graph.incoming(name).values()]
    chosen: dict[Triple, int] = {}  # a fact from an entity to itself is in two groups
    for number, triple in _in_turn(groups):
        if len(chosen) >= limit:
            break
        chosen.setdefault(triple, number)
    total = sum(map(len, groups)) - len(graph.between(name, name))
    return Neighbourhood(name, tuple(sorted(chosen, key=chosen.__getitem__)), total)


def _in_turn(groups: Sequence[Sequence[Triple]]) -> Iterator[tuple[int, Triple]]:
    """The first fact of every group, then the second, and so on, each with its group's number."""
    left, depth = list(range(len(groups))), 0
    while left:
        yield from ((number, groups[number][depth]) for number in left)
        depth += 1
        left = [number for number in left if depth < len(groups[number])]
