"""Find the names and values in a message, as a live database has them now."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import repeat

from krpds.linking.context import Mention
from krpds.linking.mentions import MentionFinder
from krpds.linking.partial import MAX_NAMES
from krpds.linking.text import FoldedText
from krpds.store import Graph
from krpds.store.inference.headings import spoken
from krpds.store.live.fetching import MOST_NAMESAKES
from krpds.store.live.graph import LiveGraph
from krpds.store.live.labels import MOST_TOLD_APART
from krpds.store.live.seeking import Found, names_holding, seek
from krpds.text.keys import HAN, has_han, key
from krpds.text.tokens import units

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
_NUMBER = re.compile(r"(?i)(?:\s?(?:no\.?|number|id|#|号))*\s?(\d{1,18})\b", re.ASCII)
_LONGEST = 10  # tokens
_MOST_PHRASES = 2000
_MOST_SOUGHT = 20_000  # messages that are remembered
_MOST_READ = 400  # names that are read ahead


class LiveFinder(MentionFinder):
    """The index proposes, and the database is asked for whatever the index does not know."""

    def __init__(self, graph: LiveGraph) -> None:
        super().__init__(graph.indexed)
        self._store, self._indexed = graph.store, graph.indexed.store
        self._learnt: dict[str, tuple[Found, ...]] = {}  # by key
        self._sought: set[str] = set()
        self._holding = lru_cache(4096)(partial(names_holding, graph.store))
        kinds = graph.store.schema.kinds.values()
        self._nouns = {
            k.name: {spoken(name) for name in (k.name, *k.synonyms)}
            for k in kinds
            if any(r.role == "key" for r in k.relations)
        }
        self._kind_units = frozenset().union(*(units(spoken(kind.name)) for kind in kinds))

    def prepare(self, texts: Sequence[str]) -> None:
        """At the start of a turn: ask about all its texts together, the last of them afresh."""
        if len(self._sought) > _MOST_SOUGHT:
            self._sought = set()
        due = [*texts[-1:], *(text for text in texts[-2::-1] if text not in self._sought)]
        phrases = list(dict.fromkeys(phrase for text in due for phrase in self._phrases(text)))
        for found in seek(self._store, phrases[:_MOST_PHRASES], self._codes(due)):
            if found not in (known := self._learnt.get(found.key, ())):
                self._learnt[found.key] = (*known, found)
                self._proposed.cache_clear()
        self._sought.update(due)
        labels = (
            name for text in texts[::-1] for m in self._proposed(text) if m.how != "value" for name in m.names
        )
        self._store.called(list(dict.fromkeys(map(self._name_of, labels)))[:_MOST_READ], MOST_TOLD_APART + 1)

    def find(self, message: str) -> tuple[Mention, ...]:
        found: tuple[Mention, ...] = self._store.kept(
            (self, message), lambda: tuple(self._as_now(self._proposed(message), message))
        )
        return found

    def candidates(self, message: str) -> list[Mention]:
        whole = self._as_now(list(self._whole(FoldedText(message))), message)
        return list(dict.fromkeys([*self.find(message), *whole]))

    def _whole(self, text: FoldedText) -> Iterator[Mention]:
        indexed = list(super()._whole(text))
        yield from indexed
        known = {(m.start, m.end, m.how == "value") for m in indexed}
        for start, end in _spans(text.text) if self._learnt else ():
            for is_value in (False, True):
                learnt = self._learnt.get(key(text.text[start:end]), ())
                names = list(dict.fromkeys(found.text for found in learnt if found.is_value == is_value))
                if names and (start, end, is_value) not in known:
                    yield from self._mention(text, start, end, names, "value" if is_value else "exact")

    def _phrases(self, text: str) -> Iterator[str]:
        """Those that are more than ordinary words, and no part of a name that is known."""
        known = [m for m in self._proposed(text) if m.how in ("exact", "value") and not m.weak]
        for start, end in _spans(text):
            phrase = text[start:end]
            short = len(phrase) < (4 if phrase.isdigit() else 2)
            around = [m for m in known if m.start <= start and end <= m.end]
            inside = any(
                m.is_entity or m[:2] != (start, end) for m in around
            )  # another column may have a value
            if not (short or inside or units(phrase) <= self.relation_units | self._kind_units):
                yield from (phrase, *[text[start : end + 1]] * (text[end : end + 1] in (".", ")", "!")))

    def _codes(self, texts: Sequence[str]) -> dict[str, dict[str, str]]:
        """For each kind, the numbers that follow its noun, each with the whole phrase."""
        codes: dict[str, dict[str, str]] = {}
        for text in texts:
            for kind, nouns in self._nouns.items():
                for noun in re.finditer("|".join(map(re.escape, nouns)), text, re.IGNORECASE):
                    if number := _NUMBER.match(text, noun.end()):
                        codes.setdefault(kind, {})[number[1]] = text[noun.start() : number.end()]
        return codes

    def _name_of(self, label: str) -> str:
        record = self._indexed.labelled(label)
        return record.name if record else label

    def _as_now(self, mentions: Sequence[Mention], message: str) -> Iterator[Mention]:
        """A record may have gone, or have a namesake now."""
        mentions = [*map(self._with_unindexed, mentions, repeat(message))]
        with self._store.fetched() as fetched:
            names = [self._name_of(label) for m in mentions if m.how != "value" for label in m.names]
            self._store.called(names, MOST_TOLD_APART + 1)
            for mention in mentions:
                if mention.how != "value":
                    typed = message[mention.start : mention.end]
                    now = (label for name in mention.names for label in self._labels(name, typed, mention))
                    mention = mention._replace(names=tuple(dict.fromkeys(now)))
                if mention.names:
                    fetched.in_play.update(mention.names[:3] * (mention.is_entity and not mention.weak))
                    yield mention

    def _with_unindexed(self, mention: Mention, message: str) -> Mention:
        """Some words of a name may fit others that the index lacks. If that cannot be told, they fit none."""
        if mention.how not in ("partial", "short"):
            return mention
        names, typed = list(mention.names), message[mention.start : mention.end]
        for kind in {record.kind for record in map(self._indexed.labelled, names) if record}:
            if (others := self._holding(kind, typed, MAX_NAMES)) is None:
                return mention._replace(names=())
            names += others
        return mention._replace(names=tuple(names))

    def _labels(self, label: str, typed: str, mention: Mention) -> list[str]:
        """A name stands for all that have it; a code, or a name with its qualifier, for one record."""
        store, name = self._store, self._name_of(label)
        most = MOST_NAMESAKES if mention.is_entity and not mention.weak else MOST_TOLD_APART + 1
        if mention.how != "exact" or key(typed) == key(name):
            return [record.label for record in store.called([name], most)]
        ids = [found.record for found in self._learnt.get(key(typed), ()) if found.record is not None]
        with store.fetched() as fetched:
            records = map(fetched.record, ids or [n for n in [store.layout.ids.get(label)] if n is not None])
            same = [record.label for record in records if record and record.name == name]
        return same or [record.label for record in store.called([name]) if record.label == label]


def finder_of(graph: Graph) -> MentionFinder:
    return LiveFinder(graph) if isinstance(graph, LiveGraph) else MentionFinder(graph)


def _spans(text: str) -> Iterator[tuple[int, int]]:
    tokens = [token.span() for token in _TOKEN.finditer(text[:2000])]
    for place, (start, _) in enumerate(tokens):
        for _, end in tokens[place : place + _LONGEST + 2 * has_han(text[start])]:
            if not text[start:end].isprintable():
                break
            yield start, end
