"""What a conversation is about, and what its last turn asks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from krpds.linking.context import LinkedTurn, Mention
from krpds.store import Graph, Triple
from krpds.store.names import without_qualifier
from krpds.text.clauses import Clause, asks, split_clauses
from krpds.text.keys import key
from krpds.text.ranges import blanked, covering, within
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.cues import CUED, Words, asked_end, cue, words_of
from krpds.verification.sheets import Sheets

MAX_SUBJECTS = 8
MAX_NAMES = 60  # of those that one mention may mean
_POSSESSIVE = re.compile(r"[》”\"]?(?: ?的|['’]s\b|(?<=s)['’] |呢)")
_DEMONSTRATIVE = re.compile(r"(?:\b(?:this|that|its|an?) |[这那该此一].?)$", re.IGNORECASE)
_COMPARISON = re.compile(r"(?:\b(?:than|unlike) (?:the )?|比|不如|不像)《?$", re.IGNORECASE)
_OF = re.compile(r"\b(?:of|for|about) (?:the )?$", re.IGNORECASE)


@dataclass(frozen=True)
class Focus:
    subjects: tuple[str, ...]  # what "it" may fairly mean, the likeliest first
    earlier: tuple[str, ...]  # entities that were under discussion before
    named: tuple[str, ...]  # the entities and values in the last turn
    asks: bool
    question: Words
    end: str  # of a range, if the question asks for one: "low" or "high"
    echoes: tuple[Figure, ...]  # the user's own figures
    expected: tuple[Triple, ...]
    said: frozenset[Triple]


def unique(names: Iterable[str], most: int = MAX_SUBJECTS) -> tuple[str, ...]:
    return tuple(islice(dict.fromkeys(names), most))


def few_names(mention: Mention, known: Sequence[str]) -> Mention:
    """Of very many namesakes, such as "Locker (1)" to "Locker (9999)": the first, and those in `known`."""
    if len(mention.names) <= MAX_NAMES:
        return mention
    bare = key(without_qualifier(mention.names[0]))
    discussed = [name for name in known if mention.is_entity and key(without_qualifier(name)) == bare]
    return mention._replace(names=unique((*discussed, *mention.names[:MAX_NAMES]), MAX_NAMES))


def possesses(text: str, start: int, end: int) -> bool:
    """Whether a name stands as an owner: "X's", "of X", X的."""
    swallowed = text.endswith(("'s", "’s"), 0, end)  # the linker may take the s for a slip in the name
    return swallowed or bool(_POSSESSIVE.match(text, end) or _OF.search(text, max(0, start - 12), start))


def is_compared(text: str, start: int) -> bool:
    """Whether a name only serves as a comparison, and so does not change the subject."""
    return _COMPARISON.search(text, max(0, start - 12), start) is not None


def read_focus(
    turns: Sequence[LinkedTurn], expected: Sequence[Triple], sheets: Sheets, insist: bool
) -> Focus:
    """Unless the caller insists, expected facts are dropped where the user has just named something else."""
    graph = sheets.graph
    subjects: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    for turn in turns:
        earlier = unique(subjects + earlier, 2 * MAX_SUBJECTS)
        subjects = _subjects_after(turn, subjects, sheets)
    last = turns[-1] if turns and turns[-1].by_user else LinkedTurn("", True, (), ())
    named = unique((name for m in last.mentions if not m.weak for name in m.names[:3]), 2 * MAX_SUBJECTS)
    question = _question(last)
    if last.mentions and not question and len(turns) > 2:  # "And the theatre?"
        question = _question(turns[-3])
    subjects = unique(subjects + _reached(subjects, question, graph))
    if not insist and any(name in graph.entities for name in named):
        expected = [t for t in expected[:50] if _is_near(t, subjects + named, graph)]
    subjects = unique((*(triple.head for triple in expected), *subjects))
    said = frozenset(triple for turn in turns for triple in turn.said)
    echoes = [figure for turn in turns[-5:] if turn.by_user for figure in _own_figures(turn)]
    return Focus(
        subjects,
        earlier,
        named,
        bool(_asking(last.text)),
        question,
        asked_end(last.text),
        tuple(echoes[-20:]),
        tuple(expected),
        said,
    )


@lru_cache(maxsize=1024)
def _asking(text: str) -> Sequence[Clause]:
    """The clauses of a turn that ask something. Each later check of its conversation needs them again."""
    return [clause for clause in split_clauses(text) if asks(text, clause)]


def _subjects_after(turn: LinkedTurn, before: tuple[str, ...], sheets: Sheets) -> tuple[str, ...]:
    tails = {triple.tail for triple in turn.said}
    questions = _asking(turn.text) if turn.by_user and turn.mentions else ()
    asked: list[str] = []
    fresh: list[str] = []
    passing: list[str] = []
    for mention in (few_names(mention, before) for mention in turn.mentions[-40:]):
        if not mention.is_entity or (mention.weak and not stands_for_name(turn.text, mention, before)):
            continue
        names = sheets.with_namesakes([name for name in mention.names if name in before] or mention.names[:3])
        if (
            is_everyday(turn.text, mention)
            or is_compared(turn.text, mention.start)
            or (mention.weak and not turn.by_user)
        ):
            passing += names
        elif covering(questions, mention.start, mention.start + 1):
            asked += names
        elif not mention.weak and (
            tails.isdisjoint(names) or possesses(turn.text, mention.start, mention.end)
        ):
            fresh += names
        else:
            passing += names
    if asked:
        return unique(asked)
    # A common value, such as "free", may have been taken for a fact of an entity that is long past.
    heads = [triple.head for triple in reversed(turn.said) if triple.head in (*before, *fresh, *passing)]
    if fresh or heads:
        return unique((*fresh, *heads, *passing))
    past = [t.head for t in turn.said if t.relation not in sheets.graph.passage_relations][:1]
    return unique((*passing, *before, *past) if turn.by_user else (*before, *passing, *past))


def stands_for_name(text: str, mention: Mention, known: Sequence[str]) -> bool:
    """Whether a part of a name, such as "the theatre" or "Saltmarsh", means one entity."""
    if mention.how != "partial":
        return False
    typed, name = text[mention.start : mention.end], key(without_qualifier(mention.names[0]))
    if any(
        other in known and (len(mention.names) < 4 or key(typed) in key(without_qualifier(other)))
        for other in mention.names
    ):
        return True
    if len(mention.names) > 1 or _DEMONSTRATIVE.search(text, max(0, mention.start - 5), mention.start):
        return False
    if typed.isascii():
        return typed[0].isupper() or name.endswith(key(typed))
    return 5 * len(typed) >= 2 * len(name) and (
        name.startswith(typed) or name.endswith(typed) or len(typed) > 3
    )


def is_everyday(text: str, mention: Mention) -> bool:
    """Whether a name may be an everyday word: one lower-case word, where the graph has a capital."""
    typed = text[mention.start : mention.end]
    short = typed.isalpha() and typed.islower() and len(typed) < 6
    return short and not mention.weak and typed not in mention.names


def _question(turn: LinkedTurn) -> Words:
    text = blanked(turn.text, (m[:2] for m in turn.mentions if m.is_entity and not m.weak))
    clauses = split_clauses(turn.text)
    questions = set(_asking(turn.text))
    asking = {place for place, clause in enumerate(clauses) if clause in questions}
    stated = [m for m in turn.mentions if m.how == "value" and not m.weak] if turn.said else []
    # The clause before a question often holds its topic: 电话我忘了，你知道吗？
    kept = [
        clause
        for place, clause in enumerate(clauses)
        if place in asking
        or (
            (not asking or place + 1 in asking or place - 1 in asking)
            and not within(stated, clause.start, clause.end)
            and (asking or not turn.said)
        )
    ]
    return frozenset().union(*(words_of(text[clause.start : clause.end]) for clause in kept))


def _reached(subjects: tuple[str, ...], question: Words, graph: Graph) -> tuple[str, ...]:
    """The entities that a question passes through, as "Where was its founder born?" does the founder."""
    reached: list[str] = []
    for subject in subjects:
        for edges, inverse in ((graph.outgoing(subject), False), (graph.incoming(subject), True)):
            for relation, triples in edges.items():
                if cue(relation, question) >= CUED and not (inverse and relation in graph.outgoing(subject)):
                    ends = (triple.head if inverse else triple.tail for triple in triples[:MAX_SUBJECTS])
                    reached += [
                        end
                        for end in ends
                        if any(r != relation and cue(r, question) >= CUED for r in graph.outgoing(end))
                    ]
    return tuple(reached)


def _is_near(triple: Triple, names: Sequence[str], graph: Graph) -> bool:
    """Whether an expected fact can be about what the user named."""
    return any(
        name in (triple.head, triple.tail)
        or (
            triple.relation not in graph.outgoing(name)
            and (graph.between(name, triple.head) or graph.between(triple.head, name))
        )
        for name in names
    )


def _own_figures(turn: LinkedTurn) -> list[Figure]:
    tails = {triple.tail for triple in turn.said}
    quoted = (m[:2] for m in turn.mentions if tails and not tails.isdisjoint(m.names))
    return read_figures(blanked(turn.text, quoted))
