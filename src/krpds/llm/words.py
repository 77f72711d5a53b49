"""The words that an LLM may put around the stored names and values.

The question's words are not among them: "Does it have parking?" must not license "It has parking".
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from krpds.text.clauses import is_open_question
from krpds.text.keys import HAN, has_han
from krpds.text.polarity import NEGATIONS
from krpds.text.tokens import stem
from krpds.verification.cues import notions_of

STORED = "\ufffc"  # stands in a frame for a stored name or value

# A word, a number, a Chinese character, or any sign but plain punctuation. "." or "-" could alter a value.
_TOKEN = re.compile(
    rf"[{HAN}]|\d+|[^\W\d_{HAN}]+|[.-](?={STORED})|[^ \n.,;:!'’\"“”()—–，。；：！、（）《》「」{STORED}-]"
)
_LONGEST_PHRASE = 4


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in text.split())


# They join facts and state none. Nothing here denies, hedges, compares, quantifies or dates.
_GLUE = _phrases(
    "a an the is are was were be been has have does do s it its they their he his she her you we there this "
    "that these those which who whose where of for to at in on by with as and also while can here ll find "
    "listed named number following follows according_to the_graph the_records please just simply "
    "的 是 为 有 在 于 由 和 与 及 以及 还有 也 它 他 她 其 该 这 你 您 请 可以 分别 如下 就是 根据 资料 "
    "显示 哦 呢 啦"
)
# Beside a yes-or-no question, most of these would answer it.
_COURTESY = _phrases(
    "sure certainly of_course absolutely okay ok hello hi happy_to_help glad_to_help hope_that_helps "
    "hope_this_helps i_hope_that_helps i_hope_this_helps good_question great_question 好的 当然 你好 您好"
)
_IN_PART = _phrases("include includes including among 包括")
# A reply is as true without these, though it may not bring them in.
_DISPENSABLE = _phrases(
    "about hours time times name date year value entry 时间 日期 年份 名称 关于 一项 等 个 条 未列出 人 者"
)
# More ways to speak of the verifier's notions, too loose for it to tell relations apart by.
_LOOSE = {
    "#phone": _phrases("reach reached contact contacted called calling 号码 联系 打"),
    "#email": _phrases("reach reached contact contacted 联系"),
    "#place": _phrases("is_at is_in is_on s_at s_in s_on find found 在"),
    "#open": _phrases("hours times from 时间"),
    "#near": _phrases("places"),
    "#price": _phrases("价格"),
}
_VOCABULARIES = {"glue": _GLUE, "courtesy": _COURTESY, "in part": _IN_PART, "dispensable": _DISPENSABLE}
_NOT_ONE_THING = "#reduced"  # students are not seniors


class Word(NamedTuple):
    text: str
    start: int
    end: int
    meanings: frozenset[str]  # its stem, and the notions of the phrases that it is part of
    kinds: frozenset[str]  # the vocabularies that hold it


def read_words(frame: str) -> list[Word]:
    """The words of a text whose stored names and values are masked by `STORED`."""
    tokens = list(_TOKEN.finditer(frame))
    meanings = [{stem(token[0].lower())} for token in tokens]
    kinds = [set[str]() for _ in tokens]
    found: dict[tuple[int, int], frozenset[str]] = {}
    for size in range(1, _LONGEST_PHRASE + 1):
        for first in range(len(tokens) - size + 1):
            last = first + size
            phrase = re.sub("['’]", " ", frame[tokens[first].start() : tokens[last - 1].end()].lower())
            found[first, last] = notions_of(phrase) - {_NOT_ONE_THING}
            own = found[first, last].difference(
                found.get((first + 1, last), ()), found.get((first, last - 1), ())
            )
            own |= {notion for notion, phrases in _LOOSE.items() if phrase in phrases}
            held = {kind for kind, phrases in _VOCABULARIES.items() if phrase in phrases}
            for place in range(first, last):
                meanings[place] |= own
                kinds[place] |= held
    return [
        Word(token[0].lower(), *token.span(), frozenset(meaning), frozenset(kind))
        for token, meaning, kind in zip(tokens, meanings, kinds, strict=True)
    ]


def negations(words: Sequence[Word]) -> list[str]:
    return sorted(word.text for word in words if word.text in NEGATIONS and not word.kinds)


class Vocabulary:
    """What a draft may say, and must, given the words of the built-in wording."""

    def __init__(self, built_in: Sequence[Word], chinese: bool, question: str) -> None:
        own = [word for word in built_in if not word.kinds & {"glue", "dispensable"}]
        self.needed = list({word.meanings: word for word in own}.values())
        self._texts = {word.text for word in built_in}
        self._meanings = {meaning for word in own for meaning in word.meanings}
        self._chinese = chinese
        self._polite = is_open_question(question)

    def is_courtesy(self, word: Word) -> bool:
        return self._polite and "courtesy" in word.kinds and not self.is_foreign(word)

    def is_foreign(self, word: Word) -> bool:
        return word.text not in self._texts and word.text.isalpha() and has_han(word.text) != self._chinese

    def allows(self, word: Word) -> bool:
        known = word.text in self._texts or word.kinds & {"glue", "in part"} or word.meanings & self._meanings
        return (bool(known) and not self.is_foreign(word)) or self.is_courtesy(word)
