"""Find words inside texts and names, with an index that is built when it is first needed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from krpds.store.database import Database, Row
from krpds.store.words import cut, terms

_TABLES = """
CREATE TABLE texts (id INTEGER PRIMARY KEY, holder INTEGER, text TEXT, count INTEGER);
CREATE TABLE last_texts (holder INTEGER PRIMARY KEY, id INTEGER);
CREATE VIRTUAL TABLE words USING fts5(terms, content='', columnsize=0, tokenize='ascii');
"""
_ADD = "INSERT INTO texts SELECT NULL, ?, {0}, count(*) FROM {1} GROUP BY {0} ORDER BY min(id)"
_MATCHING = "FROM words CROSS JOIN texts ON texts.id = words.rowid WHERE words MATCH ?"
_MOST_TERMS = 50
MOST_COUNTED = 100
_PAGE = 300


class WordIndex:
    """A holder is a relation's number or, below zero, a kind's."""

    def __init__(self, database: Database, relations: Mapping[int, range], kinds: Sequence[int]) -> None:
        self._database, self._relations, self._kinds = database, relations, kinds
        self._built = False

    def counts(self, words: str) -> list[tuple[int, int]]:
        """Up to `MOST_COUNTED` for each holder, so that a common word takes no longer than a rare one."""
        counts, after = Counter[int](), 0
        sql = f"SELECT id, holder, count {_MATCHING} AND words.rowid > ? ORDER BY words.rowid LIMIT {_PAGE}"
        while page := self._matching(sql, words, after):
            for _, holder, count in page:
                counts[holder] += count
            if len(page) < _PAGE:
                break
            after, holder, _ = page[-1]
            if counts[holder] >= MOST_COUNTED:
                ((after,),) = self._database.rows("SELECT id FROM last_texts WHERE holder = ?", [holder])
        return sorted((holder, min(count, MOST_COUNTED)) for holder, count in counts.items())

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
            self._built = self._built or self._database.has_table("words")
            if self._built:
                return
            connection.executescript(_TABLES)
            connection.create_function("cut", 1, cut)
            facts = [(number, ids.start, ids.stop) for number, ids in self._relations.items()]
            connection.executemany(_ADD.format("text", "facts WHERE id >= ? AND id < ?"), facts)
            connection.executemany(
                _ADD.format("name", "records WHERE kind = ?"), [(-k, k) for k in self._kinds]
            )
            connection.execute("INSERT INTO last_texts SELECT holder, max(id) FROM texts GROUP BY holder")
            connection.execute("INSERT INTO words (rowid, terms) SELECT id, cut(text) FROM texts")
            self._built = True
