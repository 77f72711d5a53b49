"""A JSON list as records or rows, with nested objects flattened."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from krpds.readers import headers
from krpds.readers.grid import Row, read_grid
from krpds.readers.json_values import Json
from krpds.readers.limits import MAX_JOINED_KEY_CHARACTERS
from krpds.readers.reading import Origin, Place, Reading, quoted
from krpds.readers.records import Record, Value, read_records


def read_items(items: Iterable[tuple[Place, Json]], origin: Origin, reading: Reading) -> None:
    """Objects are records, and lists are rows."""
    items = iter(items)
    first = next(items, None)
    if first is None:
        return reading.note(origin, "holds no facts: the list is empty")
    if isinstance(first[1], list):
        rows = [row(place, item, origin) for place, item in chain([first], items)]
        return read_grid([found for found in rows if any(found.cells)], origin, reading, likely_triples=True)
    flattener = Flattener(origin)
    records = [flattener.record(place, item) for place, item in chain([first], items)]
    origin.skipped([record.place for record in records if not record.fields], "empty")
    if records := [record for record in records if record.fields]:
        read_records(records, origin, reading)
    return flattener.add_inner_entities(reading)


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


class Flattener:
    """Joins the keys of nested objects. In a list, an object with a name is an entity of its own."""

    def __init__(self, origin: Origin):
        self._origin = origin
        self._inner: list[tuple[str, Record]] = []

    def record(self, place: Place, item: Json) -> Record:
        if not isinstance(item, dict):
            found = "a list" if isinstance(item, list) else quoted(scalar(item) or "null")
            raise self._origin.error(place, f"expected an object, found {found}")
        fields: dict[str, Value] = {}
        self._flatten(item, "", fields, place)
        return Record(place, fields)

    def _flatten(self, item: dict[str, Json], prefix: str, fields: dict[str, Value], place: Place) -> None:
        for name, value in item.items():
            heading = f"{prefix} {name}".strip() if prefix else name
            if not heading and value not in (None, ""):
                raise self._origin.error(place, "a value has an empty key")
            if prefix and len(heading) > MAX_JOINED_KEY_CHARACTERS:
                cause = f"nested keys join to more than the limit of {MAX_JOINED_KEY_CHARACTERS:,} characters"
                raise self._origin.error(place, cause)
            if isinstance(value, dict):
                self._flatten(value, heading, fields, place)
            elif heading in fields:
                raise self._origin.error(place, f"{quoted(heading)} is given twice, once by nested keys")
            elif isinstance(value, list):
                fields[heading] = list(filter(None, self._members(value, place)))
            else:
                fields[heading] = scalar(value)

    def _members(self, values: list[Json], place: Place) -> Iterator[str]:
        for value in values:
            if isinstance(value, list):
                yield from self._members(value, place)
            elif isinstance(value, dict):
                yield self._member(self.record(place, value))
            else:
                yield scalar(value)

    def _member(self, record: Record) -> str:
        """Its name; or, with none, its values in one text, so that a day stays beside its hours."""
        fields = {heading: value for heading, value in record.fields.items() if value}
        naming = name_key(tuple(fields))
        if naming is not None and isinstance(name := fields[naming], str):
            del fields[naming]
            self._inner.append((name, Record(record.place, fields)))
            return name
        return "; ".join(
            f"{heading}: {value if isinstance(value, str) else ', '.join(value)}"
            for heading, value in fields.items()
        )

    def add_inner_entities(self, reading: Reading) -> None:
        first: dict[str, Record] = {}
        differing: dict[str, list[Place]] = {}
        for name, record in self._inner:
            if record.fields and first.setdefault(name, record).fields != record.fields:
                differing.setdefault(name, [first[name].place]).append(record.place)
            for heading, values in record.fields.items():
                for value in [values] if isinstance(values, str) else values:
                    reading.add(name, heading, value, self._origin.source(record.place))
        reading.warnings += (
            f"{self._origin.name}: different objects in {self._origin.describe(places)} share the name "
            f"{quoted(name)}, and are one entity"
            for name, places in differing.items()
        )
