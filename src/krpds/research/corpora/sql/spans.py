"""Find where a query's values and headings stand in its question."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property
from math import isclose

from krpds.query.frame import Amount, Cue, Period, Span
from krpds.store.schema import Kind, Relation
from krpds.text.keys import fold, has_han, key, relation_words
from krpds.values.spoken import SpokenAmount, amounts, periods

TODAY = date(2024, 1, 1)  # the corpora give their dates in full
_WORD_END = re.compile(r"(?:e?s)?(?![A-Za-z0-9])", re.IGNORECASE)
_ASIDE = re.compile(r"\s*[(（].*?[)）]")


class Marker:
    """Marks the words of one message, each for one purpose only."""

    def __init__(self, message: str) -> None:
        self.message = message
        self.taken: list[Span] = []
        self._folded = fold(message)

    def text(self, text: str) -> Span | None:
        """Whole words that spell the text or its plural. The same case is best: "IN" is not "in"."""
        spans = sorted(self._places(text), key=lambda span: self.message[slice(*span)] != text)
        return self._take(spans[0]) if spans else None

    def amount(self, number: float) -> tuple[Amount, Span] | None:
        for said in self._amounts:
            if isclose(said.number, number) and self._is_free((said.start, said.end)):
                return Amount(said.number, said.unit), self._take((said.start, said.end))
        return None

    def period(self, day: str) -> tuple[Period, Span] | None:
        """The period that is this ISO date, or that holds it."""
        for said in periods(self.message, TODAY):
            same = day.startswith(said.first) or day.startswith(said.last) or said.first.startswith(day)
            if same and self._is_free((said.start, said.end)):
                return Period(said.first, said.last), self._take((said.start, said.end))
        return None

    def heading(self, heading: str, owner: str = "") -> Span | None:
        """A heading's words, if need be without its bracket, its plural or its table's name."""
        words = relation_words(heading)
        bare = _ASIDE.sub("", words)
        own = bare.removeprefix(relation_words(owner).removesuffix("s")) if owner else bare
        own = own if own.startswith(" ") or has_han(own) else bare
        forms = (words, bare, own, own.removesuffix("s"), re.sub("y$", "ies", own), re.sub("ies$", "y", own))
        for form in dict.fromkeys(forms):
            if len(key(form)) > 1 and (span := self.text(form)):
                return span
        return None

    def cues(self, relations: Iterable[Relation], kinds: Iterable[Kind] = ()) -> tuple[Cue, ...]:
        """Longer headings first, so that "home team score" is not taken for "home team"."""
        named = {(one.kind, one.name): None for one in relations} | {(one.name, ""): None for one in kinds}
        cues = []
        for kind, relation in sorted(named, key=lambda pair: (not pair[1], -len(pair[1] or pair[0]))):
            if span := self.heading(relation, kind) if relation else self.heading(kind):
                cues.append(Cue(span, kind, relation))
        return tuple(sorted(cues))

    def mentions(self, text: str) -> int | None:
        """Where the text first stands among the words not yet marked."""
        return next((start for start, _ in self._places(text)), None)

    def rest(self) -> str:
        """The message with its marked words blanked."""
        text = self.message
        for start, end in self.taken:
            text = text[:start] + " " * (end - start) + text[end:]
        return text

    @cached_property
    def _amounts(self) -> list[SpokenAmount]:
        return amounts(self.message)

    def _places(self, text: str) -> Iterator[Span]:
        if not (wanted := key(text)):
            return
        for found in re.finditer(f"(?={re.escape(wanted)})", self._folded.key):
            start = self._folded.offsets[found.start()]
            end = self._folded.offsets[found.start() + len(wanted) - 1] + 1
            if _is_latin(wanted[0]) and _is_latin(self.message[start - 1 : start]):
                continue
            if _is_latin(wanted[-1]):
                ending = _WORD_END.match(self.message, end)
                if ending is None or (ending[0] and len(wanted) < 3 and wanted != "id"):
                    continue
                end = ending.end()
            end += self.message[end : end + 1] in tuple(")）") and text.rstrip().endswith(tuple(")）"))
            if self._is_free((start, end)):
                yield start, end

    def _is_free(self, span: Span) -> bool:
        return all(span[1] <= start or end <= span[0] for start, end in self.taken)

    def _take(self, span: Span) -> Span:
        self.taken.append(span)
        return span


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalnum()
