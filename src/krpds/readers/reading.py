"""What the readers share: the user's options, the place being read, and the facts found so far."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from krpds.errors import KrpdsError
from krpds.readers.packed import PackedTexts

if TYPE_CHECKING:
    from krpds.readers.rdf.terms import Statement
    from krpds.readers.table import Table

Place = int | str  # a line or row; in JSON without line breaks, "#3" for the third record

SURROGATE = re.compile("[\ud800-\udfff]")
_SHOWN_CHARACTERS = 40
_SHOWN_ITEMS = 5


class NoFactsError(KrpdsError):
    """A file that is sound, but is no graph. In a folder it is passed over."""


@dataclass(frozen=True)
class Options:
    layout: str | None = None
    entity_column: str | None = None
    encoding: str | None = None
    include_hidden: bool = False

    def __post_init__(self) -> None:
        if self.layout not in (None, "triples", "table"):
            raise KrpdsError(f"the layout is 'triples' or 'table', not {self.layout!r}")
        if self.layout == "triples" and self.entity_column is not None:
            raise KrpdsError("an entity column belongs to the table layout, not to triples")


@dataclass
class Origin:
    """A file, a sheet or a list of records, with what was assumed about it."""

    path: Path
    sheet: str | None = None
    remarks: list[str] = field(default_factory=list)
    undirected: bool = False  # its edges lead both ways

    def __post_init__(self) -> None:
        self.name = self.path.name if self.sheet is None else f"{self.path.name}:{self.sheet}"

    def source(self, place: Place) -> str:
        return f"{self.name}:{place}"

    def place(self, source: str) -> Place:
        place = source.rpartition(":")[2]
        return int(place) if place.isdigit() else place

    def describe(self, places: Sequence[Place]) -> str:
        """Such as "line 4" or "rows 2, 9"."""
        unit = "record" if isinstance(places[0], str) else "line" if self.sheet is None else "row"
        return f"{unit}{'s' * (len(places) > 1)} {listed([str(place) for place in places])}"

    def error(self, place: Place, cause: str) -> KrpdsError:
        sheet = "" if self.sheet is None else f"sheet {quoted(self.sheet)}, "
        return KrpdsError(f"{self.path}: {sheet}{self.describe([place])}: {cause}")

    def skipped(self, places: Sequence[Place], reason: str) -> None:
        if places:
            self.remarks.append(f"skipped {self.describe(places)} ({reason})")

    def left_out(self, headings: Iterable[str], reason: str) -> None:
        if names := [quoted(heading) for heading in dict.fromkeys(headings)]:
            self.remarks.append(f"left out {listed(names)} ({reason})")


class Triples:
    """Packed, since there may be millions."""

    def __init__(self) -> None:
        self.heads: list[str] = []
        self.relations: list[str] = []
        self.tails: list[str] = []
        self.sources = PackedTexts()

    def add(self, head: str, relation: str, tail: str, source: str) -> None:
        self.heads.append(head)
        self.relations.append(relation)
        self.tails.append(tail)
        self.sources.append(source)

    def __len__(self) -> int:
        return len(self.heads)

    def __iter__(self) -> Iterator[tuple[str, str, str, str]]:
        return zip(self.heads, self.relations, self.tails, self.sources, strict=True)


@dataclass
class Reading:
    options: Options
    tables: list["Table"] = field(default_factory=list)
    triples: Triples = field(default_factory=Triples)  # only those of files of bare triples
    statements: list["Statement"] = field(default_factory=list)  # RDF's, until every file is read
    namespaces: set[str] = field(default_factory=set)  # that those files have prefixes for
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def size(self) -> tuple[int, int, int]:
        """Changes whenever anything is read."""
        return (
            sum(len(table.rows) for table in self.tables[-1:]),
            len(self.tables),
            len(self.triples) + len(self.statements),
        )

    def note(self, origin: Origin, assumed: str) -> None:
        self.notes.append(f"{origin.name}: " + "; ".join([assumed, *origin.remarks]))


def quoted(text: str) -> str:
    """A user's text, short and on one line, for a message."""
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "...")


def listed(items: Sequence[str], most: int = _SHOWN_ITEMS) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
