"""Records and their columns while they are being worked out. Each pass changes them in place."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from krpds.readers.packed import PackedTexts
from krpds.readers.reading import Origin
from krpds.store.inference.headings import Words, noun_of
from krpds.store.schema import Role, Type
from krpds.store.settings import ColumnSettings, TableSettings
from krpds.values.columns import ColumnType

_MANY = 50_000


class Places:
    """Where things were read, by number. The cells of a row may have several sources, but share its order."""

    def __init__(self) -> None:
        self.sources, self.orders = PackedTexts(), array("q")

    def add(self, source: str, beside: int | None = None) -> int:
        place = len(self.orders)
        self.sources.append(source)
        self.orders.append(place if beside is None else beside)
        return place


@dataclass(slots=True, eq=False)
class Node:
    """A record."""

    id: int
    draft: "Draft"
    place: int
    name: str = ""
    label: str = ""  # until labels are given, its id in a graph file

    @property
    def source(self) -> str:
        return self.draft.places.sources[self.place]


@dataclass(slots=True, eq=False)
class Entry:
    """One value of one record. There may be ten million, and one more field would cost each 16 bytes."""

    node: Node
    text: str
    place: int
    target: Node | None = None

    @property
    def source(self) -> str:
        return self.node.draft.places.sources[self.place]

    @property
    def shown(self) -> str:
        return self.text if self.target is None else self.target.name


@dataclass(slots=True, eq=False)
class Reference(Entry):
    id: str = ""  # of the node that the file says this is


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
    places: Places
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
    if len(entries) > _MANY:  # a set of them all would outweigh them
        import numpy as np

        hashes = np.fromiter((hash((e.node, e.target or e.text)) for e in entries), np.int64, len(entries))
        ordered = np.sort(hashes)
        doubtful = [entries[n] for n in np.flatnonzero(np.isin(hashes, ordered[1:][np.diff(ordered) == 0]))]
    else:
        doubtful = entries
    first: dict[tuple[Node, Node | str], Entry] = {}
    again = {
        entry
        for entry in doubtful
        if first.setdefault((entry.node, entry.target or entry.text), entry) is not entry
    }
    return [entry for entry in entries if entry not in again] if again else entries


def combinations(nodes: Sequence[Node], columns: Sequence[Column]) -> int:
    """How many of the records these columns tell apart."""
    cells = [{e.node: e.target or e.text for e in column.entries} for column in columns]
    return len(set(zip(*(map(by_node.get, nodes) for by_node in cells), strict=True)))
