"""Tables from a key to some texts: in memory or, for a large graph, in its index."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

from krpds.store.database import Database, insert_flat

_HELD_BACK = 20_000


class Shelf(Protocol):
    """It is filled, closed, and then only read."""

    def add(self, key: str, value: str) -> None: ...

    def close(self) -> None: ...

    def drop(self, keys: Iterable[str]) -> None: ...

    def get(self, key: str, most: int | None = None) -> Sequence[str]:
        """Each value once, in the order added."""

    def following(self, start: str, count: int) -> Sequence[str]:
        """The first keys in sorted order that are not before `start`, some of them perhaps again."""

    def crowded(self, size: int) -> list[str]:
        """The keys with more values than that."""

    def __iter__(self) -> Iterator[str]:
        """The keys in the order added, some of them perhaps again."""


def begins(shelf: Shelf, start: str) -> bool:
    """Whether any key begins so."""
    first = shelf.following(start, 1)
    return bool(first) and first[0].startswith(start)


def shelves(index: Database | None, names: Sequence[str], fill: Callable[..., None]) -> list[Shelf]:
    """`fill` is given them, and closes them, unless the index has them already."""
    made: list[Shelf] = [_Stored(index, name) if index else _InMemory() for name in names]
    if index is not None:
        if index.has_table(f"shelf_{names[0]}"):
            return made
        for name in names:
            index.run(f"CREATE TABLE shelf_{name} (key TEXT, value TEXT)")
    fill(*made)
    return made


class _InMemory:
    def __init__(self) -> None:
        self._values: dict[str, list[str]] = {}
        self._sorted: list[str] = []

    def add(self, key: str, value: str) -> None:
        self._values.setdefault(key, []).append(value)

    def close(self) -> None:
        for values in self._values.values():
            if len(values) > 1:
                values[:] = dict.fromkeys(values)
        self._sorted = sorted(self._values)

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            del self._values[key], self._sorted[bisect_left(self._sorted, key)]

    def get(self, key: str, most: int | None = None) -> Sequence[str]:
        values = self._values.get(key)
        return values[:most] if values else ()

    def following(self, start: str, count: int) -> Sequence[str]:
        place = bisect_left(self._sorted, start)
        return self._sorted[place : place + count]

    def crowded(self, size: int) -> list[str]:
        return [key for key, values in self._values.items() if len(values) > size]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)


class _Stored:
    def __init__(self, index: Database, name: str) -> None:
        self._index, self._table = index, f"shelf_{name}"
        self._waiting: list[str] = []
        self._get = f"SELECT DISTINCT value FROM {self._table} WHERE key = ? ORDER BY rowid LIMIT ?"
        self._following = f"SELECT key FROM {self._table} WHERE key >= ? ORDER BY key LIMIT ?"

    def add(self, key: str, value: str) -> None:
        self._waiting += key, value
        if len(self._waiting) >= _HELD_BACK:
            self._write()

    def _write(self) -> None:
        with self._index.writing() as connection:
            insert_flat(connection, self._table, ("key", "value"), self._waiting)
        self._waiting = []

    def close(self) -> None:
        self._write()
        self._index.run(f"CREATE INDEX {self._table}_by_key ON {self._table} (key)")

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._index.run(f"DELETE FROM {self._table} WHERE key = ?", [key])

    def get(self, key: str, most: int | None = None) -> Sequence[str]:
        return [value for (value,) in self._index.rows(self._get, (key, most or -1))]

    def following(self, start: str, count: int) -> Sequence[str]:
        return [key for (key,) in self._index.rows(self._following, (start, count))]

    def crowded(self, size: int) -> list[str]:
        rows = self._index.rows(f"SELECT key FROM {self._table} GROUP BY key HAVING count(*) > ?", [size])
        return [key for (key,) in rows if len(self.get(key, size + 1)) > size]

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._index.stream(f"SELECT key FROM {self._table} ORDER BY rowid"))
