"""Put the true value just where a wrong one stands, if the sentence then reads well and claims no more."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from krpds.text.keys import has_han, key
from krpds.text.ranges import Span, covering
from krpds.values.figure import Figure
from krpds.values.reading import read_figures
from krpds.verification.agreement import fit
from krpds.verification.claim import Claim
from krpds.verification.cues import other_matter, range_end
from krpds.verification.scene import Scene
from krpds.verification.sheets import is_wordy

_BRACKETS = {"(": ")", "（": "）", "《": "》", "【": "】", "“": "”"}
_LEADS_IN = re.compile(r"(?:^|\b(?:is|are|was)|['’]s|[是为:：]|[\u3400-\u9fff]{2}(?<![在从到至于]))[\s*]*$")
_ENDS = re.compile(r"[\s*吧啊呀呢哦啦的]*$")
_OPENS_A_RANGE = re.compile(r"\bbetween $|从$")
_MID_WORD = re.compile(r"(?<=[A-Za-z])[A-Za-z]|(?<=\d)\d")
_REACH = 40


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    reason: str


def extent(scene: Scene, claim: Claim) -> Span:
    """A claim, or the whole of the stored value that it is a part of."""
    value = covering(scene.names, claim.start, claim.end)
    return (value.start, value.end) if value else (claim.start, claim.end)


def swap(scene: Scene, group: Sequence[Claim]) -> Edit | None:
    """The edit for claims that together give one value, or None if no clean one exists."""
    claim = next((claim for claim in group if claim.finding == "wrong"), None)
    if claim is None or not (claim.figure or claim.swap):
        return None
    value = claim.facts[0].head if claim.inverse else claim.facts[0].tail
    wrong = extent(scene, group[0])[0], extent(scene, group[-1])[1]
    start, end = _grown(scene, wrong, value)
    before = scene.before(scene.clause_at(start), start)
    after = scene.after(scene.clause_at(end - 1), end)
    inside = Edit(start, end, value.rstrip("。"), claim.reason)
    if claim.swap and len(group) == 1:
        runs_on = has_han(value) and len(value) > 8 and other_matter(after[:6], claim.relation) > 1
        unfit = value in scene.text or len(value) > 80 or (runs_on and value not in scene.graph.entities)
        return None if unfit else inside
    if other_matter(before, claim.relation) or other_matter(after, claim.relation) > has_han(after):
        return None  # "Parking costs £3" must not take the admission price
    figure, stored = claim.figure, read_figures(value)
    if figure and wrong == (figure.start, figure.end):
        if not is_wordy(value, stored) and _is_like(figure, stored[0], before, value):
            bare = stored[0].kind == "number" and figure.kind != "number"
            return Edit(*figure.numeral, value, claim.reason) if bare and figure.numeral else inside
        if figure.kind == "time" and not figure.is_range:
            return None  # "opens at 9" has no room for the whole of the hours
    if _LEADS_IN.search(before) and _ENDS.fullmatch(after):
        closed = not scene.text[end : end + 1].isalnum() and end < len(scene.text)
        return inside if closed else inside._replace(text=value)
    return None


def _is_like(figure: Figure, stored: Figure, before: str, value: str) -> bool:
    """Whether one figure takes the place of another with no change of grammar."""
    if figure.above or figure.about or figure.is_free != stored.is_free or _OPENS_A_RANGE.search(before):
        return False
    if figure.kind in ("time", "days") and figure.is_range != stored.is_range:
        return False
    if stored.kind == "number" and figure.numeral:
        return True
    if figure.kind == "date" and figure.is_year != stored.is_year and not has_han(value):
        return False  # in 1931, but on 2 May 1931
    return fit(figure, stored) == 1 and not (stored.is_range and range_end(before[-8:], ""))


def _grown(scene: Scene, span: Span, value: str) -> Span:
    """A stretch with the words beside it that the true value would repeat, and with its brackets closed."""
    (start, end), text, whole = span, scene.text, key(value)
    low = max(scene.clause_at(start).start, start - _REACH)
    high = min(scene.clause_at(end - 1).end, end + _REACH)
    ends = (place for place in range(high, end, -1) if text[place - 1].isalnum())
    end = next((place for place in ends if _repeats(text, span[1], place, whole)), end)
    starts = (place for place in range(low, start) if text[place].isalnum())
    start = next((place for place in starts if _repeats(text, place, span[0], whole)), start)
    if value[-1:] in ("+", "°", "℃") and text[end : end + 1] == value[-1]:
        end += 1
    for opening, closing in _BRACKETS.items():
        unclosed = text.count(opening, start, end) - text.count(closing, start, end)
        if unclosed > 0 and text[end : end + 1] == closing:
            end += 1
        elif unclosed < 0 and text[start - 1 : start] == opening:
            start -= 1
    return start, end


def _repeats(text: str, start: int, end: int, whole: str) -> bool:
    piece = key(text[start:end])
    if _MID_WORD.match(text, start) or _MID_WORD.match(text, end) or piece not in whole:
        return False
    if piece.isascii():
        return len(piece) > 2 and piece != "the"
    return len(piece) > 1 or piece in (whole[0], whole[-1])
