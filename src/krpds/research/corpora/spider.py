"""Spider (Yu et al., EMNLP 2018): English questions, each with its SQL, about whole databases."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from krpds.errors import KrpdsError
from krpds.query.frame import Frame
from krpds.research.corpora.packed import grouped, read_packed
from krpds.research.corpora.parses import Parse, Parsed
from krpds.research.corpora.sql.catalogue import Catalogue
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.research.corpora.sql.frames import to_frame
from krpds.research.corpora.sql.statement import StatementReader, parse_sql


class Question(NamedTuple):
    text: str
    sql: str


class Database(NamedTuple):
    name: str
    script: str
    questions: list[Question]

    def create(self, place: Path | str) -> sqlite3.Connection:
        """The script can reach no other file."""
        connection = sqlite3.connect(place)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        try:
            connection.executescript(self.script)
        except sqlite3.Error as error:
            connection.close()
            raise KrpdsError(f"spider: the script of {self.name} fails ({error})") from error
        return connection


def load_spider(data: Path, split: str) -> list[Database]:
    folder = data / "spider"
    asked = grouped(read_packed(folder / f"{split}.jsonl.gz", ("database", "question", "sql")), "database")
    return [
        Database(name, line["script"], [Question(one["question"], one["sql"]) for one in asked[name]])
        for line in read_packed(folder / "databases.jsonl.gz", ("database", "script"))
        if (name := line["database"]) in asked
    ]


def spider_parses(data: Path, split: str) -> Iterator[Parsed]:
    """A graph for each database, and each question as a conversation of one turn."""
    for database in load_spider(data, split):
        with closing(database.create(":memory:")) as connection:
            catalogue = Catalogue.of_database(connection, database.name)
        frames = [(question.text, spider_frame(question, catalogue)) for question in database.questions]
        if conversations := [[Parse(text, frame)] for text, frame in frames if frame]:
            yield Parsed(f"spider/{database.name}", catalogue.graph, conversations)


def spider_frame(question: Question, catalogue: Catalogue) -> Frame | None:
    try:
        return to_frame(StatementReader(catalogue).read(parse_sql(question.sql, "sqlite")), question.text)
    except Unsupported:
        return Frame("unsupported")
    except Unusable:
        return None
