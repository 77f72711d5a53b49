"""Gather the rows of the tables into records and columns."""

from collections.abc import Iterator, Sequence
from itertools import count

from krpds import progress
from krpds.readers.table import Cell, Ref, Row, Table
from krpds.store.inference.draft import Column, Draft, Entry, Node, Places, Reference, once_each, unused
from krpds.store.inference.stacking import stacks

_ALIAS = "alias"


class Gathering:
    """Rows with one id are one record, of the kind of the first."""

    def __init__(self) -> None:
        self.drafts: list[Draft] = []
        self._by_id: dict[str, Node] = {}
        self._node_ids, self.places = count(1), Places()

    def new_draft(self, name: str) -> Draft:
        self.drafts.append(Draft(unused(name, (draft.table for draft in self.drafts)), self.places))
        return self.drafts[-1]

    def new_node(self, draft: Draft, place: int, name: str = "") -> Node:
        draft.nodes.append(Node(next(self._node_ids), draft, place, name))
        return draft.nodes[-1]

    def add_tables(self, tables: Sequence[Table]) -> None:
        renamed = {}
        for stack in stacks(tables):
            draft = self.new_draft(stack.name)
            draft.of_edges = stack.tables[0].edges
            draft.declared_key = () if stack.heading else stack.tables[0].key
            for table, part in zip(stack.tables, stack.parts, strict=True):
                renamed[table.origin.path, table.name] = draft.table
                self._add_table(draft, table, {stack.heading: part} if stack.heading else {})
        for draft in list(self.drafts):
            if draft.of_edges:
                self._add_missing_ends(draft)
            for column in draft.columns.values():
                self._resolve(column)
                if column.reference:  # another file may have a table of the same name
                    place = (draft.origins[0][0].path, column.reference[0])
                    column.reference = (renamed.get(place, place[1]), column.reference[1])

    def _add_table(self, draft: Draft, table: Table, extra: dict[str, str]) -> None:
        draft.origins.append((table.origin, len(table.rows)))
        headings = [*table.headings, *extra]
        own = _columns(draft, table, headings)
        for row in progress.reported(table.rows, "Gathering records", len(table.rows)):
            place = self.places.add(row.source)
            known = self._by_id.get(row.id) if row.id and not table.edges else None
            node = known or self._start(draft, row, place)
            node.name = node.name or row.name
            columns = own if node.draft is draft else _columns(node.draft, table, headings)
            for number, cell in enumerate([*row.cells, *extra.values()] if extra else row.cells):
                if not cell:
                    continue
                source = row.sources[number] if number < len(row.sources) else ""
                at = self.places.add(source, place) if source and source != row.source else place
                column = columns[row.columns[number] if row.columns else number]
                if isinstance(cell, str):
                    column.entries.append(Entry(node, cell, at))
                else:
                    column.whole = True
                    column.entries += _entries(node, cell, at)
            if row.aliases:
                node.draft.column(_ALIAS).whole = True
                node.draft.column(_ALIAS).entries += _entries(node, row.aliases, place)

    def _start(self, draft: Draft, row: Row, place: int) -> Node:
        node = self.new_node(draft, place)
        if row.id and not draft.of_edges:
            self._by_id[row.id], node.label, draft.has_ids = node, row.id, True
        return node

    def _add_missing_ends(self, edges: Draft) -> None:
        """An edge may join nodes that no table describes."""
        rest = next((draft for draft in self.drafts if draft.has_ids and not draft.origins), None)
        for column in list(edges.columns.values())[:2]:
            for entry in column.entries:
                if isinstance(entry, Reference) and entry.id and entry.id not in self._by_id:
                    rest = rest or self.new_draft("nodes")
                    rest.has_ids = True
                    self._by_id[entry.id] = self.new_node(rest, entry.place, entry.text)

    def _resolve(self, column: Column) -> None:
        if column.whole:
            for entry in column.entries:
                if isinstance(entry, Reference):
                    entry.target = self._by_id.get(entry.id)
            column.entries = once_each(column.entries)
            if 2 * sum(entry.target is not None for entry in column.entries) >= max(1, len(column.entries)):
                column.type = "link"


def _columns(draft: Draft, table: Table, headings: Sequence[str]) -> list[Column]:
    columns = [draft.column(heading) for heading in headings]
    for column in columns:
        column.declared = column.declared or table.types.get(column.heading, "")
        column.unit = column.unit or table.units.get(column.heading, "")
        column.reference = column.reference or table.references.get(column.heading)
    return columns


def _entries(node: Node, cell: Cell, place: int) -> Iterator[Entry]:
    for item in [cell] if isinstance(cell, str | Ref) else cell:
        if isinstance(item, Ref):
            yield Reference(node, item.text or item.id, place, id=item.id)
        elif item:
            yield Entry(node, item, place)
