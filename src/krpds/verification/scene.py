"""A draft taken apart, and what has been made of it so far."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from krpds.linking.context import Mention
from krpds.store import Triple
from krpds.store.names import without_qualifier
from krpds.text.clauses import Clause, split_clauses
from krpds.text.keys import has_han, key, relation_words
from krpds.text.ranges import Span, blanked, covering, overlapping, within
from krpds.values.figure import Figure, shifted
from krpds.values.reading import read_figures
from krpds.verification.claim import Claim
from krpds.verification.cues import words_of
from krpds.verification.focus import MAX_NAMES, Focus, few_names, is_everyday, stands_for_name, unique
from krpds.verification.sheets import Sheets, is_wordy

_PART_OF_A_NAME = ("ordinal", "number", "count", "code")
_GIVEN = re.compile(r"(?:[是为有：]| (?:is|are|was) (?:an? )?)(?:\w+[、和])*")
_GRAMMAR = "是否有无没不对可"  # a yes or no in a table, and far more often a word of the sentence
_REACH = 120  # characters before or after a value that can bear on it
_MAX_FAULTS = 50  # a draft with more is read no further, and is replaced whole
_PAGE = 1000  # of a draft, short enough for `words_of` to read whole


class Spelled(NamedTuple):
    """A relation's name, written out in the draft."""

    start: int
    end: int
    relation: str


@lru_cache(maxsize=4096)
def _spellings(name: str) -> re.Pattern[str]:
    """In any case, in the plural, and with brackets of either width."""
    pattern = r" ?[(（]".join(re.escape(part.strip()) for part in re.split("[(（]", name.replace("）", ")")))
    return re.compile(rf"(?<![a-z]){pattern}s?(?![a-z])".replace(r"\)", "[)）]"), re.IGNORECASE)


class Scene:
    def __init__(
        self,
        text: str,
        mentions: Sequence[Mention],
        focus: Focus,
        sheets: Sheets,
        trusted: Iterable[Span] = (),
    ) -> None:
        self.text, self.focus, self.sheets, self.graph = text, focus, sheets, sheets.graph
        self.claims: list[Claim] = []
        self.answered: Counter[str] = Counter()  # the claims so far, by relation
        self._faults = 0
        self._quotes: dict[str, list[tuple[str, Triple]]] = {}
        self._settled = bytearray(len(text))  # the characters that need no further look
        for span in trusted:
            self.settle(*span)
        mentions = [few_names(mention, focus.subjects + focus.earlier) for mention in mentions]
        self.spelled = self._spelled_relations(mentions)
        self.figures = [f for f in read_figures(text) if not self._is_relation_name(f.start, f.end, f)]
        self.names: list[Mention] = []  # of entities, and of values that are more than a figure
        for mention in mentions:
            self._admit(mention)
        spans = [(item.start, item.end) for item in self.names] + [(f.start, f.end) for f in self.figures]
        self.clauses = split_clauses(text, [*spans, *(relation[:2] for relation in self.spelled)])
        self.frame = blanked(text, spans)  # the draft's own words
        self.earlier = focus.earlier
        self.subjects = focus.subjects or self._first_subjects(mentions)

    def _first_subjects(self, mentions: Sequence[Mention]) -> tuple[str, ...]:
        """With no conversation: the first entity that the draft names, or else those that have its values."""
        graph, whole = self.graph, self.text.strip()
        values = [
            value for value in (whole, whole[:-1]) if value in graph.values and value not in graph.entities
        ]
        for mention in self.names if not values else ():
            if mention.is_entity and not mention.weak:
                return unique(name for name in mention.names if name in graph.entities)
        values += [mention.names[0] for mention in mentions[:20] if not mention.weak]
        lists = (triples for value in values for triples in graph.incoming(value).values())
        return unique(triple.head for triples in lists for triple in triples[:2])

    def _spelled_relations(self, mentions: Sequence[Mention]) -> list[Spelled]:
        pages = (self.text[start : start + _PAGE + 50] for start in range(0, len(self.text), _PAGE))
        cued = {
            r for page in pages for r, cue in self.sheets.relations_cued(words_of(page)).items() if cue >= 1
        }
        found = [
            Spelled(*match.span(), relation)
            for relation in cued.union(self.sheets.numbered_relations)
            for form in {relation, relation_words(relation), *self._without_unit(relation)}
            for match in _spellings(form).finditer(self.text)
        ]
        sure, values = [m for m in mentions if not m.weak], {m[:2] for m in mentions if m.how == "value"}
        kept: list[Spelled] = []
        for item in sorted(found, key=lambda item: (item.start, -item.end, item.relation)):
            name = covering(sure, item.start, item.end)
            given = item[:2] in values and bool(kept) and self._is_given(kept[-1].end, item.start)
            if not (given or (name and name[:2] != item[:2]) or (kept and kept[-1].end > item.start)):
                kept.append(item)
        return kept

    def _without_unit(self, relation: str) -> list[str]:
        """The relation "t1/2 (h)" is written "t1/2", whose digits are no figure."""
        return [without_qualifier(relation)] if relation in self.sheets.numbered_relations else []

    def _is_given(self, relation_end: int, start: int) -> bool:
        """Whether a relation's name stands as another's value, as 导演 does in 职业是导演."""
        return start - relation_end < 40 and _GIVEN.fullmatch(self.text, relation_end, start) is not None

    def _is_relation_name(self, start: int, end: int, figure: Figure | None = None) -> bool:
        """As 2020 is in "population 2020". A price may be both: "free" is a relation of some graphs."""
        spelled = covering(self.spelled, start, end)
        return spelled is not None and not (figure and figure.is_free and spelled[:2] == (start, end))

    def _admit(self, mention: Mention) -> None:
        start, end = mention.start, mention.end
        if mention.how in ("near", "renumbered") or (mention.weak and not self._is_in_play(mention)):
            return
        if self._is_relation_name(start, end):
            return
        if mention.how == "typo" and mention.names[0].isascii():  # a Chinese character beside it is no slip
            start, end = start + has_han(self.text[start]), end - has_han(self.text[end - 1])
        inside = self.figures_in(start, end)
        if inside and not key(self.text[inside[0].start : start] + self.text[end : inside[-1].end]):
            start, end = min(start, inside[0].start), max(end, inside[-1].end)  # with its £ or %
        if inside and not self._is_more_than_figures(mention, start, end, inside):
            return
        mention = mention._replace(start=start, end=end, weak=mention.weak or is_everyday(self.text, mention))
        if self.names and self.names[-1].end > start:
            last = self.names.pop()
            main = mention if last.weak or (mention.is_entity and not mention.weak) else last
            names = unique(last.names + mention.names, MAX_NAMES) if last[:2] == mention[:2] else main.names
            mention = main._replace(names=names)
        self.names.append(mention)

    def _is_more_than_figures(self, mention: Mention, start: int, end: int, inside: Sequence[Figure]) -> bool:
        typed, cut = self.text[start:end], inside[0].start < start or inside[-1].end > end
        if not mention.is_entity:
            return not cut and (is_wordy(typed, shifted(inside, -start)) or inside[0].kind == "code")
        if typed.isdigit():  # a film called 2012
            titled = start > 0 and self.text[start - 1] in '《“"'
            return not cut and (titled or any(name in self.focus.subjects for name in mention.names))
        return inside[0].start >= start and not (cut and inside[-1].kind == "address")

    def _is_in_play(self, mention: Mention) -> bool:
        typed = self.text[mention.start : mention.end]
        if mention.how == "partial":
            return stands_for_name(self.text, mention, self.focus.subjects)
        if mention.how == "value":
            before = within(self.spelled, mention.start - 60, mention.start)
            given = bool(before) and self._is_given(before[-1].end, mention.start)
            return given or (len(typed) == 1 and not typed.isascii() and typed not in _GRAMMAR)
        return any(name in self.focus.subjects for name in mention.names)

    def figures_in(self, start: int, end: int) -> Sequence[Figure]:
        """The figures that overlap a range."""
        return overlapping(self.figures, start, end)

    def is_figured(self, mention: Mention) -> bool:
        """Whether a value is words around figures, as a timetable is, and no name with a number in it."""
        return not mention.is_entity and not all(
            figure.kind in _PART_OF_A_NAME or figure.is_year or (figure.spelt and figure.numeral)
            for figure in self.figures_in(mention.start, mention.end)
        )

    def settle(self, start: int, end: int) -> None:
        self._settled[start:end] = b"\1" * (end - start)

    def is_open(self, start: int, end: int) -> bool:
        return 1 not in self._settled[start:end]

    def add(self, claim: Claim) -> None:
        self.claims.append(claim)
        self.answered[claim.relation] += 1
        self._faults += claim.finding != "backed"
        self.settle(claim.start, claim.end)

    @property
    def is_past_mending(self) -> bool:
        return self._faults > _MAX_FAULTS

    def quotes(self, entity: str) -> list[tuple[str, Triple]]:
        """The entity's long values and passage sentences that stand anywhere in the draft."""
        if entity not in self._quotes:
            self._quotes[entity] = self.sheets.of(entity).quotes_in(self.text)
        return self._quotes[entity]

    def turn_to(self, subjects: Iterable[str]) -> None:
        self.earlier = unique(self.subjects + self.earlier, 16)
        self.subjects = unique(subjects)

    def clause_at(self, place: int) -> Clause:
        return self.clauses[max(0, bisect_left(self.clauses, place + 1, key=lambda clause: clause.start) - 1)]

    def before(self, clause: Clause, place: int) -> str:
        return self.frame[max(clause.start, place - _REACH) : place]

    def after(self, clause: Clause, place: int) -> str:
        return self.frame[place : min(clause.end, place + _REACH)]

    def around(self, clause: Clause, start: int, end: int) -> str:
        return f"{self.before(clause, start)} {self.after(clause, end)}"

    def others(self, subjects: Sequence[str]) -> list[str]:
        """Earlier entities of another sort, which "it" can still mean: the film, after its director."""
        kinds = list(map(self.sheets.attributes, subjects))
        found = []
        for name in self.earlier:
            own = self.sheets.attributes(name)
            if name not in subjects and not any(
                2 * len(own & kind) > min(len(own), len(kind)) for kind in kinds
            ):
                found.append(name)
        return found

    def likeliest(self, triples: Sequence[Triple], typed: str) -> tuple[Triple, ...]:
        """The values of a relation, starting with the one that best takes the place of `typed`."""
        letters = set(key(typed))

        def rank(triple: Triple) -> tuple[bool, bool, bool, float]:
            own = set(triple.tail[:200].casefold())
            likeness = len(own & letters) / max(len(own | letters), 1)
            hinted = triple in self.focus.expected
            return triple.tail in self.text, not hinted, triple in self.focus.said, -max(likeness, 0.4)

        return tuple(sorted(triples[:50], key=rank))
