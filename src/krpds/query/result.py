"""What a query found. Cells are fetched when they are first read, since most results are only glanced at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from krpds.query.trails import Trail, ends_in_records
from krpds.query.tree import Figure, Function, Query
from krpds.query.walking import Reached, Walker
from krpds.reply import Rows
from krpds.store.records import Record

MAX_ROWS = 1000

Number = int | float


class Column(NamedTuple):
    name: str
    path: tuple[str, ...]
    trail: Trail
    aggregate: Function | None = None
    selected: bool = True  # false for a row's name, its group, and what was only ranked or compared

    @property
    def figure(self) -> Figure:
        assert self.aggregate
        return Figure(aggregate=self.aggregate, path=self.path)


class Entry(NamedTuple):
    """A result's cell: stored values or a figure. The least or most of all has the values that equal it."""

    values: Sequence[Reached] = ()
    figure: Number | str | None = None  # text for a date
    lacking: int = 0  # records that a figure over them all left out, for they have no value

    @property
    def is_empty(self) -> bool:
        return self.figure is None and not self.values

    @property
    def plain(self) -> str | Number | list[str] | None:
        if self.figure is not None or not self.values:
            return self.figure
        return [value.shown for value in self.values] if self.values[1:] else self.values[0].shown


class Row(NamedTuple):
    record: Record | None  # none for a group or a figure
    entries: tuple[Entry, ...]


@dataclass
class Result:
    query: Query
    columns: tuple[Column, ...]
    total: int  # rows, those before `offset` too
    size: int  # rows that can be read, from `offset` on
    fetch: Callable[[int], Row]
    walker: Walker
    matched: int  # records that met `where`
    lacking: int = 0  # of those, how many were left out of a ranking or of the groups, having no value
    unreadable: int = 0  # records left out because their hours could not be read
    verdict: bool | None = None  # of a `test`; none if the data does not settle it
    passed: int = 0  # records that surely meet the `test`
    inner: Mapping[Query, "Result"] = field(default_factory=dict)  # of each query that stood as a value
    _rows: list[Row] = field(default_factory=list)

    def row(self, place: int) -> Row:
        self._rows += map(self.fetch, range(len(self._rows), place + 1))
        return self._rows[place]

    def first(self, count: int) -> list[Row]:
        return [self.row(place) for place in range(min(count, self.size))]

    @property
    def rows(self) -> list[Row]:
        return self.first(self.size)

    @property
    def records(self) -> list[Record]:
        """The records that the rows stand for, in order."""
        return [row.record for row in self.rows if row.record]

    @cached_property
    def answers(self) -> list[Record]:
        """The records that the reply is about: where a link is selected or grouped by, its targets."""
        listed = [place for place, column in enumerate(self.columns) if not column.aggregate]
        selected = [place for place in listed if self.columns[place].selected]
        place = next(iter(listed if self.query.group is not None else selected), None)
        if place is None or not ends_in_records(self.columns[place].trail):
            return self.records
        targets = (value.record for row in self.rows for value in row.entries[place].values)
        return list({target.id: target for target in targets if target}.values())

    @cached_property
    def has_values(self) -> bool:
        """False if there are no rows, or every selected cell is empty."""
        places = [place for place, column in enumerate(self.columns) if column.selected] or [0]
        rows = map(self.row, range(self.size))
        return any(not row.entries[place].is_empty for row in rows for place in places)

    def to_dict(self) -> Rows:
        return {
            "columns": [column.name for column in self.columns],
            "rows": [[entry.plain for entry in row.entries] for row in self.rows],
            "total": self.total,
        }
