"""A generated user's memory of the conversation, and the ways to refer to an entity that it allows."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from krpds.plan import Choice
from krpds.reasoning.neighbourhood import Route, follow
from krpds.research.corpora.generated.expected import Expected
from krpds.research.corpora.generated.material import Attribute, Kind
from krpds.research.corpora.generated.phrasing import Phraser
from krpds.research.corpora.generated.world import World
from krpds.text.keys import has_han, relation_words


class Move(NamedTuple):
    text: str
    expected: Expected
    stranger: Kind | None = None  # the kind of a thing that it names and the graph lacks
    asked: tuple[Sequence[Attribute], ...] = ()  # the chains of attributes that it asks for


class User:
    def __init__(self, world: World, phraser: Phraser, random: Random) -> None:
        self.world, self.say, self.random = world, phraser, random
        self.subject: str | None = None
        self.answer: str | None = None  # the last answer, if it was one entity
        self.value: tuple[Attribute, str] | None = None  # the last answer, if it was one value
        self.discussed: list[str] = []
        self.asked: tuple[Sequence[Attribute], ...] = ()
        self.asked_of: Kind | None = None
        self.stranger_kind: Kind | None = None
        self.pending: tuple[str, list[str], Attribute] | None = None  # a question that awaits "which one"

    def remember(self, move: Move, facts: Sequence[Choice]) -> None:
        expected, entities = move.expected, self.world.graph.entities
        self.pending = self.pending if expected.ambiguous else None
        self.stranger_kind = move.stranger
        if expected.act in ("thanks", "chat", "greet") and not expected.subjects:
            return
        self.asked, self.answer, self.value = move.asked, None, None
        subjects = [name for name in expected.subjects if name in entities]
        self.subject = subjects[0] if len(subjects) == 1 else None
        self.asked_of = self.world.kind_of[self.subject] if self.subject else None
        if len(facts) == 1 and not expected.ambiguous:
            target = facts[0].steps[-1].target
            self.answer = target if target in entities and target in self.world.kind_of else None
            self.value = (move.asked[0][-1], target) if len(move.asked) == 1 else None
            if self.answer and not self.subject:
                self.subject, self.answer = self.answer, None
        self.discussed += [name for name in (self.subject, self.answer) if name]

    def some_entity(self) -> str:
        entities = self.world.graph.entities
        if self.discussed and self.random.random() < 0.1:
            return self.random.choice(self.discussed)
        main = [name for name in self.world.members[self.world.kinds[0].name] if name in entities]
        return self.random.choice(main if main and self.random.random() < 0.6 else list(entities))

    def some_referent(self) -> str | None:
        """An entity that need not be named: the last answer, the subject, or the latest of another kind."""
        chance = self.random.random()
        if chance < 0.15 and self.discussed and not self.stranger_kind:
            return self.random.choice(self.discussed)
        return self.answer if self.answer and chance < 0.75 else self.subject

    def some_attribute(self, entity: str) -> Attribute:
        """Mostly one that the graph has a column for, and links more often than their share."""
        attributes = self.world.kind_of[entity].attributes
        labels, added = self.world.labels, self.world.added
        weights = [((2 if a.to else 1) if a in labels else 0.3) + 0.5 * (a in added) for a in attributes]
        return self.random.choices(attributes, weights)[0]

    def some_value(self, attribute: Attribute | None = None) -> tuple[str, Attribute, str] | None:
        """An entity, and an attribute and value by which one might look it up."""
        entity = self.some_entity()
        attribute = attribute or self.some_attribute(entity)
        walks = follow(self.world.graph, entity, (self.world.hop(attribute),))
        if self.answer and self.subject and self.random.random() < 0.3 and self.value:
            return self.subject, *self.value
        if not walks or not (
            self.say.of(attribute, "reverse")
            or self.say.of(attribute, "check")
            or self.random.random() < 0.15
        ):
            return None
        value = self.random.choice(walks)[0].target
        return (
            (entity, attribute, value)
            if value.lower() not in ("yes", "no", "true", "false") and len(value) > 1
            else None
        )

    def noun(self, attribute: Attribute) -> str:
        label = relation_words(self.world.labels.get(attribute, ""))
        if label and has_han(label) == (self.say.language == "zh") and self.random.random() < 0.3:
            return label
        return self.say.noun(attribute)

    def ask(self, attribute: Attribute) -> str:
        return self.say.ask(attribute, self.noun(attribute))

    def named(self, frame: str, entity: str) -> str:
        alias = self.world.aliases.get(entity) if self.random.random() < 0.3 else None
        twin = any(entity in twins for twins in self.world.twins)
        name = alias or (entity if twin else self.world.namer.typed(entity))
        return self.say.with_name(frame, name, self.world.kind_of[entity])

    def pronoun_fits(self, entity: str, attribute: Attribute | None, gendered: bool = True) -> bool:
        """A pronoun means the last answer, unless the question or the pronoun suits only the subject."""
        if entity not in (self.subject, self.answer):
            return False
        if not self.answer or not self.subject:
            return True
        ours, theirs = (self.world.kind_of[name] for name in (self.subject, self.answer))
        if entity == self.answer:
            return gendered or not theirs.person or attribute not in ours.attributes
        return attribute not in theirs.attributes or (
            ours.person != theirs.person and (gendered or theirs.person)
        )

    def referring(self, frame: str, entity: str, attribute: Attribute | None) -> str | None:
        """The frame with a pronoun or "that book" for the entity, if a reader could tell what is meant."""
        kind = self.world.kind_of[entity]
        latest = [name for name in self.discussed if self.world.kind_of[name] is kind][-1:]
        if self.pronoun_fits(entity, attribute) and self.random.random() < 0.7:
            return self.say.with_pronoun(frame, kind)
        return frame.replace("{e}", self.say.that(kind)) if latest == [entity] else None

    def routes(self, entity: str, chain: Sequence[Attribute]) -> tuple[tuple[str, Route], ...]:
        """The route along these attributes, if the graph has it."""
        route = tuple(self.world.hop(attribute) for attribute in chain)
        return ((entity, route),) if follow(self.world.graph, entity, route) else ()

    def asking(self, text: str, entity: str, *chains: Sequence[Attribute]) -> Move:
        routes = tuple(route for chain in chains for route in self.routes(entity, chain))
        return Move(text, Expected("answer" if routes else "no_fact", routes, (entity,)), asked=chains)
