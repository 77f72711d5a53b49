"""What the encoder reads: the context, the passages and the triples of eq. 14, as marked tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from krpds.messages import Turn
from krpds.plan import Choice
from krpds.wording.decoder.spans import MAX_SPAN, Clause, Start, bare_name, clauses, may_join
from krpds.wording.decoder.vocabulary import (
    FACT,
    GAP,
    HEAD,
    TURN,
    VALUE,
    Vocabulary,
    condensed,
    masked,
    spelled,
)

MAX_FACTS = 8
CONTEXT_LENGTH = 72
PASSAGE_LENGTH = 256  # shared by the passages of a turn
POSITIONS = 256
MARK_COLUMNS, MARK_VALUES = 4, 24
_LAST_TURN, _EARLIER_TURN, _VALUE_PREVIEW = (10, 24), (4, 9), (5, 4)  # tokens kept from the start and end
_SPELLED_VALUE = 96  # characters of a value that a decoder without copying reads
_SAID_GRAM, _SAID_SHARE = 3, 0.5

Rows = NDArray[np.int16]  # [tokens, 2 + MARK_COLUMNS]: the token, its position and its marks


class Cut(NamedTuple):
    """A place where a quotation may start or end."""

    row: int  # in `Source.passage`; for an end, the last character's
    offset: int  # in the fact's tail


class Opening(NamedTuple):
    start: Cut
    ends: tuple[Cut, ...]


@dataclass(frozen=True)
class Source:
    context: Rows
    passage: Rows
    triples: Rows
    fact_rows: tuple[int, ...]  # each fact's marker in `triples`
    openings: tuple[tuple[Opening, ...] | None, ...]  # for each fact; None unless it is a passage


def read_source(
    turns: Sequence[Turn],
    facts: Sequence[Choice],
    passages: frozenset[str],
    vocabulary: Vocabulary,
    whole_pieces: bool = False,
    copying: bool = True,
) -> Source:
    """With `whole_pieces`, a chosen sentence can lose its subject but none of its clauses.

    Without `copying`, heads, values and passages are read whole and with their digits, to be spelled from.
    """
    texts = [turn.text for turn in turns]
    room = PASSAGE_LENGTH // max(1, sum(fact.triple.relation in passages for fact in facts))
    passage: list[tuple[int, ...]] = []
    triples: list[tuple[int, ...]] = []
    fact_rows, openings = [], list[tuple[Opening, ...] | None]()
    for slot, fact in enumerate(facts):
        is_passage = fact.triple.relation in passages
        fact_rows.append(len(triples))
        triples += _triple_rows(facts, slot, is_passage, texts, vocabulary, copying)
        if is_passage:
            rows, shown = _passage_rows(fact, texts, room, vocabulary, copying)
            openings.append(_openings(fact, shown, len(passage), whole_pieces))
            passage += rows
        else:
            openings.append(None)
    triples = triples or [(vocabulary.ids[FACT], 0, 0, 0, 0, 0)]
    context = _context_rows(texts, facts, vocabulary)
    return Source(_array(context), _array(passage), _array(triples), tuple(fact_rows), tuple(openings))


def _array(rows: Sequence[tuple[int, ...]]) -> Rows:
    return np.array(rows, dtype=np.int16).reshape(-1, 2 + MARK_COLUMNS)


def _elided(tokens: str, kept: tuple[int, int]) -> str:
    return tokens if len(tokens) <= sum(kept) + 1 else tokens[: kept[0]] + GAP + tokens[-kept[1] :]


def _context_rows(texts: list[str], facts: Sequence[Choice], vocabulary: Vocabulary) -> list[tuple[int, ...]]:
    """Newest token first. Earlier turns keep only their ends, which show what has been asked already."""
    names = [(condensed(bare_name(fact.triple.head)), HEAD) for fact in facts]
    names += [(condensed(fact.triple.tail), VALUE) for fact in facts if len(fact.triple.tail) < 30]
    rows: list[tuple[int, ...]] = [(vocabulary.ids[TURN], 0, 0, 0, 0, min(len(texts), MARK_VALUES - 1))]
    for age, text in enumerate(reversed(texts)):
        tokens = condensed(text)
        for name, pointer in names:
            if len(name) > 1:
                tokens = tokens.replace(name, pointer)
        tokens = TURN + _elided(tokens, _EARLIER_TURN if age else _LAST_TURN)
        for back, token in enumerate(reversed(vocabulary.encode(tokens))):
            if len(rows) == CONTEXT_LENGTH:
                return rows
            rows.append((token, back, 1 + min(age, 8), 1 + age % 2, 0, 0))
    return rows


def _last_named(name: str, texts: list[str]) -> int:
    """0 if never, 1 if in the last turn, 2 if in the one before, else 3."""
    return next((min(age, 3) for age, text in enumerate(reversed(texts), 1) if name in text), 0)


def _triple_rows(
    facts: Sequence[Choice],
    slot: int,
    is_passage: bool,
    texts: list[str],
    vocabulary: Vocabulary,
    copying: bool,
) -> list[tuple[int, ...]]:
    triple, before = facts[slot].triple, facts[slot - 1].triple
    name = bare_name(triple.head)
    shared = 1 + (triple.head == before.head) + 2 * (triple.relation == before.relation) if slot else 0
    named = 4 * _last_named(name, texts) + _last_named(triple.tail, texts)
    size = 0 if is_passage else 1 + min(len(triple.tail).bit_length(), 7)
    value = "" if is_passage else triple.tail.removesuffix("。")
    if copying:
        value, head = _elided(condensed(value), _VALUE_PREVIEW), condensed(name)[-2:]
    else:
        value, head = spelled(value[:_SPELLED_VALUE]), spelled(triple.head[:_SPELLED_VALUE])
    rows: list[tuple[int, ...]] = [(vocabulary.ids[FACT], size, 1 + slot, 0, named, shared)]
    for role, tokens in enumerate((condensed(triple.relation)[:8], value, head), 1):
        for place, token in enumerate(vocabulary.encode(tokens)):
            rows.append((token, place, 1 + slot, role, min(len(tokens) - place, MARK_VALUES - 1), 0))
    return rows


def _said(clause: str, last: str, earlier: str) -> int:
    """2 if the last turn said most of this clause, 1 if the conversation did, else 0."""
    grams = [clause[at : at + _SAID_GRAM] for at in range(max(1, len(clause) - _SAID_GRAM + 1))]
    for level, text in ((2, last), (1, earlier)):
        if len(clause) > 1 and sum(gram in text for gram in grams) >= _SAID_SHARE * len(grams):
            return level
    return 0


def _passage_rows(
    fact: Choice, texts: list[str], room: int, vocabulary: Vocabulary, copying: bool
) -> tuple[list[tuple[int, ...]], list[Clause]]:
    """The rows of as many whole clauses as fit in `room`, and those clauses."""
    tail, name = fact.triple.tail, bare_name(fact.triple.head)
    every = clauses(tail, fact.triple.head)
    last, earlier = "".join(texts[-1:]).replace(name, ""), "\n".join(texts).replace(name, "")
    said = [_said(tail[clause.start : clause.end].replace(name, ""), last, earlier) for clause in every]
    latest = max(range(len(every)), key=lambda n: (said[n], n)) if any(said) else None
    if fact.piece:
        first = fact.piece[0] if fact.piece[1] > room else 0
    else:
        first = every[latest].start if latest is not None and every[latest].end > room * 2 // 3 else 0
    numbers = [n for n, clause in enumerate(every) if clause.start >= first]
    numbers = [n for n in numbers if every[n].end - every[numbers[0]].start <= room]
    if not numbers:
        return [], []
    first, stop = every[numbers[0]].start, every[numbers[-1]].end
    tokens = vocabulary.encode((masked if copying else spelled)(tail[first:stop]))
    rows: list[tuple[int, ...]] = [(token, place, 0, 0, 0, 0) for place, token in enumerate(tokens)]
    for number in numbers:
        clause = every[number]
        # Clauses are counted from the one said last, or from the top if none was.
        since = 1 + min(number, 9) if latest is None else 12 + max(-1, min(number - latest, 9))
        cuts: dict[int, int] = {
            clause.end - 1: len(Start) + 1 + clause.closes_sentence,
            **dict(clause.starts),
        }
        for at in range(clause.start, clause.end):
            echoed = tail[at : at + 2] in last or tail[max(0, at - 1) : at + 1] in last
            rows[at - first] = (*rows[at - first][:2], 1 + said[number], since, cuts.get(at, 0), int(echoed))
    return rows, [every[number] for number in numbers]


def _openings(fact: Choice, shown: list[Clause], first_row: int, whole_pieces: bool) -> tuple[Opening, ...]:
    if not shown:
        return ()
    shift = first_row - shown[0].start
    if fact.piece:
        shown = [clause for clause in shown if fact.piece[0] <= clause.start and clause.end <= fact.piece[1]]
    whole = whole_pieces and fact.piece is not None
    openings = []
    for number, clause in enumerate(shown[:1] if whole else shown):
        ends = [clause.end]
        for before, after in zip(shown[number:], shown[number + 1 :], strict=False):
            if after.end - clause.start > MAX_SPAN or not may_join(fact.triple.tail, before, after):
                break
            ends.append(after.end)
        cuts = tuple(Cut(end - 1 + shift, end) for end in ([shown[-1].end] if whole else ends))
        openings += [Opening(Cut(start + shift, start), cuts) for start, _ in clause.starts]
    return tuple(openings)
