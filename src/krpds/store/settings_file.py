"""The schema file that describes a graph as it was loaded, for a user to correct."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from krpds.store.inference.draft import Column, Draft
from krpds.store.settings import VERSION, ColumnSettings, Settings, TableSettings

_OPENING = f"""\
# How krpds reads this data. Correct it, delete what you do not need, and load it with --schema FILE.
#
# For a table:
#   key = ["id"]                    the columns that identify a row
#   name = ["first", "last"]        the columns that name it
#   rename = "people"
#   synonyms = ["staff"]            your own words for its records
#   hide = true
# For a column:
#   type = "number"                 text, number, date, yes-no or passage
#   unit = "kg"
#   date_order = "dmy"              dmy, mdy or ymd
#   link = "teams"                  in place of a type: a table, or "teams.code" for one of its columns
#   rename = "stock"
#   synonyms = ["on hand"]          your own words for the column
#   values = {{ urgent = "P1" }}      your own words for its values
#   hide = true                     it is left out of the store, so no reply can hold it

version = {VERSION}"""
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def settings_in_force(drafts: Sequence[Draft]) -> Settings:
    """What was given, and what was inferred where nothing was."""
    return Settings({draft.table: _table(draft) for draft in drafts if draft.origins or draft.read_columns})


def _table(draft: Draft) -> TableSettings:
    if draft.settings.hide:
        return TableSettings(hide=True)
    columns = {column.heading: _column(column) for column in draft.read_columns}
    key, name = ([column.heading for column in chosen] for chosen in (draft.key, draft.named_by))
    return replace(draft.settings, key=key, name=name, columns=columns)


def _column(column: Column) -> ColumnSettings:
    given, typed = column.settings, column.typed
    if given.hide or given.link or not column.entries:
        return given
    if column.type == "link":
        targets = column.targets()
        alone = len(targets) == 1 and not column.of_triples
        return replace(given, link=targets.pop().table) if alone else replace(given, type="link")
    order: Any = given.date_order or (typed.date_order if typed and column.type == "date" else "")
    return replace(given, type=column.type, unit=typed.unit if typed else "", date_order=order)


def as_toml(settings: Settings) -> Iterator[str]:
    yield from _OPENING.splitlines()
    for name, table in settings.tables.items():
        yield from ("", f"[tables.{_key(name)}]", *_pairs(table))
        if table.columns:
            yield from ("", f"[tables.{_key(name)}.columns]")
            yield from (f"{_key(h)} = {_inline(list(_pairs(column)))}" for h, column in table.columns.items())


def _pairs(settings: TableSettings | ColumnSettings) -> Iterator[str]:
    for name in (field.name for field in fields(settings) if field.name != "columns"):
        if isinstance(value := getattr(settings, name), dict) and value:
            yield f"{name} = {_inline([f'{_key(word)} = {_value(text)}' for word, text in value.items()])}"
        elif value:
            yield f"{name} = {_value(value)}"


def _inline(pairs: Sequence[str]) -> str:
    return f"{{ {', '.join(pairs)} }}" if pairs else "{}"


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _value(name)


def _value(value: object) -> str:
    """JSON spells these as TOML does. No control character reaches a terminal."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda found: f"\\u{ord(found[0]):04x}", text)
