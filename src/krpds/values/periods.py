"""The stretches of the calendar that a question names: "March 2024", "Q1", "the last 30 days", 去年."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from krpds.text.widths import plain
from krpds.values import calendar
from krpds.values.date_cells import NUMERIC, figure_date, iso, numeric_dates
from krpds.values.measures import unit_at
from krpds.values.numerals import HAN_NUMERAL, WORD_NUMERAL, read_number

_NEAR = {  # days from today
    -2: r"\b(?:the )?day before yesterday\b|前天",
    2: r"\b(?:the )?day after tomorrow\b|后天",
    -1: r"\byesterday\b|昨[天日]",
    0: r"\btoday\b|今[天日]",
    1: r"\btomorrow\b|明[天日]",
}
NEAR_DAYS = re.compile("|".join(f"(?P<d{days + 2}>{words})" for days, words in _NEAR.items()))

_STEPS = {"last": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1}
_STEPS |= {"上上": -2, "前": -2, "上": -1, "去": -1, "这": 0, "本": 0, "今": 0, "下": 1, "明": 1, "后": 2}
_LENGTHS = {"天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month"}
_LENGTHS |= {"季度": "quarter", "年": "year"}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "last": 4}
_NTH |= {"一": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2, "1": 1, "2": 2, "3": 3, "4": 4}

_STEPPED = re.compile(
    r"\b(last|previous|this|current|next|coming) (week|month|quarter|year)\b"
    r"|(上上|[上这本下])一?个?(周|星期|礼拜|月|季度)(?![一二三四五六日天末])|([前去今本明后])(年)"
)
_COUNT = rf"(?P<n>\d{{1,4}}|{WORD_NUMERAL}|{HAN_NUMERAL}|半|an?)"
_LENGTH = r"(?P<length>day|week|month|quarter|year|decade|天|日|周|星期|月|季度|年)s?(?![a-z])"
_ROLLING = re.compile(
    rf"(?:\b(?:the )?(?:last|past|previous|(?P<ahead>next|coming)) (?=\d|[a-z]+(?:-[a-z]+)? (?:day|week|month|year)s)"
    rf"|\b(?:the )?past |(?<=in )the (?:last|(?P<soon>next)) |最?近|过去的?|(?P<future>未来|接下来|今后)的?) ?(?:{_COUNT} ?个?)?{_LENGTH}"
)
_AGO = re.compile(rf"(?<![a-z\d]){_COUNT} ?个?{_LENGTH}(?: ago\b|[以之]?前)")
_TO_DATE = re.compile(r"\b(?:year to date|ytd)\b|今年以来")
_NOW = re.compile(r"\b(?:now|currently|current|at present)\b|现在|目前|当前|现任")
_PART = re.compile(
    r"(?:(?<![\d.])(?P<before>[12]\d{3})[ 年-]{0,2})?(?:(?<![a-z])(?P<letter>[qh])(?P<digit>[1-4])(?!\d)"
    r"|\b(?:the )?(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th) (?P<part>quarter|half(?= of))"
    r"|第?(?P<han>[一二三四1-4])季度|(?P<side>[上下])半年)(?:,? (?:of |in )?(?P<after>[12]\d{3})(?!\d))?"
)
_DECADE = re.compile(
    r"(?<![\da-z])(?:the )?'?([12]\d\d0|\d0)'?s\b|(?:(\d\d)世纪|上个?世纪)?(\d{3}0|\d0|[二三四五六七八九]十)年代"
)
_CENTURY = re.compile(r"(?<!\d)(?:the )?([12]\d)(?:(?:st|nd|rd|th)[ -]century|世纪)")
_NUMERIC = re.compile(rf"(?<![\d./-]){NUMERIC}", re.ASCII)
_YEAR_MONTH = re.compile(
    r"(?<![\d./-])(?:([12]\d{3})[-/](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])/([12]\d{3}))(?![\d/-])"
)
_YEAR = re.compile(r"(?<![\da-z$£€¥#.])(?<!\d,)(?:fy ?)?(1\d{3}|2[01]\d\d)(?![\da-z%]|[.,]\d)")
_MONTH = re.compile(rf"\b(?:{calendar.FULL_MONTH}|sept|{'|'.join(calendar.MONTHS)})\b")
_WORD_MONTHS = ("may", "march", "mar", "jan")  # which are other words too
_BEFORE_MONTH = re.compile(
    r"\b(?:in|of|for|during|since|before|after|by|and|or|between|about|last|this|next) $"
)
_YEAR_JOINT = re.compile(r",? (?:of )?|的?")
_RANGE = re.compile(rf"{calendar.TO}| and | or |[和与、]")


class SpokenPeriod(NamedTuple):
    start: int
    end: int
    first: str  # ISO days, both included; "--06-21" and "--04" have no year
    last: str


def days_ahead(found: re.Match[str]) -> int:
    """For a match of NEAR_DAYS."""
    return int((found.lastgroup or "d2")[1]) - 2


def periods(message: str, today: date, date_order: str = "") -> list[SpokenPeriod]:
    """In order. They never overlap, but 03/04/2024 gives both its readings unless `date_order` settles it."""
    text = plain(message).replace(" , ", ",  ")
    kept: list[SpokenPeriod] = []
    for period in (*_numeric(text, date_order), *_relative(text, today), *_named(text)):
        clashes = [other for other in kept if other.start < period.end and period.start < other.end]
        twin = [other[:2] for other in clashes] == [period[:2]] and _NUMERIC.match(text, period.start)
        if not clashes or (twin and not date_order and period in _numeric(text, "") and period not in kept):
            kept.append(period)
    return _with_years(sorted(kept), text)


def _span(start: int, end: int, when: str) -> SpokenPeriod:
    """The days of an ISO date, whole or part."""
    if when.startswith("-") or len(when) == 10:
        return SpokenPeriod(start, end, when, when)
    return _months(start, end, int(when[:4]) * 12 + int(when[5:] or 1) - 1, 1 if when[5:] else 12)


def _months(start: int, end: int, first: int, count: int) -> SpokenPeriod:
    """Some whole months, from one that is counted from January of the year 0."""
    (year, month), (last_year, last_month) = divmod(first, 12), divmod(first + count - 1, 12)
    last = f"{last_year:04}-{last_month + 1:02}-{monthrange(last_year, last_month + 1)[1]}"
    return SpokenPeriod(start, end, f"{year:04}-{month + 1:02}-01", last)


def _numeric(text: str, order: str) -> Iterator[SpokenPeriod]:
    for found in _NUMERIC.finditer(text):
        yield from (_span(*found.span(), when) for when in numeric_dates(found, order))
    for found in _YEAR_MONTH.finditer(text):
        yield _span(*found.span(), f"{found[1] or found[4]}-{int(found[2] or found[3]):02}")


def _moved(day: date, count: float, length: str) -> date:
    if length not in _MONTHS_IN:
        return day + timedelta(count * (7 if length == "week" else 1))
    if (months := count * _MONTHS_IN[length]) % 1:
        return day + timedelta(round(months * 30))
    year, month = divmod(day.year * 12 + day.month - 1 + int(months), 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _around(start: int, end: int, day: date, length: str) -> SpokenPeriod:
    """The day, week (from Monday), month, quarter or year that a day lies in."""
    if months := _MONTHS_IN.get(length):
        return _months(start, end, (day.year * 12 + day.month - 1) // months * months, months)
    first = day - timedelta(day.weekday() if length == "week" else 0)
    return SpokenPeriod(start, end, str(first), str(first + timedelta(6 if length == "week" else 0)))


def _counted(found: re.Match[str]) -> tuple[float, str]:
    numeral = found["n"] or "a"
    count = 0.5 if numeral == "半" else 1 if numeral in ("a", "an") else (read_number(numeral) or (0, 0))[1]
    return count, _LENGTHS.get(found["length"], found["length"])


def _relative(text: str, today: date) -> Iterator[SpokenPeriod]:
    for found in (*_ROLLING.finditer(text), *_AGO.finditer(text)):
        count, length = _counted(found)
        if not 0 < count <= (150 if length in ("year", "decade") else 999):
            continue  # 2020年前 is "before 2020"
        if found.re is _AGO:
            yield _around(*found.span(), _moved(today, -count, length), length)
        elif found["ahead"] or found["soon"] or found["future"]:
            yield SpokenPeriod(*found.span(), str(today), str(_moved(today, count, length)))
        else:
            yield SpokenPeriod(*found.span(), str(_moved(today, -count, length)), str(today))
    for found in _TO_DATE.finditer(text):
        yield SpokenPeriod(*found.span(), f"{today.year}-01-01", str(today))
    for found in _STEPPED.finditer(text):
        step, length = filter(None, found.groups())
        length = _LENGTHS.get(length, length)
        yield _around(*found.span(), _moved(today, _STEPS[step], length), length)
    for found in NEAR_DAYS.finditer(text):
        yield _span(*found.span(), str(today + timedelta(days_ahead(found))))
    for found in _NOW.finditer(text):
        yield _span(*found.span(), str(today))


def _named(text: str) -> Iterator[SpokenPeriod]:
    for found in _PART.finditer(text):
        months = 6 if found["letter"] == "h" or found["part"] == "half" or found["side"] else 3
        first = (_NTH[found["digit"] or found["nth"] or found["han"] or found["side"]] - 1) * months
        if first < 12 and (year := found["before"] or found["after"]):
            yield _months(*found.span(), int(year) * 12 + first, months)
        elif first < 12:
            yield SpokenPeriod(*found.span(), f"--{first + 1:02}", f"--{first + months:02}")
    for found in _DECADE.finditer(text):
        digits = found[1] or f"{(read_number(found[3]) or (0,))[0]:02.0f}"
        decade = int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 30 else 1900)
        yield _months(
            *found.span(), ((int(found[2]) - 1) * 100 + decade % 100 if found[2] else decade) * 12, 120
        )
    for found in _CENTURY.finditer(text):
        yield _months(*found.span(), (int(found[1]) - 1) * 1200, 1200)
    squeezed = text.replace(",  ", ", ")  # "may 5 , 2004"
    for figure in calendar.dates(squeezed):
        start, end = (_unsqueezed(text, place) for place in (figure.start, figure.end))
        if when := figure_date(figure.parts):
            yield _span(start, end, when)
    for found in _YEAR.finditer(text):
        unit = unit_at(text, found.end() + (text[found.end() : found.end() + 1] == " "))
        if not unit or unit[0].kind == "count" or unit[0].unit in ("year", "foot", "inch", "second"):
            yield _span(*found.span(), found[1])
    for found in _MONTH.finditer(text):
        if found[0] not in _WORD_MONTHS or _BEFORE_MONTH.search(
            text, max(0, found.start() - 9), found.start()
        ):
            yield _span(*found.span(), f"--{calendar.MONTHS.index(found[0][:3]) + 1:02}")


def _unsqueezed(text: str, place: int) -> int:
    for found in re.finditer(",  ", text):
        place += found.end() - 1 <= place
    return place


def _in_year(period: SpokenPeriod, year: int) -> SpokenPeriod | None:
    ends = [
        iso(year, int(end[2:4]), int(end[5:]) if end[5:] else None) for end in (period.first, period.last)
    ]
    if not (ends[0] and ends[1]):
        return None
    return period._replace(first=_span(0, 0, ends[0]).first, last=_span(0, 0, ends[1]).last)


def _with_years(found: list[SpokenPeriod], text: str) -> list[SpokenPeriod]:
    """Give a year to a period that stands beside one: "March last year", 去年3月, "March to May 2024"."""
    joined: list[SpokenPeriod] = []
    for period in found:
        left = joined[-1] if joined else None
        joined.append(period)
        if not left or left.first.startswith("-") == period.first.startswith("-"):
            continue
        yearless, dated = (left, period) if left.first.startswith("-") else (period, left)
        year = int(dated.first[:4])
        whole_year = (dated.first, dated.last) == (f"{year}-01-01", f"{year}-12-31")
        if whole_year and _YEAR_JOINT.fullmatch(text, left.end, period.start):
            if placed := _in_year(yearless, year):
                joined[-2:] = [placed._replace(start=left.start, end=period.end)]
        elif not whole_year and _RANGE.fullmatch(text, left.end, period.start):
            wraps = (
                left.first[-5 if dated is left else 2 :][:2]
                > period.first[-5 if dated is period else 2 :][:2]
            )
            if placed := _in_year(yearless, year + (wraps if dated is left else -wraps)):
                joined[-2 if yearless is left else -1] = placed
    return joined
