"""Browse a graph without a model: find entities by name, and list the facts around one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from rapidfuzz import fuzz, process

from krpds.store.graph import Graph
from krpds.store.names import MAX_KEY_LENGTH, Names
from krpds.text.keys import has_han, key
from krpds.triple import Triple

_PREFIXED_SEEN = 2000
_NEAR_SEEN = 500_000
_NEAR_ENOUGH = 70  # percent


class EntityIndex:
    """Entities by name or alias, ignoring case, accents, spacing and script. Build it once for a graph."""

    def __init__(self, graph: Graph) -> None:
        self._newer, graph = graph.as_now, graph.indexed
        names = Names(graph)
        self._graph = graph
        self._values = names.values
        self._tables = names.exact, names.aliases, names.short, names.codes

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
        return self._newer(query.strip(), list(found))[:limit]

    def _matches(self, query: str) -> Iterator[str]:
        if not query:
            yield from self._graph.entities
        elif query in self._graph.entities:
            yield query
        typed = key(query)
        if not 0 < len(typed) <= MAX_KEY_LENGTH:
            return
        yield from self._named(typed)
        for value in (values := self._values.get(typed, _PREFIXED_SEEN)):
            if not self._graph.incoming(value).keys() <= self._graph.alias_relations:
                yield value
        matched = bool(values)
        for form in chain(self._beginning_with(typed), self._holding(typed)):
            matched = True
            yield from self._named(form)
        for form in () if matched else self._near(typed):
            yield from self._named(form)

    def _named(self, form: str) -> Iterator[str]:
        return (label for table in self._tables for label in table.get(form, _PREFIXED_SEEN))

    def _beginning_with(self, typed: str) -> list[str]:
        following = sorted(
            {form for table in self._tables for form in table.following(typed, _PREFIXED_SEEN)}
        )
        return sorted((form for form in following[:_PREFIXED_SEEN] if form.startswith(typed)), key=len)

    @cached_property
    def _by_length(self) -> dict[int, str]:
        """The forms of each length as the lines of one text, which is small and quick to search."""
        forms: dict[int, list[str]] = {}
        for form in chain(*self._tables):
            forms.setdefault(len(form), []).append(form)
        return {length: "\n".join(sorted(set(forms[length]))) for length in sorted(forms)}

    def _holding(self, typed: str) -> Iterator[str]:
        """The shortest first. A lone letter is in too many names, but a Chinese character may be a word."""
        for length, text in self._by_length.items() if len(typed) > 1 or has_han(typed) else ():
            end = 0
            while length > len(typed) and (place := text.find(typed, end)) >= 0:
                end = place - place % (length + 1) + length
                yield text[end - length : end]

    def _near(self, typed: str) -> list[str]:
        forms: list[str] = []
        for length in sorted(self._by_length, key=lambda length: abs(length - len(typed))):
            if len(forms) < _NEAR_SEEN and 200 * min(length, len(typed)) >= _NEAR_ENOUGH * (
                length + len(typed)
            ):
                forms += self._by_length[length].split("\n")
        scored = process.extract(typed, forms, scorer=fuzz.ratio, score_cutoff=_NEAR_ENOUGH, limit=200)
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
