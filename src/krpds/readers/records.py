"""Records, whose values have headings, as a table."""

from typing import NamedTuple

from krpds.readers.limits import MAX_SHEET_CELLS
from krpds.readers.packed import drained
from krpds.readers.reading import Origin, Place
from krpds.readers.table import Cell, PlainRows, Table


class Record(NamedTuple):
    place: Place
    fields: dict[str, Cell]


def table_of(name: str, records: list[Record], origin: Origin) -> Table:
    """It uses the records up."""
    headings = list(dict.fromkeys(heading for record in records for heading in record.fields))
    if len(headings) * len(records) > MAX_SHEET_CELLS:
        size = f"{len(records):,} records with {len(headings):,} keys among them"
        raise origin.error(records[0].place, f"{size} span more than the limit of {MAX_SHEET_CELLS:,} cells")
    rows = (
        (origin.source(place), [fields.get(h, "") for h in headings]) for place, fields in drained(records)
    )
    return Table(name, origin, headings, PlainRows(len(headings), rows))
