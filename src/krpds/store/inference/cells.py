"""Give each column its type, split its lists and drop its empty markers."""

from krpds.store.inference.draft import Column, Entry
from krpds.store.inference.headings import is_alias_relation
from krpds.values.cells import is_blank, is_null
from krpds.values.columns import ColumnType, type_column


def apply_type(column: Column) -> None:
    column.written = column.entries
    if column.type != "link" and column.entries:
        column.typed = typed = _type_of(column)
        column.type = typed.type
        if is_alias_relation(column.settings.rename or column.heading):
            column.role = "alias"
        if not column.whole and (typed.many or typed.type not in ("text", "passage")):
            _split(column, typed)
        elif not column.whole:
            column.entries = [entry for entry in column.entries if not is_null(entry.text)]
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


def _split(column: Column, typed: ColumnType) -> None:
    column.entries, single = [], not typed.many
    for entry in column.written:
        text = entry.text
        plain = single and not is_blank(text) and text == text.strip()
        if plain or (texts := list(dict.fromkeys(value.text for value in typed.read(text)))) == [text]:
            column.entries.append(entry)
        else:
            column.entries += (Entry(entry.node, item, entry.place) for item in texts)


def keep_as_text(column: Column) -> None:
    """An id or a name is no amount, though it is written in digits."""
    if column.type == "number" and not column.is_time and not column.settings.type:
        column.type, column.typed = "text", ColumnType()


def keep_whole(column: Column) -> None:
    """A name is not a list, whatever commas it has."""
    if column.many and not column.whole:
        column.entries = column.written
        column.measure()
