"""A result's records or groups as a list, after the words that say how they were chosen."""

from krpds.query.columns import shape_of
from krpds.query.result import Result
from krpds.query.trails import trail_of
from krpds.query.tree import names_in
from krpds.store import Graph
from krpds.wording.items import Items, listing
from krpds.wording.lookups import fits_sentences, row_sentences, selected
from krpds.wording.phrases import MOST_STATED, WHOLE_LIST, Stored
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words

FEW = 3


class Lists:
    """`rows` are those that the reply states."""

    def __init__(self, words: QueryWords, result: Result, graph: Graph, few: bool) -> None:
        self._words, self._result, self._query, self._graph, self._few = (
            words,
            result,
            result.query,
            graph,
            few,
        )
        self._shape = shape_of(result.query)
        self._items = Items(words, result, few)
        left = result.total - result.query.offset
        self.rows = result.first(FEW if few else left if left <= WHOLE_LIST else MOST_STATED)

    def sentences(self) -> list[Words]:
        query, result, words = self._query, self._result, self._words
        if not result.total:
            return [words.say("no groups", subject=self._grouped_subject())]
        left = result.total - query.offset - len(self.rows)
        sentences = self._records() if self._shape == "records" else [self._groups()]
        if left:
            sentences.append(words.say("left", left))
        path = query.group or (query.order.path if query.order and self._shape == "records" else None)
        if result.lacking and path:
            heading = words.title(query.kind, trail_of(words.schema, [query.kind], path))
            sentences.append(words.say("lacking", result.lacking, heading=heading))
        return sentences

    def _records(self) -> list[Words]:
        query, result, rows, words = self._query, self._result, self.rows, self._words
        apart = result.total == 1 and not self._few and fits_sentences(result, rows)
        items = listing(words, self._items, rows, asked=not apart)
        after = row_sentences(words, self._graph, result, rows[0]) if apart else []
        subject = words.subject(query, result.matched)
        if self._few:
            return [words.found("suggest", query, items=items)]
        if query.order and query.limit and not query.offset:
            return [self._top(subject, items), self._other_side(), *after]
        if query.offset:
            opening = self._page("page", subject=words.chosen(query, result.matched))
        elif query.limit and result.matched > result.total:
            opening = words.say("first of", result.total, subject=subject)
        else:
            opening = words.found("there are counted", query, result.total + result.lacking)
        cells = [] if apart else selected(result, rows[0])
        if len(cells) == 1 and not query.offset:
            opening = words.say(
                "with their", len(rows), opening=opening, heading=words.title(query.kind, cells[0][0])
            )
        return [words.say("list", opening=self._in_order(opening), items=items), *after]

    def _in_order(self, opening: Words) -> Words:
        query = self._query
        ranked = query.order and self._result.total > 1 and not (query.limit and self._shape == "records")
        return (
            self._words.say("in order", opening=opening, **self._words.ranking(query)) if ranked else opening
        )

    def _page(self, phrase: str, **parts: Words) -> Words:
        first, last = self._query.offset + 1, self._query.offset + len(self.rows)
        return self._words.say(phrase, self._result.total, first=f"{first:,}", last=f"{last:,}", **parts)

    def _top(self, subject: Words, items: Words, groups: Words | None = None) -> Words:
        total, words = self._result.total, self._words
        phrase = ("tie" if self._query.limit == 1 and total > 1 else "top") + (" group" if groups else "")
        return words.say(
            phrase, total, subject=subject, thing=groups or [], items=items, **words.ranking(self._query)
        )

    def _other_side(self) -> Words:
        """Of named records that were ranked, those that lost, since the question was how they compare."""
        query, words, store = self._query, self._words, self._graph.store
        if not query.order or query.order.aggregate or len(names := names_in(query)) > FEW:
            return []
        trail, items = trail_of(words.schema, [query.kind], query.order.path), []
        for record in filter(None, map(store.labelled, names)):
            values = self._result.walker.along(record, trail) if record not in self._result.records else []
            if len(values) == 1 and trail:
                items.append(
                    words.say("aside", thing=Stored(record.label), aside=self._items.quoted(values[0], trail))
                )
        return words.say("against", items=words.listed(items)) if items else []

    def _grouped_subject(self) -> Words:
        query, words = self._query, self._words
        subject = words.subject(query, self._result.matched)
        return (
            words.say("having", subject=subject, condition=words.having(query)) if query.having else subject
        )

    def _groups(self) -> Words:
        query, result, words = self._query, self._result, self._words
        subject, items = self._grouped_subject(), listing(words, self._items, self.rows)
        lead = result.columns[0]
        top = bool(query.order and query.limit and not query.offset)
        many = top and result.total > 1
        heading = (
            words.title(query.kind, lead.trail, many=many)
            if lead.trail
            else [words.called(query.kind, 1 + many)]
        )
        if top:
            return self._top(subject, items, heading)
        figures = [words.title(query.kind, c.trail, c.aggregate) for c in result.columns if c.aggregate]
        if figures:
            opening = words.say(
                "by" if query.where or query.having else "all by",
                figures=words.listed(figures),
                heading=heading,
                subject=subject,
            )
        else:
            headings = [
                words.title(query.kind, c.trail, many=result.total > 1) for c in result.columns if c.selected
            ]
            total = 1 if query.offset or query.limit else result.total
            opening = words.say("values", total, heading=words.listed(headings), subject=subject)
        if query.offset:
            opening = self._page("page of groups", opening=opening)
        return words.say("list", opening=self._in_order(opening), items=items)
