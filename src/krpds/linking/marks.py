"""Every stretch of a message that might be a record, a value, a number or a date. The parser chooses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Literal, NamedTuple

from krpds.linking.categories import Categories, Meanings
from krpds.linking.context import Mention
from krpds.linking.mentions import MentionFinder
from krpds.linking.places import places
from krpds.linking.sorts import MOST_NAMES, Sorts
from krpds.store import Graph
from krpds.store.inference.headings import singular
from krpds.store.records import Record
from krpds.store.schema import Relation, Schema
from krpds.text.keys import has_han, key, relation_words
from krpds.text.tokens import FUNCTION_WORDS, Unit, stem, unit_spans, units
from krpds.values import spoken
from krpds.values.periods import SpokenPeriod, periods

How = Literal["exact", "place", "short", "typo", "partial", "like", "words"]  # the surest first
HOWS: tuple[How, ...] = ("exact", "place", "short", "typo", "partial", "like", "words")
MAX_MARKS = 18
_LONGEST_PHRASE = 5  # units
_MOST_UNEXPLAINED = 12
_BARE = 4  # units
# Chinese has no spaces, so these characters mark where a phrase cannot begin or end.
PARTICLES = "的在是有吗呢吧啊"
_NEVER_FIRST, _NEVER_LAST = frozenset("的了在是吗呢吧啊个些这那"), frozenset(f"了{PARTICLES}")


class Fit(NamedTuple):
    how: How
    names: tuple[str, ...]  # labels or stored values; none where the words only occur inside some
    holders: int = 1


@dataclass
class Mark:
    start: int
    end: int
    text: str
    fits: dict[Relation | str, Fit] = field(default_factory=dict)  # by relation, or by kind for records
    amount: spoken.SpokenAmount | None = None
    period: SpokenPeriod | None = None
    moment: str = ""
    weak: bool = True
    sort: bool = False  # it says what the records that it fits are, as "museum" does
    recent: bool = False  # and those have just come up

    @property
    def rank(self) -> int:
        typed = self.amount or self.period or self.moment
        return min([HOWS.index(fit.how) for fit in self.fits.values()] + [1 if typed else len(HOWS)])

    def offer(self, holder: Relation | str, fit: Fit) -> None:
        if holder not in self.fits or HOWS.index(fit.how) < HOWS.index(self.fits[holder].how):
            self.fits[holder] = fit


def is_sole_name(relation: Relation, schema: Schema) -> bool:
    """Whether the column is its records' name, and so stands for the records themselves."""
    kind = schema.kinds[relation.kind]
    return kind.has_names and kind.named_by == (relation.name,) and relation.type != "link"


class Marker:
    def __init__(self, graph: Graph, finder: MentionFinder, meanings: Meanings) -> None:
        self._store, self._finder = graph.store, finder
        self._schema = schema = graph.store.schema
        relations = [relation for kind in schema.kinds.values() for relation in kind.relations]
        self._synonyms = [
            (key(word), relation, value)
            for relation in relations
            for word, value in relation.value_synonyms.items()
        ]
        headings = [relation_words(name) for name in (*schema.kinds, *(r.name for r in relations))]
        # That every record of a file has the type "hotel" makes the word the kind's, and no condition.
        self._sorts = set() if graph.store.is_live else {kind.sort for kind in schema.kinds.values()}
        headings += [word for relation in self._sorts if relation for word in relation.samples]
        self._heading_words = frozenset(map(key, headings)).union(*map(units, headings))
        self._addresses = {r for r in relations if r.samples and all("://" in text for text in r.samples[:3])}
        self._categories = Categories(graph.store, meanings)
        self.sorts = Sorts(graph.store, meanings)

    def find(
        self, message: str, now: datetime, listed: Sequence[str] = (), recent: Sequence[str] = ()
    ) -> list[Mark]:
        """In order; they may overlap.

        "The second" counts in `listed`. "The museum" is among the `recent`, and "and 14?" renumbers one.
        """
        marks: dict[tuple[int, int], Mark] = {}

        def at(start: int, end: int) -> Mark:
            return marks.setdefault((start, end), Mark(start, end, message[start:end]))

        for mention in self._finder.candidates(message):
            if mention.how not in ("near", "renumbered"):
                self._add_mention(at(mention.start, mention.end), mention)
        for start, end, labels in places(message, listed):
            self._add_records(at(start, end), labels, "place")
        for amount in spoken.amounts(message):
            at(amount.start, amount.end).amount = amount
            self._add_sibling(at(amount.start, amount.end), "".join(recent[:1]), message)
        for period in periods(message, now.date()):
            at(period.start, period.end).period = period
        if any(r.is_hours for kind in self._schema.kinds.values() for r in kind.relations):
            for moment in spoken.moments(message, now):
                at(moment.start, moment.end).moment = moment.moment
        words = unit_spans(message)
        named = [m for m in marks.values() if m.fits and m.rank <= HOWS.index("typo") and not m.weak]
        taken = [*named, *(mark for mark in marks.values() if mark.amount or mark.period)]
        alike = (*self._like(message, words), *self._meant(message, words, taken))
        for start, end, holder, fit in (*self._inside(message, words, named), *alike):
            at(start, end).weak &= fit.how != "exact"
            if isinstance(holder, Relation) and holder.type == "link" and fit.names:
                self._add_records(at(start, end), fit.names, fit.how)
            elif isinstance(holder, str) or not is_sole_name(holder, self._schema):
                at(start, end).offer(holder, fit)
        whole = [mark for mark in named if mark.rank == 0]
        counted = [mark for mark in marks.values() if mark.amount or mark.period]
        placed = [mark for mark in marks.values() if any(fit.how == "place" for fit in mark.fits.values())]
        records = list(filter(None, map(self._store.labelled, recent)))
        for mark in marks.values():
            holders = dict(mark.fits)
            self._weed(mark, whole, counted, placed)
            if not _is_within(mark, named):
                self._add_sort(mark, holders, records)
        found = [m for m in marks.values() if m.rank < len(HOWS) and not _splits_a_question(m, message)]
        found.sort(key=lambda mark: (_is_within(mark, named), mark.rank // 4, mark.start - mark.end))
        return sorted(found[:MAX_MARKS], key=lambda mark: (mark.start, -mark.end))

    def _weed(
        self, mark: Mark, whole: Sequence[Mark], counted: Sequence[Mark], placed: Sequence[Mark]
    ) -> None:
        """In large data nearly every word is also a code, or part of a title."""
        words = [unit.key for unit in unit_spans(mark.text)]
        capitalised = mark.text.isupper() if mark.start == 0 else mark.text != mark.text.lower()
        plain = all(word in FUNCTION_WORDS for word in words) and not (capitalised and mark.text != "I")
        heading = key(mark.text) in self._heading_words or all(
            word in FUNCTION_WORDS or stem(word) in self._heading_words for word in words
        )
        wraps = any(_is_within(other, [mark]) and len(mark.text) - len(other.text) < 3 for other in whole)
        if (plain and words) or (_is_within(mark, counted) and mark.text[0].isdigit()):
            doubted: tuple[How, ...] = ("exact", "short", "typo", "partial", "like", "words")
        elif heading or wraps or _is_within(mark, whole) or any(m.start == mark.start for m in placed):
            doubted = ("typo", "partial", "like", "words")
        else:
            doubted = ()
        if self.sorts.is_kind(mark.text):
            doubted += ("partial",)
        mark.weak |= heading
        mark.fits = {
            holder: fit
            for holder, fit in mark.fits.items()
            if fit.how not in doubted
            and holder not in self._sorts
            and not (fit.how == "words" and holder in self._addresses)
            and not (isinstance(holder, Relation) and fit.names and _is_regrouped(mark.text, fit.names[0]))
        }

    def _add_sort(self, mark: Mark, fits: dict[Relation | str, Fit], recent: Sequence[Record]) -> None:
        """`fits` are those before weeding, since "library" may also head a column."""
        proper = mark.text[bool(not mark.start) :] != mark.text[bool(not mark.start) :].lower()
        if proper or key(mark.text) in FUNCTION_WORDS or mark.amount or mark.period:
            return
        for holder, fit in sorted(fits.items(), key=lambda pair: isinstance(pair[0], Relation)):
            if isinstance(holder, str) and fit.how in ("partial", "words"):
                kind, labels = holder, self.sorts.named_so(holder, mark.text, recent)
            elif isinstance(holder, Relation) and fit.how == "exact" and fit.names:
                kind, labels = holder.kind, self.sorts.typed_so(holder, fit.names[0], recent)
            else:
                continue
            if labels and not (kind in mark.fits and mark.fits[kind].how in ("exact", "short", "place")):
                mark.sort, mark.recent = True, any(record.label in labels for record in recent)
                crowd = fit.holders >= MOST_NAMES and not mark.recent
                mark.fits[kind] = fit if crowd else Fit("partial", tuple(labels), len(labels))

    def _add_mention(self, mark: Mark, mention: Mention) -> None:
        mark.weak &= mention.weak
        if mention.how != "value":
            self._add_records(mark, mention.names, mention.how)  # type: ignore[arg-type]
        whole = len(mention.names) == 1 and mention.how != "partial"
        for text in dict.fromkeys([mark.text, *(mention.names[:1] if whole else ())]):
            for relation in self._store.holders(text):
                same = key(text) == key(mark.text)
                stored = next((name for name in mention.names if key(name) == key(text)), text)
                linked = any(target in mark.fits for target in relation.targets)
                if not linked and not is_sole_name(relation, self._schema):
                    mark.offer(relation, Fit("exact" if same else "short", (stored,)))

    def _add_sibling(self, mark: Mark, subject: str, message: str) -> None:
        if (
            mark.text.isdigit()
            and len(unit_spans(message)) <= _BARE
            and len(re.findall(r"\d+", subject)) == 1
        ):
            self._add_records(mark, [re.sub(r"\d+", mark.text, subject)], "place")
            mark.weak &= not mark.fits

    def _add_records(self, mark: Mark, labels: Sequence[str], how: How) -> None:
        by_kind: dict[str, list[str]] = {}
        for record in filter(None, map(self._store.labelled, labels)):
            by_kind.setdefault(record.kind, []).append(record.label)
        for kind, named in by_kind.items():
            mark.offer(kind, Fit(how, tuple(named), len(named)))

    def _inside(
        self, message: str, units: list[Unit], named: list[Mark]
    ) -> Iterator[tuple[int, int, Relation | str, Fit]]:
        """For each holder, the longest phrases that stand inside its texts."""
        reached: dict[Relation | str, int] = {}
        for place, first in enumerate(units):
            within = any(m.start < first.start < m.end for m in named)
            if within or first.key in FUNCTION_WORDS or first.key[:1] in _NEVER_FIRST:
                continue
            longest: dict[Relation | str, tuple[int, int]] = {}
            for last in units[place : place + _LONGEST_PHRASE]:
                phrase = message[first.start : last.end]
                holders = self._store.containing(phrase) if len(phrase) > 1 or has_han(phrase) else {}
                if not holders and len(phrase) > 1:
                    break
                if last.key not in FUNCTION_WORDS and last.key[-1:] not in _NEVER_LAST:
                    longest |= {holder: (last.end, count) for holder, count in holders.items()}
            for holder, (end, count) in longest.items():
                if end > reached.get(holder, 0):
                    reached[holder] = end
                    yield first.start, end, holder, Fit("words", (), count)

    def _like(self, message: str, units: list[Unit]) -> Iterator[tuple[int, int, Relation, Fit]]:
        """A user's own word for a value, and a common value in another form."""
        for place, first in enumerate(units):
            for last in units[place : place + 3]:
                typed = message[first.start : last.end]
                for word, relation, value in self._synonyms:
                    if word == key(typed):
                        yield first.start, last.end, relation, Fit("exact", (value,))
                for relation, value in self._categories.spelt_like(typed):
                    plural = key(singular(typed.lower())) == key(value)
                    if last.key not in FUNCTION_WORDS:
                        yield first.start, last.end, relation, Fit("exact" if plural else "like", (value,))

    def _meant(
        self, message: str, units: list[Unit], taken: list[Mark]
    ) -> Iterator[tuple[int, int, Relation, Fit]]:
        """Of the words that nothing else explains, one or two that mean a common value."""
        free = [
            unit
            for unit in units
            if (unit.key not in FUNCTION_WORDS or message[unit.start : unit.end].isupper())
            and stem(unit.key) not in self._heading_words
            and not any(mark.start < unit.end and unit.start < mark.end for mark in taken)
        ][:_MOST_UNEXPLAINED]
        spans = [(unit.start, unit.end) for unit in free if unit.end - unit.start > 1]
        spans += [
            (a.start, b.end)
            for a, b in pairwise(free)
            if message[a.end : b.start] == " " and message[b.start].isupper()
        ]
        for place, relation, value in self._categories.meaning_the_same([message[a:b] for a, b in spans]):
            typed = message[slice(*spans[place])]
            if len(self._store.values_containing(relation, typed, 2)) < 2:  # else it may be either
                yield *spans[place], relation, Fit("like", (value,))


def _is_regrouped(typed: str, stored: str) -> bool:
    """A phone number may be grouped in any way, but "1-2 days" is not "12 days"."""
    own, other = (re.findall(r"\d+", text) for text in (typed, stored))
    return own != other and "".join(own) == "".join(other) and len("".join(own)) < 4


def _splits_a_question(mark: Mark, message: str) -> bool:
    """The 不辣 in 辣不辣 is no value."""
    return mark.text[:1] in "不没" and mark.start > 0 and mark.text[1:2] == message[mark.start - 1]


def _is_within(mark: Mark, others: Sequence[Mark]) -> bool:
    size = mark.end - mark.start
    return any(o.start <= mark.start and mark.end <= o.end and o.end - o.start > size for o in others)
