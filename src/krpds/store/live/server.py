"""A database server: its connections, and the transaction that a turn reads in."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Engine, Executable
from sqlalchemy.exc import StatementError

from krpds.errors import KrpdsError, Unavailable
from krpds.readers.reading import SURROGATE
from krpds.store.database import Row, TooSlow
from krpds.store.live.address import Address
from krpds.store.live.catalogue import Field, Source

Sql = ColumnElement[Any]
Kept = TypeVar("Kept")

SECONDS = 10  # for a statement, unless the URL gives a timeout
PATIENCE = 5  # seconds to wait for a connection, or beyond a statement's own limit


class Refused(Unavailable):
    """The database is there, and would not run a statement."""


class Server(ABC):
    """What differs from one kind of database to another. Threads may share it."""

    engine: Engine
    errors: tuple[type[Exception], ...]  # the driver's, and SQLAlchemy's wrapping of them

    def __init__(self, address: Address) -> None:
        self.address = address
        self.slowness = int(address.options.get("timeout", SECONDS)) / SECONDS  # stretches each time limit
        self.refusals = 0  # after one, the tables may have changed
        self._local = threading.local()

    @property
    def open_reading(self) -> "Reading | None":
        return getattr(self._local, "reading", None)

    @contextmanager
    def reading(self) -> Iterator["Reading"]:
        """This thread's transaction, which the outermost use begins and ends.

        An outage or a refusal is raised again at the end, so that no caller can turn it into an answer.
        """
        if reading := self.open_reading:
            yield reading
            return
        self._local.reading = reading = Reading(self, self._connect())
        try:
            yield reading
        finally:
            self._local.reading = None
            reading.close()
            if reading.failure:
                raise reading.failure from None

    def _connect(self, again: bool = True) -> Connection:
        """A pooled connection may have outlived the server's restart."""
        connection = None
        try:
            connection = self.engine.connect()
            with self.watched(connection, PATIENCE):
                self.begin(connection)
            return connection
        except self.errors as error:
            cause = self.cause(error)
        if connection is not None:
            connection.invalidate()
            self.engine.dispose()
            if again:
                return self._connect(again=False)
        raise self.outage(cause)

    def outage(self, cause: str) -> Unavailable:
        return Unavailable(f"{self.address}: the database is not available ({cause})")

    def cause(self, error: Exception) -> str:
        """The driver's own first line, without the statement."""
        lines = self.address.without_secrets(self.message(getattr(error, "orig", error))).splitlines()
        return " ".join(lines[0].split())[:200] if lines else type(error).__name__

    def watched(self, connection: Connection, seconds: float) -> AbstractContextManager[object]:
        """Ends a wait for a server that has stopped answering, where the driver would not."""
        return nullcontext()

    def recover(self, connection: Connection) -> None:  # noqa: B027
        """Go on after a statement has failed."""

    @abstractmethod
    def begin(self, connection: Connection) -> None: ...

    @abstractmethod
    def limit(self, connection: Connection, seconds: int) -> None: ...

    @abstractmethod
    def message(self, error: Exception) -> str: ...

    @abstractmethod
    def meaning(self, error: Exception) -> type[KrpdsError]:
        """`TooSlow`, `Refused` or `Unavailable`."""

    @abstractmethod
    def sources(self, reading: "Reading") -> list[Source]:
        """The tables and views, each with the columns that may be read."""

    @abstractmethod
    def text(self, column: Sql, field: Field) -> Sql:
        """A value as it is quoted; a list as JSON."""

    @abstractmethod
    def number(self, column: Sql, field: Field) -> Sql: ...

    @abstractmethod
    def matches(self, text: Sql, pattern: str) -> Sql: ...


class Reading:
    """One transaction, and all that is remembered of the data while it lasts."""

    def __init__(self, server: Server, connection: Connection) -> None:
        self._server, self._connection = server, connection
        self._limit = 0
        self._kept: dict[Hashable, Any] = {}
        self.failure: KrpdsError | None = None

    def kept(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def rows(self, statement: Executable, seconds: float = SECONDS) -> list[Row]:
        if self.failure:
            raise self.failure
        server, connection, limit = self._server, self._connection, math.ceil(seconds * self._server.slowness)
        try:
            with server.watched(connection, limit + PATIENCE):
                if limit != self._limit:
                    server.limit(connection, limit)
                    self._limit = limit
                return [tuple(row) for row in connection.execute(statement)]
        except server.errors as error:
            meaning, cause = server.meaning(getattr(error, "orig", error)), server.cause(error)
        self._limit = 0
        if meaning is not Unavailable:
            try:
                with server.watched(connection, PATIENCE):
                    server.recover(connection)
            except server.errors:
                meaning = Unavailable
        if meaning is TooSlow:
            raise TooSlow(f"the query was stopped after {limit} seconds")
        if meaning is Refused:
            server.refusals += 1
            self.failure = Refused(f"{server.address}: the database refused a query ({cause})")
        else:
            self.failure = server.outage(cause)
        raise self.failure

    def tried(self, statement: Executable, seconds: float) -> list[Row] | str:
        """The rows of a statement that can be done without; or why there are none."""
        earlier, refusals = self.failure, self._server.refusals
        try:
            return self.rows(statement, seconds)
        except (TooSlow, Refused) as error:
            self.failure, self._server.refusals = earlier, refusals
            return str(error).removeprefix(f"{self._server.address}: ")

    def close(self) -> None:
        self._kept.clear()
        if type(self.failure) is Unavailable:
            self._connection.invalidate()
        try:
            with self._server.watched(self._connection, PATIENCE):
                self._connection.rollback()
        except self._server.errors:
            self._connection.invalidate()
        with suppress(StatementError):
            self._connection.close()


def is_storable(text: str) -> bool:
    """No database takes a NUL or half a character, even to compare with."""
    return "\0" not in text and not SURROGATE.search(text)


def server_at(address: Address) -> Server:
    try:
        if address.scheme == "trino":
            from krpds.store.live.trino import Trino

            return Trino(address)
        from krpds.store.live.postgresql import Postgresql

        return Postgresql(address)
    except ImportError:
        raise KrpdsError(f"{address}: it needs a driver: pip install 'krpds[{address.scheme}]'") from None
