"""English for a column of yes and no: `is_vegan`, `has_pool`, `pets_allowed`, "Can it fly?"."""

import re
from collections.abc import Sequence

from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Flag

_AUXILIARIES = {"is": "is", "are": "is", "was": "was", "were": "was", "has": "has", "have": "has"}
_SAID_OF_A_SUBJECT = lexicon.STATES - {"free"} | lexicon.word_set(
    "accepted allowed awarded enabled included issued offered permitted provided required supported"
)
# After "is", these endings are enough to tell an adjective from a noun, which would take an article.
_ADJECTIVE_ENDING = re.compile(r"(?:[in]al|ic|ive|ary|ory|ar|ile|[ae]nt|ish|[A-Z]{2})(?<!plant|event|brary)$")


def flag(words: Sequence[str], holds: bool) -> Flag | None:
    """The statement that a yes affirms, or None where the grammar of the name does not show it."""
    if len(words) > 1 and words[-1] in ("flag", "yn"):
        words = words[:-1]
    first, *rest = ("i" if word == "I" else word for word in words)
    if not rest:
        return _unmarked(words, holds)
    if first in ("is", "are") and rest[0] == "there" and rest[1:]:
        return Flag("has", _had(rest[1:]), holds)
    asked = rest[0] in lexicon.PRONOUNS and len(rest) > 1
    if asked:
        rest = rest[1:]
    if {*rest} & (lexicon.PRONOUNS | {"not", "no", "your", "my"}):
        return None
    if first in ("does", "do"):
        own = asked and words[1] in ("it", "they", "he", "she", "this")
        return _unmarked([lexicon.third_person(rest[0]), *rest[1:]], holds) if own else None
    if first in lexicon.MODALS:
        other_subject = (
            lexicon.is_plural(rest[0]) or rest[0] == "the" or words[1].lower() in ("i", "we", "you")
        )
        return None if other_subject or first == "cannot" else Flag(first, " ".join(rest), holds)
    verb = _AUXILIARIES.get(first)
    if verb == "has":
        return Flag(verb, _had(rest), holds)
    if verb:
        return (not asked and _of_its_own(rest, holds)) or Flag(verb, _complement(rest), holds)
    return _unmarked(words, holds)


def _unmarked(words: Sequence[str], holds: bool) -> Flag | None:
    first, last = words[0], words[-1]
    if first in ("no", "not", "non", "apply", "book", "order", "pay"):
        return None
    if first == "has" and words[1:]:
        return Flag("has", _had(words[1:]), holds)
    if own := _of_its_own(words, holds):
        return own
    if lexicon.is_finite_verb(first) or (first in lexicon.EITHER_WAY and words[1:]):
        return Flag(first, " ".join(words[1:]), holds)
    if first in ("allow", "accept", "require", "include", "need", "offer", "contain") and words[1:]:
        return Flag(lexicon.third_person(first), " ".join(words[1:]), holds)
    if _describes(words) or last in lexicon.PEOPLE:
        return Flag("is", _complement(words), holds)
    if lexicon.singular(last.lower()) in lexicon.FACILITIES:
        return Flag("has", _had(words), holds)
    return None


def _of_its_own(words: Sequence[str], holds: bool) -> Flag | None:
    """The name "pets allowed" speaks of pets, where "wheelchair accessible" speaks of the entity."""
    *subject, state = words
    if not subject or lexicon.is_adverb(subject[-1]) or subject[-1] in lexicon.PREPOSITIONS:
        return None
    if state.lower() not in _SAID_OF_A_SUBJECT:
        return None
    if subject[-1] in ("is", "are") and subject[1:]:
        subject = subject[:-1]
    return Flag("are" if lexicon.is_plural(subject[-1]) else "is", state, holds, " ".join(subject))


def _describes(words: Sequence[str]) -> bool:
    if words[0] in lexicon.PREPOSITIONS:
        return len(words) > 1
    if len(words) == 2 and words[1] in ("up", "out", "off", "in", "on", "down"):
        return lexicon.is_participle(words[0]) and words[0] not in ("stepped", "opted", "dropped")
    phrase = len(words) > 2 and words[1] in lexicon.PREPOSITIONS
    word = words[0] if phrase else words[-1]
    return lexicon.is_adjective(word) or lexicon.is_participle(word)


def _complement(words: Sequence[str]) -> str:
    text = " ".join(words)
    adjective = _ADJECTIVE_ENDING.search(words[-1]) and not lexicon.is_role(words[-1])
    return text if _describes(words) or adjective or words[0] == "part" else lexicon.with_article(text)


def _had(words: Sequence[str]) -> str:
    if words[0] in ("a", "an", "any") and words[1:]:
        words = words[1:]
    text = " ".join(words)
    return text if is_perfect(text) else lexicon.with_article(text)


def is_perfect(rest: str) -> bool:
    """Whether "has" before these words makes a tense, as in "has been checked"."""
    first, *others = rest.split()
    return first == "been" or (not others and lexicon.is_participle(first))
