"""Find the names and values in one message."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from krpds.linking.context import How, Mention
from krpds.linking.near import NearNames
from krpds.linking.partial import PartialNames, as_shared_name
from krpds.linking.text import FoldedText
from krpds.store import Graph
from krpds.store.names import Names, without_qualifier
from krpds.text.keys import has_han, key, relation_words
from krpds.text.tokens import FUNCTION_WORDS, stem, unit_spans, units

_MOST_VALUES = 1000  # that one piece stands for
_RANK: dict[How, int] = {
    "exact": 0,
    "short": 1,
    "value": 2,
    "typo": 3,
    "renumbered": 4,
    "partial": 5,
    "near": 6,
}


class MentionFinder:
    def __init__(self, graph: Graph) -> None:
        self._names = Names(graph)
        self._near = NearNames(graph, self._names)
        self.partial = PartialNames(graph)
        self._relation_keys = {key(relation) for relation in graph.relations}
        self.relation_units = frozenset().union(*(units(relation_words(name)) for name in graph.relations))
        self._proposed = lru_cache(4096)(self._found)

    def prepare(self, texts: list[str]) -> None:
        """At the start of a turn. Only a live database has anything to ask."""

    def find(self, message: str) -> tuple[Mention, ...]:
        """Mentions in order. Longer ones win; a value or a weak name may share its words with a name."""
        return self._proposed(message)

    def _found(self, message: str) -> tuple[Mention, ...]:
        text = FoldedText(message)
        whole = list(self._whole(text))
        sure = [mention for mention in whole if not mention.weak]
        doubtful = [
            mention
            for mention in (*self._near.find(text), *self.partial.find(message))
            if not self._is_ordinary(message[mention.start : mention.end])
            and not any(_outweighs(name, mention, message) for name in sure)
        ]
        kept: list[Mention] = []
        ordered = sorted(whole + doubtful, key=lambda m: (m.how == "near", m.start - m.end, _RANK[m.how]))
        for mention in ordered:
            rivals = [other for other in kept if other.start < mention.end and mention.start < other.end]
            if len(rivals) == 1 and rivals[0].how == mention.how == "typo" and rivals[0][:2] == mention[:2]:
                names = tuple(dict.fromkeys(rivals[0].names + mention.names))
                kept[kept.index(rivals[0])] = mention._replace(names=names)
            elif all(_can_share(other, mention) for other in rivals):
                kept.append(mention)
        values = {mention[:2] for mention in kept if mention.how == "value"}
        return tuple(sorted(m if m[:2] in values else as_shared_name(m, message) for m in kept))

    def candidates(self, message: str) -> list[Mention]:
        """Those of `find`, and every whole name or value that they won against."""
        return list(dict.fromkeys([*self.find(message), *self._whole(FoldedText(message))]))

    def _is_ordinary(self, typed: str) -> bool:
        """Whether these are function words, or words of the relations' names."""
        return key(typed) in self._relation_keys or all(
            unit.key in FUNCTION_WORDS or stem(unit.key) in self.relation_units for unit in unit_spans(typed)
        )

    def _whole(self, text: FoldedText) -> Iterator[Mention]:
        names, size = self._names, len(text.key)
        for start in range(size):
            if not text.boundary[start]:
                continue
            possible = (end for end in range(start + 1, size + 1) if text.boundary[end])
            for end in names.ends(text.key, start, possible):
                form = text.key[start:end]
                entities = names.exact.get(form) or names.aliases.get(form)
                if not entities:
                    first, last = text.span(start, end)
                    entities = names.coded(form, text.text[first:last], text.text[max(first - 1, 0) : first])
                how: How = "exact" if entities else "short"
                if entities := entities or names.short.get(form):
                    yield from self._mention(text, *text.span(start, end), entities, how)
                if values := names.values.get(form, _MOST_VALUES):
                    yield from self._mention(text, *text.span(start, end), values, "value")
        for name in names.symbolic:
            place = text.text.find(name)
            if place >= 0 and (
                text.is_quoted(place, place + len(name)) or text.text[place + len(name) :].strip()[:1] == "的"
            ):
                yield Mention(place, place + len(name), (name,), "exact")

    def _mention(
        self, text: FoldedText, start: int, end: int, names: Sequence[str], how: How
    ) -> Iterator[Mention]:
        if text.crosses_clause(start, end, names[0]):
            return
        if names[0][-1] in ")）" and text.text[end : end + 1] in (")", "）") and how != "short":
            end += 1
        typed = text.text[start:end]
        if how == "exact" and typed in names:  # names that differ only in case or spacing
            names = [typed]
        form = key(typed)
        ordinary = form in FUNCTION_WORDS or form in self._relation_keys
        if how == "value":
            signed = any(len(name) > len(form) and name in text.text for name in names[:9])  # £12, 5%
            weak = ordinary or (not signed and len(form) < (4 if form.isdigit() else 2))
        else:
            capitalised = start > 0 and typed != typed.lower() and typed == without_qualifier(names[0])
            short = len(form) < 2 or (form.isdigit() and len(form) < 3)
            weak = (
                (ordinary or short) and not (capitalised and typed != "I") and not text.is_quoted(start, end)
            )
        yield Mention(start, end, tuple(names), how, weak)


def _outweighs(name: Mention, doubtful: Mention, message: str) -> bool:
    """Whether a sure name stands against a longer, doubtful one that overlaps it."""
    if name.end <= doubtful.start or doubtful.end <= name.start:
        return False
    if doubtful.how == "renumbered":  # the other number stands apart, as in "Fern 14 ($20)"
        return any(mark in message[name.end : doubtful.end] for mark in (". ", *"(（、；;|:：–—"))
    if name.how == "value":
        return False
    if doubtful.how == "partial":  # a chance character more, unless it is much longer
        inside = doubtful.start <= name.start and name.end <= doubtful.end
        return not inside or (doubtful.end - doubtful.start) - (name.end - name.start) < 2
    return doubtful.how == "near" and has_han(message[name.start : name.end])


def _can_share(kept: Mention, other: Mention) -> bool:
    if other.how == "near":
        return kept.how in ("partial", "value") and kept.end - kept.start < other.end - other.start
    if other.how in ("typo", "renumbered"):
        return False
    if kept.how == "partial":
        return other.how == "value"
    return kept[:2] == other[:2] and "value" in (kept.how, other.how)
