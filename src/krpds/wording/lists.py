"""A result's records or groups as a list, after the words that say how they were chosen."""

from krpds.query.columns import shape_of
from krpds.query.result import Result
from krpds.query.trails import trail_of
from krpds.query.tree import AnyOf, Condition, Filter, flattened, names_in, options
from krpds.store import Graph
from krpds.wording.items import Items
from krpds.wording.lookups import fits_sentences, row_sentences, selected
from krpds.wording.phrases import MOST_STATED, WHOLE_LIST, Stored
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words

FEW = 3
_HANDFUL = 5  # so many are all suggested


class Lists:
    """`rows` are those that the reply states."""

    def __init__(self, words: QueryWords, result: Result, graph: Graph, few: bool) -> None:
        self._words, self._result, self._graph, self._few = words, result, graph, few
        self._query, self._shape = result.query, shape_of(result.query)
        self._items = Items(words, result, graph.store, few)
        left = result.total - result.query.offset
        whole, part = (_HANDFUL, FEW) if few else (WHOLE_LIST, MOST_STATED)
        self.rows = result.first(left if left <= whole else part)
        self._left = left - len(self.rows)

    def sentences(self) -> list[Words]:
        query, result, words = self._query, self._result, self._words
        if not result.total:
            return [words.say("no groups", heading=self._group_heading(False), condition=words.having(query))]
        sentences = self._records() if self._shape == "records" else [self._groups()]
        if self._left:
            sentences.append(words.say("others fit" if self._few else "left", self._left))
        elif query.offset:
            sentences.append(words.say("no more"))
        path = query.group or (query.order.path if query.order and self._shape == "records" else None)
        if result.lacking and path and not (self._few or query.offset):
            heading = words.title(query.kind, trail_of(words.schema, [query.kind], path))
            sentences.append(words.say("lacking", result.lacking, heading=heading))
        return sentences

    def _records(self) -> list[Words]:
        query, result, rows, words = self._query, self._result, self.rows, self._words
        apart = result.total == 1 and not self._few and fits_sentences(result, rows)
        cells = [] if apart or self._asks_what_it_gives() else selected(result, rows[0])
        top = bool(query.order and query.limit and not query.offset)
        unsaid = bool(cells) if top else bool(query.order) and not self._is_ranked()
        items = self._items.listing(rows, asked=bool(cells), labelled=unsaid)
        after = row_sentences(words, self._graph, result, rows[0]) if apart else []
        if self._few:
            shown = all(_shows_in_an_item(part, result.total == 1) for part in flattened(query.where))
            phrase = "suggest more" if query.offset else "suggest any" if shown else "suggest"
            return [words.found(phrase, query, items=items)]
        if top:
            return [self._top(items + self._other_side()), *after]
        headings = words.listed([words.title(query.kind, trail) for trail, _ in cells])
        if query.offset:
            opening = self._page(words.chosen(query, result.total))
            opening = words.say("with their", opening=opening, heading=headings) if cells else opening
        elif cells:
            opening = words.say(
                "each", result.total, subject=words.chosen(query, result.total), heading=headings
            )
        elif query.limit and result.matched > result.total:
            opening = words.say("first of", result.total, subject=words.subject(query, result.matched))
        elif names_in(query):
            opening = words.say("here", result.total, kinds=words.called(query.kind, result.total))
        elif result.total == 1 and (lone := self._lone(items)):
            return [lone, *after]
        else:
            opening = words.found("there are counted", query, result.total + result.lacking)
        return [words.say("list", opening=self._in_order(opening), items=items), *after]

    def _asks_what_it_gives(self) -> bool:
        """Whether every selected cell would only repeat the value that the records were found by."""
        query = self._query
        given = {equal[0].path for part in flattened(query.where) if len(equal := options(part)) == 1}
        cells = (values for row in self.rows for _, values in selected(self._result, row))
        return bool(query.select) and {*query.select} <= given and all(len(values) == 1 for values in cells)

    def _lone(self, item: Words) -> Words:
        """One record comes first in its sentence, unless others could not be judged."""
        query, result, words = self._query, self._result, self._words
        name, claims = words.claim(query)
        if name and len(claims) == 1:
            return words.statement(item, claims[0], query.kind, holds=True)
        if name or words.chinese or result.lacking or result.unreadable or not query.where:
            return []
        return words.found("only", query, 1, items=item)

    def _is_ranked(self) -> bool:
        query = self._query
        return bool(query.order) and self._result.total > 1 and not (query.limit and self._shape == "records")

    def _in_order(self, opening: Words) -> Words:
        words = self._words
        return (
            words.say("in order", None, opening=opening, **words.ranking(self._query))
            if self._is_ranked()
            else opening
        )

    def _page(self, subject: Words) -> Words:
        first, last = self._query.offset + 1, self._query.offset + len(self.rows)
        return self._words.say("page", len(self.rows), first=f"{first:,}", last=f"{last:,}", subject=subject)

    def _top(self, items: Words, groups: Words | None = None) -> Words:
        query, total, words = self._query, self._result.total, self._words
        tie = query.limit == 1 and total > 1
        thing = groups or ([] if query.where else [words.called(query.kind, total)])
        phrase = ("tie" if tie else "top") + ("" if thing else " of them")
        ranked = words.say(phrase, total, thing=thing, items=items, **words.ranking(query))
        if not query.where:
            return ranked
        names = names_in(query)
        subject = words.say("those", len(names), kinds=words.called(query.kind)) if names[2:] else []
        return words.say("within", subject=subject or words.subject(query), said=ranked)

    def _other_side(self) -> Words:
        """Of two named records that were ranked, the one that lost, to show how they compare."""
        query, words, store = self._query, self._words, self._graph.store
        if not query.order or query.order.aggregate or len(names := names_in(query)) != 2:
            return []
        trail = trail_of(words.schema, [query.kind], query.order.path)
        for record in filter(None, map(store.labelled, names)):
            values = self._result.walker.along(record, trail) if record not in self._result.records else []
            if len(values) == 1 and trail:
                value = self._items.quoted(values[0], trail)
                return words.say("against", subject=Stored(record.label), value=value)
        return []

    def _group_heading(self, many: bool) -> Words:
        query, words = self._query, self._words
        trail = self._result.columns[0].trail
        if query.group:
            return words.groups(query, 1 + many)
        return words.title(query.kind, trail, many=many) if trail else [words.called(query.kind, 1 + many)]

    def _groups(self) -> Words:
        query, result, words = self._query, self._result, self._words
        top = bool(query.order and query.limit and not query.offset)
        cells = any(column.selected and not column.aggregate for column in result.columns[1:])
        items = self._items.listing(self.rows, labelled=cells)
        heading = self._group_heading(many=top and result.total > 1)
        if query.having:
            heading = words.say("having", subject=heading, condition=words.having(query))
        if top:
            return self._top(items, heading)
        if query.offset:
            return words.say("list", opening=self._page(words.say("rest", result.total)), items=items)
        whole = query.model_copy(update={"limit": None})
        figures = [words.title(query.kind, c.trail, c.aggregate) for c in result.columns if c.aggregate]
        if figures or query.per:
            opening = words.say(
                "by", figures=words.listed(figures) or words.called(query.kind), heading=heading
            )
            opening = words.say("for", subject=words.scope(whole), said=opening) if query.where else opening
        elif query.limit:
            headings = words.title(query.kind, result.columns[0].trail, many=True)
            opening = words.say(
                "first of",
                result.total,
                subject=words.say("its", heading=headings, subject=words.scope(whole)),
            )
        elif result.total == 1 and not result.columns[1:]:
            return words.valued("value for", heading, subject=words.scope(whole), value=items)
        else:
            trails = [column.trail for column in result.columns if column.selected]
            opening = words.how_many(
                whole, trails if query.group is None else [result.columns[0].trail], result.total
            )
        return words.say("list", opening=self._in_order(opening), items=items)


def _shows_in_an_item(part: Filter, alone: bool) -> bool:
    """Whether a record's name, or a value that is quoted beside it, shows how the condition was read."""
    if isinstance(part, AnyOf):
        return all(_shows_in_an_item(option, True) for option in part.any)
    if not isinstance(part, Condition) or part.aggregate or any(step[0] == "~" for step in part.path):
        return False
    return part.op == "contains" or (part.op == "=" and alone if part.path else part.op == "!=")
