"""Ask the database for the words of a message that the index does not know."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import Text, bindparam, case, func, null, or_, select

from krpds.store.live.layout import Naming
from krpds.store.live.matching import may_hold
from krpds.store.live.server import Sql
from krpds.store.live.store import LiveStore
from krpds.store.schema import Relation
from krpds.store.words import holds_words
from krpds.text.keys import key

_SECONDS = 3  # for a table
_MOST_FOUND = 200
_MOST_LIKELY = 2000
_MOST_COLUMNS = 60
_ASCII_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


class Found(NamedTuple):
    key: str  # of the words
    text: str  # a value, or the name of a record
    record: int | None = None  # that has the words as its key or alias
    is_value: bool = False


def seek(store: LiveStore, phrases: Collection[str], codes: dict[str, dict[str, str]]) -> Iterator[Found]:
    """Whole names and values, in any case. `codes` has, for a kind, the phrase that gave each key."""
    for naming in store.layout.namings.values():
        if phrases and naming.is_scanned:
            yield from _scanned(store, naming, phrases)
        elif phrases:
            yield from _as_stored(store, naming, phrases)
        if own := codes.get(naming.kind):
            yield from _by_key(store, naming, own)


def names_holding(store: LiveStore, kind: str, words: str, most: int) -> list[str] | None:
    """Of a table that the index has only some of. None if they are too many, or it is too large to search."""
    naming = store.layout.naming(kind)
    if naming.source.is_whole or not naming.is_scanned:
        return [] if naming.source.is_whole else None
    rows, name = store.selects.named_rows(naming)
    likely = select(name).select_from(rows.joined).where(may_hold(store.server, name, words))
    with store.server.reading() as reading:
        met = reading.tried(likely.distinct().limit(_MOST_LIKELY), _SECONDS)
    if isinstance(met, str) or len(met) == _MOST_LIKELY:
        return None
    names = sorted(text for (text,) in met if holds_words(text, words))
    for text in names[:most]:
        store.layout.know(text, kind)
    return names if len(names) <= most else None


def _scanned(store: LiveStore, naming: Naming, phrases: Collection[str]) -> Iterator[Found]:
    rows, name = store.selects.named_rows(naming)
    kind, values = store.schema.kinds[naming.kind], store.layout.values
    texts: dict[Relation | None, Sql] = {None: name} if kind.has_names or naming.source.is_whole else {}
    for relation in kind.relations:
        field = values[relation].field
        if (
            relation.type == "text"
            and store.stretches[relation].stated
            and field.form in ("text", "uuid", "code")
        ):
            texts[relation] = rows.text(field)
    lowered = sorted({form for text in phrases for form in (text.lower(), text.translate(_ASCII_LOWER))})
    wanted = bindparam("phrases", lowered, Text, expanding=True)
    hits = {own: func.lower(text).in_(wanted) for own, text in list(texts.items())[:_MOST_COLUMNS]}
    if not hits:
        return
    coded = [hit for own, hit in hits.items() if own and own.role in ("key", "alias")]
    owner = case((or_(False, *coded), rows.id)) if coded else null()
    found = select(owner, *(case((hit, texts[own])) for own, hit in hits.items())).select_from(rows.joined)
    with store.server.reading() as reading:
        met = reading.tried(found.where(or_(*hits.values())).distinct().limit(_MOST_FOUND), _SECONDS)
    if isinstance(met, str):
        yield from _as_stored(store, naming, phrases)
        return
    for number, *cells in met:
        for held, text in ((r, text) for r, text in zip(hits, cells, strict=True) if text):
            if held is None:
                store.layout.know(text, naming.kind)
                yield Found(key(text), text)
            elif held.role in ("key", "alias"):
                yield Found(key(text), store.record(number).name, number)
            else:
                store.learnt[key(text)] = {**store.learnt.get(key(text), {}), held: text}
                yield Found(key(text), text, is_value=True)


def _as_stored(store: LiveStore, naming: Naming, phrases: Collection[str]) -> Iterator[Found]:
    """Names alone, in the usual cases, which an index of the database's can find."""
    if not store.schema.kinds[naming.kind].has_names:
        return
    rows, name = store.selects.named_rows(naming)
    forms = sorted({form for text in phrases for form in (text, text.title(), text.lower(), text.upper())})
    names = select(name).select_from(rows.joined).where(store.selects.called(naming, rows, name, forms))
    with store.server.reading() as reading:
        met = reading.tried(names.distinct().limit(_MOST_FOUND), _SECONDS)
    for (text,) in () if isinstance(met, str) else met:
        store.layout.know(text, naming.kind)
        yield Found(key(text), text)


def _by_key(store: LiveStore, naming: Naming, phrases: dict[str, str]) -> Iterator[Found]:
    rows, _ = store.selects.named_rows(naming)
    relation = next(r for r in store.schema.kinds[naming.kind].relations if r.role == "key")
    field = store.layout.values[relation].field
    keyed = select(rows.id, rows.text(field)).where(rows.is_one_of(field, list(phrases))).limit(_MOST_FOUND)
    with store.server.reading() as reading:
        met = reading.tried(keyed, _SECONDS)
    for number, text in () if isinstance(met, str) else met:
        if text in phrases:
            yield Found(key(phrases[text]), store.record(number).name, number)
