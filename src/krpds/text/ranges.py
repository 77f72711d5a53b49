"""Ranges of a text, and the things that stand in them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Protocol, TypeVar

Span = tuple[int, int]

_START, _END = attrgetter("start"), attrgetter("end")


class Placed(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Item = TypeVar("Item", bound=Placed)


def within(items: Sequence[Item], start: int, end: int) -> Sequence[Item]:
    """Those of some ordered items that begin in a range."""
    first = bisect_left(items, start, key=_START)
    return items[first : bisect_left(items, end, first, key=_START)]


def overlapping(items: Sequence[Item], start: int, end: int) -> Sequence[Item]:
    """Those of some ordered items that have a character in a range."""
    first = bisect_left(items, start + 1, key=_END)
    return items[first : bisect_left(items, end, first, key=_START)]


def covering(items: Sequence[Item], start: int, end: int) -> Item | None:
    """The one of some ordered items that holds the whole of a range."""
    place = bisect_left(items, start + 1, key=_START)
    return items[place - 1] if place and items[place - 1].end >= end else None


def disjoint(items: Iterable[Item], length: int) -> list[Item]:
    """In order of place, without those that overlap an item given earlier."""
    kept, taken = [], bytearray(length)
    for item in items:
        if not any(taken[item.start : item.end]):
            taken[item.start : item.end] = b"\1" * (item.end - item.start)
            kept.append(item)
    return sorted(kept, key=_START)


def blanked(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


def cuts_a_number(text: str, start: int, end: int) -> bool:
    return any(0 < place < len(text) and text[place - 1 : place + 1].isdigit() for place in (start, end))
