"""Every way in which the graph's entities and values may be named, by key."""

import re
from collections.abc import Iterator

from krpds.store.graph import Graph
from krpds.text.keys import key

MAX_KEY_LENGTH = 120
_MAX_NAMESAKES = 1000  # a short form that more entities share, as "Unit" of "Unit (12)", names none

_QUALIFIER = re.compile(r"\s*[(（\[【][^()（）]*[)）\]】]\s*$")
_ARTICLE_OR_TITLE = re.compile(r"^(?:the|an?|dr|mrs?|ms|prof|professor|sir)\b\.?\s+", re.IGNORECASE)
_LIST_MARK = re.compile(r"[;；、，|]|,(?!\d{3}\b)|\s/\s")

Table = dict[str, list[str]]


def without_qualifier(name: str) -> str:
    """`Mercury (planet)` as people say it."""
    return _QUALIFIER.sub("", name) or name


def _short_forms(name: str) -> Iterator[str]:
    bare = without_qualifier(name)
    yield from (bare, _ARTICLE_OR_TITLE.sub("", name), _ARTICLE_OR_TITLE.sub("", bare))
    yield name.replace("&", "and")


def _add(table: Table, form: str, name: str) -> None:
    form_key = key(form)
    if 0 < len(form_key) <= MAX_KEY_LENGTH:
        names = table.setdefault(form_key, [])
        if name not in names[-2:]:  # one name's forms are added together
            names.append(name)


class Names:
    """Lookup tables. Of the entities' tables, an earlier one wins over a later one."""

    def __init__(self, graph: Graph) -> None:
        self.exact: Table = {}
        self.aliases: Table = {}
        self.short: Table = {}
        self.values: Table = {}
        self.symbolic = {name for name in graph.entities if not key(name)}  # such as an album named ？
        for name, edges in graph.entities.items():
            _add(self.exact, name, name)
            for form in {*_short_forms(name)} - {name}:
                _add(self.short, form, name)
            for relation in graph.alias_relations & edges.keys():
                for triple in edges[relation]:
                    for alias in {triple.tail, *re.split(rf"{_LIST_MARK.pattern}|/", triple.tail)}:
                        _add(self.aliases, alias, name)
                        _add(self.short, _ARTICLE_OR_TITLE.sub("", alias.strip()), name)
        self.short = {form: names for form, names in self.short.items() if len(names) <= _MAX_NAMESAKES}
        for value, edges in graph.values.items():
            if value in graph.entities or len(value) > 2 * MAX_KEY_LENGTH:
                continue
            if not edges.keys() <= graph.passage_relations:
                pieces = [piece for piece in _LIST_MARK.split(value) if len(piece.strip()) > 1]
                for form in {value, *_short_forms(value), *pieces}:
                    _add(self.values, form, value)
        tables = (self.exact, self.aliases, self.short, self.values)
        # For each first two characters, the lengths of the keys that begin so.
        self.lengths: dict[str, set[int]] = {}
        for table in tables:
            for form_key in table:
                self.lengths.setdefault(form_key[:2], set()).add(len(form_key))
