"""JSON files: a list, an object keyed by name, KdConv's graphs, or any of these inside a wrapper."""

from pathlib import Path

from krpds.readers import headers
from krpds.readers.json_records import Flattener, name_key, read_items, row, scalar
from krpds.readers.json_values import Json, container_lines, parse
from krpds.readers.reading import Origin, Place, Reading, listed, quoted
from krpds.readers.records import Record, read_records, read_triples
from krpds.readers.text import read_text
from krpds.text.keys import key

_WRAPPERS = frozenset(
    ("data", "items", "records", "results", "result", "entities", "graph", "response", "数据")
)
_MOST_WRAPPER_KEYS = 20


def read_json(path: Path, reading: Reading) -> None:
    origin = Origin(path)
    read_document(read_text(origin, reading.options.encoding), origin, reading)


def read_document(text: str, origin: Origin, reading: Reading) -> None:
    value = parse(text, origin)
    if not isinstance(value, dict | list):
        raise origin.error(1, "expected a list of records or an object, found a single value")
    lines = container_lines(text, value) if "\n" in text.strip() else {}
    _Document(lines, reading).read(value, origin)


class _Document:
    def __init__(self, lines: dict[int, int], reading: Reading):
        self._lines, self._reading = lines, reading
        self._count = 0

    def _place(self, item: Json) -> Place:
        """An item's line; in a file that is all one line, its number."""
        self._count += 1
        return self._lines.get(id(item), f"#{self._count}")

    def read(self, value: Json, origin: Origin) -> None:
        if isinstance(value, dict) and _is_kdconv(value):
            facts = (self._triple(item, origin) for triples in value.values() for item in triples)
            read_triples(facts, "triples, listed under each entity", origin, self._reading)
        elif isinstance(value, list):
            read_items(((self._place(item), item) for item in value), origin, self._reading)
        elif self._is_record(value):
            read_items([(self._place(value), value)], origin, self._reading)
        elif wrapped := _wrapped(value):
            self._read_wrapped(value, wrapped, origin)
        elif any(isinstance(item, dict) for item in value.values()):
            self._read_keyed(value, origin)
        elif value:
            cause = "expected a list of records, a record with a name, or a record under each name"
            raise origin.error(self._lines.get(id(value), 1), cause)

    def _triple(self, item: Json, origin: Origin) -> tuple[Place, str, str, str]:
        place, cells, _ = row(self._place(item), item, origin)
        if len(cells) != 3:
            raise origin.error(place, f"expected [head, relation, tail], found a list of {len(cells)}")
        return place, cells[0], cells[1], cells[2]

    def _is_record(self, value: dict[str, Json]) -> bool:
        plain = tuple(name for name, item in value.items() if isinstance(item, str))
        if headers.triple_columns(plain):
            return True
        chosen = headers.chosen_column(plain, self._reading.options.entity_column)
        named = chosen is not None or name_key(plain) is not None
        return named and not any(key(name) in _WRAPPERS for name in _wrapped(value))

    def _read_wrapped(self, value: dict[str, Json], wrapped: list[str], origin: Origin) -> None:
        inside = set(wrapped)
        if unread := [quoted(name) for name, item in value.items() if item and name not in inside]:
            origin.remarks.append(f"did not read {listed(unread)}")
        start = len(self._reading.triples)
        for name in wrapped:
            before = len(self._reading.tables)
            self.read(value[name], Origin(origin.path, remarks=[f"under {quoted(name)}", *origin.remarks]))
            if key(name) not in _WRAPPERS and self._reading.tables[before:]:
                self._reading.tables[before].name = name
        if isinstance(value.get("nodes"), list) and inside & {"edges", "links"}:
            self._name_nodes(value["nodes"], start)

    def _name_nodes(self, nodes: list[Json], start: int) -> None:
        """In a file of nodes and edges, the edges give ids where the graph needs names."""
        names = {
            scalar(node["id"]): scalar(node[naming])
            for node in nodes
            if isinstance(node, dict) and (naming := name_key(tuple(node)))
            if isinstance(node.get("id"), str) and isinstance(node[naming], str)
        }
        triples, named = self._reading.triples, set(names.values())
        triples[start:] = [
            triple._replace(head=names[triple.head], tail=names.get(triple.tail, triple.tail))
            if triple.head in names and triple.head not in named
            else triple
            for triple in triples[start:]
        ]

    def _read_keyed(self, value: dict[str, Json], origin: Origin) -> None:
        """The keys are names, unless the records hold their own; then the keys are ids."""
        if unread := [quoted(name) for name, item in value.items() if not isinstance(item, dict)]:
            origin.remarks.append(f"did not read {listed(unread)}")
        flattener = Flattener(origin)
        keyed = {
            name: flattener.record(self._place(item), item)
            for name, item in value.items()
            if isinstance(item, dict)
        }
        if self._name_themselves(keyed):
            for name, record in keyed.items():
                if name not in record.fields.values():
                    record.fields.setdefault("key" if "id" in record.fields else "id", name)
            read_records(list(keyed.values()), origin, self._reading)
        elif "" in keyed:
            raise origin.error(keyed[""].place, "no name: the record's key is empty")
        else:
            named = [Record(place, {"name": name, **fields}) for name, (place, fields) in keyed.items()]
            read_records(named, origin, self._reading)
        flattener.add_inner_entities(self._reading)

    def _name_themselves(self, keyed: dict[str, Record]) -> bool:
        first, *others = (record.fields for record in keyed.values())
        shared = tuple(heading for heading in first if all(heading in fields for fields in others))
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
    tables = [name for name, item in objects.items() if _is_keyed_table(item)]
    known = [name for name in objects if key(name) in _WRAPPERS]
    if len(objects) > 1 and _is_keyed_table(objects):
        return lists  # entities that look alike, whatever they are called or hold
    return lists + list(dict.fromkeys(known + tables if lists or len(tables) == len(objects) else known))


def _is_keyed_table(value: dict[str, Json]) -> bool:
    """Whether an object holds only objects, and they have a key in common."""
    if len(value) < 2 or not all(isinstance(item, dict) for item in value.values()):
        return False
    first, *others = value.values()
    return any(not first.keys().isdisjoint(other) for other in others)
