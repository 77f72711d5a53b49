"""Where in the database each kind and relation lies, as worked out from the index's rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from krpds.store.live.catalogue import NUMBERS, Field, Source
from krpds.store.live.sampling import items_of
from krpds.store.schema import Relation
from krpds.values.cells import Typed, is_null
from krpds.values.columns import ColumnType

SCANNED = 2_000_000  # rows, beyond which a table is not searched for the words of a message
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]|$)")


@dataclass(frozen=True)
class Link:
    target: Source
    pairs: tuple[tuple[Field, Field], ...] = ()  # of a foreign key: each column and the target's
    by: Field | None = None  # of any other link: the target's column that the text matches, or else its name
    spellings: Mapping[str, str] = field(default_factory=dict)  # texts that the target writes in another way


@dataclass(frozen=True)
class Values:
    """How a relation is read from a table."""

    source: Source
    field: Field
    typed: ColumnType
    link: Link | None = None
    owner: "Values | None" = None  # in a table that only joins two others, the link to the record
    is_plain: bool = False  # text that holds only plain numerals or ISO dates, which SQL can read too

    @property
    def is_native(self) -> bool:
        """Whether the database's own type serves."""
        forms = {"number": NUMBERS, "date": ("date",), "yes-no": ("boolean",)}
        return self.field.form in forms.get(self.typed.type, ())

    @property
    def is_list(self) -> bool:
        return self.field.form == "list" or self.typed.many

    def read(self, text: str | None) -> list[Typed]:
        if not text:
            return []
        if self.field.form == "list":
            return [next(iter(self.typed.read(i)), Typed(i)) for i in items_of(text) if not is_null(i)]
        if self.is_native and self.typed.type == "date":
            return [Typed(text, None, text[:10] if _ISO.match(text) else None)]
        if self.is_native and self.field.form in ("integer", "decimal", "float"):
            return [*filter(None, [as_number(text)])]
        return list(dict.fromkeys(self.typed.read(text)))


def as_number(text: str) -> Typed | None:
    """As a database writes one. NaN and Infinity are none."""
    return Typed(text, float(text)) if text[-1].isdigit() else None


class Part(NamedTuple):
    """Of a record's name."""

    values: Values
    prefix: str = ""  # what a bare number is the number of


@dataclass
class Naming:
    """How the rows of a kind are named."""

    kind: str
    noun: str
    source: Source
    parts: list[Part]
    between: str
    suffix: str = ""
    qualifiers: list[Relation] = field(default_factory=list)  # that may tell namesakes apart

    @property
    def is_keyed(self) -> bool:
        """Whether the name spells the key, so that no two rows share it."""
        own = {part.values.field.heading for part in self.parts if not part.values.link}
        numbered = bool(self.source.key) and all(self.source.field(n).form != "text" for n in self.source.key)
        return not self.parts or (numbered and own >= set(self.source.key))

    @property
    def is_scanned(self) -> bool:
        return self.source.is_counted and self.source.rows <= SCANNED

    @property
    def place_word(self) -> str:
        return self.noun if self.source.key else "row"


@dataclass
class Layout:
    namings: dict[Source, Naming] = field(default_factory=dict)
    values: dict[Relation, Values] = field(default_factory=dict)
    kinds_by_name: dict[str, tuple[str, ...]] = field(default_factory=dict)  # grows as rows are seen
    ids: dict[str, int] = field(default_factory=dict)  # by the index's label

    def naming(self, kind: str) -> Naming:
        return next(naming for naming in self.namings.values() if naming.kind == kind)

    def know(self, name: str, kind: str) -> None:
        if kind not in (kinds := self.kinds_by_name.get(name, ())):
            self.kinds_by_name[name] = (*kinds, kind)
