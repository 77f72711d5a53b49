"""Write the records that were worked out into the database, and describe them as a schema."""

from collections import Counter
from collections.abc import Sequence
from sqlite3 import Connection

from krpds.store.database import INDEXES, Database
from krpds.store.inference.corrections import value_synonyms
from krpds.store.inference.draft import Column, Draft, unused
from krpds.store.records import Store, Stretch
from krpds.store.schema import Kind, Relation, Schema
from krpds.text.keys import key

_SAMPLES = 40
# The driver binds None far more slowly than a text or a number.
_ADD_FACT = "INSERT INTO facts VALUES (NULL, {:d}, ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, 0), ?, ?)"


def write_store(drafts: Sequence[Draft]) -> Store:
    database, kinds = Database(), dict[str, Kind]()
    stretches: dict[Relation, Stretch] = {}
    start = 1
    with database.writing() as connection:
        for number, draft in enumerate((draft for draft in drafts if draft.nodes), 1):
            rows = ((n.id, number, n.name, n.label, key(n.name), n.source) for n in draft.nodes)
            connection.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", rows)
            relations: dict[Column, Relation] = {}
            names: set[str] = set()
            for column in draft.shown:
                name = column.settings.rename or column.name
                names.add(name := unused(name, names) if name in names else name)
                texts = _write_facts(connection, column, len(stretches) + 1)
                relations[column] = _describe(draft, column, name, texts)
                ids = range(start, start := start + len(column.entries))
                given = column.settings.type if column.settings.type != "link" else ""
                stretches[relations[column]] = Stretch(len(stretches) + 1, ids, not column.is_name, given)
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


def _write_facts(connection: Connection, column: Column, relation: int) -> Counter[str]:
    """A link shows its target's label, and is found by its target's name."""
    entries = column.entries
    texts = [entry.target.label if entry.target else entry.text for entry in entries]
    counts = Counter(texts)
    names = {entry.target.label: entry.target.name for entry in entries if entry.target}
    keys = {text: key(names.get(text, text)) for text in counts}
    linked = column.type == "link"
    connection.executemany(
        _ADD_FACT.format(relation),
        (
            (
                e.node.id,
                text,
                keys[text],
                "" if linked or e.number is None else e.number,
                "" if linked else e.date or "",
                e.target.id if linked and e.target else 0,
                e.source,
                e.place,
            )
            for e, text in zip(entries, texts, strict=True)
        ),
    )
    return counts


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
