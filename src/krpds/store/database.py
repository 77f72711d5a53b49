"""The embedded database: its tables, and the one connection that threads take turns on."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from krpds.errors import KrpdsError
from krpds.store.words import holds_words

Row = tuple[Any, ...]

# A relation's facts have consecutive ids. `place` orders all facts as they were read.
TABLES = """
CREATE TABLE records (id INTEGER PRIMARY KEY, kind INTEGER, name TEXT, label TEXT, key TEXT, source TEXT);
CREATE TABLE facts (
    id INTEGER PRIMARY KEY, relation INTEGER, record INTEGER, text TEXT, key TEXT,
    number REAL, date TEXT, target INTEGER, source TEXT, place INTEGER
);
"""
INDEXES = """
CREATE UNIQUE INDEX records_by_label ON records (label);
CREATE INDEX records_by_key ON records (key, kind);
CREATE INDEX records_by_kind ON records (kind);
CREATE INDEX facts_by_record ON facts (record, relation);
CREATE INDEX facts_by_key ON facts (key, relation);
CREATE INDEX facts_by_target ON facts (target, relation) WHERE target IS NOT NULL;
"""
_STEPS_BETWEEN_CHECKS = 2000
_PAGE = 5000
_ROWS_AT_ONCE = 100  # in one statement, which takes half the time of a statement for each


class TooSlow(KrpdsError):
    """A statement ran past its time."""


class Database:
    """With no connection given, it lies in this process's memory, so a forked process has its own copy."""

    def __init__(self, connection: sqlite3.Connection | None = None) -> None:
        self._lock = threading.RLock()
        self._connection = connection or sqlite3.connect(":memory:", check_same_thread=False)
        self._connection.create_function("holds_words", 2, holds_words, deterministic=True)
        if connection is None:
            self._connection.executescript(
                f"PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY; {TABLES}"
            )

    def close(self) -> None:
        self._connection.close()

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        """What is slow to work out. An index keeps what is asked for while it is being made."""
        return make()

    def has_table(self, name: str) -> bool:
        return bool(self.rows("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def run(self, sql: str, values: Sequence[object] = ()) -> None:
        with self.writing() as connection:
            connection.execute(sql, values)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            yield self._connection

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        with self._lock:
            try:
                return self._connection.execute(sql, values).fetchall()
            except UnicodeEncodeError:  # half a character, which no stored text has
                return []
            except sqlite3.DatabaseError as error:
                raise self._failure(error) from None

    def _failure(self, error: sqlite3.DatabaseError) -> Exception:
        return error

    def stream(self, sql: str, values: Sequence[object] = ()) -> Iterator[Row]:
        """The rows of one statement, without holding them all."""
        try:
            with self._lock:
                cursor = self._connection.execute(sql, values)
            while True:
                with self._lock:
                    page = cursor.fetchmany(_PAGE)
                yield from page
                if len(page) < _PAGE:
                    return
        except UnicodeEncodeError:
            return
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from None

    def rows_within(self, seconds: float, sql: str, values: Sequence[object]) -> list[Row]:
        with self._lock:
            deadline = time.monotonic() + seconds
            self._connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
            try:
                return self.rows(sql, values)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                    raise
                raise TooSlow(f"the query was stopped after {seconds:g} seconds") from None
            finally:
                self._connection.set_progress_handler(None, 0)

    def paged(self, sql: str, values: Sequence[object] = (), after: int = 0) -> Iterator[Row]:
        """Many rows, a page at a time. `sql` selects an id first, and ends in a condition."""
        while page := self.rows(f"{sql} AND id > ? ORDER BY id LIMIT {_PAGE}", [*values, after]):
            yield from page
            after = page[-1][0]
            if len(page) < _PAGE:
                return


def insert_flat(
    connection: sqlite3.Connection, table: str, columns: Sequence[str], values: Sequence[object]
) -> None:
    """`values` holds one row after another."""
    width = len(columns)
    head, row = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ", f"({', '.join('?' * width)})"
    grouped = len(values) - len(values) % (_ROWS_AT_ONCE * width)
    for rows, start, stop in ((_ROWS_AT_ONCE, 0, grouped), (1, grouped, len(values))):
        if start < stop:
            batches = (values[first : first + rows * width] for first in range(start, stop, rows * width))
            connection.executemany(head + ", ".join([row] * rows), batches)
