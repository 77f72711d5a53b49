"""When a value in a draft says what a stored one says, and when it is at least of the same sort."""

import math
import operator
import re
from collections.abc import Sequence
from datetime import date

from rapidfuzz.fuzz import partial_ratio

from krpds.linking.text import FoldedText
from krpds.text.keys import has_han, key
from krpds.text.tokens import units
from krpds.values.calendar import WEEK
from krpds.values.figure import Figure
from krpds.values.hours import is_open
from krpds.values.measures import MEASURES, Measure, rescale
from krpds.verification.sense import CLOSED, Sense

AMOUNTS = frozenset(measure.kind for measure in MEASURES.values()) | {"ordinal", "number"}
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ABOUT = 0.1
_PLAIN = Sense()


def has_words(text: str, part: str) -> bool:
    """Whether a text holds another, whatever the case and spacing, and not within a longer word or number."""
    folded, form = FoldedText(text), key(part)
    place = folded.key.find(form) if form else -1
    while place >= 0 and not (folded.boundary[place] and folded.boundary[place + len(form)]):
        place = folded.key.find(form, place + 1)
    return place >= 0 or (not form and part in text)


def same_words(said: str, stored: str) -> bool:
    """Whether the words are the stored ones, some of them, or those and more."""
    ours, theirs = units(said), units(stored)
    return has_words(stored, said) or (bool(ours and theirs) and (ours <= theirs or theirs <= ours))


def may_be_reworded(said: str, stored: str) -> bool:
    """As a translation, initials or "science fiction" for "Sci-Fi" may be."""
    ours, theirs = (re.findall("[a-z]+", text.lower()) for text in (said, stored))
    shortened = len(ours) == len(theirs) > 0 and all(map(_begins, ours, theirs))
    initials = key(said) == "".join(w[0] for w in theirs) or key(stored) == "".join(w[0] for w in ours)
    misspelt = len(said) > 7 and partial_ratio(key(said), key(stored)) >= 90
    return shortened or initials or misspelt or has_han(said) != has_han(stored)


def _begins(one: str, other: str) -> bool:
    return one.startswith(other[:5]) or other.startswith(one[:5])


def fit(said: Figure, stored: Figure) -> int:
    """2 if the two are of one form, 1 if `said` might still stand for `stored`, and else 0."""
    if "date" in (said.kind, stored.kind) or (stored.is_year and said.kind == "number"):
        return 2 * (_as_date(said) is not None and _as_date(stored) is not None)
    if said.kind == stored.kind:
        return 1 if said.kind in ("number", "count") else 2
    kinds = {said.kind, stored.kind}
    if kinds & {"number", "count"} and kinds <= AMOUNTS:
        return int(not stored.is_year and ("number" in kinds or "ordinal" in kinds))
    short = said.kind == "number" and said.high <= 24
    return int(
        (kinds in ({"number", "phone"}, {"number", "code"}) and said.low + stored.low >= 1e4)
        or (stored.kind == "time" and short)
    )


def agrees(said: Figure, stored: Figure, sense: Sense = _PLAIN) -> bool:
    if "date" in (said.kind, stored.kind):
        return _same_date(said, stored, sense)
    if said.kind == stored.kind == "phone":
        return said.parts[0] in stored.parts or (
            stored.parts[0] in said.parts and (said.unit == "+" or not stored.parts[1:])
        )
    if "phone" in (said.kind, stored.kind):
        phone, amount = (said, stored) if said.kind == "phone" else (stored, said)
        return not amount.parts and f"{amount.low:.0f}" in phone.parts
    if said.kind == stored.kind == "address":  # the town or district may be left out
        towns = set(said.parts[1:]), set(stored.parts[1:])
        return said.parts[0] == stored.parts[0] and (towns[0] <= towns[1] or towns[1] <= towns[0])
    if said.kind == stored.kind == "days":
        return set(said.parts) <= set(stored.parts)
    if said.parts or stored.parts:
        return said.kind == stored.kind and said.parts == stored.parts
    if stored.kind == "time":
        return _same_time(said, stored, sense)
    if said.kind == "time":
        return stored.kind == "duration" and _close(said.low, stored.low * stored.scale)  # 4:35
    return _same_amount(said, stored, sense)


def fits_hours(
    said: Figure, hours: str, stored: Sequence[Figure], sense: Sense, days: Sequence[str]
) -> bool | None:
    """For days or a time, against opening hours. `days` are those that a time is said of."""
    today, alike = date.today(), [figure for figure in stored if fit(said, figure)]
    if said.kind == "days":
        states = [is_open(hours, day, today) for day in said.parts]
        if None in states or not (alike or any(is_open(hours, day, today) is False for day in WEEK)):
            listed = any(agrees(said, figure) for figure in alike) and not CLOSED.search(hours)
            return not sense.closed if listed else None
        return not (all if len(states) == 7 else any)(states) if sense.closed else all(states)
    if said.is_range:  # it does not agree by one end with a lone time, such as the last entry
        alike = [figure for figure in alike if figure.is_range] or alike
    scale = 60 if said.kind == "number" else 1
    if not (said.is_range or sense.end) and (sense.closed or days or not any(agrees(said, f) for f in alike)):
        readings = [said.low * scale + late for late in ((0, 720) if said.half_day else (0,))]
        readings = [m + {"<": -1, ">": 1}.get(sense.bound, 0) for m in readings]
        states = [_is_open_at(hours, days, minutes, today) for minutes in readings]
        return None if None in states else any(states) != sense.closed
    for figure in (figure for figure in alike if agrees(said, figure, sense)):
        ends = {"low": [figure.low], "high": [figure.high - 1]}.get(sense.end, [figure.low, figure.high - 1])
        if not days or all(_is_open_at(hours, days, end, today) is not False for end in ends):
            return True
    return False


def _is_open_at(hours: str, days: Sequence[str], minutes: float, today: date) -> bool | None:
    clock = "{:02}:{:02}".format(*divmod(int(minutes) % 1440, 60))
    states = {is_open(hours, f"{day} {clock}".strip(), today) for day in days or [""]}
    return None if None in states else all(states)


def _close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)


def _as_date(figure: Figure) -> tuple[str, ...] | None:
    if figure.kind == "date":
        return figure.parts
    short = figure.unit == "year" and figure.end - figure.start == 3  # 03年
    return (f"{figure.low:02.0f}", "", "") if figure.is_year or short else None


def _same_date(said: Figure, stored: Figure, sense: Sense) -> bool:
    ours, theirs = _as_date(said), _as_date(stored)
    if ours is None or theirs is None:
        return False
    if stored.is_range and ours == (f"{stored.high:.0f}", "", ""):
        return True
    pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    if sense.bound != "=":
        return bool(_COMPARE[sense.bound]([int(b) for _, b in pairs], [int(a) for a, _ in pairs]))
    return bool(pairs) and all(a == b or (len(b) == 4 and b[2:] == a) for a, b in pairs)


def _same_time(said: Figure, stored: Figure, sense: Sense) -> bool:
    if said.kind not in ("time", "number"):
        return said.kind == "duration" and _close(said.low * said.scale, stored.low)
    scale = 60 if said.kind == "number" else 1
    cycle = 720 if said.half_day or stored.half_day or said.kind == "number" else 1440
    if sense.bound != "=" and not said.is_range:
        return bool(
            _COMPARE[sense.bound](stored.high if sense.end == "high" else stored.low, said.low * scale)
        )
    low, high = (said.low * scale - stored.low) % cycle == 0, (said.high * scale - stored.high) % cycle == 0
    if said.is_range and stored.is_range:
        return low and high
    return low if sense.end == "low" and not said.is_range else high if sense.end == "high" else low or high


def _same_amount(said: Figure, stored: Figure, sense: Sense) -> bool:
    ends: list[float | None] = [stored.low, stored.high]
    converted = said.kind == stored.kind != "count" and "" != said.unit != stored.unit != ""
    if converted:
        source, target = (Measure(f.kind, f.unit, f.scale) for f in (stored, said))
        ends = [rescale(number, source, target) for number in (stored.low, stored.high)]
    elif stored.kind == "number" and stored.unit and said.kind not in ("number", "count"):
        return False  # in a unit that is not known
    low, high = ends
    if low is None or high is None or not (fit(said, stored) or "count" in (said.kind, stored.kind)):
        return False
    if said.is_range:
        return (_close(said.low, low) and _close(said.high, high)) or (
            sense.between and said.low <= low <= high <= said.high
        )
    if sense.bound != "=":
        return bool(_COMPARE[sense.bound](high if sense.bound[0] == "<" else low, said.low))
    if stored.is_range:
        return _close(said.low, {"low": low, "high": high}.get(sense.end, math.nan))
    if said.above:
        return said.low <= low < 2 * said.low
    if said.about:
        return abs(low - said.low) <= min(_ABOUT * abs(low), 5 * step_of(said.low)) and not stored.is_year
    if converted and math.isclose(said.low, low, rel_tol=0.005):
        return True
    shortened = bool(low % 1) and step_of(said.low) <= 10 and abs(low - said.low) <= min(0.01 * abs(low), 0.5)
    return _close(said.low, low) or (
        (converted or shortened or _is_rounded(said)) and rounds_to(low, said.low)
    )


def _is_rounded(said: Figure) -> bool:
    """As "1.2 million" is: it has fewer digits than its value."""
    short = said.end - said.start <= len(f"{said.low:.0f}")
    return step_of(said.low) >= (1e3 if short else 1e5)


def step_of(number: float) -> float:
    """The place of a number's last digit that is not zero."""
    whole, _, fraction = f"{abs(number):f}".rstrip("0").partition(".")
    return 10.0 ** (-len(fraction) if fraction else len(whole) - len(whole.rstrip("0")))


def rounds_to(exact: float, said: float) -> bool:
    return abs(exact - said) <= min(step_of(said) / 2, 0.04 * abs(exact)) + 1e-9
