"""What the conversation's state and its last message say that a draft is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from krpds.linking.context import LinkedTurn
from krpds.linking.inputs import starts_of
from krpds.query.frame import Frame, Records
from krpds.query.state import ABSENT, State, named_in
from krpds.query.tree import Query
from krpds.store import Triple
from krpds.store.schema import Relation
from krpds.text.clauses import asks, split_clauses
from krpds.text.ranges import blanked, covering
from krpds.verification.cues import Words, cued, is_named, name_words, words_of
from krpds.verification.naming import MOST_NAMES, is_record, likeliest
from krpds.verification.sense import PRONOUN, pattern
from krpds.verification.sheets import Sheets

_RECENT = 4  # turns
_COMPARED = pattern(r"(?:than|unlike)(?: the)?\s*(?= $)", r"(?:比|不如|不像)[《\s]*$")


@dataclass(frozen=True)
class Asked:
    """What the bot itself made of the conversation."""

    facts: tuple[Triple, ...] = ()  # that it would state
    query: Query | None = None  # if it was sure of one
    frame: Frame = field(default_factory=lambda: Frame("chat"))
    before: State = field(default_factory=State)  # the last message
    after: State = field(default_factory=State)


@dataclass(frozen=True)
class Focus:
    sheets: Sheets
    subjects: tuple[str, ...] = ()  # what "it" may fairly mean, the likeliest first
    question: str = ""
    words: Words = frozenset()  # of the clauses that ask
    asked: Asked = field(default_factory=Asked)
    is_settled: bool = True  # the bot would answer of the first subject alone


def unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(islice(dict.fromkeys(names), MOST_NAMES))


def is_compared(text: str, start: int) -> bool:
    """Whether a name only serves as a comparison, and so does not change the subject."""
    return _COMPARED.search(text[max(0, start - 16) : start]) is not None


def read_focus(turns: Sequence[LinkedTurn], asked: Asked | None, sheets: Sheets) -> Focus:
    """With nothing `asked`, as by the paper's models, the state is the start that their walk is given."""
    asked = asked or Asked(after=State(subjects=tuple(Records((label,)) for label in starts_of(turns))[:1]))
    last = turns[-1] if turns and turns[-1].by_user else LinkedTurn("", True, (), ())
    words = _asking(last)
    if last.mentions and not words & sheets.words and len(turns) > 2:  # "And the theatre?"
        words = _asking(turns[-3])
    subjects, is_clear = _subjects(last, turns, asked, sheets)
    held = sheets.graph.outgoing(subjects[0]) if subjects else {}
    heads = [fact.head for fact in asked.facts if fact.head in subjects or fact.relation not in held]
    is_settled = is_clear and len({*heads, *subjects[:1]}) == 1 and bool(heads)
    return Focus(sheets, unique([*subjects[:1], *heads, *subjects]), last.text, words, asked, is_settled)


def _subjects(
    last: LinkedTurn, turns: Sequence[LinkedTurn], asked: Asked, sheets: Sheets
) -> tuple[tuple[str, ...], bool]:
    """Those that the question names, or else those that the state holds; and whether the first is clear.

    After replies in other words than the bot's, the state is a guess, so those whose facts were stated pass.
    """
    before, after, frame = asked.before, asked.after, asked.frame
    known = [label for records in after.subjects for label in records.labels]
    mentions = [m for m in last.mentions[-40:] if is_record(last.text, m, known, sheets, True)]
    mentions = [m for m in mentions if not is_compared(last.text, m.start)]
    questions = [clause for clause in split_clauses(last.text) if asks(last.text, clause)]
    fresh = [m for m in mentions if not (m.weak or any(m.names[0] in fact.tail for fact in last.said))]
    if named := [m for m in mentions if covering(questions, m.start, m.start + 1)] or fresh:
        labels = (likeliest(m, last.text, known) for m in named)
        meant = known[:2] if PRONOUN.search(last.text) and turns[1:] else []
        return unique(chain(*sorted(labels, key=lambda own: own[0] not in known[:1]), meant)), True
    is_search = frame.act in ("query", "suggest") and not (frame.missing or frame.unplaced or named_in(frame))
    if is_search and not (after.guessed and frame.select):
        return after.answers if not after.answers[1:] else (), True
    if after.subjects[:1] == (ABSENT,) and not before.guessed:
        return (), True
    own = [*after.subjects[0].labels] if after.subjects else []
    passing = [label for m in mentions for label in likeliest(m, last.text, known)]
    if turns[1:] and (after.guessed or before.told or any(t.said for t in turns[-_RECENT:])):
        stated = [fact.head for turn in reversed(turns[-_RECENT:]) for fact in reversed(turn.said)]
        given = [label for label in passing if any(fact.tail == label for fact in last.said)]
        subjects = unique([*given, *own, *stated[:1], *before.answers[:3], *passing, *stated, *known])
        return subjects, stated[:1] in ([], own[:1]) and not given
    return unique([*own, *passing] or islice(sheets.graph.entities, sheets.size == 1)), True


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


def reached(labels: Sequence[str], words: Words, sheets: Sheets) -> tuple[str, ...]:
    """The records that some words pass on to, as "its founder's birthplace" does to the founder."""

    def is_said(link: Relation) -> bool:  # "the company" is not "parent company"
        return is_named(link, words) or any(word[0] == "#" for word in name_words(link) & words)

    links = {a: cued([r for r in sheets.of(a) if r.type == "link" and is_said(r)], words) for a in labels}
    ends = ((t.tail, r) for label in labels for r in links[label] for t in sheets.facts(label, r))
    return unique(end for end, link in ends if cued(sheets.of(end), words - name_words(link)))
