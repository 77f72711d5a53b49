"""What a schema's kinds, paths and figures are called, and how their values are written."""

from krpds.plan import Language
from krpds.query.trails import Trail, Way, ends_in_records, trail_of
from krpds.query.tree import Function, Query
from krpds.store.schema import Relation, Schema
from krpds.text.keys import key
from krpds.wording.phrases import Stored, text_of
from krpds.wording.speech import Speech, Words


class Titles(Speech):
    """What the kinds, paths and figures of one schema are called."""

    def __init__(self, language: Language, schema: Schema) -> None:
        super().__init__(language)
        self.schema = schema

    def called(self, kind: str, n: int = 2) -> str:
        return self.kinds(self.schema.kinds[kind], n, alone=len(self.schema.kinds) == 1)

    def ranking(self, query: Query) -> dict[str, Words]:
        assert query.order
        path, aggregate = query.order.path, query.order.aggregate
        trail = trail_of(self.schema, [query.kind], path if aggregate else path or query.group or ())
        extreme = self.extreme(trail, query.order.descending, aggregate)
        heading = self.title(query.kind, trail, aggregate)
        if aggregate == "count":  # "the most albums"
            heading = self.title(query.kind, trail, many=True) if trail else [self.called(query.kind)]
        return {"extreme": [extreme], "heading": heading}

    def title(self, kind: str, trail: Trail, aggregate: Function | None = None, many: bool = False) -> Words:
        """What a path, or a figure over it, is called."""
        counts_records = aggregate == "count" and ends_in_records(trail)
        words: Words = [self.called(kind) if aggregate else self.word("name")]
        for place, way in enumerate(trail):
            step = self._step(way, many=place == len(trail) - 1 and (many or counts_records or way.inverse))
            words = self.say("of", owner=words, heading=step) if place else step
        if aggregate in ("least", "most"):
            return self.say(
                "extreme", extreme=self.extreme(trail, aggregate == "most", aggregate), heading=words
            )
        if aggregate == "sum" and key(text_of(words[0])).startswith(("total", "总")):
            return words if not self.chinese else self.say("sum", heading=words)
        phrase = "count values" if aggregate == "count" and not counts_records else aggregate
        return self.say(phrase, heading=words) if phrase else words

    def _step(self, way: Way, many: bool) -> Words:
        if not way.inverse:
            return [self.heading(way.relation, many)]
        kinds = self.called(way.relation.kind, 2 if many else 1)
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
