"""SQLite databases: each table, with the keys and foreign keys that it declares."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from krpds import progress
from krpds.errors import KrpdsError
from krpds.readers.packed import Repeats
from krpds.readers.reading import Origin, Reading, listed, quoted
from krpds.readers.table import PlainRows, Table
from krpds.readers.text import check_file, number_text

_ROWIDS = ("rowid", "_rowid_", "oid")  # a column of the same name hides one
_TABLES = """
    SELECT name, wr FROM pragma_table_list JOIN (SELECT name, rowid AS place FROM sqlite_master) USING (name)
    WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY place
"""


def read_sqlite(path: Path, reading: Reading) -> None:
    check_file(path)
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            tables = database_tables(connection, path)
            others = "SELECT name FROM pragma_table_list WHERE type IN ('view', 'virtual') ORDER BY name"
            unread = [quoted(name) for (name,) in connection.execute(others)]
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise KrpdsError(f"{path}: cannot be read as an SQLite database ({quoted(str(error))})") from error
    reading.tables += (table for table in tables if table.rows)
    if empty := [quoted(table.name) for table in tables if not table.rows]:
        reading.note(Origin(path), f"no rows are in {listed(empty)}")
    if unread:
        reading.note(Origin(path), f"did not read {listed(unread)} (views and virtual tables)")


def database_tables(connection: sqlite3.Connection, path: Path) -> list[Table]:
    """Every ordinary table, empty ones too. `path` is used only for the rows' sources."""
    found = connection.execute(_TABLES).fetchall()
    tables = [
        _table(connection, Origin(path, name), name, not without_rowid) for name, without_rowid in found
    ]
    by_name = {table.name.lower(): table for table in tables}
    for table in tables:
        _add_references(connection, table, by_name)
    return tables


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _table(connection: sqlite3.Connection, origin: Origin, name: str, has_rowid: bool) -> Table:
    columns = connection.execute("SELECT name, type, pk FROM pragma_table_xinfo(?)", (name,)).fetchall()
    headings = [heading for heading, _, _ in columns]
    free = [rowid for rowid in _ROWIDS if has_rowid and rowid not in map(str.lower, headings)]
    place = free[0] if free else "row_number() OVER ()"
    statement = f"SELECT {place}, {', '.join(map(_identifier, headings))} FROM {_identifier(name)} ORDER BY 1"
    binary, same = set[int](), Repeats()

    def cells(values: Sequence[object]) -> list[str]:
        if bytes in map(type, values):
            binary.update(n for n, value in enumerate(values) if isinstance(value, bytes))
        return [same[_text(value)] for value in values]

    progress.report(f"Reading {origin.name}")
    rows = PlainRows(
        len(headings), ((origin.source(r[0]), cells(r[1:])) for r in connection.execute(statement))
    )
    if binary:
        origin.remarks.append(
            f"skipped the binary values in {listed([quoted(headings[n]) for n in sorted(binary)])}"
        )
    key = tuple(heading for heading, _, order in sorted(columns, key=lambda column: column[2]) if order)
    types = {heading: "yes-no" for heading, declared, _ in columns if declared.upper().startswith("BOOL")}
    return Table(name, origin, headings, rows, key, types=types)


def _text(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None or isinstance(value, bytes) else str(value).replace("\r\n", "\n").strip()


def _add_references(connection: sqlite3.Connection, table: Table, by_name: dict[str, Table]) -> None:
    """SQLite ignores case in names, and a foreign key with no column means the other table's key."""
    links = connection.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?)', (table.name,)
    ).fetchall()
    widths = Counter(link[0] for link in links)
    for number, other_name, own, theirs in links:
        other = by_name.get(other_name.lower())
        if other is None or widths[number] > 1:
            continue
        wanted = theirs or (other.key[0] if len(other.key) == 1 else "")
        if heading := next(
            (heading for heading in other.headings if heading.lower() == wanted.lower()), None
        ):
            table.references[own] = (other.name, heading)
    if wide := [quoted(own) for number, _, own, _ in links if widths[number] > 1]:
        table.origin.remarks.append(f"did not follow the foreign key of several columns ({listed(wide)})")
