"""PostgreSQL."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from sqlalchemy import Connection, Numeric, Text, case, cast, create_engine, func, literal, text
from sqlalchemy.dialects.postgresql import ARRAY, JSON
from sqlalchemy.dialects.postgresql.psycopg import PGCompiler_psycopg
from sqlalchemy.exc import StatementError
from sqlalchemy.sql.selectable import ScalarSelect

from krpds.errors import KrpdsError, Unavailable
from krpds.store.database import TooSlow
from krpds.store.live.address import Address
from krpds.store.live.catalogue import Field, Form, Reference, Source
from krpds.store.live.ids import Id
from krpds.store.live.server import PATIENCE, Reading, Refused, Server, Sql

_BEGIN = """
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL DateStyle = ISO; SET LOCAL jit = off;
SET LOCAL work_mem = '64MB'; SAVEPOINT start
"""
_COLUMNS = """
SELECT n.nspname, c.relname, c.relkind::text, c.relhassubclass, has_table_privilege(c.oid, 'SELECT'),
    a.attname, b.typname, b.typcategory::text, coalesce(e.typname, ''),
    has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
LEFT JOIN pg_type e ON e.oid = b.typelem
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
    AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')
ORDER BY c.relkind IN ('v', 'm'), c.oid, a.attnum
"""
_NAMES = """ARRAY(SELECT attname::text FROM unnest(k.{0}) WITH ORDINALITY AS u(number, place)
    JOIN pg_attribute ON attrelid = k.{1} AND attnum = number ORDER BY place)"""
_CONSTRAINTS = f"""
SELECT n.nspname, c.relname, {_NAMES.format("conkey", "conrelid")},
    m.nspname, d.relname, {_NAMES.format("confkey", "confrelid")}
FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_class d ON d.oid = k.confrelid LEFT JOIN pg_namespace m ON m.oid = d.relnamespace
WHERE k.contype = 'f' OR k.contype IN ('p', 'u') AND NOT (c.relkind = 'r' AND c.relhassubclass)
    AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY(k.conkey)
        AND NOT attnotnull)
ORDER BY k.contype, k.oid
"""
_TYPES: dict[Form, str] = {
    "integer": "int2 int4 int8",
    "decimal": "numeric",
    "float": "float4 float8",
    "money": "money",
    "boolean": "bool",
    "date": "date timestamp timestamptz",
    "uuid": "uuid",
    "json": "json jsonb",
    "unreadable": "bytea tsvector vector halfvec sparsevec geometry geography raster",
}
_FORMS = {name: form for form, names in _TYPES.items() for name in names.split()}
_LOST = ("08", "53", "57", "58", "25P03", "40001")  # how the codes of an outage begin


class _Compiler(PGCompiler_psycopg):
    """`NOT IN` a large subquery takes quadratic time, and `EXISTS` does not."""

    def visit_in_op_binary(self, binary: Any, operator: Any, **kw: Any) -> str:
        return self._exists(binary, **kw) or self._generate_generic_binary(binary, " IN ", **kw)

    def visit_not_in_op_binary(self, binary: Any, operator: Any, **kw: Any) -> str:
        exists = self._exists(binary, **kw)
        return f"(NOT {exists})" if exists else str(super().visit_not_in_op_binary(binary, operator, **kw))

    def _exists(self, binary: Any, **kw: Any) -> str:
        if not isinstance(binary.right, ScalarSelect):
            return ""
        left, right = (self.process(side, **kw) for side in (binary.left, binary.right))
        return f"EXISTS (SELECT FROM {right} AS met(id) WHERE met.id = {left})"

    def visit_min_func(self, function: Any, **kw: Any) -> str:
        """There is no least of UUIDs."""
        inner = self.process(function.clauses, **kw)
        uuids = isinstance(function.type, Id) and function.type.keying.form == "uuid"
        return f'min(({inner})::text COLLATE "C")::uuid' if uuids else f"min({inner})"


class Postgresql(Server):
    errors = (StatementError, psycopg.Error)

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        options = {"connect_timeout": str(PATIENCE), "application_name": "krpds", **address.options}
        options.pop("timeout", None)
        self._schemas = [name for name in options.pop("schema", "").split(",") if name]
        options = {"dbname": address.path or None, **options, "client_encoding": "utf8"}  # type: ignore[dict-item]
        self._is_unicode = True

        def connect() -> Any:
            given: Any = options
            url = f"postgresql://{address.hosts}"
            connection = psycopg.connect(url, autocommit=True, prepare_threshold=None, **given)
            self._is_unicode = connection.info.parameter_status("server_encoding") in ("UTF8", "SQL_ASCII")
            return connection

        self.engine = create_engine(
            "postgresql+psycopg://", creator=connect, max_overflow=-1, use_native_hstore=False
        )
        self.engine.dialect.statement_compiler = _Compiler

    @contextmanager
    def watched(self, connection: Connection, seconds: float) -> Iterator[None]:
        if connection.invalidated:
            yield
            return
        driver: Any = connection.connection.driver_connection
        with socket.socket(fileno=os.dup(driver.fileno())) as line:

            def hang_up() -> None:
                with suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

            timer = threading.Timer(seconds, hang_up)
            timer.daemon = True
            timer.start()
            try:
                yield
            finally:
                timer.cancel()

    def begin(self, connection: Connection) -> None:
        connection.exec_driver_sql(_BEGIN)

    def limit(self, connection: Connection, seconds: int) -> None:
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = '{seconds}s'")

    def recover(self, connection: Connection) -> None:
        connection.exec_driver_sql("ROLLBACK TO start")

    def message(self, error: Exception) -> str:
        return str(error).removeprefix("connection failed: ").rpartition(" failed: ")[2]

    def meaning(self, error: Exception) -> type[KrpdsError]:
        code = getattr(error, "sqlstate", None)
        if code in ("57014", "55P03"):
            return TooSlow
        lost = code.startswith(_LOST) if code else isinstance(error, psycopg.OperationalError)
        return Unavailable if lost else Refused

    def sources(self, reading: Reading) -> list[Source]:
        found: dict[tuple[str, str], Source] = {}
        for schema, table, sort, is_parent, whole, *column in reading.rows(text(_COLUMNS)):
            if schema in (self._schemas or [schema]):
                has_places = sort in "rm" and whole and not is_parent
                made = Source(schema, table, is_view=sort in "vm", has_places=has_places)
                name, type_name, category, element, allowed = column
                form = _FORMS.get(type_name, "code" if category in "GIRV" else "text")
                if category == "A":
                    form = "unreadable" if _FORMS.get(element) in ("unreadable", "json") else "list"
                found.setdefault((schema, table), made).fields.extend([Field(name, form)] * allowed)
        for schema, table, columns, *other, theirs in reading.rows(text(_CONSTRAINTS)):
            if source := found.get((schema, table)):
                if theirs:
                    source.references.append(Reference(tuple(columns), (other[0], other[1]), tuple(theirs)))
                else:
                    source.key = source.key or tuple(columns)
        return list(found.values())

    def text(self, column: Sql, field: Field) -> Sql:
        if field.path:
            return cast(column, JSON).op("#>>", return_type=Text)(literal(list(field.path), ARRAY(Text)))
        if field.form in ("list", "json"):
            return func.to_json(column).op("#>>", return_type=Text)(text("'{}'"))
        return cast(self.number(column, field) if field.form == "float" else column, Text)

    def number(self, column: Sql, field: Field) -> Sql:
        """Decimals add up to the same in any order, which floats do not."""
        if field.form == "integer":
            return column
        if field.form == "money":
            return cast(column, Numeric)
        written = cast(column, Text)
        exact = column if field.form == "decimal" else cast(written, Numeric)
        return case((written.not_in(("NaN", "Infinity", "-Infinity")), exact))

    def matches(self, text: Sql, pattern: str) -> Sql:
        if not self._is_unicode:  # it would refuse a character that its encoding lacks
            pattern = "".join(c if c.isascii() else f"\\U{ord(c):08x}" for c in pattern)
        return text.regexp_match(pattern)
