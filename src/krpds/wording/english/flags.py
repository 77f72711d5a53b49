"""English for a column of yes and no, where its name shows how: `is_vegan`, `has_pool`, `pets_allowed`."""

from collections.abc import Sequence

from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Flag

_SAID_OF_A_SUBJECT = lexicon.word_set(
    "accepted allowed available enabled included needed offered permitted provided required supported welcome"
)


def flag(words: Sequence[str], holds: bool) -> Flag | None:
    """The statement that a yes affirms, or None where the grammar of the name does not show it."""
    first, *rest = words
    if rest[:1] == ["it"]:
        rest = rest[1:]
    if {first, *rest} & (lexicon.PRONOUNS | {"I", "not", "no", "non", "there", "the", "your", "my"}):
        return None
    text = " ".join(rest)
    if not rest:
        if first.lower() in lexicon.FACILITIES:
            return Flag("has", lexicon.with_article(first), holds)
        return Flag("is", first, holds) if _describes(words) and first not in lexicon.ACTIONS else None
    if first == "has":
        return Flag(first, text if is_perfect(text) else lexicon.with_article(text), holds)
    if first == "is" and (_describes(rest) or rest[-1] in lexicon.PEOPLE):
        return Flag(first, text if _describes(rest) else lexicon.with_article(text), holds)
    if (first == "can" and not rest[1:]) or lexicon.is_finite_verb(first):
        return Flag(first, text, holds)
    if len(rest) == 1 and text in _SAID_OF_A_SUBJECT and not lexicon.is_adverb(first):
        return Flag("are" if lexicon.is_plural(first) else "is", text, holds, first)
    return Flag("is", " ".join(words), holds) if len(rest) == 1 and _describes(words) else None


def _describes(words: Sequence[str]) -> bool:
    """As "vegan", "paid", "dog friendly" and "in stock" do, but not "host won"."""
    if len(words) == 1:
        return lexicon.is_adjective(words[0]) or (lexicon.is_participle(words[0]) and words[0] != "won")
    return len(words) == 2 and (words[0] in ("in", "on") or lexicon.is_adjective(words[1]))


def is_perfect(rest: str) -> bool:
    """Whether "has" before these words makes a tense, as in "has been checked"."""
    first, *others = rest.split()
    return first == "been" or (not others and lexicon.is_participle(first))
