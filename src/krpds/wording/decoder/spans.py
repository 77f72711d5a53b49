"""Where a quotation from a Chinese passage may start and end, so that it reads as a clause."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from krpds.text.passages import sentences

MAX_SPAN = 100
_OPENING, _CLOSING = "（(《“「【", "）)》”」】"
_CLOSING_MARKS = "。！？!?.，,；; "
_ASIDE = r"(?:[（(][^（()）]*[）)])?"
_PREDICATE = (
    "是|为|位于|坐落|座落|地处|始建|建于|建成|建立|成立|创建|创立|由|有|拥有|占地|又|原名|原为|原是|也|"
    "以|因|在|于|讲述|收录|共|作为|曾|出生|毕业"
)
_SUBJECT = re.compile(rf"(.{{1,30}}?){_ASIDE}(?={_PREDICATE})")
_PRONOUN = re.compile("这里|这儿|此处|此地|[这它他她]|[该本此].")
_CUT_SHORT = 100  # a passage this long with no closing mark was cut off in mid-clause


class Start(IntEnum):
    SENTENCE = 1
    CLAUSE = 2
    SUBJECT = 3  # a clause that opens with the entity's name or a pronoun
    PREDICATE = 4  # after that subject
    COMPLEMENT = 5  # after a copula


class Clause(NamedTuple):
    start: int
    end: int  # before its closing mark
    starts: tuple[tuple[int, Start], ...]
    closes_sentence: bool


@lru_cache(maxsize=4096)
def clauses(passage: str, head: str) -> tuple[Clause, ...]:
    found = []
    for first, last in sentences(passage):
        ranges = list(_clause_ranges(passage, first, last))
        for number, (start, end) in enumerate(ranges):
            kind = Start.CLAUSE if number else Start.SENTENCE
            starts = tuple((start + at, k) for at, k in _starts(passage[start:end], head, kind))
            found.append(Clause(start, end, starts, number == len(ranges) - 1))
    if len(found) > 1 and len(passage) > _CUT_SHORT and found[-1].end == len(passage):
        found.pop()
    return tuple(found)


def may_join(passage: str, before: Clause, after: Clause) -> bool:
    """Whether one quotation may run from a clause into the next: not over a question or a line break."""
    return passage[before.end : after.start].strip(" ") in ("", "，", ",", "；", ";", "。", "！")


def _clause_ranges(text: str, first: int, last: int) -> Iterator[tuple[int, int]]:
    depth, start = 0, first
    for place in range(first, last + 1):
        character = text[place] if place < last else ""
        if character:
            depth = max(0, depth + (character in _OPENING) - (character in _CLOSING))
        in_number = text[place - 1 : place].isdigit() and text[place + 1 : place + 2].isdigit()
        if not character or (not depth and (character in "，；;" or (character == "," and not in_number))):
            piece = text[start:place]
            if any(map(str.isalnum, piece)):
                yield place - len(piece.lstrip()), start + len(piece.rstrip(_CLOSING_MARKS))
            start = place + 1


def _starts(clause: str, head: str, kind: Start) -> list[tuple[int, Start]]:
    """Only the entity itself may be cut off as a subject: another's predicate would become a false claim."""
    starts, predicate = [(0, kind)], 0
    name = bare_name(head)
    own = re.match(rf"《?{re.escape(name)}》?{_ASIDE}(?={_PREDICATE})", clause) if name else None
    if own:
        predicate = own.end()
    elif subject := _SUBJECT.match(clause):
        words = subject[1].strip("《》")
        if _PRONOUN.fullmatch(words) or (len(words) > 1 and name.endswith(words)):
            predicate = subject.end()
    if predicate:
        starts = [(0, Start.SUBJECT), (predicate, Start.PREDICATE)]
    if re.match("(?:是(?!否)|为(?![了此])).{3}", clause[predicate:]):
        starts.append((predicate + 1, Start.COMPLEMENT))
    return starts


def bare_name(head: str) -> str:
    """A name without the note in brackets that tells it from its namesakes."""
    return re.sub(r"(?<=.)[（(][^（(]*[）)]$", "", head).strip()
