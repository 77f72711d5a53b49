"""Write the records that were worked out into the database, and describe them as a schema."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter
from sqlite3 import Connection

from krpds.store.database import INDEXES, Database, insert_flat
from krpds.store.inference.corrections import value_synonyms
from krpds.store.inference.draft import Column, Draft, Node, unused
from krpds.store.records import Store, Stretch
from krpds.store.schema import Kind, Relation, Schema
from krpds.text.keys import keys

_SAMPLES = 40


def write_store(drafts: Sequence[Draft], database: Database) -> Store:
    kinds: dict[str, Kind] = {}
    stretches: dict[Relation, Stretch] = {}
    start = 1
    with database.writing() as connection:
        for number, draft in enumerate((draft for draft in drafts if draft.nodes), 1):
            _write_records(connection, draft.nodes, number)
            relations: dict[Column, Relation] = {}
            names: set[str] = set()
            for column in draft.shown:
                name = column.settings.rename or column.name
                names.add(name := unused(name, names) if name in names else name)
                texts = _write_facts(connection, column, len(stretches) + 1)
                relations[column] = _describe(draft, column, name, texts)
                ids = range(start, start := start + len(column.entries))
                given = column.settings.type if column.settings.type != "link" else ""
                read_as = (column.table, column.heading) if column.table else None
                stretch = Stretch(len(stretches) + 1, ids, not column.is_name, given, read_as)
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
        connection.executescript(INDEXES)
    return Store(database, Schema(kinds), stretches)


def _insert(connection: Connection, table: str, fields: Mapping[str, Sequence[object]]) -> None:
    size, width = len(fields["key"]), len(fields)
    values: list[object] = [None] * (size * width)
    for place, field in enumerate(fields.values()):
        values[place::width] = field
    insert_flat(connection, table, list(fields), values)


def _write_records(connection: Connection, nodes: Sequence[Node], kind: int) -> None:
    fields = {name: list(map(attrgetter(name), nodes)) for name in ("id", "name", "label", "source")}
    _insert(connection, "records", {**fields, "key": keys(fields["name"]), "kind": [kind] * len(nodes)})


def _write_facts(connection: Connection, column: Column, relation: int) -> Counter[str]:
    """A link shows its target's label, and is found by its target's name."""
    entries = column.entries
    texts = [entry.target.label if entry.target else entry.text for entry in entries]
    fields: dict[str, Sequence[object]] = {
        "relation": [relation] * len(entries),
        "record": [entry.node.id for entry in entries],
        "text": texts,
        "key": keys([entry.target.name if entry.target else entry.text for entry in entries]),
        "source": [entry.source for entry in entries],
        "place": [entry.place for entry in entries],
    }
    if column.type == "link":
        fields["target"] = [entry.target.id if entry.target else None for entry in entries]
    elif column.type not in ("text", "passage"):
        fields["number"] = [entry.number for entry in entries]
        if column.type == "date" or column.is_time:
            fields["date"] = [entry.date for entry in entries]
    _insert(connection, "facts", fields)
    return Counter(texts)


def _describe(draft: Draft, column: Column, name: str, texts: Counter[str]) -> Relation:
    linked = column.type == "link"
    typed = None if linked else column.typed
    targets = Counter(entry.target.draft.name for entry in column.entries if linked and entry.target)
    numbers = [e.number for e in column.entries if e.number is not None] if column.type == "number" else []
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
