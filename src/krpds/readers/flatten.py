"""Tables as triples, for a `Graph` that joins rows by name."""

from krpds.readers.naming import naming_columns
from krpds.readers.reading import Reading


def flatten_tables(reading: Reading) -> None:
    for table in reading.tables:
        records = [dict(zip(table.headings, row.cells, strict=True)) for row in table.rows]
        chosen = reading.options.entity_column
        naming = [chosen] if chosen in table.headings else naming_columns(table.headings, records)
        naming = naming or table.headings[:1]
        for row, fields in zip(table.rows, records, strict=True):
            name = row.name or " ".join(str(fields[heading]) for heading in naming).strip()
            for heading, cell in fields.items():
                for value in cell if isinstance(cell, list) else [cell]:
                    if name and value and isinstance(value, str) and [heading] != naming:
                        reading.add(name, heading, value, row.source)
        reading.note(table.origin, f"read as a table of {len(table.rows)} rows")
