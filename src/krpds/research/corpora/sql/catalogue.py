"""Where a database's tables and columns went in the graph that was made of it."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from krpds.readers.sqlite import database_tables
from krpds.readers.table import Table
from krpds.research.corpora.sql.faults import Unusable
from krpds.store import Graph
from krpds.store.inference.headings import id_stem, spoken, without_id
from krpds.store.records import Cell
from krpds.store.schema import Kind, Relation
from krpds.text.keys import key


class Bridge(NamedTuple):
    """A table that became a link."""

    relation: Relation
    ends: dict[str, Relation | None]  # the heading of each end, the owner's first, and what it refers to


class Catalogue:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.graph = Graph.from_tables(tables)
        self.schema = self.graph.store.schema
        self._tables = {table.name.casefold(): table for table in tables}
        self._relations = {name: self._find_relations(table) for name, table in self._tables.items()}
        self._labels: dict[Relation, dict[str, list[str]]] = {}
        self._targets: dict[Relation, Relation | None] = {}
        self._keys: set[Relation | None] = set()
        for name, table in self._tables.items():
            for heading in table.headings:
                relation = self._relations[name].get(heading.casefold())
                if relation and relation.targets:
                    self._targets[relation] = self._referenced(table, heading, relation.targets[0])
                if table.key == (heading,):
                    self._keys.add(relation)
        self._keys.update(self._targets.values())

    @classmethod
    def of_database(cls, connection: sqlite3.Connection, name: str) -> Self:
        return cls([table for table in database_tables(connection, Path(f"{name}.sqlite")) if table.rows])

    def kind(self, table: str) -> Kind:
        found = self._tables.get(table.casefold())
        if found is None or found.name not in self.schema.kinds:
            raise Unusable("a table that is no kind")
        return self.schema.kinds[found.name]

    def relations(self, table: str) -> dict[str, Relation]:
        """By heading, in lower case."""
        return self._relations[table.casefold()]

    def bridge(self, table: str) -> Bridge | None:
        found = self._tables.get(table.casefold())
        if found is None or found.name in self.schema.kinds:
            return None
        links = (one for kind in self.schema.kinds.values() for one in kind.relations if one.targets)
        link = next((one for one in links if found.name in (one.name, *one.synonyms)), None)
        headings = [heading for heading in found.headings if id_stem(heading) != ()]
        if link is None or len(headings) != 2:
            return None
        ends = zip(headings, (link.kind, link.targets[0]), strict=True)
        return Bridge(
            link, {heading.casefold(): self._referenced(found, heading, kind) for heading, kind in ends}
        )

    def target(self, link: Relation) -> Relation | None:
        """The relation whose values the link's column held."""
        return self._targets.get(link)

    def identifies(self, relation: Relation) -> bool:
        return relation in self._keys or relation.role == "key" or self.is_name(relation)

    def is_name(self, relation: Relation | None) -> bool:
        return bool(
            relation and self.is_in_name(relation) and not self.schema.kinds[relation.kind].named_by[1:]
        )

    def is_in_name(self, relation: Relation) -> bool:
        kind = self.schema.kinds[relation.kind]
        return kind.has_names and relation.name in kind.named_by

    def labels(self, relation: Relation, text: str) -> list[str]:
        """Of the records that have this value, in any case or spacing."""
        if relation not in self._labels:
            index = self._labels[relation] = {}
            for label, stored in self.graph.store.column(relation):
                index.setdefault(key(stored), []).append(label)
        return self._labels[relation].get(key(text), []) if key(text) else []

    def cell(self, relation: Relation, text: str) -> Cell | None:
        store = self.graph.store
        for record in filter(None, map(store.labelled, self.labels(relation, text)[:1])):
            return next(cell for cell in store.cells(record.id, relation) if key(cell.text) == key(text))
        return None

    def _find_relations(self, table: Table) -> dict[str, Relation]:
        """A link may have lost its `_id`, or taken the name of its target."""
        kind = self.schema.kinds.get(table.name)
        free = {relation.name: relation for relation in kind.relations} if kind else {}
        found = {heading: free.pop(heading) for heading in table.headings if heading in free}
        for heading in table.headings:
            names = without_id(heading), spoken(table.references.get(heading, ("",))[0])
            name = next((name for name in names if name in free and free[name].targets), None)
            if name is not None and heading not in found:
                found[heading] = free.pop(name)
        return {heading.casefold(): relation for heading, relation in found.items()}

    def _referenced(self, table: Table, heading: str, kind: str) -> Relation | None:
        """As declared, or else the target's key or name that has the column's values."""
        relations = self._relations.get(kind.casefold(), {})
        if (declared := table.references.get(heading)) and declared[0] == kind:
            return relations.get(declared[1].casefold())
        texts = [str(row.cells[table.headings.index(heading)]) for row in table.rows[:20]]
        fitting = (
            one for one in relations.values() if one.role and any(self.labels(one, text) for text in texts)
        )
        return next(fitting, None)
