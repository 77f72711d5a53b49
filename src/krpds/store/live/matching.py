"""Compare texts in the database exactly as they are compared in a file.

SQL cannot fold a text as `key` does. So a pattern finds all the stored texts that might fit, Python keeps
those that do, and the query asks for them as they are spelt.
"""

from collections.abc import Callable, Sequence
from functools import cache

from sqlalchemy import and_, false, or_, select, true

from krpds.errors import KrpdsError
from krpds.store.live.server import Server, Sql, is_storable
from krpds.store.words import holds_words, terms
from krpds.text.keys import has_han, key

MOST_TEXTS = 20_000
_MOST_PATTERNS = 20
_LONGEST = 40  # characters of a key that a pattern spells
_GAP = "[^0-9A-Za-z]*"
_HAN = (range(0x2E80, 0x2FE0), range(0x3400, 0xA000), range(0xF900, 0xFB00))
_OTHERS = (range(0x30, 0x3400), range(0xA000, 0xD800), range(0xFB00, 0x10000))


def with_keys(server: Server, column: Sql, texts: Sequence[str]) -> Sql:
    """So many texts at once are an earlier answer's, and are spelt as stored."""
    wanted = frozenset(map(key, texts))
    if len(wanted) > _MOST_PATTERNS:
        return column.in_([*filter(is_storable, texts)])
    likely = [server.matches(column, _pattern(form, whole=True)) for form in sorted(wanted)]
    return _spelt(server, column, wanted, or_(False, *likely), lambda text: key(text) in wanted)


def with_words(server: Server, column: Sql, words: str) -> Sql:
    forms = [term.replace(" ", "") for term in terms(words)[:_MOST_PATTERNS]]
    likely = and_(
        true() if forms else false(), *(server.matches(column, _pattern(form, whole=False)) for form in forms)
    )
    return _spelt(server, column, words, likely, lambda text: holds_words(text, words))


def may_hold(server: Server, column: Sql, text: str) -> Sql:
    return server.matches(column, _pattern(key(text), whole=False))


def _spelt(server: Server, column: Sql, sought: object, likely: Sql, fits: Callable[[str], bool]) -> Sql:
    with server.reading() as reading:
        statement = select(column).where(likely).distinct().limit(MOST_TEXTS + 1)
        texts = reading.kept((id(column), sought), lambda: (column, reading.rows(statement)))[1]
    if len(texts) > MOST_TEXTS:
        raise KrpdsError(f"more than {MOST_TEXTS:,} different texts may have these words; give rarer ones")
    return column.in_(sorted(text for (text,) in texts if fits(text)))


def _pattern(form: str, whole: bool) -> str:
    """It matches every text whose key is, or holds, this one."""
    folds = _folds(has_han(form))
    letters = [c for c in form[:_LONGEST] if c.isalnum() or not c.isascii()]
    pattern = _GAP.join(f"[{c}{folds.get(c, '')}]" for c in letters)
    if whole:
        pattern = f"^{_GAP}{pattern}" + f"{_GAP}$" * (len(form) <= _LONGEST)
    pieces = {form[start : start + size] for start in range(min(len(form), 200)) for size in (2, 3, 4)}
    several = "".join(folds.get(piece, "") for piece in sorted(pieces) if piece[1:])  # ß is ss
    return f"{pattern}|[{several}]" if several else pattern


@cache
def _folds(with_han: bool) -> dict[str, str]:
    """The characters that fold to each key."""
    folds: dict[str, str] = {}
    for character in (chr(code) for codes in (*_OTHERS, *_HAN * with_han) for code in codes):
        if (form := key(character)) and form != character:
            folds[form] = folds.get(form, "") + character
    return folds
