"""What every reader gives: tables of rows, with whatever the file itself declares about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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


@dataclass
class Table:
    """The rows of one kind. Keys, names, types and links that are not declared here are inferred."""

    name: str  # the file's stem, the sheet, the table, the class or the label
    origin: Origin
    headings: list[str]
    rows: list[Row]
    key: tuple[str, ...] = ()
    references: dict[str, tuple[str, str]] = field(default_factory=dict)  # heading: (table, its heading)
    types: dict[str, str] = field(default_factory=dict)  # heading: "text", "number", "date" or "yes-no"
    units: dict[str, str] = field(default_factory=dict)  # heading: the unit as the file spells it
    edges: bool = False  # each row is an edge labelled `name`, from its first cell to its second


def texts(cell: Cell) -> list[str]:
    items = [cell] if isinstance(cell, str | Ref) else cell
    return [item.text or item.id if isinstance(item, Ref) else item for item in items if item]
