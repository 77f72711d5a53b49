"""Nodes and edges in JSON that keep their properties in an object: APOC, Cytoscape, graphology and others."""

from collections.abc import Sequence

from krpds.readers.graphs.headings import FROM, ID, LABEL, TO
from krpds.readers.json_values import Json
from krpds.readers.reading import Place

Items = list[tuple[Place, Json]]

_BAGS = ("properties", "attributes", "metadata", "data")
_ENDS = (("start", "end"), ("source", "target"), ("from", "to"), ("fromId", "toId"), ("startNode", "endNode"))
_DRAWING = frozenset(
    ("position", "style", "classes", "group", "selected", "selectable", "locked", "grabbable")
)
_NODE_KEYS, _EDGE_KEYS = ("nodes", "vertices"), ("edges", "links", "rels", "relationships")


def is_element(item: Json) -> bool:
    """One of a list that mixes nodes and edges."""
    if not isinstance(item, dict):
        return False
    apoc = item.get("type") in ("node", "relationship") and not item.keys().isdisjoint(("labels", "start"))
    return apoc or (item.get("group") in ("nodes", "edges") and isinstance(item.get("data"), dict))


def element_lists(value: dict[str, Json]) -> list[Json]:
    """The nodes and then the edges of an object that has both, if they are of this form."""
    lists = [
        next((value[name] for name in names if name in value), None) for names in (_NODE_KEYS, _EDGE_KEYS)
    ]
    if not all(isinstance(found, list | dict) for found in lists):
        return []
    items: list[Json] = [
        item.setdefault("id", name) and item if isinstance(item, dict) and name else item
        for found in lists
        for name, item in (found.items() if isinstance(found, dict) else (("", item) for item in found or ()))
    ]
    if not all(isinstance(item, dict) for item in items):
        return []
    nested = any(isinstance(item.get(name), dict) for item in items for name in (*_BAGS, "start", "source"))
    return items if nested or isinstance(lists[0], dict) else []


def nodes_and_edges(items: Sequence[tuple[Place, Json]]) -> tuple[Items, Items]:
    """Each with its properties at the top. An edge may describe its ends, in place of a list of nodes."""
    nodes: Items = []
    edges: Items = []
    ends: dict[str, tuple[Place, Json]] = {}
    for place, item in items:
        if not isinstance(item, dict):
            nodes.append((place, item))  # to be refused
            continue
        item = item["data"] if "id" not in item and isinstance(item.get("data"), dict) else item
        pair = next((pair for pair in _ENDS if all(end in item for end in pair)), None)
        if pair is None:
            nodes.append((place, _node(item)))
            continue
        own = {}
        for heading, name in zip((FROM, TO), pair, strict=True):
            own[heading] = item[name].get("id") if isinstance(item[name], dict) else item[name]
            if isinstance(item[name], dict):
                ends.setdefault(str(own[heading]), (place, _node(item[name])))
        edges.append((place, own | _edge(item, pair)))
    listed = {str(node.get(ID)) for _, node in nodes if isinstance(node, dict)}
    return nodes + [end for own, end in ends.items() if own not in listed], edges


def _opened(item: dict[str, Json], read: Sequence[str]) -> dict[str, Json]:
    bags = [name for name in _BAGS if isinstance(item.get(name), dict)]
    unread = {*read, *bags, *(_DRAWING if "position" in item and bags else ())}
    fields = {name: value for name, value in item.items() if name not in unread}
    return fields | {name: value for bag in bags for name, value in item[bag].items()}


def _node(item: dict[str, Json]) -> dict[str, Json]:
    own = {ID: item.get("id", item.get("key"))}
    if isinstance(item.get("labels"), list):
        own[LABEL] = item["labels"]
    fields = _opened(item, ("id", "key", "labels", *["type"] * (item.get("type") == "node")))
    if "label" in item and "name" in fields and LABEL not in own:
        own[LABEL] = [fields.pop("label")]
    if "caption" in item and "name" not in fields:
        fields["name"] = fields.pop("caption")
    return own | fields


def _edge(item: dict[str, Json], ends: Sequence[str]) -> dict[str, Json]:
    marked = item.get("type") == "relationship"
    fields = _opened(item, ("id", "key", "directed", *ends, *["type"] * marked))
    names = ("relation", "label", "type", "interaction")
    label = next(
        (name for holder in (item, fields) for name in names if name in holder and name in fields), ""
    )
    return {LABEL: [item.get(label, fields.get(label))]} | {n: v for n, v in fields.items() if n != label}
