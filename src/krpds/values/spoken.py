"""The amounts, periods and moments in a question. A parser decides which of them matter."""

import re
from typing import NamedTuple

from krpds.text.keys import has_han
from krpds.text.ranges import blanked, disjoint
from krpds.text.tokens import FUNCTION_WORDS
from krpds.text.widths import plain
from krpds.values import calendar, contacts
from krpds.values.measures import CLOCK, convert, named
from krpds.values.moments import SpokenMoment, moments
from krpds.values.numerals import ORDINALS, tidy
from krpds.values.periods import SpokenPeriod, periods
from krpds.values.quantities import Quantity, share_ends
from krpds.values.scanning import quantities_in

__all__ = ["SpokenAmount", "SpokenMoment", "SpokenPeriod", "amounts", "moments", "periods"]

_PHONE = (
    r"\+\d{1,3}[ -]?\(?\d[\d() -]{6,16}\d|\(?0\d{2,4}\)?(?:[ -]?\d{3,8}){0,3}(?![\d.])"
    r"|\(?\d{3}\)?[ .-]?\d{3}[.-]\d{4}|\d{3}-0\d{3}"
)
_DATE = r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2})(?!\d)"
_NO_AMOUNT = re.compile(
    rf"(?<![\d.,:/-])(?<!\d )(?:{_PHONE}|{_DATE})|\b(?:the|their|his|her) '?\d0'?s\b|\b[12]\d\d0'?s\b"
    r"|(?:\d{2,4}|[二三四五六七八九]十)年代|[一二三四1-4]季度|[上下]半年"
    r"|\b(?:room|flat|seat|gate|platform|apt|row|unit|class) \d{1,4}[a-z]\b"
    r"|第[一二两三四五六七八九十]个(?!月|小时)"
)
_IN_CODE = re.compile(r"(?<=[a-z][-_])(?<!under-)(?<!over-)(?<!top-)\d")
_GOES_ON = re.compile(r"[a-z\d_]|[.:]\d")
_SUFFIX = re.compile(r"(?:st|nd|rd|th|x|(?P<cent>[pc]))\b")
_RANKED = re.compile(
    rf"\b({'|'.join(ORDINALS)})(?=[ -](?:[a-z]+est|most|least|best|worst|place|position|floor|round)\b)"
)
_RANGE = re.compile(rf"{calendar.TO}| and | or |[和与]")
_COMPARED = re.compile(
    r"(?:[于过到足前第满是为上破]|(?:至少|最多|最少|只)有?|\b(?:than|least|most|exactly|only|just|top|under"
    r"|over|above|below|between|is|was|of|has|have|had|with|number|round|week) |[<>=] ?)$"
)
_LIMIT = re.compile(r"以[上下内]|之[间内]|左右|[到至][\d一二两三四五六七八九十]")
_IDIOM = re.compile(
    r"一[块点度天道级线号路]儿?|十分|[一二三]?十[一二三]?[陵里]|万一|千万|三国|一一|.道[口湾]"
)
_POINTED_AT = re.compile(
    rf"\b(?:which|what|the|this|that|no|any|each|every|(?:an)?other|last|[a-z]+est|{'|'.join(ORDINALS)}) $"
)
_NEXT_WORD = re.compile("[ -]([a-z]+)")


class SpokenAmount(NamedTuple):
    start: int
    end: int
    number: float
    unit: str  # as `convert` spells it; "" for a bare number or a count of things

    def beside(self, unit: str, most: float | None = None) -> float | None:
        """Its number in a column's unit. Beside a unitless column of large numbers, 5m is five million."""
        if self.unit == "m" and not unit and (most or 0) >= 1e5:
            return tidy(self.number * 1e6)
        return convert(self.number, self.unit, unit)


def amounts(message: str) -> list[SpokenAmount]:
    """In order, and never overlapping. Each end of a range is one. A time of day is in "clock" hours."""
    text = plain(message)
    others = [(link.start, link.end) for link in contacts.online(text)]
    text = blanked(text, [*others, *(found.span() for found in _NO_AMOUNT.finditer(text))], "_")
    times = disjoint(calendar.times(text), len(text))
    found = [(rank.start(), Quantity(ORDINALS[rank[1]], None, rank.end())) for rank in _RANKED.finditer(text)]
    found += [
        (time.start, Quantity(tidy(time.low / 60), CLOCK, time.end))
        for time in times
        if not time.is_range and (time.unit or not text[time.end - 1].isdigit())
    ]
    rest, chinese = blanked(text, [(start, quantity.end) for start, quantity in found], "\0"), has_han(text)
    for start, quantity in quantities_in(rest):
        if meant := _as_meant(message, text, start, quantity, chinese):
            found.append((start, meant))
    found.sort(key=lambda placed: placed[0])
    for index in range(len(found) - 1):
        (start, low), (next_start, high) = found[index : index + 2]
        if _RANGE.fullmatch(text, low.end, next_start):
            low, high = share_ends(low, high)
            found[index : index + 2] = [(start, low), (next_start, high)]
    return [SpokenAmount(start, quantity.end, quantity.number, _unit(quantity)) for start, quantity in found]


def _unit(quantity: Quantity) -> str:
    measure = quantity.measure
    return measure.unit if measure and (measure.kind != "count" or measure.unit == "分") else ""


def _as_meant(message: str, text: str, start: int, quantity: Quantity, chinese: bool) -> Quantity | None:
    """Nothing, where it is part of a word, a code or an idiom."""
    typed, end = text[start : quantity.end], quantity.end
    if _IN_CODE.match(text, start) or "几" in typed:
        return None
    if _unit(quantity) == "m" and message[end - 1] == "M":
        return Quantity(tidy(quantity.number * 1e6), None, end, 1e6)
    if chinese and typed[-1] == "w" and _unit(quantity) == "watt" and message[end - 1] == "w":  # 万
        return Quantity(tidy(quantity.number * 1e4), None, end, 1e4)
    if typed[-1] == "年" and len(typed) == 5 and 1000 <= quantity.number <= 2200:
        return quantity._replace(measure=None)
    if not quantity.measure and (suffix := _SUFFIX.match(text, end)):
        pence = suffix["cent"] and quantity.number < 100 and message[end].islower()
        return quantity._replace(end=suffix.end(), measure=named("cent") if pence else None)
    if typed[-1].isascii() and typed[-1].isalnum() and _GOES_ON.match(text, end):
        return None
    return None if quantity.spelt and _is_idiom(text, start, quantity) else quantity


def _is_idiom(text: str, start: int, quantity: Quantity) -> bool:
    """Numerals that count nothing: "which one", 一下, 哪一个, 三里屯."""
    typed, after = text[start : quantity.end], text[quantity.end : quantity.end + 3]
    compared = _COMPARED.search(text, max(0, start - 10), start)
    if typed == "one":
        word = _NEXT_WORD.match(text, quantity.end)
        if word and word[1] == "of":
            return True
        counts = word and (word[1] in ("or", "to") or word[1] not in FUNCTION_WORDS)
        return not compared and not (counts and not _POINTED_AT.search(text, max(0, start - 16), start))
    if not has_han(typed) or _LIMIT.match(after):
        return False
    counts_one = (
        typed[0] == "一" and len(typed) == 2 and quantity.measure and quantity.measure.kind == "count"
    )
    if counts_one and typed[1] not in "星楼层级号分":
        return not compared or compared[0] in "是为上到"
    if compared and (quantity.measure or not has_han(after[:1]) or after[0] in "的名高大多贵低小少长"):
        return False
    if _IDIOM.fullmatch(typed) or _IDIOM.fullmatch(typed + after[:1]):
        return True
    return not quantity.measure and not (len(typed) > 1 and set(typed) & set("十百千万亿点"))
