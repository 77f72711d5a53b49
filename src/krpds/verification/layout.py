"""A draft's sentences, list items and table cells."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from krpds.text.passages import sentences
from krpds.text.ranges import Span

_EMPHASIS = re.compile(r"[*`]+|(?<!\w)_+|_+(?!\w)|[《》“”「」\"]")
_LINE = re.compile(r"[^\n]+")
_BULLET = re.compile(r"(?m)^([ \t]{0,12})([*+•·] |\d{1,3}(?:[.)] |[、）]|\.(?=[^\x00-\x7f])))")
_MARKER = re.compile(r"\s*(?:(?P<item>-\s)|#{1,6}\s|>\s)?\s*")
_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_CELL = re.compile(r"[^|]+")
_SIGN_OFF = re.compile(
    r"\s*(?:(?:(?:best|kind|warm|many|with)? ?(?:regards|wishes|thanks|thank you)|best|cheers|sincerely|"
    r"yours \w+|warmly),|--|此致|祝好\W?)\s*",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    start: int
    end: int
    role: Literal["sentence", "item", "cell", "signature"] = "sentence"
    row: tuple[Span, ...] = ()  # of a cell: all the cells of its row
    heading: Span = (0, 0)  # and that of its column


def without_emphasis(draft: str) -> str:
    """And with a dash for each list item's mark or number. Every character keeps its place."""
    dashed = _BULLET.sub(lambda item: item[1] + "-".ljust(len(item[2])), draft)
    return _EMPHASIS.sub(lambda mark: " " * len(mark[0]), dashed)


def pieces(text: str) -> Iterator[Piece]:
    """In `text`, names and values are masked, so that no sentence ends inside one."""
    lines = list(_LINE.finditer(text))
    header: list[Span] = []
    signed = False
    for line, following in zip(lines, [*(line[0] for line in lines[1:]), ""], strict=False):
        if "|" in line[0] and (header or ("|" in following and _RULE.fullmatch(following))):
            cells = [
                _trimmed(text, *cell.span()) for cell in _CELL.finditer(text, *_trimmed(text, *line.span()))
            ]
            if header and not _RULE.fullmatch(line[0]):
                filled = (pair for pair in zip(cells, header, strict=False) if pair[0][0] < pair[0][1])
                yield from (Piece(*cell, "cell", tuple(cells), heading) for cell, heading in filled)
            header = header or cells
            continue
        header, marker = [], _MARKER.match(line[0])
        assert marker
        signed = signed or (
            line is not lines[0] and len(lines) - lines.index(line) < 7 and bool(_SIGN_OFF.fullmatch(line[0]))
        )
        offset, rest = line.start() + marker.end(), line[0][marker.end() :]
        for start, end in sentences(rest) if rest.strip() else ():
            role = "item" if marker["item"] else "sentence"
            yield Piece(offset + start, offset + end, "signature" if signed else role)  # type: ignore[arg-type]


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return (end - len(piece.lstrip()), start + len(piece.rstrip())) if piece.strip() else (start, start)
