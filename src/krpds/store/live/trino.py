"""Trino, which spreads a query over many machines."""

import getpass
import re
from typing import Any
from urllib.parse import urlsplit

from requests import RequestException
from sqlalchemy import JSON, Connection, Double, Text, case, cast, column, create_engine, func, select, table
from sqlalchemy.exc import StatementError
from trino import auth, dbapi, exceptions
from trino.sqlalchemy.compiler import TrinoSQLCompiler

from krpds.errors import KrpdsError, Unavailable
from krpds.store.database import TooSlow
from krpds.store.live.address import Address
from krpds.store.live.catalogue import Field, Form, Source
from krpds.store.live.server import PATIENCE, SECONDS, Reading, Refused, Server, Sql

_TYPES: dict[Form, str] = {
    "integer": "tinyint smallint integer bigint",
    "decimal": "decimal",
    "float": "real double",
    "boolean": "boolean",
    "date": "date timestamp",
    "text": "varchar char uuid time ipaddress interval",
    "list": "array",
    "json": "json map row",
}
_FORMS = {name: form for form, names in _TYPES.items() for name in names.split()}


class _Compiler(TrinoSQLCompiler):
    """Workers add in any order, so only decimals give one sum twice; and their average would be rounded."""

    def visit_sum_func(self, function: Any, **kw: Any) -> str:
        return f"CAST(sum(CAST({self.process(function.clauses, **kw)} AS DECIMAL(38, 12))) AS DOUBLE)"

    def visit_avg_func(self, function: Any, **kw: Any) -> str:
        return f"({self.visit_sum_func(function, **kw)} / count({self.process(function.clauses, **kw)}))"

    def visit_cast(self, cast: Any, **kw: Any) -> str:
        if str(cast.type) == "NUMERIC":  # which here would have no decimals
            return f"CAST({self.process(cast.clause, **kw)} AS DOUBLE)"
        return str(super().visit_cast(cast, **kw))


class Trino(Server):
    errors = (StatementError, exceptions.Error, exceptions.HttpError, RequestException)

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        options, (catalog, _, schema) = address.options, address.path.partition("/")
        self._schemas = [name for name in options.get("schema", schema).split(",") if name]
        try:
            host, port = (place := urlsplit(f"//{address.hosts}")).hostname, place.port
        except ValueError:
            host = port = None
        if not (host and catalog):
            raise KrpdsError(f"{address}: the form is trino://user@host:port/catalog/schema")
        user, password = options.get("user") or getpass.getuser(), options.get("password")
        scheme = options.get("http_scheme") or ("https" if password or port == 443 else "http")
        if password and scheme != "https":
            raise KrpdsError(f"{address}: a password is sent to Trino only over https")

        def connect() -> Any:
            return dbapi.connect(
                host=host,
                port=port or (443 if scheme == "https" else 8080),
                user=user,
                catalog=catalog,
                source="krpds",
                http_scheme=scheme,
                auth=auth.BasicAuthentication(user, password) if password else None,
                verify=options.get("verify", True),
                max_attempts=1,
                request_timeout=PATIENCE + SECONDS * self.slowness,
                legacy_prepared_statements=False,
            )

        self.engine = create_engine("trino://", creator=connect, max_overflow=-1)
        self.engine.dialect.statement_compiler = _Compiler

    def begin(self, connection: Connection) -> None:
        """It has no snapshot to take, so this only shows that it answers."""
        self.limit(connection, SECONDS)

    def limit(self, connection: Connection, seconds: int) -> None:
        connection.exec_driver_sql(f"SET SESSION query_max_execution_time = '{seconds}s'")

    def message(self, error: Exception) -> str:
        if isinstance(error, exceptions.TrinoQueryError):
            return str(error.message)
        return str(error).rpartition("] ")[2].rstrip("'\")")

    def meaning(self, error: Exception) -> type[KrpdsError]:
        if not isinstance(error, exceptions.TrinoQueryError):
            return Unavailable
        if error.error_name == "EXCEEDED_TIME_LIMIT":
            return TooSlow
        return Refused if error.error_type == "USER_ERROR" else Unavailable

    def sources(self, reading: Reading) -> list[Source]:
        def listed(name: str, *wanted: str) -> list[Any]:
            schema = column("table_schema", Text)
            within = schema.in_(self._schemas) if self._schemas else schema != "information_schema"
            rows: Any = select(schema, column("table_name"), *map(column, wanted)).where(within)
            return sorted(reading.rows(rows.select_from(table(name, schema="information_schema")), 60))

        found = {
            row[:2]: Source(row[0], row[1], is_view=row[2] == "VIEW")
            for row in listed("tables", "table_type")
        }
        for *place, _, name, written in listed("columns", "ordinal_position", "column_name", "data_type"):
            form = _FORMS.get(re.split(r"\W", written)[0], "unreadable")
            if source := found.get(tuple(place)):
                source.fields.append(Field(name, "unreadable" if "varbinary" in written else form))
        return sorted(found.values(), key=lambda source: source.is_view)

    def text(self, column: Sql, field: Field) -> Sql:
        if field.path:
            path = "$" + "".join(f'["{step}"]' for step in field.path)
            if field.form == "list":
                return func.json_format(func.json_extract(cast(column, JSON), path), type_=Text)
            return func.json_extract_scalar(cast(column, JSON), path, type_=Text)
        if field.form in ("list", "json"):
            return func.json_format(cast(column, JSON), type_=Text)
        if field.form == "float":  # a cast would write 1.5E2
            return case((func.is_finite(column), func.format("%s", column, type_=Text)))
        return cast(column, Text)

    def number(self, column: Sql, field: Field) -> Sql:
        if field.form != "float":
            return column
        return cast(self.text(column, field), Double)

    def matches(self, text: Sql, pattern: str) -> Sql:
        return func.regexp_like(text, pattern)
