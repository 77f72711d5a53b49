"""Two measures of what replies state: are their paths right, and how many of their values are wrong?

Values are read from the text, so a system that lists no facts is judged like any other, and with none of
the linker's or the verifier's code. docs/studies.md defines both measures.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from krpds.research.corpora.dialogue import Bare, Corpus
from krpds.research.evaluation.intervals import Share, share
from krpds.research.evaluation.running import Record
from krpds.store import Graph
from krpds.store.names import without_qualifier

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_CLAUSE_END = re.compile(r"[。、;!?\n]|,(?!\d{3}(?!\d))|\.(?!\d)")
_LATIN_PAIR = re.compile("[a-z]{2}")
_MAX_NAME = 40


@dataclass(frozen=True)
class ValueScores:
    wrong: Share  # not a value of the turn's gold entity
    unfounded: Share  # nor of any other entity that the conversation or the reply names


class Value(NamedTuple):
    clause: str
    wrong: bool
    unfounded: bool


def path_accuracy(records: Iterable[Record], corpus: Corpus) -> Share:
    """Of the turns with knowledge whose reply states a fact, those where the first fact's path is right."""
    stored, outcomes = {triple.bare for triple in corpus.graph}, []
    for record in records:
        if record.gold and record.reply.facts:
            number, turn = map(int, record.place.split(":")[-2:])
            path, gold = record.reply.facts[0].path, corpus.dialogues[number].gold[: turn + 1]
            outcomes.append((number, stored.issuperset(path) and is_gold_path(path, gold)))
    return share(outcomes)


def is_gold_path(path: Sequence[Bare], gold: Sequence[Sequence[Bare]]) -> bool:
    """`gold` holds each turn's triples, up to and including those of the turn judged."""
    connected = all({one[0], one[2]} & {other[0], other[2]} for one, other in pairwise(path))
    return bool(path) and connected and path[-1] in gold[-1] and set(path) <= set(chain(*gold))


def wrong_values(records: Iterable[Record], graph: Graph) -> ValueScores:
    """Over the values stated in turns with knowledge, since no other turn has a gold entity."""
    reader = ValueReader(graph)
    values = [(r.place.rpartition(":")[0], value) for r in records if r.gold for value in reader.values(r)]
    return ValueScores(
        share((dialogue, value.wrong) for dialogue, value in values),
        share((dialogue, value.unfounded) for dialogue, value in values),
    )


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip("。.")


def clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(plain(text))


def numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def has_run(value: str, run: Sequence[float]) -> bool:
    """Whether a value has these numbers in a row: 8:00-16:00 is not in "8:00-17:00 or 9:00-16:00"."""
    held = numbers(plain(value))
    return any(held[at : at + len(run)] == run for at in range(len(held)))


class ValueReader:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        tails = {plain(triple.tail) for triple in graph if triple.relation not in graph.passage_relations}
        # Each name, and each value without digits, with the entities that it names.
        self._known: dict[str, set[str]] = {tail: set() for tail in tails if not _NUMBER.search(tail)}
        for name in graph.entities:
            for form in (name, without_qualifier(name)):
                self._known.setdefault(plain(form), set()).add(name)

    def values(self, record: Record) -> Iterator[Value]:
        """Each clause that holds a number, a stored value, or a name that is not merely its subject."""
        heads = {head for head, _, _ in record.gold}
        earlier = self._entities(message["content"] for message in record.context)
        subjects = (heads | earlier) - {tail for _, _, tail in record.gold}
        named = heads | earlier | self._entities([record.reply.text])
        for clause in clauses(record.reply.text):
            found, rest = self._scan(clause)
            words = [word for word in found if not self._known[word] & subjects]
            if words or numbers(rest):
                wrong = not self._holds(heads, words, rest, record.gold)
                yield Value(clause.strip(), wrong, wrong and not self._holds(named, words, rest, record.gold))

    def _entities(self, texts: Iterable[str]) -> set[str]:
        return {name for text in texts for word in self._scan(plain(text))[0] for name in self._known[word]}

    def _scan(self, text: str) -> tuple[list[str], str]:
        """The known strings in a text, the longest at each place, and the text without them."""
        cuts = [at for at in range(len(text) + 1) if not _LATIN_PAIR.fullmatch(text[max(0, at - 1) : at + 1])]
        found, rest, done = [], "", 0
        for place, start in enumerate(cuts):
            if start >= done:
                words = (text[start:end] for end in reversed(cuts[place : place + _MAX_NAME]))
                if word := next((word for word in words if len(word) > 1 and word in self._known), ""):
                    found.append(word)
                    rest, done = f"{rest}{text[done:start]} ", start + len(word)
        return found, rest + text[done:]

    def _holds(self, entities: Collection[str], words: list[str], rest: str, gold: Sequence[Bare]) -> bool:
        """Whether these entities' values have every word, and one of those values all the numbers."""
        asked = [plain(tail) for _, _, tail in gold]
        edges = (triples for name in entities for triples in self._graph.outgoing(name).values())
        stored = asked + [plain(triple.tail) for triples in edges for triple in triples]
        if not all(any(word in value for value in stored) for word in words):
            return False
        if not (first := _NUMBER.search(rest)):
            return True
        run = numbers(rest)
        if len(run) == 1:  # so that a house number cannot back a price, it must keep the character after it
            with_unit = rest[first.start() : first.end() + 1].strip()
            stored = asked + [value for value in stored if with_unit in value]
        return any(has_run(self._scan(value)[1], run) for value in stored if has_run(value, run[:1]))
