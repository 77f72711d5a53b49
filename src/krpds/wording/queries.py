"""A query in plain words, so that a misreading shows."""

from collections.abc import Sequence

from krpds.plan import Choice, Language
from krpds.query.columns import shape_of
from krpds.query.result import Result
from krpds.query.trails import Trail, trail_of
from krpds.query.tree import Condition, Filter, Query, flattened, name_of, names_in, options
from krpds.store.schema import Relation, Schema
from krpds.wording.chinese.kinds import counter_of
from krpds.wording.conditions import MOST_NAMED, ConditionWords, is_code
from krpds.wording.phrases import Stored
from krpds.wording.speech import Words


class QueryWords(ConditionWords):
    def __init__(self, language: Language, schema: Schema, result: Result) -> None:
        super().__init__(language, schema)
        self._result = result
        if self.chinese and shape_of(result.query) in ("records", "figures"):
            self.counter = counter_of(self._noun(result.query, 2))

    def open_parts(self, query: Query) -> list[Relation]:
        """Of the columns that name a row, as in "Kenya, 1982", those that the query leaves open."""
        single = (equal[0] for part in flattened(query.where) if len(equal := options(part)) == 1)
        fixed = {c.path[:1] for c in single if not c.path[1:] or self._is_code(query, c)}
        kind = self.schema.kinds[query.kind]
        relations = {relation.name: relation for relation in kind.relations if self.is_name_part(relation)}
        return [relations[name] for name in kind.named_by if name in relations and (name,) not in fixed]

    def _is_code(self, query: Query, condition: Condition) -> bool:
        return is_code(condition, trail_of(self.schema, [query.kind], condition.path))

    def named(self, query: Query) -> list[str]:
        """The names or codes, if the query's records are chosen by those alone."""
        where = flattened(query.where)
        equal = options(where[0]) if len(where) == 1 else []
        return names_in(query) or [name_of(c) for c in equal if not c.path[1:] and self._is_code(query, c)]

    def _noun(self, query: Query, n: int) -> str:
        """Rows that only their country tells apart are countries, if their kind has no better name."""
        noun, parts = self.called(query.kind, n), self.open_parts(query)
        listed = query is self._result.query and shape_of(query) == "records"
        if not (
            listed and len(parts) == 1 and noun.endswith(("record", "records")) and self.is_noun(parts[0])
        ):
            return noun
        ranked_by_it = query.order and query.order.path == (parts[0].name,)
        if ranked_by_it or not self._result.total or any(r.label != r.name for r in self._result.records):
            return noun
        return self.heading(parts[0], many=n != 1)

    def found(self, phrase: str, query: Query, n: int = 2, **parts: Words) -> Words:
        """A phrase about so many of the query's records, with gaps for `kinds` and `condition`."""
        where = flattened(query.where)
        role = next(((part, link) for part in where if (link := self._role(query, part))), None)
        if role is None or (self.chinese and where[1:]):
            kinds, condition = self._noun(query, n), self.conditions(where, [query.kind], n)
        else:
            part, link = role
            where.remove(part)
            others = self.conditions(where, [query.kind], n)
            kinds = self.heading(link, many=n != 1, one=n == 1)
            condition = self.say("belonging", value=self.values_of(options(part), link), condition=others)
        return self.say(phrase, n, kinds=kinds, condition=condition, **parts)

    def _role(self, query: Query, part: Filter) -> Relation | None:
        """The link by which records are somebody's: "the tracks of Grunge"."""
        equal = options(part)
        trail = trail_of(self.schema, [query.kind], equal[0].path) if equal else ()
        if len(trail) != 1 or not trail[0].inverse or trail[0].relation.targets[1:]:
            return None
        return trail[0].relation if self.is_noun(trail[0].relation) else None

    def subject(self, query: Query, n: int | None = None) -> Words:
        """The records that meet `where`, with their number if it is given; by name, if so chosen."""
        names = self.named(query)
        if len(names) > MOST_NAMED:
            return self.say("those", n or len(names), kinds=self.called(query.kind))
        if names and n in (None, len(names)):
            return self.names(names)
        if len(names) == 1 and n:
            return self.found("counted subject", query, n)
        if n is None or n == 1:
            return self.found("subject" if query.where else "all", query)
        return self.found("counted subject", query, n)

    def names(self, labels: Sequence[str], joint: str = "and") -> Words:
        return self.listed([[Stored(label)] for label in labels], joint)

    def scope(self, query: Query) -> Words:
        """What a figure or a value is said to be for: "Chile", and not "the records for Chile"."""
        where = flattened(query.where)
        equal = options(where[0]) if len(where) == 1 and not query.limit else []
        trail = trail_of(self.schema, [query.kind], equal[0].path) if equal else ()
        dull = self.called(query.kind).endswith(("records", "记录"))
        if dull and len(trail) == 1 and not trail[0].inverse and self.is_name_part(trail[0].relation):
            return self.values_of(equal, trail[0].relation, "and")
        return self.chosen(query)

    def how_many(self, query: Query, trails: Sequence[Trail], n: int) -> Words:
        """That the query's records lead to so many different values."""
        values = self.distinct(query.kind, trails, n, different=len(self.named(query)) != 1)
        if not (query.where or query.limit):
            return self.say("there are", n, values=values)
        phrase = "has" if len(self.named(query)) == 1 and not query.limit else "have"
        return self.say(phrase, n, subject=self.scope(query), values=values)

    def chosen(self, query: Query, n: int | None = None) -> Words:
        """As `subject`, with the order and limit that choose among them."""
        if query.order and query.limit:
            phrase = "best" if query.limit == 1 else "best few"
            return self.say(phrase, query.limit, subject=self.subject(query), **self.ranking(query))
        if query.limit:
            return self.say("first few", query.limit, subject=self.subject(query))
        return self.subject(query, n)

    def inner_value(self, query: Query, outer: Condition) -> Words:
        result = self._result.inner[query]
        place, column = next((place, c) for place, c in enumerate(result.columns) if c.selected)
        words = self.scope(query) if column.trail or column.aggregate else self.chosen(query)
        if query.having:
            words = self.say("having", subject=words, condition=self.having(query))
        if not column.trail and not column.aggregate:
            return words if names_in(query) and not query.limit else self.say("one of", subject=words)
        same = (column.path, column.aggregate) == (outer.path, outer.aggregate) and names_in(query)
        heading = self.title(query.kind, column.trail, column.aggregate)
        words = self.say("theirs" if same and outer.op != "=" else "its", heading=heading, subject=words)
        entry = result.row(0).entries[place] if result.size == 1 else None
        if entry and entry.figure is not None:
            figure = self.figure(entry.figure, column.trail, column.aggregate)
            return self.say("aside", thing=words, aside=figure)
        if entry and len(entry.values) == 1 and column.trail[-1].type != "passage":
            stored = Stored(entry.values[0].text, (Choice(entry.values[0].steps),))
            return self.say("aside", thing=words, aside=self.stored(stored, column.trail[-1].relation))
        return words
