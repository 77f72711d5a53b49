"""Records, whose values have headings, as triples or as a table with a record for each entity."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from krpds.readers import headers
from krpds.readers.naming import naming_columns
from krpds.readers.reading import Origin, Place, Reading, counted, listed, quoted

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
    reading.columns_seen.update(dict.fromkeys(filter(None, headings)))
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
    reading.columns_seen.update(dict.fromkeys(headings))
    chosen = headers.chosen_column(headings, reading.options.entity_column)
    if chosen is not None:
        reading.entity_column_found = True
        naming = [headings[chosen]]
    elif reading.options.layout is None and (missing := headers.missing_triple_column(headings)):
        cause = f"the triples have no {missing!r}; if this is a table, give --layout table"
        raise origin.error(records[0].place, cause)
    else:
        naming = naming_columns(headings, [record.fields for record in records])
    if not naming:
        raise origin.error(
            records[0].place,
            "no column is headed 'name' or has unique values; choose one with --entity-column "
            f"({listed([quoted(heading) for heading in headings])})",
        )
    named = ((_name(record, naming, origin), record) for record in records)
    read_entities(named, naming, " and ".join(map(quoted, naming)), origin, reading)


def _name(record: Record, naming: Sequence[str], origin: Origin) -> str:
    name = " ".join(filter(None, (_single(record, heading, origin) for heading in naming)))
    if not name:
        raise origin.error(record.place, f"no name: {quoted(naming[0])}, which names the entities, is empty")
    return name


def read_entities(
    named: Iterable[tuple[str, Record]],
    naming: Sequence[str],
    named_by: str,
    origin: Origin,
    reading: Reading,
) -> None:
    """A fact for each value of each record, but for the name itself."""
    start, places, factless = len(reading.triples), dict[str, list[Place]](), []
    own = naming[0] if len(naming) == 1 else None
    for name, (place, fields) in named:
        before, source = len(reading.triples), origin.source(place)
        for heading, values in fields.items():
            if heading != own:
                for value in _each(values):
                    reading.add(name, heading, value, source)
        if len(reading.triples) == before:
            factless.append(place)
        else:
            places.setdefault(name, []).append(place)
    origin.skipped(factless, "a name but no values")
    if shared := {name: found for name, found in places.items() if len(found) > 1}:
        origin.remarks.append(f"merged the rows that share a name ({listed(list(map(quoted, shared)), 3)})")
        reading.warnings += (
            f"{origin.name}: {origin.describe(found)} share the name {quoted(name)}, and are one entity"
            for name, found in shared.items()
        )
    if len(reading.triples) == start:
        reading.note(origin, "holds no facts")
    else:
        rows = counted(sum(map(len, places.values())), "row")
        reading.note(origin, f"read as a table of {rows}, named by {named_by}")


def _each(values: Value) -> Sequence[str]:
    return values if isinstance(values, list) else [values] if values else []
