"""Kinds and relations as SQL over the user's own tables, in the shape that the compiler expects."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ARRAY, Double, Integer, Select, Subquery, Text, and_, cast, func, literal, null, select
from sqlalchemy import type_coerce as typed_as

from krpds.errors import KrpdsError
from krpds.readers.reading import quoted
from krpds.store.live.ids import Id
from krpds.store.live.layout import Layout, Link, Naming, Values
from krpds.store.live.rows import Rows
from krpds.store.live.server import Server, Sql
from krpds.store.schema import Relation
from krpds.text.keys import key

MOST_SPELT = 50_000  # different cells of a column that only Python can read
_MOST_CATEGORIES = 1_000
_DEEPEST_NAME = 3  # names within names
_SPELT = {"cell": Text, "text": Text, "key": Text, "number": Double, "date": Text, "place": Integer}


class Loose(Text):
    """A key that only drops case. It serves to group and to rank, and `matching` does the comparing."""


class Absent(Text):
    """The text of a foreign key, which never stands in for its target."""


class Selects:
    def __init__(self, server: Server, layout: Layout) -> None:
        self._server, self._layout = server, layout

    def named_rows(self, naming: Naming, depth: int = 0) -> tuple[Rows, Sql]:
        rows = Rows(self._server, naming.source)
        parts = []
        for values, prefix in naming.parts:
            text = rows.text(values.field)
            if values.link and not values.is_list and depth < _DEEPEST_NAME:
                text = func.coalesce(self._join(rows, values.link, text, depth + 1).c.name, text, type_=Text)
            parts.append(literal(prefix, Text) + text if prefix else text)
        name = literal(f"{naming.place_word} ", Text) + rows.place
        if parts:
            own = (
                func.nullif(func.concat_ws(naming.between, *parts), "", type_=Text) if parts[1:] else parts[0]
            )
            name = func.coalesce(own + naming.suffix if naming.suffix else own, name, type_=Text)
        return rows, name

    def called(
        self, naming: Naming, rows: Rows, name: Sql, names: Collection[str], quick: bool = True
    ) -> Sql:
        """With `quick`, an index of the database's may serve, at the price of names with stray spaces."""
        test = name.in_(names)
        if naming.source.is_whole or not naming.parts or not quick:
            return test
        (values, prefix), alone = naming.parts[0], not naming.parts[1:]
        if not alone and values.field.form != "integer":
            return test
        firsts = [
            n.removeprefix(prefix) if alone else n.removeprefix(prefix).partition(", ")[0] for n in names
        ]
        return rows.is_one_of(values.field, firsts) & test

    def records(self, naming: Naming) -> Subquery:
        rows, name = self.named_rows(naming)
        columns = rows.id.label("id"), name.label("name"), func.lower(name, type_=Loose).label("key")
        return select(*columns).select_from(rows.joined).subquery()

    def relation(self, relation: Relation, records: Collection[int] | None = None) -> Subquery:
        """Its facts, or those of some records."""
        values = self._layout.values[relation]
        rows, field, link = Rows(self._server, values.source), values.field, values.link
        nothing = cast(null(), Text)
        found: dict[str, Sql] = {"number": cast(null(), Double), "date": nothing, "target": null()}
        found |= {"record": rows.id, "id": rows.id, "text": rows.text(field)}
        found |= {"source": typed_as(rows.id, Id(rows.keying, "source"))}
        tests = [] if records is None or values.owner else [rows.among(records)]
        if values.owner and values.owner.link:
            found["record"] = self._join(rows, values.owner.link, rows.text(values.owner.field)).c.id
            tests = [found["record"].is_not(None) if records is None else found["record"].in_(records)]
        matched = found["text"]
        if link and link.pairs:
            found |= {"text": typed_as(nothing, Absent), "key": nothing}
        elif (spelt := self._spelt(relation, values)) is not None:
            rows.joined = rows.joined.join(spelt, spelt.c.cell == rows.written(field))
            found |= {name: spelt.c[name] for name in ("text", "key", "number", "date")}
            found["id"], matched = spelt.c.place if values.is_list else rows.id, spelt.c.date
        else:
            tests.append(rows.filled(field))
            found["key"] = func.lower(found["text"], type_=Loose)
            if relation.type in ("number", "yes-no"):
                found["number"] = rows.number(field)
            elif relation.type == "date":
                found["date"] = rows.date(field)
        if link:
            found["target"] = self._join(rows, link, matched).c.id
            tests += [found["target"].is_not(None)] * bool(link.pairs)
        columns = (column.label(name) for name, column in found.items())
        return select(*columns).select_from(rows.joined).where(*tests).subquery()

    def _join(self, rows: Rows, link: Link, text: Sql, depth: int = 0) -> Subquery:
        """The row that a link leads to, as `id`; with a `depth`, its `name` too."""
        naming = self._layout.namings[link.target]
        named = depth or not (link.pairs or link.by)
        other, name = self.named_rows(naming, depth) if named else (Rows(self._server, link.target), null())
        if link.pairs:
            theirs = [other.raw(field).label(f"end_{n}") for n, (_, field) in enumerate(link.pairs)]
            ends = (
                select(other.id.label("id"), name.label("name"), *theirs).select_from(other.joined).subquery()
            )
            test = and_(*(rows.raw(own) == ends.c[f"end_{n}"] for n, (own, _) in enumerate(link.pairs)))
        else:  # a value that several rows have identifies none
            held = other.text(link.by) if link.by else name
            each = select(other.id.label("id"), name.label("name"), held.label("held"))
            both = each.select_from(other.joined).subquery().c
            first = [func.min(both.id).label("id"), *[func.min(both.name).label("name")] * bool(depth)]
            ends = select(*first, both.held).group_by(both.held).having(func.count() == 1).subquery()
            test = ends.c.held == text
        rows.joined = rows.joined.outerjoin(ends, test)
        return ends

    def _spelt(self, relation: Relation, values: Values) -> Subquery | None:
        """The column's cells as they are now, each beside what Python reads in it. None where SQL will do.

        A link has no dates, so in their place it has its texts as the target spells them.
        """
        spellings = values.link.spellings if values.link else {}
        worded = values.typed.type in ("text", "passage") and not values.is_list and not spellings
        few = relation.distinct <= _MOST_CATEGORIES
        if (
            values.is_native
            or (values.is_plain and not few)
            or (worded and not (few and relation.type == "text"))
        ):
            return None
        rows = Rows(self._server, values.source, numbered=False)
        most = 10 * _MOST_CATEGORIES if worded else MOST_SPELT
        with self._server.reading() as reading:
            distinct = select(rows.written(values.field)).distinct().limit(most + 1)
            cells = reading.kept(("cells", relation), lambda: [text for (text,) in reading.rows(distinct)])
        if len(cells) > most:
            if worded or values.is_plain:
                return None
            raise KrpdsError(
                f"{quoted(relation.name)} has more than {most:,} different cells that the database cannot "
                "read as they are meant; give it a view with one typed value in each"
            )
        items = [
            (cell, v.text, key(v.text), v.number, spellings.get(v.text, v.text) if values.link else v.date, n)
            for cell in cells
            for n, v in enumerate(values.read(cell and cell.strip(" \t\r\n")))
        ]
        return _table_of(items).subquery()


def _table_of(items: Sequence[tuple[Any, ...]]) -> Select[Any]:
    arrays: Any = (
        cast(literal([item[place] for item in items], ARRAY(sort)), ARRAY(sort))
        for place, sort in enumerate(_SPELT.values())
    )
    table = func.unnest(*arrays).table_valued(*_SPELT).render_derived()
    return select(*(typed_as(table.c[name], sort()).label(name) for name, sort in _SPELT.items()))
