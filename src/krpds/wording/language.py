"""Which language to reply in."""

import re
from collections.abc import Sequence
from functools import lru_cache

from krpds.messages import Turn
from krpds.plan import Language
from krpds.text.keys import HAN, has_han

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile(r"(?<![A-Za-z\d])[A-Za-z]+(?![A-Za-z\d])")
_ADDRESS = re.compile(r"https?://[!-~]+|[A-Za-z0-9][\w.+-]{0,63}@[A-Za-z0-9.-]+", re.ASCII)
_BORROWED = frozenset(("ok", "okay", "wifi", "app", "email", "id"))  # as common in Chinese as in English
# The words that carry a sentence's grammar, and so show its language when it quotes the other one.
_ENGLISH = re.compile(
    r"(?<![A-Za-z])(?:what|whats|when|where|which|who|whose|why|how|is|are|was|were|does|do|did|can|tell|about|"
    r"please|give|show|its)(?![A-Za-z])",
    re.IGNORECASE,
)
_CHINESE = re.compile(
    r"什么|什麼|多少|多久|怎么|怎麼|如何|是否|请问|請問|介绍|介紹|告诉|[的吗嗎呢哪谁誰几幾是]"
)


def language_of(turns: Sequence[Turn], names: Sequence[str] = ()) -> Language:
    """The language that the user last wrote in. `names`, as typed, count only when nothing else shows it."""
    longest_first = sorted(filter(None, set(names)), key=lambda name: (-len(name), name))
    texts = [turn.text for turn in reversed(turns) if turn.by_user]
    for text in texts:
        folded = text.casefold()
        for name in longest_first:
            if name.casefold() in folded:
                text = _as_typed(name).sub(" ", text)
        if language := _language(text):
            return language
    return "zh" if any(map(has_han, names)) else "en"


@lru_cache(maxsize=4096)
def _as_typed(name: str) -> re.Pattern[str]:
    escaped = re.escape(name)
    return re.compile(rf"(?i)(?<![A-Za-z]){escaped}(?![A-Za-z])" if name.isascii() else escaped)


def _language(text: str) -> Language | None:
    text = _ADDRESS.sub(" ", text)
    words = [word for word in _LATIN_WORD.findall(text) if len(word) > 1 and word.lower() not in _BORROWED]
    characters = len(_HAN.findall(text))
    if not words or not characters:
        return "zh" if characters else "en" if words else None
    english, chinese = len(_ENGLISH.findall(text)), len(_CHINESE.findall(text))
    if english != chinese:
        return "en" if english > chinese else "zh"
    return "en" if 2 * sum(word.islower() for word in words) > characters else "zh"
