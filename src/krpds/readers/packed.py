"""Millions of short texts, without the 60 bytes that Python spends on each."""

from array import array
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import TypeVar

Item = TypeVar("Item")
_CHUNK = 1024


class PackedTexts:
    def __init__(self) -> None:
        self._chunks: list[tuple[str, array[int]]] = []  # the texts joined, and where each starts
        self._last: list[str] = []

    def append(self, text: str) -> None:
        self._last.append(text)
        if len(self._last) == _CHUNK:
            starts = array("I", accumulate(map(len, self._last), initial=0))
            self._chunks.append(("".join(self._last), starts))
            self._last = []

    def __len__(self) -> int:
        return len(self._chunks) * _CHUNK + len(self._last)

    def __getitem__(self, number: int) -> str:
        chunk, place = divmod(number, _CHUNK)
        if chunk == len(self._chunks):
            return self._last[place]
        joined, starts = self._chunks[chunk]
        return joined[starts[place] : starts[place + 1]]

    def __iter__(self) -> Iterator[str]:
        cut = (map(joined.__getitem__, map(slice, starts, starts[1:])) for joined, starts in self._chunks)
        return chain(chain.from_iterable(cut), self._last)


def drained(items: list[Item]) -> Iterator[Item]:
    """Empties the list as it goes, so that what each item becomes can take its memory."""
    items.reverse()
    while items:
        yield items.pop()


class Repeats(dict[str, str]):
    """Gives one object for equal texts that come close together, as a column's few values do."""

    def __missing__(self, text: str) -> str:
        if len(self) > 100_000:
            self.clear()
        self[text] = text
        return text
