"""What every reader gives: tables of rows, with whatever the file itself declares about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple, overload

from krpds.readers.packed import PackedTexts
from krpds.readers.reading import Origin


class Ref(NamedTuple):
    """A node of a graph file, by its `Row.id`. `text` is shown if no row has that id."""

    id: str
    text: str = ""


Cell = str | Ref | Sequence[str | Ref]  # "" is an empty cell, and a sequence is the file's own list


class Row(NamedTuple):
    source: str  # such as "staff.xlsx:Sheet1:4"
    cells: Sequence[Cell]  # one for each heading
    id: str = ""  # an IRI or a node's id, which is the same in every file of a load
    name: str = ""  # only where the format says what a node is called, as RDF's labels do
    aliases: tuple[str, ...] = ()
    sources: Sequence[str] = ()  # for each cell, where the cells of a row come from different lines
    columns: Sequence[
        int
    ] = ()  # for each cell of a sparse row, its heading's number; one may come several times


class PlainRows(Sequence[Row]):
    """Rows that have only a source and a cell for each heading. Packed, since there may be millions."""

    def __init__(self, width: int, rows: Iterable[tuple[str, Iterable[Cell]]]) -> None:
        self._width, self._sources, self._cells = width, PackedTexts(), list[Cell]()
        self.extend(rows)

    def extend(self, rows: Iterable[tuple[str, Iterable[Cell]]]) -> None:
        for source, cells in rows:
            self._sources.append(source)
            self._cells += cells

    def __len__(self) -> int:
        return len(self._sources)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        number = range(len(self))[index]
        return Row(self._sources[number], self._cells[number * self._width : (number + 1) * self._width])

    def __iter__(self) -> Iterator[Row]:
        cells = zip(*[iter(self._cells)] * self._width, strict=True) if self._width else repeat(())
        return map(Row, self._sources, cells)


@dataclass
class Table:
    """The rows of one kind. Keys, names, types and links that are not declared here are inferred."""

    name: str  # the file's stem, the sheet, the table, the class or the label
    origin: Origin
    headings: list[str]
    rows: Sequence[Row]
    key: tuple[str, ...] = ()
    references: dict[str, tuple[str, str]] = field(default_factory=dict)  # heading: (table, its heading)
    types: dict[str, str] = field(default_factory=dict)  # heading: "text", "number", "date" or "yes-no"
    units: dict[str, str] = field(default_factory=dict)  # heading: the unit as the file spells it
    edges: bool = False  # each row is an edge labelled `name`, from its first cell to its second


def texts(cell: Cell) -> list[str]:
    if isinstance(cell, str):
        return [cell] if cell else []
    items = [cell] if isinstance(cell, Ref) else cell
    return [item.text or item.id if isinstance(item, Ref) else item for item in items if item]
