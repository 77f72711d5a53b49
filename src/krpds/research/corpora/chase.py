"""Chase (Guo et al., ACL 2021): Chinese conversations about databases, with the SQL of each turn."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sqlglot import exp

from krpds.query.frame import Frame, Records
from krpds.research.corpora.chase_rows import invent_database
from krpds.research.corpora.packed import Line, grouped, read_packed
from krpds.research.corpora.parses import Parse, Parsed
from krpds.research.corpora.sql.catalogue import Catalogue
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.research.corpora.sql.frames import to_frame
from krpds.research.corpora.sql.joins import Column
from krpds.research.corpora.sql.statement import Item, Statement, StatementReader, Term, parse_sql
from krpds.store.schema import Kind

_HOW_MANY = re.compile("有多少|有几|多少[个种]")
_SCHEMA = (
    "db_id",
    "table_names_original",
    "column_names_original",
    "column_types",
    "primary_keys",
    "foreign_keys",
)


class _Turn(NamedTuple):
    message: str
    query: exp.Expr


class _Answer(NamedTuple):
    """The records that a turn listed, and what chose them."""

    kind: Kind
    records: Records
    choice: tuple[object, ...]


def chase_parses(data: Path, split: str) -> Iterator[Parsed]:
    """A graph of invented rows for each database. A conversation ends before a turn that cannot be used."""
    folder = data / "chase"
    asked = grouped(read_packed(folder / f"{split}.jsonl.gz", ("database", "turns")), "database")
    for schema in read_packed(folder / "schemas.jsonl.gz", _SCHEMA):
        talks = [_turns(line) for line in asked.pop(schema["db_id"], ())]
        if not talks:
            continue
        with closing(invent_database(schema, (turn.query for talk in talks for turn in talk))) as connection:
            catalogue = Catalogue.of_database(connection, schema["db_id"])
            conversations = [list(_Conversation(catalogue, connection).parses(talk)) for talk in talks]
        if any(conversations):
            yield Parsed(f"chase/{schema['db_id']}", catalogue.graph, list(filter(None, conversations)))


def _turns(line: Line) -> list[_Turn]:
    turns = []
    with suppress(Unusable):
        for turn in line["turns"]:
            query = parse_sql(turn["sql"], "mysql")  # in which "text" is a string
            turns.append(_Turn(turn["question"].strip(), query))
    return turns


class _Conversation:
    def __init__(self, catalogue: Catalogue, connection: sqlite3.Connection) -> None:
        self.catalogue, self.connection = catalogue, connection
        self.frames: list[Frame] = []
        self.answer: _Answer | None = None

    def parses(self, turns: list[_Turn]) -> Iterator[Parse]:
        for message, query in turns:
            try:
                statement = StatementReader(self.catalogue, self._recall).read(query)
                frame = to_frame(self._about_answer(statement), message, self.frames)
                self._check_count(message, frame)
                self.answer = self._answer(query) or self.answer
            except Unsupported:
                if not self.frames or not query.find(exp.Subquery, exp.Limit):  # else it may only restate
                    yield Parse(message, Frame("unsupported"))
                return
            except Unusable:
                return
            self.frames.append(frame)
            yield Parse(message, frame)

    def _check_count(self, message: str, frame: Frame) -> None:
        ends = (self.catalogue.schema.follow(frame.kind, path)[-1].relation for path in frame.select)
        if _HOW_MANY.search(message) and not frame.aggregates and all(end.type != "number" for end in ends):
            raise Unusable("a count that the label lacks")

    def _recall(self, query: exp.Expr) -> Records | None:
        """A subquery that gives just the records of the last answer stands for them."""
        found = self.answer and self._answer(query.unnest())
        same = found and self.answer and set(found.records.labels) == set(self.answer.records.labels)
        return self.answer.records if same and self.answer else None

    def _about_answer(self, statement: Statement) -> Statement:
        """A turn that repeats the last ranking only to ask more of its winners is about those records."""
        if self.answer is None or not statement.limit or _choice(statement) != self.answer.choice:
            return statement
        nodes = [node for node in statement.scope.nodes[0].routes() if node.kind is self.answer.kind]
        if len(nodes) != 1 or (statement.group and any(item.function for item in statement.items)):
            return statement
        term = Term(Item(Column(nodes[0])), "=", self.answer.records)
        return replace(statement, terms=[term], group=[], order=None, descending=False, limit=None)

    def _answer(self, query: exp.Expr) -> _Answer | None:
        """None unless the first column tells records apart."""
        try:
            statement = StatementReader(self.catalogue).read(query)
            column = statement.scope.value(statement.first)
            if (
                statement.items[0].function
                or not column.relation
                or not self.catalogue.identifies(column.relation)
            ):
                return None
            rows = self.connection.execute(query.sql("sqlite", identify=True)).fetchall()
        except (Unsupported, Unusable, sqlite3.Error):
            return None
        found = (label for row in rows for label in self.catalogue.labels(column.relation, str(row[0])))
        labels = tuple(dict.fromkeys(found))
        return _Answer(column.node.kind, Records(labels), _choice(statement)) if labels else None


def _choice(statement: Statement) -> tuple[object, ...]:
    """What picks a query's rows, whatever it shows of them and however it names its tables."""
    items = [*(term.item for term in statement.terms), *([statement.order] if statement.order else [])]
    return (
        [(item.column and item.column.relation, item.function) for item in items],
        [(term.op, term.value) for term in statement.terms],
        statement.descending,
        statement.limit,
    )
