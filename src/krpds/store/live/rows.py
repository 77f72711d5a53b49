"""One use of a table in a statement: its rows' ids, and its columns as text, numbers and dates."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Double, FromClause, Text, case, cast, column, func, select, table, type_coerce
from sqlalchemy.types import NullType

from krpds.store.live.catalogue import NUMBERS, Field, Source
from krpds.store.live.ids import BETWEEN, Id, Keying
from krpds.store.live.server import Server, Sql
from krpds.values.cells import NULLS

_ROW = "krpds row"
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ISO = r"^\d{4}-\d\d-\d\d([ T]|$)"
_NUMERAL = r"^-?\d+(\.\d+)?$"


def keying_of(source: Source) -> Keying:
    """With no key, a row is known by where it lies, or else by its number in the order of all columns."""
    form: Any = "place" if source.has_places else "integer"
    if source.key:
        form = source.field(source.key[0]).form
        form = form if form in ("integer", "uuid") and not source.key[1:] else "text"
    return Keying(source.number, form, source.origin)


class Rows:
    def __init__(self, server: Server, source: Source, numbered: bool = True) -> None:
        self.server, self.source, self.keying = server, source, keying_of(source)
        names = {*(field.column for field in source.fields), *["ctid"] * source.has_places}
        self.table: FromClause = table(
            source.table, *map(column, sorted(names)), schema=source.schema
        ).alias()
        if numbered and not (source.key or source.has_places):
            order = (self.raw(f) if f.form in NUMBERS else self.written(f) for f in source.fields)
            self.table = select(self.table, func.row_number().over(order_by=[*order]).label(_ROW)).subquery()
        self.joined: FromClause = self.table  # with all that it has been joined to

    @property
    def id(self) -> Sql:
        if not self.source.key:
            stored: Sql = self.table.c["ctid" if self.source.has_places else _ROW]
        else:
            parts = [self._part(self.source.field(name)) for name in self.source.key]
            stored = func.concat_ws(BETWEEN, *(cast(part, Text) for part in parts)) if parts[1:] else parts[0]
        return type_coerce(stored, Id(self.keying))

    @property
    def place(self) -> Sql:
        """The id as `Keying.shown` has it."""
        written = cast(self.id, Text)
        if self.keying.form == "place":
            return func.translate(written, ",()", ".", type_=Text)
        return func.replace(written, BETWEEN, ", ", type_=Text) if self.source.key[1:] else written

    def among(self, ids: Collection[int]) -> Sql:
        """In a form that the key's index serves."""
        test: Sql = self.id.in_(ids)
        if self.source.key[1:]:  # a list of tuples would take minutes to plan
            first = self.source.field(self.source.key[0])
            texts = {str(self.keying.stored(number)).partition(BETWEEN)[0] for number in ids}
            test &= self.is_one_of(first, sorted(texts))
        return test

    def raw(self, field: Field) -> Sql:
        return self.table.c[field.column]

    def text(self, field: Field) -> Sql:
        """NULL where the cell is empty."""
        if field.form not in ("text", "json"):
            return self.written(field)
        trimmed = func.rtrim(func.ltrim(self.written(field), " \t\r\n"), " \t\r\n")
        return func.nullif(trimmed, "", type_=Text)

    def filled(self, field: Field) -> Sql:
        if field.form in ("text", "json"):
            return self.text(field).not_in(sorted(NULLS))
        return (self.number(field) if field.form in NUMBERS else self.raw(field)).is_not(None)

    def is_one_of(self, field: Field, texts: Sequence[str]) -> Sql:
        """As stored, so that an index of the database's can serve."""
        if field.form == "uuid":
            return type_coerce(self.raw(field), Untyped()).in_([*filter(_UUID.fullmatch, texts)])
        if field.form != "integer":
            return self.written(field).in_(texts)
        numbers = [int(text) for text in texts if text.removeprefix("-").isdecimal() and len(text) < 20]
        return type_coerce(self.raw(field), Untyped()).in_(numbers)

    def number(self, field: Field) -> Sql:
        if field.form == "boolean":
            number: Sql = case((self.raw(field), 1), (~self.raw(field), 0))
        elif field.form in NUMBERS:
            number = self.server.number(self.raw(field), field)
        else:
            number = case((self.server.matches(self.text(field), _NUMERAL), cast(self.text(field), Double)))
        return type_coerce(number, Double(asdecimal=False))

    def date(self, field: Field) -> Sql:
        text = self.text(field)
        dated = func.substr(text, 5, 1) == "-" if field.form == "date" else self.server.matches(text, _ISO)
        return case((dated, func.substr(text, 1, 10, type_=Text)))

    def written(self, field: Field) -> Sql:
        return self.server.text(self.raw(field), field)

    def _part(self, field: Field) -> Sql:
        return self.raw(field) if field.form in ("integer", "uuid") else self.written(field)


class Untyped(NullType):
    """Its values are bound with no cast, so they take the type of the column that they meet."""

    def coerce_compared_value(self, op: object, value: object) -> "Untyped":
        return self
