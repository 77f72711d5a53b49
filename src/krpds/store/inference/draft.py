"""Records and their columns while they are being worked out. Each pass changes them in place."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from krpds.readers.reading import Origin
from krpds.store.inference.headings import Words, noun_of
from krpds.store.schema import Role, Type
from krpds.store.settings import ColumnSettings, TableSettings
from krpds.values.columns import ColumnType


@dataclass(slots=True, eq=False)
class Node:
    """A record."""

    id: int
    draft: "Draft"
    source: str
    name: str = ""
    label: str = ""  # until labels are given, its id in a graph file


@dataclass(slots=True, eq=False)
class Entry:
    """One value of one record."""

    node: Node
    text: str
    source: str
    place: int  # orders the facts as they were read
    ref: str = ""  # the id of the node that the file says this is
    target: Node | None = None
    number: float | None = None
    date: str | None = None

    @property
    def shown(self) -> str:
        return self.text if self.target is None else self.target.name


@dataclass(eq=False)
class Column:
    heading: str  # as in the file
    name: str  # of the relation
    entries: list[Entry] = field(default_factory=list)
    table: str = ""  # that it was read in; empty for one that was worked out
    written: list[Entry] = field(default_factory=list)  # before lists were split and empty markers dropped
    settings: ColumnSettings = field(default_factory=ColumnSettings)
    declared: str = ""  # the type that the file gives it
    unit: str = ""
    reference: tuple[str, str] | None = None  # a declared foreign key: the table and its column
    whole: bool = False  # each entry is one value, whatever it holds
    of_triples: bool = False
    typed: ColumnType | None = None
    type: Type = "text"
    role: Role = ""
    is_name: bool = False  # it says nothing but its record's name, so it is no fact about it
    synonyms: list[str] = field(default_factory=list)
    filled: int = 0
    distinct: int = 0

    def measure(self) -> None:
        self.filled = len({entry.node for entry in self.entries})
        self.distinct = len({entry.target or entry.text for entry in self.entries})

    @property
    def many(self) -> bool:
        return len(self.entries) > self.filled

    @property
    def unique(self) -> bool:
        return self.distinct == len(self.entries) == self.filled > 0

    @property
    def is_time(self) -> bool:
        return self.type == "date" or (self.type == "number" and bool(self.typed and self.typed.is_year))

    def sample(self, size: int = 200) -> list[str]:
        """Distinct values from all over the column."""
        spread = self.entries[:: max(1, len(self.entries) // size)]
        return list(dict.fromkeys(entry.text for entry in spread))

    def by_node(self) -> dict[Node, Entry]:
        """Each record's first value."""
        return {entry.node: entry for entry in reversed(self.entries)}

    def targets(self) -> set["Draft"]:
        return {entry.target.draft for entry in self.entries if entry.target is not None}


@dataclass(eq=False)
class Draft:
    """A kind."""

    table: str  # as read, and as a schema file calls it
    origins: list[tuple[Origin, int]] = field(default_factory=list)  # each with its number of rows
    nodes: list[Node] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)  # by heading
    read_columns: list[Column] = field(default_factory=list)  # before any were added from other tables
    settings: TableSettings = field(default_factory=TableSettings)
    declared_key: tuple[str, ...] = ()
    key: list[Column] = field(default_factory=list)
    named_by: list[Column] = field(default_factory=list)
    has_names: bool = True
    has_ids: bool = False  # its rows are the nodes of a graph file
    of_triples: bool = False
    of_edges: bool = False
    fate: str = ""  # what it became, if it is no kind of its own
    joined_to: "Draft | None" = None
    copies: list[str] = field(default_factory=list)  # headings left out, as they repeat a linked record
    synonyms: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.settings.rename or self.table

    @cached_property
    def noun(self) -> Words:
        """What one record is, by the table's name."""
        return noun_of(self.table)

    @property
    def shown(self) -> list[Column]:
        """The columns that will be stored."""
        return [column for column in self.columns.values() if column.entries and not column.settings.hide]

    def column(self, heading: str) -> Column:
        if heading not in self.columns:
            self.columns[heading] = Column(heading, heading)
        return self.columns[heading]

    def add(self, column: Column) -> None:
        """Take a column from elsewhere, under a name that is free."""
        column.name = unused(column.name, [*self.columns, *(other.name for other in self.columns.values())])
        self.columns[column.name] = column

    def release(self) -> None:
        for column in (*self.columns.values(), *self.read_columns):
            column.entries = column.written = []
        self.nodes = []


def unused(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    numbered: Iterator[str] = (f"{name} {number}" for number in count(2))
    return next(free for free in numbered if free not in taken) if name in taken else name


def once_each(entries: list[Entry]) -> list[Entry]:
    """Without any value that its record has already."""
    if len({entry.node for entry in entries}) == len(entries):
        return entries
    first: dict[tuple[Node, Node | str], Entry] = {}
    for entry in entries:
        first.setdefault((entry.node, entry.target or entry.text), entry)
    return list(first.values())


def combinations(nodes: Sequence[Node], columns: Sequence[Column]) -> int:
    """How many of the records these columns tell apart."""
    cells = [{e.node: e.target or e.text for e in column.entries} for column in columns]
    return len(set(zip(*(map(by_node.get, nodes) for by_node in cells), strict=True)))
