"""WikiSQL (Zhong et al., 2017): English questions, each about one table of Wikipedia."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from krpds.query.frame import Frame, Span
from krpds.readers.reading import Origin
from krpds.readers.table import Row, Table
from krpds.research.corpora.packed import grouped, read_packed
from krpds.research.corpora.parses import Parse, Parsed
from krpds.research.corpora.sql.catalogue import Catalogue
from krpds.research.corpora.sql.clauses import ClauseMaker
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.research.corpora.sql.spans import Marker
from krpds.research.corpora.wikisql_labels import Example, check_words, figure_asked
from krpds.text.keys import key

_NAMES = ("data", "table", "sheet1", "records", "export", "list", "items", "entries")
_LOSE_A_COLUMN = 0.22  # of tables, which leaves about one question in eight with no answer


class WikiTable(NamedTuple):
    id: str
    headings: list[str]
    rows: list[list[str]]
    examples: list[Example]


def load_wikisql(data: Path, split: str) -> list[WikiTable]:
    folder, fields = data / "wikisql", ("question", "select", "aggregate", "where", "cells")
    asked = grouped(read_packed(folder / f"{split}.jsonl.gz", ("table", *fields)), "table")
    return [
        WikiTable(
            name, line["header"], line["rows"], [Example(*(one[f] for f in fields)) for one in asked[name]]
        )
        for line in read_packed(folder / "tables.jsonl.gz", ("table", "header", "rows"))
        if (name := line["table"]) in asked
    ]


def wikisql_parses(data: Path, split: str, limit: int | None = None) -> Iterator[Parsed]:
    """Up to `limit` tables, those with three questions or more first. Some lose a column that is asked of."""
    tables = [table for table in load_wikisql(data, split) if _is_clean(table)]
    Random(0).shuffle(tables)
    tables.sort(key=lambda table: -min(len(table.examples), 3))
    return islice(filter(None, map(_parsed, tables)), limit)


def _is_clean(table: WikiTable) -> bool:
    keys = {key(heading) for heading in table.headings}
    return len(table.rows) > 2 and "" not in keys and len(keys) == len(table.headings)


def _parsed(table: WikiTable) -> Parsed | None:
    random = Random(table.id)
    name = random.choice(_NAMES)
    lost = _column_to_lose(table, random) if random.random() < _LOSE_A_COLUMN else None
    kept = [place for place in range(len(table.headings)) if place != lost]
    origin = Origin(Path(f"{name}.csv"))
    rows = [Row(origin.source(line), [row[n] for n in kept]) for line, row in enumerate(table.rows, 2)]
    catalogue = Catalogue([Table(name, origin, [table.headings[n] for n in kept], rows)])
    conversations = []
    for example in table.examples:
        try:
            conversations.append([Parse(example.question, _frame(example, table, lost, catalogue, name))])
        except (Unusable, Unsupported):
            continue
    return Parsed(f"wikisql/{table.id}", catalogue.graph, conversations) if conversations else None


def _column_to_lose(table: WikiTable, random: Random) -> int | None:
    """One that a question names, and that does not name the rows: "which player" would still have a sense."""
    example = random.choice(table.examples)
    used = [example.select] if random.random() < 0.55 else [column for column, _, _ in example.where]
    columns = [[row[place] for row in table.rows] for place in range(len(table.headings))]
    naming = next((n for n, cells in enumerate(columns) if _could_name(cells)), None)
    marker = Marker(example.question)
    named = [place for place in used if place != naming and marker.heading(table.headings[place])]
    return random.choice(named) if named and len(columns) > 3 else None


def _could_name(cells: Sequence[str]) -> bool:
    return len(set(cells)) > 0.8 * len(cells) and all(cell[:1].isalpha() for cell in cells)


def _frame(example: Example, table: WikiTable, lost: int | None, catalogue: Catalogue, name: str) -> Frame:
    kind, marker = catalogue.kind(name), Marker(example.question)
    maker, found = ClauseMaker(catalogue, marker), catalogue.relations(name)
    relations = {n: one for n, heading in enumerate(table.headings) if (one := found.get(heading.casefold()))}
    used = [example.select, *(column for column, _, _ in example.where)]
    if any(n != lost and (n not in relations or relations[n].type == "link") for n in used):
        raise Unusable("a column that is no plain relation")
    clauses, unplaced = [], []
    for column, op, value in example.where:
        if column == lost:
            unplaced.append(_lost_value(marker, value))
        else:
            clauses.append(maker.on_value((), relations[column], op, value))
    if lost in used and (words := marker.heading(table.headings[lost])):
        unplaced.append(words)
    elif any(n == lost and catalogue.graph.store.holders(value) for n, _, value in example.where):
        raise Unusable("a lost value that another column has")
    cues = marker.cues(relations[n] for n in used if n != lost)
    check_words(example, marker)
    clauses.sort(key=lambda clause: clause.span or (0, 0))
    frame = Frame(kind=kind.name, clauses=tuple(clauses), unplaced=tuple(sorted(unplaced)), cues=cues)
    if example.select == lost:
        return replace(frame, missing=True)
    selected = relations[example.select]
    said = next((example.question[slice(*cue.span)] for cue in cues if cue.relation == selected.name), "")
    function = figure_asked(example, selected, said, marker.rest())
    whole = catalogue.is_name(selected) and function in (None, "count")
    select = () if whole or (function == "count" and not said) else ((selected.name,),)
    return replace(frame, select=select, aggregates=(function,) if function else ())


def _lost_value(marker: Marker, value: str) -> Span:
    if (span := marker.text(value)) is None:
        raise Unusable("a value that is not in the message")
    return span
