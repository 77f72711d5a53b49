"""A query's conditions in plain words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from krpds.query.compiler_values import as_number
from krpds.query.trails import Trail, Way, ends_in_records, trail_of
from krpds.query.tree import (
    AllOf,
    AnyOf,
    Condition,
    Filter,
    Query,
    Record,
    Some,
    as_text,
    flattened,
    options,
)
from krpds.store.schema import Relation
from krpds.wording.chinese import grammar as grammar_chinese
from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Flag, Verb
from krpds.wording.english.grammar import frame_of, readable
from krpds.wording.english.sentences import affirmed, predicate
from krpds.wording.phrases import Stored, joined, text_of
from krpds.wording.speech import Words
from krpds.wording.titles import Titles


class Phrase(NamedTuple):
    """A condition as it follows a noun in English, after its `lead`. Chinese has no use for the lead."""

    lead: Literal["with", "that", ""]
    words: Words


class ConditionWords(Titles, ABC):
    @abstractmethod
    def inner_value(self, query: Query, outer: Condition) -> Words:
        """A query that stands as a value."""

    def conditions(self, filters: Sequence[Filter], kinds: Sequence[str], n: int = 2) -> Words:
        return self._joined(self._phrases_of(filters, kinds, n != 1), "and")

    def having(self, query: Query) -> Words:
        return joined(
            (self._phrase(part, [query.kind], True).words for part in query.having), self.word("and")
        )

    def _joined(self, phrases: Sequence[Phrase], joint: str) -> Words:
        words: Words = []
        for place, (lead, said) in enumerate(phrases):
            before = phrases[place - 1].lead if place else None
            if place:
                same = self.chinese or joint == "or" or before == lead
                words.append(self.word(joint) if same else " " if before == "" else ", ")
            words += [f"{lead} ", *said] if lead and lead != before and not self.chinese else said
        return words

    def _phrases_of(self, filters: Sequence[Filter], kinds: Sequence[str], many: bool) -> list[Phrase]:
        parts, phrases = flattened(filters), []
        while parts:
            part = parts.pop(0)
            last = next((other for other in parts if _is_range(part, other)), None)
            if isinstance(part, Condition) and isinstance(last, Condition):
                parts.remove(last)
                phrases.append(self._compared([part, last], kinds, many, between=True))
            else:
                phrases.append(self._phrase(part, kinds, many))
        return phrases

    def _phrase(self, part: Filter, kinds: Sequence[str], many: bool) -> Phrase:
        if equal := options(part):
            return self._compared(equal, kinds, many)
        match part:
            case Condition():
                return self._compared([part], kinds, many)
            case Some():
                return self._linked(trail_of(self.schema, kinds, part.path), part.some, kinds, many)
            case AllOf():
                return Phrase("", self.conditions(part.all, kinds, 1 + many))
            case AnyOf():
                either = self._joined([self._phrase(option, kinds, many) for option in part.any], "or")
                return Phrase("", self.say("either", condition=either))
        inner = part.negated
        if isinstance(inner, Condition) and inner.op in ("contains", "empty", "open") and not inner.aggregate:
            return self._compared([inner], kinds, many, denied=True)
        if (equal := options(inner)) and not equal[0].path:
            return self._compared(equal, kinds, many, denied=True)
        phrase = self._phrase(inner, kinds, True)
        if phrase.lead == "with":
            return Phrase("", self.say("without", condition=phrase.words))
        return Phrase("", self.say("except", condition=self._joined([phrase], "and")))

    def _linked(self, trail: Trail, filters: Sequence[Filter], kinds: Sequence[str], many: bool) -> Phrase:
        """Records whose links lead to one that meets these filters."""
        if not trail:
            return Phrase("", self.conditions(filters, kinds, 1 + many))
        way, ends = trail[0], trail[0].targets
        if trail[1:]:
            condition = self._joined([self._linked(trail[1:], filters, ends, False)], "and")
        else:
            condition = self.conditions(filters, ends, 1)
        plain = self.is_only_link(way) if way.inverse else self.heading(way.relation)[0] != "“"
        kind = self.heading(way.relation) if plain and not way.inverse else self.called(ends[0], 1)
        article = "an" if lexicon.with_article(kind).startswith("an ") else "a"
        some = self.say("some", article=article, kind=kind, condition=condition)
        if plain:
            return Phrase("with", self.say("has some", some=some))
        return self._equal(way, some, many)

    def _equal(self, way: Way, value: Words, many: bool) -> Phrase:
        relation = way.relation
        frame = None if self.chinese else frame_of(relation.name, ["X"])
        if way.inverse and isinstance(frame, Verb):
            return Phrase("that", [*value, text_of(predicate(frame, ["X"])[0]).rstrip()])
        if way.inverse:
            words = self.say("inverse", heading=self.heading(relation), value=value)
            return Phrase("that", words if self.chinese else ["are " if many else "is ", *words])
        if isinstance(frame, Verb) and relation.type in ("link", "text"):
            verb, *rest = predicate(frame, value, many)
            return Phrase("that", [text_of(verb).lstrip(), *rest])
        phrase = "among" if relation.many else "="
        return Phrase("with", self.say(phrase, heading=self.heading(relation), value=value))

    def _compared(
        self,
        parts: Sequence[Condition],
        kinds: Sequence[str],
        many: bool,
        *,
        denied: bool = False,
        between: bool = False,
    ) -> Phrase:
        """One condition, the two ends of a range, or a choice of values."""
        first = parts[0]
        trail, op = trail_of(self.schema, kinds, first.path), f"not {first.op}" if denied else first.op
        relation = trail[-1].relation if trail and first.aggregate != "count" else None
        values = [self._value(part, relation) for part in parts]
        value, heading = self.listed(values, "or"), self.title(kinds[0], trail, first.aggregate)
        if first.op == "open":
            return Phrase("", self.say(op, value=value))
        if not trail and not first.aggregate and first.op in ("=", "!="):
            phrase = "named" if op == "=" else "not named"
            return Phrase("", self.say(phrase, value=value))
        if trail and not first.aggregate and op == "=":
            if trail[1:] and any(way.to_many for way in trail[:-1] + trail[-1:] * trail[-1].inverse):
                rest = [part.model_copy(update={"path": first.path[-1:]}) for part in parts]
                return self._linked(trail[:-1], [AnyOf(any=tuple(rest))], kinds, many)
            if len(trail) == 1 and trail[0].type in ("link", "text"):
                return self._equal(trail[0], value, many)
            if len(trail) == 1 and trail[0].type == "yes-no" and (flag := self._flag(first, trail, many)):
                return flag
        if op == "not empty" and ends_in_records(trail):
            op = "linked"
        event = ""
        if (
            relation
            and first.op not in ("empty", "contains")
            and (relation.type == "date" or relation.is_year)
        ):
            event = "" if trail[1:] or first.aggregate else self._event(relation)
            if op == "=" and _is_day(first):
                op = "time on"
            elif event or relation.type == "date" or op not in ("=", "!="):
                op = f"time {op}"
        if between:
            op, value = "between", values[0]
        words = self.say(op, heading=event or heading, value=value, last=values[-1])
        return Phrase("" if event else "with", words)

    def _event(self, relation: Relation) -> str:
        """The participle by which English can say "founded before 1990"."""
        words = [
            word for word in readable(relation.name).split() if word not in ("at", "on", "in", "date", "year")
        ]
        return words[0] if len(words) == 1 and lexicon.is_participle(words[0]) and not self.chinese else ""

    def _flag(self, condition: Condition, trail: Trail, many: bool) -> Phrase | None:
        if not isinstance(condition.value, bool):
            return None
        name, holds = trail[0].relation.name, condition.value
        if self.chinese:
            said = grammar_chinese.frame_of(name, ["是" if holds else "否"])
            return Phrase("", [said.words.removeprefix("的")]) if said.kind == "flag" else None
        frame = frame_of(name, ["X"], holds)
        if not isinstance(frame, Flag):
            return None
        if frame.subject:
            return Phrase("", [f"where {frame.subject} {affirmed(frame)}"])
        return Phrase("that", [affirmed(frame, many)])

    def _value(self, condition: Condition, relation: Relation | None) -> Words:
        value = condition.value
        if value is None or isinstance(value, Record):
            return [Stored(value.record)] if value else []
        if isinstance(value, Query):
            return self.inner_value(value, condition)
        if isinstance(value, bool):
            return self.say("quoted", words=self.word("yes" if value else "no"))
        if condition.op == "open":
            return [self.moment(as_text(value))]
        if condition.op == "contains":
            return self.say("quoted", words=Stored(as_text(value)))
        if relation and (relation.type == "date" or (relation.is_year and isinstance(value, str))):
            return [self.period(as_text(value))]
        if isinstance(value, str) or not (condition.aggregate or (relation and relation.type == "number")):
            return [Stored(as_text(value))]
        number = value if condition.unit else as_number(value, "", condition.op, relation)
        return self.amount(number or 0, condition.unit, relation)


def _is_day(condition: Condition) -> bool:
    return str(condition.value).replace("--", "0-").count("-") == 2


def _is_range(first: Filter, last: Filter) -> bool:
    if not (isinstance(first, Condition) and isinstance(last, Condition)):
        return False
    return (first.op, last.op) == (">=", "<=") and (first.path, first.aggregate) == (
        last.path,
        last.aggregate,
    )
