"""The nodes of a graph file as a table for each kind."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from krpds.readers.reading import Origin
from krpds.readers.table import Cell, Row, Table

MOST_KINDS = 50


@dataclass(slots=True)
class Node:
    id: str
    kind: str
    origin: Origin
    source: str
    name: str = ""
    facts: list[tuple[str, Cell, str]] = field(default_factory=list)  # a heading, a value and its source
    aliases: list[str] = field(default_factory=list)


def choose_kinds(labels: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each node's commonest label, passing over one that every node has beside its own.

    Beyond the commonest kinds, a node has none.
    """
    counts = Counter(label for own in labels.values() for label in own)
    several = all(len(own) > 1 for own in labels.values() if own)
    labelled = sum(map(bool, labels.values()))
    kinds = {
        node: max(own, key=lambda label: 0 if several and counts[label] == labelled else counts[label])
        for node, own in labels.items()
        if own
    }
    common = {kind for kind, _ in Counter(kinds.values()).most_common(MOST_KINDS)}
    return {node: kind for node, kind in kinds.items() if kind in common}


def node_tables(nodes: Iterable[Node]) -> list[Table]:
    groups: dict[tuple[int, str], list[Node]] = {}
    for node in nodes:
        groups.setdefault((id(node.origin), node.kind), []).append(node)
    return [_table(group) for group in groups.values()]


def _table(nodes: Collection[Node]) -> Table:
    headings: dict[str, int] = {}
    rows = []
    for node in nodes:
        columns = [headings.setdefault(heading, len(headings)) for heading, _, _ in node.facts]
        cells, sources = [fact[1] for fact in node.facts], [fact[2] for fact in node.facts]
        rows.append(Row(node.source, cells, node.id, node.name, tuple(node.aliases), sources, columns))
    first = next(iter(nodes))
    return Table(first.kind, first.origin, list(headings), rows)
