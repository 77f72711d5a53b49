"""A graph's index as one SQLite file: the store, the names, and a description in JSON."""

import json
import os
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from krpds.errors import KrpdsError
from krpds.store.database import TABLES, Database
from krpds.store.records import Store, Stretch
from krpds.store.schema import Kind, Relation, Schema
from krpds.store.settings import ColumnSettings, Settings, TableSettings

VERSION = 1
_CACHED_KIB = 128 * 1024
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR")


class IndexFile(Database):
    """Nothing is written to it once it is sealed, so processes may share it with no lock."""

    def __init__(self, connection: sqlite3.Connection, sealed: bool) -> None:
        super().__init__(connection)
        self._sealed = sealed
        connection.execute(f"PRAGMA cache_size = -{_CACHED_KIB}")

    @classmethod
    def create(cls, place: Path | str) -> Self:
        """At "", SQLite makes a temporary file that has no name."""
        connection = sqlite3.connect(place, check_same_thread=False)
        connection.executescript(
            f"PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
            f"PRAGMA temp_store = {'MEMORY' if place == ':memory:' else 'FILE'}; "
            f"{TABLES} CREATE TABLE kept (name TEXT PRIMARY KEY, value BLOB);"
        )
        return cls(connection, sealed=False)

    @classmethod
    def open(cls, path: Path) -> Self | None:
        """None unless it is this user's own, whole, and of this version."""
        try:
            status = path.stat()
            if os.name == "posix" and status.st_uid != os.geteuid():
                return None
            uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
            connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        except (OSError, sqlite3.Error):
            return None
        try:
            marks = "SELECT user_version, page_count * page_size"
            found = connection.execute(
                f"{marks} FROM pragma_user_version, pragma_page_count, pragma_page_size"
            )
            if found.fetchone() == (VERSION, status.st_size):
                return cls(connection, sealed=True)
        except sqlite3.Error:
            pass
        connection.close()
        return None

    def seal(self) -> None:
        self.run(f"PRAGMA user_version = {VERSION}")
        self._sealed = True

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        for (value,) in self.rows("SELECT value FROM kept WHERE name = ?", [name]):
            return bytes(value)
        value = make()
        if not self._sealed:
            self.run("INSERT INTO kept VALUES (?, ?)", [name, value])
        return value

    def put(self, name: str, data: object) -> None:
        self.kept(name, lambda: json.dumps(data).encode())

    def get(self, name: str) -> Any:
        try:
            return json.loads(self.kept(name, bytes))
        except ValueError:
            raise self._damaged("no description") from None

    def _failure(self, error: sqlite3.DatabaseError) -> Exception:
        cause = getattr(error, "sqlite_errorname", "")
        return self._damaged(str(error)) if self._sealed and cause.startswith(_DAMAGED) else error

    def _damaged(self, cause: str) -> KrpdsError:
        return KrpdsError(f"the graph's index is damaged ({cause}); `krpds cache --clear` removes it")

    def put_store(self, store: Store, settings: Settings) -> None:
        def described(relation: Relation) -> dict[str, Any]:
            stretch = store.stretches[relation]
            ids = [stretch.ids.start, stretch.ids.stop]
            return {"relation": vars(relation), "stretch": {**stretch._asdict(), "ids": ids}}

        kinds = store.schema.kinds.values()
        self.put("kinds", [{**vars(k), "relations": list(map(described, k.relations))} for k in kinds])
        self.put("settings", asdict(settings)["tables"])

    def get_store(self) -> tuple[Store, Settings]:
        kinds: dict[str, Kind] = {}
        stretches: dict[Relation, Stretch] = {}
        for kind in self.get("kinds"):
            own = {
                Relation(**_tuples(one["relation"])): Stretch(
                    **{**_tuples(one["stretch"]), "ids": range(*one["stretch"]["ids"])}
                )
                for one in kind["relations"]
            }
            kinds[kind["name"]] = Kind(**{**_tuples(kind), "relations": tuple(own)})
            stretches |= own
        tables = {
            name: TableSettings(
                **{**table, "columns": {h: ColumnSettings(**own) for h, own in table["columns"].items()}}
            )
            for name, table in self.get("settings").items()
        }
        return Store(self, Schema(kinds), stretches), Settings(tables)


def _tuples(data: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
