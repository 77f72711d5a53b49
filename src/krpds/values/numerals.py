"""Numbers as digits, as English words and as Chinese numerals."""

import re

import cn2an

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"千": 1e3, "万": 1e4, "百万": 1e6, "千万": 1e7, "亿": 1e8}
_HAN_DIGITS = "零一二三四五六七八九"
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SCALE_WORD = "hundred|thousand|million|billion"

HAN_NUMERAL = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,11}"
WORD_NUMERAL = (
    rf"(?<![a-z])(?:{_WORD}|a(?= (?:{_SCALE_WORD})))"
    rf"(?: (?:{_SCALE_WORD})(?: and(?= (?:{_WORD})\b))?|[ -](?:{_WORD})\b){{0,8}}(?![a-z])"
)
DIGITS = (
    r"(?:\d{1,3}(?:,\d{3}){1,6}(?![\d:])|\d{1,30})(?:\.\d{1,20})?"
    rf"(?: ?(?:[百千]万|[万亿]|千(?![米克瓦卡]))| (?:{_SCALE_WORD})\b|k\b)?"
)

_SCALED = re.compile(r"([\d,.]+) ?(\D*)")


def read_number(text: str) -> tuple[float, float] | None:
    """The least and the most that a lower-case numeral means: the same, except in 两三 ("two or three")."""
    if scaled := _SCALED.fullmatch(text):
        value = float(scaled[1].replace(",", "")) * _SCALES.get(scaled[2], 1)
        return value, value
    if text.isascii():
        value = _read_words(text)
        return value, value
    digits = [_HAN_DIGITS.find(numeral) for numeral in text.replace("两", "二").replace("〇", "零")]
    if len(digits) == 2 and digits[0] > 0 and digits[1] == digits[0] + 1:
        return digits[0], digits[1]
    try:
        value = float(cn2an.cn2an(text.replace("〇", "零"), "smart"))
    except (ValueError, KeyError, IndexError):
        return None
    return value, value


def _read_words(text: str) -> float:
    total = group = 0.0
    for word in re.split("[ -]", text):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return total + group
