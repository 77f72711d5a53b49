"""What `krpds graph info` shows: counts, relations, and what will hurt answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rapidfuzz.distance import OSA

from krpds.readers.reading import listed, quoted
from krpds.store.graph import Graph
from krpds.text.keys import has_han, key
from krpds.triple import Triple

MOST_WARNINGS = 20  # of each kind
MOST_NAMES = 50_000  # compared with one another
MOST_FACTS = 100_000  # of each relation, that are looked through
_NEIGHBOURS = 4
_LONGEST_NAME = 100
_SERIAL = re.compile(r"[\d零〇一二三四五六七八九十]+|\b[A-Z]\b|\b[IVX]+\b")


@dataclass(frozen=True)
class RelationSummary:
    name: str
    facts: int
    holds: str  # "values", "entities", "passages" or "aliases"
    example: str


@dataclass(frozen=True)
class Problem:
    kind: str  # "shared name", "similar names" or "conflicting values"
    message: str


@dataclass(frozen=True)
class Report:
    triples: int
    entities: int
    relations: list[RelationSummary]  # the most used first
    notes: list[str]
    warnings: list[Problem]


def describe(graph: Graph) -> Report:
    size, entities, graph = len(graph), sum(k.rows for k in graph.store.schema.kinds.values()), graph.indexed
    links = {relation.name for relation in graph.store.stretches if relation.type == "link"}
    relations = [_summary(graph, relation, relation in links) for relation in graph.relations]
    relations.sort(key=lambda relation: -relation.facts)
    warnings = [
        *_first("shared name", graph.warnings),
        *_similar_names(graph, [relation.name for relation in relations if relation.holds == "entities"]),
        *_first("conflicting values", _conflicts(graph)),
    ]
    return Report(size, entities, relations, list(graph.notes), warnings)


def _summary(graph: Graph, relation: str, linked: bool) -> RelationSummary:
    triples = graph.relations[relation]
    if relation in graph.alias_relations:
        holds = "aliases"
    elif relation in graph.passage_relations:
        holds = "passages"
    else:
        holds = "entities" if linked else "values"
    return RelationSummary(relation, len(triples), holds, triples[0].tail[:200])


def _first(kind: str, messages: Iterable[str]) -> list[Problem]:
    messages = iter(messages)
    shown = [Problem(kind, message) for message in islice(messages, MOST_WARNINGS)]
    more = sum(1 for _ in messages)
    return [*shown, Problem(kind, f"and {more:,} more")] if more else shown


def _similar_names(graph: Graph, linking_relations: Sequence[str]) -> list[Problem]:
    """Among the entities, and the values that were probably meant to be entities."""
    kinds = graph.store.schema.kinds
    named = (record for kind in kinds.values() if kind.has_names for record in graph.store.records(kind))
    sources = {record.name: record.source for record in islice(named, MOST_NAMES + 1)}
    for relation in linking_relations if len(sources) <= MOST_NAMES else ():
        for triple in islice(graph.relations[relation], MOST_FACTS):
            if triple.tail not in graph.entities:
                sources.setdefault(triple.tail, triple.source)
    names = [name for name in islice(sources, MOST_NAMES) if len(name) <= _LONGEST_NAME]
    messages = (
        f"{quoted(one)} ({sources[one]}) and {quoted(other)} ({sources[other]}) {difference}"
        for one, other, difference in _near_pairs(names)
    )
    problems = _first("similar names", messages)
    if len(sources) > MOST_NAMES:
        total = max(len(sources), sum(kind.rows for kind in kinds.values() if kind.has_names))
        message = f"only the first {MOST_NAMES:,} of {total:,} names were compared"
        problems.append(Problem("similar names", message))
    return problems


def _near_pairs(names: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Names one slip apart share a start or an end, so they sort close together forwards or backwards."""
    by_key: dict[str, str] = {}
    for name in names:
        folded = key(name)
        if folded and (first := by_key.setdefault(folded, name)) != name:
            yield first, name, "differ only in case, spacing, punctuation or script"
    keys = [folded for folded in by_key if len(folded) >= (4 if has_han(folded) else 5)]
    seen = set()
    for order in (sorted(keys), sorted(keys, key=lambda folded: folded[::-1])):
        for place, one in enumerate(order):
            for other in order[place + 1 : place + 1 + _NEIGHBOURS]:
                if OSA.distance(one, other, score_cutoff=1) > 1 or (pair := frozenset((one, other))) in seen:
                    continue
                # "Room 12" and "Room 13", or "Hall A" and "Hall B", are meant to differ.
                if _SERIAL.sub("", by_key[one]).strip() != _SERIAL.sub("", by_key[other]).strip():
                    seen.add(pair)
                    yield by_key[one], by_key[other], "differ by one character"


def _conflicts(graph: Graph) -> Iterator[str]:
    """Values from different rows, where the relation mostly has one value or each file gives one."""
    several = {relation.name for relation in graph.store.stretches if relation.many}
    for relation in filter((several - graph.alias_relations).__contains__, graph.relations):
        if relation in graph.passage_relations:
            continue
        by_head: dict[str, list[Triple]] = {}
        for triple in islice(graph.relations[relation], MOST_FACTS):
            by_head.setdefault(triple.head, []).append(triple)
        groups = [triples for triples in by_head.values() if len(triples) > 1]
        mostly_single = 2 * len(groups) <= len(by_head) + 1
        for triples in groups:
            if len({triple.source for triple in triples}) < len(triples):
                continue  # a list in one record
            if mostly_single or len({triple.source.partition(":")[0] for triple in triples}) == len(triples):
                values = listed([f"{quoted(triple.tail)} ({triple.source})" for triple in triples], 3)
                yield f"{quoted(triples[0].head)} has {len(triples)} values of {quoted(relation)}: {values}"
