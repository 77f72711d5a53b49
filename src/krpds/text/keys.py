"""Keys under which differently typed forms of one text agree. Keys are never shown."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from opencc import OpenCC

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAN = re.compile(f"[{HAN}]")
_SIMPLIFY = OpenCC("t2s")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ASCII_DROPPED = bytes(code for code in range(1, 128) if not chr(code).isalnum())
_SIGN = re.compile("[.．+#]")
_MEANINGFUL_SIGN = re.compile(r"(?<=\d)[.．](?=\d)|(?<=[A-Za-z+])[+#]")  # 1.5, C++, C#


class Folded(NamedTuple):
    key: str
    offsets: list[int]  # for each character of the key, its place in the text


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def _is_emoji(character: str) -> bool:
    return character >= "\u2600" and unicodedata.category(character) == "So"


@cache
def _fold_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", character).casefold()
    kept = "".join(part for part in parts if part.isalnum() or _is_emoji(part))
    return "".join(_SIMPLIFY.convert(part) for part in kept) if has_han(kept) else kept


class _Folds(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _fold_character(chr(code)))


_FOLDS = _Folds()


def fold(text: str) -> Folded:
    """Drop case, width, accents, spacing, punctuation and the traditional script."""
    pieces = list(map(_fold_character, text))
    for sign in _MEANINGFUL_SIGN.finditer(text):
        pieces[sign.start()] = unicodedata.normalize("NFKC", sign[0])
    return Folded("".join(pieces), [place for place, piece in enumerate(pieces) for _ in piece])


def key(text: str) -> str:
    if not text.isalnum() and _SIGN.search(text) and _MEANINGFUL_SIGN.search(text):
        return fold(text).key
    if text.isascii():
        return text.encode().lower().translate(None, _ASCII_DROPPED + b"\0").decode()
    return text.translate(_FOLDS)


def keys(texts: Sequence[str]) -> list[str]:
    """The key of each text. Plain ASCII, which most large columns are, is folded all at once."""
    whole = "\0".join(texts)
    if whole.isascii() and not _SIGN.search(whole):
        found = whole.encode().lower().translate(None, _ASCII_DROPPED).decode().split("\0")
        if len(found) == len(texts):
            return found
    return list(map({text: key(text) for text in set(texts)}.__getitem__, texts))


def relation_words(relation: str) -> str:
    """A relation's name as words: `opening_hours` and `openingHours` give "opening hours"."""
    words = _CAMEL.sub(" ", relation).replace("_", " ").split()
    return " ".join(word if word.isupper() and len(word) <= 4 else word.lower() for word in words) or relation
