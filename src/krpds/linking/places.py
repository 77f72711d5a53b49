"""Ordinals that point into a list: "the second one", "the last", 第三家."""

import re
from collections.abc import Iterator, Sequence

_WORDS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_PLACES = {word: place for place, word in enumerate(_WORDS)} | {"former": 0, "latter": -1, "last": -1}
_PLACES |= {numeral: place for place, numeral in enumerate("一二三四五六七八九十")}
_PLACES |= {"前": 0, "头": 0, "后": -1, "最后": -1}
_ORDINAL = re.compile(
    rf"\b({'|'.join(_WORDS)}|former|latter|last)\b|\b(\d\d?)(?:st|nd|rd|th)\b|(?:\bnumber |#)(\d\d?)\b"
    r"|第([一二三四五六七八九十]|\d\d?)|([前后])(?:者|一|面那)|(头)一|(最后)",
    re.IGNORECASE,
)


def places(text: str, listed: Sequence[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """The range of each ordinal, and the member of the list that it would mean."""
    for found in _ORDINAL.finditer(text) if len(listed) > 1 else ():
        word = found[found.lastindex or 0].lower()
        place = int(word) - 1 if word.isdigit() else _PLACES.get(word, len(listed))
        if place < len(listed):
            yield *found.span(), (listed[place],)
