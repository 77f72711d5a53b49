"""JSON files: a list, an object keyed by name, nodes and edges, KdConv's graphs, or any of these wrapped."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from krpds.readers import headers
from krpds.readers.graphs.json_items import element_lists, is_element, nodes_and_edges
from krpds.readers.json_records import name_key, read_items, row
from krpds.readers.json_values import Json, container_lines, parse, several_values
from krpds.readers.rdf.json_ld import is_json_ld, read_json_ld
from krpds.readers.reading import NoFactsError, Origin, Place, Reading, listed, quoted
from krpds.readers.text import TextFile, read_text
from krpds.readers.triples import read_triples
from krpds.text.keys import key

_WRAPPERS = frozenset(
    ("data", "items", "records", "results", "result", "graph", "elements", "response", "rows", "数据")
)
_MOST_WRAPPER_KEYS = 20
_LIST_OF_RECORDS = re.compile(r"\s*\[\s*[{\[]")


def read_json(path: Path, reading: Reading) -> None:
    origin = Origin(path)
    text = read_text(origin, reading.options.encoding)
    if values := several_values(text):
        _Document({}, reading).read_list(
            ((n, parse(part, origin, n)) for n, part in values), path.stem, origin
        )
    else:
        _read_document(text, origin, reading)


def read_json_lines(path: Path, reading: Reading) -> None:
    origin = Origin(path)
    file = TextFile(origin, reading.options.encoding)
    if _LIST_OF_RECORDS.match(next(block for block in file.blocks() if not block.isspace())):
        return _read_document(file.read(), origin, reading)  # under the wrong ending
    lines = enumerate(file, 1)
    # Files that were joined end to end have a byte-order mark at the start of each.
    items = ((number, parse(line.lstrip("\ufeff"), origin, number)) for number, line in lines if line.strip())
    return _Document({}, reading).read_list(items, path.stem, origin)


def _read_document(text: str, origin: Origin, reading: Reading) -> None:
    value = parse(text, origin)
    if not isinstance(value, dict | list):
        raise NoFactsError(origin.error(1, "expected a list of records or an object, found a single value"))
    lines = container_lines(text, value) if "\n" in text.strip() else {}
    _Document(lines, reading).read(value, origin.path.stem, origin)


class _Document:
    def __init__(self, lines: Mapping[int, int], reading: Reading):
        self._lines, self._reading = lines, reading
        self._count = 0

    def _place(self, item: Json) -> Place:
        """An item's line; in a file that is all one line, its number."""
        self._count += 1
        return self._lines.get(id(item), f"#{self._count}")

    def read(self, value: Json, name: str, origin: Origin) -> None:
        if isinstance(value, list):
            return self.read_list(((self._place(item), item) for item in value), name, origin)
        options = value.get("options")
        if value.get("directed") is False or (
            isinstance(options, dict) and options.get("type") == "undirected"
        ):
            origin.undirected = True
        if _is_kdconv(value):
            facts = (self._triple(item, origin) for triples in value.values() for item in triples)
            read_triples(facts, "triples, listed under each entity", origin, self._reading)
        elif elements := element_lists(value):
            self._read_elements([(self._place(item), item) for item in elements], origin)
        elif is_json_ld(value) or self._is_record(value):
            self.read_list([(self._place(value), value)], name, origin)
        elif wrapped := _wrapped(value):
            self._read_wrapped(value, wrapped, name, origin)
        elif any(isinstance(item, dict) for item in value.values()):
            self._read_keyed(value, name, origin)
        elif value:
            cause = "expected a list of records, a record with a name, or a record under each name"
            raise NoFactsError(origin.error(self._lines.get(id(value), 1), cause))
        return None

    def read_list(self, items: Iterable[tuple[Place, Json]], name: str, origin: Origin) -> None:
        items = iter(items)
        first = next(items, None)
        items = chain([first] if first else [], items)
        if first and is_json_ld(first[1]):
            read_json_ld(list(items), self._lines, origin, self._reading)
        elif first and is_element(first[1]):
            self._read_elements(list(items), origin)
        else:
            read_items(items, name, origin, self._reading, self._lines)

    def _read_elements(self, items: list[tuple[Place, Json]], origin: Origin) -> None:
        for name, found in zip(("nodes", "edges"), nodes_and_edges(items), strict=True):
            if found:
                read_items(found, name, origin, self._reading, self._lines)
                origin = Origin(origin.path, undirected=origin.undirected)

    def _triple(self, item: Json, origin: Origin) -> tuple[str, str, str, str]:
        found = row(self._place(item), item, origin)
        if len(cells := found.cells) != 3:
            raise origin.error(found.place, f"expected [head, relation, tail], found a list of {len(cells)}")
        return origin.source(found.place), cells[0], cells[1], cells[2]

    def _is_record(self, value: dict[str, Json]) -> bool:
        plain = tuple(name for name, item in value.items() if isinstance(item, str))
        if headers.triple_columns(plain):
            return True
        chosen = headers.chosen_column(plain, self._reading.options.entity_column)
        named = chosen is not None or name_key(plain) is not None
        return named and not any(key(name) in (*_WRAPPERS, "entities", "nodes") for name in _wrapped(value))

    def _read_wrapped(self, value: dict[str, Json], wrapped: list[str], name: str, origin: Origin) -> None:
        inside = set(wrapped)
        if unread := [quoted(own) for own, item in value.items() if item and own not in inside]:
            origin.remarks.append(f"did not read {listed(unread)}")
        for own in wrapped:
            inner = Origin(origin.path, None, [f"under {quoted(own)}", *origin.remarks], origin.undirected)
            self.read(value[own], name if key(own) in _WRAPPERS or not own else own, inner)

    def _read_keyed(self, value: dict[str, Json], name: str, origin: Origin) -> None:
        """The keys are names, unless the records hold their own; then the keys are ids."""
        if unread := [quoted(own) for own, item in value.items() if not isinstance(item, dict)]:
            origin.remarks.append(f"did not read {listed(unread)}")
        keyed = {own: item for own, item in value.items() if isinstance(item, dict)}
        by_id = self._name_themselves(keyed)
        items = []
        for own, item in keyed.items():
            place = self._place(item)
            if by_id:
                extra = {} if own in item.values() else {"key" if "id" in item else "id": own}
                items.append((place, item | {heading: own for heading in extra if heading not in item}))
            elif own:
                items.append((place, {"name": own, **item}))
            else:
                raise origin.error(place, "no name: the record's key is empty")
        read_items(items, name, origin, self._reading, self._lines)

    def _name_themselves(self, keyed: dict[str, dict[str, Json]]) -> bool:
        first, *others = keyed.values()
        plain = (heading for heading, value in first.items() if not isinstance(value, dict))
        shared = tuple(heading for heading in plain if all(heading in item for item in others))
        if headers.chosen_column(shared, self._reading.options.entity_column) is not None:
            return True
        if headers.name_column(shared) is not None or headers.triple_columns(shared):
            return True
        return name_key(shared) is not None and all(any(map(str.isdigit, name)) for name in keyed)


def _is_kdconv(value: dict[str, Json]) -> bool:
    """Whether each entity's name leads to a list of its triples."""
    return all(isinstance(triples, list) for triples in value.values()) and any(
        isinstance(triple, list) and triple and str(triple[0]).strip() == name
        for name, triples in value.items()
        for triple in triples[:1]
    )


def _wrapped(value: dict[str, Json]) -> list[str]:
    """The keys under which an object only holds the data, as in `{"count": 2, "items": [...]}`."""
    lists = [
        name
        for name, item in value.items()
        if isinstance(item, list) and item and isinstance(item[0], dict | list)
    ]
    if len(value) > _MOST_WRAPPER_KEYS:
        return lists
    objects = {name: item for name, item in value.items() if isinstance(item, dict) and item}
    tables = [name for name, item in objects.items() if _is_keyed_table(item) or _holds_lists(item)]
    known = [name for name in objects if key(name) in (*_WRAPPERS, "entities")]
    if len(objects) > 1 and _is_keyed_table(objects):
        return lists  # entities that look alike, whatever they are called or hold
    return lists + list(dict.fromkeys(known + tables if lists or len(tables) == len(objects) else known))


def _holds_lists(value: dict[str, Json]) -> bool:
    """Whether an object is mostly lists of records, and so no record itself."""
    lists = sum(
        isinstance(item, list) and bool(item) and isinstance(item[0], dict) for item in value.values()
    )
    return 2 * lists > len(value) or (lists > 1 and name_key(tuple(value)) is None)


def _is_keyed_table(value: dict[str, Json]) -> bool:
    """Whether an object holds only objects, and they have a key in common."""
    if len(value) < 2 or not all(isinstance(item, dict) for item in value.values()):
        return False
    first, *others = value.values()
    return any(not first.keys().isdisjoint(other) for other in others)
