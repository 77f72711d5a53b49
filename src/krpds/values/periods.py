"""The stretches of the calendar that a question names: "March 2024", "Q1", "the last 30 days", 去年."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from krpds.text.ranges import disjoint
from krpds.text.widths import plain
from krpds.values import calendar
from krpds.values.date_cells import NUMERIC, figure_date, full_year, iso, numeric_dates
from krpds.values.figure import Figure
from krpds.values.measures import unit_at
from krpds.values.numerals import HAN_NUMERAL, ORDINALS, WORD_NUMERAL, read_number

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
_NTH = ORDINALS | {"一": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2}
_DECADES = "twenties thirties forties fifties sixties seventies eighties nineties".split()

_STEPPED = re.compile(
    r"\b(last|previous|this|current|next|coming) (week|month|quarter|year)\b(?! of\b)"
    r"|(上上|[上这本下])一?个?(周|星期|礼拜|月|季度)(?![一二三四五六日天末])|([前去今本明后])(年)"
)
_STEPPED_NAME = re.compile(
    rf"\b(last|this|next) (?:({calendar.FULL_MONTH})\b(?!,? \d)"
    r"|(weekend|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b(?! of| in))"
    r"|(上上|[上这本下])个?((?:周|星期|礼拜)[一二三四五六日天]|周末)"
)
_COUNT = rf"(?P<n>\d{{1,4}}|{WORD_NUMERAL}|{HAN_NUMERAL}|半|an?)"
_LENGTH = r"(?P<length>day|week|month|quarter|year|decade|天|日|周|星期|月|季度|年)s?(?![a-z])"
_ROLLING = re.compile(
    rf"(?:\b(?:the )?(?:last|past|previous|(?P<ahead>next|coming)) "
    r"(?=\d|[a-z]+(?:-[a-z]+)? (?:day|week|month|year)s)"
    rf"|\b(?:the )?past |(?<=in )the (?:last|(?P<soon>next)) |最?近|过去的?"
    rf"|(?P<future>未来|接下来|今后)的?) ?(?:{_COUNT} ?个?)?{_LENGTH}"
)
_AGO = re.compile(rf"(?<![a-z\d]){_COUNT} ?个?{_LENGTH}(?: ago\b|[以之]?前)")
_TO_DATE = re.compile(r"\b(?:year to date|ytd)\b|今年以来")
NOW = re.compile(r"\b(?:(?:right )?now|at the moment|currently|at present)\b|现在|目前|当前|此刻|这会儿?")
_PRESENT = re.compile(rf"{NOW.pattern}|\bcurrent\b|现任")
_LAST_DAY = re.compile(r"\b(?:the )?(?:last|past) 24 ?h(?:ou)?rs\b|(?:最?近|过去)24小时")
_PART = re.compile(
    r"(?:(?<![\d.])(?P<before>[12]\d{3})[ 年-]{0,2})?(?:(?<![a-z])(?P<letter>[qh])(?P<digit>[1-4])(?!\d)"
    r"|\b(?:the )?(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th|last(?= \w+ of)|final) "
    r"(?P<part>quarter|half(?= of))"
    r"|第?(?P<han>[一二三四1-4])季度|(?P<side>[上下])半年)(?:,? (?:of |in )?(?P<after>[12]\d{3})(?!\d))?"
)
_DECADE = re.compile(
    r"(?<![\da-z])(?<!their )(?<!his )(?<!her )(?:the )?(?:'?(?P<digits>[12]\d\d0|\d0)'?s"
    rf"|(?P<word>{'|'.join(_DECADES)}))\b|(?<!\d)(?P<born>[05-9]0)后"
    r"|(?:(?P<century>\d\d)世纪|上个?世纪)?(?P<han>[12]\d\d0|\d0|[二三四五六七八九]十)年代"
)
_CENTURY = re.compile(
    rf"(?<![\da-z-])(?:the )?(?:([12]\d)(?:st|nd|rd|th)?|({'|'.join(ORDINALS)})"
    r"|(二?十[一二三四五六七八九]?))(?:[ -]century|世纪)"
)
_SHORT_YEAR = re.compile(
    r"(?:(?<= )|^)'(\d\d)(?![\w'])|(?<=\D[12]\d{3}[-/])(\d\d)(?![\d/-])|(?<=^[12]\d{3}[-/])(\d\d)(?![\d/-])"
)
_DAY_AFTER = re.compile(
    rf"(?:{calendar.TO}| and (?=\d\d?(?:\w\w)?(?:\W|$)(?![a-z])))"
    rf"([0-3]?\d)(?:st|nd|rd|th|[日号])?(?![\da-z:月点])(?:,? ([12]\d{{3}}))?"
)
_DAY_BEFORE = re.compile(rf"(?<![\d:.])([0-3]?\d)(?:st|nd|rd|th)?(?:{calendar.TO}| and )$")
_NUMERIC = re.compile(rf"(?<![\d./-]){NUMERIC}", re.ASCII)
_YEAR_MONTH = re.compile(
    r"(?<![\d./-])(?:([12]\d{3})[-/](0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])/([12]\d{3}))(?![\d/-])"
)
_YEAR = re.compile(r"(?<![\da-z$£€¥#.])(?<!\d,)(?<![a-z]-)(?:fy ?)?(1\d{3}|2[01]\d\d)(?![\da-z%]|[.,]\d)")
_MONTH = re.compile(calendar.MONTH)
_WORD_MONTHS = ("may", "march", "mar", "jan")  # which are other words too
_BEFORE_MONTH = re.compile(r"\b(?:in|of|for|during|since|before|after|by|and|or|between|about|from|to) $|-$")
_TO_MONTH = re.compile(f"{calendar.TO}{calendar.MONTH}")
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
    text = plain(message)
    numeric = list(_numeric(text, date_order))
    found = (*numeric, *_relative(text, today), *_stepped_names(text, today), *_named(text))
    kept = disjoint(found, len(text))
    spans = {period[:2] for period in kept}
    twins = [period for period in numeric if period[:2] in spans]
    return _with_years(sorted({*kept, *twins}), text)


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
    for found in _PRESENT.finditer(text):
        yield _span(*found.span(), str(today))
    for found in _LAST_DAY.finditer(text):
        yield SpokenPeriod(*found.span(), str(today - timedelta(1)), str(today))


def _stepped_names(text: str, today: date) -> Iterator[SpokenPeriod]:
    """ "Last Friday" is the latest one that is over, and 上周五 is last week's."""
    for found in _STEPPED_NAME.finditer(text):
        step = _STEPS[found[1] or found[4]]
        if found[2]:
            month = calendar.MONTHS.index(found[2][:3]) + 1
            year = today.year + (step if (month - today.month) * step <= 0 else 0)
            yield _months(*found.span(), year * 12 + month - 1, 1)
            continue
        days = [calendar.WEEK.index(day) for day in next(calendar.weekdays(found[3] or found[5])).parts]
        if found[1] and len(days) == 1 and (days[0] - today.weekday()) * step > 0:
            step = 0
        monday = today + timedelta(7 * step - today.weekday())
        yield SpokenPeriod(*found.span(), *(str(monday + timedelta(day)) for day in (days[0], days[-1])))


def _named(text: str) -> Iterator[SpokenPeriod]:
    for found in _PART.finditer(text):
        months = 6 if found["letter"] == "h" or found["part"] == "half" or found["side"] else 3
        nth = found["digit"] or found["nth"] or found["han"] or found["side"]
        first = 12 - months if nth in ("last", "final") else ((_NTH.get(nth) or int(nth[0])) - 1) * months
        if first < 12 and (year := found["before"] or found["after"]):
            yield _months(*found.span(), int(year) * 12 + first, months)
        elif first < 12:
            yield SpokenPeriod(*found.span(), f"--{first + 1:02}", f"--{first + months:02}")
    for found in _DECADE.finditer(text):
        spoken = found["digits"] or found["born"] or found["han"]
        decade = int((read_number(spoken) or (0,))[0]) if spoken else 20 + 10 * _DECADES.index(found["word"])
        if found["century"]:
            decade = (int(found["century"]) - 1) * 100 + decade % 100
        elif decade < 100:
            decade += 2000 if decade < 30 and not found["word"] else 1900
        yield _months(*found.span(), decade * 12, 120)
    for found in _CENTURY.finditer(text):
        century = ORDINALS.get(found[2]) or int((read_number(found[1] or found[3]) or (0,))[0])
        if century > 1:
            yield _months(*found.span(), (century - 1) * 1200, 1200)
    for figure in calendar.dates(text):
        yield from _days(text, figure)
    for found in _SHORT_YEAR.finditer(text):
        year = (
            full_year(found[1]) if found[1] else int(text[found.start() - 5 : found.start() - 3] + found[0])
        )
        if found[1] or year > int(text[found.start() - 5 : found.start() - 1]):
            yield _span(*found.span(), str(year))
    for found in _YEAR.finditer(text):
        unit = unit_at(text, found.end() + (text[found.end() : found.end() + 1] == " "))
        if not unit or unit[0].kind == "count" or unit[0].unit in ("year", "foot", "inch", "second"):
            yield _span(*found.span(), found[1])
    for found in _MONTH.finditer(text):
        led = _BEFORE_MONTH.search(text, max(0, found.start() - 9), found.start())
        if found[0] not in _WORD_MONTHS or led or _TO_MONTH.match(text, found.end()):
            yield _span(*found.span(), f"--{calendar.MONTHS.index(found[0][:3]) + 1:02}")


def _days(text: str, figure: Figure) -> Iterator[SpokenPeriod]:
    """A date, and a bare day that shares its month: "March 1-15", "1 to 15 March 2024"."""
    year, month, day = figure.parts
    after = _DAY_AFTER.match(text, figure.end) if day else None
    if after and _MONTH.match(text, after.end() + 1):
        after = None
    year = year or (after and after[2]) or ""
    before = _DAY_BEFORE.search(text, max(0, figure.start - 16), figure.start) if day else None
    if when := figure_date((year, month, day)):
        yield _span(figure.start, figure.end, when)
    if after and int(after[1]) > int(day) and (when := figure_date((year, month, after[1]))):
        yield _span(after.start(1), after.end(), when)
    if not before or _MONTH.search(text, max(0, before.start() - 10), before.start()):
        return
    if text[figure.start].isdigit() and (when := figure_date((year, month, before[1]))):
        yield _span(*before.span(1), when)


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
