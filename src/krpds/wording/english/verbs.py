"""English for names that are verbs, participles or prepositions: `teaches`, `born`, `stocked_at`."""

from collections.abc import Sequence

from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Verb
from krpds.wording.english.words import PREPOSITIONS, word_set
from krpds.wording.shapes import DATED, NUMERIC, TIMED, Shape

_WHEN: dict[Shape, str] = {
    "year": "in",
    "period": "in",
    "season": "in",
    "date": "on",
    "day": "on",
    "time": "at",
}
TIME_NOUNS = word_set("date day month time year")


def is_verbal(word: str) -> bool:
    return (
        lexicon.is_participle(word)
        or lexicon.is_finite_verb(word)
        or word in lexicon.PAST_TENSE | lexicon.EITHER_WAY | {"open", "due", "available"}
    )


def after_auxiliary(words: list[str], shape: Shape) -> Verb | None:
    verb = {"are": "is", "were": "was"}.get(words[0], words[0])
    rest = words[1:]
    if not rest or rest in (["a"], ["an"]):
        return Verb(verb, " ".join(rest))
    if verb in lexicon.MODALS:
        return Verb(verb, " ".join(rest)) if len(rest) == 1 or rest[-1] in PREPOSITIONS else None
    if rest[-1] not in PREPOSITIONS:
        return Verb(verb, rest[0]) if rest[0] in lexicon.NAMING else None
    if rest[0] in ("a", "an", "the") or verb == "has":
        return Verb(verb, " ".join(rest))
    found = before_preposition(rest, 0, shape)
    if found and found.verb in ("is", "was"):
        return Verb("was" if verb == "was" else found.verb, found.rest)
    return Verb(verb, " ".join(rest))


def before_preposition(words: list[str], start: int, shape: Shape) -> Verb | None:
    """`stocked_at`, `belongs_to`, `suitable_for`, `near`. The words before `start` are adverbs."""
    *body, preposition = words
    if preposition in ("at", "on", "in") and shape in TIMED and body and _happens(words[start]):
        preposition = _WHEN[shape]
    elif preposition in ("at", "on", "in", "from") and shape == "phrase" and body:
        preposition = ""
    text, word = " ".join([*body, preposition]).strip(), words[start]
    former = words[0] in ("formerly", "previously", "once")
    if not body or word in PREPOSITIONS or (len(body) == 1 and (former or word in ("not", "now", "also"))):
        if text in ("to", "for", "of", "per", "as", "since", "until", "about"):
            return None
        found: Verb | None = Verb("is", text)
    elif word in lexicon.ACTIONS | lexicon.PAST_TENSE and preposition != "by":
        return _finite(text)
    elif lexicon.is_participle(word):
        found = Verb(_tense(word, "text" if preposition in ("until", "since") else shape), text)
    elif lexicon.is_adjective(word) and (word not in ("live", "close", "native") or preposition == "to"):
        found = Verb("is", text)
    else:
        found = _verb_or_role(body, start, preposition, shape)
    if found and found.verb in ("is", "was") and preposition == "since":
        return Verb("has", f"been {found.rest}")
    return Verb("was", found.rest) if found and found.verb == "is" and former else found


def _verb_or_role(body: list[str], start: int, preposition: str, shape: Shape) -> Verb | None:
    """`reports_to`, `work_at`, `capital_of`; but `photos_by` and `price_from` are neither."""
    text, word, last = " ".join([*body, preposition]).strip(), body[start], body[-1]
    alone = start == len(body) - 1
    if lexicon.is_finite_verb(word):
        return _finite(text)
    if lexicon.is_plural(word):
        return _finite(text) if alone and preposition not in ("of", "by", "via", "for", "per") else None
    if shape in (*NUMERIC, *TIMED) and word not in lexicon.TIMED_VERBS and preposition != "since":
        return None
    if alone and word in lexicon.VERBS | {"report"} and (preposition != "of" or word == "consist"):
        return _finite(" ".join([*body[:start], lexicon.third_person(word), preposition]))
    described = lexicon.is_adjective(last) and not lexicon.is_role(last)
    if described or last in PREPOSITIONS | {"part", "home"} or preposition == "than":
        return Verb("is", text)
    if word.endswith("ing") and alone and preposition not in ("of", "via"):
        return Verb("is", text)
    if lexicon.is_participle(last) or lexicon.is_plural(last):
        return None
    if preposition == "of" and last not in lexicon.ONE_OF_MANY:
        return Verb("is", f"the {text}")
    if lexicon.is_role(last) and preposition in ("of", "for", "to", "in", "at", "on", "since"):
        return Verb("is", f"{lexicon.with_article(' '.join(body))} {preposition}")
    return None


def _happens(word: str) -> bool:
    """Whether a year after this word is a time. After "stocked at" it may be a shop's number."""
    timed = lexicon.EVENTS | lexicon.ACTIONS | {"due", "closed", "scheduled", "held", "made", "sent", "paid"}
    return word in timed or lexicon.base_form(word) in lexicon.TIMED_VERBS or word.endswith("ted")


def _finite(text: str) -> Verb:
    """A verb keeps an adverb before it: "also teaches"."""
    words = text.split()
    end = next((place for place, word in enumerate(words) if not lexicon.is_adverb(word)), 0) + 1
    return Verb(" ".join(words[:end]), " ".join(words[end:]))


def _tense(participle: str, shape: Shape) -> str:
    standing = participle in ("scheduled", "expected", "planned", "held", "offered", "located", "stocked")
    dated = shape in DATED and not standing
    seasonal = shape in ("season", "day", "time")
    return "was" if dated or (participle in lexicon.EVENTS and not seasonal) else "is"


def bare(words: list[str], shape: Shape, values: Sequence[str]) -> Verb | None:
    """One verb or participle, whose preposition the value must supply: `founded`, `opens`."""
    word, text = words[-1], " ".join(words)
    timed = f"{text} {_WHEN.get(shape, '')}".strip()
    if word in lexicon.EITHER_WAY:
        return None
    if lexicon.is_finite_verb(word):
        base = lexicon.base_form(word)
        if base in ("star", "stop", "win", "like", "visit", "play", "run", "feature") and shape == "number":
            return Verb("has", unit=word)
        if values[0][:1].isdigit() and (base == "star" or word in values[0]):  # "20 seats", "4/5"
            return Verb("has") if word in values[0] else None
        if base in lexicon.TIMED_VERBS:
            plain = shape == "phrase" or (base in ("run", "meet", "ship") and shape == "text")
            return _finite(timed) if shape in TIMED or plain else None
        return _finite(text)
    if word in ("open", "closed", "due", "available") and not (
        word == "closed" and shape in ("year", "date")
    ):
        return Verb("is", timed) if shape in (*TIMED, "phrase") else None
    if word in lexicon.NAMING:
        return Verb("is", text)
    year = shape == "number" and word in ("born", "died", "founded", "built") and values[0].isdigit()
    if shape in (*TIMED, "phrase") or year:
        timed = f"{text} in" if year else timed
        active = word in lexicon.ACTIONS | lexicon.PAST_TENSE | {"closed", "married"}
        return _finite(timed) if active else Verb(_tense(word, shape), timed)
    if shape != "text" or values[0][:1].isdigit():
        return None
    if word in lexicon.PLACED and values[0][:1].isupper():
        return Verb(_tense(word, shape), f"{text} in")
    return _finite(text) if word in lexicon.DEEDS | lexicon.PAST_TENSE and values[0][:1].isupper() else None
