"""The ways in which English states a relation: as a noun, a verb, a yes or no, or a plain heading."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from krpds.wording.english import words as lexicon
from krpds.wording.english.words import word_set

Link = Literal["of", "for", "own", "front"]  # the N of X; the N for X; X's N; for X, the N

_OF = word_set(
    "address altitude area author capacity capital color colour composer cost depth diameter director "
    "distance duration elevation founder height ingredient latitude length location longitude manufacturer "
    "meaning name origin population price publisher size title type value volume weight width"
)
_FOR = word_set(
    "admission charge code contact date day deadline deposit dosage dose fare fee hour instruction link "
    "note number policy prerequisite rate requirement room schedule ticket time url venue website"
)
_NOT_OF = word_set(
    "aisle building campus city country county course department district floor group line office platform "
    "province region school shelf state station stock team term town year zone"
)


@dataclass(frozen=True)
class Noun:
    """As in "The phone number of X is V"."""

    one: str
    many: str  # the same as `one` for a noun such as "equipment"
    link: Link = "of"
    fallback: Literal["of", "for"] = "of"  # for a name that takes no 's
    plural: bool = False  # as the relation is named
    person: bool = False
    unit: str = ""


@dataclass(frozen=True)
class Verb:
    """As in "X is stocked at V", "X has V bedrooms"."""

    verb: str
    rest: str = ""
    unit: str = ""

    @property
    def counts(self) -> bool:
        return self.verb == "has" and not self.rest and bool(self.unit)


@dataclass(frozen=True)
class Flag:
    """As in "X is not vegan (V)"; with a `subject` of its own, "For X, pets are allowed (V)"."""

    verb: str
    rest: str
    holds: bool
    subject: str = ""


@dataclass(frozen=True)
class Plain:
    """As in "For X, host won: V". It suits any name, because it makes no use of the name's grammar."""

    label: str
    unit: str = ""


Frame = Noun | Verb | Flag | Plain


def noun(words: Sequence[str], unit: str = "", aside: str = "") -> Noun:
    place = _head_of(words)
    head = lexicon.singular(words[place])

    def spelt(form: str) -> str:
        return " ".join([*words[:place], form, *words[place + 1 :]]) + (f" ({aside})" if aside else "")

    link: Link = "of" if head in _OF else "for" if head.lower() in _FOR else "own"
    if words[-1] == "number" and len(words) > 1 and words[-2] in ("phone", "telephone", "atomic"):
        link = "of"
    if len(words) > 1 and words[0] in lexicon.PEOPLE | _NOT_OF | {"job"}:  # "manager email address"
        link = "own"
    if place < len(words) - 1:
        link = "own" if words[place + 1] == "of" and head != "number" else "front"
    countless = head.lower() in lexicon.MASS_NOUNS - {"service"} or not head[-1].isalpha()
    return Noun(
        one=spelt(head),
        many=spelt(words[place] if countless else lexicon.plural(words[place])),
        link=link,
        fallback="for"
        if {head, words[0]} & _NOT_OF or words[0] in lexicon.PEOPLE - {head} or place < len(words) - 1
        else "of",
        plural=lexicon.is_plural(words[place]) or "and" in words,
        person=head.lower() in lexicon.PEOPLE,
        unit=unit,
    )


def _head_of(words: Sequence[str]) -> int:
    """The word that takes the plural: "places of work", "languages spoken", "opening hours"."""
    for place, word in enumerate(words[1:-1]):
        if word in lexicon.PREPOSITIONS:
            return _head_of(words[: place + 1])
    after = lexicon.is_participle(words[-1]) or words[-1] in ("available", "left", "nearby", "remaining")
    return len(words) - (2 if len(words) > 1 and after and words[-1] not in ("run", "set", "shot") else 1)
