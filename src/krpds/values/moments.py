"""The days of the week and times of day in a question: "Monday at 5", "tonight", 周一下午五点."""

import re
from bisect import bisect_left
from datetime import datetime, timedelta
from typing import NamedTuple

from krpds.text.ranges import disjoint
from krpds.text.widths import plain
from krpds.values import calendar
from krpds.values.periods import NEAR_DAYS, NOW, days_ahead

_TONIGHT = re.compile(r"\btonight\b|\bthis(?= (?:morning|afternoon|evening)\b)|[今明][晚早]")
_BARE_HOUR = re.compile(
    r"\b(?:at|by|after|before|until|till|past|around) ([012]?\d)(?![\da-z%]|[.:,]\d)"
    r"(?! (?!(?:on|in|at|this|next|to\w*|and|or|\w+days?|please)\b)[a-z])"
)
_SHORT = rf"(?:{'|'.join(calendar.WEEK)}|tues|thurs)\b"
_SHORT_DAY = re.compile(rf"(?<=\bon ){_SHORT}|\b{_SHORT}(?= (?:at )?\d| (?:morning|afternoon|evening|night))")
_PARTS = {  # each with the hour that stands for it
    10: r"\bmornings?\b|上午|早上|[今明]早",
    13: r"\blunch ?time\b|中午",
    15: r"\bafternoons?\b|下午",
    19: r"\bevenings?\b|傍晚",
    20: r"\b(?:to)?nights?\b|晚上|[今明]晚|夜里",
}
_ANY_PART = "|".join(f"(?P<h{hour}>{words})" for hour, words in _PARTS.items())
_PART = re.compile(rf"(?<!good )(?<!per )(?<!\ba )(?<!\d )(?:{_ANY_PART})(?!好|几点)")
_JOINS_DAY = 14  # characters that may lie between a day and its time


class SpokenMoment(NamedTuple):
    start: int
    end: int
    moment: str  # "Mon 17:00", "Mon" or "17:00"


def moments(message: str, now: datetime) -> list[SpokenMoment]:
    """Days and times, joined where they stand together. "Weekend" gives a moment a day."""
    text = plain(message)
    days = [(found.start, found.end, found.parts) for found in calendar.weekdays(text)]
    days += [(*found.span(), (found[0][:3],)) for found in _SHORT_DAY.finditer(text)]
    for found in (*NEAR_DAYS.finditer(text), *_TONIGHT.finditer(text)):
        offset = days_ahead(found) if found.lastgroup else int(found[0][0] == "明")
        days.append((*found.span(), (calendar.WEEK[(now + timedelta(offset)).weekday()],)))
    times = _times(text)
    present = f"{calendar.WEEK[now.weekday()].title()} {now:%H:%M}"
    spoken = [SpokenMoment(*found.span(), present) for found in NOW.finditer(text)]
    joined = set()
    for start, end, names in sorted(days):
        place = bisect_left(times, (start,))
        gaps = [(max(t.start - end, start - t.end), t) for t in times[max(0, place - 1) : place + 1]]
        clock = ""
        if gaps and min(gaps)[0] <= _JOINS_DAY:
            time = min(gaps)[1]
            joined.add(time)
            start, end, clock = min(start, time.start), max(end, time.end), time.moment
        spoken += [SpokenMoment(start, end, f"{name.title()} {clock}".strip()) for name in names]
    return sorted([*spoken, *(time for time in times if time not in joined)], key=lambda moment: moment.start)


def _times(text: str) -> list[SpokenMoment]:
    """With nothing to say otherwise, 1 to 7 o'clock is in the afternoon."""
    clocks = [
        (time.start, time.end, int(time.low), time.half_day or not (time.unit or text[time.start] == "0"))
        for time in calendar.times(text)
        if not time.is_range
    ]
    clocks += [(*found.span(1), int(found[1]) * 60, True) for found in _BARE_HOUR.finditer(text)]
    parts = [(*found.span(), int((found.lastgroup or "")[1:]) * 60, False) for found in _PART.finditer(text)]
    late_until = 480 if not parts else 720 if parts[0][2] > 780 else 0
    times = []
    for start, end, minutes, unsure in [clock for clock in clocks if clock[2] <= 1440] or parts:
        minutes += 720 * (unsure and 60 <= minutes < late_until)
        times.append(SpokenMoment(start, end, f"{minutes // 60 % 24:02}:{minutes % 60:02}"))
    return disjoint(times, len(text))
