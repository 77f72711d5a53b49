"""The graph: a store of records, which can also be walked as triples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

from krpds import progress
from krpds.errors import KrpdsError
from krpds.readers import StrPath, given_paths, read_files
from krpds.readers.reading import Options, Triples
from krpds.readers.strings import read_strings
from krpds.readers.table import Table
from krpds.store.browsing import kind_origins
from krpds.store.collector import collector_paused
from krpds.store.database import Database
from krpds.store.index_file import IndexFile
from krpds.store.indexes import Sources, index_of, tidy
from krpds.store.inference.headings import is_alias_relation
from krpds.store.inference.notes import loading_lines, shared_names
from krpds.store.inference.passes import infer
from krpds.store.inference.triples import Sourced, with_one_spelling
from krpds.store.live.address import is_many, is_url
from krpds.store.name_parts import NameParts, labels_by_word
from krpds.store.names import Names
from krpds.store.settings import SettingError, Settings, read_settings
from krpds.store.settings_file import settings_in_force
from krpds.store.view import Edges, TripleView
from krpds.store.writing import write_store
from krpds.text.passages import holds_passages
from krpds.triple import Triple

_PASSAGE_SAMPLE = 200
_FEW_VALUES = 1000


class Graph:
    """Records and their facts. Make one with `load`, `from_tables` or `from_triples`; it never changes."""

    index: IndexFile | None = None  # of large files

    def __init__(
        self,
        triples: Iterable[Sourced] = (),
        tables: Sequence[Table] = (),
        settings: Settings | None = None,
        entity_column: str | None = None,
        database: Database | None = None,
    ) -> None:
        drafts = infer(tables, triples, settings or Settings(), entity_column)
        self.store = write_store(drafts, database)
        self.settings = settings_in_force(drafts)  # what `krpds graph schema` writes
        self.notes = tuple(loading_lines(drafts))  # what was assumed on loading, a line a file or sheet
        self.warnings = tuple(shared_names(drafts))
        self.view = TripleView(self.store)
        for draft in drafts:  # they point at one another, so they would wait for the collector
            draft.release()

    @classmethod
    def load(
        cls,
        *paths: StrPath | Iterable[StrPath],
        layout: str | None = None,
        entity_column: str | None = None,
        encoding: str | None = None,
        schema: StrPath | None = None,
        include_hidden: bool = False,
    ) -> Self:
        """Read one graph from files, or open a database's URL; `notes` then says what was assumed.

        `layout` is "triples" or "table", `entity_column` heads the column that names a table's rows, and
        `schema` is a TOML file of corrections. `include_hidden` reads what a workbook hides.

        Large files are read once, into an index in the user's cache.
        """
        settings = None if schema is None else read_settings(Path(schema))
        paths = tuple(p for given in paths for p in (given if is_many(given) else [given]))
        if any(map(is_url, paths)):
            from krpds.store.live.graph import open_database  # SQLAlchemy is slow to import

            return cast(Self, open_database(paths, settings, schema, entity_column))
        options, given = Options(layout, entity_column, encoding, include_hidden), given_paths(paths)

        def read(database: Database | None) -> Graph:
            with collector_paused():
                reading = read_files(given, options)
                try:
                    # Only the iterator holds them now, so they go as soon as they are gathered.
                    triples, reading.triples = with_one_spelling(reading.triples), Triples()
                    graph = cls(triples, reading.tables, settings, entity_column, database)
                except SettingError as error:
                    raise KrpdsError(f"{schema}: {error}") from None
                graph.notes = (*graph.notes, *reading.notes)
                graph.warnings = (*reading.warnings, *graph.warnings)
                del reading, triples
            return graph

        tidy()
        if (sources := Sources.of(given, None if schema is None else Path(schema))) is None:
            return cast(Self, read(None))
        asked = asdict(options), settings and asdict(settings)
        index, unkept = index_of(sources, asked, lambda index: read(index)._complete(index))
        graph = cls.__new__(cls)
        graph.index, (graph.store, graph.settings) = index, index.get_store()
        graph.view, graph.notes = TripleView(graph.store), tuple(index.get("notes"))
        if unkept:
            advice = "KRPDS_CACHE names another folder for it"
            graph.notes += (f"the index was not kept ({unkept}), so each start reads the files; {advice}",)
        return graph

    def _complete(self, index: IndexFile) -> None:
        """Add to the store all else that a start would otherwise work out from every fact."""
        self.index = index
        index.put_store(self.store, self.settings)
        index.put("notes", self.notes)
        index.put("warnings", self.warnings)
        for number, name in enumerate(self.relations):
            progress.report("Sorting values", number / len(self.relations))
            self.sample_values(name, 1)
        for relation in self.store.stretches:
            if relation.type in ("text", "link") and len(relation.samples) < relation.distinct <= _FEW_VALUES:
                self.store.distinct(relation)
        self.view.count_hubs()
        for kind in self.store.schema.kinds:
            kind_origins(self.store, kind)
        NameParts(self, Names(self))
        labels_by_word(self)
        progress.report("Indexing words of values")
        self.store.word_index.build()

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """There may be one for every other record, so an index's are read only when they are wanted."""
        return tuple(self.index.get("warnings")) if self.index else ()

    @classmethod
    def from_triples(cls, triples: Iterable[Sequence[str]]) -> Self:
        """Make a graph from `(head, relation, tail)` strings."""
        with collector_paused():
            return cls(read_strings(triples))

    @classmethod
    def from_tables(cls, tables: Iterable[Table]) -> Self:
        with collector_paused():
            return cls(tables=list(tables))

    @property
    def indexed(self) -> "Graph":
        """The graph that names are recognised by. A live database's is a copy, which no reply may quote."""
        return self

    @property
    def glimpse(self) -> "Graph":
        """The graph that the selector explores. Of a live database, it reads only the names in play."""
        return self

    def newest(self, wait: bool = False) -> "Graph":
        """A live database's, once its index has been read again."""
        return self

    def as_now(self, sought: str, names: list[str]) -> list[str]:
        """The names that `indexed` gave for a search, as they are now."""
        return names

    def schema(self) -> dict[str, Any]:
        """The kinds of record and their relations, as plain data."""
        return self.store.schema.to_dict()

    def __len__(self) -> int:
        return self.view.size

    def __iter__(self) -> Iterator[Triple]:
        return iter(self.view.all())

    @property
    def entities(self) -> Mapping[str, Edges]:
        """Every record by its label, with its facts."""
        return self.view.entities

    @property
    def values(self) -> Mapping[str, Edges]:
        """Every tail, with the facts that end in it."""
        return self.view.values

    @property
    def relations(self) -> Edges:
        return self.view.relations

    def outgoing(self, name: str) -> Edges:
        return self.view.outgoing(name)

    def incoming(self, name: str) -> Edges:
        return self.view.incoming(name)

    def between(self, head: str, tail: str) -> list[Triple]:
        """The facts from `head` to `tail`."""
        return list(self.view.between(head, tail))

    def sample_values(self, relation: str, count: int) -> list[str]:
        """Values spread evenly over a relation, whatever the order of the rows."""
        return self.view.sample_values(relation, count)

    def names(self) -> Iterator[tuple[str, str]]:
        """The label and the name of each record that has a name of its own, as "Kenya, 1982" has not."""
        kinds = self.store.schema.kinds
        return (
            (record.label, record.name) for record in self.store.records() if kinds[record.kind].has_names
        )

    @cached_property
    def passage_relations(self) -> frozenset[str]:
        given = {relation.name: stretch.given_type for relation, stretch in self.store.stretches.items()}
        return frozenset(
            name
            for name in self.relations
            if given[name] == "passage"
            or (not given[name] and holds_passages(self.sample_values(name, _PASSAGE_SAMPLE)))
        )

    @cached_property
    def alias_relations(self) -> frozenset[str]:
        return frozenset(filter(is_alias_relation, self.relations))


def one_hop(graph: Graph, origin: str, relation: str, inverse: bool) -> Sequence[Triple]:
    """The facts of one relation that begin in `origin`, or with `inverse` that end in it."""
    return (graph.incoming(origin) if inverse else graph.outgoing(origin)).get(relation, ())
