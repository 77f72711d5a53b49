"""Cut a draft into clauses, the stretches within which words bear on a value."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from krpds.text.passages import sentences
from krpds.text.ranges import Span, blanked

_BREAK = re.compile(r"[，；;！!？?]\s*|,\s*|\s(?:and|but|while|whereas|though|although|so)\s+|\s[-–—]\s+")
_CONJUNCTION = re.compile(r"(?:and|but|while|whereas|so|or)\s+")
_QUESTION = re.compile(
    r"[?？]|[吗么]\W*$|什么|多少|多[久长大钱远高]|[哪谁啥咋]|几[点个号年首]|怎[么样]|是否|有没有|告诉我|想知道|[你您]是?指的?|[你您]是想问"
    r"|\b(?:what|when|where|who|whose|which|how|tell me|give me)\b",
    re.IGNORECASE,
)
_OPENS_QUESTION = re.compile(r"(?:wh\w+|how|do|did|does|is|are|would|shall)\b", re.IGNORECASE)
_NEGATION = re.compile(
    r"\b(?:not|never|neither|nor|nothing|cannot|rather than|instead of|unlike|no (?=\w))|n['’]t\b"
    r"|不是|并非|而非|没有|不在|不叫|不算|不知道|不清楚|查不到|找不到|没[查找]到|不用|不需要|并不|不$",
    re.IGNORECASE,
)


class Clause(NamedTuple):
    start: int
    end: int  # before its closing mark
    sentence: Span


def split_clauses(text: str, whole: Iterable[Span] = ()) -> list[Clause]:
    """The clauses of a text. No clause ends inside one of the ranges of `whole`."""
    plain = blanked(text, whole, "X")
    clauses = []
    for sentence in sentences(plain):
        start, last = sentence[0], sentence[0] + len(plain[slice(*sentence)].rstrip("。.！!？?"))
        for mark in _BREAK.finditer(plain, start, last):
            if mark.start() > start:
                clauses.append(Clause(start, mark.start(), sentence))
            joined = _CONJUNCTION.match(plain, mark.end(), last)
            start = max(start, joined.end() if joined else mark.end())
        if last > start:
            clauses.append(Clause(start, last, sentence))
    return clauses


def asks(text: str, clause: Clause) -> bool:
    head = _QUESTION.search(text[clause.start : min(clause.end + 1, clause.start + 200)])
    start, end = clause.sentence
    whole = text[end - 1] == "?" and _OPENS_QUESTION.match(text, start) is not None
    return whole or head is not None or text[clause.end : clause.end + 1] in ("?", "？")


def denies(words_before: str) -> bool:
    """Whether the words before a value, within its clause, deny it."""
    return _NEGATION.search(words_before[-40:]) is not None
