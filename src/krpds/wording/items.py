"""A result's rows as items: each name with the values that were asked for, ranked or compared."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from krpds.plan import Choice
from krpds.query.result import Column, Entry, Result, Row
from krpds.query.trails import Trail, trail_of
from krpds.query.tree import Condition, Query, conditions, flattened, name_of, options
from krpds.query.walking import Reached
from krpds.store.records import Record, Store
from krpds.store.words import cut, holds_words, terms
from krpds.text.passages import sentences
from krpds.wording.lookups import equals, is_own_name, shows, turned
from krpds.wording.phrases import Stored, joined, text_of, unstopped
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words

MOST_VALUES = 5  # of one cell in a list
_MOST_GROUNDS = 3
_LONG = 120  # characters; of a longer text only a sentence is quoted as a ground
_VERY_LONG = 400  # and of this, only the first sentence is listed, even if it was asked for
_UNQUOTED = str.maketrans("", "", "“”")
_CLAUSE = re.compile(r".+?(?:[，；、]|[,;](?= )|$)", re.DOTALL)


class _Shown(NamedTuple):
    heading: Words
    values: Words


def sentence_with(text: str, words: str, longest: int = _VERY_LONG) -> tuple[int, int]:
    """The first sentence that has most of these words; of a run-on sentence, some clauses."""

    def found(span: tuple[int, int]) -> int:
        held = f" {cut(text[slice(*span)])} " if words else ""
        return sum(f" {term} " in held for term in terms(words))

    start, end = max(sentences(text), key=found)
    if end - start <= 2 * longest:
        return start, end
    clauses = [clause.span() for clause in _CLAUSE.finditer(text, start, end)]
    start, end = max(clauses, key=found)
    end = max(stop for _, stop in clauses if stop <= max(end, start + longest))
    quote = text[start:end]
    return end - len(quote.lstrip()), start + len(quote.rstrip("，；、,;") or quote)


class Items:
    """With `few`, a lone record is given with every fact that makes it fit, and not only those that vary."""

    def __init__(self, words: QueryWords, result: Result, store: Store, few: bool = False) -> None:
        self._store = store
        self._words, self._result, self._query, self._few = words, result, result.query, few
        self._each_fits = few and result.total == 1
        single = [equal[0] for part in flattened(result.query.where) if len(equal := options(part)) == 1]
        self._equalities = [condition for condition in single if condition.path]
        self._grounds: dict[tuple[str, ...], list[Condition]] = {}
        for condition in conditions(result.query.where):
            alike = condition in single or (condition.op == "=" and isinstance(condition.value, Query))
            telling = condition.op != "empty" and (self._each_fits or not alike)
            if condition.path and telling and not condition.aggregate:
                self._grounds.setdefault(condition.path, []).append(condition)

    def listing(self, rows: Sequence[Row], asked: bool = True, labelled: bool = False) -> Words:
        """Without `asked`, the selected cells are left for a sentence of their own.

        Values go bare only if they all have one heading, which the words before the list then give.
        """
        words, items = self._words, [self._item(row, asked) for row in rows]
        headings = {"".join(map(text_of, one.heading)) for _, shown in items for one in shown} - {""}
        labelled = labelled or self._few or len(headings) > 1
        said = []
        for name, shown in items:
            parts = [
                words.say(
                    "labelled",
                    heading=[text_of(word).translate(_UNQUOTED) for word in heading],
                    values=values,
                )
                if heading and labelled
                else values
                for heading, values in shown
            ]
            aside = joined(parts, words.word("semicolon"))
            said.append(words.say("aside", thing=name, aside=aside) if parts else name)
        return words.listed(said)

    def _item(self, row: Row, asked: bool) -> tuple[Words, list[_Shown]]:
        (lead, *columns), (head, *entries) = self._result.columns, row.entries
        shown = [
            self._cell(column, entry)
            for column, entry in zip(columns, entries, strict=True)
            if (asked or not column.selected)
            and (column.aggregate or not is_own_name(self._result, column.trail, entry.values, row))
        ]
        if not row.record:
            return self._cell(lead, head).values, shown
        shown += self._grounds_of(row.record, {column.path for column in columns if not column.aggregate})
        return self._parts_of(row.record) or [self._name(row.record, self._found_by(row.record))], shown

    def _name(self, record: Record, choices: Sequence[Choice]) -> Stored:
        """The list says its kind, so "Queen (artist)" is "Queen", unless another artist is too."""
        if record.label == record.name or not record.label.startswith(record.name):
            return Stored(record.label, tuple(choices))
        if sum(other.kind == record.kind for other in self._store.named(record.name)) != 1:
            return Stored(record.label, tuple(choices))
        return Stored(record.name, tuple(replace(choice, piece=(0, len(record.name))) for choice in choices))

    def _parts_of(self, record: Record) -> Words:
        """Among the rows of 1982, "Kenya, 1982" is "Kenya"."""
        parts = []
        for relation in self._words.open_parts(self._query) if record.label == record.name else ():
            values = self._result.walker.along(record, self._trail((relation.name,)))
            timed = relation.is_year or relation.type == "date"
            if len(values) != 1 or not (timed or any(map(str.isalpha, values[0].text))):
                return []
            parts.append([Stored(values[0].text, (Choice(values[0].steps),))])
        return joined(parts, ", ")

    def _trail(self, path: tuple[str, ...]) -> Trail:
        return trail_of(self._words.schema, [self._query.kind], path)

    def _found_by(self, record: Record) -> tuple[Choice, ...]:
        """The facts that a name states by being listed under a condition of equality."""
        found = []
        for condition in () if self._each_fits else self._equalities:
            trail = self._trail(condition.path)
            values = self._result.walker.along(record, trail, name_of(condition))
            found += [Choice(turned(value.steps)) for value in values if equals(value, condition, trail)][:1]
        return tuple(found)

    def _cell(self, column: Column, entry: Entry) -> _Shown:
        words = self._words
        shared = (
            len(self._query.group or ())
            if column is not self._result.columns[0] and not column.aggregate
            else 0
        )
        heading = words.title(self._query.kind, column.trail[shared:], column.aggregate)
        if entry.is_empty:
            return _Shown([], words.say("empty cell", heading=heading))
        if entry.figure is not None:
            return _Shown(heading, words.figure(entry.figure, column.trail, column.aggregate))
        sought = self._sought(column.path)
        values = [
            self.quoted(value, column.trail, sought, _VERY_LONG) for value in entry.values[:MOST_VALUES]
        ]
        if more := len(entry.values) - len(values):
            values.append(words.say("more values", more))
        return _Shown(heading, words.listed(values))

    def _sought(self, path: tuple[str, ...]) -> str:
        found = self._grounds.get(path, ())
        return " ".join(name_of(c) for c in found if c.op == "contains" and not isinstance(c.value, Query))

    def _grounds_of(self, record: Record, shown: set[tuple[str, ...]]) -> list[_Shown]:
        grounds = []
        for path, found in self._grounds.items():
            trail = self._trail(path)
            if path in shown or any(way.inverse for way in trail):
                continue
            values = self._result.walker.along(record, trail)
            if values[1:] or any(condition.op == "contains" for condition in found):
                values = [
                    value for value in values if any(meets(value, condition, trail) for condition in found)
                ]
            if values and not self._is_in_name(record, trail, values[0]):
                quoted = [self.quoted(value, trail, self._sought(path)) for value in values[:_MOST_GROUNDS]]
                heading = [] if trail[-1].type == "passage" else self._words.title(self._query.kind, trail)
                grounds.append(_Shown(heading, self._words.listed(quoted)))
        return grounds or (self._introduction(record) if self._few and not shown else [])

    def _is_in_name(self, record: Record, trail: Trail, value: Reached) -> bool:
        relation = trail[-1].relation
        naming = relation.is_year or relation.name in self._words.schema.kinds[self._query.kind].named_by
        return (naming or relation.says_sort) and shows(record.label, value.text)

    def _introduction(self, record: Record) -> list[_Shown]:
        """With no condition to meet, a record is recommended by the opening of its passage."""
        relations = self._words.schema.kinds[self._query.kind].relations
        trails = (self._trail((relation.name,)) for relation in relations if relation.type == "passage")
        found = ((trail, value) for trail in trails for value in self._result.walker.along(record, trail))
        return [_Shown([], self.quoted(value, trail)) for trail, value in list(found)[:1]]

    def quoted(self, value: Reached, trail: Trail, sought: str = "", longest: int = _LONG) -> Words:
        if not trail:
            return [Stored(value.text)]
        relation, words = trail[-1].relation, self._words
        long = relation.type != "link" and len(value.text) > longest
        ground = relation.type == "passage" and longest == _LONG
        piece = sentence_with(value.text, sought, longest) if long or ground else None
        choice = Choice(value.steps, piece=piece)
        if value.record and value.text == value.record.label and not trail[-1].targets[1:]:
            return [self._name(value.record, [choice])]
        stored = Stored(choice.quote, (choice,))
        if piece or relation.type == "passage":
            return words.say("quoted", words=stored)
        if relation.type == "yes-no" and value.text.isdigit():
            return [stored, " = ", words.word("yes" if value.number else "no")]
        return words.stored(unstopped(stored) if relation.type != "link" else stored, relation)


def meets(value: Reached, condition: Condition, trail: Trail) -> bool:
    """Of a cell's several values, whether this is one that a condition looks for."""
    if isinstance(condition.value, Query) or condition.op not in ("=", "contains"):
        return False
    return (
        equals(value, condition, trail)
        if condition.op == "="
        else holds_words(value.text, name_of(condition))
    )
