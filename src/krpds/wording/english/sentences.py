"""Facts as English sentences."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from krpds.text.keys import has_han
from krpds.wording.english import words as lexicon
from krpds.wording.english.flags import is_perfect
from krpds.wording.english.frames import Flag, Frame, Noun, Plain, Verb
from krpds.wording.english.grammar import NOT_COUNTED, frame_of, label_of
from krpds.wording.phrases import Outline, Piece, Statement, Stored, closed, joined, names, text_of, unstopped
from krpds.wording.shapes import shape_of, shared_shape

_ABOUT = lexicon.word_set(
    "about abstract bio blurb comment description detail information intro introduction note overview "
    "profile remark summary text"
)
_BY_A_PERSON = lexicon.word_set(
    "authored coached composed curated directed illustrated led painted supervised taught translated written"
)
_IDENTIFIERS = lexicon.word_set("address code id isbn number postcode sku")
_TAKES_APOSTROPHE = re.compile(r"[A-Z][\w.-]*(?: [\w.-]+){0,3}(?<=[^\W\d_s])")
_SEPARATED = re.compile(r"[,;/&、，]| and |\d")


class _Told(NamedTuple):
    statement: Statement
    frame: Frame


def answer(outline: Outline) -> list[Piece]:
    sentences: list[list[Piece]] = []
    before: _Told | None = None  # a sentence of one clause, which another may join
    for statement in outline.statements:
        told = _Told(statement, frame_of(statement.relation, statement.values, statement.truth))
        if _is_running_text(told):
            sentences += _passage(told)
            before = None
        elif before and (clause := _continuation(before, told)):
            sentences[-1] += clause
            before = None
        else:
            sentences.append(_inverse(told) if statement.inverse else _forward(told))
            before = told
    if outline.more:
        sentences.append([f"There {'is' if outline.more == 1 else 'are'} {outline.more} more"])
    return joined((closed(sentence, ".") for sentence in sentences), " ")


def _is_running_text(told: _Told) -> bool:
    statement, frame = told
    if statement.passage or statement.inverse:
        return statement.passage
    about = isinstance(frame, Noun) and frame.one in _ABOUT and statement.single
    return about or shared_shape(statement.values) == "sentence"


def listed(items: Sequence[Stored], more: int = 0, unit: str = "", word: str = "and") -> list[Piece]:
    parts = [with_unit(item if len(items) == 1 and not more else unstopped(item), unit) for item in items]
    if more:
        parts.append([f"{more} more"])
    if any(", " in item.text for item in items):
        return joined(parts, "; ", f"; {word} ")
    nested = len(parts) > 2 and any(" and " in item.text for item in items)
    return joined(parts, ", ", f", {word} " if nested else f" {word} ")


def with_unit(value: Stored, unit: str) -> list[Piece]:
    if unit in ("$", "£", "€", "¥"):
        return [unit, value]
    if value.text == "1" and len(unit) > 3 and unit[-1].islower():
        *words, last = unit.split()
        unit = " ".join([*words, lexicon.singular(last)])
    return [value, unit if unit in ("", "%", "°C", "°F", "℃") else f" {unit}"]


def owned(frame: Noun, noun: str, name: Stored) -> list[Piece]:
    """Either "the price of X" or "X's price", to stand anywhere in a sentence."""
    if frame.link == "own" and _TAKES_APOSTROPHE.fullmatch(name.text) and not has_han(name.text):
        return [name, f"'s {noun}"]
    link = frame.link if frame.link in ("of", "for") else frame.fallback
    return [f"the {noun} {link} ", name]


def _opening(frame: Noun, noun: str, name: Stored) -> list[Piece]:
    if frame.link == "front":
        return ["For ", name, f", the {noun}"]
    first, *rest = owned(frame, noun, name)
    return [first[0].upper() + first[1:] if isinstance(first, str) else first, *rest]


def agreement(frame: Noun, values: Sequence[str]) -> tuple[str, str]:
    """The noun and its verb for these values."""
    if len(values) > 1:
        return frame.many, "includes" if _is_mass(frame) else "are"
    value = values[0]
    one_name = frame.person and value[:1].isupper() and not _SEPARATED.search(value)
    return (frame.many, "are") if frame.plural and not one_name else (frame.one, "is")


def _is_mass(frame: Noun) -> bool:
    return frame.one == frame.many and not frame.plural and not frame.one.endswith("s")


def _linked(frame: Noun, statement: Statement) -> tuple[str, str]:
    """The noun, and the words that lead from it to its values."""
    values = statement.values
    if statement.partial:
        return frame.many, " includes " if _is_mass(frame) else " include "
    noun, verb = agreement(frame, values)
    shape = shared_shape(values)
    if shape == "blank":
        return noun, f" {verb} listed as "
    if shape == "clause":
        return noun, f" {verb}: "
    lone = len(values) == 1 and shape == "text" and not _SEPARATED.search(values[0])
    if verb == "are" and lone and not values[0].endswith("s") and not NOT_COUNTED.intersection(noun.split()):
        return noun, " include "
    return noun, f" {verb} "


def _noun_and_values(frame: Noun, statement: Statement) -> tuple[str, list[Piece]]:
    noun, verb = _linked(frame, statement)
    return noun, [verb, *listed(statement.targets, statement.more, frame.unit)]


def predicate(frame: Verb, values: list[Piece], many: bool = False) -> list[Piece]:
    verb, rest = frame.verb, frame.rest
    if many:
        *adverbs, last = verb.split()
        verb = " ".join([*adverbs, lexicon.base_form(last)])
        if role := re.fullmatch(r"(?:an?|(the)) (.+) (\w+)", rest):  # "is a member of": "are members of"
            *before, head = role[2].split()
            rest = " ".join(filter(None, [role[1], *before, lexicon.plural(head), role[3]]))
    if rest in ("a", "an"):
        value = text_of(values[0])
        rest = "" if re.match(r"(?i)(?:an?|the) ", value) else "an" if value[:1].lower() in "aeio" else "a"
        verb = frame.verb if not many else "are each"
    return [f" {verb} {rest} " if rest else f" {verb} ", *values]


def affirmed(frame: Flag, many: bool = False) -> str:
    """The predicate: "is not vegan", "have a pool"."""
    many = many and not frame.subject
    verb, rest = lexicon.base_form(frame.verb) if many else frame.verb, frame.rest
    if many and frame.verb == "is" and (role := re.fullmatch(r"an? (.* )?(\w+)", rest)):
        rest = (role[1] or "") + lexicon.plural(role[2])
    if not frame.holds and is_auxiliary(frame):
        verb = "cannot" if verb == "can" else f"{verb} not"
    elif not frame.holds:
        verb = f"{'do' if many else 'does'} not {lexicon.base_form(frame.verb)}"
    return f"{verb} {rest}".rstrip()


def _flagged(frame: Flag, heads: list[Piece], value: Stored, many: bool = False) -> list[Piece]:
    subject = ["For ", *heads, f", {frame.subject}"] if frame.subject else heads
    return [*subject, f" {affirmed(frame, many)} (", value, ")"]


def _plain(frame: Plain, heads: list[Piece], values: list[Piece], truth: bool | None) -> list[Piece]:
    if truth is not None and text_of(values[0]).isdigit():
        values = ["yes (" if truth else "no (", *values, ")"]
    return ["For ", *heads, ", ", Stored(frame.label), ": ", *values]


def is_auxiliary(frame: Verb | Flag) -> bool:
    """Whether the verb takes "not", and opens a question, with no help from "do"."""
    perfect = frame.verb == "has" and bool(frame.rest) and is_perfect(frame.rest)
    return perfect or frame.verb in ("is", "are", "was") or frame.verb in lexicon.MODALS


def _forward(told: _Told) -> list[Piece]:
    statement, frame = told
    if isinstance(frame, Flag):
        return _flagged(frame, [Stored(statement.origin)], statement.targets[0])
    values = listed(statement.targets, statement.more, frame.unit)
    if isinstance(frame, Plain):
        return _plain(frame, [Stored(statement.origin)], values, statement.truth)
    if isinstance(frame, Verb):
        return [Stored(statement.origin), *predicate(frame, values)]
    noun, values = _noun_and_values(frame, statement)
    return _opening(frame, noun, Stored(statement.origin)) + values


def _inverse(told: _Told) -> list[Piece]:
    statement, frame = told
    value, many = Stored(statement.origin), not statement.single
    heads = listed(statement.targets, statement.more)
    if isinstance(frame, Flag):
        return _flagged(frame, heads, value, many)
    if isinstance(frame, Plain):
        return _plain(frame, heads, [value], statement.truth)
    if isinstance(frame, Verb):
        return heads + predicate(frame, with_unit(value, frame.unit), many)
    noun, verb = _linked(frame, statement)
    shape, value = shape_of(value.text), unstopped(value)
    named = shape == "text" and not value.text[:1].islower() and not value.text[:1].isdigit()
    identifies = frame.one.split()[-1].lower() in _IDENTIFIERS and not value.text[:1].islower()
    alone = not (frame.plural or statement.partial)
    if (named or identifies) and alone and not (frame.unit or frame.link == "front"):
        return [value, f" is the {noun} {frame.link if frame.link == 'for' else frame.fallback} ", *heads]
    said = ["“", value, "”"] if shape in ("clause", "sentence") else with_unit(value, frame.unit)
    if not many:
        return [*_opening(frame, noun, statement.targets[0]), verb.replace(":", ""), *said]
    return [f"The {noun}", verb.replace(":", ""), *said, " for ", *heads]


def _continuation(before: _Told, told: _Told) -> list[Piece] | None:
    """A second clause for the sentence before, where the two read well as one."""
    first, second, frame = before.statement, told.statement, told.frame
    if second.inverse or not first.single or isinstance(before.frame, Flag | Plain):
        return None
    if isinstance(frame, Flag | Plain) or re.search(r"[,;.!?。！？]$|, ", first.targets[0].text):
        return None
    chained = first.leads_to(second)
    if first.inverse and not (chained and _inverse(before)[-2:] == listed(first.targets)):
        return None
    if not chained and (first.origin != second.origin or type(frame) is not type(before.frame)):
        return None
    if isinstance(frame, Verb):
        said = predicate(frame, listed(second.targets, second.more, frame.unit))
        if not chained:
            return [" and", *said]
        return [", who", *said] if gives_person(before.frame) and not first.inverse else None
    noun, values = _noun_and_values(frame, second)
    if chained:
        return None if frame.link == "front" else [f", whose {noun}", *values]
    possessive = isinstance(before.frame, Noun) and isinstance(
        _opening(before.frame, "", Stored(first.origin))[0], Stored
    )
    return None if possessive else [f", and the {noun}", *values]


def gives_person(frame: Frame) -> bool:
    if isinstance(frame, Noun):
        return frame.person
    words = frame.rest.split() if isinstance(frame, Verb) else []
    return words == ["married", "to"] or (words[-1:] == ["by"] and words[0] in _BY_A_PERSON)


def _passage(told: _Told) -> list[list[Piece]]:
    """Sentences from the graph stand as they are, after a few words that say what they are about."""
    statement, frame = told
    sentences: list[list[Piece]] = [[target] for target in statement.targets]
    if statement.more:
        sentences.append([f"There are {statement.more} more"])
    heading = frame.one if isinstance(frame, Noun) else frame.label if isinstance(frame, Plain) else ""
    about = heading.lower() in _ABOUT
    if (about or statement.passage) and names(statement.targets[0].text, statement.origin):
        return sentences
    opening: list[Piece] = ["About ", Stored(statement.origin)]
    if isinstance(frame, Noun) and not about:
        opening = ["On ", *owned(frame, frame.many if frame.plural else frame.one, Stored(statement.origin))]
    elif not about:
        opening = ["For ", Stored(statement.origin), ", ", Stored(label_of(statement.relation))]
    return [[*opening, ": ", *sentences[0]], *sentences[1:]]
