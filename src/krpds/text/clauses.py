"""Clauses, the stretches within which words bear on a value, and whether one asks something."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from krpds.text.passages import sentences
from krpds.text.ranges import Span, blanked

# The selector's weights were trained on these two.
CLAUSE_END = re.compile(r"[，。！？；,!?;]|\.\s")
SENTENCE_END = re.compile(r"[。！？!?]|\.\s")
ITEM_END = re.compile(r"[;；,，。、/\n]|\. |\b(?:or|and|but)\b")  # within a stored value

_BREAK = re.compile(r"[，；;！!？?]\s*|,\s*|\s(?:and|but|while|whereas|though|although|so)\s+|\s[-–—]\s+")
_CONJUNCTION = re.compile(r"(?:and|but|while|whereas|so|or)\s+")
_QUESTION = re.compile(
    r"[?？]|[吗么]\W*$|什么|多少|多[久长大钱远高]|[哪谁啥咋]|几[点个号年首]|怎[么样]|是否|有没有|告诉我|想知道|[你您]是?指的?|[你您]是想问"
    r"|\b(?:what|when|where|who|whose|which|how|tell me|give me)\b",
    re.IGNORECASE,
)
_OPENS_QUESTION = re.compile(r"(?:wh\w+|how|do|did|does|is|are|would|shall)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"(?:^|[.,;?!] *|\b(?:and|but|so) )(?:is|are|was|were|do|does|did|has|have|am|will|may|should|must|"
    r"(?:can|could|would)(?! you))(?:n['’]t)?\b|"
    r"\b(?:if|whether|right|correct|true)\b|[吗吧嗎]|是否|(.)[不没]\1",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(
    r"\b(?:what|when|where|which|who|whose|how|tell|give|list|show)\b|什么|多少|多久|[哪谁几]|介绍",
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


def has_question(text: str) -> bool:
    return any(asks(text, clause) for clause in split_clauses(text))


def is_open_question(message: str) -> bool:
    """Whether it asks for something, and no part of it could be answered by yes or no."""
    return bool(_OPEN_QUESTION.search(message)) and not _YES_OR_NO.search(message)


def last_start(ends: re.Pattern[str], text: str) -> int:
    """Where the last clause or sentence begins."""
    body = text.rstrip("，。！？；,!?;. ")
    return max((mark.end() for mark in ends.finditer(body)), default=0)
