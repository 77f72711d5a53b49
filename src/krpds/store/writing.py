"""Write the records that were worked out into the database, and describe them as a schema."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, starmap
from operator import attrgetter, le
from sqlite3 import Connection
from typing import Any

from krpds import progress
from krpds.store.database import INDEXES, Database, insert_flat
from krpds.store.inference.corrections import value_synonyms
from krpds.store.inference.draft import Column, Draft, Entry, Node, Places, unused
from krpds.store.records import Store, Stretch
from krpds.store.schema import Kind, Relation, Schema
from krpds.text.keys import keys

_SAMPLES = 40
_AT_ONCE = 20_000


def write_store(drafts: Sequence[Draft], database: Database | None = None) -> Store:
    """A cell's number or date is read here, by its column's `typed`."""
    database, kinds = database or Database(), dict[str, Kind]()
    stretches: dict[Relation, Stretch] = {}
    start, total = 1, sum(len(column.entries) for draft in drafts if draft.nodes for column in draft.shown)
    with database.writing() as connection:
        for number, draft in enumerate((draft for draft in drafts if draft.nodes), 1):
            for first in range(0, len(draft.nodes), _AT_ONCE):
                progress.report("Storing records", first / len(draft.nodes))
                _write_records(connection, draft.nodes[first : first + _AT_ONCE], number)
            relations: dict[Column, Relation] = {}
            names: set[str] = set()
            for column in draft.shown:
                name = column.settings.rename or column.name
                names.add(name := unused(name, names) if name in names else name)
                texts, extremes = Counter[str](), list[float]()
                for first in range(0, len(column.entries), _AT_ONCE):
                    progress.report("Storing facts", (start + first) / total)
                    fields = _fields(column, column.entries[first : first + _AT_ONCE], draft.places)
                    _insert(
                        connection, "facts", {**fields, "relation": [len(stretches) + 1] * len(fields["key"])}
                    )
                    texts.update(fields["text"])
                    if numbers := [number for number in fields.get("number", ()) if number is not None]:
                        extremes += min(numbers), max(numbers)
                relations[column] = _describe(draft, column, name, texts, extremes)
                ids = range(start, start := start + len(column.entries))
                given = column.settings.type if column.settings.type != "link" else ""
                read_as = (column.table, column.heading) if column.table else None
                order = _order_of(connection, column.entries, ids, relations[column], len(draft.nodes))
                stretch = Stretch(len(stretches) + 1, ids, not column.is_name, given, read_as, *order)
                stretches[relations[column]] = stretch
            kinds[draft.name] = Kind(
                draft.name,
                len(draft.nodes),
                tuple(relations.values()),
                key=tuple(relations[column].name for column in draft.key if column in relations),
                named_by=tuple(relations[column].name for column in draft.named_by if column in relations),
                has_names=draft.has_names,
                synonyms=(*draft.settings.synonyms, *draft.synonyms),
            )
        progress.report("Indexing facts")
        connection.executescript(INDEXES)
    return Store(database, Schema(kinds), stretches)


def _order_of(
    connection: Connection, entries: Sequence[Entry], ids: range, relation: Relation, records: int
) -> tuple[bool, bool, int | None]:
    """The last three fields of a `Stretch`."""
    in_order = all(starmap(le, pairwise(map(attrgetter("node.id"), entries))))
    once = not relation.many or not _has_repeats(connection, ids)
    full = in_order and len(entries) == relation.filled == records
    unbroken = full and entries[-1].node.id - entries[0].node.id == records - 1
    return in_order, once, ids.start - entries[0].node.id if unbroken else None


def _has_repeats(connection: Connection, ids: range) -> bool:
    alike = "FROM facts WHERE id >= ? AND id < ? GROUP BY record, coalesce(target, key) HAVING count(*) > 1"
    return connection.execute(f"SELECT 1 {alike} LIMIT 1", [ids.start, ids.stop]).fetchone() is not None


def _insert(connection: Connection, table: str, fields: Mapping[str, Sequence[object]]) -> None:
    size, width = len(fields["key"]), len(fields)
    values: list[object] = [None] * (size * width)
    for place, field in enumerate(fields.values()):
        values[place::width] = field
    insert_flat(connection, table, list(fields), values)


def _write_records(connection: Connection, nodes: Sequence[Node], kind: int) -> None:
    fields = {name: list(map(attrgetter(name), nodes)) for name in ("id", "name", "label", "source")}
    _insert(connection, "records", {**fields, "key": keys(fields["name"]), "kind": [kind] * len(nodes)})


def _fields(column: Column, entries: Sequence[Entry], places: Places) -> dict[str, Sequence[Any]]:
    """A link shows its target's label, and is found by its target's name."""
    sources, orders = places.sources, places.orders
    fields: dict[str, Sequence[Any]] = {
        "record": [entry.node.id for entry in entries],
        "text": [entry.target.label if entry.target else entry.text for entry in entries],
        "key": keys([entry.target.name if entry.target else entry.text for entry in entries]),
        "source": [sources[entry.place] for entry in entries],
        "place": [orders[entry.place] for entry in entries],
    }
    if column.type == "link":
        fields["target"] = [entry.target.id if entry.target else None for entry in entries]
    elif column.type not in ("text", "passage") and column.typed:
        read = [column.typed.read(entry.text) for entry in entries]
        fields["number"] = [values[0].number if len(values) == 1 else None for values in read]
        if column.type == "date" or column.is_time:
            fields["date"] = [values[0].date if len(values) == 1 else None for values in read]
    return fields


def _describe(
    draft: Draft, column: Column, name: str, texts: Counter[str], extremes: Sequence[float]
) -> Relation:
    linked = column.type == "link"
    typed = None if linked else column.typed
    targets = Counter(entry.target.draft.name for entry in column.entries if linked and entry.target)
    numbers = extremes if column.type == "number" else ()
    filled = len({entry.node for entry in column.entries})
    return Relation(
        draft.name,
        name,
        column.type if targets or not linked else "text",
        unit=typed.unit if typed else "",
        targets=tuple(kind for kind, _ in targets.most_common()),
        many=len(column.entries) > filled,
        role=column.role,
        is_year=bool(typed and typed.is_year),
        is_hours=bool(typed and typed.is_hours),
        decimals=typed.decimals if typed else 0,
        filled=filled,
        distinct=len(texts),
        least=min(numbers, default=None),
        most=max(numbers, default=None),
        samples=tuple(text for text, _ in texts.most_common(_SAMPLES)),
        synonyms=(*column.settings.synonyms, *column.synonyms),
        value_synonyms=value_synonyms(column),
    )
