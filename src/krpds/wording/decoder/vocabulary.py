"""The decoder's tokens: Chinese characters, and private-use characters for pointers and controls."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from krpds.reply import Style
from krpds.text.keys import HAN

CONTROLS = "".join(map(chr, range(0xE000, 0xE00F)))
PAD, UNKNOWN, NUMBER, LATIN, GAP, TURN, FACT, COMPANION, ASSISTANT, END = list(CONTROLS[:10])
# A pointer is about the first fact that is not stated yet, or about the last one once all are.
VALUE, SPAN, HEAD, RELATION = list(CONTROLS[10:14])
MORE = CONTROLS[14]  # a second span of the passage that was just quoted
STYLE_TOKENS: dict[Style, str] = {"companion": COMPANION, "assistant": ASSISTANT}

MARKS = "，。！？、；：~"
NUMERALS = "零〇二两三四五六七八九十百千万亿半"  # 一 is also the article
_SPEAKABLE = re.compile(f"(?![{NUMERALS}])[{HAN}{MARKS}]")
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_DIGIT, _LETTER = re.compile(r"\d"), re.compile("[A-Za-zＡ-Ｚａ-ｚ]")
_RUN = re.compile(f"({NUMBER})(?:[-:：.]?{NUMBER})+|({LATIN})(?: ?{LATIN})+|\\s+")
_FULL_WIDTH = str.maketrans(",?!;～", "，？！；~")


@cache
def is_speakable(character: str) -> bool:
    """Whether the decoder may ever write this character itself: no digit, numeral, letter or bracket."""
    return _SPEAKABLE.fullmatch(character) is not None


def full_width(text: str) -> str:
    return text.translate(_FULL_WIDTH)


def masked(text: str) -> str:
    """The text, a token a character, with digits and letters hidden and no control left in it."""
    return _LETTER.sub(LATIN, _DIGIT.sub(NUMBER, _PRIVATE.sub(UNKNOWN, full_width(text))))


def spelled(text: str) -> str:
    """The text, a token a character, for a decoder without copying: only controls are hidden."""
    return _PRIVATE.sub(UNKNOWN, text)


def condensed(text: str) -> str:
    """As `masked`, but a whole number or foreign name is one token."""
    return _RUN.sub(r"\1\2", masked(text))


@dataclass(frozen=True)
class Vocabulary:
    companion: str  # the characters that each style may write
    assistant: str
    read_only: str  # those that are understood but never written

    @cached_property
    def outputs(self) -> str:
        """The tokens that the output layer scores, which come first."""
        return "".join(dict.fromkeys(CONTROLS + self.companion + self.assistant))

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(dict.fromkeys(self.outputs + self.read_only))}

    def encode(self, tokens: str) -> list[int]:
        unknown = self.ids[UNKNOWN]
        return [self.ids.get(token, unknown) for token in tokens]

    def writable(self, style: Style, copying: bool = True) -> str:
        if not copying:
            return self.companion
        if style == "assistant":
            return "".join(filter(is_speakable, self.assistant)).replace("？", "")
        return "".join(filter(is_speakable, self.companion))
