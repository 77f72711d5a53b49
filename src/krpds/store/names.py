"""Every way in which the graph's entities and values may be named, by key."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from krpds import progress
from krpds.store.inference.headings import spoken, stem_of
from krpds.store.records import Record, Store
from krpds.store.schema import Kind, Relation
from krpds.store.shelves import Shelf, shelves
from krpds.text.keys import has_han, key

if TYPE_CHECKING:
    from krpds.store.graph import Graph

MAX_KEY_LENGTH = 120
_BARE_ID_DIGITS = 5
_MAX_NAMESAKES = 1000  # a short form that more entities share, as "Unit" of "Unit (12)", names none

_QUALIFIER = re.compile(r"\s*[(（\[【][^()（）]*[)）\]】]\s*$")
_ARTICLE_OR_TITLE = re.compile(r"^(?:the|an?|dr|mrs?|ms|prof|professor|sir)\b\.?\s+", re.IGNORECASE)
_INVERTED = re.compile(r"([^\W\d][\w' -]{0,30}), ([^\W\d][\w'. -]{0,30})")  # Lee, Ann
_YEAR = re.compile(r"(?:19|20)\d\d")
_LIST_MARK = re.compile(r"[;；、，|]|,(?!\d{3}\b)|\s/\s")
_SIGNS = re.compile(r"[)）\]】&,;；、，|/]")  # without one, a text has no bracket, no list and no "and"


def without_qualifier(name: str) -> str:
    """`Mercury (planet)` as people say it."""
    return _QUALIFIER.sub("", name) or name


def _short_forms(name: str) -> set[str]:
    forms = {_ARTICLE_OR_TITLE.sub("", name)}
    if _SIGNS.search(name):
        bare = without_qualifier(name)
        forms |= {bare, _ARTICLE_OR_TITLE.sub("", bare), name.replace("&", "and")}
        if inverted := _INVERTED.fullmatch(name):
            forms.add(f"{inverted[2]} {inverted[1]}")
    forms.discard(name)
    return forms


def _add(shelf: Shelf, form: str, name: str) -> None:
    form_key = key(form)
    if 0 < len(form_key) <= MAX_KEY_LENGTH:
        shelf.add(form_key, name)


class Names:
    """Lookup tables, from a key to labels or values. Of the entities' tables, an earlier one wins."""

    def __init__(self, graph: "Graph") -> None:
        def fill(*tables: Shelf) -> None:
            _Filling(*tables).add_graph(graph)

        tables = shelves(graph.index, ("exact", "aliases", "short", "codes", "values", "sure"), fill)
        # Read `codes` through `coded`; a code that is one slip away is another code.
        self.exact, self.aliases, self.short, self.codes, self.values, self._sure = tables
        self._tables = [shelf for shelf in tables[:-1] if shelf.following("", 1)]
        self.symbolic = self._sure.get("")  # labels with no key, such as an album named ？

    def ends(self, folded: str, start: int, possible: Iterable[int]) -> Iterator[int]:
        """Those of the ascending `possible` ends that make a key of some table."""
        tables = self._tables
        for end in possible:
            form = folded[start:end]
            firsts = [(t, first) for t in tables for first in t.following(form, 1) if first.startswith(form)]
            if not firsts:
                return
            if any(first == form for _, first in firsts):
                yield end
            tables = [table for table, _ in firsts]

    def of_entities(self, form: str, most: int | None = None) -> Sequence[str]:
        return self.exact.get(form, most) or self.aliases.get(form, most) or self.short.get(form, most)

    def coded(self, form: str, typed: str, before: str = "") -> Sequence[str]:
        """The records with this code. "far" is no airport, and 98 is no invoice unless `before` ends in #."""
        if not (labels := self.codes.get(form)):
            return ()
        if form.isdigit():
            sure = before.endswith(("#", "＃")) or bool(self._sure.get(form))
        else:
            sure = not form.isalpha() or bool(self._sure.get(typed))
        return labels if sure else ()


class _Filling:
    """`sure` has the spellings of codes, and the digits that are an id with no sign or word before them."""

    def __init__(self, *tables: Shelf) -> None:
        self.exact, self.aliases, self.short, self.codes, self.values, self.sure = self._tables = tables

    def add_graph(self, graph: "Graph") -> None:
        store = graph.store
        for record in progress.reported(store.records(), "Indexing names", len(graph.entities)):
            self._add_record(record, store.schema.kinds[record.kind].has_names)
        for kind in store.schema.kinds.values():
            self._add_kind(store, kind)
        values = graph.view.plain_values(graph.passage_relations, 2 * MAX_KEY_LENGTH)
        size = sum(
            r.distinct for kind in store.schema.kinds.values() for r in kind.relations if not r.targets
        )
        for value in progress.reported(values, "Indexing values", size):
            _add(self.values, value, value)
            pieces = _LIST_MARK.split(value) if _SIGNS.search(value) else ()
            for form in _short_forms(value).union(p for p in pieces if len(p.strip()) > 1 and p != value):
                _add(self.values, form, value)
        for shelf in self._tables:
            shelf.close()
        self.short.drop(self.short.crowded(_MAX_NAMESAKES))

    def _add_record(self, record: Record, has_name: bool) -> None:
        _, _, name, label, _ = record
        if not (form := key(label)) and not label.isalnum():
            self.sure.add("", label)
        if 0 < len(form) <= MAX_KEY_LENGTH:
            self.exact.add(form, label)
        if name != label:
            _add(self.exact, name, label)
        for form in sorted(_short_forms(name)) if has_name else ():
            _add(self.short, form, label)

    def _add_kind(self, store: Store, kind: Kind) -> None:
        for relation in kind.relations:
            if relation.role == "alias":
                for label, text in store.column(relation):
                    for alias in {text, *re.split(rf"{_LIST_MARK.pattern}|/", text)}:
                        _add(self.aliases, alias, label)
                        _add(self.short, _ARTICLE_OR_TITLE.sub("", alias.strip()), label)
            elif relation.role == "key":
                self._add_codes(store, kind, relation)
            for word, value in relation.value_synonyms.items():
                _add(self.aliases if store.labelled(value) else self.values, word, value)
        if kind.has_names and len(kind.named_by) == 2:
            given, family = (next(r for r in kind.relations if r.name == name) for name in kind.named_by)
            givens = dict(store.column(given))
            for label, text in store.column(family):
                if label in givens:
                    _add(self.aliases, f"{text} {givens[label]}", label)
                    _add(self.aliases, f"{givens[label]} {text}", label)

    def _add_codes(self, store: Store, kind: Kind, relation: Relation) -> None:
        """A short number is an id only after the word for its kind, as in "invoice 98"."""
        phrases = _id_phrases(kind, relation) if (relation.name,) == kind.key else []
        codes = [(label, code.removeprefix("#")) for label, code in store.column(relation)]
        long_ids = not kind.has_names and all(len(code) >= _BARE_ID_DIGITS - 1 for _, code in codes)
        around = [(key(before), key(after)) for before, after in phrases]
        for label, code in progress.reported(codes, "Indexing ids", len(codes)):
            if code.isdigit():
                form = key(code)
                if plain := len(code) >= _BARE_ID_DIGITS or (long_ids and not _YEAR.fullmatch(code)):
                    self.sure.add(form, form)
                for said in [form] * (plain or bool(phrases)) + [form.join(phrase) for phrase in around]:
                    if len(said) <= MAX_KEY_LENGTH:
                        self.codes.add(said, label)
            elif not key(code).isalpha():
                _add(self.aliases, code, label)
            elif len(code) > 1:
                _add(self.codes, code, label)
                for spelling in {code, code.upper()}:
                    self.sure.add(spelling, spelling)


def _id_phrases(kind: Kind, relation: Relation) -> list[tuple[str, str]]:
    """The words before and after the digits of an id."""
    nouns = {spoken(name) for name in (kind.name, *kind.synonyms)} | {" ".join(stem_of(relation.name))}
    phrases = {(f"{relation.name} ", "")} if key(relation.name) else set()
    for noun in filter(None, nouns):
        if has_han(noun):
            phrases |= {(noun, ""), (f"{noun}号", ""), ("", f"号{noun}")}
        else:
            endings = ("",) if kind.has_names else ("", "no ", "number ", "id ")
            phrases |= {(f"{noun} {ending}", "") for ending in endings}
    return sorted({(key(before), after): (before, after) for before, after in phrases}.values())
