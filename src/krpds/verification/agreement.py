"""When a figure in a draft says what a stored figure says, and when it is at least of the same sort."""

import math
import re

from krpds.linking.text import FoldedText
from krpds.text.keys import key
from krpds.values.figure import Figure
from krpds.values.measures import MEASURES

_AMOUNTS = frozenset(measure.kind for measure in MEASURES.values()) | {"ordinal"}
_LOOSE_COUNTERS = frozenset("个位名人")


def contains(whole: str, part: str) -> bool:
    """For two keys: whether one holds the other, without cutting a number in two."""
    place = whole.find(part) if part else -1
    while place >= 0:
        before, after = whole[max(0, place - 1) : place], whole[place + len(part) : place + len(part) + 1]
        if not (before.isdigit() and part[0].isdigit()) and not (after.isdigit() and part[-1].isdigit()):
            return True
        place = whole.find(part, place + 1)
    return False


def has_words(text: str, part: str) -> bool:
    """Whether a text holds another, whatever the case and spacing, and not within a longer word or number."""
    folded, form = FoldedText(text), key(part)
    place = folded.key.find(form) if form else -1
    while place >= 0 and not (folded.boundary[place] and folded.boundary[place + len(form)]):
        place = folded.key.find(form, place + 1)
    return place >= 0 or (not form and part in text)


def fit(said: Figure, stored: Figure) -> float:
    """How well `said` could stand in the place of `stored`: 1 for the same form, 0 for another sort."""
    if said.kind == stored.kind:
        if said.kind == "number":
            return 1.0 if said.is_year == stored.is_year else 0.3
        if said.kind in ("count", "ordinal") and said.unit != stored.unit:
            return 0.3
        if said.kind == "date" and bool(said.parts[0]) != bool(stored.parts[0]):
            return 0.6
        return 1.0
    kinds = {said.kind, stored.kind}
    if "date" in kinds:
        other = said if stored.kind == "date" else stored
        return 0.9 if other.is_year else 0.6 if _is_short_year(other) else 0.0
    if "number" in kinds and kinds & (_AMOUNTS | {"phone"}):
        return 0.0 if stored.is_year and not said.is_year and said.low < 1000 else 0.5
    if kinds == {"number", "time"}:
        return 0.4 * (said.kind == "number" and said.high <= 24)
    return 0.3 if kinds in ({"number", "code"}, {"count", "ordinal"}, {"time", "duration"}) else 0.0


def agrees(said: Figure, stored: Figure, end: str = "") -> bool:
    """`end` is "low" or "high" where the draft's words give only that end of a range."""
    if stored.kind == "date" or said.kind == "date":
        return _same_date(said, stored)
    if said.kind == "phone" and stored.kind == "phone":
        return said.parts[0] in stored.parts or (said.unit == "+" and stored.parts[0] in said.parts)
    if "phone" in (said.kind, stored.kind):
        phone, amount = (said, stored) if said.kind == "phone" else (stored, said)
        return not amount.parts and phone.parts[0] == f"{amount.low:.0f}"
    if said.parts or stored.parts:
        return said.kind == stored.kind and said.parts == stored.parts
    if stored.kind == "time":
        return _same_time(said, stored, end)
    if said.kind == "time":
        return stored.kind == "duration" and _close(said.low, stored.low * stored.scale)  # 4:35
    return _same_amount(said, stored, end)


def _close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-9)


def _is_short_year(figure: Figure) -> bool:
    """As in 03年, which may also be a length of time."""
    return figure.unit == "year" and figure.numeral is not None and figure.numeral[1] - figure.numeral[0] == 2


def _as_date(figure: Figure) -> tuple[str, ...] | None:
    if figure.kind == "date":
        return figure.parts
    return (f"{figure.low:02.0f}", "", "") if figure.is_year or _is_short_year(figure) else None


def _same_date(said: Figure, stored: Figure) -> bool:
    ours, theirs = _as_date(said), _as_date(stored)
    if ours is None or theirs is None:
        return False
    if stored.is_range and ours == (f"{stored.high:.0f}", "", ""):
        return True
    return theirs[0].endswith(ours[0]) and all(
        a in ("", b) for a, b in zip(ours[1:], theirs[1:], strict=True)
    )


def _same_time(said: Figure, stored: Figure, end: str) -> bool:
    if said.kind == "duration":
        return _close(said.low * said.scale, stored.low)
    if said.kind not in ("time", "number"):
        return False
    scale = 60 if said.kind == "number" else 1
    cycle = 720 if said.half_day or stored.half_day or said.kind == "number" else 1440
    low, high = (said.low * scale - stored.low) % cycle == 0, (said.high * scale - stored.high) % cycle == 0
    if said.is_range:
        return low and high
    return low if end == "low" else high if end == "high" else low or high


def _same_amount(said: Figure, stored: Figure, end: str) -> bool:
    low, high = stored.low, stored.high
    if said.kind == stored.kind:
        units = {said.unit, stored.unit} - {""}
        if len(units) > 1 and (
            said.kind in ("money", "temperature") or (said.kind == "count" and not units & _LOOSE_COUNTERS)
        ):
            return False
        low, high = low * stored.scale / said.scale, high * stored.scale / said.scale
    elif not fit(said, stored) and not (stored.kind == "number" and said.kind in _AMOUNTS):
        return False
    if said.is_range:
        return _close(said.low, low) and _close(said.high, high)
    if stored.is_range:
        return (end == "low" and _close(said.low, low)) or (end == "high" and _close(said.low, high))
    return _close(said.low, low) or _rounds(said, low)


def _rounds(said: Figure, exact: float) -> bool:
    """Whether "over 40" or "about 18,000" is a fair rounding of the stored amount."""
    if not (said.above or said.about) or said.low <= 0:
        return False
    digits = f"{said.low:f}".rstrip("0")
    whole, _, fraction = digits.partition(".")
    step = 10.0 ** (-len(fraction) if fraction else len(whole) - len(re.sub("0+$", "", whole)))
    if said.above:
        return said.low <= exact < said.low + step
    return abs(exact - said.low) <= min(step / 2, 0.1 * exact)
