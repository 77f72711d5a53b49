"""How surely a value that differs from a stored one is meant as that one, and not as something else."""

import re
from collections.abc import Sequence

from krpds.store.schema import Relation
from krpds.text.keys import has_han
from krpds.text.ranges import within
from krpds.verification.cues import PERIODS, abbreviated, cued, is_named, name_words, unexplained, words_of
from krpds.verification.scene import NAME
from krpds.verification.sense import SPEAKER, WORKED_OUT, is_denial, pattern
from krpds.verification.sheets import is_category
from krpds.verification.statement import Statement

CONTACTS = ("phone", "email", "url", "address")
SPEAKS_OF = {  # what a figure's own form says, whatever the column is called
    "phone": {"#phone"},
    "email": {"#email", "writ", "send"},
    "url": {"#web"},
    "address": {"#place"},
    "money": {"#price", "#rate"},
    "time": {"#open", "#close"},
    "days": {"#open", "#close", "except", "休息"},
    "duration": {"#span", "#runtime"},
    "mass": {"#weight"},
}
_COMMONPLACE = ("money", "duration", "time", "days", "percent", "length")  # a draft has these of many things
_DISTINCTIVE = ("area", "mass", "volume", "power", "energy", "data", "speed")
_NUMBERS = ("number", "count")
_BEFORE = pattern(
    "near|from|outside|than|like|unlike|between|beyond", "附近|[距离]|旁边|类似|比(?!较)|(?<!好)像"
)
_AFTER = pattern("too|enough|away|than|more|less|cheaper", "附近|旁边|太")
_CHANGE = pattern(
    r"gain|(?:in|de)creas\w+|drop(?:ped)?|rise|rose|fell|grew|difference|(?:up|down) from|"
    r"(?:rais|mov|chang|reduc)(?:e|ing)|(?:lower|extend|cutt)ing",
    "调整|改[为成到]|增[加长]|减少|上涨|下降|[涨降][了价]|相差",
)
_CIRCUMSTANCE = pattern("in|for|with|if|when|after", "如|若")  # "in an emergency, call"
_SUBJECT = rf"(?i)(?:{NAME}|\b(?:it|he|she|they))"
_DESCRIBES = re.compile(rf"{_SUBJECT}\s*(?:is|are|was|['’]s|是)\s*(?:an?\b|一|\w{{1,2}}\0)")
_COUNTS = re.compile(
    r"(?i)\b(?:there (?:is|are)|first|top|next|th[eo]se|showing)\s+\0|\0\s*(?:\x01|of |records?\b)"
)
_PREPOSITION = re.compile(r"\b(?:on|at|in|with|for|to|via|through)\s*(?:the )?$")
_IS_FROM = re.compile(r"(?:\b(?:is|are|comes?)|['’]s) from\s*(?:the )?$")


def matter_of(said: Statement, relation: Relation) -> list[str]:
    """The words by the term that are about something else than this relation of this record."""
    clause, focus, sheets = said.clause, said.scene.focus, said.sheets
    is_alone = not clause.lists[1 + bool(clause.names) :]
    is_alone = is_alone and said.label in said.scene.owners(clause, said.term)[0]
    known = [*map(name_words, [relation] if is_alone else sheets.of(said.label)), words_of(said.label)]
    known += [words_of(item.fact.tail[:300]) for item in said.held(relation)[:3] if item.figures]
    known += [focus.words] if relation in said.asked and focus.asked.query else []
    known += [PERIODS] if PERIODS & name_words(relation) else []
    known += [words_of(clause.label)] if len(clause.label.split()) == 1 else []
    known += [abbreviated(relation, said.near), sheets.nouns(relation.kind)]
    lead = said.lead if _CIRCUMSTANCE.match(said.lead.strip()) and not clause.is_explicit else ""
    return unexplained(said.near + lead, *known, SPEAKS_OF.get(said.kind, ()))


def is_sure(said: Statement, relation: Relation, by: str, matter: Sequence[str]) -> bool:
    """`by` is what points to the relation: the "clause", the "question", or only the value's form."""
    if _is_about_more(said, relation) or _is_chance(said, relation, by, matter):
        return False
    if said.kind in _NUMBERS and _counts_other_things(said, relation, by):
        return False
    if said.sense.denied and matter[bool(said.term.figures) :]:  # they may be what is denied
        return False
    return len(matter) <= _tolerance(said, relation, by, matter)


def has_many_verbs(relation: Relation) -> bool:
    """Whether an unknown verb may stand for the relation. Not for a date, for much happens in a year."""
    return not (relation.is_year or relation.type == "date") or not unexplained(relation.name)


def _is_about_more(said: Statement, relation: Relation) -> bool:
    """Whether a small word makes it a sum, a change, a distance or a comparison."""
    own, whole, figures = name_words(relation), said.scene.said(said.clause), said.term.figures
    is_summed = said.kind == "money" or (figures and said.clause.values[1:])
    worked_out = WORKED_OUT.search(said.near if said.kind == "money" else whole) if is_summed else None
    changed = _CHANGE.search(whole) if figures else None
    if any(word and not words_of(word[0]) & own for word in (worked_out, changed)):
        return True
    found = _BEFORE.search(said.before) or _AFTER.search(said.after)
    if not found or said.sense.bound != "=" or own & {"#max", "#from", *words_of(found[0])}:
        return False
    word = found[0].lower()
    if word in relation.name.lower().split() or is_named(relation, words_of(said.next_word)):
        return False  # "available from May", "from our Faro depot"
    if not figures:
        return not _IS_FROM.search(said.before)
    return not (said.kind in ("time", "days", "money") and word in ("from", "between"))


def _is_chance(said: Statement, relation: Relation, by: str, matter: Sequence[str]) -> bool:
    """Whether the value has the column's form, or is one of its values, by mere chance."""
    term, clause = said.term, said.clause
    is_key = relation.role == "key" and said.kind != "code"
    if is_key and not is_named(relation, said.words | said.scene.focus.words):
        return True
    if by == "clause":
        return False
    earlier = (
        t for t in within(said.scene.terms, 0, term.start)[-9:] if t.figure and t.figure.kind == said.kind
    )
    is_other = said.scene.frame.endswith(" or ", 0, clause.start) and not _is_first(said)
    if by and not clause.names and (is_other or (matter and any(earlier))):
        return True  # the question has had its answer
    if term.figure and term.figure.unit and matter and said.fits[relation] == 1:
        return True  # an hour is no price, though the column has no unit to show it
    is_gloss = term.figure and said.before.strip() in ("(", "（") and clause.values[0] != term
    is_one_of_many = not (term.figures or is_category(relation)) and _PREPOSITION.search(said.before)
    return not by and bool(is_gloss or is_one_of_many)


def _is_first(said: Statement) -> bool:
    """Whether no clause before its own gives a value."""
    return not any(other.values for other in said.scene.clauses if other.start < said.clause.start)


def _counts_other_things(said: Statement, relation: Relation, by: str) -> bool:
    clause, focus = said.clause, said.scene.focus
    is_bare = not clause.values[1:] and (_is_first(said) or clause.names)
    is_measured = not said.term.figures[0].unit or said.counts(relation) or cued([relation], said.words)
    if is_denial(said.after) or not (is_measured or is_bare):
        return True
    if said.next_word in ("times", "倍"):
        return True
    if _COUNTS.search(said.near) and not cued([relation], words_of(said.next_word)):
        return True
    is_tied = by == "clause" or (by and (said.words & focus.words or clause.names or clause.keys))
    noun = said.next_word[:4] if has_han(said.after) else said.next_word
    return bool(unexplained(noun, said.sheets.words, focus.words)) and not (
        is_tied and said.is_in_range(relation)
    )


def _tolerance(said: Statement, relation: Relation, by: str, matter: Sequence[str]) -> int:
    """How many words of other matter leave the reading sure enough; -1 if it is not sure at all."""
    term, clause, figure, kind = said.term, said.clause, said.term.figure, said.kind
    is_spelt = figure and figure.spelt and kind in _NUMBERS
    if term.is_strange or (is_spelt and not cued([relation], words_of(said.next_word))):
        return int(relation in said.asked) if by else -1
    is_moment = kind in ("days", "time") and (relation.is_hours or not clause.names)
    if figure and is_moment and by != "clause" and not figure.is_range:
        return 0 if by else -1
    if by == "question" and cued([relation], words_of(said.lead)) and clause.piece.role != "item":
        return int(not has_han(said.near) or len(said.near.strip()) < 8)  # the clause before has answered
    if relation in said.asked or (term.values and term.figures and not figure):
        return 4 if term.figures else 2
    if not clause.is_explicit:
        chinese, is_ours = has_han(said.near), SPEAKER.search(said.near)  # Chinese leaves its pronouns out
        labelled = not matter and said.before.rstrip()[-1:] in (":", "：")
        sure = (by or labelled or (chinese and kind in CONTACTS)) and not (is_ours and kind in CONTACTS)
        is_loose = kind in _COMMONPLACE and not (chinese and _is_first(said))
        return int(not is_loose and (chinese or kind not in CONTACTS)) if sure else -1
    if (not term.figures or (term.values and kind == "code")) and _DESCRIBES.search(said.scene.said(clause)):
        return 3
    is_telling = kind in _DISTINCTIVE or (kind == "length" and said.before.endswith(" a "))
    if is_telling and said.fits[relation] == 2 and clause.names:
        return 2
    verb = len(matter) == 1 and re.search(rf"{_SUBJECT}\s+(?:\w+ly )?{re.escape(matter[0])}\b", said.before)
    return 1 if verb and (by or has_many_verbs(relation)) else 2 if by and kind not in _COMMONPLACE else 0
