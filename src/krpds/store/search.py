"""Find words inside texts and names, with an index that is built when it is first needed."""

from collections.abc import Mapping, Sequence

from krpds.store.database import Database, Row
from krpds.store.words import cut, terms

_TABLES = """
CREATE TABLE texts (id INTEGER PRIMARY KEY, holder INTEGER, text TEXT, count INTEGER);
CREATE VIRTUAL TABLE words USING fts5(terms, content='', columnsize=0, tokenize='ascii');
"""
_ADD = "INSERT INTO texts SELECT NULL, ?, {0}, count(*) FROM {1} GROUP BY {0} ORDER BY min(id)"
_MATCHING = "FROM words CROSS JOIN texts ON texts.id = words.rowid WHERE words MATCH ?"
_MOST_TERMS = 50


class WordIndex:
    """A holder is a relation's number or, below zero, a kind's."""

    def __init__(self, database: Database, relations: Mapping[int, range], kinds: Sequence[int]) -> None:
        self._database, self._relations, self._kinds = database, relations, kinds
        self._built = False

    def counts(self, words: str) -> list[tuple[int, int]]:
        rows = self._matching(f"SELECT holder, sum(count) {_MATCHING} GROUP BY holder", words)
        return [(holder, count) for holder, count in rows]

    def texts(self, holder: int, words: str, limit: int) -> list[str]:
        """The commonest first."""
        sql = f"SELECT text {_MATCHING} AND holder = ? ORDER BY count DESC, id LIMIT ?"
        return [text for (text,) in self._matching(sql, words, holder, limit)]

    def _matching(self, sql: str, words: str, *values: int) -> list[Row]:
        if not 0 < len(wanted := terms(words)) <= _MOST_TERMS:
            return []
        self.build()
        return self._database.rows(sql, [" ".join(f'"{term}"' for term in wanted), *values])

    def build(self) -> None:
        with self._database.writing() as connection:
            if self._built:
                return
            connection.executescript(_TABLES)
            connection.create_function("cut", 1, cut)
            facts = [(number, ids.start, ids.stop) for number, ids in self._relations.items()]
            connection.executemany(_ADD.format("text", "facts WHERE id >= ? AND id < ?"), facts)
            connection.executemany(
                _ADD.format("name", "records WHERE kind = ?"), [(-k, k) for k in self._kinds]
            )
            connection.execute("INSERT INTO words (rowid, terms) SELECT id, cut(text) FROM texts")
            self._built = True
