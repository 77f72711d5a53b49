"""Ordinary tables that prove to be a list of edges and a list of nodes, as Gephi and D3 have them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from krpds.readers import headers
from krpds.readers.graphs.headings import FROM, ID, LABEL, TO, UNDIRECTED, VALUE, renamed
from krpds.readers.table import Table, texts
from krpds.text.keys import key

_ENDS = [
    (key(f"{start} {ending}"), key(f"{end} {ending}"))
    for start, end in [
        *(("source", "target"), ("from", "to"), ("src", "dst"), ("src", "tgt"), ("source", "destination")),
        *(("start", "end"), ("起点", "终点"), ("源实体", "目标实体")),
    ]
    for ending in ("", "id", "node", "node id")
] + [("headid", "tailid"), ("subjectid", "objectid")]
_IDS = ("id", "nodeid", "entityid", "key", "编号")
_EDGE_LABELS = (
    *("relation", "relationship", "relationtype", "relationshiptype", "edgetype", "predicate", "rel"),
    *("关系", "label", "type", "interaction"),
)
_DIRECTIONS = frozenset(("directed", "undirected", "mixed", "mutual"))
_NODE_LIST = re.compile(r"(?i)(?<![a-z])(?:nodes?|vertices|vertex|entities)(?![a-z])|节点|实体")
EDGE_LIST = re.compile(
    r"(?i)(?<![a-z])(?:edges?|edgelist|links|rels|relations|relationships)(?![a-z])|^(?:边|关系)$"
)
_MOST_MISSING = 0.2  # of the ends, from a table that is not called a list of nodes


def may_list_edges(table: Table) -> bool:
    return bool(_edge_ends(table.headings) or headers.triple_columns(table.headings))


def _edge_ends(headings: Sequence[str]) -> tuple[int, int] | None:
    keys = [headers.heading_key(heading) for heading in headings]
    return next(((keys.index(a), keys.index(b)) for a, b in _ENDS if a in keys and b in keys), None)


def as_graph(edges: Table, others: Sequence[Table]) -> tuple[Table, dict[int, Table]] | None:
    """The edges, and their lists of nodes by the `id` of the table that each was."""
    if not (ends := _edge_ends(edges.headings)):
        return _triples_of_ids(edges, others)
    direction = _direction_column(edges)
    unsaid = ["" if n == direction else heading for n, heading in enumerate(edges.headings)]
    label = headers.find(unsaid, _EDGE_LABELS)
    said = direction is not None or bool(EDGE_LIST.search(edges.name))
    said = said or (label is not None and headers.heading_key(edges.headings[ends[0]]).endswith("id"))
    plain_ends = headers.heading_key(edges.headings[ends[0]]) in ("source", "src")
    if not (said or headers.triple_columns(edges.headings) or (plain_ends and _only_joins(edges, label))):
        return None
    nodes = _node_lists(
        {text for row in edges.rows for n in ends for text in texts(row.cells[n])}, edges, others
    )
    if not nodes and direction is None and (label is not None or not plain_ends):
        return None  # triples, whose tails need not be things
    own_id = headers.find(edges.headings, ("id", "key"))
    names = {own_id: "", ends[0]: FROM, ends[1]: TO, label: LABEL, direction: UNDIRECTED}
    return renamed(edges, names), nodes


def _triples_of_ids(triples: Table, others: Sequence[Table]) -> tuple[Table, dict[int, Table]] | None:
    """Triples whose heads are the ids of another table, and whose tails may be."""
    columns = headers.triple_columns(triples.headings)
    keyed = [table for table in others if headers.find(table.headings, _IDS) is not None]
    if not columns or not keyed:
        return None
    head, relation, tail = columns
    heads = {text for row in triples.rows for text in texts(row.cells[head])}
    nodes = _node_lists(heads, triples, keyed, by_id_alone=True)
    if not (ids := {row.cells[-1] for table in nodes.values() for row in table.rows}):
        return None
    ends: dict[str, list[bool]] = {}
    for row in triples.rows:
        ends.setdefault(str(row.cells[relation]), []).append(ids.issuperset(texts(row.cells[tail])))
    links = {name for name, found in ends.items() if sum(found) >= (1 - _MOST_MISSING) * len(found)}
    rows = [
        row._replace(cells=[*row.cells, "" if str(row.cells[relation]) in links else row.cells[tail]])
        for row in triples.rows
        if row.cells[tail]
    ]
    edges = replace(triples, headings=[*triples.headings, VALUE], rows=rows)
    return renamed(edges, {head: FROM, relation: LABEL, tail: TO}), nodes


def _only_joins(edges: Table, label: int | None) -> bool:
    """A glossary has a source and a target too."""
    return label is not None or headers.find(edges.headings, ("weight",)) is not None


def _direction_column(table: Table) -> int | None:
    column = headers.find(table.headings, ("type",))
    if column is None:
        return None
    values = {text.lower() for row in table.rows for text in texts(row.cells[column])}
    return column if values <= _DIRECTIONS else None


def _node_lists(
    ends: set[str], edges: Table, others: Sequence[Table], by_id_alone: bool = False
) -> dict[int, Table]:
    """Small numbers are the ids of any table, so the nearest tables are tried first, and none may overlap."""
    beside = [table for table in others if table.origin.path.parent == edges.origin.path.parent]
    inside = [table for table in beside if table.origin.path == edges.origin.path]
    family = _family(edges)
    for tables in inside, [table for table in beside if _family(table) == family], beside, others:
        called = [] if by_id_alone else [table for table in tables if _NODE_LIST.search(table.name)]
        found, held, rows = {}, set[str](), 0
        for table in called or tables:
            if listed := _with_ids(table, ends, bool(called)):
                found[id(table)], ids = listed
                held, rows = held | ids, rows + len(ids)
        if found and len(held) == rows and len(ends - held) <= (1 if called else _MOST_MISSING) * len(ends):
            return found
    return {}


def _family(table: Table) -> str:
    """`rail_nodes` goes with `rail_edges`."""
    return key(_NODE_LIST.sub("", EDGE_LIST.sub("", table.origin.path.stem)))


def _with_ids(table: Table, ends: set[str], called_nodes: bool) -> tuple[Table, set[str]] | None:
    """Edges give a node's id; in a list of nodes that has none, its name or its place."""
    column = headers.find(table.headings, _IDS)
    choices = [] if column is None else [["".join(texts(row.cells[column])) for row in table.rows]]
    if called_nodes:
        if (naming := headers.find(table.headings, ("name", "label", "title", "名称"))) is not None:
            choices.append(["".join(texts(row.cells[naming])) for row in table.rows])
        choices.append([str(place) for place in range(len(table.rows))])
    for ids in choices:
        if not ends.isdisjoint(ids) and (called_nodes or len(set(ids)) == len(ids)):
            rows = [row._replace(cells=[*row.cells, own]) for row, own in zip(table.rows, ids, strict=True)]
            return replace(table, headings=[*table.headings, ID], rows=rows), set(ids)
    return None
