"""Names that are one slip away from what was typed, and the judgement of whether it was a slip."""

import re
from collections.abc import Iterator
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Hamming

from krpds.linking.context import Mention
from krpds.linking.text import FoldedText
from krpds.store import Graph
from krpds.store.name_parts import MAX_NEAR_LENGTH, NUMERAL, NameParts, digits
from krpds.store.names import Names
from krpds.text.keys import has_han

# Characters that tell apart the members of a family of names.
_CONTRASTS = frozenset("零一二三四五六七八九十东南西北中上下左右前后大小新老男女内外甲乙丙丁春夏秋冬")
_LABEL = re.compile(r"\b(?:[a-z]|[ivx]+|xs|xl|xxl)\b")


class NearNames:
    def __init__(self, graph: Graph, names: Names) -> None:
        self._names, self._parts = names, NameParts(graph, names)
        self._longest = self._parts.longest_skeleton + 8

    def find(self, text: FoldedText) -> Iterator[Mention]:
        """`typo` where the name is surely meant; `near` and `renumbered` where another thing may be."""
        for start, end, form in sorted(set(self._one_edit_away(text))):
            first, last = text.span(start, end)
            names = tuple(self._names.of_entities(form))
            if not text.crosses_clause(first, last, names[0]):
                slip = _is_slip(text.key[start:end], form, text.text[first:last], names[0])
                if slip is not None:
                    yield Mention(first, last, names, "typo" if slip else "near", weak=not slip)
        if self._parts.longest_skeleton:
            yield from self._renumbered(text)

    def _one_edit_away(self, text: FoldedText) -> Iterator[tuple[int, int, str]]:
        folded, size = text.key, len(text.key)
        edges = [place for place in range(size + 1) if text.boundary[place]]
        for place in edges:
            for half in range(1, 5):
                reach = 2 * half + 3 if half < 4 else MAX_NEAR_LENGTH + 1
                ranges = []
                ends = range(place + 2 * half, min(place + reach, size) + 1)
                if ends and self._parts.has_half(folded[place : place + half], True, half < 4):
                    ranges += [(place, end, True) for end in ends if text.boundary[end]]
                starts = range(max(place - reach, 0), place - 2 * half + 1)
                if starts and self._parts.has_half(folded[place - half : place], False, half < 4):
                    ranges += [(start, place, False) for start in starts if text.boundary[start]]
                for start, end, front in ranges:
                    typed = folded[start:end]
                    for forms in self._parts.sharing_a_half(typed, front):
                        close = process.extract(typed, forms, scorer=OSA.distance, score_cutoff=1, limit=None)
                        yield from ((start, end, form) for form, distance, _ in close if distance)

    def _renumbered(self, text: FoldedText) -> Iterator[Mention]:
        for number in NUMERAL.finditer(text.key):
            for start in range(max(0, number.start() - self._longest), number.start() + 1):
                if not text.boundary[start]:
                    continue
                for end in range(number.end(), min(len(text.key), start + self._longest) + 1):
                    typed = text.key[start:end]
                    forms = self._parts.numbered_like(typed) if text.boundary[end] else ()
                    if forms and not self._names.of_entities(typed, 1):
                        close = [form for form in forms if OSA.distance(typed, form) == 1]
                        if close or digits(typed):
                            names = tuple(self._names.of_entities(form, 1)[0] for form in close[:3])
                            yield Mention(*text.span(start, end), names, "renumbered", weak=True)


def _is_slip(typed: str, form: str, as_typed: str, name: str) -> bool | None:
    """True for a typo of the name, False for what may be another name, None for a chance likeness."""
    if not has_han(form):
        if len(typed) < 4 or has_han(typed):
            return None
        labels, name_labels = _LABEL.findall(as_typed.lower()), _LABEL.findall(name.lower())
        relabelled = labels != name_labels and [label for label in labels + name_labels if label != "s"]
        # Dora and Nora are two people, whatever surname follows.
        given, own = as_typed.lower().split()[0], name.lower().split()[0]
        renamed = " " in name and len(given) == len(own) <= 5 and Hamming.distance(given, own) == 1
        return not (relabelled or renamed) and (typed[0] == form[0] or len(form) > 7)
    if len(typed) != len(form):
        if typed in form or form in typed or len(form) < 4:
            return None  # a part of the name, or all of it, which other lookups find
        return len(form) >= 5 and _CONTRASTS.isdisjoint(set(typed) ^ set(form))
    changed = [(ours, theirs) for ours, theirs in zip(typed, form, strict=True) if ours != theirs]
    if len(changed) == 2:  # two characters swapped
        return True if len(form) >= 4 else None
    ours, theirs = changed[0]
    if not (has_han(ours) and has_han(theirs)):
        return len(form) >= 6 and ours.isalpha() and sum(map(str.isascii, form)) > 3
    if ours in _CONTRASTS and theirs in _CONTRASTS:
        return False
    if _sounds(ours) & _sounds(theirs):
        return True
    if len(form) < 4:
        return None
    return len(form) >= 6 and typed[0] == form[0] and typed[-1] == form[-1]


@cache
def _sounds(character: str) -> frozenset[str]:
    """A character's readings, merged as input methods' fuzzy settings merge them."""
    from pypinyin import Style, pinyin  # slow to import, and most messages never need it

    readings = pinyin(character, style=Style.NORMAL, heteronym=True)[0][:2]
    return frozenset(re.sub(r"(?<=^[zcs])h|(?<=n)g$", "", re.sub("^l", "n", sound)) for sound in readings)
