"""Cut the text of opening hours into days, seasons, stretches of time and the words between them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from krpds.text.ranges import disjoint
from krpds.text.widths import plain
from krpds.values import calendar
from krpds.values.date_cells import figure_date
from krpds.values.figure import Figure

DAY = 1440

_SHORT_DAYS = {
    "mo": "mon",
    "tu": "tues",
    "we": "wednes",
    "th": "thurs",
    "fr": "fri",
    "sa": "satur",
    "su": "sun",
}
_SHORT_DAY = re.compile(
    r"(?<![a-z\d])(mon?|tu(?:es?)?|wed?s?|th(?:u|urs?)?|fri?|sat?|sun?)\b\.?(?<!we(?= [a-z]))"
)
_MORE_DAYS = re.compile(r"(周|星期|礼拜)([一二三四五六日天](?:[、,和及/]?[一二三四五六日](?![点月场间]))+)")
_MONTH = re.compile(rf"{calendar.MONTH}(?!\.? (?:the )?\d\d?(?:st|nd|rd|th|\b(?![:.]\d| ?[ap]\.?m| ?- ?\d)))")
_DAYS_OF_MONTH = re.compile(rf"(?<![\d:.])(1[3-9]|[23]\d) ?(-|and|&) ?([23]\d) ({calendar.MONTH})")
_CLOCK_RANGE = re.compile(r"\d ?(?:[ap]m)? ?(?:[-~至到]|to) ?\d")
_ALL_DAY = re.compile(r"\ball day\b|全天(?!闭|休|关)")
_DAY_OF_MONTH = re.compile(r"(?<![:\d.-])\d\d?(?:st|nd|rd|th)? (?:of )?$")
_HOUR = r"(?:2[0-4]|[01]?\d)"
_HOLIDAY = (
    r"(?:国家)?(?:法定)?(?:节假日|假日|节日)|(?:春|国庆|劳动|清明|端午|中秋)节"
    r"|国庆|除夕|元旦|五一|黄金周|大年\w\w|(?:正月)?初[一二三四五六七八]"
    r"|\b(?:(?:bank|public|national|federal|major) )?holidays?\b|\bph\b"
    r"|\bchristmas(?: day| eve)?|\bboxing day"
    r"|\bnew year'?s?(?: day| eve)?|\bthanksgiving|\bgood friday|\beaster(?: sunday| monday)?"
)
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"https?://[!-~]+|[\"“”]", " "),
        (r"(?<=\d) ?: ?(?=\d\d)", ":"),
        (r"\b([ap])\.m\.?", r"\1m"),
        (r"\b12 ?(noon|midnight)", r"\1"),
        (r"-{3,}", "-"),
        (rf"\(?(?<![及和、与])(?:{_HOLIDAY})除外\)?|\((?:except|excluding) (?:on )?(?:{_HOLIDAY})\)", ""),
        (rf"除(?:{_HOLIDAY})以?外", ""),
        (r"除(?![夕外]).{1,30}?外[,，]?(?=[^,，;。\d]{1,9}[闭休关])", "有时"),
        (r"除(?![夕外])了?(.{1,20}?)以?外", r"\1休息,"),
        (r"\b(?:7|seven) days(?: a week)?", "daily"),
        (r"([春夏秋冬])[、,，](?=[春夏秋冬])", r"\1季、"),
        (r"\bm-f\b", "mon-fri"),
        (r"平日|平时|周中", "工作日"),
        (r"\b24/7\b|\balways open\b", "daily 0:00-24:00"),
        (r"\b24 ?(?:hours?|hrs?|h)\b(?: a day)?|24小时|\baround the clock\b", " 0:00-24:00 "),
        (rf"(?<![\d:.-])({_HOUR})[.h]([0-5]\d)(?![\d.])|(?<=-)({_HOUR})[.h]([0-5]\d)(?![\d.])", r"\1\3:\2\4"),
        (r"(?<![\d-])([01]\d|2[0-3])([0134][05]) ?- ?([01]\d|2[0-4])([0134][05])(?![\d年-])", r"\1:\2-\3:\4"),
        (
            rf"(?<![\d:/.年月-])({_HOUR})h?(?= ?(?:-|to |till |until )\s*"
            rf"(?:{_HOUR}(?![\d月日/小个]| hours?)|noon|midnight))",
            r"\1:00",
        ),
        (rf"((?::\d\d|[ap]m|noon) ?(?:-|to |till |until ) ?{_HOUR})h?(?![\d:点时月]| ?[ap]m)", r"\1:00"),
        (r"\bopens?(?: at)? (\S+?),? (?:and )?closes(?: at)? ", r"\1-"),
        (r"(?<=\d)开[门馆园放始][，, ]?(\d\d?:\d\d)(?:关门|闭[馆园]|关闭)", r"-\1"),
    )
)
_TO = re.compile(rf"\s*{calendar.TO}\s*(?P<next>次[日年]|翌[日年]|第二[天年]|来年)?\s*")
_WORDS = re.compile(
    rf"(?P<holiday>{_HOLIDAY})"
    r"|(?P<season>[春夏秋冬]{1,2}(?:[两二]?季|天|令时)|[旺淡平]季|[寒暑]{1,2}[假期]"
    r"|其[他它余](?:时[间段]|月份|季节)"
    r"|\b(?:spring|summer|autumn|fall|winter|(?:high|low|peak|off)[ -]season"
    r"|term[ -]time|rest of (?:the )?year)\b)"
    r"|(?P<except>\b(?:except|excluding|apart from|but not|not on)\b|除外|除了?)"
    r"|(?P<closed>\b(?:closed|shut|off|not open)\b|非营业时段|不(?:对外)?(?:开放|营业|开门|开馆)"
    r"|[闭休][馆园店市]|关闭|关门|店休|公休|午休|休息|休\b)"
)
_MARK = re.compile(r"(?P<stop>[;。\n|]|\.(?!\d))|(?P<comma>[,，)])|(?P<bracket>\()")


class Word(NamedTuple):
    sort: str  # days, dates, season, holiday, span, time, closed, except; stop, comma, bracket; or other
    text: str = ""
    days: tuple[str, ...] = ()
    dates: tuple[str, str] = ("", "")  # ISO, as in --04 to --10-31
    span: tuple[int, int] = (0, 0)  # minutes after midnight; the end may lie in the next day


def words_of(hours: str) -> list[Word]:
    text = _spelt_out(plain(hours))
    taken = bytearray(len(text))
    found: list[tuple[int, int, Word]] = []

    def keep(start: int, end: int, word: Word) -> None:
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            found.append((start, end, word))

    for match in _WORDS.finditer(text):
        keep(*match.span(), Word(match.lastgroup or "", match[0]))
    for placed in (*_dates(text), *_times(text)):
        keep(*placed)
    for figure in calendar.weekdays(text):
        keep(figure.start, figure.end, Word("days", days=figure.parts))
    for match in _MARK.finditer(text):
        keep(*match.span(), Word(match.lastgroup or ""))
    for gap in re.finditer(b"\0+", taken):
        found.append((*gap.span(), Word("other", text[slice(*gap.span())])))
    return [word for _, _, word in sorted(found)]


def _spelt_out(text: str) -> str:
    """With the short forms of timetables in the forms that `calendar` reads."""

    def month(found: re.Match[str]) -> str:
        dated = _DAY_OF_MONTH.search(found.string, max(0, found.start() - 9), found.start())
        verb = found[0] == "may" and re.match(" (?!to|thr|until|and)[a-z]", found.string[found.end() :])
        return found[0] if dated or verb else f"{calendar.MONTHS.index(found[0][:3]) + 1}月,,"

    def all_day(found: re.Match[str]) -> str:
        """ "Mon-Fri 9-5, Sat all day" does not mean 24 hours."""
        before = re.split("[,，;。(]", found.string[max(0, found.start() - 30) : found.start()])[-1]
        if before.endswith("closed "):
            return ""
        on_days = _SHORT_DAY.search(before) or any(calendar.weekdays(before))
        return " throughout " if on_days and _CLOCK_RANGE.search(found.string) else " 0:00-24:00 "

    text = _ALL_DAY.sub(all_day, text)
    text = _MONTH.sub(month, _DAYS_OF_MONTH.sub(r"\1 \4 \2 \3 \4", text))
    text = re.sub(r",,(?=\s*\d)", " :", text).replace(",,", "")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _MORE_DAYS.sub(
        lambda days: "、".join("周" + day for day in re.findall("[一二三四五六日天]", days[2])), text
    )
    return _SHORT_DAY.sub(lambda day: _SHORT_DAYS[day[0][:2]] + "day", text)


def _pairs(text: str, figures: Iterator[Figure]) -> Iterator[tuple[Figure, Figure | None]]:
    """Figures in order, each with the one that ends its range."""
    apart = disjoint(figures, len(text))[::-1]
    while apart:
        first = apart.pop()
        yield first, apart.pop() if apart and _TO.fullmatch(text, first.end, apart[-1].start) else None


def _dates(text: str) -> Iterator[tuple[int, int, Word]]:
    for first, last in _pairs(text, calendar.dates(text)):
        low, high = figure_date(first.parts), figure_date((last or first).parts)
        if low and high and low.startswith("-") == high.startswith("-"):
            yield first.start, (last or first).end, Word("dates", dates=(low, high))


def _times(text: str) -> Iterator[tuple[int, int, Word]]:
    full_clock = bool(re.search(r"(?<![\d:])(?:1[3-9]|2\d|0\d):\d\d", text.replace("0:00-24:00", "")))
    previous = (0, 0)  # where the last span's text ends, and when the span does
    for first, last in _pairs(text, calendar.times(text)):
        if not last:
            yield first.start, first.end, Word("time")
            continue
        follows = re.fullmatch(r"[ ,&/、]*(?:and |dinner:? |evenings?:? )?", text[previous[0] : first.start])
        if span := _span(text, first, last, full_clock, previous[1] if follows else 0):
            previous = last.end, span[1]
            yield first.start, last.end, Word("span", span=span)
        else:
            yield first.start, last.end, Word("time")


def _span(text: str, first: Figure, last: Figure, full_clock: bool, previous: int) -> tuple[int, int] | None:
    """9-5 ends at 17:00, 1-5pm starts at 13:00, and 18:00-2:00 ends on the next day. 6-10 cannot be told."""
    low, high = int(first.low), int(last.low)
    if max(low, high) > DAY + 360:
        return None
    next_day = "日" in text[first.end : last.start] or "天" in text[first.end : last.start]
    low_open, high_open = (
        not (full_clock or end.unit or end.spelt) and end.low < 780 for end in (first, last)
    )
    if low_open and 0 < low < 720:
        if last.unit:
            low += 720 * (low + 720 < (high or DAY))
        elif low < 300 or low < previous <= low + 720:
            low += 720
        elif low < 420 and low < high <= 720:
            return None
    unpadded = not (last.unit or last.spelt or next_day or text[last.start] == "0")
    if full_clock and unpadded and high <= low <= 720:  # 9-5 beside 10:00-14:00; but 10-2 may end at night
        return (low, high + 720) if high >= 240 else None
    if (high_open or (first.unit and not last.unit)) and high <= low < high + 720 and not next_day:
        high += 720
    return low, high + DAY * (high <= low or (next_day and high < DAY))
