"""Change what a schema file says: one correction at a time, or to fit files that have changed."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict
from typing import Any

from krpds.errors import KrpdsError
from krpds.readers.reading import quoted
from krpds.store.settings import ColumnSettings, Settings, TableSettings

Place = tuple[str, str | None]  # a table, and one of its columns unless it is the table itself


def corrected(settings: Settings, place: Place, change: Mapping[str, Any]) -> Settings:
    """With the settings that `change` names replaced. An empty value leaves one to be inferred again."""
    from pydantic import TypeAdapter, ValidationError  # late: every command imports this module

    data, (table, column) = asdict(settings), place
    own = data["tables"].setdefault(table, {"columns": {}})
    (own if column is None else own["columns"].setdefault(column, {})).update(change)
    try:
        return _tidied(TypeAdapter(Settings).validate_python(data))
    except ValidationError as error:
        first = error.errors()[0]
        raise KrpdsError(f"the setting {quoted(str(first['loc'][-1]))}: {first['msg']}") from None


def _tidied(settings: Settings) -> Settings:
    for table in settings.tables.values():
        table.columns = {name: own for name, own in table.columns.items() if own != ColumnSettings()}
    return Settings({name: table for name, table in settings.tables.items() if table != TableSettings()})


def fitted(settings: Settings, found: Settings) -> tuple[Settings, list[Place]]:
    """Without what names a table or column that is not `found`; and the places that lost a setting."""
    kept, lost = deepcopy(settings), list[Place]()
    links = {*found.tables, *(f"{table}.{column}" for table, column in _places(found) if column)}
    for name, table in list(kept.tables.items()):
        if name not in found.tables:
            del kept.tables[name]
            lost.append((name, None))
            continue
        headings = found.tables[name].columns
        for chosen in (table.key, table.name):
            if not set(chosen) <= headings.keys():
                chosen.clear()
                lost.append((name, None))
        for heading, column in list(table.columns.items()):
            if heading not in headings:
                del table.columns[heading]
                lost.append((name, heading))
            elif column.link and column.link not in links:
                column.link = ""
                lost.append((name, heading))
    return _tidied(kept), list(dict.fromkeys(lost))


def _places(settings: Settings) -> Iterator[Place]:
    for name, table in settings.tables.items():
        yield name, None
        yield from ((name, heading) for heading in table.columns)


def hidden(settings: Settings) -> list[Place]:
    def own(table: str, column: str | None) -> TableSettings | ColumnSettings:
        return settings.tables[table] if column is None else settings.tables[table].columns[column]

    return [place for place in _places(settings) if own(*place).hide]


def shown(settings: Settings) -> set[Place]:
    return set(_places(settings)) - set(hidden(settings))


def worded(place: Place) -> str:
    table, column = place
    return quoted(table) if column is None else f"{quoted(column)} of {quoted(table)}"
