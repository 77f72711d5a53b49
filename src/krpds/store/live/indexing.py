"""Work out the schema from the sampled rows, as for files, and note where each of its parts lies."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from krpds.readers.reading import Origin
from krpds.readers.table import Row, Table
from krpds.store.inference.draft import Column, Draft, Entry, Node
from krpds.store.inference.headings import spoken
from krpds.store.inference.id_links import id_form
from krpds.store.inference.naming import give_up_names
from krpds.store.inference.passes import infer
from krpds.store.live.catalogue import Field, Source
from krpds.store.live.ids import TABLES
from krpds.store.live.layout import Link, Values, as_number
from krpds.store.live.rows import keying_of
from krpds.store.live.sampling import Sample, items_of
from krpds.store.settings import Settings
from krpds.text.keys import key
from krpds.values.cells import Typed
from krpds.values.columns import ColumnType

_DECLARED = {"decimal": "number", "float": "number", "money": "number", "boolean": "yes-no", "date": "date"}
_DECLARED |= {"uuid": "text", "code": "text"}
_NO_KEY = ("",)  # a table that declares a key is never merged with another


class Inferred:
    """The drafts of the sampled tables, with each column's `Values` and each record's id."""

    def __init__(
        self, samples: Mapping[Source, Sample], settings: Settings, entity_column: str | None
    ) -> None:
        self._samples = samples
        self._by_place = {(source.schema, source.table): source for source in samples}
        self.drafts = infer([*map(self._table, samples)], (), settings, entity_column)
        self.sources = dict(zip(self.drafts, samples, strict=True))
        self._drafts = {source: draft for draft, source in self.sources.items()}
        self._ids = {keying_of(s).source(n): n for s, sample in samples.items() for n in sample}
        self.kinds = [draft for draft in self.drafts if draft.nodes]
        self.values: dict[Column, Values] = {}
        for draft in self.kinds:
            self._refer_to_a_table(draft)
        for draft in self.drafts:
            for column in (column for column in draft.shown if column.table):
                self.values[column] = self._values(draft, column)
        for draft in self.kinds:
            for column in (column for column in draft.shown if not column.table):
                self.values[column] = self._through_a_table(column)
            self._add_wide_links(draft)

    def id_of(self, node: Node) -> int:
        return self._ids[node.source]

    def _text(self, node: Node, field: Field) -> str | None:
        source = self.sources[node.draft]
        text: str | None = self._samples[source][self.id_of(node)][source.fields.index(field)]
        return text

    def _table(self, source: Source) -> Table:
        database, keying = source.origin.removesuffix(f":{source.name}"), keying_of(source)
        origin = Origin(Path(database), source.name, list(source.remarks))
        lists = [field.form == "list" for field in source.fields]
        rows = [
            Row(
                keying.source(n),
                [items_of(t) if t and many else t or "" for t, many in zip(row, lists, strict=True)],
            )
            for n, row in self._samples[source].items()
        ]
        if not source.is_whole:
            size = f"{source.rows:,}" if source.is_counted else "many more"
            origin.remarks.append(f"those are indexed, of {size}, and all are asked")
        references = {
            own.heading: (other.name, theirs.heading)
            for other, ((own, theirs), *more) in self._keys(source)
            if not more
        }
        types = {field.heading: _DECLARED[field.form] for field in source.fields if field.form in _DECLARED}
        headings = [field.heading for field in source.fields]
        return Table(source.name, origin, headings, rows, source.key or _NO_KEY, references, types)

    def _keys(self, source: Source) -> Iterator[tuple[Source, tuple[tuple[Field, Field], ...]]]:
        """The foreign keys whose columns may all be read."""
        for columns, place, theirs in source.references:
            if other := self._by_place.get(place):
                own, held = ({field.heading: field for field in s.fields} for s in (source, other))
                if own.keys() >= set(columns) and held.keys() >= set(theirs):
                    yield other, tuple((own[a], held[b]) for a, b in zip(columns, theirs, strict=True))

    def _refer_to_a_table(self, view: Draft) -> None:
        """A view that repeats a table's names says more of those records, and has none of its own."""
        if (
            not (self.sources[view].is_view and view.has_names and len(view.named_by) == 1)
            or view.settings.name
        ):
            return
        if any(view in column.targets() for draft in self.drafts for column in draft.shown):
            return
        (column,) = view.named_by
        for host in (host for host in self.kinds if host.has_names and not self.sources[host].is_view):
            counts = Counter(node.name for node in host.nodes)
            nodes = {node.name: node for node in host.nodes if counts[node.name] == 1}
            if sum(entry.text in counts for entry in column.entries) > 0.8 * len(column.entries):
                for entry in column.entries:
                    entry.target = nodes.get(entry.text)
                if column.targets():
                    give_up_names(view)
                    column.type, view.named_by = "link", [column]
                    return

    def _values(self, draft: Draft, column: Column) -> Values:
        source = self.sources[draft]
        field, typed = source.field(column.heading), column.typed or ColumnType()
        splits = typed.many and column.entries is not column.written and field.form != "list"
        if column.type == "link":
            link = self._link(source, field, column)
            return Values(source, field, ColumnType(separator=typed.separator * splits), link)
        values = Values(source, field, typed if splits else replace(typed, separator=""))
        if values.is_native and field.form in ("decimal", "float"):  # 1.200 is never a thousand and more
            decimals = max(len(entry.text.partition(".")[2]) for entry in column.entries)
            column.typed = replace(typed, warning="", decimals=min(decimals, 15), _read_item=as_number)
        if values.is_native or values.is_list:
            return values
        return replace(
            values, is_plain=all(_is_plain(v) for e in column.entries for v in values.read(e.text))
        )

    def _link(self, source: Source, field: Field, column: Column) -> Link:
        """By the target's column that explains the links which were inferred, or else by its names."""
        linked = [(entry.text, entry.target) for entry in column.entries if entry.target]
        target = Counter(node.draft for _, node in linked).most_common(1)[0][0]
        other = self.sources[target]
        for entry in column.entries:
            entry.target = entry.target if entry.target and entry.target.draft is target else None
        for declared, pairs in self._keys(source):
            if declared is other and [own for own, _ in pairs] == [field]:
                return Link(other, pairs)
        nodes = {text: node for text, node in linked if node.draft is target}

        def fit(theirs: Field) -> int:
            held = ((text, self._text(node, theirs) or "") for text, node in list(nodes.items())[:200])
            return sum(id_form(text) == id_form(spelt) or key(text) == key(spelt) for text, spelt in held)

        by = max(other.fields, key=lambda theirs: (fit(theirs), theirs.heading in other.key))
        if target.has_names and 2 * fit(by) <= min(len(nodes), 200):
            return Link(
                other, spellings={text: node.name for text, node in nodes.items() if text != node.name}
            )
        spelt = {text: self._text(node, by) or text for text, node in nodes.items()}
        return Link(other, by=by, spellings={text: own for text, own in spelt.items() if text != own})

    def _through_a_table(self, column: Column) -> Values:
        """A link that was made of a table which only joins two others."""
        source = next(s for s in self._samples if s.number == self._ids[column.entries[0].source] % TABLES)
        start, end = (self.values[c] for c in self._drafts[source].shown if c.type == "link")
        return replace(end, owner=start)

    def _add_wide_links(self, draft: Draft) -> None:
        """A foreign key of several columns, which a file cannot have."""
        source = self.sources[draft]
        for other, pairs in self._keys(source):
            target = self._drafts[other]
            if not pairs[1:] or any(draft.columns[own.heading].settings.hide for own, _ in pairs):
                continue
            nodes = {tuple(self._text(node, theirs) for _, theirs in pairs): node for node in target.nodes}
            ends = (
                (node, nodes.get(tuple(self._text(node, own) for own, _ in pairs))) for node in draft.nodes
            )
            entries = [Entry(node, end.name, node.place, end) for node, end in ends if end]
            if entries:
                column = Column(spoken(target.name), spoken(target.name), entries, type="link")
                column.measure()
                draft.add(column)
                self.values[column] = Values(source, pairs[0][0], ColumnType(), Link(other, pairs))


def _is_plain(value: Typed) -> bool:
    digits = value.text.removeprefix("-").replace(".", "", 1)
    numeral = digits.isascii() and digits.isdigit() and value.number == float(value.text)
    return numeral or value.text[:10] == value.date


def fitted(settings: Settings, unread: set[str]) -> Settings:
    """A schema file may speak of a table that is empty today."""
    return Settings({name: table for name, table in settings.tables.items() if name not in unread})
