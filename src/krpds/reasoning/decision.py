"""Read the selector's scores as a plan: the facts to state with their paths, or why there are none."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from krpds.plan import SMALL_TALK, Act, Choice, Language, Plan, Step
from krpds.reasoning.history import Start
from krpds.reasoning.neighbourhood import Route, Walk, follow, route_of
from krpds.reasoning.runtime import Array
from krpds.reasoning.scene import Option, Scene
from krpds.reasoning.selector import ACTS, Prediction
from krpds.reasoning.settings import SelectorSettings
from krpds.reply import Candidate
from krpds.store import Graph, Triple
from krpds.store.inference.headings import words
from krpds.store.inference.vocabulary import DESCRIPTIONS, TYPES
from krpds.text.keys import key
from krpds.text.passages import sentences
from krpds.text.tokens import share, units

CANDIDATES = 5
_MAX_GROUPS = 4  # attributes or entities in one answer
_MAX_COMPANION_FACTS = 3
_BRIEF = 160  # bytes of a passage that an overview gives whole
_OVERVIEW_RELATIONS = 4
_MAX_NAMED = 60  # of the names that one mention may mean
_IN_PARTS = re.compile(
    r"(?:[,;?&/，；？、和与跟及]|还有|\b(?:and|plus|as well as|along with)\b)\W*\w", re.IGNORECASE
)


class _Question(NamedTuple):
    """What an option answers. The options for one list's members, and other walks to it, share this."""

    origin: str
    relation: str
    inverse: bool
    piece: tuple[str, tuple[int, int]] | None


def _question(option: Option) -> _Question:
    last = option.walk[-1]
    return _Question(
        last.origin, last.triple.relation, last.inverse, option.piece and (last.target, option.piece)
    )


class Decision:
    def __init__(
        self,
        scene: Scene,
        prediction: Prediction[Array],
        graph: Graph,
        settings: SelectorSettings,
        companion: bool,
    ) -> None:
        self._settings = settings
        self._threshold = settings.companion_threshold if companion else settings.answer_threshold
        self._graph, self._history, self._companion = graph, scene.history, companion
        self._acts = dict(zip(ACTS, np.exp(prediction.acts[0]).tolist(), strict=True))
        self._chance = dict(zip(scene.options, np.exp(prediction.ranks[0]).tolist(), strict=False))
        stated = 1 / (1 + np.exp(-prediction.stated[0].clip(-30, 30)))
        self._stated = dict(zip(scene.options, stated.tolist(), strict=False))
        self._ranked = sorted(scene.options, key=self._chance.__getitem__, reverse=True)
        self._of_question: dict[_Question, float] = defaultdict(float)
        self._of_triple: dict[Triple, float] = defaultdict(float)
        for option in self._ranked:
            self._of_question[_question(option)] += self._chance[option]
            self._of_triple[option.walk[-1].triple] += self._chance[option]
        starts = scene.history.starts
        self._subject = starts[int(prediction.starts[0].argmax())] if starts else None

    @property
    def is_small_talk(self) -> bool:
        return sum(self._acts[act] for act in SMALL_TALK) > 0.5

    @property
    def subject(self) -> str | None:
        return self._subject.name if self._subject else None

    def overview(self, name: str, language: Language) -> Plan:
        start = next((start for start in self._history.starts if start.name == name), None)
        facts = tuple(self._overview(start)) if start else ()
        return Plan("answer", language, facts) if facts else Plan("no_fact", language, subject=name)

    def candidates(self) -> tuple[Candidate, ...]:
        best = sorted(self._of_triple.items(), key=lambda item: item[1], reverse=True)[:CANDIDATES]
        return tuple(Candidate(*triple.bare, round(min(chance, 1.0), 3)) for triple, chance in best)

    def chance_of_its_question(self, fact: Choice) -> float:
        """The members of a list share their chance, and this is the sum."""
        asked = fact.triple.bare[:2]
        return sum(chance for triple, chance in self._of_triple.items() if triple.bare[:2] == asked)

    def plan(self, language: Language) -> Plan:
        act = max(self._acts, key=self._acts.__getitem__)
        if self._ranked and self._companion:
            if self._acts["answer"] + self._acts["describe"] >= self._threshold:
                return self._volunteer(language)
        elif answer := self.answer(language):
            return answer
        subject = self._subject
        if act == "answer":  # but not surely enough
            act = "chat" if self._companion and self._acts["chat"] > self._acts["no_fact"] else "no_fact"
            subject = self._start(self._ranked[0]) if self._ranked else None
        if act in ("describe", "no_fact") and subject:
            if len(choices := self._alternatives(subject)) > 1:
                return Plan("clarify", language, choices=choices)
            if act == "describe" and (facts := tuple(self._overview(subject))):
                return Plan("answer", language, facts)
            return Plan("no_fact", language, subject=subject.name)
        if act in ("describe", "no_fact", "no_entity"):
            near = [m.names for m in self._history.turns[-1].mentions if m.how in ("near", "renumbered")]
            return Plan("no_entity", language, choices=near[0][:3] if near else ())
        return Plan(cast(Act, act), language)

    def _start(self, option: Option) -> Start:
        return self._history.starts[option.start]

    def answer(self, language: Language) -> Plan | None:
        """The likeliest question's whole answer, with any other that eq. 13 says to state beside it."""
        if not self._ranked:
            return None
        best = max(self._ranked, key=lambda option: self._of_question[_question(option)])
        chosen = {_question(best): best}
        in_parts = _IN_PARTS.search(self._history.turns[-1].text)
        threshold = self._settings.together_threshold if in_parts else self._settings.extra_threshold
        for option in self._ranked:
            asked = self._stated[option] > threshold
            at_hand = option.start == best.start or self._start(option).age == 0
            if asked and at_hand and len(chosen) < _MAX_GROUPS and _is_apart(option, chosen):
                chosen.setdefault(_question(option), option)
        alternatives = self._alternatives(self._start(best))
        rivals = {
            _question(o)
            for o in self._ranked
            if self._start(o).name in alternatives and route_of(o.walk) == route_of(best.walk)
        }
        sureness = self._acts["answer"] * sum(
            self._of_question[asked] for asked in chosen.keys() | (rivals if len(alternatives) > 1 else set())
        )
        if sureness < self._threshold:
            return None
        for option in chosen.values():
            if len(choices := self._alternatives(self._start(option))) > 1:
                return Plan("clarify", language, choices=choices)
        facts: dict[tuple[Step, object], Choice] = {}
        for option in sorted(chosen.values(), key=lambda option: option.start):
            for choice in self._whole_answer(option, sureness if option is best else self._stated[option]):
                facts.setdefault((choice.steps[-1], choice.piece), choice)
        return Plan("answer", language, tuple(facts.values()))

    def _whole_answer(self, option: Option, score: float) -> Iterator[Choice]:
        """Every walk along the option's route."""
        start = self._start(option)
        if option.walk[-1].triple.relation in self._graph.passage_relations:
            yield self._choice(
                start, option.walk, score, option.piece or self._next_sentence(option.walk[-1])
            )
            return
        for name in start.mention.names if start.mention.how == "value" else [start.name]:
            lead_in = self._history.lead_in(start._replace(name=name), option.walk)
            for walk in self._along(name, route_of(option.walk)):
                yield Choice(walk, round(min(score, 1.0), 3), None, lead_in)

    @cached_property
    def _named(self) -> set[str]:
        mentions = (mention for mention in self._history.turns[-1].mentions if not mention.weak)
        return {name for mention in mentions for name in mention.names[:_MAX_NAMED]}

    def _along(self, name: str, route: Route) -> list[Walk]:
        """In a long list, what is named or unsaid comes first. A hub's is cut; the wording counts it."""
        named, said = self._named, self._history.triple_age
        walks = follow(self._graph, name, route, named)
        if len(route) == 1 and len(walks) > 10:
            walks.sort(key=lambda walk: (walk[-1].target not in named, walk[-1].triple in said))
        return walks

    def _volunteer(self, language: Language) -> Plan:
        """As a companion: the likeliest triple, and the few others that would be said with it."""
        ranked = sorted(self._ranked, key=lambda option: -self._of_triple[option.walk[-1].triple])
        start = self._start(ranked[0])
        if start.age == 0 and not start.mention.weak and len(choices := self._alternatives(start)) > 1:
            return Plan("clarify", language, choices=choices)
        chosen = {ranked[0].walk[-1].triple: ranked[0]}
        for option in ranked:
            same = _question(option).origin == _question(ranked[0]).origin
            if same and self._stated[option] > 0.5 and len(chosen) < _MAX_COMPANION_FACTS:
                chosen.setdefault(option.walk[-1].triple, option)
        facts = []
        for triple, option in chosen.items():
            piece = self._next_sentence(option.walk[-1])
            facts.append(self._choice(self._start(option), option.walk, self._of_triple[triple], piece))
        return Plan("answer", language, tuple(facts))

    def _overview(self, start: Start) -> Iterator[Choice]:
        """An entity's passage if it has one, else its description and the selector's best facts."""
        own = [o.walk for o in self._ranked if self._start(o) == start and len(o.walk) == 1]
        own = [walk for walk in own if not walk[0].inverse] or own
        passages = [walk for walk in own if walk[0].triple.relation in self._graph.passage_relations]
        score = self._acts["describe"]
        if passages:
            piece, text = self._next_sentence(passages[0][0]), passages[0][0].target
            if len(text.encode()) <= _BRIEF and piece == (pieces := sentences(text))[0]:
                piece = pieces[0][0], pieces[-1][1]
            yield self._choice(start, passages[0], score, piece)
            return
        order = list(self._graph.outgoing(start.name) or self._graph.incoming(start.name))
        own = [walk for walk in own if key(walk[0].target) not in key(start.name) or not _says_sort(walk)]
        own.sort(key=lambda walk: not DESCRIPTIONS.ends(words(walk[0].triple.relation)))
        routes = list(dict.fromkeys(map(route_of, own)))[:_OVERVIEW_RELATIONS]
        for route in sorted(routes, key=lambda route: order.index(route[0][0])):
            yield from (self._choice(start, walk, score) for walk in self._along(start.name, route))

    def _choice(
        self, start: Start, walk: tuple[Step, ...], score: float, piece: tuple[int, int] | None = None
    ) -> Choice:
        return Choice(walk, round(min(score, 1.0), 3), piece, self._history.lead_in(start, walk))

    def _next_sentence(self, step: Step) -> tuple[int, int] | None:
        """Of a passage, the first sentence that the conversation has not had."""
        if step.triple.relation not in self._graph.passage_relations:
            return None
        pieces = sentences(step.target)
        unsaid = (p for p in pieces if share(units(step.target[p[0] : p[1]]), self._history.words) < 0.6)
        return next(unsaid, pieces[0])

    def _alternatives(self, start: Start) -> tuple[str, ...]:
        """The entities that the user may have meant by the name that gave this start."""
        mentions = [start.mention]
        turns = self._history.turns
        if start.age == 1 and len(turns) > 2 and not turns[-2].said:  # we offered it, and got no choice
            mentions = [mention for mention in turns[-3].mentions if start.name in mention.names] or mentions
        return mentions[0].names if mentions[0].is_entity else (start.name,)


def _says_sort(walk: tuple[Step, ...]) -> bool:
    return TYPES.ends(words(walk[0].triple.relation))


def _is_apart(option: Option, chosen: dict[_Question, Option]) -> bool:
    """Whether an option adds to the chosen ones, and is not a hop of one or another of its sentences."""
    if any(_question(option)[:2] == asked[:2] for asked in chosen):  # the same relation, the other way
        return False
    triples = {step.triple for step in option.walk}
    return not any(
        other.walk[-1].triple in triples or option.walk[-1].triple in {step.triple for step in other.walk}
        for other in chosen.values()
    )
