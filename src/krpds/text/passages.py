"""Passages: values that are running text, and are quoted a sentence at a time."""

import re
from collections.abc import Sequence
from functools import lru_cache

from krpds.text.keys import HAN

_BREAK = re.compile(r"""[。！？]+[”’」』）)]*|[.!?]+["”’)]*(?=\s+["“‘(]?[^\sa-z]|\s*$)|\n|#(?=\s)""")
_ABBREVIATION = re.compile(
    r"(?:\b[A-Z]|\b(?:Dr|Mr|Mrs|Ms|Prof|St|Mt|No|Jr|Sr|Rd|Ave|vs|approx|ext|e\.g|i\.e))$|^\s*\d+$"
)
_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\W\d_]+")
_CLAUSE_OR_STOP = re.compile(r"[，。！？]|[.!?](?:\s|$)")
_MIN_WORDS = 9


@lru_cache(maxsize=4096)
def sentences(text: str) -> tuple[tuple[int, int], ...]:
    """The range of each sentence, with its closing mark and without the space around it."""
    ranges, start = [], 0
    for mark in _BREAK.finditer(text):
        before = text[max(start, mark.start() - 8) : mark.start()]
        if mark[0] == "." and _ABBREVIATION.search(before) and not _is_year(text, start, mark.start()):
            continue
        ranges.append((start, mark.start() if mark[0] == "#" else mark.end()))
        start = mark.end()
    ranges.append((start, len(text)))
    found = []
    for start, end in ranges:
        piece = text[start:end]
        if any(character.isalnum() for character in piece):
            found.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return tuple(found) or ((0, len(text)),)


def _is_year(text: str, start: int, stop: int) -> bool:
    """Whether the digits before a full stop close a sentence, as against numbering a list item."""
    return text[stop - 1].isdigit() and not text[start:stop].strip().isdigit()


def holds_passages(values: Sequence[str]) -> bool:
    """Whether most of a relation's values are sentences. Addresses and timetables are not."""
    return 2 * sum(map(_is_prose, values)) >= max(len(values), 1)


def _is_prose(value: str) -> bool:
    value = value[:1000]
    words = _WORD.findall(value)
    digits = sum(character.isdigit() for character in value)
    capitals = sum(word[0].isupper() for word in words)
    listed = value.count("、") + value.count("《") + value.count(",") + value.count(";")
    listed += value.count("·") + (value.count("，") if len(value) < 6 * value.count("，") else 0)
    enough = _MIN_WORDS if len(sentences(value)) < 2 else 6
    if len(words) < enough or digits > 0.2 * len(value) or 2 * capitals > len(words):
        return False
    if _CLAUSE_OR_STOP.search(value):
        return 3 * listed < len(words)
    return len(words) >= 3 * _MIN_WORDS and 6 * listed < len(words)
