"""Read dates, days of the week and times of day from lower-case text."""

import re
from collections.abc import Iterator
from typing import Literal

from krpds.values.figure import Figure
from krpds.values.numerals import read_number

TO = r" ?(?:[-~]{1,2}|到|至|\b(?:to|until|till|through|thru)\b) ?"

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
FULL_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
MONTH = rf"(?<![a-z])(?:{FULL_MONTH}|sept|{'|'.join(MONTHS)})(?![a-z])"
_MONTH = f"(?P<m>{MONTH})"
_DAY = r"(?<![\d:.])(?P<d>[0-3]?\d)(?:st|nd|rd|th)?(?![\da-z]|:\d)"
_SMALL = r"(?:\d{1,2}|[一二三]?十[一二三四五六七八九]?|[零一二两三四五六七八九])"
_YEAR = r"(?<!\d)(?P<y>[12]\d{3}|[一二][零〇一二三四五六七八九]{3})"
_COMMA = "(?: ?,)? "
_DATES = tuple(
    map(
        re.compile,
        (
            rf"{_YEAR}(?P<s>[-/.])(?P<m>[01]?\d)(?P=s)(?P<d>[0-3]?\d)(?!\d)",
            r"(?<![\d.-])(?P<d>[0-3]?\d)(?P<s>[-/.])(?P<m>[0-3]?\d)(?P=s)(?P<y>[12]\d{3})(?!\d)",
            rf"(?:(?<!\d)(?P<y>\d{{4}}|\d\d|[零〇一二三四五六七八九]{{2,4}}) ?年的? ?)?"
            rf"(?<!\d)(?P<m>{_SMALL}) ?月份?"
            rf"(?: ?(?P<d>{_SMALL})(?: ?[日号]|(?<=\d)(?![\d:点元])))?",
            rf"(?<![\d:])(?P<m>1?\d)(?={TO}1?\d月)",
            rf"{_DAY} (?:of )?{_MONTH}(?:{_COMMA}{_YEAR}(?!\d))?",
            rf"{_MONTH}\.? (?:the )?{_DAY}(?:{_COMMA}{_YEAR}(?!\d))?",
            rf"{_MONTH}{_COMMA}(?:of )?{_YEAR}(?!\d)",
            rf"{_YEAR} ?年(?!代|前|历史|的历史)",
            rf"(?:(?<=\bin )|(?<=\bto )|(?<=\bfrom )|(?<=\buntil ))(?P<m>{FULL_MONTH})\b",
        ),
    )
)

WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_LONG_DAY = r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)days?\b"
_ANY_DAY = rf"(?:{_LONG_DAY}|\b(?:{'|'.join(WEEK)}|tues|thurs?)\b)"
_HAN_DAY = "(?:周|星期|礼拜)[一二三四五六日天]"
_DAYS = re.compile(
    rf"(?P<first>{_ANY_DAY}|{_HAN_DAY}){TO}(?P<last>{_ANY_DAY}|{_HAN_DAY}|[一二三四五六日])"
    rf"|(?P<only>{_LONG_DAY}|{_HAN_DAY})"
    r"|(?P<all>\bevery ?day\b|\bdaily\b|\b(?:seven|7) days a week|每天|每日|天天)"
    r"|(?P<end>\bweekends?\b|周末|双休日)|\bweekdays?\b|工作日"
)

_PERIOD = "(?P<period>凌晨|清晨|早晨|早上|上午|中午|下午|傍晚|晚上|晚间|夜里|夜间|早|晚)? ?"
_HOUR = r"(?<![\d.a-z])(?P<h>1?\d|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_HALF = r"(?P<half>[ap]\.m\.(?= [a-z])|[ap]\.m|[ap]m(?![a-z])|in the (?:morning|afternoon|evening)|at night)"
_TIMES = tuple(
    map(
        re.compile,
        (
            rf"{_PERIOD}(?<!\d)(?P<h>[0-2]?\d): ?(?P<min>[0-5]\d)(?::00)?(?!\d)(?: ?{_HALF})?",
            rf"(?:(?P<thirty>half past )|quarter (?P<side>past|to) ){_HOUR}(?: ?{_HALF})?",
            rf"{_HOUR} o'clock(?: {_HALF})?",
            rf"{_HOUR}(?:\.(?P<min>[0-5]\d)| (?P<thirty>thirty))? ?{_HALF}",
            rf"{_PERIOD}(?<![\d.])(?P<h>{_SMALL}) ?(?:点(?![一二三四五六七八九](?![十刻]))钟?|"
            r"(?<=\d)时(?![间代期]))"
            rf"(?:(?P<thirty>半)|(?P<quarter>[一三])刻|整|零?(?P<min>\d\d|[一二三四五]?十[一二三四五六七八九]?)分?)?",
            r"\b(?P<named>noon|midday|midnight)\b",
            rf"(?:(?<=opens at )|(?<=closes at )|(?<=open at )|(?<=close at )|(?<=shuts at )|(?<=starts at )"
            rf"|(?<=ends at )){_HOUR}(?![\da-z]|\.\d)",
        ),
    )
)
_ALL_DAY = re.compile(
    r"全天(?=开放|营业|\W|$)|24小时(?=开放|营业)|(?<=open )(?:24 hours|24/7|all day)|around the clock"
)
_AFTERNOON = re.compile("^p|afternoon|evening|night|下午|晚|夜")
_CLOCK_CONTEXT = re.compile(rf"{TO}|开|关|闭")


def _whole(numeral: str | None) -> str:
    if not numeral:
        return ""
    if numeral[:3] in MONTHS:
        return str(MONTHS.index(numeral[:3]) + 1)
    number = read_number(numeral)
    return str(int(number[0])) if number else ""


def dates(text: str) -> Iterator[Figure]:
    for pattern in _DATES:
        for found in pattern.finditer(text):
            year, month, day = (_whole(found.groupdict().get(name)) for name in "ymd")
            if month and day and int(month) > 12:
                month, day = day, month
            if year or month:
                spelt = not (year or day) and not found[0][0].isdigit()
                yield Figure("date", *found.span(), parts=(year and year.zfill(2), month, day), spelt=spelt)


def _weekday(name: str) -> int:
    return WEEK.index(name[:3]) if name.isascii() else min("一二三四五六日天".index(name[-1]), 6)


def weekdays(text: str) -> Iterator[Figure]:
    for found in _DAYS.finditer(text):
        if found["first"] or found["only"]:
            first, last = (_weekday(found[name] or found["only"]) for name in ("first", "last"))
        else:
            first, last = (0, 6) if found["all"] else (5, 6) if found["end"] else (0, 4)
        days = tuple(WEEK[(first + step) % 7] for step in range((last - first) % 7 + 1))
        yield Figure("days", *found.span(), parts=days, spelt=not found["first"])


def times(text: str) -> Iterator[Figure]:
    for found in _ALL_DAY.finditer(text):
        yield Figure("time", *found.span(), 0, 1440)
    for pattern in _TIMES:
        for found in pattern.finditer(text):
            start = found.end() - len(found[0].lstrip())
            if named := found.groupdict().get("named"):
                minutes = 0 if named == "midnight" else 720
                yield Figure("time", start, found.end(), minutes, minutes, spelt=True)
            elif figure := _clock(found, start):
                yield figure


def _clock(found: re.Match[str], start: int) -> Figure | None:
    fields = {name: value for name, value in found.groupdict().items() if value}
    period = fields.get("period") or fields.get("half")
    if found[0].strip() in ("一点", "早一点", "晚一点", "两点") and not _CLOCK_CONTEXT.match(
        found.string, found.end()
    ):
        return None  # "a little", "two points"
    hour, minute = int(_whole(fields["h"]) or 0), int(_whole(fields.get("min")) or 0)
    minute += 30 * ("thirty" in fields) + 15 * int(_whole(fields.get("quarter")) or 0)
    if period and hour <= 12:
        late = _AFTERNOON.search(period) is not None or period == "中午"
        if hour == 12 and period[0] in "晚夜":
            late = False
        elif period == "中午" and hour > 9:
            late = hour == 12
        hour = hour % 12 + 12 * late
    minutes = hour * 60 + minute
    if "side" in fields:
        minutes = (minutes + (15 if fields["side"] == "past" else -15)) % 1440
    half_day = not period and hour <= 12 and ":" not in found[0]
    return Figure("time", start, found.end(), minutes, minutes, unit=period or "", half_day=half_day)


def calendar_unit(text: str) -> Literal["year", "month"] | None:
    """The one that a text names, as "per month", "annual" and 每年 do."""
    if re.search(r"(?i)\bmonth|月", text):
        return "month"
    return "year" if re.search(r"(?i)\byear|\bannu|年", text) else None
