"""A record's id. In SQL it is the row's own key; in Python, a number that spells the key and the table."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Select, Text, cast, false, func, literal, type_coerce
from sqlalchemy.sql import operators
from sqlalchemy.types import TypeEngine, UserDefinedType

from krpds.text.keys import key

TABLES = 2**16
BETWEEN = "\x1f"  # the parts of a key of several columns


class Keying(NamedTuple):
    """How one table's rows are told apart."""

    table: int
    form: Literal["integer", "uuid", "text", "place"]
    origin: str

    def id_of(self, stored: object) -> int:
        text = str(stored)
        number = int(text) if self.form == "integer" else int.from_bytes(b"\1" + text.encode())
        return number * TABLES + self.table

    def stored(self, record_id: int) -> int | str:
        number = record_id // TABLES
        return (
            number if self.form == "integer" else number.to_bytes(number.bit_length() // 8 + 1)[1:].decode()
        )

    def shown(self, record_id: int) -> str:
        text = str(self.stored(record_id))
        return text.strip("()").replace(",", ".") if self.form == "place" else text.replace(BETWEEN, ", ")

    def source(self, record_id: int) -> str:
        return f"{self.origin}:{self.shown(record_id)}"


class Id(UserDefinedType[Any]):
    """A key in SQL, which comes back as an id, as a row's source, or as `Reached.identity` has it."""

    cache_ok = True

    def __init__(self, keying: Keying, read_as: Literal["id", "source", "identity"] = "id") -> None:
        self.keying, self.read_as = keying, read_as

    class comparator_factory(TypeEngine.Comparator[Any]):
        def operate(self, op: Any, *others: Any, **options: Any) -> Any:
            """No row has the id of another table's row, whatever their keys."""
            if op is not operators.in_op:
                return super().operate(op, *others, **options)
            own, (ids,) = self.type.keying, others  # type: ignore[attr-defined]
            if isinstance(ids, Select):
                fits = getattr(ids.selected_columns[0].type, "keying", None) == own
            else:
                fits = bool(ids := [number for number in ids if number % TABLES == own.table])
            return super().operate(op, ids, **options) if fits else false()

    def bind_processor(self, dialect: object) -> Callable[[Any], Any]:
        return self.keying.stored

    def result_processor(self, dialect: object, coltype: object) -> Callable[[Any], Any]:
        keying, read_as = self.keying, self.read_as

        def read(stored: Any) -> int | str | None:
            if stored is None:
                return None
            if read_as == "identity":
                return f"#{keying.id_of(stored[1:])}" if stored[0] == "#" else key(stored[1:])
            return keying.id_of(stored) if read_as == "id" else keying.source(keying.id_of(stored))

        return read

    def identity(self, end: ColumnElement[Any], text: ColumnElement[Any]) -> ColumnElement[Any]:
        tagged = func.coalesce(literal("#", Text) + cast(end, Text), literal("=", Text) + text)
        return type_coerce(tagged, Id(self.keying, "identity"))
