"""A quantity as people type it in a cell or a question: -$1.2m, 1.200,50 €, 1h 30m, 两千块."""

import re
from typing import NamedTuple
from unicodedata import numeric

from krpds.text.ranges import Span
from krpds.values.measures import CLOCK, CURRENCY_SIGN, Measure, named, rescale, unit_at
from krpds.values.numerals import HAN_NUMERAL, MULTIPLES, WORD_NUMERAL, read_digits, read_number, tidy

_DIGITS = (
    r"\d{1,3}(?P<group>[,.' ]| , )\d{3}(?:(?P=group)\d{3}){0,5}(?:(?!(?P=group))[.,]\d{1,20})?(?!\d)"
    r"|\d\d?(?:,\d\d){1,4},\d{3}(?:\.\d{1,20})?(?!\d)|\d{1,30}(?:[.,]\d{1,30})?|\.\d{1,30}"
)
_DIGIT_WORD = "zero|one|two|three|four|five|six|seven|eight|nine"
_MULTIPLE = "|".join(sorted((word for word in MULTIPLES if word != "m"), key=len, reverse=True))
NUMBER = re.compile(
    rf"(?P<minus>- ?|minus |negative |负|零下)?\+?"
    rf"(?:(?P<sign>{CURRENCY_SIGN})\.? ?(?P<minus_after>-)?)?(?P<percent>百分之)?"
    rf"(?:(?P<digits>{_DIGITS})(?:e(?P<power>[-+]?\d\d?)(?![\da-z]))?"
    rf"|(?P<words>{HAN_NUMERAL}(?:点[零一二三四五六七八九]{{1,6}}(?![十刻]))?"
    rf"|{WORD_NUMERAL}(?: point(?: (?:{_DIGIT_WORD})\b){{1,3}})?"
    r"|(?:half )?an?(?= dozen| grand| million| hour)|半(?=个?小时|天|年|个月)|a couple of|half a(?= )|[½¼¾]"
    r"|(?:(?<=than )|(?<=under )|(?<=over )|(?<=within )|(?<=least )|(?<=most ))an?(?= )"
    r"|(?<![几一二两三四五六七八九十\d])[百千万](?=[元块米人]|以[上下内])|(?<=[上过破])[百千万亿])"
    r"|(?:a )?(?P<note>fiver|tenner)\b)"
    rf"(?:[多几余来]?(?P<multiple> ?(?:{_MULTIPLE})|(?<=\d) ?m)(?![a-z²³/]|(?<=千)[米克瓦卡焦]))?",
    re.ASCII,
)
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(\.\d{1,6})?(?![\d:])", re.ASCII)
_BEFORE_UNIT = re.compile(r"[多几余来]?(?P<half>个半| and a half)?(?:个多(?=小时|钟头))?\+?[ -]?")
_AFTER_UNIT = re.compile(
    r"(?P<half>半(?![价票])| and a half)|(?<=[米块斤])[一二三四五六七八九1-9](?![\d十百千个人位张次起])"
)
_JOINT = re.compile(r" ?(?:and |零)?")
_SECONDS = re.compile(r"[\d零一二三四五六七八九十]{1,3}秒")
_INCHES = re.compile(r" ?in\b|''")
_SET_PHRASES = {"a": 1.0, "an": 1.0, "half a": 0.5, "half an": 0.5, "半": 0.5, "a couple of": 2.0}
_SET_PHRASES |= {"½": 0.5, "¼": 0.25, "¾": 0.75, "百": 1e2, "千": 1e3, "万": 1e4, "亿": 1e8}
_COMPOUND = ("duration", "length", "mass", "money")
_HOURS_MINUTES = re.compile(r"(\d\d?)h([0-5]\d)(?![\da-z])", re.ASCII)
_FRACTION = re.compile(r"(?:(\d{1,3}) )?([1-7])/([2348])(?![\d/])|(\d{0,3}) ?([½¼¾])", re.ASCII)
_AFTER_WAN = re.compile(r"(?<=万)([1-9])(?:千|(?![\d.]))", re.ASCII)


class Quantity(NamedTuple):
    number: float
    measure: Measure | None
    end: int
    multiple: float = 1.0  # which `number` includes
    spelt: bool = False
    numeral: Span | None = None  # the number without its unit, where one number says all of it
    least: float | None = None  # of 两三百, which is 200 or 300


def quantity_at(text: str, start: int = 0, decimal_comma: bool = False) -> Quantity | None:
    """The quantity that begins at a place in plain text. Its parts are added up, as in 5 ft 10 in."""
    whole = _clock(text, start) or _simple(text, start, decimal_comma)
    for _ in range(3):
        if whole and whole.measure == named("分") and _SECONDS.match(text, whole.end):
            whole = whole._replace(measure=named("minute"))
        if not (whole and whole.measure and whole.measure.kind in _COMPOUND and whole.end < len(text)):
            break
        joint = _JOINT.match(text, whole.end)
        part = _simple(text, joint.end() if joint else whole.end, decimal_comma)
        if (
            part
            and whole.measure.unit == "foot"
            and (not part.measure or text.startswith("''", part.end - 1))
        ):
            inches = _INCHES.match(text, part.end - bool(part.measure))
            part = part._replace(measure=named("inch"), end=inches.end() if inches else part.end)
        if not (part and part.measure and part.number >= 0) or part.measure == whole.measure:
            break
        if whole.measure.kind == "money" and part.measure.unit != "cent":
            break
        extra = rescale(part.number, part.measure, whole.measure)
        if extra is None or extra >= 1 or not text[whole.end : part.end].strip()[0].isalnum():
            break
        whole = whole._replace(number=tidy(whole.number + extra), end=part.end, numeral=None)
    return whole


def _clock(text: str, start: int) -> Quantity | None:
    """1:23:45 is in hours and 1:23.45 in minutes; 1:23 may be either."""
    if found := _HOURS_MINUTES.match(text, start):
        return Quantity(tidy(int(found[1]) + int(found[2]) / 60), named("hour"), found.end())
    if not (found := _CLOCK.match(text, start)):
        return None
    fraction = float(found[4] or 0)
    rest = int(found[2]) + ((int(found[3]) + fraction) / 60 if found[3] else fraction)
    measure = named("hour") if found[3] else named("minute") if found[4] else CLOCK
    return Quantity(tidy(int(found[1]) + rest / 60), measure, found.end())


def _simple(text: str, start: int, decimal_comma: bool) -> Quantity | None:
    if not (found := NUMBER.match(text, start)):
        return None
    words, least = found["words"], None
    if digits := found["digits"]:
        number = read_digits(digits, decimal_comma)
        number = float(f"{number:f}e{found['power']}") if found["power"] else number
    elif found["note"]:
        return Quantity(5.0 if found["note"] == "fiver" else 10.0, named("pound"), found.end(), spelt=True)
    elif words in _SET_PHRASES:
        number = _SET_PHRASES[words]
    elif read := read_number(words):
        number, least = read[1], read[0] if read[0] != read[1] else None
    else:
        return None
    end, word = found.end(), (found["multiple"] or "").strip()
    measure = named(found["sign"]) if found["sign"] else named("%") if found["percent"] else None
    if word == "m" and not measure:  # metres, unless a currency follows
        after = unit_at(text, end + 1) if text[end : end + 1] == " " else unit_at(text, end)
        if not (after and after[0].kind == "money"):
            end, word = found.start("multiple"), ""
    multiple = MULTIPLES.get(word, 1.0)
    if rest := _AFTER_WAN.match(text, end):  # 1万5
        number, end = number + int(rest[1]) / 10, rest.end()
    elif (part := _fraction(text, start)) and (
        part[2] or unit_at(text, part[1] + text.startswith(" ", part[1]))
    ):
        number, end = part[:2]
    numeral = found.start("minus" if found["minus"] else "digits" if digits else "words"), end
    before = _BEFORE_UNIT.match(text, end) if end < len(text) else None
    if before and (unit := unit_at(text, before.end())) and (not measure or unit[0].kind == measure.kind):
        measure, end = unit
        number += 0.5 if before["half"] else 0
        if after_unit := _AFTER_UNIT.match(text, end):  # 一年半, 两米四
            tenths = (5.0,) if after_unit["half"] else read_number(after_unit[0]) or (0.0,)
            number, end = tidy(number + tenths[0] / 10), after_unit.end()
    if not measure and words in ("a", "an", "half a") and multiple == 1:
        return None
    if multiple != 1:
        number = tidy(number * multiple)
    negative = found["minus"] or found["minus_after"]
    spelt = not digits and words not in "½¼¾"
    return Quantity(
        -number if negative else number, measure, end, multiple, spelt, numeral, least and least * multiple
    )


def _fraction(text: str, start: int) -> tuple[float, int, bool] | None:
    """1 1/2 or 1½, where it ends, and whether it can be nothing else: 3/4 may be a date or a score."""
    if not (found := _FRACTION.match(text, start)):
        return None
    part = numeric(found[5]) if found[5] else int(found[2]) / int(found[3])
    whole = found[1] or found[4]
    return (tidy(int(whole or 0) + part), found.end(), bool(whole)) if part < 1 else None


def share_ends(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """The ends of a range, each with what is said only once: 2-3 million, $5-10, 600到1000元."""
    if low.measure and low.measure.kind == "money" and high.measure == named("m"):
        high = Quantity(tidy(high.number * 1e6), None, high.end, 1e6)
    if low.multiple == 1 and not low.measure and low.number * high.multiple <= high.number:
        low = low._replace(number=tidy(low.number * high.multiple), multiple=high.multiple)
    elif low.multiple == 1 and low.measure and low.measure.kind == "money" and not high.measure:
        scaled = tidy(low.number * high.multiple)
        low = low._replace(number=scaled) if scaled <= high.number else low
    return low._replace(measure=low.measure or high.measure), high._replace(
        measure=high.measure or low.measure
    )
