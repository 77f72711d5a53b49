"""The things that a generated user does. A move returns None where the conversation gives it no occasion."""

import re
from collections.abc import Callable
from random import Random

from krpds.reasoning.neighbourhood import follow
from krpds.research.corpora.generated.expected import Expected
from krpds.research.corpora.generated.material import Attribute, Material
from krpds.research.corpora.generated.phrasing import Phraser
from krpds.research.corpora.generated.user import Move, User
from krpds.research.corpora.generated.world import World
from krpds.text.keys import relation_words


class Moves(User):
    def __init__(self, material: Material, world: World, phraser: Phraser, random: Random) -> None:
        super().__init__(world, phraser, random)
        self._material = material
        self._weights: dict[Callable[[], Move | None], float] = {
            self.direct: 15,
            self.follow_up: 26,
            self.ellipsis: 12,
            self.hops: 17,
            self.reverse: 10,
            self.reverse_bare: 8,
            self.reverse_then_forward: 3,
            self.several: 20,
            self.two_entities: 1,
            self.check: 5,
            self.passage: 12,
            self.describe: 2.5,
            self.stranger: 8,
            self.after_stranger: 14,
            self.foreign: 4,
            self.unsupported: 4,
            self.count: 2,
            self.alias: 1,
            self.talk: 9,
            self.ambiguous: 1.5,
            self.choose: 400,
        }

    def next_move(self) -> Move:
        while True:
            if move := self.random.choices(list(self._weights), list(self._weights.values()))[0]():
                return move

    def direct(self) -> Move:
        entity = self.some_entity()
        attribute = self.some_attribute(entity)
        frame = self.ask(attribute)
        chance = self.random.random()
        if chance < 0.06:
            lead = self.say.frame("back" if entity in self.discussed else "remark")
            gap = "" if lead[-1] in " ，。" else ". " if self.say.language == "en" else "，"
            text = self.named(lead, entity) + gap + self.say.with_pronoun(frame, self.world.kind_of[entity])
        elif chance < 0.09 and self.subject and self.subject != entity:
            gap = ". " if self.say.language == "en" else "，"
            text = self.named(self.say.frame("remark"), self.subject) + gap + self.named(frame, entity)
        else:
            text = self.named(frame, entity)
        return self.asking(text, entity, [attribute])

    def follow_up(self) -> Move | None:
        if not (entity := self.some_referent()):
            return None
        attribute = self.some_attribute(entity)
        if self.random.random() < 0.25 and self.pronoun_fits(entity, attribute, gendered=False):
            text: str | None = self.say.frame("noun_follow").replace("{n}", self.noun(attribute))
        else:
            text = self.referring(self.ask(attribute), entity, attribute)
        return self.asking(text, entity, [attribute]) if text else None

    def ellipsis(self) -> Move | None:
        if not self.asked or not self.asked_of:
            return None
        kind = self.asked_of
        entity = self.random.choice(self.world.members[kind.name])
        if entity == self.subject or entity not in self.world.graph.entities:
            return None
        frame = (
            self.say.frame("ellipsis") if self.random.random() < 0.9 else self.say.frame("correction") + "{e}"
        )
        text = self.named(frame.replace("{k}", self.say.kind_noun(kind)), entity)
        return self.asking(text, entity, *self.asked)

    def hops(self) -> Move | None:
        entity = (self.random.random() < 0.35 and self.some_referent()) or self.some_entity()
        chain: list[Attribute] = []
        phrase, kind = "{e}", self.world.kind_of[entity]
        for _ in range(self.random.choice([1, 2])):
            if links := [
                attribute for attribute in kind.attributes if attribute.to and attribute in self.world.labels
            ]:
                chain.append(self.random.choice(links))
                phrase = self.say.value_phrase(chain[-1], self.noun(chain[-1])).replace("{e}", phrase)
                kind = next(other for other in self.world.kinds if other.name == chain[-1].to)
        if not chain:
            return None
        last = self.random.choice([a for a in kind.attributes if a in self.world.labels] or kind.attributes)
        frame = self.ask(last).replace("{e}", phrase)
        text = self.referring(frame, entity, chain[0]) if entity in (self.subject, self.answer) else None
        return self.asking(text or self.named(frame, entity), entity, [*chain, last])

    def reverse(self) -> Move | None:
        if not (found := self.some_value()):
            return None
        entity, attribute, value = found
        use = self.random.choices(["own", "reverse_ask", "reverse_any"], [6, 3, 0.6])[0]
        frame = self.say.of(attribute, "reverse") if use == "own" else None
        only = len(self.world.graph.incoming(value)) == 1 and value not in self.world.graph.entities
        frame = frame or self.say.frame("reverse_any" if use == "reverse_any" and only else "reverse_ask")
        frame = frame.replace("{n}", self.noun(attribute)).replace(
            "{k}", self.say.kind_noun(self.world.kind_of[entity])
        )
        if self.random.random() < 0.15:
            other = self.world.namer.renumbered(value)
            other = (
                other
                if other != value
                else self.world.namer.name(self.world.kind_of[value])
                if attribute.to
                else value
            )
            if not self.world.graph.incoming(other) and other not in self.world.kind_of:
                return Move(frame.replace("{v}", other), Expected("no_entity"))
        if value == self.answer and self.random.random() < 0.8:
            text = self.say.with_pronoun(frame.replace("{v}", "{e}"), self.world.kind_of[value])
        else:
            text = frame.replace("{v}", value)
        return Move(
            text, Expected("answer", ((value, (self.world.hop(attribute, backwards=True),)),), (value,))
        )

    def reverse_bare(self) -> Move | None:
        if not self.value or not (text := self.say.of(self.value[0], "reverse_bare")):
            return None
        attribute, value = self.value
        if self.random.random() < 0.6 and (found := self.some_value(attribute)):
            value = found[2]
            text = self.random.choice([f"{text} {value}", f"{value} {text}", f"{value} - {text}"])
        return Move(
            text, Expected("answer", ((value, (self.world.hop(attribute, backwards=True),)),), (value,))
        )

    def reverse_then_forward(self) -> Move | None:
        if not (found := self.some_value()):
            return None
        entity, link, value = found
        attribute, back = self.some_attribute(entity), self.world.hop(link, backwards=True)
        if (
            attribute is link
            or attribute not in self.world.labels
            or len(follow(self.world.graph, value, (back,))) > 2
        ):
            return None
        noun, kind = self.noun(link), self.say.kind_noun(self.world.kind_of[entity])
        english = [f"the {kind} with {noun} {value}", f"the {kind} whose {noun} is {value}"]
        phrase = self.random.choice(
            english if self.say.language == "en" else [f"{noun}是{value}的{kind}", f"{value}的那个{kind}"]
        )
        route = (back, self.world.hop(attribute))
        if not follow(self.world.graph, value, route):
            return None
        return Move(
            self.ask(attribute).replace("{e}", phrase), Expected("answer", ((value, route),), (value,))
        )

    def several(self) -> Move | None:
        referent = self.subject if self.random.random() < 0.4 and not self.answer else None
        entity = referent or self.some_entity()
        kind = self.world.kind_of[entity]
        present = [attribute for attribute in kind.attributes if attribute in self.world.labels]
        if len(present) < 3:
            return None
        first, *rest = self.random.sample(present, self.random.choice([2, 2, 2, 3]))
        if self.random.random() < 0.3 and (other := self.some_attribute(entity)) not in (first, *rest):
            rest[0] = other  # which the graph may lack
        if self.random.random() < 0.6:
            first, second = self.random.sample([first, rest[0]], 2)
            frame, rest = self.say.joined(self._question(first), self._question(second), kind), [second]
        else:
            frame = self.say.frame("two_follow" if referent and self.random.random() < 0.4 else "two_ask")
            listed = (", " if self.say.language == "en" else "、").join(map(self.noun, [first, *rest[:-1]]))
            frame = frame.replace("{n}", listed).replace("{m}", self.noun(rest[-1]))
        text = self.referring(frame, entity, first) if referent else self.named(frame, entity)
        return self.asking(text, entity, *([attribute] for attribute in (first, *rest))) if text else None

    def _question(self, attribute: Attribute) -> str:
        """On a list, this is sometimes whether it has a certain value."""
        check = self.random.random() < 0.5 and attribute.many and self.say.of(attribute, "check")
        if check and (found := self.some_value(attribute)):
            return check.replace("{v}", found[2])
        return self.ask(attribute)

    def two_entities(self) -> Move | None:
        entity = self.some_entity()
        other = self.random.choice(self.world.members[self.world.kind_of[entity].name])
        attribute = self.some_attribute(entity)
        routes = self.routes(entity, [attribute]) + self.routes(other, [attribute])
        if other == entity or len(routes) < 2:
            return None
        frame = self.say.frame("both_ask").replace("{n}", self.noun(attribute)).replace("{f}", other)
        return Move(self.named(frame, entity), Expected("answer", routes, (entity, other)))

    def check(self) -> Move | None:
        if not (found := self.some_value()):
            return None
        entity, attribute, value = found
        lists = [
            a
            for a in self.world.kind_of[entity].attributes
            if self.say.of(a, "check") and a in self.world.labels
        ]
        if lists and self.random.random() < 0.7 and (found := self.some_value(self.random.choice(lists))):
            _, attribute, value = found
        frame = (self.say.of(attribute, "check") or self.say.frame("check")).replace(
            "{n}", self.noun(attribute)
        )
        if self.subject and self.world.kind_of[self.subject] is self.world.kind_of[entity]:
            entity = self.subject
        if attribute.many and self.random.random() < 0.3 and (found := self.some_value(attribute)):
            value += (" and " if self.say.language == "en" else "和") + found[2]
        text = entity == self.subject and self.referring(frame, entity, attribute)
        return self.asking((text or self.named(frame, entity)).replace("{v}", value), entity, [attribute])

    def passage(self) -> Move | None:
        entity = self.subject if self.subject and self.random.random() < 0.4 else self.some_entity()
        kind, told = self.world.kind_of[entity], self.world.notes.get(entity, [])
        if not kind.notes or (not told and self.random.random() < 0.7):
            return None
        note = self.random.choice(told if told and self.random.random() < 0.65 else kind.notes)
        frame = self.random.choice(note[self.say.language]["ask"])
        text = entity == self.subject and self.referring(frame, entity, None)
        expected = Expected("no_fact", subjects=(entity,))
        if note in told:
            routes = ((entity, ((self.world.passage_label, False),)),)
            expected = Expected(
                "answer", routes, (entity,), note[self.world.language]["text"][0].replace("{e}", entity)
            )
        return Move(text or self.named(frame, entity), expected) if "{e}" in frame else None

    def describe(self) -> Move | None:
        entity = (self.random.random() < 0.3 and (self.answer or self.subject)) or self.some_entity()
        frame = self.say.frame("describe")
        if entity in self.world.notes and self.random.random() < 0.2:
            frame = self.say.frame("noun_ask").replace("{n}", relation_words(self.world.passage_label))
        text = (
            len(frame) > 6 and entity == (self.answer or self.subject) and self.referring(frame, entity, None)
        )
        if len(frame) < 6 and self.asked:
            return None  # a bare name would repeat the question
        return Move(text or self.named(frame, entity), Expected("describe", subjects=(entity,)))

    def stranger(self) -> Move | None:
        known = self.subject if self.subject and self.random.random() < 0.6 else self.some_entity()
        kind, namer, chance = self.world.kind_of[known], self.world.namer, self.random.random()
        name = namer.name(kind)
        if chance < 0.25:
            name = namer.name(self.random.choice(self.random.choice(list(self._material.domains.values()))))
        elif chance < 0.35:
            name = (
                namer.word()
                + " " * (self.world.language == "en")
                + self.say.kind_noun(kind).title() * (chance < 0.32)
            )
        elif chance < 0.45 and not kind.person:
            name = (
                known
                + " " * (self.world.language == "en")
                + self.random.choice([namer.word(), str(self.random.randint(2, 40))])
            )
        elif chance < 0.7 and namer.renumbered(known) != known:
            name = namer.renumbered(known)
        if name in self.world.kind_of or any(name in other for other in self.world.kind_of):
            return None
        use = self.random.choices(["ask", "ellipsis", "describe"], [8, 2 * bool(self.asked), 1])[0]
        frame = self.ask(self.some_attribute(known)) if use == "ask" else self.say.frame(use)
        name = name.strip().lower() if self.random.random() < 0.15 else name.strip()
        return Move(
            self.say.with_name(frame.replace("{k}", self.say.kind_noun(kind)), name),
            Expected("no_entity"),
            kind,
        )

    def after_stranger(self) -> Move | None:
        """A pronoun for a name that the graph lacks must not fall back on an earlier entity."""
        if not self.stranger_kind:
            return None
        frame = self.ask(self.random.choice(self.stranger_kind.attributes))
        return Move(
            self.say.with_pronoun(frame, self.stranger_kind), Expected("no_entity"), self.stranger_kind
        )

    def foreign(self) -> Move | None:
        entity = self.subject if self.subject and self.random.random() < 0.4 else self.some_entity()
        kinds = self.random.choice(list(self._material.domains.values()))
        attribute = self.random.choice(self.random.choice(kinds).attributes)
        if attribute in self.world.kind_of[entity].attributes or (self.answer and entity == self.subject):
            return None
        noun = self.say.noun(attribute)
        frame = self.say.ask(attribute, noun)
        text = entity == self.subject and self.referring(frame, entity, None)
        return Move(text or self.named(frame, entity), Expected("no_fact", subjects=(entity,), foreign=noun))

    def unsupported(self) -> Move | None:
        entity = self.some_entity()
        kind = self.world.kind_of[entity]
        measures = [attribute for attribute in kind.attributes if self.say.of(attribute, "compare")]
        attribute = self.random.choice(measures or kind.attributes)
        use = self.random.choices(["own", "compare", "count"], [5, 3, 2])[0]
        frame = (use == "own" and self.say.of(attribute, "compare")) or self.say.frame(
            "count" if use == "count" else "compare"
        )
        fills = {
            "e": entity,
            "f": self.random.choice(self.world.members[kind.name]),
            "n": self.noun(attribute),
        }
        fills |= {
            "k": self.say.kind_noun(kind),
            "x": str(self.random.choice([2, 5, 10, 30, 50, 100, 500, 2000])),
        }
        for slot, fill in fills.items():
            frame = frame.replace(f"{{{slot}}}", fill)
        return Move(frame, Expected("unsupported"))

    def count(self) -> Move | None:
        """How many values a list has, or how many entities have a value."""
        if not (found := self.some_value()):
            return None
        entity, attribute, value = found
        if attribute.many:
            text = self.named(self.say.frame("count_values").replace("{n}", self.noun(attribute)), entity)
            return Move(text, Expected("unsupported"))
        frame = self.say.of(attribute, "reverse") or ""
        counted = re.sub(r"^(?:Which|What)(?= \w+s )", "How many", frame).replace(
            "哪些", self.random.choice(["多少", "几个"])
        )
        return Move(counted.replace("{v}", value), Expected("unsupported")) if counted != frame else None

    def alias(self) -> Move | None:
        entity = self.some_entity()
        if not self.world.aliases:
            return None
        routes = ((entity, ((self.world.alias_label, False),)),) if entity in self.world.aliases else ()
        expected = Expected("answer" if routes else "no_fact", routes, (entity,))
        return Move(self.say.with_name(self.say.frame("alias_ask"), entity), expected)

    def talk(self) -> Move | None:
        uses = {"greet": 1.5, "thanks": 2, "bye": 1, "chat": 4, "help": 1.2, "off_topic": 2, "remark": 1.2}
        use = self.random.choices(list(uses), list(uses.values()))[0]
        if use == "remark":
            entity = self.some_entity()
            return Move(self.named(self.say.frame(use), entity), Expected("chat", subjects=(entity,)))
        return Move(self.say.frame(use), Expected("no_entity" if use == "off_topic" else use))

    def ambiguous(self) -> Move | None:
        base, *twins = self.random.choice(self.world.twins)
        if (
            base in self.world.kind_of
            or set(twins) & set(self.discussed)
            or not set(twins) <= self.world.graph.entities.keys()
        ):
            return None
        attribute = self.some_attribute(twins[0])
        routes = tuple(route for twin in twins for route in self.routes(twin, [attribute]))
        if len(twins) < 2 or not routes:
            return None
        self.pending = (base, twins, attribute)
        return Move(
            self.say.with_name(self.ask(attribute), base),
            Expected("answer", routes, tuple(twins), ambiguous=True),
        )

    def choose(self) -> Move | None:
        if not self.pending:
            return None
        base, twins, attribute = self.pending
        place = self.random.randrange(2)
        word = twins[place].removeprefix(base).strip(" ()（）")
        english = [
            f"the {word} one",
            f"{word}, please",
            f"I mean {twins[place]}",
            f"the {('first', 'second')[place]} one",
        ]
        chinese = [f"{word}那个", f"{word}的", f"我说的是{twins[place]}", f"第{'一二'[place]}个"]
        text = self.random.choice(
            [twins[place], twins[place], word, *(english if self.say.language == "en" else chinese)]
        )
        return self.asking(text, twins[place], [attribute])
