"""Read the grammar of a relation's name, to find how English would state it with these values."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.text.keys import has_han
from krpds.values import calendar
from krpds.values.measures import named
from krpds.wording.english import verbs
from krpds.wording.english import words as lexicon
from krpds.wording.english.flags import flag
from krpds.wording.english.frames import Frame, Noun, Plain, Verb, noun
from krpds.wording.english.names import Name, plain_words, read_name, split_bracket
from krpds.wording.english.words import PREPOSITIONS, word_set
from krpds.wording.shapes import NUMERIC, TIMED, Shape, shared_shape

_ASKING = word_set("is are was were does do did has have") | lexicon.MODALS
NOT_COUNTED = word_set(
    "ages tickets hours days years times dates minutes coordinates sales earnings dimensions notes details "
    "fees taxes prices rates wages savings odds costs comments remarks numbers codes results expenses "
    "winnings takings proceeds receipts profits revenues losses emissions funds charges"
)
_TOPICS = {"also known as": "other names", "near": "nearby", "is a": "kind"}
_SIZES = ("duration", "length", "mass")
_SUPERLATIVES = word_set("best highest largest latest longest lowest nearest oldest shortest smallest worst")
_TIMED_FORMS = frozenset(map(lexicon.third_person, lexicon.TIMED_VERBS))
_LONGEST_NAME = 5  # words; a longer name is a sentence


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


def frame_of(relation: str, values: Sequence[str], truth: bool | None = None) -> Frame:
    """`truth` is what the one value means, where its column is known to hold yes and no."""
    name, shape = read_name(relation), shared_shape(values)
    words, plain = name.words, Plain(label_of(relation))
    if has_han(relation) or not words or not any(len(word) > 1 and word[0].isalpha() for word in words):
        return plain
    # 0 and 1 are as often a count, so the name must show that they are not.
    if truth is None and (shape in ("yes", "no") or (list(values) in (["0"], ["1"]) and words[0] in _ASKING)):
        truth = shape == "yes" or values[0] == "1"
        if shape == "number" and words[0] == "has" and lexicon.is_plural(words[-1]):
            truth = None
    if truth is not None:
        return (not name.aside and not name.unit and flag(words, truth)) or plain
    question = relation.rstrip().endswith("?") or words[0] in lexicon.QUESTION_WORDS
    if question or len(words) > _LONGEST_NAME or {*words} & (lexicon.PRONOUNS - {"i"}):
        return plain
    if _is_unclear(words, shape):
        return plain
    frame = _frame(name, shape, values)
    if frame is None or (
        isinstance(frame, Verb) and (name.aside or shape in ("blank", "clause", "sentence"))
    ):
        return plain
    return replace(frame, unit=name.unit) if name.unit and shape in NUMERIC else frame


def _is_unclear(words: Sequence[str], shape: Shape) -> bool:
    """A bare unit, month or superlative, a name with a scrap of a word in it, or a clause."""
    if len(words) == 1:
        measure = named(words[0])
        sized = shape == "number" and measure is not None and measure.kind in _SIZES
        return sized or words[0] in _SUPERLATIVES or bool(re.fullmatch(calendar.MONTH, words[0]))
    scrap = any(re.fullmatch("[b-df-hj-np-tv-z]{1,3}", word) and word not in PREPOSITIONS for word in words)
    dated = words[0] == "date" and len(words) > 2 and words[1] != "of"  # date_claim_made
    clause = words[0] == "if" or words[-1] in _ASKING or (shape in TIMED and words[-1] in _TIMED_FORMS)
    return scrap or dated or (clause and not lexicon.is_adverb(words[0]))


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
    start = 0
    while start < len(words) - 1 and lexicon.is_adverb(words[start]) and words[start + 1] not in PREPOSITIONS:
        start += 1
    if words[-1] in PREPOSITIONS:
        return verbs.before_preposition(words, start, shape)
    if start == len(words) - 1 and verbs.is_verbal(words[start]):
        return verbs.bare(words, shape, values)
    acts = lexicon.is_finite_verb(words[0]) and shape == "text"  # teaches_course, but not costs_total
    if acts or words[0] in lexicon.PAST_TENSE or (verbs.is_verbal(words[0]) and PREPOSITIONS & {*words}):
        return None
    if len(words) > 1 and lexicon.is_participle(words[-1]) and not noun(words).plural:  # "host won"
        return None if words[0] not in verbs.TIME_NOUNS | {"amount", "total"} else _noun(name, shape, values)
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
    if len(values) == 1 and words[:2] == ("number", "of") and values[0].endswith(f" {words[-1]}"):
        return Verb("has")  # num_pages: 120 pages
    unit_unsaid = name.unit and shape not in NUMERIC and not any(_has_unit(value) for value in values)
    return noun(words, aside=name.aside or (name.unit if unit_unsaid and shape == "text" else ""))


def _has_unit(value: str) -> bool:
    """Whether a value can do without its column's unit: "3 kg", "£4" or "free", but not "about 3"."""
    return re.search(r"\d\s*[^\d\s.,+-]|[$£€¥]", value) is not None or not any(map(str.isdigit, value))
