"""The embedded database: its tables, and the one connection that threads take turns on."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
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


class TooSlow(KrpdsError):
    """A statement ran past its time."""


class Database:
    """It lies in this process's memory alone, so a forked process has a copy of its own."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        self._connection.create_function("holds_words", 2, holds_words, deterministic=True)
        self._connection.executescript(
            f"PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA temp_store = MEMORY; {TABLES}"
        )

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
