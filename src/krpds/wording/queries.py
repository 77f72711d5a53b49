"""A query in plain words, so that a misreading shows."""

from collections.abc import Sequence

from krpds.linking.sorts import ends_in
from krpds.plan import Choice, Language
from krpds.query.columns import shape_of
from krpds.query.result import Result
from krpds.query.trails import Trail, trail_of
from krpds.query.tree import Condition, Filter, Query, Record, flattened, name_of, names_in, options
from krpds.store.schema import Relation, Schema
from krpds.text.keys import has_han
from krpds.wording.chinese.kinds import counter_of
from krpds.wording.conditions import MOST_NAMED, ConditionWords, is_code
from krpds.wording.english.words import plural
from krpds.wording.phrases import Stored
from krpds.wording.speech import Words

_NAMES_TRIED = 10


class QueryWords(ConditionWords):
    """Unless it is `telling`, it keeps back what an inner query found."""

    def __init__(self, language: Language, schema: Schema, result: Result, telling: bool = True) -> None:
        super().__init__(language, schema)
        self._result, self._telling = result, telling
        if self.chinese and shape_of(result.query) in ("records", "figures"):
            self.counter = counter_of(self.noun(result.query, 2))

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

    def noun(self, query: Query, n: int) -> str:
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
        where, aside = self._narrowing(query)
        role = next(((part, link) for part in where if (link := self._role(query, part))), None)
        if "kinds" not in parts and role is None and (sort := self._sort(query, where)):
            where.remove(sort)
            kinds = name_of(options(sort)[0])
            if not has_han(kinds):
                *rest, last = kinds.lower().split()
                kinds = " ".join([*rest, last if n == 1 else plural(last)])
            condition = self.conditions(where, [query.kind], n)
        elif role is None or (self.chinese and where[1:]):
            kinds, condition = self.noun(query, n), self.conditions(where, [query.kind], n)
        else:
            part, link = role
            where.remove(part)
            others = self.conditions(where, [query.kind], n)
            kinds = self.heading(link, many=n != 1, one=n == 1)
            condition = self.say("belonging", value=self.values_of(options(part), link), condition=others)
        parts.setdefault("kinds", [kinds])
        return self.say(phrase, n, condition=condition + aside, **parts)

    def _sort(self, query: Query, where: Sequence[Filter]) -> Filter | None:
        """Types that names end in are nouns: "3 museums", and not "3 whose type is museum"."""
        types: dict[tuple[str, ...], Relation] = {
            (r.name,): r for r in self.schema.kinds[query.kind].relations if r.says_sort
        }
        for part in where:
            if len(equal := options(part)) == 1 and (relation := types.get(equal[0].path)):
                sort = name_of(equal[0])
                nouns = (other for other in relation.samples if self._ends_a_name(query.kind, other))
                if has_han(sort) == self.chinese and (self._ends_a_name(query.kind, sort) or [*nouns][2:]):
                    return part
        return None

    def _ends_a_name(self, kind: str, sort: str) -> bool:
        names = self._result.walker.store.values_containing(kind, sort, _NAMES_TRIED)
        return any(ends_in(name, sort) for name in names)

    def _narrowing(self, query: Query) -> tuple[list[Filter], Words]:
        """The conditions, and after them an aside for the names among which they choose."""
        where = flattened(query.where)
        pool = next((part for part in where if (equal := options(part))[1:] and not equal[0].path), None)
        if pool is None or not where[1:]:
            return where, []
        others, size = [part for part in where if part is not pool], len(options(pool))
        everyone = all(isinstance(c.value, Record) for c in options(pool))
        if everyone and len({*options(pool)}) == self._result.walker.size(query.kind):
            return others, []
        return (where, []) if self.chinese else (others, [" ", *self.say("in question", size)])

    def claim(self, query: Query) -> tuple[str, list[Filter]]:
        """A search for one name with conditions asks whether they hold of it: the name, and those."""
        where = flattened(query.where)
        names = [part for part in where if len(equal := options(part)) == 1 and not equal[0].path]
        if len(names) != 1 or not where[1:]:
            return "", []
        return name_of(options(names[0])[0]), [part for part in where if part is not names[0]]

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
        parts = [self._name_part(query, part) for part in where]
        plain = [place for place, part in enumerate(parts) if not (part and part.is_year)]
        alone = all(parts) and not (query.limit or (self.chinese and where[1:]))
        if alone and where and not plain[1:] and self.called(query.kind).endswith(("records", "记录")):
            place = plain[0] if plain else 0
            if (equal := options(where[place])) and (plain or not where[1:]):
                years = self.conditions(where[:place] + where[place + 1 :], [query.kind])
                return self.values_of(equal, parts[place], "and") + ([" ", *years] if years else [])
        return self.chosen(query)

    def _name_part(self, query: Query, part: Filter) -> Relation | None:
        """The column of a row's name that a filter is on."""
        first = next(iter(options(part)), part)
        trail = trail_of(self.schema, [query.kind], first.path) if isinstance(first, Condition) else ()
        own = len(trail) == 1 and not trail[0].inverse and self.is_name_part(trail[0].relation)
        return trail[0].relation if own else None

    def how_many(self, query: Query, trails: Sequence[Trail], n: int) -> Words:
        """That the query's records lead to so many different values."""
        values = self.distinct(query.kind, trails, n, different=len(self.named(query)) != 1)
        if not (query.where or query.limit):
            return self.say("there are", n, values=values)
        if self._are_subjects(query, trails):
            return self.found(
                "there are counted", query, n, kinds=[self.heading(trails[0][0].relation, n != 1)]
            )
        phrase = "has" if len(self.named(query)) == 1 and not query.limit else "have"
        return self.say(phrase, n, subject=self.scope(query), values=values)

    def _are_subjects(self, query: Query, trails: Sequence[Trail]) -> bool:
        """Whether the values are what rows are about, as the countries of "Kenya, 1982" are."""
        if self.chinese or query.limit or len(trails) != 1 or len(trails[0]) != 1:
            return False
        relation = trails[0][0].relation
        left_open = relation in self.open_parts(query) and not (relation.is_year or trails[0][0].inverse)
        return left_open and self.is_noun(relation) and self.called(query.kind).endswith("records")

    def best(self, query: Query, kinds: Words) -> Words:
        """The records or groups that an order and a limit choose."""
        best = self.say("best", query.limit, kinds=kinds, **self.ranking(query))
        if not query.where:
            return best
        others = self.subject(query) if query.group else self.found("those that", query)
        return self.say("best among", best=best, subject=others)

    def chosen(self, query: Query, n: int | None = None) -> Words:
        """As `subject`, with the order and limit that choose among them."""
        if (
            query.order
            and query.limit
            and not query.group
            and (self.named(query) or (self.chinese and query.where))
        ):
            return self.say("best of", query.limit, subject=self.subject(query), **self.ranking(query))
        if query.order and query.limit:
            return self.best(query, self.groups(query, query.limit) or [self.noun(query, query.limit)])
        if query.limit:
            return self.say("first few", query.limit, subject=self.subject(query))
        return self.subject(query, n)

    def groups(self, query: Query, n: int) -> Words:
        """What so many of a query's groups are called, if it has any."""
        if not query.group:
            return []
        trail = trail_of(self.schema, [query.kind], query.group)
        if query.per:
            return self.say(f"per {query.per}", n, heading=self.title(query.kind, trail))
        return self.as_noun(self.title(query.kind, trail, many=n != 1), n)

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
        entry = result.row(0).entries[place] if self._telling and result.size == 1 else None
        if entry and entry.figure is not None:
            figure = self.figure(entry.figure, column.trail, column.aggregate)
            return self.say("aside", thing=words, aside=figure)
        if entry and len(entry.values) == 1 and column.trail[-1].type != "passage":
            stored = Stored(entry.values[0].text, (Choice(entry.values[0].steps),))
            return self.say("aside", thing=words, aside=self.stored(stored, column.trail[-1].relation))
        return words
