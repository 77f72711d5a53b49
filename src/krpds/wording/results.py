"""A query's result in words."""

from typing import NamedTuple

from krpds.plan import Choice, Draft, Language
from krpds.query.columns import shape_of
from krpds.query.result import Column, Entry, Result
from krpds.query.trails import trail_of
from krpds.query.tree import Query, flattened, name_of, names_in, options
from krpds.reply import Fact, Kind
from krpds.store import Graph
from krpds.wording.drafts import as_fact
from krpds.wording.items import Items
from krpds.wording.lists import FEW, Lists
from krpds.wording.lookups import (
    equals,
    fits_sentences,
    row_sentences,
    selected,
    shows,
    told,
    trimmed,
    turned,
)
from krpds.wording.phrases import text_of
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words, lowered
from krpds.wording.verdicts import unsettled_sentences, verdict_sentences


class Wording(NamedTuple):
    draft: Draft
    kind: Kind
    said: int  # rows stated, so that the next page's offset is the query's plus this

    @property
    def text(self) -> str:
        return self.draft.text

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(map(as_fact, self.draft.quoted)) if self.kind == "answer" else ()


def word_result(
    query: Query, result: Result, graph: Graph, language: Language, *, few: bool = False
) -> Wording:
    """With `few`, as a recommendation: three records, each with the facts that make it fit."""
    return _Teller(query, result, graph, language, few).wording()


class _Teller:
    def __init__(self, query: Query, result: Result, graph: Graph, language: Language, few: bool) -> None:
        self._query, self._result, self._graph = query, result, graph
        self._words = QueryWords(language, graph.store.schema, result)
        self._shape = shape_of(query)
        self._few = few and self._shape == "records" and query.test is None
        self._lists = Lists(self._words, result, graph, self._few)
        self._rows = self._lists.rows

    def wording(self) -> Wording:
        query, result, words = self._query, self._result, self._words
        if refusal := self._refusal():
            return Wording(words.draft(refusal), "unknown", 0)
        if query.test and result.verdict is None:
            sentences, quotes = unsettled_sentences(words, self._graph, result)
            return Wording(
                words.draft(sentences), "answer" if quotes else "unknown", result.size if quotes else 0
            )
        if query.test:
            return Wording(words.draft(verdict_sentences(words, self._graph, result)), "answer", result.size)
        first, *rest = self._sentences()
        if result.verdict is not None and not (words.chinese and text_of(first[0]).startswith("没有")):
            first = words.say("affirm any" if result.verdict else "deny any", said=lowered(first))
        unread = words.say("unreadable", result.unreadable) if result.unreadable else []
        return Wording(words.draft([first, *rest, unread, self._strangers()]), "answer", len(self._rows))

    def _strangers(self) -> Words:
        """Those of several names that no record has, lest they be passed over in silence."""
        names, store, words = names_in(self._query), self._graph.store, self._words
        if len(names) <= max(1, self._result.matched):
            return []
        absent = [name for name in names if not (store.named(name) or store.labelled(name))]
        return words.say("no name", words=words.names(absent[:FEW], "or")) if absent else []

    def _refusal(self) -> list[Words]:
        """A search may find nothing, but a record, a year or a cell that is asked for has to be there."""
        query, result, words = self._query, self._result, self._words
        if result.total and not result.size:
            return [words.say("end")]
        if not result.matched:
            asks = query.test or (query.test is None and self._is_keyed() and self._shape != "figures")
            return [words.found("no rows", query)] if asks else []
        if query.test is not None or (result.has_values or (not result.total and query.having)):
            return []
        trails = [column.trail for column in result.columns if column.selected and column.trail]
        if not result.total and (query.order or query.group):
            ungrouped = query.group and result.lacking == result.matched
            path = query.order.path if query.order and not ungrouped else query.group
            trails = [trail_of(words.schema, [query.kind], path or ())]
        labels = [record.label for record in result.records] if 0 < result.total <= FEW else []
        return [words.empty(query.kind, trails, words.names(labels, "or") or words.subject(query))]

    def _is_keyed(self) -> bool:
        """Whether the conditions spell out a record, as a name, a key or a year does."""
        query, schema = self._query, self._words.schema
        kind, parts = schema.kinds[query.kind], list(map(options, flattened(query.where)))
        if not (all(parts) and (query.select or names_in(query))):
            return False
        own = {(), *((name,) for name in (*kind.named_by, *kind.key))}
        trails = (trail_of(schema, [query.kind], equal[0].path) for equal in parts)
        ends = (trail[-1].relation for trail in trails if trail)
        return any(equal[0].path in own for equal in parts) or any(end.is_year or end.role for end in ends)

    def _sentences(self) -> list[Words]:
        query, result, words = self._query, self._result, self._words
        counted = self._shape == "figures" and all(figure.aggregate == "count" for figure in query.figures)
        if not result.matched and not (counted and query.test is None):
            return [words.found("there are none", query)]
        if self._shape == "figures":
            cells = zip(result.columns, self._rows[0].entries, strict=True)
            return [said for place, cell in enumerate(cells) for said in self._figure(*cell, again=place > 0)]
        if self._shape == "records" and result.total and (sentences := self._look_up()):
            return sentences
        return self._lists.sentences()

    def _figure(self, column: Column, entry: Entry, again: bool) -> list[Words]:
        query, words = self._query, self._words
        if not column.trail and not (query.limit or query.order):
            return [words.found("there are counted", query, int(entry.figure or 0))]
        subject = words.scope(query)
        if entry.figure is None:
            return [words.empty(query.kind, [column.trail], subject)]
        if column.aggregate == "count":
            return [words.how_many(query, [column.trail], int(entry.figure))]
        value = words.figure(entry.figure, column.trail, column.aggregate)
        if entry.values:
            value = Items(words, self._result, self._graph.store).quoted(entry.values[0], column.trail)
            holders = [held.steps[0].origin for held in entry.values]
            value = value if holders[FEW:] else words.say("aside", thing=value, aside=words.names(holders))
        heading, plain = (words.title(query.kind, column.trail, how) for how in (column.aggregate, None))
        lacking = words.say("lacking", entry.lacking, heading=plain) if entry.lacking else []
        phrase = "value for" if query.limit or (query.where and not words.named(query)) else "figure"
        return [
            words.valued("figure again" if again else phrase, heading, subject=subject, value=value),
            lacking,
        ]

    def _look_up(self) -> list[Words]:
        """Sentences, where the records were named or are found by one fact; else nothing."""
        query, result, rows, words = self._query, self._result, self._rows, self._words
        parts = list(map(options, flattened(query.where)))
        plain = not (self._few or query.order or query.limit or query.offset) and len(rows) == result.total
        if not (plain and parts and all(parts) and fits_sentences(result, rows)):
            return []
        asked = bool(selected(result, rows[0]))
        if asked and len(rows) <= FEW and self._is_spelt_by_names():
            return [sentence for row in rows for sentence in row_sentences(words, self._graph, result, row)]
        condition = parts[0][0]
        if parts[1:] or parts[0][1:] or not condition.path or (asked and len(rows) > FEW):
            return []
        trail = trail_of(words.schema, [query.kind], condition.path)
        last = trail[-1].relation
        shared = (
            last.type != "link" and 10 * last.distinct < 9 * last.filled
        )  # a city, and not a phone number
        if (rows[1:] and not (len(trail) == 1 and trail[0].inverse)) or (shared and not asked):
            return []
        reached = (result.walker.along(record, trail, name_of(condition)) for record in result.records)
        found = [next((v for v in values if equals(v, condition, trail)), None) for values in reached]
        leads = [turned(trimmed(value.steps)) for value in found if value]
        if len(leads) < len(rows) or trail[-1].type == "passage":
            return []
        if not asked:
            flags = [value for value in found if value and trail[-1].type == "yes-no"]
            return told(words, self._graph, [list(map(Choice, leads))], flags)
        chains = zip(rows, leads, strict=True)
        return [said for row, lead in chains for said in row_sentences(words, self._graph, result, row, lead)]

    def _is_spelt_by_names(self) -> bool:
        """Whether the labels of the rows already show how each condition was read."""
        query = self._query
        kind, parts = self._words.schema.kinds[query.kind], list(map(options, flattened(query.where)))
        if not kind.has_names and len(parts) == len(kind.named_by) > 1 and not self._words.open_parts(query):
            return True
        return all(
            not equal[0].path or any(shows(record.label, name_of(condition)) for condition in equal)
            for equal in parts
            for record in self._result.records
        )
