"""Cells that hold lists, as against addresses, "Smith, John" and sentences."""

import re
from collections.abc import Sequence

from krpds.values.headings import Heading

BRACKETS = "[]"  # the separator of a list written as ["a", "b"]

_MARKS = ("|", ";；", "、", "\n", ",，")
_OUTSIDE = r"(?![^()（）]{0,80}[)）])"
_AFTER_NAME = r"inc|ltd|llc|llp|plc|co|corp|gmbh|s\.?a|s\.?l|s\.r\.o|jr|sr|ii|iii|phd|limited|the"
_SUFFIX = rf"(?! ?(?i:{_AFTER_NAME})\b\.?(?:$|[,;|]| \())"
_SPLITTERS = {marks: re.compile(f"[{marks}]{_OUTSIDE}") for marks in _MARKS}
_SPLITTERS[",，"] = re.compile(rf"(?:，|,(?!(?<=\d,)\d{{3}}\b)){_SUFFIX}{_OUTSIDE}")
_QUOTED = re.compile(r""""((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,\s][^,]*)""")
_ARRAY = re.compile(r"""\[(?:\s*["'][^\[\]{}]*["']\s*|[\d., -]*)\]""")
_STREET = re.compile(r"\d+[A-Za-z]? [A-Z][a-z]+ [A-Z]|\b(?:Street|St|Road|Rd|Avenue|Ave|Lane)\b|[路街]\d+号")
_MOST_WORDS, _MOST_HAN = 6, 20


def split(text: str, separator: str) -> list[str]:
    if separator == BRACKETS:
        if not _ARRAY.fullmatch(text):
            return [text]
        items = ["".join(groups) for groups in _QUOTED.findall(text[1:-1])]
    else:
        items = _SPLITTERS[separator].split(text)
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def separator_of(heading: Heading, sample: Sequence[str]) -> str:
    """The marks between the items of a column's lists; "" if its cells are not lists."""
    joined = "".join(sample)
    if "[" in joined and 2 * sum(bool(_ARRAY.fullmatch(text)) for text in sample) > len(sample):
        return BRACKETS
    if heading.hints & {"whole", "score"}:
        return ""
    for marks in _MARKS:
        if any(mark in joined for mark in marks):
            cells = [split(text, marks) for text in sample]
            if _are_lists(heading, [cell for cell in cells if cell], marks):
                return marks
    return ""


def _are_lists(heading: Heading, cells: list[list[str]], marks: str) -> bool:
    lists = [cell for cell in cells if len(cell) > 1]
    items = [item for cell in lists for item in cell]
    said = "several" in heading.hints or "code" in heading.hints
    if not lists or (not said and len(lists) < 0.05 * len(cells)):
        return False
    if sum(map(_is_wordy, items)) > 0.1 * len(items) or 3 * sum(
        bool(_STREET.search(c[0])) for c in lists
    ) > len(lists) * (1 + 2 * said):
        return False
    if marks[0] not in ",\n":
        return True
    # The parts of "Leeds, England" keep their places, and the items of a list do not.
    firsts = {cell[0] for cell in cells}
    later = [item for cell in lists for item in cell[1:]]
    moving = {item for item in later if item in firsts}
    sizes = {len(cell) for cell in cells}
    if said:
        surnames = sizes == {2} and all(item.istitle() and " " not in item for item in items)
        return bool(moving) or not surnames
    share = sum(item in moving for item in later) / len(later)
    return share >= 0.3 and len(moving) >= min(2, len(set(later)))


def _is_wordy(item: str) -> bool:
    if item.endswith(("。", "!", "?", "！", "？")):
        return True
    return item.count(" ") >= _MOST_WORDS or (
        not item.isascii() and " " not in item and len(item) > _MOST_HAN
    )
