"""A JSON list as a table. Nested objects join their keys, and nested lists of objects are tables too."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from krpds.readers import headers
from krpds.readers.grid import read_grid
from krpds.readers.grid.rows import Row, is_figure
from krpds.readers.json_values import Json
from krpds.readers.limits import MAX_JOINED_KEY_CHARACTERS
from krpds.readers.packed import Repeats
from krpds.readers.reading import Origin, Place, Reading, quoted
from krpds.readers.records import Record, table_of
from krpds.readers.table import Cell, Ref, Table, texts
from krpds.readers.triples import add_table, read_triple_table, triple_layout

_ID_KEY = re.compile(r"(?:^|[_ ])(?i:id|sku|code)$|[a-z]I[dD]$|编号$")
_HOURS_KEY = re.compile(r"(?i)day|open|clos|^from$|^to$|星期")
_DECIMAL = re.compile(r"-?\d\.\d+(?:e-?\d+)?")
SHORTEST_VECTOR = 32


class Member(NamedTuple):
    """An object in a list inside a record."""

    owner: int
    place: Place
    item: dict[str, Json]


def read_items(
    items: Iterable[tuple[Place, Json]],
    name: str,
    origin: Origin,
    reading: Reading,
    lines: Mapping[int, int] | None = None,
) -> None:
    """Objects are records, and lists are rows. `lines` gives the line of an inner object by its `id`."""
    items = iter(items)
    first = next(items, None)
    if first is None:
        return reading.note(origin, "holds no facts: the list is empty")
    if isinstance(first[1], list):
        rows = [row(place, item, origin) for place, item in chain([first], items)]
        return read_grid(
            [found for found in rows if any(found.cells)], origin, reading, name, likely_triples=True
        )
    nesting = _Nesting(name, origin, lines or {})
    records, ids = nesting.records(chain([first], items), name)
    origin.skipped([record.place for record in records if not record.fields], "empty")
    origin.left_out(nesting.vectors, "vectors")
    if not any(any(record.fields.values()) for record in records):
        return reading.note(origin, "holds no facts")
    headings = list(dict.fromkeys(heading for record in records for heading in record.fields))
    if columns := triple_layout(headings, reading):
        _check_triples(records, [headings[column] for column in columns], origin)
    table = _table(name, records, ids, origin)
    if columns or reading.options.layout != "triples":
        add_table(table, reading)
    elif len(table.headings) == 3:
        read_triple_table(table, (0, 1, 2), reading)
    else:
        raise origin.error(first[0], "triples need three keys, or keys named head, relation and tail")
    return reading.tables.extend(nesting.tables)


def _check_triples(records: Sequence[Record], keys: Sequence[str], origin: Origin) -> None:
    for place, fields in records:
        for name in keys:
            if fields and name not in fields:
                raise origin.error(place, f"a triple needs a value for {quoted(name)}, and this has none")


def _table(name: str, records: list[Record], ids: Sequence[str], origin: Origin) -> Table:
    if not ids:
        records[:] = [record for record in records if record.fields]
    table = table_of(name, records, origin)
    if ids:
        table.rows = [found._replace(id=own) for found, own in zip(table.rows, ids, strict=True)]
    return table


def row(place: Place, item: Json, origin: Origin) -> Row:
    if not isinstance(item, list) or any(isinstance(cell, dict | list) for cell in item):
        raise origin.error(place, "expected a list of plain values, such as [head, relation, tail]")
    return Row(place, [scalar(cell) for cell in item])


def scalar(value: str | bool | None) -> str:
    return value.strip() if isinstance(value, str) else "" if value is None else str(value).lower()


@lru_cache(maxsize=256)
def name_key(keys: tuple[str, ...]) -> str | None:
    """The key that holds an object's name or title."""
    column = headers.name_column(keys)
    return next(filter(headers.is_title, keys), None) if column is None else keys[column]


class _Nesting:
    def __init__(self, name: str, origin: Origin, lines: Mapping[int, int]):
        self.tables: list[Table] = []
        self.vectors: dict[str, None] = {}
        self._origin, self._lines, self._same = origin, lines, Repeats()
        self._ids = (f"{origin.path} {name} {number}" for number in count(1))

    def records(
        self, items: Iterable[tuple[Place, Json]], kind: str, ids: Sequence[str] = (), under: str = ""
    ) -> tuple[list[Record], Sequence[str]]:
        """With an id for each, if other tables refer to them."""
        records: list[Record] = []
        nested: dict[str, list[Member]] = {}
        for place, item in items:
            if not isinstance(item, dict):
                found = "a list" if isinstance(item, list) else quoted(scalar(item) or "null")
                raise self._origin.error(place, f"expected an object, found {found}")
            records.append(Record(place, {}))
            self._flatten(item, "", records, nested)
        for heading, members in nested.items():
            keys = tuple(dict.fromkeys(name for member in members for name in member.item))
            if name_key(keys) and (heading == under or heading in keys):  # a tree, of one kind throughout
                ids = ids or [next(self._ids) for _ in records]
                self._add_things(kind, heading, members, [next(self._ids) for _ in members], records)
            elif len(keys) > 1 and (identities := self._identities(heading, keys, members)):
                self._add_things(heading, heading, members, identities, records)
            elif _are_rows(keys, members):
                ids = ids or [next(self._ids) for _ in records]
                self._add_rows(kind, heading, keys, members, records, ids)
            else:
                _extend(records, heading, members, (_in_words(member.item) for member in members))
        return records, ids

    def _flatten(
        self, item: Json, prefix: str, records: list[Record], nested: dict[str, list[Member]]
    ) -> None:
        place, fields = records[-1]
        for name, value in item.items():
            heading = self._same[f"{prefix} {name}".strip() if prefix else name]
            if not heading and value not in (None, ""):
                raise self._origin.error(place, "a value has an empty key")
            if prefix and len(heading) > MAX_JOINED_KEY_CHARACTERS:
                cause = f"nested keys join to more than the limit of {MAX_JOINED_KEY_CHARACTERS:,} characters"
                raise self._origin.error(place, cause)
            if isinstance(value, dict):
                self._flatten(value, heading, records, nested)
            elif heading in fields:
                raise self._origin.error(place, f"{quoted(heading)} is given twice, once by nested keys")
            elif not isinstance(value, list):
                fields[heading] = self._same[scalar(value)]
            elif len(value) >= SHORTEST_VECTOR and all(_DECIMAL.fullmatch(str(part)) for part in value[:8]):
                self.vectors[heading] = None
            else:
                members = list(_members(value))
                fields[heading] = [text for m in members if not isinstance(m, dict) and (text := scalar(m))]
                for member in members:
                    if member and isinstance(member, dict):
                        found = Member(len(records) - 1, self._lines.get(id(member), place), member)
                        nested.setdefault(heading, []).append(found)

    def _identities(self, heading: str, keys: tuple[str, ...], members: Sequence[Member]) -> list[str]:
        """By id or by name, provided that an object says the same wherever it is listed."""
        for key, scope in ("id", f"{self._origin.path} "), (name_key(keys), ""):
            if key and all(member.item.get(key) and isinstance(member.item[key], str) for member in members):
                said: dict[tuple[str, str], Json] = {}
                pairs = ((m.item[key], name, value) for m in members for name, value in m.item.items())
                if all(said.setdefault((own, name), value) == value for own, name, value in pairs):
                    return [f"{scope}{heading} {member.item[key]}" for member in members]
        return []

    def _add_things(
        self, kind: str, heading: str, members: Sequence[Member], ids: Sequence[str], owners: Sequence[Record]
    ) -> None:
        things: dict[str, tuple[Place, dict[str, Json]]] = {}
        for member, own in zip(members, ids, strict=True):
            things.setdefault(own, (member.place, {}))[1].update(member.item)
        at = len(self.tables)
        records, own_ids = self.records(things.values(), kind, list(things), heading)
        self.tables.insert(at, _table(kind, records, own_ids, Origin(self._origin.path)))
        _extend(owners, heading, members, map(Ref, ids))

    def _add_rows(
        self,
        kind: str,
        heading: str,
        keys: tuple[str, ...],
        members: Sequence[Member],
        owners: Sequence[Record],
        ids: Sequence[str],
    ) -> None:
        """Each belongs to its owner alone, as the lines of an order do."""
        at = len(self.tables)
        records, own_ids = self.records(((member.place, member.item) for member in members), heading)
        naming = name_key(keys)
        if naming:
            _extend(owners, heading, members, ("".join(texts(r.fields.get(naming, ""))) for r in records))
        joins_others = len(owners) == 1 and sum(map(bool, map(_ID_KEY.search, keys))) > 1
        link = f"{kind} record" if kind in keys else kind
        for member, (_, fields) in zip(members, records, strict=True):
            own = dict(fields)
            fields.clear()
            fields.update({} if joins_others else {link: Ref(ids[member.owner])})
            fields.update(
                {"item" if name == naming and "item" not in keys else name: own[name] for name in own}
            )
        self.tables.insert(at, _table(heading, records, own_ids, Origin(self._origin.path)))


def _members(values: list[Json]) -> Iterator[Json]:
    for value in values:
        yield from _members(value) if isinstance(value, list) else [value]


def _extend(
    owners: Sequence[Record], heading: str, members: Sequence[Member], values: Iterable[Cell]
) -> None:
    for member, value in zip(members, values, strict=True):
        if value and isinstance(held := owners[member.owner].fields[heading], list):
            held.append(value)


def _are_rows(keys: tuple[str, ...], members: Sequence[Member]) -> bool:
    """Whether they have ids to follow or figures to compare. A day stays beside its hours, in one text."""
    if any(map(_ID_KEY.search, keys)) and keys != ("id",):
        return True
    figures = any(is_figure(value) for m in members for value in m.item.values() if isinstance(value, str))
    return len(keys) > 1 and (bool(name_key(keys)) or (figures and not any(map(_HOURS_KEY.search, keys))))


def _in_words(value: Json) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_in_words, value)))
    if not isinstance(value, dict):
        return scalar(value)
    said = {name: text for name, inner in value.items() if (text := _in_words(inner))}
    if len(said) == 1 and ("id" in said or name_key(tuple(said))):
        return "".join(said.values())
    return "; ".join(f"{name}: {text}" for name, text in said.items())
