"""Words by which a user takes what was offered: it, all, any or the other."""

import re

_YES = re.compile(
    r"\W*(?:(?:yes|yeah|yep|yup|sure|ok|okay|right|correct|exactly|please|go on|do|that's it|"
    r"是的?|对的?|嗯+|没错|好的?|好啊|好呀|想|想啊|要|可以|行)\W*)+",
    re.IGNORECASE,
)
_ALL = re.compile(r"\b(?:all|both|each|every|everyone)\b|所有|全部|都|两[个位家]|各|分别", re.IGNORECASE)
_ANY = re.compile(r"\bany(?:thing|one|body|where)?\b|有没有", re.IGNORECASE)
_OTHER = re.compile(r"\b(?:other|another|else)\b|另|别的|其[他它]", re.IGNORECASE)
_LONGEST_YES = 30


def says_yes(text: str) -> bool:
    return len(text) <= _LONGEST_YES and _YES.fullmatch(text) is not None


def says_all(text: str) -> bool:
    return _ALL.search(text) is not None


def says_any(text: str) -> bool:
    return _ANY.search(text) is not None


def says_other(text: str) -> bool:
    return _OTHER.search(text) is not None
