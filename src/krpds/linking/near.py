"""Names that are one slip away from what was typed, and the judgement of whether it was a slip."""

import re
from collections.abc import Iterator
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Hamming

from krpds.linking.context import Mention
from krpds.linking.text import FoldedText
from krpds.store.names import Names
from krpds.text.keys import has_han

_MAX_LENGTH = 40
_CROWD = 200
_NUMBER = re.compile(r"\d+")
_NUMERAL = re.compile(r"\d+|[零一二三四五六七八九十]+")
# Characters that tell apart the members of a family of names.
_CONTRASTS = frozenset("零一二三四五六七八九十东南西北中上下左右前后大小新老男女内外甲乙丙丁春夏秋冬")
_LABEL = re.compile(r"\b(?:[a-z]|[ivx]+|xs|xl|xxl)\b")


def _digits(form: str) -> str:
    return " ".join(_NUMBER.findall(form))


def _skeleton(form: str) -> str:
    """The name with its numbers blanked. A bare number keeps its length, or it would match any number."""
    return "#" * len(form) if form.isdigit() else _NUMERAL.sub("#", form)


class NearNames:
    """One edit leaves the front or the back half of a name whole, so only names that share one are compared.

    Both tables are by a name's first or last few characters, and then by that half and the name's numbers.
    """

    def __init__(self, names: Names) -> None:
        self._names = {**names.short, **names.aliases, **names.exact}
        self._fronts: dict[str, dict[str, list[str]]] = {}
        self._backs: dict[str, dict[str, list[str]]] = {}
        self._crowds: dict[tuple[str, bool], _Crowd] = {}
        self._skeletons: dict[str, list[str]] = {}
        for form in self._names:
            if len(form) > _MAX_LENGTH:
                continue
            skeleton = _skeleton(form)
            if skeleton != form and len(skeleton) >= (4 if form.isdigit() else 2 if _digits(form) else 3):
                self._skeletons.setdefault(skeleton, []).append(form)
            if len(form) >= (3 if has_han(form) else 5):
                half, digits = (len(form) - 1) // 2, _digits(form)
                front, back = form[:half], form[-half:]
                self._fronts.setdefault(front[:4], {}).setdefault(f"{front} {digits}", []).append(form)
                self._backs.setdefault(back[-4:], {}).setdefault(f"{back} {digits}", []).append(form)
        self._longest = max(map(len, self._skeletons), default=0) + 8

    def find(self, text: FoldedText) -> Iterator[Mention]:
        """`typo` where the name is surely meant; `near` and `renumbered` where another thing may be."""
        for start, end, form in sorted(set(self._one_edit_away(text))):
            first, last = text.span(start, end)
            names = tuple(self._names[form])
            if not text.crosses_clause(first, last, names[0]):
                slip = _is_slip(text.key[start:end], form, text.text[first:last], names[0])
                if slip is not None:
                    yield Mention(first, last, names, "typo" if slip else "near", weak=not slip)
        if self._skeletons:
            yield from self._renumbered(text)

    def _one_edit_away(self, text: FoldedText) -> Iterator[tuple[int, int, str]]:
        folded, size = text.key, len(text.key)
        edges = [place for place in range(size + 1) if text.boundary[place]]
        for place in edges:
            for half in range(1, 5):
                reach = 2 * half + 3 if half < 4 else _MAX_LENGTH + 1
                ranges = []
                if bucket := self._fronts.get(folded[place : place + half]):
                    ends = range(place + 2 * half, min(place + reach, size) + 1)
                    ranges += [(place, end, bucket, True) for end in ends if text.boundary[end]]
                if place >= half and (bucket := self._backs.get(folded[place - half : place])):
                    starts = range(max(place - reach, 0), place - 2 * half + 1)
                    ranges += [(start, place, bucket, False) for start in starts if text.boundary[start]]
                for start, end, by_half, front in ranges:
                    for form in self._edited(folded[start:end], by_half, front):
                        yield start, end, form

    def _edited(self, typed: str, by_half: dict[str, list[str]], front: bool) -> Iterator[str]:
        digits = _digits(typed)
        for size in (len(typed) // 2 - 1, len(typed) // 2):  # the name may be a character shorter or longer
            half = f"{typed[:size] if front else typed[len(typed) - size :]} {digits}"
            if forms := by_half.get(half):
                if len(forms) > _CROWD:
                    if (half, front) not in self._crowds:
                        self._crowds[half, front] = _Crowd(forms, backwards=front)
                    forms = self._crowds[half, front].like(typed)
                close = process.extract(typed, forms, scorer=OSA.distance, score_cutoff=1, limit=None)
                yield from (form for form, distance, _ in close if distance)

    def _renumbered(self, text: FoldedText) -> Iterator[Mention]:
        for number in _NUMERAL.finditer(text.key):
            for start in range(max(0, number.start() - self._longest), number.start() + 1):
                if not text.boundary[start]:
                    continue
                for end in range(number.end(), min(len(text.key), start + self._longest) + 1):
                    typed = text.key[start:end]
                    if not text.boundary[end] or typed in self._names:
                        continue
                    if forms := self._skeletons.get(_skeleton(typed)):
                        close = [form for form in forms[:200] if OSA.distance(typed, form) == 1]
                        if close or _digits(typed):
                            names = tuple(self._names[form][0] for form in close[:3])
                            yield Mention(*text.span(start, end), names, "renumbered", weak=True)


class _Crowd:
    """Very many forms that share a half. An edit spares their first three characters, or all after four."""

    def __init__(self, forms: list[str], backwards: bool) -> None:
        self._step = -1 if backwards else 1  # so that the half that differs comes first
        self._by_start: dict[str, list[str]] = {}
        self._by_rest: dict[str, list[str]] = {}
        for form in forms:
            self._by_start.setdefault(form[:: self._step][:3], []).append(form)
            self._by_rest.setdefault(form[:: self._step][4:], []).append(form)

    def like(self, typed: str) -> list[str]:
        typed = typed[:: self._step]
        rests = (form for cut in (3, 4, 5) for form in self._by_rest.get(typed[cut:], ()))
        return [*self._by_start.get(typed[:3], ()), *rests]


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
