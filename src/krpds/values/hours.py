"""Whether a place is open, by the text of its opening hours."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from krpds.values.calendar import WEEK
from krpds.values.timetable import Rule, read_timetable
from krpds.values.timetable_words import DAY

_SEASONS = "冬冬春春春夏夏夏秋秋秋冬"  # by month. An English "summer" may be in either half of the year.


def is_open(text: str, moment: str, today: date) -> bool | None:
    """For a moment such as "Mon 17:00", "Mon" or "17:00". None where the text does not settle it.

    A weekday is the next such day, from today on. A time alone is asked of the days on which the place opens,
    and of today where those differ. Holidays are not known, so their exceptions are ignored.
    """
    rules = read_timetable(text)
    name, clock = (moment[:3].lower(), moment[3:]) if moment[:1].isalpha() else ("", moment)
    hour, _, minute = clock.strip().partition(":")
    timed = hour.isdecimal() and (hour + minute).isdecimal()
    if not rules or (name and name not in WEEK) or not (timed if clock else name):
        return None
    minutes = int(hour or 0) * 60 + int(minute or 0) if clock else None
    if name:
        return _verdict(rules, today + timedelta((WEEK.index(name) - today.weekday()) % 7), minutes)
    week = [today + timedelta(ahead) for ahead in range(7)]
    usual = _agreed(_verdict(rules, day, minutes) for day in week if _verdict(rules, day, None) is not False)
    return _verdict(rules, today, minutes) if usual is None else usual


def are_hours(sample: Sequence[str], said: bool) -> bool:
    """Whether cells are opening hours. Where the heading has not `said` so, they must name days too."""
    read = [[rule for rule in read_timetable(text) if rule.spans] for text in sample]
    timed = [rules for rules in read if rules and (said or any(rule.days for rule in rules))]
    return len(timed) >= (0.3 if said else 0.5) * len(sample) > 0


def _agreed(verdicts: Iterable[bool | None]) -> bool | None:
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else None


def _verdict(rules: Sequence[Rule], day: date, minutes: int | None) -> bool | None:
    """What holds for every part of the place, in every season that the day may be in."""
    parts = {rule.part for rule in rules if rule.state == "open"} or {""}
    verdicts = []
    for part in parts:
        own = [rule for rule in rules if rule.part == part or rule.state != "open"]
        for season in _seasons(own, day):
            chosen = [rule for rule in own if rule.season in ("", season)]
            verdict = _on(chosen, day, minutes)
            if (
                minutes is not None
                and not verdict
                and any(end > DAY + minutes for r in chosen for _, end in r.spans)
            ):
                night = _on(chosen, day - timedelta(1), minutes + DAY)
                verdict = verdict if night is False else night
            verdicts.append(verdict)
    return _agreed(verdicts)


def _seasons(rules: Sequence[Rule], day: date) -> set[str]:
    """The named seasons that a day may be in; "" for none of them."""
    named = {rule.season for rule in rules if rule.season}
    if sure := {season for season in named if _SEASONS[day.month - 1] in season}:
        return sure
    opened = {rule.season for rule in rules if rule.state == "open"}
    return named | ({""} if len(opened) < 2 or "" in opened else set())


def _covers(rule: Rule, day: date) -> bool:
    def holds(first: str, last: str) -> bool:
        when = f"--{day:%m-%d}" if first.startswith("-") else day.isoformat()
        after, before = when >= first, when[: len(last)] <= last
        return after and before if first[: len(last)] <= last else after or before

    return not rule.dates or any(holds(*dates) for dates in rule.dates)


def _within(rules: Iterable[Rule], minutes: int) -> bool:
    return any(start <= minutes < end for rule in rules for start, end in rule.spans)


def _on(rules: Sequence[Rule], day: date, minutes: int | None) -> bool | None:
    current = [rule for rule in rules if _covers(rule, day)]
    todays = [rule for rule in current if not rule.days or WEEK[day.weekday()] in rule.days]
    closed = [rule for rule in todays if rule.state == "closed"]
    if any(not rule.spans for rule in closed) or (minutes is not None and _within(closed, minutes)):
        return False
    if any(rule.state == "unsure" for rule in todays):
        return None
    if not any(rule.state == "open" for rule in current):  # out of the only season, or in a gap between two
        seasons = {rule.dates for rule in rules if rule.state == "open"}
        return False if len(seasons) == 1 and all(first[0] == "-" for first, _ in seasons.pop()) else None
    opened = [rule for rule in todays if rule.state == "open"]
    listed = {name for rule in current if rule.state == "open" and not rule.spans for name in rule.days}
    if listed and not any(rule.days for rule in opened):  # "Tue-Sun; 9-5"
        return False
    if minutes is None or not opened:
        return bool(opened)
    if not (timed := [rule for rule in opened if rule.spans]):
        return None
    best = max(map(_narrowness, timed))
    special = [rule for rule in timed if _narrowness(rule) == best]
    if _within(special, minutes) or not _within(timed, minutes):
        return _within(special, minutes)
    # Thursday's own hours replace the week's, unless they may be meant as well as them.
    general = [span for rule in timed for span in rule.spans if span[0] <= minutes < span[1]]
    overlap = any(
        start < high and low < end for rule in special for start, end in rule.spans for low, high in general
    )
    return False if overlap else None


def _narrowness(rule: Rule) -> tuple[bool, int]:
    return bool(rule.dates or rule.season), -(len(rule.days) or 7)
