"""What a database says of its tables, and what is decided about each before its rows are read."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# A code is text whatever it looks like, as a point or a range is.
Form = Literal[
    "integer",
    "decimal",
    "float",
    "money",
    "boolean",
    "date",
    "uuid",
    "code",
    "text",
    "list",
    "json",
    "unreadable",
]
NUMBERS = ("integer", "decimal", "float", "money")


class Field(NamedTuple):
    """A column, or one key of a column of JSON."""

    column: str
    form: Form
    path: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return " ".join((self.column, *self.path))


class Reference(NamedTuple):
    columns: tuple[str, ...]
    table: tuple[str, str]  # with its schema
    theirs: tuple[str, ...]


@dataclass(eq=False)
class Source:
    """A table or a view."""

    schema: str
    table: str
    fields: list[Field] = field(default_factory=list)
    key: tuple[str, ...] = ()  # unique and never null
    references: list[Reference] = field(default_factory=list)
    is_view: bool = False
    has_places: bool = False  # a row can be found by where it lies, which stands in for a key
    name: str = ""  # unique in the database
    origin: str = ""  # how its rows' sources begin
    number: int = 0
    rows: int = 0
    is_counted: bool = True  # else counting took too long, and it has more than `rows`
    is_whole: bool = True  # the index has every row
    remarks: list[str] = field(default_factory=list)

    def field(self, heading: str) -> Field:
        return next(field for field in self.fields if field.heading == heading)
