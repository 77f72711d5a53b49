"""Bare triples as records, where the name is the identity."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from krpds import progress
from krpds.readers.reading import Triples
from krpds.store.inference.draft import Column, Draft, Entry, Node, once_each
from krpds.store.inference.gathering import Gathering
from krpds.text.keys import key

_TYPE_RELATIONS = frozenset(
    map(key, "type|rdf:type|is a|instance of|kind|class|entity type|类型|实体类型".split("|"))
)
_MOST_KINDS = 50

Sourced = tuple[str, str, str, str]  # a head, a relation, a tail and their source


def with_one_spelling(triples: Triples) -> Iterator[Sourced]:
    """Heads that differ only in case or spacing are one thing, unless they give rival values."""
    usual, size, found = _usual_spellings(triples), len(triples), iter(triples)
    if usual:
        found = ((usual.get(h, h), relation, usual.get(t, t), source) for h, relation, t, source in found)
    return progress.reported(found, "Gathering records", size)


def _usual_spellings(triples: Triples) -> dict[str, str]:
    firsts: dict[str, str] = {}
    spellings: dict[str, list[str]] = {}
    for head in dict.fromkeys(triples.heads):
        if (first := firsts.setdefault(" ".join(head.casefold().split()), head)) != head:
            spellings.setdefault(first, [first]).append(head)
    groups = spellings.values()
    facts: dict[str, dict[str, set[str]]] = {head: {} for heads in groups for head in heads}
    for head, relation, tail, _ in triples if facts else ():
        if head in facts:
            facts[head].setdefault(relation, set()).add(tail)
    usual = {}
    for heads in groups:
        said: dict[str, set[str]] = {}
        if all(said.setdefault(r, tails) == tails for head in heads for r, tails in facts[head].items()):
            usual.update(dict.fromkeys(heads, heads[0]))
    return usual


def add_triples(gathering: Gathering, triples: Iterable[Sourced]) -> None:
    """One kind, named after the first file. A triple is one fact, so its value is never split or dropped."""
    draft = None
    nodes: dict[str, Node] = {}
    entries: dict[str, list[Entry]] = {}
    for head, relation, tail, source in triples:
        place = gathering.places.add(source)
        if draft is None:
            draft = gathering.new_draft(PurePath(source.partition(":")[0]).stem or "triples")
        if (node := nodes.get(head)) is None:
            node = nodes[head] = gathering.new_node(draft, place, head)
        if (known := entries.get(relation)) is None:
            known = entries[relation] = []
        known.append(Entry(node, tail, place))
    if draft is not None:
        draft.of_triples = True
        for relation, known in entries.items():
            draft.columns[relation] = Column(
                relation, relation, once_each(known), whole=True, of_triples=True
            )


def split_by_type(gathering: Gathering, draft: Draft) -> None:
    """Into a kind for each type, where the types have different relations. Cuisines are no kinds."""
    column = next((column for column in draft.shown if key(column.heading) in _TYPE_RELATIONS), None)
    if column is None or 2 * column.filled <= len(draft.nodes):
        return
    types = {node: entry.shown for node, entry in column.by_node().items()}
    sizes = Counter(types.values())
    if not 1 < len(sizes) <= min(_MOST_KINDS, len(types) - 1):
        return
    used: dict[str, set[Column]] = {name: set() for name in sizes}
    for other in draft.shown:
        for name in {types[e.node] for e in other.entries if e.node in types and other is not column}:
            used[name].add(other)
    usual = used[sizes.most_common(1)[0][0]]
    if not any(2 * len(own & usual) <= len(own | usual) and own - usual for own in used.values()):
        return
    kinds = {
        name: gathering.new_draft(name) for name in dict.fromkeys(types[n] for n in draft.nodes if n in types)
    }
    for node in draft.nodes:
        if node in types:
            node.draft = kinds[types[node]]
            node.draft.of_triples = True
            node.draft.nodes.append(node)
    draft.nodes = [node for node in draft.nodes if node.draft is draft]
    for whole in draft.shown:
        entries, whole.entries = whole.entries, []
        for entry in entries:
            columns = entry.node.draft.columns
            if whole.heading not in columns:
                columns[whole.heading] = replace(whole, entries=[])
            columns[whole.heading].entries.append(entry)
