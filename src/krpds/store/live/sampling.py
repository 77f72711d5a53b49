"""Read the rows that the index is made of: all those of a small table, and some of a large one's."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Select, func, literal_column, select

from krpds.errors import KrpdsError
from krpds.readers.reading import listed, quoted
from krpds.store.database import Row
from krpds.store.inference.headings import id_stem, is_plain_id, means, noun_of
from krpds.store.live.catalogue import Field, Source
from krpds.store.live.ids import TABLES
from krpds.store.live.rows import Rows
from krpds.store.live.server import SECONDS, Reading, Server
from krpds.store.settings import Settings, TableSettings

MOST_ROWS = 20_000  # of one table
MOST_CELLS = 400_000  # of all tables
_LEAST_ROWS = 500
_LARGE_ROWS = 5_000  # of a table that has too many to be read whole
_COUNT_SECONDS = 3
_READ_SECONDS = 3 * SECONDS
_JSON_ROWS, _JSON_KEYS, _JSON_DEPTH = 300, 40, 3
_AT_ONCE = 2_000

Sample = dict[int, Row]  # by id: a text or None for each field


class Sampler:
    def __init__(self, server: Server, reading: Reading, settings: Settings) -> None:
        self._server, self._reading, self._settings = server, reading, settings
        self.notes: list[str] = []
        self.unread: set[str] = set()

    def read(self) -> dict[Source, Sample]:
        sources = self._named(self._server.sources(self._reading))
        denied = [source for source in sources if not source.fields]
        sources = [source for source in sources if source.fields and self._counted(source)]
        samples: dict[Source, Sample] = {}
        cells = MOST_CELLS
        for place, source in enumerate(sorted(sources, key=lambda s: s.rows * len(s.fields))):
            self._spread_json(source)
            most = max(_LEAST_ROWS, min(MOST_ROWS, cells // (len(sources) - place) // len(source.fields)))
            source.is_whole = source.rows <= most
            self._choose_key(source)
            if sample := self._sample(source, most if source.is_whole else min(most, _LARGE_ROWS)):
                samples[source] = sample
            cells -= len(sample) * len(source.fields)
        if denied:  # their names are no business of this role's users
            self.unread.update(source.name for source in denied)
            self.notes.append(f"{self._database}: this role may not read {len(denied):,} of the tables")
        if not samples:
            cause = "; ".join(self.notes) or "there is no table"
            raise KrpdsError(f"{self._server.address}: holds no facts ({cause})")
        samples = {source: samples[source] for source in sources if source in samples}
        self._add_linked(samples)
        return samples

    @property
    def _database(self) -> str:
        address = self._server.address
        return (address.path or address.options.get("dbname") or address.scheme).replace("/", ".")

    def _given(self, source: Source) -> TableSettings:
        return self._settings.tables.get(source.name) or TableSettings()

    def _named(self, sources: list[Source]) -> list[Source]:
        if len(sources) >= TABLES:
            raise KrpdsError(f"{self._server.address}: too many tables; choose some with ?schema=")
        repeats = Counter(source.table for source in sources if source.fields)
        for number, source in enumerate(sources):
            plain = repeats[source.table] < 2 or source.schema == "public"
            source.name = source.table if plain else f"{source.schema}_{source.table}"
            source.origin, source.number = f"{self._database}:{source.name}", number
            if unreadable := [quoted(f.column) for f in source.fields if f.form == "unreadable"]:
                source.remarks.append(f"left out {listed(unreadable)} (binary)")
            source.fields = [field for field in source.fields if field.form != "unreadable"]
        return sources

    def _tried(self, source: Source, statement: Select[Any], seconds: float = _READ_SECONDS) -> list[Row]:
        """A table that cannot be read is left out, and the others are not."""
        if isinstance(found := self._reading.tried(statement, seconds), str):
            self._skip(source, f"not read: {found}")
            return []
        return found

    def _skip(self, source: Source, cause: str) -> None:
        if source.name not in self.unread:
            self.unread.add(source.name)
            self.notes.append(f"{source.origin}: {cause}")

    def _counted(self, source: Source) -> bool:
        table = Rows(self._server, source, numbered=False).table
        first = select(literal_column("1").label("one")).select_from(table).limit(MOST_ROWS + 1).subquery()
        found = self._tried(source, select(func.count()).select_from(first), SECONDS)
        source.rows = found[0][0] if found else 0
        if source.rows > MOST_ROWS:
            found = self._if_quick(select(func.count()).select_from(table))
            source.rows, source.is_counted = found[0][0] if found else source.rows, bool(found)
        if not source.rows:
            self._skip(source, "holds no rows")
        return source.rows > 0

    def _spread_json(self, source: Source) -> None:
        """The keys of objects become columns, as they do in a file of JSON."""
        for field in [field for field in source.fields if field.form == "json"]:
            rows = Rows(self._server, source, numbered=False)
            some = select(rows.text(field)).where(rows.raw(field).is_not(None)).limit(_JSON_ROWS)
            paths = Counter(p for (text,) in self._tried(source, some) for p in _paths(_parsed(text), ()))
            taken = {other.heading for other in source.fields if other is not field}
            spread: list[Field] = []
            for (path, is_list), _ in sorted(paths.most_common(_JSON_KEYS), key=lambda item: not item[0][1]):
                if (new := Field(field.column, "list" if is_list else "text", path)).heading not in taken:
                    taken.add(new.heading)
                    spread.append(new if path or is_list else field)
            if paths.keys() - {((), False)}:
                place = source.fields.index(field)
                source.fields[place : place + 1] = spread

    def _choose_key(self, source: Source) -> None:
        """A key shows in every source, so a hidden one will not do. Numbering many rows is slow."""
        given = self._given(source)
        usable = [f.heading for f in source.fields if not f.path and f.form not in ("list", "json")]
        usable = [name for name in usable if not (name in given.columns and given.columns[name].hide)]
        source.key = source.key if set(source.key) <= set(usable) else ()
        few = source.rows <= _LEAST_ROWS and not given.key  # they may be unique by chance
        if source.key or source.has_places or few or not usable:
            return
        whole = [name for name in usable[1:6] if source.field(name).form == "integer"]
        likely = [tuple(given.key)] if given.key else [(usable[0],), *((usable[0], name) for name in whole)]
        rows = Rows(self._server, source, numbered=False)
        for key in (key for key in likely if set(key) <= set(usable)):
            columns = [rows.raw(source.field(name)) for name in key]
            for some in (select(*columns).limit(MOST_ROWS).subquery(), select(*columns).subquery()):
                faulty = (func.count() > 1) | some.c[0].is_(None) | some.c[len(key) - 1].is_(None)
                if self._reading.tried(select(some).group_by(*some.c).having(faulty).limit(1), _READ_SECONDS):
                    break
            else:
                source.key = key
                return

    def _sample(self, source: Source, most: int) -> Sample:
        """Of a large table the first rows and the last, and a few for each column that they leave empty."""
        rows = Rows(self._server, source)
        every = select(rows.id, *map(rows.text, source.fields))
        order = [rows.raw(source.field(name)) for name in source.key] or [rows.id]
        if source.is_whole:
            found = self._tried(source, every.order_by(*order).limit(MOST_ROWS))
        elif not source.key:
            found = self._tried(source, every.limit(most))
        else:
            found = self._tried(source, every.order_by(*order).limit(most // 2))
            found += self._tried(source, every.order_by(*(c.desc() for c in order)).limit(most // 2))[::-1]
        for place, field in enumerate(source.fields if found and not source.is_whole else (), 1):
            if all(row[place] is None for row in found):
                found += self._if_quick(every.where(rows.raw(field).is_not(None)).limit(50))
        return {row[0]: row[1:] for row in found} if source.name not in self.unread else {}

    def _if_quick(self, statement: Select[Any]) -> list[Row]:
        return [] if isinstance(found := self._reading.tried(statement, _COUNT_SECONDS), str) else found

    def _add_linked(self, samples: dict[Source, Sample]) -> None:
        """A link shows only if the rows that it leads to are read too."""
        for source, sample in samples.items():
            for field, other, theirs in self._likely_links(source, [s for s in samples if not s.is_whole]):
                place, held = source.fields.index(field), other.fields.index(theirs)
                read = {row[held] for row in samples[other].values()}
                wanted = dict.fromkeys(row[place] for row in sample.values() if row[place])
                rows = Rows(self._server, other)
                every = select(rows.id, *map(rows.text, other.fields)).order_by(rows.id).limit(2 * _AT_ONCE)
                lacking = iter([text for text in wanted if text not in read][:MOST_ROWS])
                while batch := list(islice(lacking, _AT_ONCE)):
                    found = self._if_quick(every.where(rows.is_one_of(theirs, batch)))
                    samples[other] |= {row[0]: row[1:] for row in found}

    def _likely_links(self, source: Source, large: Sequence[Source]) -> Iterator[tuple[Field, Source, Field]]:
        given = self._given(source).columns
        for other in large:
            declared = {
                r.columns[0]: r.theirs[0] for r in source.references if r.table == (other.schema, other.table)
            }
            key = other.key[0] if other.key else other.fields[0].heading
            for field in source.fields:
                heading, stem = field.heading, id_stem(field.heading)
                told = given[heading].link if heading in given else ""
                named = bool(stem and means(stem, noun_of(other.table)))
                alike = heading == key and not is_plain_id(key) and not other.key[1:]
                likely = told == other.name or (other is not source and (named or alike))
                wanted = declared.get(heading) or (key if likely else told.removeprefix(f"{other.name}."))
                yield from ((field, other, theirs) for theirs in other.fields if theirs.heading == wanted)


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "null", parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        return text


def _paths(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Those of an object's values, each with whether it is a list."""
    if isinstance(value, dict) and len(path) < _JSON_DEPTH:
        for name, inner in value.items():
            yield from _paths(inner, (*path, name)) if name.strip() and '"' not in name else ()
    elif value is not None:
        yield path, isinstance(value, list)


def items_of(text: str) -> list[str]:
    """The values of a list that is written as JSON."""

    def flat(value: Any) -> Iterator[str]:
        if isinstance(value, list):
            yield from (item for inner in value for item in flat(inner))
        elif value is not None:
            yield value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return [item for item in dict.fromkeys(flat(_parsed(text))) if item]
