"""Read the grammar of a relation's name, to find how English would state it with these values."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.text.keys import has_han
from krpds.wording.english import verbs
from krpds.wording.english import words as lexicon
from krpds.wording.english.flags import flag
from krpds.wording.english.frames import Frame, Noun, Verb, answer_to, entry, noun
from krpds.wording.english.names import Name, plain_words, read_name, split_bracket
from krpds.wording.english.words import PREPOSITIONS, word_set
from krpds.wording.shapes import NUMERIC, TIMED, Shape, shared_shape

_ASKING = word_set("is are was were does do did has have") | lexicon.MODALS
NOT_COUNTED = word_set(
    "ages tickets hours days years times dates minutes coordinates sales earnings dimensions notes details "
    "fees taxes prices rates wages savings odds costs comments remarks numbers codes results expenses "
    "winnings"
)
_NUMBERED_PLACES = {"floor": "on", "shelf": "on", "aisle": "in", "building": "in", "zone": "in"}
_PLACE_NUMBER = re.compile(r"[A-Z]?\d{1,3}[A-Z]?|[A-Z]")
_AMOUNT = re.compile(r"\d[\d,.]* ([a-z]+)")
_SPANS = word_set("minutes hours days weeks months years")
_TOPICS = {"also known as": "other names", "near": "nearby", "is a": "kind"}
_LONGEST_NAME = 6  # words; a longer name is a sentence


def label_of(relation: str) -> str:
    """A relation's name for a reader, with its words as they are."""
    text, aside = split_bracket(relation)
    if has_han(text) or " " in text or not any(map(str.isalpha, text)):
        label = text.replace("_", " ")
    else:
        label = " ".join(plain_words(text))
    return (f"{label} ({aside})" if aside else label).replace("?", "").replace("？", "")


def readable(relation: str) -> str:
    """A relation's name for a list of topics: "phone number", "stocked at"."""
    name = read_name(relation)
    if has_han(relation) or not name.words or name.words[0] in lexicon.QUESTION_WORDS:
        return f"“{label_of(relation)}”"
    words = (
        name.words[1:]
        if name.words[0] in ("has", "is") and name.words[1:2] not in ((), ("a",))
        else name.words
    )
    return _TOPICS.get(str(name), " ".join(words)) + (f" ({name.aside})" if name.aside else "")


def frame_of(relation: str, values: Sequence[str]) -> Frame:
    name, shape, label = read_name(relation), shared_shape(values), label_of(relation)
    words = name.words
    if has_han(relation) or not words or not any(len(word) > 1 and word[0].isalpha() for word in words):
        return entry(label)
    question = relation.rstrip().endswith("?") or words[0] in lexicon.QUESTION_WORDS
    bit = list(values) in (["0"], ["1"])
    if (shape in ("yes", "no") or bit) and not name.aside and not name.unit:
        found = flag(words, shape == "yes" or values[0] == "1")
        # 0 and 1 are as often a count, so the name alone must show that they are not.
        if found and (
            not bit or words[0] in _ASKING or (found.verb == "is" and not any(map(lexicon.is_plural, words)))
        ):
            return found
    asking = words[0] in _ASKING and len(words) > 2 and (words[1] in lexicon.PRONOUNS or question)
    if asking or (words[0] in lexicon.QUESTION_WORDS and len(words) > 2):
        return answer_to(label)
    if (
        question
        or len(words) > _LONGEST_NAME
        or {*words} & (lexicon.PRONOUNS - {"i"})
        or shape in ("yes", "no")
    ):
        return entry(label)
    frame = _frame(name, shape, values)
    if isinstance(frame, Verb) and (name.aside or shape in ("blank", "clause", "sentence")):
        return entry(label)
    if frame is None:
        return entry(label)
    return replace(frame, unit=name.unit) if name.unit and shape in NUMERIC else frame


def _frame(name: Name, shape: Shape, values: Sequence[str]) -> Noun | Verb | None:
    words = list(name.words)
    if words[0] in ("has", "have") and words[1:] and words[-1] not in PREPOSITIONS:
        words = words[2:] if words[1] in ("a", "an") and words[2:] else words[1:]
        if lexicon.is_participle(words[0]) and len(words) == 1:
            return Verb("has", words[0])
        return _noun(name._replace(words=tuple(words)), shape, values)
    if words[0] in ("is", "are", "was", "were", "has") or words[0] in lexicon.MODALS:
        return verbs.after_auxiliary(words, shape)
    if (
        len(words) == 2 and shape in TIMED and verbs.TIME_NOUNS.intersection(words)
    ):  # year_founded, added_date
        event = words[0] if words[1] in verbs.TIME_NOUNS else words[1]
        if event in lexicon.EVENTS | lexicon.ACTIONS | {"closed"}:
            words = [event]
    if shape == "number" and words in (["in", "stock"], ["on", "hand"], ["on", "order"], ["available"]):
        return Verb("has", unit=" ".join(words))
    if (
        len(words) == 1
        and words[0] in _NUMBERED_PLACES
        and _PLACE_NUMBER.fullmatch(values[0])
        and not values[1:]
    ):
        return Verb("is", f"{_NUMBERED_PLACES[words[0]]} {words[0]}")
    start = 0
    while start < len(words) - 1 and lexicon.is_adverb(words[start]) and words[start + 1] not in PREPOSITIONS:
        start += 1
    if words[-1] in PREPOSITIONS:
        return verbs.before_preposition(words, start, shape)
    if start == len(words) - 1 and verbs.is_verbal(words[start]):
        return verbs.bare(words, shape, values)
    if verb := verbs.with_object(words, shape, values):
        return verb
    if words[0] in PREPOSITIONS - {"per", "outside", "inside"} or words[-1].isdigit():
        return None
    if lexicon.is_adjective(words[-1]) and words[-1] not in ("available", "elective") and shape != "number":
        return None
    return _noun(name, shape, values)


def _noun(name: Name, shape: Shape, values: Sequence[str]) -> Noun | Verb:
    words = name.words
    if shape == "number" and len(values) == 1 and not (name.unit or name.aside):
        counted = words[2:] if words[:2] == ("number", "of") else words
        plain = not (PREPOSITIONS | {"maximum", "minimum", "average"}).intersection(counted)
        if counted and plain and lexicon.is_plural(counted[-1]) and counted[-1] not in NOT_COUNTED:
            return Verb("has", unit=" ".join(word for word in counted if word != "total"))
        if noun(words).plural and "and" not in words and not (NOT_COUNTED - {"years", "days"}) & {*words}:
            return noun(("number", "of", *words))  # units_sold, years_in_business
    if len(values) == 1 and (amount := _AMOUNT.fullmatch(values[0])):
        counted = words[2:] if words[:2] == ("number", "of") else words
        if len(counted) == 1 and counted[0] not in NOT_COUNTED and counted[0] == lexicon.plural(amount[1]):
            return Verb("has")  # pages: 120 pages
        if lexicon.plural(amount[1]) in _SPANS and words[-1] != "hours" and len(words) > 1:
            words = tuple("time" if word in _SPANS else word for word in words)  # days_to_deliver: 2 weeks
    unit_unsaid = name.unit and shape not in NUMERIC and not any(_has_unit(value) for value in values)
    return noun(words, aside=name.aside or (name.unit if unit_unsaid and shape == "text" else ""))


def _has_unit(value: str) -> bool:
    """Whether a value can do without its column's unit: "3 kg", "£4" or "free", but not "about 3"."""
    return re.search(r"\d\s*[^\d\s.,+-]|[$£€¥]", value) is not None or not any(map(str.isdigit, value))
