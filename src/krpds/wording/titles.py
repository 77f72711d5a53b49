"""What a schema's kinds, paths and figures are called, and how their values are written."""

from collections.abc import Sequence

from krpds.plan import Language
from krpds.query.trails import Trail, Way, ends_in_records, trail_of
from krpds.query.tree import Function, Query
from krpds.store.schema import Kind, Relation, Schema
from krpds.wording.chinese.kinds import noun_in
from krpds.wording.english.frames import Noun
from krpds.wording.phrases import Stored, text_of
from krpds.wording.speech import Speech, Words, counts, frame_of_relation, is_file_name


class Titles(Speech):
    """What the kinds, paths and figures of one schema are called."""

    def __init__(self, language: Language, schema: Schema) -> None:
        super().__init__(language)
        self.schema = schema

    def called(self, kind: str, n: int = 2) -> str:
        called = self.kinds(self.schema.kinds[kind], n, alone=len(self.schema.kinds) == 1)
        if called.startswith("“") and is_file_name(kind) and not self._others_unnamed(kind):
            called = self.kinds(self.schema.kinds[kind], n, alone=True)
        if self.chinese and called.endswith("记录"):  # what 周边景点 lead to are 景点
            links = (hop.relation for hop in self.schema.hops(kind) if hop.inverse)
            called = next(
                filter(None, (noun_in(link.name) for link in links if not link.targets[1:])), called
            )
        if called in ("record", "records", "记录") and self._are_places(self.schema.kinds[kind]):
            return "地方" if self.chinese else "place" if n == 1 else "places"
        return called

    def _are_places(self, kind: Kind) -> bool:
        hours = (r for r in kind.relations if r.is_hours and 2 * r.filled > kind.rows)
        return kind.has_names and any(
            word in r.name.lower() for r in hours for word in ("open", "开放", "营业")
        )

    def _others_unnamed(self, kind: str) -> bool:
        others = (other for other in self.schema.kinds.values() if other.name != kind)
        return any(is_file_name(other.name) and self.kinds(other).startswith("“") for other in others)

    def ranking(self, query: Query) -> dict[str, Words]:
        assert query.order
        path, aggregate = query.order.path, query.order.aggregate
        trail = trail_of(self.schema, [query.kind], path if aggregate else path or query.group or ())
        extreme = self.extreme(trail, query.order.descending, aggregate)
        heading = self.title(query.kind, trail, aggregate)
        if aggregate in ("least", "most"):  # not "the highest highest price"
            heading = self.title(query.kind, trail)
            if query.order.descending != (aggregate == "most"):
                heading = self.say(f"own {aggregate}", heading=heading)
        if aggregate == "count":  # "the most albums"
            heading = self.title(query.kind, trail, many=True) if trail else [self.called(query.kind)]
        return {"extreme": [extreme], "heading": self.as_noun(heading, 1 + (aggregate == "count"))}

    def title(self, kind: str, trail: Trail, aggregate: Function | None = None, many: bool = False) -> Words:
        """What a path, or a figure over it, is called."""
        words: Words = [self.called(kind) if aggregate else self.word("name")]
        for place, way in enumerate(trail):
            last = place == len(trail) - 1
            step = self._step(way, many=last and (many or aggregate == "count" or way.inverse))
            words = self._owned(words, trail[place - 1], step) if place else step
        if aggregate and aggregate != "count" and self.counted(kind, trail, None) == text_of(words[0]):
            words = self.say("count", heading=words)  # "the total number of goals"
        if aggregate:
            words = self.as_noun(words, 1 + (aggregate == "count"))
        if aggregate in ("least", "most"):
            extreme = self.extreme(trail, aggregate == "most", aggregate)
            return self.say("extreme", extreme=extreme, heading=words)
        if aggregate == "sum" and "total" in "".join(map(text_of, words)).split():
            return self.say("sum of totals", heading=words)
        phrase = "count values" if aggregate == "count" and not ends_in_records(trail) else aggregate
        return self.say(phrase, heading=words) if phrase else words

    def _owned(self, owner: Words, link: Way, heading: Words) -> Words:
        """As in "album artist" and "manager's email", and with no "team" before "team code"."""
        if text_of(heading[0]).startswith("".join(map(text_of, owner)) + self.word("space")):
            return heading
        frame = frame_of_relation(link.relation)
        person = isinstance(frame, Noun) and frame.person and not link.inverse
        long = " of " in text_of(heading[0]) and not link.inverse
        return self.say("whose" if person or long else "of", owner=owner, heading=heading)

    def counted(self, kind: str, trail: Trail, aggregate: Function | None) -> str:
        """The plural that can follow a number, as in "7 runways"; else nothing."""
        if trail[1:] or self.chinese:
            return ""
        if aggregate != "count":
            return counts(trail[0].relation) if trail and not aggregate else ""
        noun = "".join(map(text_of, self._step(trail[0], True))) if trail else self.called(kind)
        return noun if self.is_plural(noun) and not {"“", "("} & {*noun} else ""

    def distinct(self, kind: str, trails: Sequence[Trail], n: int, different: bool = False) -> Words:
        """So many different values at the ends of these paths."""
        if trails[1:]:
            return self.say("combinations", n, heading=self.listed([self.title(kind, t) for t in trails]))
        heading: Words = self.title(kind, trails[0], many=n != 1) if trails[0] else [self.called(kind, n)]
        last = trails[0][-1] if trails[0] else None
        if last and last.inverse and n == 1:
            heading = self._step(last, many=False)
        text = "".join(map(text_of, heading))
        fits = self.is_plural(text) == (n != 1) or text.endswith(("species", "series"))
        plain = "“" not in text and fits and not (last and counts(last.relation))
        phrase = "different values" if different and n > 1 and last and last.type != "link" else "values"
        return self.say(phrase if plain else "unclear values", n, heading=heading)

    def empty(self, kind: str, trails: Sequence[Trail], subject: Words) -> Words:
        """That a subject has nothing at the ends of these paths."""
        flags = any(trail and trail[-1].type == "yes-no" for trail in trails)
        return self.no_cell([self.title(kind, trail) for trail in trails], subject, flags)

    def valued(self, phrase: str, heading: Words, **parts: Words) -> Words:
        """A phrase whose verb agrees with its heading."""
        text = "".join(map(text_of, heading))
        return self.say(phrase, 1 + ("“" not in text and self.is_plural(text)), heading=heading, **parts)

    def is_name_part(self, relation: Relation) -> bool:
        """Whether it is one of the columns that together name a row, as in "Kenya, 1982"."""
        kind = self.schema.kinds[relation.kind]
        return not kind.has_names and len(kind.named_by) > 1 and relation.name in kind.named_by

    def _step(self, way: Way, many: bool) -> Words:
        if not way.inverse:
            if way.targets and not (way.targets[1:] or self.is_noun(way.relation)) and self.is_only_link(way):
                return [self.called(way.targets[0], 1 + many)]  # what "member of" leads to
            return [self.heading(way.relation, many)]
        kinds = self.called(way.relation.kind, 2 if many else 1).replace("”记录", "”")
        return (
            [kinds]
            if self.is_only_link(way)
            else self.say("as", kinds=kinds, heading=self.heading(way.relation))
        )

    def is_only_link(self, way: Way) -> bool:
        """Whether the kind alone says which link is meant, as "the albums of an artist" does."""
        link = way.relation
        alike = [
            other for other in self.schema.kinds[link.kind].relations if {*other.targets} & {*link.targets}
        ]
        return len(alike) == 1 and link.kind not in link.targets

    def figure(self, figure: float | str, trail: Trail, aggregate: Function | None) -> Words:
        if isinstance(figure, str):
            return [self.period(figure)]
        if aggregate == "count":
            return self.amount(figure)
        relation = trail[-1].relation
        if aggregate == "average":
            figure = round(figure, max(2, relation.decimals)) or float(f"{figure:.2g}")
        return self.amount(figure, relation=relation)

    def stored(self, value: Stored, relation: Relation) -> Words:
        """A stored value; a bare number with its heading's unit."""
        bare = relation.type == "number" and not value.text.strip("0123456789.,-+ ")
        terse = relation.unit if len(relation.unit) <= 2 else ""  # "ms", but not "million pound"
        return self.with_unit(value, self.heading_unit(relation) or terse) if bare else [value]
