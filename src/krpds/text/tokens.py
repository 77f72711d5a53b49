"""Units by which two texts are compared: words, numbers, and pairs of Chinese characters."""

import re
from functools import lru_cache
from typing import NamedTuple

from krpds.text.keys import HAN, has_han, key

RUN = re.compile(rf"[{HAN}]+|\d+|(?:[^\W\d_{HAN}]|[\u0300-\u036f])+")
_SUFFIX = "(?:ings?|ers?|ors?|ed|es|e|s|ys?|ies)"
_ENDING, _ENDINGS = re.compile(rf"(?<=...){_SUFFIX}$"), re.compile(rf"(?<=[a-z]{{3}}){_SUFFIX}\b")

# Words that never stand for a name on their own.
FUNCTION_WORDS = frozenset(
    "a about all also am an and any anything are as at be been but by can could did do does for from get "
    "give go good had has have he hello her here hers hi him his how i if in is it its just know like many "
    "me more "
    "much my need no not now of ok okay on one or other our out please s she show so some t tell than thank "
    "thanks that the their them then there these they this those to up us want was we well were what when "
    "where which who whom whose why will with would yes you your "
    "你好 您好 谢谢 再见 知道 什么 怎么 多少 哪里 哪儿 哪个 哪些 这个 那个 这里 那里 我们 你们 他们 可以 "
    "没有 是的 好的 不是 就是 还有 一下 一个 请问 喜欢 时候 时间 地方 了解 记得 当然 不错".split()
)


class Unit(NamedTuple):
    key: str
    start: int
    end: int


def unit_spans(text: str) -> list[Unit]:
    found = []
    for run in RUN.finditer(text):
        start, end = run.span()
        if has_han(run[0]) and end - start > 2:
            found += [Unit(key(text[place : place + 2]), place, place + 2) for place in range(start, end - 1)]
        else:
            found.append(Unit(key(run[0]), start, end))
    return found


def unit_keys(text: str) -> set[str]:
    if text.isascii():
        return set(RUN.findall(text.lower()))
    return {unit.key for unit in unit_spans(text)}


def stem(word: str) -> str:
    """A rough stem, enough to match "teaches" with "teacher"."""
    return _ENDING.sub("", word)


def ascii_stems(text: str) -> str:
    """The stems of all the runs of an ASCII text at once, with spaces between them."""
    return _ENDINGS.sub("", " ".join(RUN.findall(text.lower())))


@lru_cache(maxsize=50_000)
def units(text: str) -> frozenset[str]:
    """The stems of a text's units, without function words. Only its first 2,000 characters count."""
    return frozenset(stem(unit.key) for unit in unit_spans(text[:2000]) if unit.key not in FUNCTION_WORDS)


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is found in `whole`."""
    return len(part & whole) / len(part) if part else 0.0
