"""The index: the sampled rows as a graph in memory, named as the database's own rows will be."""

from collections.abc import Mapping
from functools import cache

from sqlalchemy import select

from krpds.store.graph import Graph
from krpds.store.inference.draft import Column, Draft, Node
from krpds.store.inference.headings import spoken
from krpds.store.inference.labels import name_part, qualifying_columns
from krpds.store.inference.notes import loading_lines, shared_names
from krpds.store.live.catalogue import Source
from krpds.store.live.indexing import Inferred
from krpds.store.live.labels import labels_of
from krpds.store.live.layout import Layout, Naming, Part, Values
from krpds.store.live.sampling import Sample
from krpds.store.live.selects import Selects
from krpds.store.live.server import SECONDS, Server
from krpds.store.schema import Relation
from krpds.store.settings import Settings
from krpds.store.settings_file import settings_in_force
from krpds.store.view import TripleView
from krpds.store.writing import write_store
from krpds.text.keys import has_han
from krpds.values.columns import ColumnType

_AT_ONCE = 2_000
_QUALIFIERS = 8


class Index(Graph):
    """It serves to recognise names and to choose among facts. No reply quotes it."""

    def __init__(
        self, server: Server, samples: Mapping[Source, Sample], settings: Settings, entity_column: str | None
    ) -> None:
        inferred, self.layout = Inferred(samples, settings, entity_column), Layout()
        self.settings = settings_in_force(inferred.drafts)
        namings = {draft: _naming(draft, inferred) for draft in inferred.kinds}
        self.layout.namings = {naming.source: naming for naming in namings.values()}
        for draft, naming in namings.items():
            self._name(server, draft, naming, inferred)
        qualifying = {draft: self._label(draft, naming, inferred) for draft, naming in namings.items()}
        self.notes = tuple(loading_lines(inferred.drafts))
        self.warnings = tuple(shared_names(inferred.drafts))
        shown = {draft: draft.shown for draft in inferred.kinds}
        self.store = write_store(inferred.drafts)
        for draft, naming in namings.items():
            relations = dict(zip(shown[draft], self.store.schema.kinds[draft.name].relations, strict=True))
            self._place(naming, relations, inferred)
            naming.qualifiers = [relations[column] for column in qualifying[draft]]
        self.view = TripleView(self.store)
        for draft in inferred.drafts:
            draft.release()

    def _name(self, server: Server, draft: Draft, naming: Naming, inferred: Inferred) -> None:
        nodes = {inferred.id_of(node): node for node in draft.nodes}
        rows, name = Selects(server, self.layout).named_rows(naming)
        names, ids = select(rows.id, name).select_from(rows.joined), list(nodes)
        batches = (names.where(rows.among(ids[n : n + _AT_ONCE])) for n in range(0, len(ids), _AT_ONCE))
        with server.reading() as reading:
            for statement in [names] if naming.source.is_whole else batches:
                for number, text in reading.rows(statement, 3 * SECONDS):
                    if number in nodes:
                        nodes[number].name = text
        for node in draft.nodes:
            self.layout.know(node.name, draft.name)

    def _label(self, draft: Draft, naming: Naming, inferred: Inferred) -> list[Column]:
        """Gives the columns that tell namesakes apart, whose relations have stand-ins for now."""
        columns = {_stand_in(draft, column): column for column in qualifying_columns(draft)[:_QUALIFIERS]}
        naming.qualifiers = list(columns)
        cells, nodes = cache(Column.by_node), dict[str, dict[int, Node]]()
        by_id = {inferred.id_of(node): node for node in draft.nodes}
        for number, node in by_id.items():
            nodes.setdefault(node.name, {})[number] = node

        def shown(number: int, relation: Relation) -> str:
            return entry.shown if (entry := cells(columns[relation]).get(by_id[number])) else ""

        for name, namesakes in nodes.items():
            shared = len(self.layout.kinds_by_name[name]) > 1
            for number, label in zip(
                namesakes, labels_of(name, list(namesakes), naming, shared, shown), strict=True
            ):
                taken = label in self.layout.ids or (label != name and label in self.layout.kinds_by_name)
                by_id[number].label = f"{name} ({by_id[number].source})" if taken else label
                self.layout.ids[by_id[number].label] = number
        return list(columns.values())

    def _place(self, naming: Naming, relations: Mapping[Column, Relation], inferred: Inferred) -> None:
        """The schema was written from a sample, and is to speak of the whole table."""
        kind, source = self.store.schema.kinds[naming.kind], naming.source
        scale = 1 if source.is_whole else source.rows / kind.rows
        _amend(kind, rows=round(kind.rows * scale))
        for column, relation in relations.items():
            values = self.layout.values[relation] = inferred.values[column]
            filled, repeats = round(relation.filled * scale), 2 * relation.distinct <= relation.filled
            distinct = relation.distinct if repeats else round(relation.distinct * scale)
            _amend(relation, filled=filled, distinct=distinct, many=values.is_list or bool(values.owner))


def _amend(frozen: object, **changes: object) -> None:
    vars(frozen).update(changes)


def _stand_in(draft: Draft, column: Column) -> Relation:
    is_year = column.type == "number" and column.is_time
    return Relation(draft.name, column.settings.rename or column.name, column.type, is_year=is_year)


def _naming(draft: Draft, inferred: Inferred) -> Naming:
    """As a file's rows are named; but in a large table by the key, which the database can look up."""
    source, noun = inferred.sources[draft], spoken(draft.name)
    columns = [column for column in draft.named_by if column in inferred.values]
    if draft.has_names and columns:
        han = all(has_han(entry.text) for column in columns for entry in column.entries[:20])
        parts = [Part(inferred.values[column]) for column in columns]
        return Naming(draft.name, noun, source, parts[::-1] if han else parts, "" if han else " ")
    if not source.is_whole and not draft.settings.name:
        key = [draft.columns[name] for name in source.key] or [c for c in draft.key if c in draft.shown]
        columns = [column for column in key if column.role == "key"][:1] or key
    parts = []
    for column in columns:
        values = inferred.values.get(column) or Values(source, source.field(column.heading), ColumnType())
        if not source.is_whole:
            values = Values(source, values.field, ColumnType())
        prefix = "" if values.link else name_part(draft, column, column.written[0].text, not columns[1:])
        parts.append(Part(values, prefix.removesuffix(column.written[0].text)))
    suffix = f", {noun}" if len(parts) == 1 and parts[0].values.link else ""
    draft.named_by = columns
    return Naming(draft.name, noun, source, parts, ", ", suffix)
