"""Every way in which the graph's entities and values may be named, by key."""

import re
from collections.abc import Iterator

from krpds.store.graph import Graph
from krpds.store.inference.headings import spoken, stem_of
from krpds.store.records import Record, Store
from krpds.store.schema import Kind, Relation
from krpds.text.keys import has_han, key

MAX_KEY_LENGTH = 120
_BARE_ID_DIGITS = 5
_MAX_NAMESAKES = 1000  # a short form that more entities share, as "Unit" of "Unit (12)", names none

_QUALIFIER = re.compile(r"\s*[(（\[【][^()（）]*[)）\]】]\s*$")
_ARTICLE_OR_TITLE = re.compile(r"^(?:the|an?|dr|mrs?|ms|prof|professor|sir)\b\.?\s+", re.IGNORECASE)
_INVERTED = re.compile(r"([^\W\d][\w' -]{0,30}), ([^\W\d][\w'. -]{0,30})")  # Lee, Ann
_YEAR = re.compile(r"(?:19|20)\d\d")
_LIST_MARK = re.compile(r"[;；、，|]|,(?!\d{3}\b)|\s/\s")

Table = dict[str, list[str]]


def without_qualifier(name: str) -> str:
    """`Mercury (planet)` as people say it."""
    return _QUALIFIER.sub("", name) or name


def _short_forms(name: str) -> Iterator[str]:
    bare = without_qualifier(name)
    yield from (bare, _ARTICLE_OR_TITLE.sub("", name), _ARTICLE_OR_TITLE.sub("", bare))
    yield name.replace("&", "and")
    if inverted := _INVERTED.fullmatch(name):
        yield f"{inverted[2]} {inverted[1]}"


def _add(table: Table, form: str, name: str) -> None:
    form_key = key(form)
    if 0 < len(form_key) <= MAX_KEY_LENGTH:
        names = table.setdefault(form_key, [])
        if name not in names[-2:]:  # one name's forms are added together
            names.append(name)


class Names:
    """Lookup tables, from a key to labels or values. Of the entities' tables, an earlier one wins."""

    def __init__(self, graph: Graph) -> None:
        self.exact: Table = {}
        self.aliases: Table = {}
        self.short: Table = {}
        self.codes: Table = {}  # read it through `coded`; a code that is one slip away is another code
        self.values: Table = {}
        self.symbolic: set[str] = set()  # such as an album named ？
        self._spellings: set[str] = set()
        self._plain_ids: set[str] = set()  # digits that are an id even with no sign or word before them
        store = graph.store
        for record in store.records():
            self._add_record(record, store.schema.kinds[record.kind].has_names)
        for kind in store.schema.kinds.values():
            self._add_kind(store, kind)
        self.short = {form: names for form, names in self.short.items() if len(names) <= _MAX_NAMESAKES}
        for value in graph.view.plain_values(graph.passage_relations, 2 * MAX_KEY_LENGTH):
            pieces = [piece for piece in _LIST_MARK.split(value) if len(piece.strip()) > 1]
            for form in {value, *_short_forms(value), *pieces}:
                _add(self.values, form, value)
        tables = (self.exact, self.aliases, self.short, self.codes, self.values)
        # For each first two characters, the lengths of the keys that begin so.
        self.lengths: dict[str, set[int]] = {}
        for table in tables:
            for form_key in table:
                self.lengths.setdefault(form_key[:2], set()).add(len(form_key))

    def coded(self, form: str, typed: str, before: str = "") -> list[str]:
        """The records with this code. "far" is no airport, and 98 is no invoice unless `before` ends in #."""
        if form.isdigit():
            sure = form in self._plain_ids or before.endswith(("#", "＃"))
        else:
            sure = not form.isalpha() or typed in self._spellings
        return self.codes.get(form, []) if sure else []

    def _add_record(self, record: Record, has_name: bool) -> None:
        _, _, name, label, _ = record
        _add(self.exact, label, label)
        if not label.isalnum() and not key(label):
            self.symbolic.add(label)
        if name != label:
            _add(self.exact, name, label)
        for form in {*_short_forms(name)} - {name} if has_name else ():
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
        for label, code in codes:
            if code.isdigit():
                plain = len(code) >= _BARE_ID_DIGITS or (long_ids and not _YEAR.fullmatch(code))
                self._plain_ids.update([key(code)] * plain)
                for form in [code] * (plain or bool(phrases)) + [code.join(phrase) for phrase in phrases]:
                    _add(self.codes, form, label)
            elif not key(code).isalpha():
                _add(self.aliases, code, label)
            elif len(code) > 1:
                _add(self.codes, code, label)
                self._spellings.update((code, code.upper()))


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
