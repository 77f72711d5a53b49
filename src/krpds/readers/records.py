"""Records, whose values have headings, as triples or as a table with a record for each entity."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from krpds.readers import headers
from krpds.readers.reading import Origin, Place, Reading, listed, quoted
from krpds.readers.table import Row, Table

Value = str | list[str]


class Record(NamedTuple):
    place: Place
    fields: dict[str, Value]


def read_records(records: Sequence[Record], origin: Origin, reading: Reading) -> None:
    headings = list(dict.fromkeys(heading for record in records for heading in record.fields))
    columns = triple_layout(headings, reading)
    if columns is not None:
        names = [headings[column] for column in columns]
        assumed = describe_triples(headings, columns, origin)
        read_triples((_parts(record, names, origin) for record in records), assumed, origin, reading)
    elif reading.options.layout != "triples":
        read_table(headings, records, origin, reading)
    elif len(headings) == 3:
        assumed = describe_triples(headings, (0, 1, 2), origin)
        read_triples((_parts(record, headings, origin) for record in records), assumed, origin, reading)
    else:
        raise origin.error(records[0].place, "triples need three keys, or keys named head, relation and tail")


def triple_layout(headings: Sequence[str], reading: Reading) -> tuple[int, int, int] | None:
    """The columns of a triple, unless the user has asked for a table."""
    options = reading.options
    if options.layout == "table" or headers.chosen_column(headings, options.entity_column) is not None:
        return None
    return headers.triple_columns(headings)


def describe_triples(headings: Sequence[str], columns: tuple[int, int, int], origin: Origin) -> str:
    if unread := [quoted(heading) for n, heading in enumerate(headings) if heading and n not in columns]:
        origin.remarks.append(f"did not read {listed(unread)}")
    return f"triples ({', '.join(headings[column] for column in columns)})"


def _parts(record: Record, names: Sequence[str], origin: Origin) -> tuple[Place, str, str, Value]:
    for name in names:
        if name not in record.fields:
            raise origin.error(record.place, f"a triple needs a value for {quoted(name)}, and this has none")
    head, relation = _single(record, names[0], origin), _single(record, names[1], origin)
    return record.place, head, relation, record.fields[names[2]]


def _single(record: Record, heading: str, origin: Origin) -> str:
    value = record.fields.get(heading, "")
    if isinstance(value, str):
        return value
    if len(value) > 1:
        raise origin.error(record.place, f"{quoted(heading)} must be one value, not a list")
    return "".join(value)


def read_triples(
    rows: Iterable[tuple[Place, str, str, Value]], assumed: str, origin: Origin, reading: Reading
) -> None:
    before, valueless = len(reading.triples), []
    for place, head, relation, tails in rows:
        if not head or not relation:
            raise origin.error(place, f"the triple has no {'relation' if head else 'head'}")
        if not tails:
            valueless.append(place)
        for tail in _each(tails):
            reading.add(head, relation, tail, origin.source(place))
    origin.skipped(valueless, "no value")
    reading.note(origin, f"read as {assumed}" if len(reading.triples) > before else "holds no facts")


def read_table(headings: Sequence[str], records: Sequence[Record], origin: Origin, reading: Reading) -> None:
    rows = [Row(origin.source(place), [fields.get(h, "") for h in headings]) for place, fields in records]
    reading.tables.append(Table(origin.sheet or origin.path.stem, origin, list(headings), rows))


def _each(values: Value) -> Sequence[str]:
    return values if isinstance(values, list) else [values] if values else []
