"""Find the figures in a text. Drafts and stored values are read alike, so that a quotation always agrees."""

import re
from collections.abc import Iterator
from itertools import chain

from krpds.text import widths
from krpds.text.ranges import blanked
from krpds.values import calendar, contacts
from krpds.values.figure import Figure
from krpds.values.measures import FREE, MEASURES, Measure
from krpds.values.scanning import quantities_in

_RANK = re.compile("第 ?$")
_NTH = re.compile(r"(?:st|nd|rd|th)\b")
_DECADE = re.compile(r"(?<=\d0s)\b|'s\b|(?<=年)代|世纪")
_MORE = re.compile("[多几余来]")
_STOPWATCH = re.compile(r"(?<![\d:])(\d\d?):([0-5]\d):(?!00)([0-5]\d)(?!\d)")
_TO = re.compile(rf"(?:开始|起)?{calendar.TO}(?:次日)?")
_BETWEEN = re.compile(r"between $")
_ABOVE = re.compile(r"(?:\bover|more than|upwards of|超过了?|不止|突破了?) ?$")
_ABOUT = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|approximately|under)|近|约|大概|差不多|不到|快要?) ?$"
)
_NO_UNIT = Measure("number", "", 1)


def read_figures(text: str) -> list[Figure]:
    """Figures in order. Where two readings overlap, the more specific one wins."""
    cased, plain = widths.narrow(text), widths.plain(text)
    kept: list[Figure] = []
    taken = bytearray(len(text))

    def keep(figures: Iterator[Figure]) -> None:
        for figure in figures:
            if not any(taken[figure.start : figure.end]):
                taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
                kept.append(figure)

    def rest(of: str) -> str:
        return blanked(of, ((figure.start, figure.end) for figure in kept), "\0")

    keep(chain(contacts.online(plain), contacts.addresses(cased), _stopwatch(plain), calendar.dates(plain)))
    keep(calendar.weekdays(plain))
    keep(calendar.times(rest(plain)))
    keep(contacts.phones(rest(plain)))
    keep(contacts.codes(rest(cased)))
    keep(chain(_free(plain), _amounts(rest(plain))))
    joined: list[Figure] = []
    for figure in sorted(kept, key=lambda figure: figure.start):
        joined.append(figure)
        while len(joined) > 1 and (both := _join(joined[-2], joined[-1], plain)):
            joined[-2:] = [both]
    return [figure for figure in joined if not _is_idiom(figure, plain)]


def _stopwatch(text: str) -> Iterator[Figure]:
    for found in _STOPWATCH.finditer(text):
        seconds = int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3])
        yield Figure("duration", *found.span(), seconds, seconds, "second")


def _free(text: str) -> Iterator[Figure]:
    for found in FREE.finditer(text):
        yield Figure("money", *found.span(), spelt=True)


def _amounts(text: str) -> Iterator[Figure]:
    for start, quantity in quantities_in(text):
        end, measure = quantity.end, quantity.measure or _NO_UNIT
        if _DECADE.match(text, end):
            continue
        kind, unit, scale = MEASURES["minute"] if measure.unit == "分" else measure
        before, after = text[max(0, start - 16) : start], text[end : end + 2]
        above = (
            bool(_MORE.search(text, start, end + (not unit)) or _ABOVE.search(before)) or after[:1] == "多"
        )
        rank, nth = _RANK.search(before), None if unit else _NTH.match(text, end)
        if rank or nth:
            kind, scale = "ordinal", 1
        yield Figure(
            kind,
            start - len(rank[0]) if rank else start,
            nth.end() if nth else end + (not unit and bool(_MORE.match(after))),
            quantity.least or quantity.number,
            quantity.number,
            unit,
            scale,
            numeral=quantity.numeral,
            spelt=quantity.spelt,
            above=above,
            about=bool(_ABOUT.search(before)) or after in ("左右", "上下"),
        )


def _join(left: Figure, right: Figure, text: str) -> Figure | None:
    """Two figures as one range."""
    gap = text[left.end : right.start]
    if left.parts or right.parts or right.is_range or left.is_free or right.is_free:
        return None
    between = gap == " and " and _BETWEEN.search(text, max(0, left.start - 8), left.start)
    if left.is_range or not (between or _TO.fullmatch(gap)):
        return None
    if "time" in (left.kind, right.kind):
        return _hours(left, right)
    if left.kind != right.kind and "number" not in (left.kind, right.kind):
        return None
    last = left if right.kind == "number" else right
    low = left.low * left.scale / last.scale if left.kind == right.kind else left.low
    numeral = left.numeral and right.numeral and (left.numeral[0], right.numeral[1])
    return last._replace(start=left.start, end=right.end, low=low, high=right.low, numeral=numeral)


def _hours(left: Figure, right: Figure) -> Figure | None:
    if any(end.kind != "time" and (end.kind != "number" or end.low > 24) for end in (left, right)):
        return None
    low, high = (end.low if end.kind == "time" else end.low * 60 for end in (left, right))
    if low - 720 < high <= low and (left.unit or (low < 780 and 360 >= high >= 60)) and not right.unit:
        high += 720  # 9:00-5:00, 下午1:30到5:00
    unsure = any(end.half_day or end.kind == "number" for end in (left, right))
    return Figure("time", left.start, right.end, low, high, half_day=unsure)


def _is_idiom(figure: Figure, text: str) -> bool:
    """Numerals that count nothing: 一下, 三里屯, 一个, 十分, 一块儿, "one of"."""
    if not figure.spelt or figure.numeral is None or figure.is_range:
        return False
    typed = text[figure.start : figure.end]
    if typed[0] in "百千万" or typed in ("半天", "半年"):
        return True
    if figure.kind == "number" and not typed.isascii():
        return len(typed) < 2 or not set(typed) & set("十百千万亿点")
    if figure.low == 1:
        numbered = figure.unit in ("楼", "层", "号", "级", "星")
        return (figure.kind in ("number", "count", "ordinal") and not numbered) or typed == "一块"
    return typed == "十分" or text[figure.end - 1 : figure.end + 1] == "分之"
