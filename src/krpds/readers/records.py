"""Records, whose values have headings, as a table."""

from collections.abc import Sequence
from typing import NamedTuple

from krpds.readers.limits import MAX_SHEET_CELLS
from krpds.readers.reading import Origin, Place
from krpds.readers.table import Cell, Row, Table


class Record(NamedTuple):
    place: Place
    fields: dict[str, Cell]


def table_of(name: str, records: Sequence[Record], origin: Origin) -> Table:
    headings = list(dict.fromkeys(heading for record in records for heading in record.fields))
    if len(headings) * len(records) > MAX_SHEET_CELLS:
        size = f"{len(records):,} records with {len(headings):,} keys among them"
        raise origin.error(records[0].place, f"{size} span more than the limit of {MAX_SHEET_CELLS:,} cells")
    rows = [Row(origin.source(place), [fields.get(h, "") for h in headings]) for place, fields in records]
    return Table(name, origin, headings, rows)
