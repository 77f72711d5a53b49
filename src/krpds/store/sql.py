"""The embedded database as SQLAlchemy sees it: a kind is some records, and a relation is some facts."""

from typing import Any

from sqlalchemy import (
    Boolean,
    ClauseElement,
    Column,
    ColumnElement,
    Float,
    Integer,
    MetaData,
    Subquery,
    Table,
    Text,
    func,
    select,
)
from sqlalchemy.dialects import sqlite

_METADATA = MetaData()
_DIALECT = sqlite.dialect()

records = Table(
    "records",
    _METADATA,
    Column("id", Integer, primary_key=True),
    Column("kind", Integer),
    *(Column(name, Text) for name in ("name", "label", "key", "source")),
)
facts = Table(
    "facts",
    _METADATA,
    Column("id", Integer, primary_key=True),
    *(Column(name, Integer) for name in ("relation", "record", "target")),
    *(Column(name, Text) for name in ("text", "key", "date", "source")),
    Column("number", Float),
)


def records_of(kind: int) -> Subquery:
    return select(*records.c["id", "name", "label", "key", "source"]).where(records.c.kind == kind).subquery()


def relation_of(number: int, ids: range) -> Subquery:
    """The number lets an index find one record or value; the ids let a scan skip other relations."""
    columns = facts.c["record", "text", "key", "number", "date", "target", "source", "id"]
    own = facts.c.relation == number, facts.c.id.between(ids.start, ids.stop - 1)
    return select(*columns).where(*own).subquery()


def holds_words(column: ColumnElement[Any], words: str) -> ColumnElement[bool]:
    return func.holds_words(column, words, type_=Boolean)


def compiled(statement: ClauseElement) -> tuple[str, list[object]]:
    """The statement's text, and the values to bind."""
    made: Any = statement.compile(dialect=_DIALECT, compile_kwargs={"render_postcompile": True})
    values = made.params
    return str(made), [values[name] for name in made.positiontup]
