"""Give each column its type, and each cell its typed value."""

from krpds.store.inference.draft import Column, Entry
from krpds.store.inference.headings import is_alias_relation
from krpds.values.cells import is_null
from krpds.values.columns import ColumnType, type_column


def apply_type(column: Column) -> None:
    column.written = column.entries
    if column.type != "link" and column.entries:
        column.typed = typed = _type_of(column)
        column.type = typed.type
        if is_alias_relation(column.settings.rename or column.heading):
            column.role = "alias"
        plain = typed.type in ("text", "passage")
        if column.whole:
            if not plain:
                _read_whole(column, typed)
        elif plain and not typed.many:
            column.entries = [entry for entry in column.entries if not is_null(entry.text)]
        else:
            _split(column, typed)
    column.measure()


def _type_of(column: Column) -> ColumnType:
    """A schema file that repeats what is inferred changes nothing."""
    given, texts = column.settings, [entry.text for entry in column.entries]
    typed = type_column(
        column.heading, texts, declared=column.declared, unit=column.unit, date_order=given.date_order
    )
    declared = "" if given.type == "link" else given.type
    if declared in ("", typed.type) and given.unit in ("", typed.unit):
        return typed
    return type_column(
        column.heading,
        texts,
        declared=declared or column.declared,
        unit=given.unit or column.unit,
        date_order=given.date_order,
    )


def _read_whole(column: Column, typed: ColumnType) -> None:
    read = {text: typed.read(text) for text in {entry.text for entry in column.entries}}
    for entry in column.entries:
        if len(values := read[entry.text]) == 1:
            entry.number, entry.date = values[0].number, values[0].date


def _split(column: Column, typed: ColumnType) -> None:
    read = {text: typed.read(text) for text in {entry.text for entry in column.entries}}
    column.entries = []
    for entry in column.written:
        values = read[entry.text]
        if len(values) == 1 and values[0].text == entry.text:
            entry.number, entry.date = values[0].number, values[0].date
            column.entries.append(entry)
        else:
            column.entries += (
                Entry(entry.node, v.text, entry.source, entry.place, number=v.number, date=v.date)
                for v in dict.fromkeys(values)
            )


def keep_as_text(column: Column) -> None:
    """An id or a name is no amount, though it is written in digits."""
    if column.type == "number" and not column.is_time and not column.settings.type:
        column.type, column.typed = "text", ColumnType()


def keep_whole(column: Column) -> None:
    """A name is not a list, whatever commas it has."""
    if column.many and not column.whole:
        column.entries = column.written
        column.measure()
