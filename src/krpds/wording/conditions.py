"""A query's conditions in plain words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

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
from krpds.text.keys import key
from krpds.wording.chinese import grammar as grammar_chinese
from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Flag, Verb
from krpds.wording.english.grammar import frame_of, readable
from krpds.wording.english.sentences import affirmed, predicate
from krpds.wording.phrases import Stored, text_of
from krpds.wording.speech import Words
from krpds.wording.titles import Titles

MOST_NAMED = 3  # more names than these come from an earlier answer, and are counted
_GROUPED = 10_000  # a smaller number may be a year, and one that is matched exactly may be a code

Lead = Literal["among", "", "that", "whose", "where", "with", "either"]  # in the order that English says them
_LEADS: tuple[Lead, ...] = get_args(Lead)
_PLACES = lexicon.word_set("borough city continent country county district province region town village")


class Phrase(NamedTuple):
    """A condition as it follows a noun in English, after its `lead`. Chinese says no lead."""

    lead: Lead
    words: Words


class ConditionWords(Titles, ABC):
    @abstractmethod
    def inner_value(self, query: Query, outer: Condition) -> Words:
        """A query that stands as a value."""

    def conditions(self, filters: Sequence[Filter], kinds: Sequence[str], n: int = 2) -> Words:
        return self._joined(self._phrases_of(filters, kinds, n != 1), "and", n != 1)

    def statement(
        self, subject: Words, part: Filter, kind: str, holds: bool, many: bool = False, adverb: str = ""
    ) -> Words:
        """That a filter holds of a subject, or that it does not. Chinese has its `adverb` before the verb."""
        lead, words = self._phrase(part, [kind], many, denied=not holds)
        heading, words = (words[:1], words[1:]) if lead == "whose" else ([], words)
        phrase = f"states {'is' if lead in ('', 'either') else lead}"
        said = self.say(adverb) if adverb else []
        return self.say(phrase, 1 + many, subject=subject, heading=heading, condition=words, adverb=said)

    def having(self, query: Query) -> Words:
        return self.conditions(query.having, [query.kind])

    def values_of(self, equal: Sequence[Condition], relation: Relation | None, joint: str = "or") -> Words:
        if len(equal) > MOST_NAMED and (relation is None or relation.type == "link"):
            return self.say("one of those", len(equal))
        return self.listed([self._value(part, relation) for part in equal], joint)

    def _joined(self, phrases: Sequence[Phrase], joint: str, many: bool = False) -> Words:
        if joint == "and":
            phrases = sorted(phrases, key=lambda p: min(_LEADS.index(p.lead), 1 if self.chinese else 9))
        words: Words = []
        for place, (lead, said) in enumerate(phrases):
            before = phrases[place - 1].lead if place else None
            if joint == "and" and before in (("among",) if self.chinese else ("among", "")):
                words.append(self.word("space"))
            elif place:
                words.append(self.word("comma" if self.chinese and joint == "and" else joint))
            if lead == "with" and before in ("whose", "where", "that") and not self.chinese:
                words.append(f"{'that ' * (before != 'that')}{'have' if many else 'has'} ")
            elif lead and not self.chinese and (lead != before or lead in ("whose", "either")):
                words.append(f"{lead} ")
            words += said
        return words

    def _phrases_of(self, filters: Sequence[Filter], kinds: Sequence[str], many: bool) -> list[Phrase]:
        parts, phrases = flattened(filters), []
        while parts:
            part = parts.pop(0)
            last = next((other for other in parts if _is_range(part, other)), None)
            if isinstance(part, Condition) and isinstance(last, Condition):
                parts.remove(last)
                phrases.append(self._ordered(part, kinds, "between", last))
            else:
                phrases.append(self._phrase(part, kinds, many))
        return phrases

    def _phrase(self, part: Filter, kinds: Sequence[str], many: bool, denied: bool = False) -> Phrase:
        if equal := options(part):
            return self._compared(equal, kinds, many, denied)
        match part:
            case Condition():
                return self._compared([part], kinds, many, denied)
            case Some():
                return self._linked(trail_of(self.schema, kinds, part.path), part.some, kinds, many, denied)
            case AllOf() | AnyOf() if denied:
                return self._except(self._phrase(part, kinds, True))
            case AllOf():
                return Phrase("", self.conditions(part.all, kinds, 1 + many))
            case AnyOf():
                either = self._joined([self._phrase(option, kinds, many) for option in part.any], "or")
                return Phrase("either", self.say("either", condition=either))
        return self._phrase(part.negated, kinds, many, not denied)

    def _except(self, phrase: Phrase) -> Phrase:
        return Phrase("", self.say("except", condition=self._joined([phrase], "and")))

    def _linked(
        self, trail: Trail, filters: Sequence[Filter], kinds: Sequence[str], many: bool, denied: bool
    ) -> Phrase:
        """Records whose links lead to one that meets these filters."""
        if not trail:
            return self._phrase(AllOf(all=tuple(filters)), kinds, many, denied)
        way, ends = trail[0], trail[0].targets
        if trail[1:]:
            condition = self._joined([self._linked(trail[1:], filters, ends, False, False)], "and")
        else:
            condition = self.conditions(filters, ends, 1)
        plain = self.is_only_link(way) if way.inverse else self.is_noun(way.relation)
        kind = self.heading(way.relation, one=True) if plain and not way.inverse else self.called(ends[0], 1)
        article = "no" if denied and plain else "an" if lexicon.with_article(kind).startswith("an ") else "a"
        some = self.say("some", article=article, kind=kind, condition=condition)
        if plain:
            return Phrase("with", self.say("has none" if denied else "has some", some=some))
        return self._equal(way, some, many, denied)

    def _compared(self, parts: Sequence[Condition], kinds: Sequence[str], many: bool, denied: bool) -> Phrase:
        """One condition, or a choice of values."""
        first = parts[0]
        trail, op = trail_of(self.schema, kinds, first.path), first.op
        if op == "!=":
            op, denied = "=", not denied
        if trail[1:] and op == "=" and all(is_code(part, trail) for part in parts):
            return self._phrase(_shortened(parts), kinds, many, denied)  # "from AUS" will do
        if trail[1:] and not first.aggregate and first.op not in ("!=", "empty") and self._is_far(trail):
            rest = tuple(part.model_copy(update={"path": first.path[-1:]}) for part in parts)
            return self._linked(trail[:-1], [AnyOf(any=rest)] if rest[1:] else rest, kinds, many, denied)
        value = self.values_of(parts, trail[-1].relation if trail and first.aggregate != "count" else None)
        if op == "open":
            return Phrase("", self.say("not open" if denied else "open", value=value))
        if op == "empty":
            phrase = "empty" if not denied else "linked" if ends_in_records(trail) else "not empty"
            return Phrase("with", self.say(phrase, heading=self.title(kinds[0], trail, first.aggregate)))
        if op == "=" and not first.aggregate:
            if not trail and parts[1:] and not denied:
                return Phrase("among", self.say("among those", len(parts)))
            if not trail and isinstance(first.value, Query) and not denied:
                return Phrase("that", self.say("being", 1 + many, value=value))
            if not trail:
                return Phrase("", self.say("not named" if denied else "named", value=value))
            if not trail[1:] and trail[0].type in ("link", "text"):
                return self._equal(trail[0], value, many, denied)
            if not trail[1:] and (flag := self._flag(first, trail[0].relation, many, denied)):
                return flag
        if denied and op in ("<=", ">="):
            return self._except(self._ordered(first, kinds, op))
        return self._ordered(first, kinds, f"not {op}" if denied else op, value=value)

    def _is_far(self, trail: Trail) -> bool:
        """Whether a path is more than a compound noun, such as "album artist", can say."""
        unclear = any(not (way.inverse or self.is_noun(way.relation)) for way in trail[:-1])
        return trail[-1].inverse or unclear or (not self.chinese and any(way.to_many for way in trail[:-1]))

    def _equal(self, way: Way, value: Words, many: bool, denied: bool) -> Phrase:
        relation, no = way.relation, "not " * denied
        frame = None if self.chinese else frame_of(relation.name, ["X"])
        if way.inverse:
            if isinstance(frame, Verb):
                phrase = Phrase("that", [*value, text_of(predicate(frame, ["X"])[0]).rstrip()])
                return self._except(phrase) if denied else phrase
            words = self.say(f"{no}inverse", heading=self.heading(relation, many=True), value=value)
            return Phrase("" if denied else "among", words)
        if not self.chinese and (word := readable(relation.name)) in lexicon.PREPOSITIONS:
            return Phrase("", [f"{no}{word} ", *value])
        if isinstance(frame, Verb):
            verb, *rest = predicate(frame, value, many)
            phrase = Phrase("that", [text_of(verb).lstrip(), *rest])
            if denied and frame.verb in ("is", "was"):
                return Phrase("that", [text_of(verb).lstrip().replace(" ", " not ", 1), *rest])
            return self._except(phrase) if denied else phrase
        if not self.chinese and self.is_name_part(relation) and not denied:
            return Phrase("", ["for ", *value])
        if not self.chinese and self.heading(relation).removesuffix(" name") in _PLACES:
            return Phrase("", [f"{no}in ", *value])
        heading = self.heading(relation, many=relation.many)
        return self._said(f"{no}{'among' if relation.many else '='}", (way,), [heading], value=value)

    def _ordered(
        self,
        first: Condition,
        kinds: Sequence[str],
        op: str,
        last: Condition | None = None,
        value: Words | None = None,
    ) -> Phrase:
        """A heading, a comparison and a value."""
        trail = trail_of(self.schema, kinds, first.path)
        relation = trail[-1].relation if trail and first.aggregate != "count" else None
        value = value or self._value(first, relation)
        end = self._value(last, relation) if last else []
        heading = self.title(kinds[0], trail, first.aggregate)
        if relation and (relation.type == "date" or relation.is_year) and "contains" not in op:
            on = op.endswith("=") and op[-2:] not in ("<=", ">=") and _is_day(first)
            when = self.say(f"time {op}{' day' * on}", value=value, last=end)
            if not (trail[1:] or first.aggregate or self.chinese) and (event := _event(relation)) is not None:
                return Phrase("", [event, *when])
            if relation.type == "date" or op not in ("=", "not ="):
                return self._said("when", () if first.aggregate else trail, heading, value=when)
        counted = self.counted(kinds[0], trail, first.aggregate)
        if counted and not first.unit and not isinstance(first.value, Query) and self.knows(f"count {op}"):
            noun = lexicon.singular(counted) if (last or first).value == 1 else counted
            return Phrase("with", self.say(f"count {op}", heading=noun, value=value, last=end))
        if heading == [counted] and not first.aggregate:
            heading = self.say("count", heading=heading)
        if op in ("=", "not =") and relation and not first.aggregate and any(way.to_many for way in trail):
            op, heading = op.replace("=", "among"), self.title(kinds[0], trail, many=True)
        return self._said(op, () if first.aggregate else trail, heading, value=value, last=end)

    def _said(self, phrase: str, trail: Trail, heading: Words, **parts: Words) -> Phrase:
        """The heading is the first piece, for `statement` to put a subject after it."""
        text = "".join(map(text_of, heading))
        if trail and trail[-1].type == "yes-no":
            text = text if "“" in text else f"“{text}”"
        else:
            text = "".join(map(text_of, self.as_noun([text], 1 + phrase.endswith("among"))))
        plural = text.endswith("” values") or (bool(trail) and "“" not in text and self.is_plural(text))
        return Phrase("whose", self.say(phrase, 1 + plural, heading=text, **parts))

    def _flag(self, condition: Condition, relation: Relation, many: bool, denied: bool) -> Phrase | None:
        if relation.type != "yes-no" or not isinstance(condition.value, bool):
            return None
        holds = condition.value != denied
        if self.chinese:
            said = grammar_chinese.frame_of(relation.name, ["是" if holds else "否"])
            lead: Lead = "where" if said.words.startswith("的") else "that"
            return Phrase(lead, [said.words.removeprefix("的")]) if said.kind == "flag" else None
        frame = frame_of(relation.name, ["X"], holds)
        if not isinstance(frame, Flag):
            return None
        if frame.subject:
            return Phrase("where", [f"{frame.subject} {affirmed(frame)}"])
        return Phrase("that", [affirmed(frame, many)])

    def _value(self, condition: Condition, relation: Relation | None) -> Words:
        value = condition.value
        if value is None or isinstance(value, Record):
            return [Stored(value.record)] if value else []
        if isinstance(value, Query):
            return self.inner_value(value, condition)
        if isinstance(value, bool):
            return self.say("true" if value else "false")
        if condition.op == "open":
            return [self.moment(as_text(value))]
        if condition.op == "contains" or not key(as_text(value)):
            return self.say("quoted", words=Stored(as_text(value)))
        if relation and (relation.type == "date" or (relation.is_year and isinstance(value, str))):
            return [self.period(as_text(value))]
        if isinstance(value, str) or not (condition.aggregate or (relation and relation.type == "number")):
            return [Stored(as_text(value))]
        number = value if condition.unit else as_number(value, "", condition.op, relation)
        free = [text for text in relation.samples if key(text) in ("free", "免费")] if relation else []
        if free and number == 0 and condition.op == "=":
            return [Stored(free[0])]
        if (condition.unit or (relation and relation.unit)) == "clock":
            return ["{}:{:02}".format(*divmod(round(60 * (number or 0)), 60))]
        amount = self.amount(number or 0, condition.unit, relation)
        if condition.op in ("=", "!=") or abs(number or 0) < _GROUPED:
            return [text_of(piece).replace(",", "") for piece in amount]
        return amount


def is_code(condition: Condition, trail: Trail) -> bool:
    """Whether it gives a record's key, in a form that can stand for its name."""
    keyed = bool(trail) and trail[-1].relation.role == "key" and trail[-1].type == "text"
    value = condition.value
    return keyed and not condition.aggregate and isinstance(value, str) and any(map(str.isalpha, value))


def _shortened(parts: Sequence[Condition]) -> AnyOf:
    return AnyOf(any=tuple(Condition(path=part.path[:-1], value=part.value) for part in parts))


def _event(relation: Relation) -> str | None:
    """What English says before "in 1990": a participle such as "founded ", or for a bare year nothing."""
    name = readable(relation.name)
    words = [word for word in name.split() if word not in ("at", "on", "in", "date", "year")]
    if len(words) == 1 and lexicon.is_participle(words[0]):
        return f"{words[0]} "
    return {"year": "", "date": "dated "}.get(name)


def _is_day(condition: Condition) -> bool:
    return str(condition.value).replace("--", "0-").count("-") == 2


def _is_range(first: Filter, last: Filter) -> bool:
    if not (isinstance(first, Condition) and isinstance(last, Condition)):
        return False
    return (first.op, last.op, first.path, first.aggregate) == (">=", "<=", last.path, last.aggregate)
