"""WikiSQL's tables as CSV files and Spider's databases as SQLite files, with the rows that answer."""

import csv
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from krpds.errors import KrpdsError
from krpds.research.corpora.spider import Database, load_spider
from krpds.research.corpora.wikisql import WikiTable, load_wikisql
from krpds.research.corpora.wikisql_labels import Example
from krpds.research.evaluation.rows import Question, Source, Table, gives_rows
from krpds.store import Graph

_ROWS_SHOWN = 5


def wikisql_sources(data: Path, split: str, folder: Path) -> list[Source]:
    """Only the questions without an aggregate, since many of the others do not ask for theirs."""
    return [
        Source(
            table.id,
            partial(_as_csv, table, folder / str(number) / "table.csv"),
            [_wikisql_question(one, table.headings) for one in table.examples if one.aggregate is None],
        )
        for number, table in enumerate(load_wikisql(data, split))
    ]


def _wikisql_question(example: Example, headings: list[str]) -> Question:
    where = " and ".join(f"{headings[column]} {op} {value}" for column, op, value in example.where)
    gold = f"{headings[example.select]} where {where}"
    return _question(example.question, gold, [[cell] for cell in example.cells])


def _question(text: str, gold: str, rows: Table) -> Question:
    shown = "; ".join(", ".join(map(str, row)) for row in rows[:_ROWS_SHOWN])
    return Question(text, f"{gold} -> {len(rows)} rows: {shown}", partial(gives_rows, rows))


def _as_csv(table: WikiTable, path: Path) -> Graph:
    path.parent.mkdir()
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([table.headings, *table.rows])
    return Graph.load(path)


def spider_sources(data: Path, split: str, folder: Path) -> list[Source]:
    """Without the questions whose LIMIT cuts through a tie, which have no one answer."""
    return [
        Source(database.name, partial(Graph.load, path), _spider_questions(database, path))
        for number, database in enumerate(load_spider(data, split))
        for path in [folder / f"{number}.sqlite"]
    ]


def _spider_questions(database: Database, path: Path) -> list[Question]:
    with closing(database.create(path)) as connection:
        try:
            return [
                _question(text, sql, connection.execute(sql).fetchall())
                for text, sql in database.questions
                if not cuts_a_tie(sql, connection)
            ]
        except (sqlite3.Error, SqlglotError) as error:
            raise KrpdsError(f"spider: a query of {database.name} fails ({str(error)[:80]!r})") from error


def cuts_a_tie(sql: str, connection: sqlite3.Connection) -> bool:
    """Whether some LIMIT keeps a row and drops the next, though the order does not part them."""
    for select in parse_one(sql, dialect="sqlite").find_all(exp.Select):
        if limit := select.args.get("limit"):
            kept, order = int(limit.expression.name), select.args.get("order")
            keys = [one.this.copy() for one in order.expressions] if order else []
            rows = connection.execute(select.select(*keys).limit(kept + 1).sql("sqlite")).fetchall()
            ranks = [row[len(row) - len(keys) :] for row in rows[kept - 1 :]]
            if len(ranks) == 2 and ranks[0] == ranks[1]:
                return True
    return False
