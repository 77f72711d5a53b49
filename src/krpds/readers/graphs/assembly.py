"""From tables of nodes and edges to the tables of their kinds."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from krpds.readers import headers
from krpds.readers.graphs.headings import ABOUT_ENDS, FROM, ID, LABEL, NAME, TO, UNDIRECTED, VALUE
from krpds.readers.graphs.lists import EDGE_LIST
from krpds.readers.nodes import MOST_KINDS, Node, choose_kinds, node_tables
from krpds.readers.reading import Origin, Reading, counted, listed, quoted
from krpds.readers.table import Cell, PlainRows, Ref, Table, texts

_UNLABELLED = "connected to"
_KINDS = ("labels", "nodetype", "entitytype", "type", "kind", "类型")
_SERIAL = re.compile(r"(?:\D{0,12}[-_:/ ]?)\d[-\d:]*|(?:\d+:)?[\da-fA-F-]{16,}(?::\d+)?")
_VERB = re.compile(r"[A-Z_]{3,}|[A-Za-z_ ]+(?:s|ed|[_ ](?:to|in|of|by|at|on|for|with))")  # as a list's name
_NO_WEIGHT = ("1", "1.0")

Fields = dict[str, Cell]


class Edge(NamedTuple):
    start: Node
    end: Node
    both_ways: bool
    properties: Fields
    source: str
    origin: Origin


def graph_tables(parts: Sequence[Table], reading: Reading) -> list[Table]:
    edge_lists = [part for part in parts if FROM in part.headings and TO in part.headings]
    node_lists = [part for part in parts if ID in part.headings and FROM not in part.headings]
    scopes = _Scopes(node_lists, edge_lists)
    nodes = _nodes(node_lists, scopes)
    edges: dict[str, list[Edge]] = {}
    for part in edge_lists:
        for label, edge in _edges(part, nodes, scopes):
            edges.setdefault(label, []).append(edge)
    tables = []
    linked: dict[int, tuple[Origin, dict[str, int]]] = {}
    for label, group in edges.items():
        described = any(edge.properties.keys() - {"weight", "Weight"} for edge in group) or any(
            value not in _NO_WEIGHT for edge in group for value in edge.properties.values()
        )
        directed = not any(edge.both_ways for edge in group)
        if described:
            tables += _edge_tables(label, group, directed)
        for edge in () if described and directed else group:
            edge.start.facts.append((label, Ref(edge.end.id), edge.source))
            if edge.both_ways:
                edge.end.facts.append((label, Ref(edge.start.id), edge.source))
            if not described:
                counts = linked.setdefault(id(edge.origin), (edge.origin, {}))[1]
                counts[label] = counts.get(label, 0) + 1
    for origin, counts in linked.values():
        links = listed([quoted(label) for label in counts])
        reading.note(origin, f"read {counted(sum(counts.values()), 'edge')} as the links {links}")
        origin.remarks = []
    return [*node_tables(nodes.values()), *tables]


class _Scopes:
    """Two graphs may both number their nodes from 0. One is a file with nodes and edges, or else a folder."""

    def __init__(self, node_lists: Sequence[Table], edge_lists: Sequence[Table]):
        self._whole = {part.origin.path for part in node_lists} & {part.origin.path for part in edge_lists}
        with_edges = {self._scope(part) for part in edge_lists}
        self._prefixes: dict[Path, str] = {}
        owners: dict[str, Path] = {}
        for part in node_lists:
            scope, column = self._scope(part), part.headings.index(ID)
            ids = [text for row in part.rows for text in texts(row.cells[column]) if _SERIAL.fullmatch(text)]
            shared = sum(owners.setdefault(own, scope) != scope for own in ids)
            if shared and (scope in with_edges or not edge_lists):
                self._prefixes.setdefault(scope, f"{scope.stem} ({len(self._prefixes) + 2}) ")

    def _scope(self, part: Table) -> Path:
        return part.origin.path if part.origin.path in self._whole else part.origin.path.parent

    def prefix(self, part: Table) -> str:
        return self._prefixes.get(self._scope(part), "")


def _fields(part: Table) -> Iterator[tuple[Fields, str]]:
    for row in part.rows:
        fields: Fields = {}
        for heading, cell in zip(part.headings, row.cells, strict=True):
            if heading and cell:
                fields[heading] = [*texts(fields[heading]), *texts(cell)] if heading in fields else cell
        yield fields, row.source


def _own(fields: Fields, heading: str, part: Table, source: str) -> str:
    if not (text := " ".join(texts(fields.pop(heading, "")))):
        cause = "a node has no id" if heading == ID else "an edge lacks one of its ends"
        raise part.origin.error(part.origin.place(source), cause)
    return text


def _nodes(parts: Sequence[Table], scopes: _Scopes) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    labels: dict[str, list[str]] = {}
    for part in parts:
        kind_heading, prefix = _kind_heading(part), scopes.prefix(part)
        has_names = any(headers.marks_names(h) for h in part.headings if h not in (kind_heading, NAME, LABEL))
        for fields, source in _fields(part):
            own = _own(fields, ID, part, source)
            known = prefix + own in nodes
            node = nodes.setdefault(prefix + own, Node(prefix + own, part.name, part.origin, source))
            given = labels.setdefault(node.id, [])
            given += (label for label in texts(fields.pop(kind_heading, "")) if label not in given)
            node.name = node.name or "".join(texts(fields.pop(NAME, "")))
            if not node.name and not has_names and not _SERIAL.fullmatch(own):
                node.name = own
            node.facts += (
                (heading, cell, source)
                for heading, cell in fields.items()
                if heading[0] != "~" and cell != node.name and [cell] != given
                if not known or all(fact[:2] != (heading, cell) for fact in node.facts)
            )
    kinds = choose_kinds(labels)
    for own, node in nodes.items():
        node.kind = kinds.get(own, node.kind)
        if others := [label for label in labels[own] if label != node.kind]:
            node.facts.append(("type", others, node.source))
    return nodes


def _kind_heading(part: Table) -> str:
    """With a name beside it, a `label` that recurs says what a node is."""
    if LABEL in part.headings:
        return LABEL
    named = headers.name_column(part.headings) is not None
    for word in (*_KINDS, *["label"] * named):
        if (column := headers.find(part.headings, [word])) is not None:
            kinds = {text for row in part.rows for text in texts(row.cells[column])}
            few = len(kinds) <= MOST_KINDS and (word != "label" or len(kinds) < len(part.rows))
            if few and all(any(map(str.isalpha, kind)) for kind in kinds):
                return part.headings[column]
    return LABEL


def _edges(part: Table, nodes: dict[str, Node], scopes: _Scopes) -> Iterator[tuple[str, Edge]]:
    """An end that no list describes is a node all the same."""
    prefix = scopes.prefix(part)
    is_verb = _VERB.fullmatch(part.name) and not EDGE_LIST.search(part.name)
    usual = part.name if is_verb else _UNLABELLED
    for fields, source in _fields(part):
        ends = []
        for heading in (FROM,) if VALUE in fields else (FROM, TO):
            own = _own(fields, heading, part, source)
            if prefix + own not in nodes:
                nodes[prefix + own] = Node(
                    prefix + own, "nodes", part.origin, source, own * (not own.isdigit())
                )
            ends.append(nodes[prefix + own])
            if ABOUT_ENDS in fields:
                ends[-1].facts.append((ABOUT_ENDS[1:], fields[ABOUT_ENDS], source))
        if VALUE in fields:
            ends[0].facts += ((label, fields[VALUE], source) for label in texts(fields.get(LABEL, "")))
            continue
        way = "".join(texts(fields.get(UNDIRECTED, ""))).lower()
        both_ways = way in ("undirected", "mutual") if way else part.origin.undirected
        properties = {heading: cell for heading, cell in fields.items() if heading[0] != "~"}
        for label in texts(fields.get(LABEL, "")) or [usual]:
            yield label, Edge(ends[0], ends[1], both_ways, properties, source, part.origin)


def _edge_tables(label: str, edges: Sequence[Edge], directed: bool) -> list[Table]:
    """Edges with properties are records too."""
    headings = list(dict.fromkeys(heading for edge in edges for heading in edge.properties))
    ends = ["from node", "to node"] if {"from", "to"} & set(headings) else ["from", "to"]
    by_origin: dict[int, list[Edge]] = {}
    for edge in edges:
        by_origin.setdefault(id(edge.origin), []).append(edge)

    def rows(own: Sequence[Edge]) -> PlainRows:
        cells = ([Ref(e.start.id), Ref(e.end.id), *(e.properties.get(h, "") for h in headings)] for e in own)
        return PlainRows(2 + len(headings), zip((edge.source for edge in own), cells, strict=True))

    name = label if directed else f"{label} edges"
    return [
        Table(name, own[0].origin, [*ends, *headings], rows(own), edges=directed)
        for own in by_origin.values()
    ]
