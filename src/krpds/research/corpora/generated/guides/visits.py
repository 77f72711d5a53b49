"""A visitor's conversation about one guide. Each move raises `Unfit` where the state does not allow it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import cast

from krpds.errors import KrpdsError
from krpds.linking.places import places
from krpds.linking.sorts import ends_in
from krpds.query.assembly import assemble
from krpds.query.following import answered, unanswered
from krpds.query.frame import Act, Clause, Cue, Frame, Records, naming
from krpds.query.running import run
from krpds.query.state import ABSENT, State
from krpds.research.corpora.generated.guides.lines import Facts, Filling
from krpds.research.corpora.generated.guides.towns import lists, pick
from krpds.research.corpora.generated.parsed.cells import TODAY
from krpds.research.corpora.generated.parsed.openings import weighted
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.research.corpora.parses import Parse
from krpds.store.names import without_qualifier
from krpds.store.records import Record
from krpds.store.words import holds_words

_MOVES = {"ask": 30, "lacking": 10, "describe": 9, "remark": 4, "is_open": 6, "is_free": 2, "near": 8}
_MOVES |= {"suggest": 17, "search": 3, "vague": 3, "elsewhere": 2, "need": 2, "arrival": 6, "of_town": 3}
_MOVES |= {"among": 16, "cheapest": 10, "are_free": 3, "swap": 7, "other": 40, "more": 5, "stranger": 4}
_MOVES |= {"person": 90, "has": 8, "small_talk": 12, "near_need": 3, "best": 8, "what_about": 5}
_MOVES |= {"versus": 6, "of_the_cheapest": 8, "reaction": 7, "any": 5}
_AT_OFFICES = {"ask": 26, "lacking": 7, "describe": 6, "remark": 1, "is_open": 6, "errand": 26, "does": 5}
_AT_OFFICES |= {"among": 16, "swap": 5, "other": 30, "stranger": 3, "small_talk": 10, "what_about": 3}
_AT_OFFICES |= {"reaction": 3}
_SMALL_TALK = {"chat": 6, "greet": 2, "thanks": 2.5, "bye": 2.5, "help": 1.0}
_OF_PEOPLE = ("birthplace", "occupation")
_IN_A_PASSAGE = ("opened", "founder")  # asked of the passage, where no column has it
_SUGGESTED, _LISTED = 3, 10


class Visit:
    def __init__(self, facts: Facts, random: Random) -> None:
        self._facts, self._random, self._language = facts, random, facts.guide.language
        self._state = State()

    def turns(self) -> list[Parse]:
        turns: list[Parse] = []
        random, length = self._random, self._random.randint(3, 9)
        lower, moves = random.random() < 0.4, _AT_OFFICES if self._facts.guide.of_offices else _MOVES
        while len(turns) < length:
            with suppress(Unfit, KrpdsError):
                arrived = self._is_in_town() and random.random() < 0.6
                text, frame = getattr(self, "_vague" if arrived else f"_{weighted(moves, random)}")()
                self._state = self._after(frame)
                asks = frame.act == "query" and text[-1].isalnum() and random.random() < 0.4
                text += ("?" if self._language == "en" else "？") * asks
                turns.append(Parse(text.lower() if lower else text[0].upper() + text[1:], frame))
        return turns

    def _after(self, frame: Frame) -> State:
        store = self._facts.store
        if frame.act == "more":
            return replace(self._state, left=0, listed=(), answers=(), subjects=())
        if frame.act not in ("query", "suggest") or frame.missing or frame.unplaced:
            return unanswered(self._state, frame)
        result = run(assemble(frame, store, TODAY), store, TODAY)
        said = min(result.size, _SUGGESTED if frame.act == "suggest" else _LISTED)
        return answered(self._state, frame, result, said)

    def _pick(self, table: str, use: str) -> str:
        return pick(self._language, table, use, self._random)

    def _lead(self) -> str:
        chance = self._random.random()
        use = "story" if chance < 0.08 else "lead" if self._state.frame and chance < 0.27 else ""
        return self._pick("refer", use) + " " * (self._language == "en") if use else ""

    def _liking(self, labels: Sequence[str]) -> str:
        """A remark on one of the place's own topics, which is no part of the question after it."""
        about = " ".join(text for r in self._records(labels[:1]) for text in self._facts.texts(r, "about"))
        topics = [word for word in lists(self._language)["town"]["topics"] if holds_words(about, word)]
        if not topics or self._random.random() > 0.1:
            return ""
        remark = self._pick("refer", "liking").replace("%t", self._random.choice(topics))
        return remark + " " * (self._language == "en")

    def _records(self, labels: Sequence[str]) -> list[Record]:
        return list(filter(None, map(self._facts.store.labelled, labels)))

    def _line(self, use: str, among: Sequence[str] = ()) -> Parse:
        filling = Filling(self._facts, self._random, self._records(among[:30]))
        return filling.parse(self._pick("lines", use), lead=self._lead())

    def _about(self, line: str, ways: dict[str, int] | None = None) -> tuple[Parse, Filling]:
        """The frame's first clause is the thing spoken of. With nothing to go by, it has none."""
        state, random = self._state, self._random
        way = weighted(ways or {"it": 10, "name": 4, "sort": 4, "place": 5, "branch": 3}, random)
        words, labels = self._reference(way if "{x}" in line else "it")
        filling = Filling(self._facts, random, self._records(labels) if random.random() < 0.4 else ())
        text, frame = filling.parse(
            line, words, (self._liking(labels) if way == "it" else "") or self._lead()
        )
        spoken = way != "it" and "{x}" in line
        span = filling.thing if spoken and way != "place" else None
        if span and way != "name":  # "the" is no part of the name
            record = self._records(labels)[0]
            noun = self._facts.sort_of(record) if way == "sort" else _qualifier(record)
            span = (start := text.index(noun, span[0]), start + len(noun))
        lost = not spoken and state.subjects[:1] == (ABSENT,)
        clauses = (naming(labels, span),) if labels or lost else ()
        return Parse(text, replace(frame, clauses=clauses + frame.clauses, missing=not labels)), filling

    def _reference(self, way: str) -> tuple[str, tuple[str, ...]]:
        state, facts, random = self._state, self._facts, self._random
        if way == "it":
            subject = state.subjects[0].labels if state.subjects else ()
            several = len(state.answers) > 1 and (not subject or not (state.frame and state.frame.select))
            if len(state.answers) == 1 and state.frame and not state.frame.select:
                subject = state.answers
            if several or subject[1:] or (subject and self._records(subject)[0] not in facts.places):
                raise Unfit
            if not subject and not state.subjects and (random.random() < 0.6 or state.answers):
                raise Unfit
            return self._pick("refer", "it"), subject
        if way == "place":
            words = self._pick("refer", "place")
            for _, _, labels in places(words, state.listed):
                return words, labels
            raise Unfit
        recent = [record for record in self._records(state.recent) if record in facts.places]
        record = random.choice(recent if recent and random.random() < 0.6 else facts.places)
        if way == "name":
            return without_qualifier(record.name) if random.random() < 0.5 else record.name, (record.label,)
        if way == "branch":
            if record not in recent or not _qualifier(record):
                raise Unfit
            return self._pick("refer", "branch").replace("%q", _qualifier(record)), (record.label,)
        sort = facts.sort_of(record)
        alike = [r.label for r in (recent if record in recent else facts.places) if facts.sort_of(r) == sort]
        rivals = record not in recent and any(facts.sort_of(other) == sort for other in recent)
        typed = record not in recent and "type" in facts.columns
        if not sort or rivals or len(alike) > 4 or (typed and (alike[1:] or not ends_in(record.name, sort))):
            raise Unfit
        return self._pick("refer", "sort").replace("%s", sort), tuple(alike)

    def _asking(self, parse: Parse, filling: Filling, role: str) -> Parse:
        text, frame = parse
        if column := self._facts.columns.get(role):
            cues = (Cue(span, column.kind, column.name) for span in filling.asked)
            return Parse(text, replace(frame, select=((column.name,),), cues=(*frame.cues, *cues)))
        if role in _IN_A_PASSAGE and "about" in self._facts.columns and not frame.missing:
            return Parse(text, replace(frame, act="describe"))
        return Parse(text, replace(frame, missing=True, unplaced=(*frame.unplaced, *filling.asked)))

    def _ask(self) -> Parse:
        roles = [role for role in lists(self._language)["ask"] if role not in _OF_PEOPLE]
        role = self._random.choices(roles, [3 if role in self._facts.columns else 1 for role in roles])[0]
        return self._asking(*self._about(self._pick("ask", role)), role)

    def _lacking(self) -> Parse:
        return self._asking(*self._about(self._pick("lines", "lacking")), "")

    def _describe(self) -> Parse:
        text, frame = self._about(self._pick("lines", "describe"))[0]
        return Parse(text, replace(frame, act="describe"))

    def _remark(self) -> Parse:
        text, frame = self._about(self._pick("lines", "remark"), {"name": 1})[0]
        return Parse(text, replace(frame, act="chat"))

    def _is_open(self, use: str = "is_open") -> Parse:
        text, frame = self._about(self._pick("lines", use))[0]
        if frame.missing:
            raise Unfit
        tests = (replace(clause, tested=True) for clause in frame.clauses[1:])
        return Parse(text, replace(frame, yes_no=True, clauses=(frame.clauses[0], *tests)))

    def _is_free(self) -> Parse:
        return self._is_open("is_free")

    def _has(self) -> Parse:
        return self._is_open("has")

    def _does(self) -> Parse:
        parse = self._is_open("does")
        if parse.frame.unplaced:
            raise Unfit
        return parse

    def _errand(self) -> Parse:
        return self._suggest("errand")

    def _what_about(self) -> Parse:
        """With no question to repeat, the place itself is asked about."""
        last = self._state.frame
        if not last or last.select or last.yes_no:
            raise Unfit
        text, frame = self._about(self._pick("lines", "what_about"), {"name": 1, "sort": 2})[0]
        return Parse(text, replace(frame, act="describe"))

    def _near_need(self) -> Parse:
        text, frame = self._near("near_need")
        needs = tuple(cue.span for cue in frame.cues)
        return Parse(text, replace(frame, act="suggest", cues=(), unplaced=needs))

    def _near(self, use: str = "near") -> Parse:
        (text, frame), filling = self._about(self._pick("lines", use))
        column = self._facts.columns.get("nearby")
        if frame.missing or not column or not column.targets:
            raise Unfit
        near = replace(frame.clauses[0], path=(f"~{column.kind}.{column.name}",))
        cues = (*frame.cues, *(Cue(span, column.kind, column.name) for span in filling.asked))
        return Parse(text, replace(frame, clauses=(near, *frame.clauses[1:]), cues=cues))

    def _suggest(self, use: str = "suggest") -> Parse:
        text, frame = self._line(use)
        return Parse(text, replace(frame, act="suggest"))

    def _search(self) -> Parse:
        return self._line("search")

    def _is_in_town(self) -> bool:
        town = Records(tuple(town.label for town in self._facts.towns))
        return town != ABSENT and self._state.subjects[:1] == (town,) and not self._state.answers

    def _vague(self) -> Parse:
        if self._is_in_town():
            return self._sights(self._pick("lines", "vague"))
        if self._state.subjects[:1] not in ((), (ABSENT,)):
            raise Unfit
        return self._suggest("vague")

    def _elsewhere(self) -> Parse:
        if not self._state.subjects or self._state.left:
            raise Unfit
        return self._suggest("elsewhere")

    def _need(self) -> Parse:
        filling = Filling(self._facts, self._random)
        text, frame = filling.parse(self._pick("lines", "need"), lead=self._lead())
        if any(self._facts.store.containing(text[slice(*span)]) for span in filling.asked):
            raise Unfit
        return Parse(text, replace(frame, act="suggest", unplaced=tuple(filling.asked)))

    def _sights(self, line: str) -> Parse:
        if not self._facts.towns:
            raise Unfit
        filling, town = Filling(self._facts, self._random), self._facts.towns[0]
        text, frame = filling.parse(line, town.name)
        return self._asking(
            Parse(text, replace(frame, clauses=(naming([town.label], filling.thing),))), filling, "attraction"
        )

    def _of_town(self) -> Parse:
        return self._sights(self._pick("lines", "of_town"))

    def _arrival(self) -> Parse:
        text, frame = self._sights(self._pick("lines", "arrival"))
        return Parse(text, replace(frame, act="chat", select=()))

    def _list(self) -> tuple[Clause, ...]:
        """The conditions that stand for the last list."""
        state, last = self._state, self._state.frame
        if not last or not (state.answers[1:] or state.left) or last.yes_no or last.limit:
            raise Unfit
        if not state.whole:
            return (naming(state.answers),)
        return tuple(replace(clause, span=None) for clause in last.clauses)

    def _among(self) -> Parse:
        old, last = self._list(), self._state.frame
        text, frame = self._line("among", self._state.answers)
        if not last or {c.path for c in old if not isinstance(c.value, Records)} & {
            c.path for c in frame.clauses
        }:
            raise Unfit
        if last.select and self._state.whole:
            raise Unfit
        return Parse(text, replace(frame, act=last.act, clauses=old + frame.clauses))

    def _pair(self) -> tuple[Clause, ...]:
        """A list, or else the last two subjects."""
        labels = [label for subject in self._state.subjects[:2] for label in subject.labels]
        known = [record for record in self._records(labels) if record in self._facts.places]
        last = self._state.frame
        if len(known) == len(labels) == 2 and self._state.answers == (labels[0],) and last and last.select:
            return (naming(labels[::-1]),)
        return self._list()

    def _cheapest(self, use: str = "cheapest") -> Parse:
        text, frame = self._line(use)
        return Parse(text, replace(frame, clauses=self._pair()))

    def _best(self) -> Parse:
        return self._cheapest("best")

    def _versus(self) -> Parse:
        """The subject against a place that the message names."""
        _, labels = self._reference("it")
        text, frame = self._about(self._pick("lines", "versus"), {"name": 1})[0]
        if not labels or frame.clauses[0].value == Records(labels):
            raise Unfit
        return Parse(text, replace(frame, clauses=(naming(labels), *frame.clauses)))

    def _of_the_cheapest(self) -> Parse:
        role = self._random.choice(["address", "phone", "hours", "parking"])
        line, filling = self._pick("ask", role), Filling(self._facts, self._random)
        if "{x}" not in line or role not in self._facts.columns:
            raise Unfit
        text, frame = filling.parse(line.replace("{x}", self._pick("refer", "cheapest")), lead=self._lead())
        return self._asking(Parse(text, replace(frame, clauses=self._pair())), filling, role)

    def _reaction(self) -> Parse:
        """A remark on what was just told asks for nothing, though it has a column's words or a value."""
        if not (self._state.frame and self._state.frame.select):
            raise Unfit
        return Parse(self._line("reaction", self._state.recent[:1]).message, Frame("chat"))

    def _any(self) -> Parse:
        """Whether there is such a place at all is not asked of the subject."""
        if not self._state.subjects or self._state.answers[1:]:
            raise Unfit
        return self._suggest("any")

    def _are_free(self) -> Parse:
        text, frame = self._line("are_free")
        if not (old := self._pair()):
            raise Unfit
        return Parse(
            text, replace(frame, yes_no=True, clauses=(*old, replace(frame.clauses[0], tested=True)))
        )

    def _repeated(self) -> Frame:
        """The last question, if it asked for a column of one place."""
        last = self._state.frame
        if not last or not last.select or len(last.clauses) != 1 or last.clauses[0].path or last.unplaced:
            raise Unfit
        if (
            self._records(self._state.recent[:1])
            and self._records(self._state.recent)[0] not in self._facts.places
        ):
            raise Unfit
        return replace(last, cues=(), missing=False)

    def _swap(self) -> Parse:
        last = self._repeated()
        text, frame = self._about(self._pick("lines", "swap"), {"name": 3, "sort": 2, "place": 2})[0]
        if frame.clauses[0].value == last.clauses[0].value:
            raise Unfit
        return Parse(text, replace(last, clauses=frame.clauses))

    def _other(self) -> Parse:
        last, state = self._repeated(), self._state
        rest = [label for label in state.listed if label not in state.subjects[0].labels]
        if len(state.listed) != 2 or len(rest) != 1:
            raise Unfit
        return Parse(self._pick("lines", "other"), replace(last, clauses=(naming(rest),)))

    def _more(self) -> Parse:
        if not self._state.left:
            raise Unfit
        return Parse(self._pick("lines", "more"), Frame("more"))

    def _stranger(self) -> Parse:
        facts, random = self._facts, self._random
        thing = self._pick("lines", "unknown")
        if random.random() < 0.3 and (sort := facts.sort_of(random.choice(facts.places))):
            thing = self._pick("lines", "unknown_sort").replace("%s", sort)
        role = random.choice(["address", "address", "phone", "hours", "price"])
        line = self._pick("lines", "stranger") if role == "address" else self._pick("ask", role)
        filling = Filling(facts, random)
        text, frame = filling.parse(line, thing, self._lead())
        if not filling.thing or facts.kind.name in facts.store.containing(thing.removeprefix("the ")):
            raise Unfit
        frame = replace(frame, missing=True, unplaced=(filling.thing,))
        return self._asking(Parse(text, frame), filling, role)

    def _person(self) -> Parse:
        """Of the person who was just the answer."""
        people = [r for r in self._records(self._state.answers) if self._facts.texts(r, "birthplace")]
        if len(people) != 1:
            raise Unfit
        role = self._random.choice([*_OF_PEOPLE, ""])
        line = self._pick("ask", role) if role else self._pick("lines", "about_person")
        pronouns = (
            "他她" if self._language == "zh" else ("him", "her") if "about {x}" in line else ("he", "she")
        )
        filling = Filling(self._facts, self._random)
        text, frame = filling.parse(line, self._random.choice(pronouns), self._lead())
        frame = replace(frame, clauses=(naming([people[0].label]),))
        return (
            self._asking(Parse(text, frame), filling, role)
            if role
            else Parse(text, replace(frame, act="describe"))
        )

    def _small_talk(self) -> Parse:
        """A greeting may go on to who is speaking, and thanks or a goodbye may follow a plan."""
        act, random = weighted(_SMALL_TALK, self._random), self._random
        parts = [self._pick("lines", act)]
        if act == "greet" and random.random() < 0.6:
            parts.append(self._pick("refer", "intro"))
        elif act in ("thanks", "bye") and random.random() < 0.6:
            place = random.choice(self._records(self._state.recent) or self._facts.places)
            parts.insert(random.random() < 0.15, self._pick("refer", "plan").replace("{x}", place.name))
        stop = random.choice([", ", ". ", "! "] if self._language == "en" else "，，。！")
        return Parse(stop.join([parts[0].rstrip("!?"), *parts[1:]]), Frame(cast(Act, act)))


def _qualifier(record: Record) -> str:
    inside = record.name[len(without_qualifier(record.name)) :].strip(" ()（）")
    return re.sub("分馆$|店$|园区$", "", inside)
