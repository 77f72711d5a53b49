"""Apply a schema file to the tables that were read, and refuse what it names that is not there."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from krpds.readers.reading import listed, quoted
from krpds.store.inference.draft import Column, Draft
from krpds.store.settings import SettingError, Settings, TableSettings
from krpds.text.keys import key


def apply_settings(drafts: Sequence[Draft], settings: Settings) -> None:
    tables = {draft.table: draft for draft in drafts}
    for name, given in settings.tables.items():
        if name not in tables:
            raise _unknown("there is no table", name, tables)
        _apply(tables[name], given, tables)
    for column in (column for draft in drafts for column in draft.columns.values() if column.settings.link):
        target = tables.get(column.settings.link) or tables[_reference(column.settings.link, tables)[0]]
        if target.settings.hide:  # the ids stay, as they would if the table had not been given
            column.settings, column.reference = replace(column.settings, link=""), None
    _refuse_repeats("tables", [draft.name for draft in drafts])


def _apply(draft: Draft, given: TableSettings, tables: dict[str, Draft]) -> None:
    draft.settings = given
    for heading in (*given.columns, *given.key, *given.name):
        if heading not in draft.columns:
            raise _unknown(f"{quoted(draft.table)} has no column", heading, draft.columns)
    if draft.of_triples and (given.key or given.name):
        raise SettingError(f"{quoted(draft.table)} is a file of triples, whose heads are its names and keys")
    if given.key and tuple(given.key) != draft.declared_key:
        _check_key(draft, given.key)
    given.rename = given.rename.strip()
    for heading, own in given.columns.items():
        column = draft.columns[heading]
        column.settings, own.rename = own, own.rename.strip()
        place = f"{quoted(heading)} of {quoted(draft.table)}"
        if own.type not in ("", "link"):
            column.type, column.reference = "text", None
            if own.link:
                raise SettingError(f"{place} has a link, so its type cannot be {own.type!r}")
        if own.link and own.link not in tables:
            column.reference = _reference(own.link, tables)
        elif own.link and column.reference and column.reference[0].casefold() != own.link.casefold():
            column.reference = None
    given.name = [heading for heading in given.name if not draft.columns[heading].settings.hide]
    _refuse_repeats(
        f"columns of {quoted(draft.table)}", [c.settings.rename or c.heading for c in draft.shown]
    )


def _check_key(draft: Draft, headings: Sequence[str]) -> None:
    cells, seen = [draft.columns[heading].by_node() for heading in headings], set()
    for node in (node for node in draft.nodes if all(node in held for held in cells)):
        if (values := tuple(held[node].text for held in cells)) in seen:
            columns, repeated = (" and ".join(map(quoted, texts)) for texts in (headings, values))
            raise SettingError(
                f"{columns} cannot be the key of {quoted(draft.table)}: {node.source} repeats {repeated}"
            )
        seen.add(values)


def _reference(link: str, tables: dict[str, Draft]) -> tuple[str, str]:
    for table, draft in tables.items():
        if link.startswith(f"{table}."):
            if (heading := link.removeprefix(f"{table}.")) not in draft.columns:
                raise _unknown(f"{quoted(table)} has no column", heading, draft.columns)
            return table, heading
    raise _unknown("there is no table", link, tables)


def value_synonyms(column: Column) -> dict[str, str]:
    """The user's words, each with its value as it is shown."""
    if not column.settings.values:
        return {}
    stored = {}
    for entry in column.entries:
        shown = entry.target.label if entry.target else entry.text
        stored.update(dict.fromkeys((key(entry.text), key(entry.shown), key(shown), shown), shown))
    found = {
        word: stored.get(value) or stored.get(key(value), "")
        for word, value in column.settings.values.items()
    }
    for word, value in column.settings.values.items():
        if not found[word] and not column.of_triples:
            raise SettingError(f"{quoted(column.heading)} has no value {quoted(value)}")
    return {word: value for word, value in found.items() if value}


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise SettingError(f"two {what} would be called {quoted(name)}")
        seen.add(name)


def _unknown(lack: str, name: str, known: Iterable[str]) -> SettingError:
    return SettingError(f"{lack} {quoted(name)} (there are: {listed(list(map(quoted, known)), 20)})")
