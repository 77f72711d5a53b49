"""What a conversation is about, and what its last turn asks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from krpds.linking.context import LinkedTurn
from krpds.query.tree import Query
from krpds.store import Triple
from krpds.store.schema import Relation
from krpds.text.clauses import asks, split_clauses
from krpds.text.ranges import blanked, covering
from krpds.verification.cues import Words, cued, is_named, name_words, words_of
from krpds.verification.sense import pattern
from krpds.verification.sheets import Sheets
from krpds.verification.terms import MOST_NAMES, discussed_first, is_record

_POSSESSIVE = re.compile(r"[》”\"]?(?: ?的|['’]s\b|呢)")
_COMPARED = pattern(r"(?:than|unlike)(?: the)?\s*(?= $)", r"(?:比|不如|不像)[《\s]*$")


@dataclass(frozen=True)
class Asked:
    """What the bot itself made of the last message, if it was sure."""

    facts: tuple[Triple, ...] = ()  # that it would state
    query: Query | None = None
    is_missing: bool = False  # it asks for a relation that the data lacks


@dataclass(frozen=True)
class Focus:
    sheets: Sheets
    subjects: tuple[str, ...] = ()  # what "it" may fairly mean, the likeliest first
    question: str = ""
    words: Words = frozenset()  # of the clauses that ask
    asked: Asked = Asked()
    is_settled: bool = True  # the first subject is the likeliest both by the names and by the bot's reading


def unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(islice(dict.fromkeys(names), MOST_NAMES))


def is_compared(text: str, start: int) -> bool:
    """Whether a name only serves as a comparison, and so does not change the subject."""
    return _COMPARED.search(text[max(0, start - 16) : start]) is not None


def read_focus(turns: Sequence[LinkedTurn], asked: Asked, sheets: Sheets) -> Focus:
    subjects: tuple[str, ...] = ()
    for turn in turns:
        subjects = _subjects_after(turn, subjects, sheets.words)
    last = turns[-1] if turns and turns[-1].by_user else LinkedTurn("", True, (), ())
    words = _asking(last)
    if last.mentions and not words & sheets.words and len(turns) > 2:  # "And the theatre?"
        words = _asking(turns[-3])
    held = sheets.graph.outgoing(subjects[0]) if subjects else {}
    heads = [fact.head for fact in asked.facts if fact.head in subjects or fact.relation not in held]
    if not (subjects or heads):  # "the clinic in Hull"
        values = (m.names[0] for m in last.mentions if m.how == "value" and not m.weak)
        holding = (facts for value in values for facts in sheets.graph.incoming(value).values())
        heads = [fact.head for facts in holding if len(facts) <= MOST_NAMES for fact in facts]
    is_settled = len({*heads, *subjects[:1]}) == 1 and bool(heads)
    return Focus(sheets, unique([*subjects[:1], *heads, *subjects]), last.text, words, asked, is_settled)


def _asking(turn: LinkedTurn) -> Words:
    """The words of a turn, without its names, and without the clauses that only state a value."""
    text = blanked(turn.text, (m[:2] for m in turn.mentions if m.is_entity and not m.weak))
    stated = [m for m in turn.mentions if m.how == "value" and not m.weak] if turn.said else []
    clauses = [
        clause
        for clause in split_clauses(turn.text)
        if asks(turn.text, clause) or not any(clause.start <= m.start < clause.end for m in stated)
    ]
    return frozenset().union(*(words_of(text[clause.start : clause.end]) for clause in clauses))


def _subjects_after(turn: LinkedTurn, before: tuple[str, ...], headings: Words) -> tuple[str, ...]:
    """A name that is only given as a fact, within one or in passing, does not displace the subject."""
    clauses = split_clauses(turn.text) if turn.by_user and turn.mentions else []
    questions = [clause for clause in clauses if asks(turn.text, clause)]
    asked: list[str] = []
    fresh: list[str] = []
    passing: list[str] = []
    for mention in (m for m in turn.mentions[-40:] if is_record(turn.text, m, before, headings)):
        names = discussed_first(mention, before)
        is_given = any(t.head not in names and any(name in t.tail for name in names) for t in turn.said)
        if is_compared(turn.text, mention.start) or (mention.weak and not turn.by_user):
            passing += names
        elif covering(questions, mention.start, mention.start + 1):
            asked += names
        elif not mention.weak and (not is_given or _POSSESSIVE.match(turn.text, mention.end)):
            fresh += names
        else:
            passing += names
    heads = [triple.head for triple in reversed(turn.said) if triple.head in (*before, *fresh, *passing)]
    past = [triple.head for triple in turn.said if len(triple.tail) > 9][:1]
    if asked or fresh or heads:
        return unique(asked or (*fresh, *heads, *passing))
    return unique((*passing, *before, *past) if turn.by_user else (*before, *passing, *past))


def reached(labels: Sequence[str], words: Words, sheets: Sheets) -> tuple[str, ...]:
    """The records that some words pass on to, as "its founder's birthplace" does to the founder."""

    def is_said(link: Relation) -> bool:  # "the company" is not "parent company"
        return is_named(link, words) or any(word[0] == "#" for word in name_words(link) & words)

    links = {a: cued([r for r in sheets.of(a) if r.type == "link" and is_said(r)], words) for a in labels}
    ends = ((t.tail, r) for label in labels for r in links[label] for t in sheets.facts(label, r))
    return unique(end for end, link in ends if cued([r for r in sheets.of(end) if r != link], words))
