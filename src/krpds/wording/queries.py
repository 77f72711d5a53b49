"""A query in plain words, so that a misreading shows."""

from krpds.plan import Choice, Language
from krpds.query.result import Result
from krpds.query.tree import Condition, Query, names_in
from krpds.store.schema import Schema
from krpds.wording.conditions import ConditionWords
from krpds.wording.phrases import Stored
from krpds.wording.speech import Words


class QueryWords(ConditionWords):
    def __init__(self, language: Language, schema: Schema, result: Result) -> None:
        super().__init__(language, schema)
        self._inner = result.inner

    def found(self, phrase: str, query: Query, n: int = 2, **parts: Words) -> Words:
        """A phrase about so many of the query's records, with gaps for `kinds` and `condition`."""
        kinds, condition = self.called(query.kind, n), self.conditions(query.where, [query.kind], n)
        counter = "条" if kinds.endswith("记录") else "个"
        return self.say(phrase, n, kinds=kinds, condition=condition, counter=counter, **parts)

    def subject(self, query: Query, n: int | None = None) -> Words:
        """The records that meet `where`: by name, if that is how they were chosen."""
        names = names_in(query)
        if names and n in (None, len(names)):
            return self.listed([[Stored(name)] for name in names])
        return self.found("subject", query) if n is None else self.found("counted subject", query, n)

    def chosen(self, query: Query, n: int | None = None) -> Words:
        """As `subject`, with the order and limit that choose among them."""
        subject = self.subject(query, n)
        if query.order and query.limit:
            phrase = "best" if query.limit == 1 else "best few"
            return self.say(phrase, query.limit, subject=subject, **self.ranking(query))
        return self.say("first few", query.limit, subject=subject) if query.limit else subject

    def inner_value(self, query: Query, outer: Condition) -> Words:
        result = self._inner[query]
        place, column = next((place, c) for place, c in enumerate(result.columns) if c.selected)
        words = self.chosen(query)
        if query.having:
            words = self.say("having", subject=words, condition=self.having(query))
        if not column.trail and not column.aggregate:
            return words if names_in(query) and not query.limit else self.say("one of", subject=words)
        same = (column.path, column.aggregate) == (outer.path, outer.aggregate) and names_in(query)
        heading = self.title(query.kind, column.trail, column.aggregate)
        words = self.say("theirs" if same else "its", heading=heading, subject=words)
        entry = result.row(0).entries[place] if result.size == 1 else None
        if entry and entry.figure is not None:
            return self.say(
                "aside", thing=words, aside=self.figure(entry.figure, column.trail, column.aggregate)
            )
        if entry and len(entry.values) == 1 and column.trail[-1].type != "passage":
            stored = Stored(entry.values[0].text, (Choice(entry.values[0].steps),))
            return self.say("aside", thing=words, aside=self.stored(stored, column.trail[-1].relation))
        return words
