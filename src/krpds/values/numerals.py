"""Numbers as digits, as English words and as Chinese numerals."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
MULTIPLES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "dozen": 12}
MULTIPLES |= {"k": 1e3, "grand": 1e3, "m": 1e6, "mn": 1e6, "mil": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
MULTIPLES |= {"lakh": 1e5, "crore": 1e7, "千": 1e3, "万": 1e4, "十万": 1e5, "百万": 1e6, "千万": 1e7}
MULTIPLES |= {"亿": 1e8, "十亿": 1e9, "万亿": 1e12}
_HAN_DIGITS = "零一二三四五六七八九"
_HAN_PLACES = {"": 1.0, "十": 10.0, "百": 1e2, "千": 1e3, "万": 1e4}
_NTHS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth twenty-first"
)
ORDINALS = {word: place for place, word in enumerate(_NTHS.split(), 1)}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_SCALE_WORD = "hundred|thousand|million|billion"

HAN_NUMERAL = "[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{0,11}"
WORD_NUMERAL = (
    rf"(?<![a-z])(?:{_WORD}|a(?= (?:{_SCALE_WORD})))"
    rf"(?: (?:{_SCALE_WORD})(?: and(?= (?:{_WORD})\b))?|[ -](?:{_WORD})\b){{0,8}}(?![a-z])"
)


def read_digits(digits: str, decimal_comma: bool = False) -> float:
    """1,200.5, 1.200,5 or 1 200. `decimal_comma` settles 1,200 and 1.200, which can be read both ways."""
    digits = digits.replace(" ", "").replace("'", "")
    place = max(digits.rfind(","), digits.rfind("."))
    if place < 0:
        return float(digits)
    whole, mark, fraction = digits[:place], digits[place], digits[place + 1 :]
    may_group = len(fraction) == 3 and 0 < len(whole) <= 3 and whole[0] != "0"
    if mark in whole or (may_group and (mark == ".") == decimal_comma):
        return float(digits.replace(",", "").replace(".", ""))
    return float(f"{whole.replace(',', '').replace('.', '')}.{fraction}")


def tidy(number: float) -> float:
    """Without the noise that arithmetic leaves in the last digits."""
    return float(f"{number:.14g}")


def read_number(text: str) -> tuple[float, float] | None:
    """The least and the most that a lower-case numeral means: the same, except in 两三 ("two or three")."""
    if text.isascii() or text.isdecimal():
        value = float(text) if text.isdecimal() else _read_words(text)
        return value, value
    digits = [_HAN_DIGITS.find(numeral) for numeral in text.replace("两", "二").replace("〇", "零")]
    if digits[0] > 0 and digits[1:2] == [digits[0] + 1] and text[2:] in _HAN_PLACES:
        return digits[0] * _HAN_PLACES[text[2:]], digits[1] * _HAN_PLACES[text[2:]]
    import cn2an  # slow to import, and most graphs never need it

    try:
        value = float(cn2an.cn2an(text.replace("〇", "零"), "smart"))
    except (ValueError, KeyError, IndexError):
        return None
    return value, value


def _read_words(text: str) -> float:
    text, _, decimals = text.partition(" point ")
    total, group = 0.0, 0.0
    for word in re.split("[ -]", text):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in MULTIPLES:
            total, group = total + max(group, 1) * MULTIPLES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return float(f"{total + group:.0f}.{''.join(str(_WORDS[word]) for word in decimals.split())}")
