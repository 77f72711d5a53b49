"""Some words of a name, such as "Northgate" for "Northgate Branch Library"."""

import re
from collections.abc import Iterator, Sequence

from krpds.linking.context import Mention
from krpds.store import Graph
from krpds.store.name_parts import labels_by_word
from krpds.store.names import without_qualifier
from krpds.text.keys import has_han, key
from krpds.text.tokens import FUNCTION_WORDS, Unit, unit_spans

MAX_NAMES = 60  # words that more names share name nothing
_TITLES = frozenset({"dr", "doctor", "mr", "mrs", "ms", "miss", "prof", "professor"})
_HAN_BEFORE = re.compile(r"(?:^|[\W问那下道])$")
_HAN_AFTER = re.compile(r"$|[\W的呢吗是在有几多什怎]")
_NEXT_WORD = re.compile(r"[ -]?([A-Z][\w]*|\d+)")
_LAST_WORD = re.compile(r"(?<=[^.!?\s]\s)([A-Z]\w*|\d+)[ -]$")


class PartialNames:
    def __init__(self, graph: Graph) -> None:
        self._by_unit = labels_by_word(graph)

    def knows(self, unit: str) -> bool:
        return bool(self._by_unit.get(unit, 1))

    def find(self, text: str) -> Iterator[Mention]:
        """The longest runs of units that stand together in some name."""
        units = unit_spans(text)
        place = 0
        while place < len(units):
            count, names = self._longest_run(text, units[place : place + 12])
            run = units[place : place + count]
            place += max(count, 1)
            while run and run[0].key in FUNCTION_WORDS:
                run = run[1:]
            while run and run[-1].key in FUNCTION_WORDS:
                run = run[:-1]
            if run and _may_name(text, run[0].start, run[-1].end, names):
                yield Mention(run[0].start, run[-1].end, tuple(sorted(names)), "partial", weak=True)

    def _longest_run(self, text: str, units: list[Unit]) -> tuple[int, Sequence[str]]:
        best: tuple[int, Sequence[str]] = (0, [])
        rarest: Sequence[str] | None = None
        for count, unit in enumerate(units, 1):
            holders = self._by_unit.get(unit.key, MAX_NAMES + 1)
            if not holders:
                break
            if rarest is None or len(holders) < len(rarest):
                rarest = holders
            if len(rarest) <= MAX_NAMES:
                typed = key(text[units[0].start : unit.end])
                names = rarest if count == 1 else [name for name in rarest if typed in key(name)]
                if not names:
                    break
                best = (count, names)
        return best


def as_shared_name(mention: Mention, text: str) -> Mention:
    """Words that stand alone as a name, and that several names have, are surely one of those."""
    if mention.how != "partial" or len(mention.names) < 2:
        return mention
    typed = text[mention.start : mention.end]
    if has_han(typed):
        alone = _HAN_BEFORE.search(text, 0, mention.start) and _HAN_AFTER.match(text, mention.end)
        alone = (
            alone if len(typed) > 2 and all(2 * len(typed) >= len(name) for name in mention.names) else None
        )
    else:
        alone = re.match(r"[A-Z][a-z]", typed) if mention.start else None
    return mention._replace(how="short", weak=False) if alone else mention


def _may_name(text: str, start: int, end: int, names: Sequence[str]) -> bool:
    typed = text[start:end]
    if has_han(typed):
        ends = any(name.startswith(typed) or without_qualifier(name).endswith(typed) for name in names)
        return len(typed) >= 3 or (len(typed) == 2 and (ends or min(map(len, names)) <= 9))
    if len(typed) < 3 or (typed.isdigit() and len(typed) < 4):
        return False
    # "Riverside Clinic" and "Room 13" are other things than "Harbour Clinic" and "Room 12".
    for neighbour in (_NEXT_WORD.match(text, end), _LAST_WORD.search(text[max(0, start - 40) : start])):
        word = key(neighbour[1]) if neighbour else ""
        if word and word not in FUNCTION_WORDS | _TITLES and not any(word in key(name) for name in names):
            return False
    return True
