"""Words by which a user takes what was offered: it, all, any or the other."""

import re

from krpds.text.clauses import split_clauses

_YES = re.compile(
    r"\W*(?:(?:yes|yeah|yep|yup|sure|ok|okay|right|correct|exactly|please|go on|do|that's it|"
    r"是的?|对的?|嗯+|没错|好的?|好啊|好呀|想|想啊|要的?|可以|行)\W*)+",
    re.IGNORECASE,
)
_ALL = re.compile(r"\b(?:all|both|each|every|everyone)\b|所有|全部|都|两[个位家]|各|分别", re.IGNORECASE)
_ANY = re.compile(r"\bany(?:thing|one|body|where)?\b|有没有", re.IGNORECASE)
_ANY_THAT = re.compile(r"(?:^|[，。？！,?! ]|那么?|还)有[^，。？！]+的[吗么没]?\W*$")
_OTHER = re.compile(r"\b(?:other|another|else)\b|另|别的|其[他它]", re.IGNORECASE)
_LONGEST_YES = 30


def says_yes(text: str) -> bool:
    return len(text) <= _LONGEST_YES and _YES.fullmatch(text) is not None


def after_yes(text: str) -> str:
    """What follows a yes that opens the message; nothing if it opens otherwise."""
    first, second, *_ = *split_clauses(text), None, None
    return text[second.start :] if first and second and says_yes(text[: first.end]) else ""


def says_all(text: str) -> bool:
    return _ALL.search(text) is not None


def says_any(text: str) -> bool:
    return _ANY.search(text) is not None


def says_any_that(text: str) -> bool:
    """有…的吗, with nothing before it to ask it of."""
    return _ANY_THAT.search(text) is not None


def says_other(text: str) -> bool:
    return _OTHER.search(text) is not None
