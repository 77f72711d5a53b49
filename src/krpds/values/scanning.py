"""Find the quantities in running text, where a dash may be a range's and a letter the next word's."""

import re
from collections.abc import Iterator

from krpds.values.quantities import NUMBER, Quantity, quantity_at

_INSIDE = re.compile(
    r"(?<=[a-z\d_])[a-z\d]|(?<=[a-z\d\0])\.|(?<=\d[.:])\d|(?<=[周期拜])[一二三四五六]|(?<=几)[十百千万]"
)
_DASH = re.compile(r"(?<=[a-z\d%)'\0\u4e00-\u9fff])-|(?<=[\d%\0] )-|(?<=-)-|- ")
_NEGATIVE = re.compile(r"(?<=[于是为到至过])-\d")
_APART = re.compile(r"\d{1,3}(?= (?!000)\d{3})|\d{1,9}(?=,\d\d?,|,\d{4})")  # "top 3 100 m", "1,2,3"
_OWN_WORD = re.compile(r"(?<= [a-z])(?:-(?!\d)|&)[a-z]")  # 5 t-shirts
_REACH = 200  # characters of one quantity, or of a quotation


def quantities_in(text: str) -> Iterator[tuple[int, Quantity]]:
    """Each quantity in plain text, with its start. Idioms such as 一下 are among them."""
    place = 0
    while found := NUMBER.search(text, place):
        start = found.start()
        no_sign = _DASH.match(text, start) and not _NEGATIVE.match(text, start)
        quantity = None if no_sign or _INSIDE.match(text, start) else _read(text, start)
        if quantity:
            yield start, quantity
        place = quantity.end if quantity else start + 1


def _read(text: str, start: int) -> Quantity | None:
    apart = _APART.match(text, start)
    quantity = _cut(text, start, apart.end() if apart else start + _REACH)
    if quantity and quantity.measure and _is_no_unit(text, start, quantity.end):
        return _cut(text, start, quantity.end - 1)
    return quantity


def _cut(text: str, start: int, end: int) -> Quantity | None:
    """The quantity at a place, read no further than another."""
    first = max(0, start - 8)
    if not (quantity := quantity_at(text[first:end], start - first)):
        return None
    numeral = quantity.numeral and (quantity.numeral[0] + first, quantity.numeral[1] + first)
    return quantity._replace(end=quantity.end + first, numeral=numeral)


def _is_no_unit(text: str, start: int, end: int) -> bool:
    """Whether the last character is a closing quote, or the letter of 3d, "5 s" or "5 t-shirts"."""
    last, before = text[end - 1], text[end - 2]
    if last in "'\"":
        return bool(text.count(last, max(0, start - _REACH), start) % 2) or text.startswith("s", end)
    if last in "sd" and not before.isalpha():
        return last == "d" or before == " "
    return bool(_OWN_WORD.match(text, end))
