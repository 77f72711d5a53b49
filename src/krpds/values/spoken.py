"""The amounts, periods and moments in a question. A parser decides which of them matter."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from krpds.text.keys import has_han
from krpds.text.widths import plain
from krpds.values import calendar, contacts
from krpds.values.measures import CLOCK, convert
from krpds.values.numerals import tidy
from krpds.values.periods import NEAR_DAYS, SpokenPeriod, days_ahead, periods
from krpds.values.quantities import NUMBER, Quantity, quantity_at, share_ends

__all__ = ["SpokenAmount", "SpokenMoment", "SpokenPeriod", "amounts", "moments", "periods"]

_INSIDE = re.compile(
    r"(?<=[a-z\d_])[a-z\d]|(?<=[a-z][-_])\d|(?<=[a-z\d])\.|(?<=\d[.:])\d|(?<=[周期拜])[一二三四五六]"
)
_DASH = re.compile(r"(?<=[a-z\d%)\u4e00-\u9fff])-|(?<=[\d%] )-|- ")
_NEGATIVE = re.compile(r"(?<=[于是为到至过])-\d")
_GOES_ON = re.compile(r"[a-z\d_]|[.:]\d")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|x|p)\b")
_RANGE = re.compile(rf"{calendar.TO}| and | or |[和与]")
_COMPARED = re.compile(r"(?:[于过到足前第满是为]|至少|最多|最少)$")
_LIMIT = re.compile(r"以[上下内]|之[间内]|左右|[到至][\d一二两三四五六七八九十]")
_IDIOM = re.compile(r"一[块点度天道级线号路]儿?|十分|[一二三]?十[一二三]?[陵里]|万一|千万|三国|一一")
_NOW = re.compile(r"\b(?:(?:right )?now|at the moment|currently|at present)\b|现在|目前|此刻|这会儿?")
_TONIGHT = re.compile(r"\b(?:tonight|this (?:morning|afternoon|evening))\b|今晚|明晚|今早|明早")
_BARE_HOUR = re.compile(r"\b(?:at|by|after|before|until|till|past|around) ([012]?\d)(?![\da-z%]|[.:,]\d)")
_SHORT_DAY = re.compile(rf"(?<=\bon )(?:{'|'.join(calendar.WEEK)}|tues|thurs)\b")
_LATE = re.compile(r"night|evening|afternoon|晚")
_EARLY = re.compile(r"morning|早")
_JOINS_DAY = 14  # characters that may lie between a day and its time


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


class SpokenMoment(NamedTuple):
    start: int
    end: int
    moment: str  # "Mon 17:00", "Mon" or "17:00"


def amounts(message: str) -> list[SpokenAmount]:
    """In order, and never overlapping. Each end of a range is one; a time of day is in hours, by the "clock"."""
    text = plain(message)
    found: list[tuple[int, Quantity]] = []
    times = {time.start: time for time in reversed(list(calendar.times(text))) if time.unit}
    links = list(contacts.online(text))
    place = 0
    while place < len(text):
        match = NUMBER.search(text, place)
        start = min([at for at in times if at >= place] + [match.start() if match else len(text)])
        if time := times.get(start):
            quantity: Quantity | None = Quantity(tidy(time.low / 60), CLOCK, time.end)
        elif not match:
            break
        elif _DASH.match(text, start) and not _NEGATIVE.match(text, start):
            quantity = None
        else:
            quantity = _spoken_at(message, text, start)
            if not quantity and match["digits"]:
                place = match.end() - 1 if match["group"] != " " else place
        if quantity and not any(link.start <= start < link.end for link in links):
            found.append((start, quantity))
        place = quantity.end if quantity else max(start, place) + 1
    for index, ((start, low), (next_start, high)) in enumerate(zip(found, found[1:], strict=False)):
        if _RANGE.fullmatch(text, low.end, next_start):
            low, high = share_ends(low, high)
            found[index : index + 2] = [(start, low), (next_start, high)]
    return [SpokenAmount(start, quantity.end, quantity.number, _unit(quantity)) for start, quantity in found]


def _unit(quantity: Quantity) -> str:
    measure = quantity.measure
    return measure.unit if measure and (measure.kind != "count" or measure.unit == "分") else ""


def _spoken_at(message: str, text: str, start: int) -> Quantity | None:
    """The quantity at a place, unless it is part of a word, a code or an idiom."""
    if _INSIDE.match(text, start):
        return None
    apart = re.compile(r"\d{1,3}(?= (?!000)\d{3})|\d+(?=,\d\d?,|,\d{4})").match(
        text, start
    )  # "top 3 100 m", "1,2,3"
    quantity = quantity_at(text[: apart.end()] if apart else text, start)
    if not quantity:
        return None
    typed = text[start : quantity.end]
    if (
        quantity.measure and typed[-1] in "'\"sd" and not typed[-2].isalpha()
    ):  # a closing quote, the 1990s, 3d
        quoted = text.count(typed[-1], 0, start) % 2 or text[quantity.end : quantity.end + 1] == "s"
        if quoted if typed[-1] in "'\"" else typed[-1] == "d" or len(typed) == 5 or typed[-2] == " ":
            return quantity_at(text[: quantity.end - 1], start)
    if _unit(quantity) == "m" and message[quantity.end - 1] == "M":
        return Quantity(tidy(quantity.number * 1e6), None, quantity.end, 1e6)
    if nth := _ORDINAL.match(text, quantity.end):
        return quantity._replace(end=nth.end())
    if typed[-1].isascii() and _GOES_ON.match(text, quantity.end) and typed[-1].isalnum():
        return None
    if quantity.spelt and has_han(typed):
        before, after = text[max(0, start - 2) : start], text[quantity.end : quantity.end + 3]
        if _COMPARED.search(before) and (quantity.measure or not has_han(after[:1]) or after[0] in "的名"):
            return quantity
        if _LIMIT.match(after):
            return quantity
        if _IDIOM.fullmatch(typed) or _IDIOM.fullmatch(typed + after[:1]):
            return None
        if not quantity.measure and not (len(typed) > 1 and set(typed) & set("十百千万亿点")):
            return None
    return quantity


def moments(message: str, now: datetime) -> list[SpokenMoment]:
    """Days of the week and times of day, joined where they stand together. "Weekend" gives a moment a day."""
    text = plain(message)
    days = [(f.start, f.end, f.parts) for f in calendar.weekdays(text)]
    days += [(*found.span(), (found[0][:3],)) for found in _SHORT_DAY.finditer(text)]
    for found in (*NEAR_DAYS.finditer(text), *_TONIGHT.finditer(text)):
        offset = days_ahead(found) if found.lastgroup else int(found[0][0] == "明")
        days.append((*found.span(), (calendar.WEEK[(now + timedelta(offset)).weekday()],)))
    times = _times(text)
    spoken = [SpokenMoment(*found.span(), f"{_name(now)} {now:%H:%M}") for found in _NOW.finditer(text)]
    joined = set()
    for start, end, names in sorted(days):
        near = [t for t in times if max(t.start - end, start - t.end) <= _JOINS_DAY]
        if time := min(near, key=lambda t: max(t.start - end, start - t.end), default=None):
            joined.add(time)
            start, end = min(start, time.start), max(end, time.end)
        spoken += [
            SpokenMoment(start, end, f"{name.title()} {time.moment if time else ''}".strip())
            for name in names
        ]
    return sorted([*spoken, *(time for time in times if time not in joined)], key=lambda moment: moment.start)


def _name(now: datetime) -> str:
    return calendar.WEEK[now.weekday()].title()


def _times(text: str) -> list[SpokenMoment]:
    """With nothing to say otherwise, 1 to 7 o'clock is in the afternoon."""
    clocks = [
        (t.start, t.end, int(t.low), t.half_day or _unpadded(text, t.start, t.unit))
        for t in calendar.times(text)
        if not t.is_range
    ]
    clocks += [(*found.span(1), int(found[1]) * 60, True) for found in _BARE_HOUR.finditer(text)]
    times: list[SpokenMoment] = []
    for start, end, minutes, unsure in clocks:
        if minutes > 1440 or any(start < time.end and time.start < end for time in times):
            continue
        if (
            unsure
            and 60 <= minutes < 720
            and not _EARLY.search(text)
            and (minutes < 480 or _LATE.search(text))
        ):
            minutes += 720
        times.append(SpokenMoment(start, end, f"{minutes // 60 % 24:02}:{minutes % 60:02}"))
    return times


def _unpadded(text: str, start: int, period: str) -> bool:
    return not period and text[start] in "123456789"
